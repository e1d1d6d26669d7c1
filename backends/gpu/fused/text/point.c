// Prints what happens at one point: the call of the QFunction or its probing for a diagonal, and what goes in and out.
#include "backends/gpu/fused/text/writer.h"

// A diagonal's probes are unrolled, and then share their common work, up to this many.
enum { MAX_UNROLLED_PROBES = 12 };

static int group_size(const GroupDesign *group) { return group->num_rows * group->num_comp; }

// Stored data goes straight to the QFunction.
static const char *group_type(const GroupDesign *group) {
  return group->kind == GROUP_POINTWISE && !group->is_output ? "CeedScalar" : "sf_real";
}

void print_point_declarations(Writer *writer) {
  for (int i = 0; i < writer->design->num_groups; i++) {
    const GroupDesign *group = &writer->design->groups[i];

    print(writer, "%s sf_%c%d[%d];", group_type(group), group->is_output ? 'v' : 'u', i, group_size(group));
    if (group->is_output) print(writer, "sf_clear(%d, sf_v%d);", group_size(group), i);
  }
}

// The field points into its group's values, unless those must be widened.
static void print_input_field(Writer *writer, const GroupDesign *group, int index) {
  const FieldShape *field  = &writer->design->request->shape->in.fields[index];
  const Expression  values = expression("sf_u%d + %d", group_number(writer, group), field->first_row * group->num_comp);

  if (writer->design->real_size == sizeof(CeedScalar) || group->kind == GROUP_POINTWISE) {
    print(writer, "sf_in[%d] = %s;", index, values.text);
    return;
  }
  print(writer, "CeedScalar sf_wide%d[%d];", index, field->size);
  print(writer, "SF_FOR(sf_j, %d) sf_wide%d[sf_j] = (%s)[sf_j];", field->size, index, values.text);
  print(writer, "sf_in[%d] = sf_wide%d;", index, index);
}

// Declares the QFunction's arguments. Each output field has an array of its own.
static void print_fields(Writer *writer) {
  const Design *design = writer->design;
  const Shape  *shape  = design->request->shape;

  print(writer, "const CeedScalar *sf_in[%d];", CeedIntMax(1, shape->in.num_fields));
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];

    if (field->mode == CEED_EVAL_WEIGHT) {
      const Expression weight = shape->is_at_points ? expression("1") : expression("sf_constants[%zu + sf_q]", design->weights[i]);

      print(writer, "const CeedScalar sf_weight%d = %s;", i, weight.text);
      print(writer, "sf_in[%d] = &sf_weight%d;", i, i);
    } else {
      print_input_field(writer, design_find_group(design, SIDE_IN, field->group), i);
    }
  }
  print(writer, "CeedScalar *sf_out[%d];", CeedIntMax(1, shape->out.num_fields));
  for (int i = 0; i < shape->out.num_fields; i++) {
    print(writer, "CeedScalar sf_field%d[%d];", i, shape->out.fields[i].size);
    print(writer, "sf_out[%d] = sf_field%d;", i, i);
  }
}

// PoCL's compile time doubles with each branch between two barriers, so a few inlined copies of a branching QFunction never finish.
void print_point_function(Writer *writer) {
  if (!writer->design->schedule.is_compact) return;
  print(writer, "SF_OUTLINE void sf_point(void *sf_context, const CeedScalar *const *sf_in, CeedScalar *const *sf_out) {");
  print(writer, "SF_QFUNCTION(sf_context, 1, sf_in, sf_out);");
  print(writer, "}");
}

// With owners, a transfer's QFunction is a copy.
static void print_call(Writer *writer) {
  const Shape *shape = writer->design->request->shape;

  if (shape->transfer.has_owners) {
    print(writer, "SF_FOR(sf_j, %d) sf_out[0][sf_j] = sf_in[0][sf_j];", shape->out.fields[0].size);
    return;
  }
  print(writer, "%s",
        writer->design->schedule.is_compact ? "sf_point(sf_context, sf_in, sf_out);" : "SF_QFUNCTION(sf_context, 1, sf_in, sf_out);");
}

static void print_action(Writer *writer) {
  const Design    *design = writer->design;
  const SideShape *out    = &design->request->shape->out;

  print_call(writer);
  for (int i = 0; i < out->num_fields; i++) {
    const GroupDesign *group = design_find_group(design, SIDE_OUT, out->fields[i].group);

    if (!group) continue;
    print(writer, "SF_FOR(sf_j, %d) sf_v%d[%d + sf_j] += (sf_real)sf_field%d[sf_j];", out->fields[i].size, group_number(writer, group),
          out->fields[i].first_row * group->num_comp, i);
  }
}

