// Prints the middle of a kernel: how a thread comes by the values at its points, and where it leaves the results.
#include "backends/gpu/fused/generate/writer.h"

typedef void FlowPrinter(Writer *writer, const Flow *flow);

static void print_flows(Writer *writer, bool is_output, FlowPrinter *printer) {
  for (int i = 0; i < writer->design->num_flows; i++) {
    const Flow *flow = &writer->design->flows[i];

    if (flow_has_basis(flow) && flow->is_output == is_output) printer(writer, flow);
  }
}

// Everything at one point, given how a flow's values get there and back.
static void print_point_between(Writer *writer, FlowPrinter *exchange) {
  print_point_declarations(writer);
  print_flows(writer, false, exchange);
  print_point(writer);
  print_flows(writer, true, exchange);
}

// Moves component sf_c of a row between the point's values and `place`.
static void print_move(Writer *writer, const Flow *flow, int row, const char *place) {
  const int number = flow_number(writer, flow), first = row * flow->num_comp;

  if (flow->is_output)
    print(writer, "SF_FOR(sf_c, %d) %s = sf_v%d[%d + sf_c];", flow->num_comp, place, number, first);
  else
    print(writer, "SF_FOR(sf_c, %d) sf_u%d[%d + sf_c] = %s;", flow->num_comp, number, first, place);
}

// MIDDLE_POINTS

static void print_shared_exchange(Writer *writer, const Flow *flow) {
  const SharedLayout *layout = &flow->layout;
  Expression          point  = expression("%d * sf_slot + %d * sf_c", layout->slot, layout->comp);

  for (int direction = 0; direction < flow->dim; direction++) {
    point = expression("%s + (unsigned)sf_i0 / %d %% %d * %d", point.text, CeedIntPow(flow->points, direction), flow->points,
                       layout->direction[direction]);
  }
  for (int row = 0; row < flow->num_rows; row++) {
    const int start = layout->base + layout->points_base + flow->arrays[row] * layout->array;

    print_move(writer, flow, row, expression("sf_shared[%d + %s]", start, point.text).text);
  }
}

// The same at a point that may be padding, which sf_exists tells, and that then writes nothing.
static void print_padded_point(Writer *writer, FlowPrinter *exchange) {
  print(writer, "const bool sf_is_real = sf_is_live && sf_exists;");
  print(writer, "{");
  print(writer, "const bool sf_is_live = sf_is_real;");
  print_point_between(writer, exchange);
  print(writer, "}");
}

static void print_points(Writer *writer) {
  const Design *design = writer->design;
  const Items   items  = items_of_middle(design, NULL);
  const int     points = design->request->shape->num_points, size = slab_points(design);
  const int     plane = design->schedule.slab_planes ? size / design->schedule.slab_planes : points;

  print_items_open(writer, &items, design->schedule.preload ? LOOP_UNROLLED : LOOP_ROLLED);
  print_element(writer);
  print(writer, "const bool sf_exists = %d || %d * sf_slab + sf_i0 < %d;", points % size == 0, size, points);
  print(writer, "const unsigned sf_q = sf_exists ? %d * sf_slab + sf_i0 : %d + sf_i0 %% %d, sf_k = 0;", size, points - plane, plane);
  print_padded_point(writer, print_shared_exchange);
  print_items_close(writer);
}

// MIDDLE_LINES and MIDDLE_ELEMENTS. A flow's sf_lines hold each row at the points if it is held, and else each array at the nodes.

// Whether the row's array already holds its values at the points, and nothing else is derived from that array.
static bool row_stays_in_shared(const Flow *flow, int row) {
  const int level = flow->num_levels;

  for (int other = 0; other < flow->num_rows; other++) {
    if (other != row && flow->leaders[level][other] == flow->leaders[level][row]) return false;
  }
  return flow->is_held && flow->is_identity[flow_table(flow, level, row)];
}

static int line_stride(const Flow *flow) { return flow->layout.direction[flow->directions[flow->num_levels]]; }

static Expression line_address(const Writer *writer, const Flow *flow, int row) {
  const Items items = items_of_middle(writer->design, flow);
  const int   array = flow->arrays[flow->leaders[flow->num_levels][row]];

  return expression("%s + %d * sf_c", shared_address(flow, &items, array).text, flow->layout.comp);
}

