// Prints the stages between the vectors and the middle: the gather or scatter, and the contractions in shared memory.
//
// Step 0 of a flow is its gather, with contraction 0 if it gathers lines, and each later step is one contraction. All flows take
// their steps together, with a barrier between steps. The middle starts with its own.
#include "backends/gpu/fused/generate/writer.h"

// How many values a thread may have in flight from global memory, and how many passes of a contraction are worth unrolling.
enum { MAX_IN_FLIGHT = 32, MAX_UNROLLED_PASSES = 4 };

static int step_level(const Flow *flow, int step) { return flow->gathers_lines ? step : step - 1; }

static bool row_descends(const Flow *flow, int level, int parent, int row) {
  return flow_leads(flow, level + 1, row) && flow->leaders[level][row] == parent;
}

static bool row_is_identity(const Flow *flow, int level, int row) { return flow->is_identity[flow_table(flow, level, row)]; }

// Whether a contraction in shared memory changes or derives anything from the array of `parent`.
static bool parent_has_work(const Flow *flow, int level, int parent) {
  for (int row = 0; row < flow->num_rows; row++) {
    if (row_descends(flow, level, parent, row) && (row != parent || !row_is_identity(flow, level, row))) return true;
  }
  return false;
}

static bool step_has_work(const Flow *flow, bool is_output, int step) {
  if (!flow_has_basis(flow) || flow->is_output != is_output || step_level(flow, step) >= flow->num_levels) return false;
  for (int parent = 0; parent < flow->num_rows && step > 0; parent++) {
    if (parent_has_work(flow, step_level(flow, step), parent)) return true;
  }
  return step == 0;
}

static Expression line_product(const Writer *writer, const Flow *flow, int level, int row) {
  return expression("sf_line_product%d_%d", flow_number(writer, flow), flow_table(flow, level, row));
}

void print_evaluation(Writer *writer, const Flow *flow, int level, int row, const char *nodal, const char *at_points) {
  if (row_is_identity(flow, level, row))
    print(writer, "sf_copy(%d, %s, %s);", flow->nodes, nodal, at_points);
  else
    print(writer, "%s(sf_slab, %s, %s);", line_product(writer, flow, level, row).text, nodal, at_points);
}

void print_integration(Writer *writer, const Flow *flow, int level, int parent, const Expression *lines) {
  bool is_split = false;

  print(writer, "CeedScalar sf_nodal[%d];", flow->nodes);
  print(writer, "sf_clear(%d, sf_nodal);", flow->nodes);
  for (int row = 0; row < flow->num_rows; row++) {
    if (!row_descends(flow, level, parent, row) || row_is_identity(flow, level, row)) continue;
    print(writer, "%s(sf_slab, %s, sf_nodal);", line_product(writer, flow, level, row).text, lines[row].text);
    is_split = flow_table_is_split(flow, flow_table(flow, level, row));
  }
  if (is_split) print(writer, "sf_butterfly(%d, sf_nodal);", flow->nodes);
  for (int row = 0; row < flow->num_rows; row++) {
    if (!row_descends(flow, level, parent, row) || !row_is_identity(flow, level, row)) continue;
    print(writer, "sf_add(%d, %s, sf_nodal);", flow->nodes, lines[row].text);
  }
}

static Expression line_in_shared(const Flow *flow, const Items *items, int level, int row, int length) {
  return expression("%s, %d, %d", shared_address(flow, items, flow->arrays[row]).text, flow->layout.direction[flow->directions[level]],
                    length);
}

// Contracts the line `nodal` into the arrays of its children. If it came from shared memory, the parent's identity is already there.
static void print_children(Writer *writer, const Flow *flow, const Items *items, int level, int parent, const char *nodal) {
  const bool is_in_shared = level > 0 || !flow->gathers_lines;

  print(writer, "CeedScalar sf_line[%d];", flow->points);
  for (int row = 0; row < flow->num_rows; row++) {
    if (!row_descends(flow, level, parent, row) || (is_in_shared && row == parent && row_is_identity(flow, level, row))) continue;
    print_evaluation(writer, flow, level, row, nodal, "sf_line");
    print(writer, "sf_store(%s, sf_line);", line_in_shared(flow, items, level, row, flow_points(flow, flow->directions[level])).text);
  }
}

