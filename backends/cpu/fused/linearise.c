// Linearises the QFunction on a batch, by calling it with unit inputs.
#include "backends/cpu/fused/linearise.h"

static Group active_group_describe(Pipeline *pipeline, Direction direction, const SideShape *side) {
  Group group      = group_describe(pipeline, direction, &side->groups[side->first_active_group]);
  group.use.vector = 0;
  return group;
}

static void passive_fields_append(Assembly *assembly) {
  Pipeline    *pipeline = assembly->pipeline;
  const Shape *shape    = &pipeline->plan->shape;
  Group        groups[CEED_FIELD_MAX];
  for (int i = 0; i < shape->in.num_groups; i++) {
    if (shape->in.groups[i].is_active) continue;
    groups[i] = group_describe(pipeline, TO_POINTS, &shape->in.groups[i]);
    group_start(pipeline, &groups[i]);
    group_pass(pipeline, &groups[i], 0);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];
    assembly->fields[i]     = field->mode == CEED_EVAL_WEIGHT ? weights_reserve(pipeline, shape->bases[field->basis])
                              : field->is_active              ? -1
                                                              : group_field(&groups[field->group], field->mode, 0);
  }
  for (int i = 0; i < shape->out.num_fields; i++) {
    const FieldShape *field                    = &shape->out.fields[i];
    const bool        is_first                 = field->is_active && !field->is_repeat;
    assembly->fields[shape->in.num_fields + i] = is_first ? -1 : pipeline_reserve(pipeline, (CeedSize)field->size * assembly->points);
  }
}

// A unit input is a window onto constant packs, placed so that the ones fall on the component in turn.
static void units_reserve(Assembly *assembly) {
  Pipeline      *pipeline = assembly->pipeline;
  const int      in_rows  = assembly->in.shape->num_rows;
  const int      width    = in_rows * assembly->in.num_comp * assembly->points;
  const CeedSize out_size = (CeedSize)assembly->out.shape->num_rows * assembly->out.num_comp * assembly->points;
  assembly->zeros         = pipeline_reserve(pipeline, 2 * (CeedSize)width + assembly->points);
  assembly->unit          = assembly->zeros + width;
  assembly->linear        = pipeline_reserve(pipeline, in_rows * out_size);

  pipeline->constants[pipeline->num_constants++] = (Constant){NULL, assembly->unit, assembly->points};
}

bool assembly_start(Pipeline *pipeline, Assembly *assembly) {
  const Shape *shape = &pipeline->plan->shape;
  groups_plan(pipeline, false);
  *assembly = (Assembly){.pipeline = pipeline,
                         .in       = active_group_describe(pipeline, TO_POINTS, &shape->in),
                         .out      = active_group_describe(pipeline, TO_NODES, &shape->out),
                         .points   = shape->num_points};
  if (!assembly->in.basis || !assembly->out.basis) pipeline_refuse(pipeline, "an active field has no basis");
  if (!pipeline_is_sound(pipeline)) return false;
  passive_fields_append(assembly);
  units_reserve(assembly);
  return pipeline_is_sound(pipeline);
}

void assembly_linearise(const Assembly *assembly, int comp) {
  const SideShape *in = &assembly->pipeline->plan->shape.in, *out = &assembly->pipeline->plan->shape.out;
  const int       *own_outputs = assembly->fields + in->num_fields;
  int              fields[PLAN_MAX];
  for (int row = 0; row < assembly->in.shape->num_rows; row++) {
    for (int i = 0; i < in->num_fields; i++) {
      const int  j   = (row - in->fields[i].first_row) * assembly->in.num_comp + comp;
      const bool has = j >= 0 && j < in->fields[i].size;
      fields[i]      = assembly->fields[i] >= 0 ? assembly->fields[i] : has ? assembly->unit - j * assembly->points : assembly->zeros;
    }
    for (int i = 0; i < out->num_fields; i++) {
      fields[in->num_fields + i] = own_outputs[i] >= 0 ? own_outputs[i] : linear_at(assembly, row, out->fields[i].first_row, 0);
    }
    pipeline_call(assembly->pipeline, fields);
    for (int i = 0; i < out->num_fields; i++) {
      if (own_outputs[i] < 0 || !out->fields[i].is_active) continue;
      const int first = linear_at(assembly, row, out->fields[i].first_row, 0);
      pipeline_sum(assembly->pipeline, own_outputs[i], first, out->fields[i].size * assembly->points);
    }
  }
}
