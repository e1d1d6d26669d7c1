// Turns a plan into what its kernel is asked to do.
#include "backends/gpu/fused/schedule/request.h"

#include <stdlib.h>
#include <string.h>

#include "backends/gpu/fused/schedule/fit.h"
#include "backends/gpu/gpu.h"

bool variable_is(const char *name, const char *text) {
  const char *value = getenv(name);

  return value && !strcmp(value, text);
}

// The owners stand for the scale, so that group goes. Between tensor elements the fine side takes the identity as its basis. It then
// passes through shared memory, and neighbouring threads reach neighbouring components.
static void shape_suit_transfer(Shape *shape, BasisTables *identity) {
  SideShape         *fine   = shape->transfer.fine_side == SIDE_IN ? &shape->in : &shape->out;
  const BasisTables *coarse = shape->bases[0];

  shape->in.size -= shape->in.fields[TRANSFER_SCALE_GROUP].size;
  shape->in.num_fields = TRANSFER_SCALE_GROUP;
  shape->in.num_groups = TRANSFER_SCALE_GROUP;
  if (!coarse->is_tensor) return;
  *identity                        = (BasisTables){.is_tensor     = true,
                                                   .is_collocated = true,
                                                   .dim           = coarse->dim,
                                                   .num_nodes     = coarse->num_points,
                                                   .num_points    = coarse->num_points,
                                                   .num_nodes_1d  = coarse->num_points_1d,
                                                   .num_points_1d = coarse->num_points_1d};
  fine->groups[0].basis            = shape->num_bases;
  shape->bases[shape->num_bases++] = identity;
}

// Whether each block of a basis has a share in some row of the group.
static bool blocks_all_count(const Shape *shape, const GroupShape *group, const TensorFactors *factors) {
  for (const FactorBlock *block = factors->blocks; block < factors->blocks + factors->num_blocks; block++) {
    if (!block_rows(shape, group, block)) return false;
  }
  return true;
}

// Dense bases are sum-factorised if all have tensor factors, and their dense products would be many.
static bool factors_pay(const Request *request) {
  const Shape *shape      = request->shape;
  CeedSize     products   = 0;
  int          num_groups = 0;

  for (Side side = SIDE_IN; side <= SIDE_OUT && !shape->is_at_points && !shape->transfer.has_owners; side++) {
    for (int i = 0; i < shape_side(shape, side)->num_groups; i++) {
      const GroupShape  *group = &shape_side(shape, side)->groups[i];
      const BasisTables *basis = shape_basis(shape, group->basis);

      num_groups++;
      if (!basis || basis->is_tensor) continue;
      if (!basis->factors || orientation_mixes_nodes(group->orientation) || !blocks_all_count(shape, group, basis->factors)) return false;
      num_groups += basis->factors->num_blocks;
      products += (CeedSize)group->num_comp * group->num_rows * basis->num_points * basis->num_nodes;
    }
  }
  return products > fit_of(request->device)->unfactored_products && num_groups <= PLAN_MAX;
}

static bool shape_only_stores(const Shape *shape) {
  for (const GroupShape *group = shape->out.groups; group < shape->out.groups + shape->out.num_groups; group++) {
    if (group->basis != PLAN_ABSENT || shape->restrictions[group->restriction].type != CEED_RESTRICTION_STRIDED) return false;
  }
  return true;
}

void request_create(const Plan *plan, Task task, Request *request) {
  *request = (Request){.shape = &plan->shape, .task = task, .device = gpu_capabilities(plan->ceed)};
  if (plan->shape.transfer.has_owners) {
    request->transfer_shape = plan->shape;
    request->shape          = &request->transfer_shape;
    // An assembly takes the operator as it is written.
    request->transfer_shape.transfer.has_owners = task == TASK_APPLY;
    if (task == TASK_APPLY) shape_suit_transfer(&request->transfer_shape, &request->identity);
  }
  // A matrix's entries are stored, never summed.
  request->is_ordered = plan->ceed->policy.is_deterministic && task != TASK_MATRIX;
  request->is_ordered |= !request->device->has_atomic_add;
  request->may_clear_ahead = request->device->blocks_can_wait && !variable_is("SUMFACT_CLEAR_IN_KERNEL", "0");
  request->only_stores     = shape_only_stores(&plan->shape);
  request->uses_factors    = factors_pay(request);
}