static Expression own_line(const Writer *writer, const Flow *flow, int row) {
  return expression("sf_lines%d[%d][sf_c]", flow_number(writer, flow),
                    flow->is_held ? row : flow->arrays[flow->leaders[flow->num_levels][row]]);
}

static void print_lines_declaration(Writer *writer, const Flow *flow) {
  print(writer, "CeedScalar sf_lines%d[%d][%d][%d];", flow_number(writer, flow), flow->is_held ? flow->num_rows : flow->num_arrays,
        flow->num_comp, flow->is_held ? flow->points : flow->nodes);
  if (!flow->is_output || flow->is_held) return;
  print(writer, "SF_FOR(sf_j, %d) SF_FOR(sf_c, %d) sf_clear(%d, sf_lines%d[sf_j][sf_c]);", flow->num_arrays, flow->num_comp, flow->nodes,
        flow_number(writer, flow));
}

// Between the arrays in shared memory and the thread's lines.
static void print_lines_transfer(Writer *writer, const Flow *flow) {
  const int  level = flow->num_levels;
  Expression lines[FLOW_MAX_ROWS];

  for (int row = 0; row < flow->num_rows; row++) lines[row] = own_line(writer, flow, row);
  for (int parent = 0; parent < flow->num_rows; parent++) {
    if (!flow_leads(flow, level, parent) || row_stays_in_shared(flow, parent)) continue;
    const Expression shared = expression("%s, %d, %d", line_address(writer, flow, parent).text, line_stride(flow), flow->nodes);

    print(writer, "SF_FOR(sf_c, %d) {", flow->num_comp);
    if (!flow->is_held) {
      print(writer, "sf_%s(%s, %s);", flow->is_output ? "store" : "load", shared.text, lines[parent].text);
    } else if (flow->is_output) {
      print_integration(writer, flow, level, parent, lines);
      print(writer, "sf_store(%s, sf_nodal);", shared.text);
    } else {
      print(writer, "CeedScalar sf_nodal[%d];", flow->nodes);
      print(writer, "sf_load(%s, sf_nodal);", shared.text);
      for (int row = 0; row < flow->num_rows; row++) {
        if (flow->leaders[level][row] == parent) print_evaluation(writer, flow, level, row, "sf_nodal", lines[row].text);
      }
    }
    print(writer, "}");
  }
}

static void print_line_exchange(Writer *writer, const Flow *flow) {
  const int number = flow_number(writer, flow);

  if (!flow->is_held && !flow->is_output) print(writer, "sf_clear(%d, sf_u%d);", flow->num_rows * flow->num_comp, number);
  for (int row = 0; row < flow->num_rows; row++) {
    const Expression line = own_line(writer, flow, row);

    if (row_stays_in_shared(flow, row)) {
      print_move(writer, flow, row, expression("(%s)[%d * sf_k]", line_address(writer, flow, row).text, line_stride(flow)).text);
    } else if (flow->is_held) {
      print_move(writer, flow, row, expression("%s[sf_k]", line.text).text);
    } else {
      print(writer, "SF_FOR(sf_c, %d) sf_point_product%d_%d(sf_k, %s, &sf_%c%d[%d + sf_c]);", flow->num_comp, number,
            flow_table(flow, flow->num_levels, row), line.text, flow->is_output ? 'v' : 'u', number, row * flow->num_comp);
    }
  }
}

static void print_line_points_open(Writer *writer, const Items *items) {
  const Flow *flow   = middle_flow(writer->design);
  const int   length = middle_length(writer->design);

  print(writer, "SF_FOR(sf_k, %d) {", length);
  print(writer, "const int sf_q = %s + %d * sf_k;", flat_index(items, length).text,
        flow ? CeedIntPow(length, flow->directions[flow->num_levels]) : 1);
}

static void print_lines(Writer *writer) {
  const Items items = items_of_middle(writer->design, middle_flow(writer->design));

  print_items_open(writer, &items, writer->design->schedule.preload ? LOOP_UNROLLED : LOOP_ROLLED);
  print_element(writer);
  print_flows(writer, false, print_lines_declaration);
  print_flows(writer, true, print_lines_declaration);
  print_flows(writer, false, print_lines_transfer);
  print_line_points_open(writer, &items);
  print_point_between(writer, print_line_exchange);
  print(writer, "}");
  print_flows(writer, true, print_lines_transfer);
  print_items_close(writer);
}

