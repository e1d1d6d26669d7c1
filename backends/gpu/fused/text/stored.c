// Prints how a point reads its stored data, whole or in compact form, at once or by preloading.
#include "backends/gpu/fused/text/writer.h"

static bool group_is_preloaded(const Design *design, const GroupDesign *group) {
  return design->schedule.preload && group->kind == GROUP_POINTWISE && !group->is_output && group->addressing != ADDRESS_UNIT_VECTOR;
}

// A compact component is left as its element's number.
static void print_loads(Writer *writer, const GroupDesign *group, const char *array) {
  const Expression value = expression("%s[sf_c]", array);

  if (!group->compact) {
    print(writer, "SF_FOR(sf_c, %d) {", group->num_comp);
    print_vector_read(writer, group, "sf_q", "sf_q", value.text);
    print(writer, "}");
    return;
  }
  for (int c = 0; c < group->num_comp; c++) {
    const StoredComponent *comp = &group->compact->components[c];

    if (comp->kind == STORED_ZERO) {
      print(writer, "%s[%d] = 0;", array, c);
    } else if (comp->kind == STORED_BY_CELL) {
      print(writer, "%s[%d] = sf_cells%d[%d * (CeedSize)sf_num_elem + sf_e];", array, c, group_number(writer, group), comp->row);
    } else {
      print(writer, "{");
      print(writer, "const int sf_c = %d;", c);
      print_vector_read(writer, group, "sf_q", "sf_q", value.text);
      print(writer, "}");
    }
  }
}

void print_preload_declarations(Writer *writer, int passes, int length) {
  for (int i = 0; i < writer->design->num_groups; i++) {
    const GroupDesign *group = &writer->design->groups[i];

    if (!group_is_preloaded(writer->design, group)) continue;
    print(writer, "%s sf_stored%d[%d][%d][%d];", group->compact ? "CeedScalar" : "sf_entry", i, passes, length, group->num_comp);
  }
}

void print_point_preload(Writer *writer) {
  for (int i = 0; i < writer->design->num_groups; i++) {
    const GroupDesign *group = &writer->design->groups[i];

    if (group_is_preloaded(writer->design, group)) print_loads(writer, group, expression("sf_stored%d[sf_pass][sf_k]", i).text);
  }
}

void print_stored_read(Writer *writer, const GroupDesign *group) {
  const int number = group_number(writer, group);

  if (group_is_preloaded(writer->design, group))
    print(writer, "SF_FOR(sf_c, %d) sf_u%d[sf_c] = sf_stored%d[sf_pass][sf_k][sf_c];", group->num_comp, number, number);
  else
    print_loads(writer, group, expression("sf_u%d", number).text);
  for (int c = 0; c < group->num_comp && group->compact; c++) {
    const int pattern = group->compact->components[c].pattern;

    if (pattern) print(writer, "sf_u%d[%d] *= sf_patterns%d[%d + sf_q];", number, c, number, pattern * group->elem_size);
  }
}

void print_stored_prefetches(Writer *writer) {
  const Design *design = writer->design;

  for (int i = 0; i < design->num_groups && design->columns == 1; i++) {
    const GroupDesign *group = &design->groups[i];
    unsigned long long whole = group->compact ? 0 : ~0ull;

    if (group->kind != GROUP_POINTWISE || group->addressing != ADDRESS_STRIDED || group->is_output) continue;
    if (!design->request->shape->restrictions[group->restriction].has_unit_node_stride) continue;
    for (int c = 0; c < group->num_comp && group->compact; c++)
      whole |= (group->compact->components[c].kind == STORED_WHOLE ? 1ull : 0) << c;
    print(writer, "sf_prefetch_elements(sf_x%d, sf_comp_stride%d, sf_elem_stride%d, %d, 0x%llxul, %d, sf_first, sf_num_live);",
          group->vector, i, i, group->num_comp, whole, group->elem_size);
  }
}
