// Linearises the QFunction on a batch, by calling it with unit inputs.
#include "backends/cpu/fused/linearise.h"

static Space space_describe(Recipe *recipe, Direction direction, const SideShape *side) {
  const GroupShape *shape = side->groups;
  while (!shape->is_active) shape++;
  Space space = {.group = group_describe(recipe, direction, shape)};
  if (!space.group.basis) return space;
  space.group.port.vector = 0;
  space.value_rows        = space.group.has_values ? space.group.basis->interp_rows : 0;
  space.rows              = space.value_rows + (space.group.has_slopes ? space.group.basis->deriv_rows : 0);
  return space;
}

static int field_first_row(const Space *space, const FieldShape *field) { return field->mode == CEED_EVAL_INTERP ? 0 : space->value_rows; }

static void passive_fields_append(Assembly *assembly) {
  Recipe      *recipe = assembly->recipe;
  const Shape *shape  = &recipe->plan->shape;
  Group        groups[CEED_FIELD_MAX];
  for (int i = 0; i < shape->in.num_groups; i++) {
    if (shape->in.groups[i].is_active) continue;
    groups[i] = group_describe(recipe, TO_POINTS, &shape->in.groups[i]);
    group_start(recipe, &groups[i]);
    group_pass(recipe, &groups[i], 0);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];
    assembly->fields[i]     = field->mode == CEED_EVAL_WEIGHT       ? weights_reserve(recipe, shape->bases[field->basis])
                              : plan_field_is_active(&shape->in, i) ? -1
                                                                    : group_field(&groups[field->group], field->mode, 0);
  }
  unsigned modes = 0;
  for (int i = 0; i < shape->out.num_fields; i++) {
    const FieldShape *field    = &shape->out.fields[i];
    const bool        is_first = plan_field_is_active(&shape->out, i) && !(modes & field->mode);
    if (is_first) modes |= field->mode;
    assembly->fields[shape->in.num_fields + i] = is_first ? -1 : recipe_reserve(recipe, (CeedSize)field->size * assembly->points);
  }
}

// A unit input is a window onto constant slots, placed so that the ones fall on the component in turn.
static void units_reserve(Assembly *assembly) {
  Recipe   *recipe                           = assembly->recipe;
  const int width                            = assembly->in.rows * assembly->in.group.num_comp * assembly->points,
            zeros                            = recipe_reserve(recipe, 2 * (CeedSize)width + assembly->points);
  assembly->zeros                            = zeros;
  assembly->unit                             = zeros + width;
  recipe->constants[recipe->num_constants++] = (Constant){NULL, assembly->unit, assembly->points};
  assembly->linear =
      recipe_reserve(recipe, (CeedSize)assembly->in.rows * assembly->out.rows * assembly->out.group.num_comp * assembly->points);
}

bool assembly_start(Recipe *recipe, Assembly *assembly) {
  const Shape *shape = &recipe->plan->shape;
  groups_plan(recipe, false);
  *assembly = (Assembly){.recipe = recipe,
                         .in     = space_describe(recipe, TO_POINTS, &shape->in),
                         .out    = space_describe(recipe, TO_NODES, &shape->out),
                         .points = shape->num_points};
  if (!assembly->in.group.basis || !assembly->out.group.basis) recipe_refuse(recipe, "an active field has no basis");
  if (!recipe_is_sound(recipe)) return false;
  passive_fields_append(assembly);
  units_reserve(assembly);
  return recipe_is_sound(recipe);
}

void assembly_linearise(const Assembly *assembly, int comp) {
  const SideShape *in = &assembly->recipe->plan->shape.in, *out = &assembly->recipe->plan->shape.out;
  const int       *own_outputs = assembly->fields + in->num_fields;
  int              fields[PLAN_MAX];
  for (int row = 0; row < assembly->in.rows; row++) {
    for (int i = 0; i < in->num_fields; i++) {
      const int  j   = (row - field_first_row(&assembly->in, &in->fields[i])) * assembly->in.group.num_comp + comp;
      const bool has = j >= 0 && j < in->fields[i].size;
      fields[i]      = assembly->fields[i] >= 0 ? assembly->fields[i] : has ? assembly->unit - j * assembly->points : assembly->zeros;
    }
    for (int i = 0; i < out->num_fields; i++) {
      fields[in->num_fields + i] =
          own_outputs[i] >= 0 ? own_outputs[i] : linear_at(assembly, row, field_first_row(&assembly->out, &out->fields[i]), 0);
    }
    recipe_call(assembly->recipe, fields);
    for (int i = 0; i < out->num_fields; i++) {
      if (own_outputs[i] < 0 || !plan_field_is_active(out, i)) continue;
      const int first = linear_at(assembly, row, field_first_row(&assembly->out, &out->fields[i]), 0);
      recipe_sum(assembly->recipe, own_outputs[i], first, out->fields[i].size * assembly->points);
    }
  }
}
