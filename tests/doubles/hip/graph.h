// The HIP double's graphs. Addresses are looked up at each launch, so a graph that outlives its memory aborts the process.
#pragma once

#include "tests/doubles/hip/double.h"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

// Starts an entry point that may run out of memory.
#define HIP_ENTER() \
  SIMULATOR_LOCK(); \
  if (simulator_injects_failure()) return hipErrorOutOfMemory

// A launch if `launch.run` is set, or else a copy, or else with no `from` a clear.
typedef struct {
  Command     launch;
  Parameter   parameters[SIMULATOR_MAX_ARGUMENTS];
  void       *to;
  const void *from;
  size_t      bytes;
} Work;

void work_queue(Queue *queue, const Work *work);

hipGraph_t graph_create(void);
void       graph_add(hipGraph_t graph, const Work *work);
void       graph_queue(Queue *queue, hipGraphExec_t graph);
