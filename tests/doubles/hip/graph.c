// A graph is an array of Work.
#include "tests/doubles/hip/graph.h"

#include "backends/jit/text.h"

void work_queue(Queue *queue, const Work *work) {
  if (work->launch.run)
    queue_launch(queue, &work->launch, work->parameters);
  else if (work->from)
    queue_copy(queue, work->to, work->from, work->bytes);
  else
    queue_fill(queue, work->to, NULL, work->bytes);
}

hipGraph_t graph_create(void) { return handle_create("graph", sizeof(Text), NULL); }

void graph_add(hipGraph_t graph, const Work *work) { text_append(handle_check(graph, "graph"), work, sizeof *work); }

void graph_queue(Queue *queue, hipGraphExec_t graph) {
  const Text *array = handle_check(graph, "executable graph");
  for (size_t at = 0; at < array->length; at += sizeof(Work)) work_queue(queue, (const Work *)(array->data + at));
  // Holds the graph until it has run.
  queue_push(queue, &(Command){.object = graph});
  simulator_control.num_graph_launches++;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  HIP_ENTER();
  if (flags) return hipErrorInvalidValue;
  const Text *array = handle_check(graph, "graph");
  Text       *copy  = handle_create("executable graph", sizeof *copy, NULL);
  text_append(copy, text_string(array), array->length);
  *executable = (hipGraphExec_t)copy;
  return hipSuccess;
}

static hipError_t array_destroy(void *handle, const char *kind) {
  SIMULATOR_LOCK();
  text_release(handle_check(handle, kind));
  handle_destroy(handle, kind);
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) { return array_destroy(graph, "graph"); }

hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return array_destroy(graph, "executable graph"); }
