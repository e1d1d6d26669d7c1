// The staged route's contraction, shared among threads along its longest axis.
#include "backends/cpu/blas.h"
#include "backends/cpu/cpu.h"
#include "backends/ref/ref.h"

typedef struct {
  Ceed               ceed;
  const Contraction *contraction;
  int                longest;
} Job;

static void part_contract(void *handle, int part, int num_parts) {
  const Job     *job   = handle;
  Contraction    share = *job->contraction;
  Axis          *axis  = &share.axes[job->longest];
  const CeedSize begin = part_begin(axis->count, part, num_parts);
  axis->count          = part_begin(axis->count, part + 1, num_parts) - begin;
  if (!axis->count) return;
  if (share.a) share.a += begin * axis->a;
  share.b += begin * axis->b;
  share.out += begin * axis->out;
  if (!blas_contract(cpu_get(job->ceed)->blas, &share)) ref_contract(job->ceed, &share);
}

int cpu_contract(Ceed ceed, const Contraction *contraction) {
  Job      job        = {ceed, contraction, 0};
  CeedSize operations = contraction->sum.count;
  if (!contraction->num_axes) return ref_contract(ceed, contraction);
  for (int i = 0; i < contraction->num_axes; i++) {
    operations *= contraction->axes[i].count;
    if (contraction->axes[i].count > contraction->axes[job.longest].count) job.longest = i;
  }
  parts_run(parts_count(ceed, operations), part_contract, &job);
  return CEED_ERROR_SUCCESS;
}