// Declares sf_nodal as the transposed contraction of the arrays of a parent's children.
static void print_parent(Writer *writer, const Flow *flow, const Items *items, int level, int parent) {
  Expression lines[FLOW_MAX_ROWS];

  for (int row = 0; row < flow->num_rows; row++) {
    if (!row_descends(flow, level, parent, row)) continue;
    lines[row] = expression("sf_row%d", row);
    print(writer, "CeedScalar %s[%d];", lines[row].text, flow->points);
    print(writer, "sf_load(%s, %s);", line_in_shared(flow, items, level, row, flow_points(flow, flow->directions[level])).text,
          lines[row].text);
  }
  print_integration(writer, flow, level, parent, lines);
}

static void print_dense_contraction(Writer *writer, const Flow *flow) {
  const int num_values = flow->num_rows * flow->points, at_points = flow->layout.points_base;

  print(writer, "SF_SHARED CeedScalar *sf_own = sf_shared + %d + %d * sf_c + %d * sf_slot;", flow->layout.base, flow->layout.comp,
        flow->layout.slot);
  print(writer, "sf_dense_multiply(sf_constants + %zu, sf_i0, %d, %d, sf_own + %d, sf_own + %d);", flow->constants,
        flow->is_output ? flow->nodes : num_values, flow->is_output ? num_values : flow->nodes, flow->is_output ? at_points : 0,
        flow->is_output ? 0 : at_points);
}

static void print_contraction(Writer *writer, const Flow *flow, int level) {
  const Items items = items_of_contraction(writer->design, flow, level);
  const bool  is_unrolled =
      !writer->design->schedule.is_compact && flow->kind == FLOW_TENSOR && items_passes(writer->design, &items) <= MAX_UNROLLED_PASSES;

  print_items_open(writer, &items, is_unrolled ? LOOP_UNROLLED : LOOP_ROLLED);
  if (flow->kind == FLOW_DENSE) print_dense_contraction(writer, flow);
  for (int parent = 0; parent < flow->num_rows && flow->kind == FLOW_TENSOR; parent++) {
    if (!parent_has_work(flow, level, parent)) continue;
    const Expression line = line_in_shared(flow, &items, level, parent, flow->nodes);

    print(writer, "{");
    if (flow->is_output) {
      print_parent(writer, flow, &items, level, parent);
      print(writer, "sf_store(%s, sf_nodal);", line.text);
    } else {
      print(writer, "CeedScalar sf_nodal[%d];", flow->nodes);
      print(writer, "sf_load(%s, sf_nodal);", line.text);
      print_children(writer, flow, &items, level, parent, "sf_nodal");
    }
    print(writer, "}");
  }
  print_items_close(writer);
}

// The gather or scatter of a flow.
typedef struct {
  const Flow *flow;
  Items       items;
  int         number, passes, length;  // an item is `length` nodes
  int         chunk;                   // the loads of this many passes are issued before any is used
  Expression  node, place;             // of node sf_k of an item
} Transfer;

static Transfer transfer_create(const Writer *writer, const Flow *flow) {
  Transfer  transfer = {.flow = flow, .items = items_of_gather(writer->design, flow), .number = flow_number(writer, flow)};
  const int along    = flow->directions[0];

  transfer.passes = items_passes(writer->design, &transfer.items);
  transfer.length = flow->gathers_lines ? flow->nodes : 1;
  const int loads = transfer.length * (orientation_mixes_nodes(flow->orientation) ? 4 : 1);

  transfer.chunk = ceil_div(transfer.passes, ceil_div(transfer.passes, CeedIntMax(1, MAX_IN_FLIGHT / loads)));
  if (writer->design->schedule.is_compact) transfer.chunk = 1;
  transfer.node  = expression("%s + %d * sf_k", flat_index(&transfer.items, flow->nodes).text, CeedIntPow(flow->nodes, along));
  transfer.place = flow->order.sorted_slots ? expression("sf_rank") : transfer.node;
  if (flow->order.dim > 1) {
    transfer.place = expression("%d * sf_k", flow->elem_size / flow->nodes);
    for (int direction = 0, stride = 1; direction < flow->dim; direction++) {
      if (direction == along) continue;
      transfer.place = expression("%s + %d * sf_i%d", transfer.place.text, stride, direction);
      stride *= flow->nodes;
    }
  }
  return transfer;
}

