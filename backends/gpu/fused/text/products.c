// Prints a group's tables as functions that multiply by them, with every entry a literal and no zero.
//
// Loops over a constant array would be shorter, but compilers take twice as long to fold them, and some do not.
#include <math.h>

#include "backends/gpu/fused/text/writer.h"

Expression scalar_literal(CeedScalar value) {
  int             exponent;
  const long long mantissa = (long long)ldexp(frexp(fabs(value), &exponent), 53);

  return expression("%s0x%llxp%d%s", value < 0 ? "-" : "", mantissa, exponent - 53, sizeof value == sizeof(float) ? "f" : "");
}

// An entry's place in the pool, which holds each magnitude once.
static size_t pool_index(Text *pool, CeedScalar magnitude) {
  const size_t count = pool->length / sizeof magnitude;
  size_t       index = 0;

  while (index < count && ((const CeedScalar *)pool->data)[index] != magnitude) index++;
  if (index == count) text_append(pool, &magnitude, sizeof magnitude);
  return index;
}

Expression real_literal(const Design *design, CeedScalar value) {
  return expression("%s%s", scalar_literal(value).text, design->real_size != sizeof value ? "f" : "");
}

static Expression table_entry(Writer *writer, CeedScalar value) {
  if (!writer->design->schedule.pools_entries || fabs(value) == 1) return real_literal(writer->design, value);
  return expression("%ssf_entries[%zu]", value < 0 ? "-" : "", pool_index(writer->pool, (CeedScalar)fabs(value)));
}

// Prints the terms of one point's row: to `at_point` from the line sf_nodal, or the other way for an output.
static void print_row(Writer *writer, const GroupDesign *group, int table, int point, const char *at_point) {
  const CeedScalar *row = &group->tables[((size_t)table * group->points + point) * group->nodes];

  for (int node = 0; node < group->nodes; node++) {
    if (row[node] == 0) continue;
    if (group->is_output)
      print(writer, "sf_nodal[%d] += %s * %s;", node, table_entry(writer, row[node]).text, at_point);
    else
      print(writer, "%s += %s * sf_nodal[%d];", at_point, table_entry(writer, row[node]).text, node);
  }
}

// A slab's spare planes repeat the last one on the way in, and are left out on the way back.
static void print_slab_rows(Writer *writer, const GroupDesign *group, int table) {
  for (int slab = 0; slab < writer->design->num_slabs; slab++) {
    print(writer, "if (sf_slab == %d) {", slab);
    for (int plane = 0; plane < group->slab_planes; plane++) {
      const int point = slab * group->slab_planes + plane;

      if (group->is_output && point >= group->points) break;
      print_row(writer, group, table, CeedIntMin(point, group->points - 1), expression("sf_line[%d]", plane).text);
    }
    print(writer, "}");
  }
}

static void print_line_product(Writer *writer, const GroupDesign *group, int table) {
  const int  number   = group_number(writer, group);
  const bool is_split = group_table_is_split(group, table), is_slab = table >= group->first_slab_table;

  if (group->is_output) {
    print(writer, "SF_INLINE void sf_line_product%d_%d(int sf_slab, sf_real *sf_line, sf_real *sf_nodal) {", number, table);
    if (is_split) print(writer, "sf_butterfly(%d, sf_line);", group->points);
  } else {
    print(writer, "SF_INLINE void sf_line_product%d_%d(int sf_slab, const sf_real *sf_source, sf_real *sf_line) {", number, table);
    print(writer, "sf_real sf_nodal[%d];", table_nodes(group, table));
    print(writer, "sf_copy(%d, sf_source, sf_nodal);", table_nodes(group, table));
    if (is_split) print(writer, "sf_butterfly(%d, sf_nodal);", table_nodes(group, table));
    print(writer, "sf_clear(%d, sf_line);", group->points);
  }
  if (is_slab) print_slab_rows(writer, group, table);
  for (int point = 0; point < group->points && !is_slab; point++)
    print_row(writer, group, table, point, expression("sf_line[%d]", point).text);
  if (is_split && !group->is_output) print(writer, "sf_butterfly(%d, sf_line);", group->points);
  print(writer, "}");
}

static void print_point_product(Writer *writer, const GroupDesign *group, int table) {
  print(writer, "SF_INLINE void sf_point_product%d_%d(int sf_k, sf_real *sf_nodal, sf_real *sf_value) {", group_number(writer, group),
        table);
  for (int point = 0; point < group->points; point++) {
    print(writer, "if (sf_k == %d) {", point);
    print_row(writer, group, table, point, "sf_value[0]");
    print(writer, "}");
  }
  print(writer, "}");
}

static void print_group_products(Writer *writer, const GroupDesign *group) {
  const Family family = writer->design->schedule.family;

  for (int table = 0; table < group->num_tables; table++) {
    if (group->kind == GROUP_TENSOR && !group->is_identity[table]) print_line_product(writer, group, table);
    if (!group->is_held && (family == FAMILY_LINES || family == FAMILY_ELEMENTS)) print_point_product(writer, group, table);
  }
}

void print_products(Writer *writer) {
  Text   functions = {0}, pool = {0};
  Writer inner = {.design = writer->design, .text = &functions, .pool = &pool};

  for (int i = 0; i < writer->design->num_groups; i++) print_group_products(&inner, &writer->design->groups[i]);
  if (pool.length) {
    print(writer, "SF_CONSTANT sf_real sf_entries[] = {");
    for (size_t i = 0; i < pool.length / sizeof(CeedScalar); i++)
      print(writer, "%s,", real_literal(writer->design, ((const CeedScalar *)pool.data)[i]).text);
    print(writer, "};");
  }
  if (functions.length) text_append(writer->text, functions.data, functions.length);
  writer->text->has_failed |= functions.has_failed || pool.has_failed;
  text_release(&functions);
  text_release(&pool);
}
