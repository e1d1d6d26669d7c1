// Takes a group through its restriction and orientation, and leaves the basis to its method.
#include "backends/cpu/fused/groups.h"

// A hexahedron whose fields at the points take more than this goes plane by plane, to stay in the first-level cache.
enum { WHOLE_ELEMENT_BYTES = 24 << 10 };

// The points in each direction, if all the groups agree on being hexahedra that can be cut into planes; else 0.
static int side_planes(const Shape *shape, const SideShape *side, int planes) {
  for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
    if (shape->restrictions[group->restriction].orientation != ORIENTATION_NONE) return 0;
    if (group->basis == PLAN_ABSENT) continue;
    const BasisTables *basis = shape->bases[group->basis];
    if (!basis->is_tensor || basis->dim != 3) return 0;
    planes = planes ? basis->num_points_1d : 0;
  }
  return planes;
}

static CeedSize side_size(const SideShape *side) {
  CeedSize size = 0;
  for (int i = 0; i < side->num_fields; i++) size += side->fields[i].size;
  return size;
}

void groups_plan(Recipe *recipe, bool allows_slabs) {
  const Shape   *shape  = &recipe->plan->shape;
  const CeedSize values = (side_size(&shape->in) + side_size(&shape->out)) * shape->num_points;
  CeedSize       nodes = 0, plane_stack = 0;
  for (int i = 0; i < shape->num_restrictions; i++) {
    const RestrictionShape *restriction = &shape->restrictions[i];
    const CeedSize          size        = (CeedSize)restriction->elem_size * restriction->num_comp * (restriction->orientation ? 2 : 1);
    nodes                               = size > nodes ? size : nodes;
  }
  for (int i = 0; i < shape->num_bases; i++) plane_stack = shape->bases[i]->is_tensor ? shape->num_points : plane_stack;
  // Refusing here keeps every later position within an int.
  if (values > MAX_SLOTS) recipe_reserve(recipe, values);
  recipe->scratch = recipe_reserve(recipe, nodes + plane_stack);

  const bool is_large = values * recipe->kernels->lanes * (CeedSize)sizeof(CeedScalar) > WHOLE_ELEMENT_BYTES;
  recipe->num_slabs   = allows_slabs && is_large ? CeedIntMax(side_planes(shape, &shape->out, side_planes(shape, &shape->in, 1)), 1) : 1;
  recipe->slab_points = shape->num_points / recipe->num_slabs;
}

Group group_describe(Recipe *recipe, Direction direction, const GroupShape *shape) {
  const Shape *whole = &recipe->plan->shape;
  Group        group = {
             .port       = {direction, shape->restriction, shape->vector},
             .basis      = shape->basis == PLAN_ABSENT ? NULL : whole->bases[shape->basis],
             .num_comp   = whole->restrictions[shape->restriction].num_comp,
             .has_values = shape->basis == PLAN_ABSENT || (shape->modes & CEED_EVAL_INTERP),
             .has_slopes = shape->modes & (CEED_EVAL_GRAD | CEED_EVAL_DIV | CEED_EVAL_CURL),
  };
  if (!group.basis) {
    group.is_collocated = true;
  } else if (!group.basis->is_tensor || group.basis->dim == 1) {
    group.method = &dense_method;
  } else {
    group.method        = split_is_suitable(recipe->kernels, group.basis, group.has_slopes) ? &split_method : &direct_method;
    group.is_collocated = group.method == &split_method && group.basis->is_collocated;
  }
  return group;
}

static bool group_is_oriented(const Recipe *recipe, const Group *group) {
  return recipe->plan->shape.restrictions[group->port.restriction].orientation != ORIENTATION_NONE;
}

// Stored data goes a slab at a time, through one slab's slots.
static bool group_is_streamed(const Recipe *recipe, const Group *group) { return !group->basis && port_has_rows(recipe, group->port); }

// Moves the nodes between the vector and the slots at `at`.
static void nodes_move(Recipe *recipe, const Group *group, int at) {
  const int size = recipe->plan->shape.restrictions[group->port.restriction].elem_size;
  if (!group_is_oriented(recipe, group)) {
    port_transfer(recipe, group->port, at, group->is_collocated ? recipe->slab_points : size);
    return;
  }
  const bool is_output = group->port.direction == TO_NODES;
  const int  plain     = recipe->scratch + size * group->num_comp;
  const Turn turn      = {.count         = group->num_comp,
                          .in            = is_output ? at : plain,
                          .out           = is_output ? plain : at,
                          .node_stride   = 1,
                          .column_stride = size,
                          .transposes    = is_output};
  if (is_output) orientation_apply(recipe, group->port.restriction, false, turn);
  port_transfer(recipe, group->port, plain, size);
  if (!is_output) orientation_apply(recipe, group->port.restriction, false, turn);
}

static int group_nodes(const Recipe *recipe, const Group *group) { return group->is_collocated ? group->values : recipe->scratch; }

void group_start(Recipe *recipe, Group *group) {
  if (group->method) {
    group->method->reserve(recipe, group);
  } else {
    const int width    = group->num_comp * recipe->slab_points;
    group->values_step = group_is_streamed(recipe, group) ? 0 : width;
    group->values      = recipe_reserve(recipe, width + (CeedSize)group->values_step * (recipe->num_slabs - 1));
  }
  if (group->port.direction == TO_NODES || group_is_streamed(recipe, group)) return;
  nodes_move(recipe, group, group_nodes(recipe, group));
  if (group->method) group->method->whole(recipe, group, group_nodes(recipe, group));
}

void group_pass(Recipe *recipe, const Group *group, int slab) {
  if (group_is_streamed(recipe, group))
    port_transfer_rows(recipe, group->port, group->values, slab * recipe->slab_points, recipe->slab_points);
  if (group->method && group->method->slab) group->method->slab(recipe, group, slab);
}

void group_end(Recipe *recipe, const Group *group) {
  if (group->port.direction == TO_POINTS || group_is_streamed(recipe, group)) return;
  if (group->method) group->method->whole(recipe, group, group_nodes(recipe, group));
  nodes_move(recipe, group, group_nodes(recipe, group));
}

int group_field(const Group *group, CeedEvalMode mode, int slab) {
  if (mode == CEED_EVAL_NONE || mode == CEED_EVAL_INTERP) return group->values + slab * group->values_step;
  return group->slopes + slab * group->slopes_step;
}

int weights_reserve(Recipe *recipe, const BasisTables *basis) {
  const int   count = basis->num_points, at = recipe_reserve(recipe, count);
  CeedScalar *weights = recipe_allocate(recipe, count, sizeof *weights);
  if (!weights) return 0;
  for (int q = 0; q < count; q++) weights[q] = tables_weight(basis, q);
  recipe->constants[recipe->num_constants++] = (Constant){weights, at, count};
  return at;
}
