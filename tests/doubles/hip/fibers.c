// Runs a grid, a block at a time. The order of the threads alternates from block to block, so that a missing barrier changes the result.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/doubles/hip/double.h"

enum { STACK_BYTES = 1 << 20 };

// What __builtin_setjmp saves. Unlike swapcontext, it makes no system call.
typedef struct {
  void *words[5];
} Place;

static struct {
  Place          scheduler, fibers[SIMULATOR_MAX_THREADS];
  int            num_fibers, current, num_finished;
  const Command *launch;
} state;

__attribute__((noinline)) static void jump(Place *to) { __builtin_longjmp(to->words, 1); }

__attribute__((noinline)) static void transfer(Place *from, Place *to) {
  if (!__builtin_setjmp(from->words)) jump(to);
}

static void fiber_yield(void) { transfer(&state.fibers[state.current], &state.scheduler); }

static void fiber_main(void) {
  for (;;) {
    fiber_yield();
    ((const Function *)state.launch->subject)->entry->call(state.launch->arguments);
    state.num_finished++;
  }
}

static void fiber_add(void) {
  static ucontext_t context;
  void             *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  simulator_require(stack != MAP_FAILED && getcontext(&context) == 0, "cannot make a fiber");
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  makecontext(&context, fiber_main, 0);
  state.current = state.num_fibers++;
  if (!__builtin_setjmp(state.scheduler.words)) setcontext(&context);
}

static void block_run(Grid *grid, int threads) {
  if (grid->shared_begin) memset(grid->shared_begin, 0xff, (size_t)(grid->shared_end - grid->shared_begin));
  for (state.num_finished = 0; !state.num_finished;) {
    for (int i = 0; i < threads; i++) {
      state.current  = grid->block.x % 2 ? i : threads - 1 - i;
      grid->thread.x = (unsigned)state.current;
      transfer(&state.scheduler, &state.fibers[state.current]);
    }
  }
  simulator_require(state.num_finished == threads, "%d of %d threads returned while the others wait at a barrier", state.num_finished,
                    threads);
}

void grid_run(const Command *command) {
  Grid *grid = ((const Function *)command->subject)->grid;
  while (state.num_fibers < command->threads) fiber_add();
  state.launch           = command;
  grid->barrier          = fiber_yield;
  grid->num_threads      = (Index){(unsigned)command->threads, 1, 1};
  grid->num_blocks       = (Index){(unsigned)command->count, 1, 1};
  const bool is_reversed = getenv("SIMULATOR_REVERSES_BLOCKS");
  for (unsigned i = 0; i < command->count; i++) {
    grid->block.x = is_reversed ? (unsigned)command->count - 1 - i : i;
    block_run(grid, command->threads);
  }
}
