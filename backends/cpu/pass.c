// The passes over a restriction's offsets that write each place once, on threads.
#include <stdlib.h>

#include "backends/cpu/cpu.h"
#include "interface/restriction/passes.h"
#include "jit-source/passes/all.h"

typedef struct {
  const SfPass *pass;
  unsigned (*results)[SF_NUM_RESULTS];  // for each part
} Job;

static void part_pass(void *handle, int part, int num_parts) {
  const Job     *job   = handle;
  SfPass         pass  = *job->pass;
  const CeedSize count = pass.end - pass.begin;
  pass.end             = pass.begin + part_begin(count, part + 1, num_parts);
  pass.begin += part_begin(count, part, num_parts);
  pass.results = job->results[part];
  sf_pass_work(&pass, 0);
}

int cpu_pass(Ceed ceed, const SfPass *pass) {
  const int num_parts = parts_count(ceed, pass->end - pass->begin);
  Job       job       = {pass, NULL};
  CeedCall(ALLOCATE(ceed, num_parts, &job.results));
  parts_run(num_parts, part_pass, &job);
  for (int part = 0; pass->results && part < num_parts; part++) {
    for (int i = 0; i < SF_NUM_RESULTS; i++) {
      const bool is_sum = i == SF_NUM_UNSHARED || i == SF_NUM_OWNERS;
      if (job.results[part][i]) (is_sum ? sf_count_add : sf_count_raise)(&pass->results[i], job.results[part][i]);
    }
  }
  free(job.results);
  return CEED_ERROR_SUCCESS;
}