// MIDDLE_TILES

static void print_tile_declaration(Writer *writer, const Flow *flow) {
  print(writer, "CeedScalar sf_values%d[%d];", flow_number(writer, flow), 4 * flow->num_rows * flow->num_comp);
}

static void print_tile_product(Writer *writer, const Flow *flow) {
  print(writer, "sf_tile_%s(sf_constants + %zu, sf_tile, %d, %d, %d, %d, sf_shared + %d, %d, %d, sf_values%d);",
        flow->is_output ? "integrate" : "evaluate", flow->constants, flow->points, flow->nodes, flow->num_rows, flow->num_comp,
        flow->layout.base, flow->layout.comp, flow->layout.slot, flow_number(writer, flow));
}

static void print_tile_exchange(Writer *writer, const Flow *flow) {
  const int number = flow_number(writer, flow), size = flow->num_rows * flow->num_comp;

  if (flow->is_output)
    print(writer, "SF_FOR(sf_j, %d) sf_values%d[4 * sf_j + sf_k] = sf_exists ? sf_v%d[sf_j] : 0;", size, number, number);
  else
    print(writer, "SF_FOR(sf_j, %d) sf_u%d[sf_j] = sf_values%d[4 * sf_j + sf_k];", size, number, number);
}

static void print_tiles(Writer *writer) {
  const int points = writer->design->request->shape->num_points;

  print(writer, "SF_LOOP(sf_tile, %d) {", ceil_div(points, TILE_SIDE));
  print_flows(writer, false, print_tile_declaration);
  print_flows(writer, true, print_tile_declaration);
  print_flows(writer, false, print_tile_product);
  print(writer, "SF_FOR(sf_k, 4) {");
  print(writer, "const bool sf_exists = sf_tile_index(sf_tile, sf_k) < %d;", points);
  print(writer, "const int sf_slot = sf_tile_slot(sf_k), sf_q = sf_exists ? sf_tile_index(sf_tile, sf_k) : %d;", points - 1);
  print_element(writer);
  print_padded_point(writer, print_tile_exchange);
  print(writer, "}");
  print_flows(writer, true, print_tile_product);
  print(writer, "}");
}

static void print_preload(Writer *writer) {
  const bool  is_points = writer->design->schedule.middle == MIDDLE_POINTS;
  const Items items     = items_of_middle(writer->design, is_points ? NULL : middle_flow(writer->design));

  print_preload_declarations(writer, items_passes(writer->design, &items), middle_length(writer->design));
  print_items_open(writer, &items, LOOP_CLAMPED);
  print_element(writer);
  if (is_points)
    print(writer, "SF_FOR(sf_k, 1) {"), print(writer, "const unsigned sf_q = sf_i0;");
  else
    print_line_points_open(writer, &items);
  print_point_preload(writer);
  print(writer, "}");
  print_items_close(writer);
}

void print_middle_prologue(Writer *writer) {
  const Design *design = writer->design;

  if (design->schedule.preload == PRELOAD_FIRST) print_preload(writer);
  for (int i = 0; i < design->num_flows && design->schedule.prefetches; i++) {
    const Flow *flow = &design->flows[i];

    if (flow->kind != FLOW_POINTWISE || flow->port != PORT_STRIDED || flow->is_output || design->columns > 1) continue;
    if (!design->request->strided[flow->restriction].has_unit_node_stride) continue;
    print(writer, "sf_prefetch_elements(sf_x%d, sf_comp_stride%d, sf_elem_stride%d, %d, %d, sf_first, sf_num_live);", flow->vector, i, i,
          flow->num_comp, flow->elem_size);
  }
}

void print_middle(Writer *writer) {
  if (writer->design->schedule.preload == PRELOAD_LAST) print_preload(writer);
  if (middle_flow(writer->design) && !middle_flow(writer->design)->is_output) print(writer, "sf_barrier();");
  if (writer->design->schedule.middle == MIDDLE_POINTS)
    print_points(writer);
  else if (writer->design->schedule.middle == MIDDLE_TILES)
    print_tiles(writer);
  else
    print_lines(writer);
}
