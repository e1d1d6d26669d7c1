// Prints the stages between the vectors and the point stage: the gather or scatter, and the contractions in shared memory.
//
// Step 0 of a group is its gather, with contraction 0 if it gathers lines, and each later step is one contraction. All groups take
// their steps together, with a barrier between steps. The point stage starts with its own.
#include "backends/gpu/fused/text/writer.h"

// How many values a thread may have in flight from global memory, and how many passes of a contraction are worth unrolling.
enum { MAX_IN_FLIGHT = 32, MAX_UNROLLED_PASSES = 4 };

static int step_level(const GroupDesign *group, int step) { return group->gathers_lines ? step : step - 1; }

static bool row_descends(const GroupDesign *group, int level, int parent, int row) {
  return group_leads(group, level + 1, row) && group->leaders[level][row] == parent;
}

static bool row_is_identity(const GroupDesign *group, int level, int row) { return group->is_identity[group_table(group, level, row)]; }

// Whether a contraction in shared memory changes or derives anything from the array of `parent`.
static bool parent_has_work(const GroupDesign *group, int level, int parent) {
  for (int row = 0; row < group->num_rows; row++) {
    if (row_descends(group, level, parent, row) && (row != parent || !row_is_identity(group, level, row))) return true;
  }
  return false;
}

static bool step_has_work(const GroupDesign *group, bool is_output, int step) {
  if (!group_has_basis(group) || group->is_output != is_output || step_level(group, step) >= group->num_levels) return false;
  for (int parent = 0; parent < group->num_rows && step > 0; parent++) {
    if (parent_has_work(group, step_level(group, step), parent)) return true;
  }
  return step == 0 && !group->block;
}

static Expression line_product(const Writer *writer, const GroupDesign *group, int level, int row) {
  return expression("sf_line_product%d_%d", group_number(writer, group), group_table(group, level, row));
}

void print_evaluation(Writer *writer, const GroupDesign *group, int level, int row, const char *nodal, const char *at_points) {
  if (row_is_identity(group, level, row))
    print(writer, "sf_copy(%d, %s, %s);", group->nodes, nodal, at_points);
  else
    print(writer, "%s(sf_slab, %s, %s);", line_product(writer, group, level, row).text, nodal, at_points);
}

void print_integration(Writer *writer, const GroupDesign *group, int level, int parent, const Expression *lines) {
  bool is_split = false;

  print(writer, "sf_real sf_nodal[%d];", group->nodes);
  print(writer, "sf_clear(%d, sf_nodal);", group->nodes);
  for (int row = 0; row < group->num_rows; row++) {
    if (!row_descends(group, level, parent, row) || row_is_identity(group, level, row)) continue;
    print(writer, "%s(sf_slab, %s, sf_nodal);", line_product(writer, group, level, row).text, lines[row].text);
    is_split = group_table_is_split(group, group_table(group, level, row));
  }
  if (is_split) print(writer, "sf_butterfly(%d, sf_nodal);", line_nodes(group, level));
  for (int row = 0; row < group->num_rows; row++) {
    if (!row_descends(group, level, parent, row) || !row_is_identity(group, level, row)) continue;
    print(writer, "sf_add(%d, %s, sf_nodal);", group->nodes, lines[row].text);
  }
}

static Expression line_in_shared(const GroupDesign *group, const Items *items, int level, int row, int length) {
  return expression("%s, %d, %d", shared_address(group, items, group->arrays[row]).text, group->layout.direction[group->directions[level]],
                    length);
}

// Contracts the line `nodal` into the arrays of its children. If it came from shared memory, the parent's identity is already there.
static void print_children(Writer *writer, const GroupDesign *group, const Items *items, int level, int parent, const char *nodal) {
  const bool is_in_shared = level > 0 || !group->gathers_lines;

  print(writer, "sf_real sf_line[%d];", group->points);
  for (int row = 0; row < group->num_rows; row++) {
    if (!row_descends(group, level, parent, row) || (is_in_shared && row == parent && row_is_identity(group, level, row))) continue;
    print_evaluation(writer, group, level, row, nodal, "sf_line");
    print(writer, "sf_store(%s, sf_line);", line_in_shared(group, items, level, row, group_points(group, group->directions[level])).text);
  }
}

