// The recipe that applies an operator to one batch.
#include "backends/cpu/fused/groups.h"

// Lets an output's values follow an input's through the same slots, which are then still in cache.
static void donor_find(const Recipe *recipe, Group *output, Group *inputs, bool *is_taken) {
  if (recipe->num_slabs == 1 || output->method != &split_method) return;
  for (int i = 0; i < recipe->plan->shape.in.num_groups && !output->donor; i++) {
    if (is_taken[i] || inputs[i].method != &split_method || inputs[i].num_comp != output->num_comp) continue;
    output->donor = &inputs[i];
    is_taken[i]   = true;
  }
}

// Whether an earlier output already has the slots of this one.
static bool output_is_repeat(const SideShape *side, int index) {
  for (int i = 0; i < index; i++) {
    if (side->fields[i].group == side->fields[index].group && side->fields[i].mode == side->fields[index].mode) return true;
  }
  return false;
}

// `own` has the slots of the fields that have some of their own, weights and repeated outputs, and is negative for the others.
static void slab_append(Recipe *recipe, const Group *inputs, const Group *outputs, const int *own, int slab) {
  const SideShape *in = &recipe->plan->shape.in, *out = &recipe->plan->shape.out;
  int              fields[PLAN_MAX];
  for (int i = 0; i < in->num_groups; i++) group_pass(recipe, &inputs[i], slab);
  for (int i = 0; i < in->num_fields; i++) {
    fields[i] = own[i] >= 0 ? own[i] + slab * recipe->slab_points : group_field(&inputs[in->fields[i].group], in->fields[i].mode, slab);
  }
  own += in->num_fields;
  for (int i = 0; i < out->num_fields; i++) {
    fields[in->num_fields + i] = own[i] >= 0 ? own[i] : group_field(&outputs[out->fields[i].group], out->fields[i].mode, slab);
  }
  recipe_call(recipe, fields);
  for (int i = 0; i < out->num_fields; i++) {
    const FieldShape *field = &out->fields[i];
    if (own[i] >= 0) recipe_sum(recipe, own[i], group_field(&outputs[field->group], field->mode, slab), field->size * recipe->slab_points);
  }
  for (int i = 0; i < out->num_groups; i++) group_pass(recipe, &outputs[i], slab);
}

void recipe_build_apply(Recipe *recipe) {
  const Shape *shape = &recipe->plan->shape;
  Group        inputs[CEED_FIELD_MAX], outputs[CEED_FIELD_MAX];
  bool         is_taken[CEED_FIELD_MAX] = {false};
  int          own[PLAN_MAX];
  groups_plan(recipe, true);
  if (!recipe_is_sound(recipe)) return;
  for (int i = 0; i < shape->in.num_groups; i++) {
    inputs[i] = group_describe(recipe, TO_POINTS, &shape->in.groups[i]);
    group_start(recipe, &inputs[i]);
  }
  for (int i = 0; i < shape->out.num_groups; i++) {
    outputs[i] = group_describe(recipe, TO_NODES, &shape->out.groups[i]);
    donor_find(recipe, &outputs[i], inputs, is_taken);
    group_start(recipe, &outputs[i]);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    own[i] = shape->in.fields[i].mode == CEED_EVAL_WEIGHT ? weights_reserve(recipe, shape->bases[shape->in.fields[i].basis]) : -1;
  }
  for (int i = 0; i < shape->out.num_fields; i++) {
    const int size                = shape->out.fields[i].size * recipe->slab_points;
    own[shape->in.num_fields + i] = output_is_repeat(&shape->out, i) ? recipe_reserve(recipe, size) : -1;
  }
  for (int slab = 0; slab < recipe->num_slabs; slab++) slab_append(recipe, inputs, outputs, own, slab);
  for (int i = 0; i < shape->out.num_groups; i++) group_end(recipe, &outputs[i]);
}