// Loads a chunk into sf_batch: values for a gather, entries of the map for a scatter.
static void print_chunk_loads(Writer *writer, const Transfer *transfer) {
  const Flow      *flow       = transfer->flow;
  const bool       turns_back = flow->is_output && orientation_mixes_nodes(flow->orientation);
  const Expression target     = expression("sf_batch%d[sf_pass][sf_k]", transfer->number);

  print(writer, "%s sf_batch%d[%d][%d];", flow->is_output ? "int" : "CeedScalar", transfer->number, transfer->chunk, transfer->length);
  if (turns_back) print(writer, "int sf_columns%d[%d];", transfer->number, transfer->chunk);
  print_chunk_open(writer, &transfer->items, LOOP_CLAMPED, transfer->chunk);
  print_element(writer);
  if (turns_back)
    print(writer, "sf_columns%d[sf_pass] = %s;", transfer->number,
          port_turns_back(writer, flow, flat_index(&transfer->items, flow->nodes).text).text);
  print(writer, "SF_FOR(sf_k, %d) {", transfer->length);
  if (flow->is_output)
    print(writer, "%s = %s;", target.text, port_entry(writer, flow, transfer->place.text).text);
  else
    print_port_read(writer, flow, transfer->node.text, transfer->place.text, target.text);
  print(writer, "}");
  print_items_close(writer);
}

// A transfer of one chunk loads early: before the barrier, and together with the other flows.
static void print_early_loads(Writer *writer, const Flow *flow) {
  const Transfer transfer = transfer_create(writer, flow);

  if (transfer.chunk == transfer.passes) print_chunk_loads(writer, &transfer);
}

static void print_item_scatter(Writer *writer, const Transfer *transfer) {
  const Flow      *flow    = transfer->flow;
  const Expression address = shared_address(flow, &transfer->items, 0);

  if (flow->gathers_lines) {
    print_parent(writer, flow, &transfer->items, 0, flow->leaders[0][0]);
  } else if (orientation_mixes_nodes(flow->orientation)) {
    const Expression element = expression("sf_shared + %d + %d * sf_c + %d * sf_slot, %d, %d, %d", flow->layout.base, flow->layout.comp,
                                          flow->layout.slot, flow->nodes, flow->layout.direction[1], flow->layout.direction[2]);

    print(writer, "const CeedScalar sf_nodal[] = {sf_turn_back(sf_columns%d[sf_pass], %d, %s, %s)};", transfer->number, flow->elem_size,
          flat_index(&transfer->items, flow->nodes).text, element.text);
  } else {
    print(writer, "const CeedScalar sf_nodal[] = {*(%s)};", address.text);
  }
  print(writer, "if (sf_is_live) SF_FOR(sf_k, %d) {", transfer->length);
  print_port_write(writer, flow, transfer->node.text, expression("sf_batch%d[sf_pass][sf_k]", transfer->number).text, "sf_nodal[sf_k]");
  print(writer, "}");
}

static void print_transfer(Writer *writer, const Flow *flow) {
  const Transfer   transfer = transfer_create(writer, flow);
  const Expression batch    = expression("sf_batch%d[sf_pass]", transfer.number);

  if (transfer.chunk < transfer.passes) {
    print(writer, "SF_LOOP(sf_chunk, %d) {", ceil_div(transfer.passes, transfer.chunk));
    print_chunk_loads(writer, &transfer);
  }
  print_chunk_open(writer, &transfer.items, LOOP_UNROLLED, transfer.chunk);
  print_element(writer);
  if (flow->is_output)
    print_item_scatter(writer, &transfer);
  else if (flow->gathers_lines)
    print_children(writer, flow, &transfer.items, 0, flow->leaders[0][0], batch.text);
  else
    print(writer, "*(%s) = %s[0];", shared_address(flow, &transfer.items, 0).text, batch.text);
  print_items_close(writer);
  if (transfer.chunk < transfer.passes) print(writer, "}");
}

static void print_step(Writer *writer, bool is_output, int step) {
  const Design *design   = writer->design;
  bool          has_work = false;

  for (int i = 0; i < design->num_flows; i++) {
    if (!step_has_work(&design->flows[i], is_output, step)) continue;
    has_work = true;
    if (step == 0) print_early_loads(writer, &design->flows[i]);
  }
  if (is_output && step == 0 && design->clears_ahead) print(writer, "sf_clears_await(sf_flags, sf_num_needed, sf_flags_seen);");
  if (has_work && (is_output || step > 0)) print(writer, "sf_barrier();");
  for (int i = 0; i < design->num_flows; i++) {
    const Flow *flow = &design->flows[i];

    if (!step_has_work(flow, is_output, step)) continue;
    if (step == 0)
      print_transfer(writer, flow);
    else
      print_contraction(writer, flow, step_level(flow, step));
  }
}

void print_input_stages(Writer *writer) {
  for (int step = 0; step <= 3; step++) print_step(writer, false, step);
}

void print_output_stages(Writer *writer) {
  for (int step = 3; step >= 0; step--) print_step(writer, true, step);
}