// Declares sf_nodal as the transposed contraction of the arrays of a parent's children.
static void print_parent(Writer *writer, const GroupDesign *group, const Items *items, int level, int parent) {
  Expression lines[DESIGN_MAX_ROWS];

  for (int row = 0; row < group->num_rows; row++) {
    if (!row_descends(group, level, parent, row)) continue;
    lines[row] = expression("sf_row%d", row);
    print(writer, "sf_real %s[%d];", lines[row].text, group->points);
    print(writer, "sf_load(%s, %s);", line_in_shared(group, items, level, row, group_points(group, group->directions[level])).text,
          lines[row].text);
  }
  print_integration(writer, group, level, parent, lines);
}

static void print_dense_contraction(Writer *writer, const GroupDesign *group) {
  const int num_values = group->num_rows * group->points, at_points = group->layout.points_base;

  print(writer, "SF_SHARED sf_real *sf_own = sf_shared + %d + %d * sf_c + %d * sf_slot;", group->layout.base, group->layout.comp,
        group->layout.slot);
  print(writer, "sf_dense_multiply((const SF_GLOBAL sf_real *)(sf_constants + %zu), sf_i0, %d, %d, sf_own + %d, sf_own + %d);",
        group->constants, group->is_output ? group->nodes : num_values, group->is_output ? num_values : group->nodes,
        group->is_output ? at_points : 0, group->is_output ? 0 : at_points);
}

static void print_contraction(Writer *writer, const GroupDesign *group, int level) {
  const Items items = items_of_contraction(writer->design, group, level);
  const bool  is_unrolled =
      !writer->design->schedule.is_compact && group->kind == GROUP_TENSOR && items_passes(writer->design, &items) <= MAX_UNROLLED_PASSES;

  print(writer, "// Contract group %d along direction %d, %s.", group_number(writer, group), group->directions[level],
        group->is_output ? "back to the nodes" : "to the points");
  print_items_open(writer, &items, is_unrolled ? LOOP_UNROLLED : LOOP_ROLLED);
  if (group->kind == GROUP_DENSE) print_dense_contraction(writer, group);
  for (int parent = 0; parent < group->num_rows && group->kind == GROUP_TENSOR; parent++) {
    if (!parent_has_work(group, level, parent)) continue;
    const Expression line = line_in_shared(group, &items, level, parent, line_nodes(group, level));

    print(writer, "{");
    if (group->is_output) {
      print_parent(writer, group, &items, level, parent);
      print(writer, "sf_store(%s, sf_nodal);", line.text);
    } else {
      print(writer, "sf_real sf_nodal[%d];", group->nodes);
      print(writer, "sf_load(%s, sf_nodal);", line.text);
      print_children(writer, group, &items, level, parent, "sf_nodal");
    }
    print(writer, "}");
  }
  print_items_close(writer);
}

// The gather or scatter of a group.
typedef struct {
  const GroupDesign *group;
  Items              items;
  int                number, passes, length;  // an item is `length` nodes
  int                chunk;                   // the loads of this many passes are issued before any is used
  Expression         node, place;             // of node sf_k of an item
} NodeMove;

static NodeMove move_create(const Writer *writer, const GroupDesign *group) {
  NodeMove  move  = {.group = group, .items = items_of_gather(writer->design, group), .number = group_number(writer, group)};
  const int along = group->directions[0];

  move.passes     = items_passes(writer->design, &move.items);
  move.length     = group->gathers_lines ? group->nodes : 1;
  const int loads = move.length * (orientation_mixes_nodes(group->orientation) ? 4 : 1);

  move.chunk = ceil_div(move.passes, ceil_div(move.passes, CeedIntMax(1, MAX_IN_FLIGHT / loads)));
  if (writer->design->schedule.is_compact) move.chunk = 1;
  move.node  = expression("%s + %d * sf_k", flat_index(&move.items, group->nodes).text, CeedIntPow(group->nodes, along));
  move.place = group->order.sorted_slots ? expression("sf_rank") : move.node;
  if (group->order.dim > 1) {
    move.place = expression("%d * sf_k", group->elem_size / group->nodes);
    for (int direction = 0, stride = 1; direction < group->dim; direction++) {
      if (direction == along) continue;
      move.place = expression("%s + %d * sf_i%d", move.place.text, stride, direction);
      stride *= group->nodes;
    }
  }
  return move;
}

