// The methods for stored data, which goes through one slab's packs as each slab needs it.
#include "backends/cpu/fused/groups.h"

static void slab_reserve(Pipeline *pipeline, Group *group) {
  group->values = pipeline_reserve(pipeline, (CeedSize)group->num_comp * pipeline->slab_points);
}

// Striped: transposed from the vector, or to it.

static void components_move(Pipeline *pipeline, const Group *group, int slab, int first, int count) {
  const Range points = {slab * pipeline->slab_points, pipeline->slab_points};
  stripes_append(pipeline, group->use, group->values + first * points.count, (Range){first, count}, points);
}

static void striped_slab(Pipeline *pipeline, const Group *group, int slab) { components_move(pipeline, group, slab, 0, group->num_comp); }

static const Method striped_method = {slab_reserve, NULL, striped_slab};

// Uniform: an input with one value for all the points of an element is spread once, and serves every slab.

static void uniform_slab(Pipeline *pipeline, const Group *group, int slab) {
  if (slab > 0) return;
  move_append_first_node(pipeline, group->use, pipeline->scratch);
  pipeline_scale(pipeline, (Scaling){NULL, pipeline->scratch, group->values, group->num_comp, pipeline->slab_points, .in_stride = 1});
}

static const Method uniform_method = {slab_reserve, NULL, uniform_slab};

// Compact: components that are zero are never written, those of a pattern are computed, and the rest are striped.

static int group_index(const Pipeline *pipeline, const Group *group) { return (int)(group->shape - pipeline->plan->shape.in.groups); }

static void compact_slab(Pipeline *pipeline, const Group *group, int slab) {
  const Plan        *plan = pipeline->plan;
  const CompactForm *form = &plan->shape.compact[group_index(pipeline, group)];
  for (int first = 0, end = 0; first < group->num_comp; first = ++end) {
    while (end < group->num_comp && form->components[end].kind == STORED_WHOLE) end++;
    if (end > first) components_move(pipeline, group, slab, first, end - first);
  }
  const Expand expand = {.form       = form,
                         .arrays     = &plan->compact[group_index(pipeline, group)],
                         .num_elem   = plan->num_elem,
                         .num_comp   = group->num_comp,
                         .num_points = plan->shape.num_points,
                         .first      = slab * pipeline->slab_points,
                         .length     = pipeline->slab_points,
                         .at         = group->values,
                         .scan_lanes = cpu_get(plan->ceed)->kernels->lanes};
  pipeline_append(pipeline, (Step){pipeline->kernels->expand, .expand = expand});
}

static const Method compact_method = {slab_reserve, NULL, compact_slab};

const Method *stored_method_choose(Pipeline *pipeline, const Group *group) {
  const Shape            *shape       = &pipeline->plan->shape;
  const RestrictionShape *restriction = &shape->restrictions[group->use.restriction];
  const bool              is_input    = group->use.direction == TO_POINTS;
  const CompactForm      *form        = is_input ? &shape->compact[group_index(pipeline, group)] : NULL;
  if (form && form->is_compact) {
    if (form->num_whole && !restriction->has_unit_node_stride)
      pipeline_refuse(pipeline, "partly compact data has a node stride other than 1");
    return &compact_method;
  }
  if (is_input && restriction->has_zero_node_stride) return &uniform_method;
  return restriction->has_unit_node_stride ? &striped_method : NULL;
}
