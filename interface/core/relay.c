// The threads of a relay, and the turn that they pass on.
#include "interface/core/relay.h"

#include <sched.h>

#include "interface/core/ceed.h"

// Each compiler takes hundreds of megabytes, and recurses deeply.
enum { MAX_THREADS = 16, STACK_BYTES = 16 << 20 };

typedef struct {
  void (*job)(void *data, int index);
  void           *data;
  pthread_mutex_t turn;  // guards the rest
  int             next, count, num_helpers;
  pthread_t       helpers[MAX_THREADS - 1];
} Relay;

static _Thread_local Relay *current;

static void *relay_work(void *data) {
  Relay     *relay     = data;
  Relay     *outer     = current;
  const bool was_muted = errors_mute(true);

  current = relay;
  pthread_mutex_lock(&relay->turn);
  while (relay->next < relay->count) relay->job(relay->data, relay->next++);
  pthread_mutex_unlock(&relay->turn);
  current = outer;
  errors_mute(was_muted);
  return NULL;
}

void relay_run(int count, void (*job)(void *data, int index), void *data) {
  Relay relay = {.job = job, .data = data, .turn = PTHREAD_MUTEX_INITIALIZER, .count = count};

  relay_work(&relay);
  for (int i = 0; i < relay.num_helpers; i++) pthread_join(relay.helpers[i], NULL);
  pthread_mutex_destroy(&relay.turn);
}

// If none can be had, the jobs wait for the threads that there are.
static void relay_add_helper(Relay *relay) {
  const int      num_threads = relay->num_helpers + 1;
  cpu_set_t      cpus;
  pthread_attr_t attributes;

  if (num_threads == MAX_THREADS || sched_getaffinity(0, sizeof cpus, &cpus) || num_threads >= CPU_COUNT(&cpus)) return;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  if (!pthread_create(&relay->helpers[relay->num_helpers], &attributes, relay_work, relay)) relay->num_helpers++;
  pthread_attr_destroy(&attributes);
}

void relay_step_aside(void) {
  if (!current) return;
  if (current->next < current->count) relay_add_helper(current);
  pthread_mutex_unlock(&current->turn);
}

void relay_step_in(void) {
  if (current) pthread_mutex_lock(&current->turn);
}