// Loads a chunk into sf_batch: values for a gather, entries of the map for a scatter.
static void print_chunk_loads(Writer *writer, const NodeMove *move) {
  const GroupDesign *group      = move->group;
  const bool         turns_back = group->is_output && orientation_mixes_nodes(group->orientation);
  const bool         has_signs  = group->is_output && group->orientation == ORIENTATION_SIGNS;
  const Expression   target     = expression("sf_batch%d[sf_pass][sf_k]", move->number);

  print(writer, "// Read the %s of group %d.", group->is_output ? "node map" : "nodal values", move->number);
  print(writer, "%s sf_batch%d[%d][%d];", group->is_output ? "int" : "sf_real", move->number, move->chunk, move->length);
  if (has_signs) print(writer, "int sf_flips%d[%d][%d];", move->number, move->chunk, move->length);
  if (turns_back) print(writer, "int sf_columns%d[%d];", move->number, move->chunk);
  print_chunk_open(writer, &move->items, LOOP_CLAMPED, move->chunk);
  print_element(writer);
  if (turns_back)
    print(writer, "sf_columns%d[sf_pass] = %s;", move->number,
          orientation_column(writer, group, flat_index(&move->items, group->nodes).text).text);
  print(writer, "SF_FOR(sf_k, %d) {", move->length);
  if (has_signs) print(writer, "sf_flips%d[sf_pass][sf_k] = %s;", move->number, node_flip(writer, group, move->node.text).text);
  if (group->is_output)
    print(writer, "%s = %s;", target.text, map_entry(writer, group, move->place.text).text);
  else
    print_vector_read(writer, group, move->node.text, move->place.text, target.text);
  print(writer, "}");
  print_items_close(writer);
}

// A move of one chunk loads early: before the barrier, and together with the other groups.
static void print_early_loads(Writer *writer, const GroupDesign *group) {
  const NodeMove move = move_create(writer, group);

  if (move.chunk == move.passes) print_chunk_loads(writer, &move);
}

// The place in shared memory of an item that is one node. For a factored group this declares sf_scale, by which its value is to be
// multiplied.
static Expression print_node_place(Writer *writer, const NodeMove *move) {
  const GroupDesign *group = move->group;

  if (group->kind != GROUP_FACTORED) return shared_address(group, &move->items, 0);
  Expression start = expression("0");

  print(writer, "const sf_real sf_scale = sf_constants[%zu + sf_i0];", group->constants);
  print(writer, "const unsigned sf_home = ((const SF_GLOBAL int *)(sf_constants + %zu))[sf_i0];", group->constants + group->elem_size);
  for (int number = 0; number < group->num_blocks; number++) {
    const SharedLayout *layout = &whole_block(group, number)->layout;
    const Expression    own    = expression("%d * sf_slot + %d * sf_c", layout->slot, layout->comp);

    start = number ? expression("sf_home %% %d == %d ? %s : %s", HOME_BLOCKS, number, own.text, start.text) : own;
  }
  return expression("sf_shared + sf_home / %d + (%s)", HOME_BLOCKS, start.text);
}

static const char *node_scale(const GroupDesign *group) { return group->kind == GROUP_FACTORED ? "sf_scale * " : ""; }

