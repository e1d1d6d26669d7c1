// Takes a group through its restriction and orientation, and leaves the basis to its method.
#include "backends/cpu/fused/groups.h"

// A hexahedron whose fields at the points take more than this goes plane by plane, to stay in the first-level cache.
enum { WHOLE_ELEMENT_BYTES = 16 << 10 };

// The points in each direction, if all the groups agree on being hexahedra that can be cut into planes; else 0. Dense ones with tensor
// factors lose by it, as their many steps become too short.
static int side_planes(Pipeline *pipeline, Direction direction, int planes) {
  const SideShape *side = plan_side(pipeline->plan, direction == TO_POINTS ? SIDE_IN : SIDE_OUT);
  for (int i = 0; i < side->num_groups && planes; i++) {
    const Group group = group_describe(pipeline, direction, &side->groups[i]);
    if (group.is_collocated && group_is_oriented(&group)) return 0;
    if (!group.basis) continue;
    if (!group.basis->is_tensor || group.basis->dim != 3) return 0;
    planes = group.basis->num_points_1d;
  }
  return planes;
}

static int planes_count(Pipeline *pipeline) { return CeedIntMax(side_planes(pipeline, TO_NODES, side_planes(pipeline, TO_POINTS, 1)), 1); }

bool groups_outgrow_cache(Pipeline *pipeline) {
  enum { FIRST_CACHE_BYTES = 48 << 10 };
  const Shape *shape  = &pipeline->plan->shape;
  const int    planes = planes_count(pipeline);
  return planes > 1 && (shape->in.size + shape->out.size) * (shape->num_points / planes) * pack_bytes(pipeline) >= FIRST_CACHE_BYTES;
}

// A QFunction's arguments in a higher precision than the packs' take at most this, so that they stay in the first-level cache.
enum { STAGING_BYTES = 16 << 10 };

static void calls_plan(Pipeline *pipeline) {
  const Shape *shape    = &pipeline->plan->shape;
  pipeline->call_points = pipeline->slab_points;
  if (!pipeline_converts(pipeline)) return;
  const CeedSize point_packs = (shape->in.size + shape->out.size) * (CeedSize)(sizeof(CeedScalar) / sizeof(float));
  for (int count = 1; count <= pipeline->slab_points; count++) {
    if (count > 1 && count * point_packs * pack_bytes(pipeline) > STAGING_BYTES) break;
    if (pipeline->slab_points % count == 0) pipeline->call_points = count;
  }
  pipeline->staging = pipeline_reserve(pipeline, pipeline->call_points * point_packs);
}

void groups_plan(Pipeline *pipeline, bool allows_slabs) {
  const Shape   *shape  = &pipeline->plan->shape;
  const CeedSize values = (shape->in.size + shape->out.size) * shape->num_points;
  CeedSize       nodes = 0, plane_stack = 0;
  for (int i = 0; i < shape->num_restrictions; i++) {
    const RestrictionShape *restriction = &shape->restrictions[i];
    const CeedSize          size        = (CeedSize)restriction->elem_size * restriction->num_comp * (restriction->orientation ? 2 : 1);
    nodes                               = size > nodes ? size : nodes;
  }
  for (int i = 0; i < shape->num_bases; i++) plane_stack = shape->bases[i]->is_tensor ? shape->num_points : plane_stack;
  // Refusing here keeps every later position within an int.
  if (values > MAX_PACKS) pipeline_reserve(pipeline, values);
  pipeline->scratch = pipeline_reserve(pipeline, nodes + plane_stack);

  const bool is_large   = values * pack_bytes(pipeline) > WHOLE_ELEMENT_BYTES;
  pipeline->num_slabs   = allows_slabs && is_large ? planes_count(pipeline) : 1;
  pipeline->slab_points = shape->num_points / pipeline->num_slabs;
  calls_plan(pipeline);
}

