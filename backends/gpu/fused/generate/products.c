// Prints a flow's tables as functions that multiply by them, with every entry a literal and no zero.
//
// Loops over a constant array would be shorter, but compilers take twice as long to fold them, and some do not.
#include <math.h>
#include <string.h>

#include "backends/gpu/fused/generate/writer.h"

// Exact, and the same in every locale.
static Expression scalar_literal(CeedScalar value) {
  int             exponent;
  const long long mantissa = (long long)ldexp(frexp(fabs(value), &exponent), 53);

  return expression("%s0x%llxp%d%s", value < 0 ? "-" : "", mantissa, exponent - 53, sizeof value == sizeof(float) ? "f" : "");
}

// A factor's place in the pool, which holds each magnitude once.
static size_t pool_index(Text *pool, CeedScalar magnitude) {
  size_t index = 0;

  while (index * sizeof magnitude < pool->length && memcmp(pool->data + index * sizeof magnitude, &magnitude, sizeof magnitude) != 0)
    index++;
  if (index * sizeof magnitude == pool->length) text_append(pool, &magnitude, sizeof magnitude);
  return index;
}

static Expression factor(Writer *writer, CeedScalar value) {
  if (!writer->design->schedule.pools_factors || fabs(value) == 1) return scalar_literal(value);
  return expression("%ssf_factors[%zu]", value < 0 ? "-" : "", pool_index(writer->pool, (CeedScalar)fabs(value)));
}

// Prints the terms of one point's row: to `at_point` from the line sf_nodal, or the other way for an output.
static void print_row(Writer *writer, const Flow *flow, int table, int point, const char *at_point) {
  const CeedScalar *row = &flow->tables[((size_t)table * flow->points + point) * flow->nodes];

  for (int node = 0; node < flow->nodes; node++) {
    if (row[node] == 0) continue;
    if (flow->is_output)
      print(writer, "sf_nodal[%d] += %s * %s;", node, factor(writer, row[node]).text, at_point);
    else
      print(writer, "%s += %s * sf_nodal[%d];", at_point, factor(writer, row[node]).text, node);
  }
}

// A slab's spare planes repeat the last one on the way in, and are left out on the way back.
static void print_slab_rows(Writer *writer, const Flow *flow, int table) {
  for (int slab = 0; slab < writer->design->num_slabs; slab++) {
    print(writer, "if (sf_slab == %d) {", slab);
    for (int plane = 0; plane < flow->slab_planes; plane++) {
      const int point = slab * flow->slab_planes + plane;

      if (flow->is_output && point >= flow->points) break;
      print_row(writer, flow, table, CeedIntMin(point, flow->points - 1), expression("sf_line[%d]", plane).text);
    }
    print(writer, "}");
  }
}

static void print_line_product(Writer *writer, const Flow *flow, int table) {
  const int  number   = flow_number(writer, flow);
  const bool is_split = flow_table_is_split(flow, table), is_slab = table >= flow->first_slab_table;

  if (flow->is_output) {
    print(writer, "SF_INLINE void sf_line_product%d_%d(int sf_slab, CeedScalar *sf_line, CeedScalar *sf_nodal) {", number, table);
    if (is_split) print(writer, "sf_butterfly(%d, sf_line);", flow->points);
  } else {
    print(writer, "SF_INLINE void sf_line_product%d_%d(int sf_slab, const CeedScalar *sf_source, CeedScalar *sf_line) {", number, table);
    print(writer, "CeedScalar sf_nodal[%d];", flow->nodes);
    print(writer, "sf_copy(%d, sf_source, sf_nodal);", flow->nodes);
    if (is_split) print(writer, "sf_butterfly(%d, sf_nodal);", flow->nodes);
    print(writer, "sf_clear(%d, sf_line);", flow->points);
  }
  if (is_slab) print_slab_rows(writer, flow, table);
  for (int point = 0; point < flow->points && !is_slab; point++)
    print_row(writer, flow, table, point, expression("sf_line[%d]", point).text);
  if (is_split && !flow->is_output) print(writer, "sf_butterfly(%d, sf_line);", flow->points);
  print(writer, "}");
}

static void print_point_product(Writer *writer, const Flow *flow, int table) {
  print(writer, "SF_INLINE void sf_point_product%d_%d(int sf_k, CeedScalar *sf_nodal, CeedScalar *sf_value) {", flow_number(writer, flow),
        table);
  for (int point = 0; point < flow->points; point++) {
    print(writer, "if (sf_k == %d) {", point);
    print_row(writer, flow, table, point, "sf_value[0]");
    print(writer, "}");
  }
  print(writer, "}");
}

static void print_flow_products(Writer *writer, const Flow *flow) {
  const Middle middle = writer->design->schedule.middle;

  for (int table = 0; table < flow->num_tables; table++) {
    if (flow->kind == FLOW_TENSOR && !flow->is_identity[table]) print_line_product(writer, flow, table);
    if (!flow->is_held && (middle == MIDDLE_LINES || middle == MIDDLE_ELEMENTS)) print_point_product(writer, flow, table);
  }
}

void print_products(Writer *writer) {
  Text   functions = {0}, pool = {0};
  Writer inner = {.design = writer->design, .text = &functions, .pool = &pool};

  for (int i = 0; i < writer->design->num_flows; i++) print_flow_products(&inner, &writer->design->flows[i]);
  if (pool.length) {
    print(writer, "SF_CONSTANT CeedScalar sf_factors[] = {");
    for (size_t at = 0; at < pool.length; at += sizeof(CeedScalar)) {
      CeedScalar value;

      memcpy(&value, pool.data + at, sizeof value);
      print(writer, "%s,", scalar_literal(value).text);
    }
    print(writer, "};");
  }
  if (functions.length) text_append(writer->text, functions.data, functions.length);
  writer->text->has_failed |= functions.has_failed || pool.has_failed;
  text_release(&functions);
  text_release(&pool);
}