static void print_item_scatter(Writer *writer, const NodeMove *move) {
  const GroupDesign *group = move->group;

  if (group->gathers_lines) {
    print_parent(writer, group, &move->items, 0, group->leaders[0][0]);
  } else if (orientation_mixes_nodes(group->orientation)) {
    const Expression element = expression("sf_shared + %d + %d * sf_c + %d * sf_slot, %d, %d, %d", group->layout.base, group->layout.comp,
                                          group->layout.slot, group->nodes, group->layout.direction[1], group->layout.direction[2]);

    print(writer, "const sf_real sf_nodal[] = {sf_turn_back(sf_columns%d[sf_pass], %d, %s, %s)};", move->number, group->elem_size,
          flat_index(&move->items, group->nodes).text, element.text);
  } else {
    print(writer, "const sf_real sf_nodal[] = {%s*(%s)};", node_scale(group), print_node_place(writer, move).text);
  }
  print(writer, "if (sf_is_live) SF_FOR(sf_k, %d) {", move->length);
  const Expression sign =
      group->orientation == ORIENTATION_SIGNS ? expression("(sf_flips%d[sf_pass][sf_k] ? -1 : 1) * ", move->number) : expression("%s", "");

  print_vector_write(writer, group, move->node.text, expression("sf_batch%d[sf_pass][sf_k]", move->number).text,
                     expression("%ssf_nodal[sf_k]", sign.text).text);
  print(writer, "}");
}

static void print_move(Writer *writer, const GroupDesign *group) {
  const NodeMove   move  = move_create(writer, group);
  const Expression batch = expression("sf_batch%d[sf_pass]", move.number);

  if (move.chunk < move.passes) {
    print(writer, "SF_LOOP(sf_chunk, %d) {", ceil_div(move.passes, move.chunk));
    print_chunk_loads(writer, &move);
  }
  print(writer, "// %s group %d%s.", group->is_output ? "Scatter" : "Gather", move.number,
        group->gathers_lines ? ", with the contraction next to the nodes" : "");
  print_chunk_open(writer, &move.items, LOOP_UNROLLED, move.chunk);
  print_element(writer);
  if (group->is_output)
    print_item_scatter(writer, &move);
  else if (group->gathers_lines)
    print_children(writer, group, &move.items, 0, group->leaders[0][0], batch.text);
  else
    print(writer, "*(%s) = %s%s[0];", print_node_place(writer, &move).text, node_scale(group), batch.text);
  print_items_close(writer);
  if (move.chunk < move.passes) print(writer, "}");
}

static void print_clears_wait(Writer *writer) {
  if (!writer->design->clears_ahead) return;
  print(writer, "sf_clears_await(%s, sf_num_needed, sf_flags_seen);", clearing_arguments(writer->design).text);
}

static void print_step(Writer *writer, bool is_output, int step) {
  const Design *design   = writer->design;
  bool          has_work = false;

  for (int i = 0; i < design->num_groups; i++) {
    if (!step_has_work(&design->groups[i], is_output, step)) continue;
    has_work = true;
    if (step == 0) print_early_loads(writer, &design->groups[i]);
  }
  if (is_output && step == 0 && design->schedule.waits_late) print_clears_wait(writer);
  if (has_work && (is_output || step > 0)) print(writer, "sf_barrier();");
  for (int i = 0; i < design->num_groups; i++) {
    const GroupDesign *group = &design->groups[i];

    if (!step_has_work(group, is_output, step)) continue;
    if (step == 0)
      print_move(writer, group);
    else
      print_contraction(writer, group, step_level(group, step));
  }
}

static void print_held_deals(Writer *writer, const GroupDesign *group) {
  for (int level = 0; level < group->num_levels; level++) {
    if (!group_has_own_deal(writer->design, group, level)) continue;
    Items items = items_of_contraction(writer->design, group, level);

    items.is_deal_held = false;
    print(writer, "// The lines that this thread will contract along direction %d.", group->directions[level]);
    print(writer, "int sf_deals%zu[%d];", items.deal, items_passes(writer->design, &items));
    print_items_open(writer, &items, LOOP_CLAMPED);
    print(writer, "sf_deals%zu[sf_pass] = sf_dealt;", items.deal);
    print_items_close(writer);
  }
}

void print_input_stages(Writer *writer) {
  for (int i = 0; i < writer->design->num_groups && writer->design->holds_deals; i++) print_held_deals(writer, &writer->design->groups[i]);
  for (int step = 0; step <= 3; step++) print_step(writer, false, step);
}

void print_output_stages(Writer *writer) {
  if (!writer->design->schedule.waits_late) print_clears_wait(writer);
  for (int step = 3; step >= 0; step--) print_step(writer, true, step);
}
