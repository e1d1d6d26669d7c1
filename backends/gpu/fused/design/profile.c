// Measures an operator's shape, and holds it against the limits of the fused route.
#include "backends/gpu/fused/design/profile.h"

// Past these a kernel would take too long to compile, or its tables too much memory; no element fits shared memory beyond the third.
enum { MAX_SIDE = 24, MAX_POINT_VALUES = 512, MAX_ELEMENT_VALUES = 1 << 15, MAX_DENSE_ENTRIES = 1 << 24 };

// The rows of a group's flow. A diagonal's are counted as if both sides had the same fields.
static int group_rows(const Request *request, const GroupShape *group, const BasisTables *basis, bool is_output) {
  const int rows = (group->modes & CEED_EVAL_INTERP ? basis->interp_rows : 0) + (group->modes != CEED_EVAL_INTERP ? basis->deriv_rows : 0);

  if (!group->is_active || !task_is_diagonal(request->task)) return rows;
  return is_output ? rows * (rows + 1) / 2 : 0;
}

static void profile_add_basis(Profile *profile, const BasisTables *basis) {
  if (!profile->has_tensor && !profile->has_dense) profile->dim = basis->dim, profile->points_1d = basis->num_points_1d;
  if (!basis->is_tensor || basis->dim != profile->dim) profile->dim = profile->points_1d = 0;
  profile->has_dense |= !basis->is_tensor;
  if (!basis->is_tensor) return;
  profile->is_collocated = basis->is_collocated && (profile->is_collocated || !profile->has_tensor);
  profile->has_tensor    = true;
  profile->max_side      = CeedIntMax(profile->max_side, CeedIntMax(basis->num_nodes_1d, basis->num_points_1d));
}

static void profile_add_side(Profile *profile, const Request *request, const SideShape *side, bool is_output) {
  const Shape      *shape        = request->shape;
  const BasisTables identity     = {.num_nodes = shape->num_points, .num_points = shape->num_points, .deriv_rows = 1};
  int               point_values = 0, held_values = 0;

  for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
    const RestrictionShape *restriction = &shape->restrictions[group->restriction];

    if (is_output && !group->is_active && request->task != TASK_APPLY) continue;
    if (group->basis == PLAN_ABSENT && !(is_output && orientation_mixes_nodes(restriction->orientation))) {
      profile->stored_values += restriction->num_comp;
      profile->is_elem_fastest |= request->strided[group->restriction].has_unit_elem_stride;
      continue;
    }
    const BasisTables *basis   = group->basis == PLAN_ABSENT ? &identity : shape->bases[group->basis];
    const int          rows    = group_rows(request, group, basis, is_output);
    const int          comps   = restriction->num_comp * (request->task == TASK_POINT_BLOCKS && is_output ? restriction->num_comp : 1);
    const CeedSize     entries = basis->is_tensor ? 0 : (CeedSize)rows * basis->num_points * basis->num_nodes;

    if (!rows) continue;
    profile_add_basis(profile, basis);
    profile->mixes_nodes |= orientation_mixes_nodes(restriction->orientation);
    profile->has_derivatives |= group->modes > CEED_EVAL_INTERP;
    profile->num_comp = CeedIntMax(profile->num_comp, comps);
    profile->nodal_values += (CeedSize)comps * basis->num_nodes;
    profile->dense_entries += entries;
    profile->dense_products += comps * entries;
    point_values += rows * comps;
    held_values += basis->is_tensor && basis_is_held(basis) ? rows * comps : 0;
  }
  profile->point_values = CeedIntMax(profile->point_values, point_values);
  profile->held_values  = CeedIntMax(profile->held_values, held_values);
}

static bool limit_holds(CeedSize count, CeedSize limit, const char *what, char reason[REASON_SIZE]) {
  if (count > limit) snprintf(reason, REASON_SIZE, "it has %td %s, and a fused kernel takes %td", count, what, limit);
  return count <= limit;
}

bool profile_take(const Request *request, Profile *profile, char reason[REASON_SIZE]) {
  const Shape *shape  = request->shape;
  CeedSize     values = 0;

  if (shape->is_at_points) {
    snprintf(reason, REASON_SIZE, "operators at points have no fused kernel");
    return false;
  }
  for (int i = 0; i < shape->in.num_fields; i++) values += shape->in.fields[i].size;
  for (int i = 0; i < shape->out.num_fields; i++) values += shape->out.fields[i].size;
  if (!limit_holds(values, MAX_POINT_VALUES, "values at a point", reason)) return false;
  if (!limit_holds(shape->num_points, MAX_ELEMENT_VALUES, "points in an element", reason)) return false;
  *profile = (Profile){.field_values = (int)values};
  profile_add_side(profile, request, &shape->in, false);
  profile_add_side(profile, request, &shape->out, true);
  return limit_holds(profile->point_values, MAX_POINT_VALUES, "values at a point", reason) &&
         limit_holds(profile->max_side, MAX_SIDE, "nodes or points in a direction", reason) &&
         limit_holds(profile->nodal_values, MAX_ELEMENT_VALUES, "nodal values in an element", reason) &&
         limit_holds(profile->dense_entries, MAX_DENSE_ENTRIES, "entries in dense basis matrices", reason);
}
