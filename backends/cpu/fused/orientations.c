// The steps that multiply each element's nodes by small integers of its own: its orientation, or whether it owns them.
#include <stdlib.h>

#include "backends/cpu/fused/moves.h"

// The factors on their way into the order of the lanes.
typedef struct {
  const Pipeline     *pipeline;
  CeedElemRestriction restriction;
  bool                is_unsigned;
  const CeedInt      *owners;  // if set, they stand in for the orientations, as factors of 1 and 0
  const void         *orients;
  Orienting           made;
} Job;

// The entry of an element's matrix.
static int8_t factor_read(const Job *job, CeedSize element, Term term) {
  const Orientation orientation = job->restriction->orientation;
  const CeedSize    node        = element * job->restriction->elem_size + term.row;
  if (job->owners) return job->owners[node] >= 0;
  if (orientation == ORIENTATION_SIGNS) return ((const bool *)job->orients)[node] && !job->is_unsigned ? -1 : 1;
  const int8_t factor = ((const int8_t *)job->orients)[3 * node + 1 + term.column - term.row];
  return (int8_t)(job->is_unsigned || orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL ? abs(factor) : factor);
}

static void part_tabulate(void *handle, int part, int num_parts) {
  const Job       job      = *(const Job *)handle;
  const Pipeline *pipeline = job.pipeline;
  const int       lanes    = pipeline->kernels->lanes;
  const CeedSize  end      = part_begin(pipeline->num_batches, part + 1, num_parts);
  for (CeedSize batch = part_begin(pipeline->num_batches, part, num_parts); batch < end; batch++) {
    int8_t *factors = (int8_t *)job.made.factors + batch * job.made.num_terms * lanes;
    for (int lane = 0; lane < lanes; lane++) {
      const CeedSize element = batch_element(pipeline, batch, lane);
      for (int t = 0; t < job.made.num_terms; t++) factors[t * lanes + lane] = factor_read(&job, element, job.made.terms[t]);
    }
  }
}

// Lists the diagonal, and then the other entries that any element uses. Returns their count.
static int terms_list(const Job *job, bool *is_used, Term *terms) {
  const int     size    = job->restriction->elem_size;
  const int8_t *orients = job->orients;
  int           count   = 0;
  for (CeedSize e = 0; orientation_mixes_nodes(job->restriction->orientation) && e < job->restriction->num_elem; e++) {
    for (int i = 0; i < 3 * size; i++) is_used[i] |= orients[e * 3 * size + i] != 0;
  }
  for (int n = 0; n < size; n++) terms[count++] = (Term){n, n};
  for (int n = 0; n < size; n++) {
    if (n > 0 && is_used[3 * n]) terms[count++] = (Term){n, n - 1};
    if (n + 1 < size && is_used[3 * n + 2]) terms[count++] = (Term){n, n + 1};
  }
  return count;
}

// The terms and the factors.
static Orienting orienting_make(Pipeline *pipeline, Job job) {
  const int size = job.restriction->elem_size;
  job.pipeline   = pipeline;
  job.orients    = pipeline_arrays(pipeline, job.restriction).orients;
  Term *terms    = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *terms);
  bool *is_used  = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *is_used);
  if (!is_used) return job.made;
  job.made             = (Orienting){.terms = terms, .num_terms = terms_list(&job, is_used, terms), .num_nodes = size};
  const CeedSize count = pipeline->num_batches * job.made.num_terms * pipeline->kernels->lanes;
  job.made.factors     = pipeline_allocate(pipeline, count, sizeof *job.made.factors);
  if (job.made.factors) parts_run(parts_count(pipeline->plan->ceed, count), part_tabulate, &job);
  return job.made;
}

void orientation_apply(Pipeline *pipeline, RestrictionUse use, bool is_unsigned, Orienting orienting) {
  const Job  job      = {.restriction = pipeline->plan->restrictions[use.restriction], .is_unsigned = is_unsigned};
  Orienting  unshared = {0};
  Orienting *made     = is_unsigned ? &unshared : &pipeline->lane_arrays[use.restriction].orienting;
  if (!made->factors) *made = orienting_make(pipeline, job);
  Term *ranked = use.ranks ? pipeline_allocate(pipeline, made->num_terms, sizeof *ranked) : NULL;
  for (int t = 0; ranked && t < made->num_terms; t++) ranked[t] = (Term){use.ranks[made->terms[t].row], use.ranks[made->terms[t].column]};
  orienting.terms     = ranked ? ranked : made->terms;
  orienting.factors   = made->factors;
  orienting.num_terms = made->num_terms;
  orienting.num_nodes = made->num_nodes;
  pipeline_append(pipeline, (Step){pipeline->kernels->orienting, .orienting = orienting});
}

void owners_apply(Pipeline *pipeline, int restriction, int at) {
  const CeedElemRestriction fine      = pipeline->plan->restrictions[restriction];
  Orienting                 orienting = orienting_make(pipeline, (Job){.restriction = fine, .owners = pipeline->plan->owners});
  orienting.count                     = fine->num_comp;
  orienting.in                        = at;
  orienting.out                       = at;
  orienting.node_stride               = 1;
  orienting.column_stride             = fine->elem_size;
  pipeline_append(pipeline, (Step){pipeline->kernels->orienting, .orienting = orienting});
}