Group group_describe(Pipeline *pipeline, Direction direction, const GroupShape *shape) {
  Group group = {
      .use        = {direction, shape->restriction, shape->vector, NULL},
      .shape      = shape,
      .basis      = shape_basis(&pipeline->plan->shape, shape->basis),
      .num_comp   = shape->num_comp,
      .has_values = shape->num_value_rows > 0,
      .has_slopes = shape->num_rows > shape->num_value_rows,
  };
  if (!group.basis) {
    group.is_collocated = true;
    group.method        = stored_method_choose(pipeline, &group);
  } else if (!group.basis->is_tensor || group.basis->dim == 1) {
    group.method = direct_beats_dense(pipeline, &group) ? &direct_method : &dense_method;
  } else {
    // The split method differentiates at the points, which leaves rounding errors where the slopes of a box are exactly zero.
    const bool splits   = !shape->may_shift && split_is_suitable(pipeline->kernels, group.basis, group.has_slopes);
    group.method        = splits ? &split_method : &direct_method;
    group.is_collocated = group.method == &split_method && group.basis->is_collocated;
  }
  return group;
}

// Moves the nodes between the vector and the packs at `at`.
static void nodes_move(Pipeline *pipeline, const Group *group, int at) {
  const int size = group->shape->elem_size;
  if (!group_is_oriented(group)) {
    move_append_whole(pipeline, group->use, at, group->is_collocated ? pipeline->slab_points : size);
    return;
  }
  const bool      is_output = group->use.direction == TO_NODES;
  const int       plain     = pipeline->scratch + size * group->num_comp;
  const Orienting orienting = {.count         = group->num_comp,
                               .in            = is_output ? at : plain,
                               .out           = is_output ? plain : at,
                               .node_stride   = 1,
                               .column_stride = size,
                               .transposes    = is_output};
  if (is_output) orientation_apply(pipeline, group->use, false, orienting);
  move_append_whole(pipeline, group->use, plain, size);
  if (!is_output) orientation_apply(pipeline, group->use, false, orienting);
}

static int group_nodes(const Pipeline *pipeline, const Group *group) { return group->is_collocated ? group->values : pipeline->scratch; }

static bool group_has_nodes(const Group *group) { return !group->method || group->method->whole; }

void group_start(Pipeline *pipeline, Group *group) {
  if (group->method) {
    group->method->reserve(pipeline, group);
  } else {
    group->values_step = group->num_comp * pipeline->slab_points;
    group->values      = pipeline_reserve(pipeline, (CeedSize)group->values_step * pipeline->num_slabs);
  }
  if (group->use.direction == TO_NODES || !group_has_nodes(group)) return;
  const int nodes = group_nodes(pipeline, group);
  nodes_move(pipeline, group, nodes);
  if (group->shape->may_shift)
    pipeline_append(pipeline, (Step){pipeline->kernels->shift, .shift = {nodes, group->num_comp, group->basis->num_nodes}});
  if (group->method) group->method->whole(pipeline, group, nodes);
}

void group_pass(Pipeline *pipeline, const Group *group, int slab) {
  if (group->method && group->method->slab) group->method->slab(pipeline, group, slab);
}

void group_end(Pipeline *pipeline, const Group *group) {
  if (group->use.direction == TO_POINTS || !group_has_nodes(group)) return;
  if (group->method) group->method->whole(pipeline, group, group_nodes(pipeline, group));
  nodes_move(pipeline, group, group_nodes(pipeline, group));
}

Matrix group_matrix(Pipeline *pipeline, const Group *group, int rows, int columns, const CeedScalar *entries) {
  if (group->use.direction == TO_POINTS) return pipeline_matrix(pipeline, rows, columns, entries, columns, 1);
  return pipeline_matrix(pipeline, columns, rows, entries, 1, columns);
}

int group_field(const Group *group, CeedEvalMode mode, int slab) {
  if (mode == CEED_EVAL_NONE || mode == CEED_EVAL_INTERP) return group->values + slab * group->values_step;
  return group->slopes + slab * group->slopes_step;
}

int weights_reserve(Pipeline *pipeline, const BasisTables *basis) {
  const int   count = basis->num_points, at = pipeline_reserve(pipeline, count);
  CeedScalar *weights = pipeline_allocate(pipeline, count, sizeof *weights);
  if (!weights) return 0;
  for (int q = 0; q < count; q++) weights[q] = tables_weight(basis, q);
  pipeline->constants[pipeline->num_constants++] = (Constant){weights, at, count};
  return at;
}
