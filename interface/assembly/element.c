// The choice of method for element matrices, and what the methods share.
#include "interface/assembly/element.h"

void contraction_add_axis(Contraction *contraction, CeedSize count, CeedSize a, CeedSize b, CeedSize out) {
  contraction->axes[contraction->num_axes++] = (Axis){count, a, b, out};
}

void contraction_add_first_axes(Contraction *contraction, const BlockRequest *request, CeedSize a_stride, CeedSize size) {
  const Strides       layout = stage_layout(request->derivative->stage.plan, request->range);
  const ComponentRun *runs   = request->runs;

  contraction_add_axis(contraction, request->range.count, a_stride, layout.elem, runs[0].count * runs[1].count * size);
  contraction_add_axis(contraction, runs[0].count, 0, runs[0].from * layout.comp, runs[1].count * size);
  contraction_add_axis(contraction, runs[1].count, 0, runs[1].from * layout.comp, size);
}

void contraction_add_last_axes(Contraction *contraction, const BlockRequest *request, CeedSize a_stride, CeedSize size) {
  const ComponentRun *runs = request->runs;

  contraction_add_axis(contraction, request->range.count, a_stride, runs[0].count * runs[1].count * size, request->elem_stride);
  contraction_add_axis(contraction, runs[0].count, 0, runs[1].count * size, runs[0].to);
  contraction_add_axis(contraction, runs[1].count, 0, size, runs[1].to);
}

const CeedScalar *request_values(const BlockRequest *request, CeedSize in, CeedSize out) {
  const Derivative *derivative = request->derivative;

  return derivative->values + (in * derivative->num_out + out) * stage_layout(derivative->stage.plan, request->range).comp;
}

// With no basis on either side, D lies on the diagonal of each block.
static int identity_compute(const Pair *pair, const BlockRequest *request) {
  static const Axis once   = {.count = 1};
  const Plan       *plan   = request->derivative->stage.plan;
  const Strides     layout = stage_layout(plan, request->range);
  const CeedSize    size   = pair->is_diagonal ? layout.elem : layout.elem * layout.elem;
  Contraction       clear = {.sum = once, .b = request->work, .out = request->out}, copy = {.sum = once, .out = request->out, .add = true};

  CeedCall(array_fill(plan->ceed, request->work, 1, 0));
  contraction_add_last_axes(&clear, request, 0, 0);
  contraction_add_axis(&clear, size, 0, 0, 1);
  CeedCall(plan->ceed->backend->contract(plan->ceed, &clear));

  contraction_add_axis(&copy, request->range.count, 0, layout.elem, request->elem_stride);
  for (int i = 0; i < 2; i++)
    contraction_add_axis(&copy, request->runs[i].count, 0, request->runs[i].from * layout.comp, request->runs[i].to);
  contraction_add_axis(&copy, layout.elem, 0, 1, pair->is_diagonal ? 1 : layout.elem + 1);
  for (int i = 0; i < pair->in->num_fields; i++) {
    for (int j = 0; j < pair->out->num_fields; j++) {
      copy.b = request_values(request, pair->in->fields[i].first_active, pair->out->fields[j].first_active);
      CeedCall(plan->ceed->backend->contract(plan->ceed, &copy));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static PairKind pair_kind(CeedOperator op, const Pair *pair) {
  if (!pair->in->basis && !pair->out->basis) return PAIR_IDENTITY;

  // The identity is a tensor product of whatever shape the other side has. In 1D there is nothing to factorise.
  const BasisTables *in  = &(pair->in->basis ? pair->in->basis : pair->out->basis)->tables;
  const BasisTables *out = &(pair->out->basis ? pair->out->basis : pair->in->basis)->tables;

  return !op->is_at_points && in->is_tensor && out->is_tensor && in->dim == out->dim && in->dim > 1 ? PAIR_TENSOR : PAIR_DENSE;
}

int pair_prepare(CeedOperator op, Pair *pair) {
  pair->kind = pair_kind(op, pair);
  if (pair->kind == PAIR_IDENTITY) return CEED_ERROR_SUCCESS;
  if (pair->kind == PAIR_TENSOR) return tensor_prepare(op->object.ceed, pair);
  CeedCall(dense_prepare(op, pair->in));
  return dense_prepare(op, pair->out);
}

CeedSize pair_work_size(const Plan *plan, const Pair *pair, CeedSize num_blocks, CeedInt num_points) {
  if (pair->kind == PAIR_IDENTITY) return 1;
  return pair->kind == PAIR_TENSOR ? tensor_work_size(pair, num_blocks) : dense_work_size(plan, pair, num_blocks, num_points);
}

int pair_compute(const Pair *pair, const BlockRequest *request) {
  if (pair->kind == PAIR_IDENTITY) return identity_compute(pair, request);
  return pair->kind == PAIR_TENSOR ? tensor_compute(pair, request) : dense_compute(pair, request);
}
