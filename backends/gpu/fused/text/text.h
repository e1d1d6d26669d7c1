// Prints a design as kernel source, and lists the arguments that its launch takes.
#pragma once

#include "backends/gpu/fused/design/design.h"

typedef enum {
  ARGUMENT_NUM_ELEM,  // at points, the number of pieces
  ARGUMENT_CONTEXT,
  ARGUMENT_CONSTANTS,
  ARGUMENT_FIRST_BLOCK,  // of a window of an ordered sum
  ARGUMENT_PIECES,       // this and the next two: at points
  ARGUMENT_POINTS,
  ARGUMENT_COORDINATES,
  ARGUMENT_PAGES,  // from here to the inputs: for a design that clears ahead
  ARGUMENT_LENGTH,
  ARGUMENT_FLAGS,
  ARGUMENT_BOUNDS,
  ARGUMENT_NUM_SHARES,
  ARGUMENT_FRONT,
  ARGUMENT_SHIFT,
  ARGUMENT_FIRST_NEEDED,
  ARGUMENT_INPUT,  // this and the next have a vector's index; the rest have a group's
  ARGUMENT_OUTPUT,
  ARGUMENT_MAP,
  ARGUMENT_OWNERS,
  ARGUMENT_WEIGHTS,  // of the owners
  ARGUMENT_CELLS,    // this and the next: of compact stored data
  ARGUMENT_PATTERNS,
  ARGUMENT_ORIENTS,
  ARGUMENT_BUFFER,
  ARGUMENT_NODE_STRIDE,
  ARGUMENT_COMP_STRIDE,
  ARGUMENT_ELEM_STRIDE,
  ARGUMENT_SCALE,  // from an offset to its point block
  ARGUMENT_OVERWRITE,
} ArgumentKind;

typedef struct {
  ArgumentKind kind;
  int          index;
} Argument;

// A group takes at most its vector and six more.
enum { MAX_ARGUMENTS = ARGUMENT_INPUT + 7 * PLAN_MAX };
// A node map with the element fastest is [element / MAP_LANES][node][element % MAP_LANES].
enum { MAP_LANES = 32 };
// The entries of an output that are cleared together, when its kernel clears it, and the most such pages that one block clears.
enum { PAGE_ENTRIES = 256, MAX_SHARE_PAGES = 144 };
// How many items a thread of jit-source/fused/sum.h takes, how many values of each it loads at once, and the threads of its blocks.
enum { SUM_ITEMS = 2, SUM_RANKS = 2 };
static inline int sum_threads(const Capabilities *device) { return CeedIntMin(256, device->max_block_threads); }

// The size of the kernel's shared array, which is never empty.
static inline int shared_scalars(const Design *design) {
  const int clearer_bytes = design->clears_ahead ? (1 + MAX_SHARE_PAGES) * (int)sizeof(int) : 1;

  return ceil_div(CeedIntMax(clearer_bytes, (int)design_shared_bytes(design)), sizeof(CeedScalar));
}

typedef struct {
  Text     library, kernels;  // as in GpuProgram. The kernel is sf_fused, and an ordered design also has sf_sum
  int      num_arguments;
  Argument arguments[MAX_ARGUMENTS];
} KernelText;

// Fills in a zeroed record. Returns false if memory ran out; release it either way.
bool kernel_text_print(const Design *design, KernelText *text);
void kernel_text_release(KernelText *text);
