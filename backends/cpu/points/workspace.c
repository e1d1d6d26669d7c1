// Lays out the arrays that a thread works in.
#include "backends/cpu/points/route.h"

// The rows of a slab should stay in the first cache, beside the nodal values.
enum { SLAB_BYTES = 28 << 10 };
enum { MAX_WORKSPACE_PACKS = 1 << 21 };

static CeedSize workspace_take(Workspace *workspace, CeedSize packs) {
  workspace->size += packs;
  return workspace->size - packs;
}

static CeedSize workspace_take_rows(Workspace *workspace, CeedSize num_rows) {
  return workspace_take(workspace, num_rows * workspace->slab_rounds);
}

// As Factors1d has them.
static int basis_factor_rows(const BasisTables *basis) { return 3 * 2 * basis->num_nodes_1d; }

static CeedSize group_nodal_size(const GroupShape *group) {
  return group->basis == PLAN_ABSENT ? 0 : (CeedSize)group->num_comp * group->elem_size;
}

static void rows_lay_out(const Plan *plan, Workspace *workspace) {
  const Shape *shape = &plan->shape;

  workspace->coordinates = workspace_take_rows(workspace, plan->points->num_comp);
  workspace->weights     = workspace_take_rows(workspace, 1);
  for (int i = 0; i < shape->num_bases; i++) workspace->factors[i] = PLAN_ABSENT;
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (int i = 0; i < shape_side(shape, side)->num_groups; i++) {
      const GroupShape *group = &shape_side(shape, side)->groups[i];

      workspace->rows[side][i] = workspace_take_rows(workspace, (CeedSize)group->num_rows * group->num_comp);
      if (group->basis == PLAN_ABSENT || workspace->factors[group->basis] != PLAN_ABSENT) continue;
      workspace->factors[group->basis] = workspace_take_rows(workspace, basis_factor_rows(shape->bases[group->basis]));
    }
  }
  for (int i = 0; i < shape->out.num_fields; i++) {
    if (shape->out.fields[i].is_repeat) workspace->repeats[i] = workspace_take_rows(workspace, shape->out.fields[i].size);
  }
}

static void nodes_lay_out(const PointsRoute *route, Workspace *workspace) {
  const Shape *shape   = &route->plan->shape;
  CeedSize     columns = 1;
  CeedSize     largest = 0;

  if (route->task == TASK_MATRIX) columns = group_nodal_size(&shape->in.groups[shape->in.first_active_group]);
  for (int i = 0; i < shape->in.num_groups; i++) {
    workspace->nodal[SIDE_IN][i] = workspace_take(workspace, group_nodal_size(&shape->in.groups[i]));
  }
  workspace->sums = workspace->size;
  for (int i = 0; i < shape->out.num_groups; i++) {
    const GroupShape *group = &shape->out.groups[i];
    const CeedSize    size  = route_writes(route, group) ? group_nodal_size(group) : 0;

    workspace->nodal[SIDE_OUT][i] = workspace_take(workspace, columns * size);
    if (size > largest) largest = size;
  }
  workspace->sums_size = workspace->size - workspace->sums;
  workspace->turned    = workspace_take(workspace, largest);
}

static void assembly_lay_out(const PointsRoute *route, Workspace *workspace) {
  const Shape       *shape = &route->plan->shape;
  const GroupShape  *in    = &shape->in.groups[shape->in.first_active_group];
  const GroupShape  *out   = &shape->out.groups[shape->out.first_active_group];
  const BasisTables *basis = shape->bases[in->basis];

  if (route->task == TASK_DIAGONAL) {
    workspace->products = workspace_take_rows(workspace, basis_factor_rows(basis));
    return;
  }
  workspace->responses = workspace_take_rows(workspace, (CeedSize)in->num_rows * out->num_rows * out->num_comp);
  workspace->unit      = workspace_take(workspace, basis->num_nodes);
  workspace->unit_rows = workspace_take_rows(workspace, in->num_rows);
}

const char *workspace_lay_out(const PointsRoute *route, Workspace *workspace) {
  const Shape *shape     = &route->plan->shape;
  Workspace    one_round = {.slab_rounds = 1};

  rows_lay_out(route->plan, &one_round);
  for (int i = 0; i < shape->num_bases; i++) {
    const bool is_too_large = shape->bases[i]->num_nodes_1d > POINTS_MAX_SIDE || shape->bases[i]->chebyshev_order > POINTS_MAX_SIDE;

    if (one_round.factors[i] != PLAN_ABSENT && is_too_large) return "a basis has more than 32 nodes or points in a direction";
  }

  const CeedSize rounds = SLAB_BYTES / (one_round.size * route->lanes * (CeedSize)sizeof(CeedScalar));

  *workspace = (Workspace){.slab_rounds = CeedIntMax(MIN_SLAB_ROUNDS, CeedIntMin((int)rounds, MAX_SLAB_ROUNDS))};
  rows_lay_out(route->plan, workspace);
  nodes_lay_out(route, workspace);
  if (route->task != TASK_APPLY) assembly_lay_out(route, workspace);
  return workspace->size > MAX_WORKSPACE_PACKS ? "a cell needs more than 2^21 values of workspace" : NULL;
}