// Adds the response of one output field to a probe of component sf_probe in one row. An index that depends on sf_probe would take the
// arrays out of registers when that loop is rolled, so the probed component is picked by comparison.
static void print_response(Writer *writer, const GroupDesign *probe, int probed_row, int field_index) {
  const Design      *design = writer->design;
  const Shape       *shape  = design->request->shape;
  const FieldShape  *field  = &shape->out.fields[field_index];
  const GroupDesign *group  = design_find_group(design, SIDE_OUT, field->group);
  const int          comps  = probe->num_comp;

  if (!group) return;
  for (int k = 0; k < field->num_rows; k++) {
    const Row        row  = group_row(shape, &shape->out.groups[field->group], field->first_row + k);
    const int        pair = group_find_pair(group, row, probe->rows[probed_row][0]);
    const Expression sums = expression("(sf_v%d + %d)", group_number(writer, group), pair * group->num_comp);

    if (design->request->task == TASK_DIAGONAL) {
      print(writer, "SF_FOR(sf_c, %d) if (sf_c == sf_probe) %s[sf_c] += sf_field%d[%d + sf_c];", comps, sums.text, field_index, k * comps);
    } else {
      print(writer, "SF_FOR(sf_c, %d) if (sf_c %% %d == sf_probe) %s[sf_c] += sf_field%d[%d + sf_c / %d];", comps * comps, comps, sums.text,
            field_index, k * comps, comps);
    }
  }
}

static void print_probes(Writer *writer, const GroupDesign *probe) {
  const int size = group_size(probe);

  print(writer, "%s(sf_probe, %d) {", size <= MAX_UNROLLED_PROBES ? "SF_FOR" : "SF_LOOP", probe->num_comp);
  for (int row = 0; row < probe->num_rows; row++) {
    print(writer, "SF_FOR(sf_j, %d) sf_u%d[sf_j] = sf_j == %d + sf_probe;", size, group_number(writer, probe), row * probe->num_comp);
    print_call(writer);
    for (int i = 0; i < writer->design->request->shape->out.num_fields; i++) print_response(writer, probe, row, i);
  }
  print(writer, "}");
}

// Between the rows of a factored group and those of its blocks.
static void print_block_rows(Writer *writer, const GroupDesign *whole) {
  const int number = group_number(writer, whole), comps = whole->num_comp;

  if (!whole->is_output) print(writer, "sf_clear(%d, sf_u%d);", group_size(whole), number);
  for (const GroupDesign *block = whole_block(whole, 0); block < whole; block++) {
    for (int row = 0; row < block->num_rows; row++) {
      const Expression own    = expression("%d[%d + sf_c]", group_number(writer, block), row * comps);
      const Expression shared = expression("%d[%d + sf_c]", number, block->whole_rows[row] * comps);
      const Expression factor = real_literal(writer->design, block->coefficients[row]);

      if (whole->is_output)
        print(writer, "SF_FOR(sf_c, %d) sf_v%s = %s * sf_v%s;", comps, own.text, factor.text, shared.text);
      else
        print(writer, "SF_FOR(sf_c, %d) sf_u%s += %s * sf_u%s;", comps, shared.text, factor.text, own.text);
    }
  }
}

void print_point(Writer *writer) {
  const Design      *design = writer->design;
  const GroupDesign *probe  = NULL;

  for (int i = 0; i < design->num_groups; i++) {
    const GroupDesign *group = &design->groups[i];

    if (group->kind == GROUP_PROBE) probe = group;
    if (group->kind == GROUP_FACTORED && !group->is_output) print_block_rows(writer, group);
    if (group->kind == GROUP_POINTWISE && !group->is_output) print_stored_read(writer, group);
  }
  print_fields(writer);
  if (probe)
    print_probes(writer, probe);
  else
    print_action(writer);
  for (int i = 0; i < design->num_groups; i++) {
    const GroupDesign *group = &design->groups[i];

    if (group->kind == GROUP_FACTORED && group->is_output) print_block_rows(writer, group);
    if (group->kind != GROUP_POINTWISE || !group->is_output) continue;
    print(writer, "if (sf_is_live) SF_FOR(sf_c, %d) {", group->num_comp);
    print_vector_write(writer, group, "sf_q", map_entry(writer, group, "sf_q").text, expression("sf_v%d[sf_c]", i).text);
    print(writer, "}");
  }
}
