// The pipeline that applies an operator to one batch.
#include "backends/cpu/fused/groups.h"

// Lets an output's values follow an input's through the same packs, which are then still in cache.
static void donor_find(const Pipeline *pipeline, Group *output, Group *inputs, bool *is_taken) {
  if (pipeline->num_slabs == 1 || output->method != &split_method) return;
  for (int i = 0; i < pipeline->plan->shape.in.num_groups && !output->donor; i++) {
    if (is_taken[i] || inputs[i].method != &split_method || inputs[i].num_comp != output->num_comp) continue;
    output->donor = &inputs[i];
    is_taken[i]   = true;
  }
}

// `own` has the packs of the fields that have some of their own, weights and repeated outputs, and is negative for the others.
static void slab_append(Pipeline *pipeline, const Group *inputs, const Group *outputs, const int *own, int slab) {
  const SideShape *in = &pipeline->plan->shape.in, *out = &pipeline->plan->shape.out;
  int              fields[PLAN_MAX];
  for (int i = 0; i < in->num_groups; i++) group_pass(pipeline, &inputs[i], slab);
  for (int i = 0; i < in->num_fields; i++) {
    fields[i] = own[i] >= 0 ? own[i] + slab * pipeline->slab_points : group_field(&inputs[in->fields[i].group], in->fields[i].mode, slab);
  }
  own += in->num_fields;
  for (int i = 0; i < out->num_fields; i++) {
    fields[in->num_fields + i] = own[i] >= 0 ? own[i] : group_field(&outputs[out->fields[i].group], out->fields[i].mode, slab);
  }
  pipeline_call(pipeline, fields);
  for (int i = 0; i < out->num_fields; i++) {
    const FieldShape *field = &out->fields[i];
    if (own[i] >= 0)
      pipeline_sum(pipeline, own[i], group_field(&outputs[field->group], field->mode, slab), field->size * pipeline->slab_points);
  }
  for (int i = 0; i < out->num_groups; i++) group_pass(pipeline, &outputs[i], slab);
}

void pipeline_build_apply(Pipeline *pipeline) {
  const Shape *shape = &pipeline->plan->shape;
  Group        inputs[CEED_FIELD_MAX], outputs[CEED_FIELD_MAX];
  bool         is_taken[CEED_FIELD_MAX] = {false};
  int          own[PLAN_MAX];
  groups_plan(pipeline, true);
  if (!pipeline_is_sound(pipeline)) return;
  for (int i = 0; i < shape->in.num_groups; i++) {
    inputs[i] = group_describe(pipeline, TO_POINTS, &shape->in.groups[i]);
    group_start(pipeline, &inputs[i]);
  }
  for (int i = 0; i < shape->out.num_groups; i++) {
    outputs[i] = group_describe(pipeline, TO_NODES, &shape->out.groups[i]);
    donor_find(pipeline, &outputs[i], inputs, is_taken);
    group_start(pipeline, &outputs[i]);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    own[i] = shape->in.fields[i].mode == CEED_EVAL_WEIGHT ? weights_reserve(pipeline, shape->bases[shape->in.fields[i].basis]) : -1;
  }
  for (int i = 0; i < shape->out.num_fields; i++) {
    const int size                = shape->out.fields[i].size * pipeline->slab_points;
    own[shape->in.num_fields + i] = shape->out.fields[i].is_repeat ? pipeline_reserve(pipeline, size) : -1;
  }
  for (int slab = 0; slab < pipeline->num_slabs; slab++) slab_append(pipeline, inputs, outputs, own, slab);
  for (int i = 0; i < shape->out.num_groups; i++) group_end(pipeline, &outputs[i]);
}
