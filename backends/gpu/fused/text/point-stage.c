// Prints the point stage: how a thread comes by the values at its points, and where it leaves the results.
#include "backends/gpu/fused/points/points.h"
#include "backends/gpu/fused/text/writer.h"

void print_groups(Writer *writer, bool is_output, GroupPrinter *printer) {
  for (int i = 0; i < writer->design->num_groups; i++) {
    const GroupDesign *group = &writer->design->groups[i];

    if (group_has_basis(group) && group->kind != GROUP_FACTORED && group->is_output == is_output) printer(writer, group);
  }
}

// Everything at one point, given how a group's values get there and back.
static void print_point_between(Writer *writer, GroupPrinter *exchange) {
  print_point_declarations(writer);
  print_groups(writer, false, exchange);
  print_point(writer);
  print_groups(writer, true, exchange);
}

// Moves component sf_c of a row between the point's values and `place`.
static void print_row_move(Writer *writer, const GroupDesign *group, int row, const char *place) {
  const int number = group_number(writer, group), first = row * group->num_comp;

  if (group->is_output)
    print(writer, "SF_FOR(sf_c, %d) %s = sf_v%d[%d + sf_c];", group->num_comp, place, number, first);
  else
    print(writer, "SF_FOR(sf_c, %d) sf_u%d[%d + sf_c] = %s;", group->num_comp, number, first, place);
}

// FAMILY_POINTS

static void print_shared_exchange(Writer *writer, const GroupDesign *group) {
  const SharedLayout *layout = &group->layout;
  Expression          point  = expression("%d * sf_slot + %d * sf_c", layout->slot, layout->comp);

  for (int direction = 0; direction < group->dim; direction++) {
    point = expression("%s + (unsigned)sf_i0 / %d %% %d * %d", point.text, CeedIntPow(group->points, direction), group->points,
                       layout->direction[direction]);
  }
  for (int row = 0; row < group->num_rows; row++) {
    const int start = layout->base + layout->points_base + group->arrays[row] * layout->array;

    print_row_move(writer, group, row, expression("sf_shared[%d + %s]", start, point.text).text);
  }
}

// The same at a point that may be padding, which sf_exists tells, and that then writes nothing.
static void print_padded_point(Writer *writer, GroupPrinter *exchange) {
  print(writer, "const bool sf_is_real = sf_is_live && sf_exists;");
  print(writer, "{");
  print(writer, "const bool sf_is_live = sf_is_real;");
  print_point_between(writer, exchange);
  print(writer, "}");
}

static void print_points(Writer *writer) {
  const Design *design = writer->design;
  const Items   items  = items_of_point_stage(design, NULL);
  const int     points = design->request->shape->num_points, size = slab_points(design);
  const int     plane = design->schedule.slab_planes ? size / design->schedule.slab_planes : points;

  print_items_open(writer, &items, design->schedule.preload ? LOOP_UNROLLED : LOOP_ROLLED);
  print_element(writer);
  print(writer, "const bool sf_exists = %d || %d * sf_slab + sf_i0 < %d;", points % size == 0, size, points);
  print(writer, "const unsigned sf_q = sf_exists ? %d * sf_slab + sf_i0 : %d + sf_i0 %% %d, sf_k = 0;", size, points - plane, plane);
  print_padded_point(writer, print_shared_exchange);
  print_items_close(writer);
}

// FAMILY_LINES and FAMILY_ELEMENTS. A group's sf_lines hold each row at the points if it is held, and else each array at the nodes.

// Whether the row's array already holds its values at the points, and nothing else is derived from that array.
static bool row_stays_in_shared(const GroupDesign *group, int row) {
  const int level = group->num_levels;

  for (int other = 0; other < group->num_rows; other++) {
    if (other != row && group->leaders[level][other] == group->leaders[level][row]) return false;
  }
  return group->is_held && group->is_identity[group_table(group, level, row)];
}

static int line_stride(const GroupDesign *group) { return group->layout.direction[group->directions[group->num_levels]]; }

static Expression line_address(const Writer *writer, const GroupDesign *group, int row) {
  const Items items = items_of_point_stage(writer->design, group);
  const int   array = group->arrays[group->leaders[group->num_levels][row]];

  return expression("%s + %d * sf_c", shared_address(group, &items, array).text, group->layout.comp);
}

static Expression own_line(const Writer *writer, const GroupDesign *group, int row) {
  return expression("sf_lines%d[%d][sf_c]", group_number(writer, group),
                    group->is_held ? row : group->arrays[group->leaders[group->num_levels][row]]);
}

static void print_lines_declaration(Writer *writer, const GroupDesign *group) {
  print(writer, "sf_real sf_lines%d[%d][%d][%d];", group_number(writer, group), group->is_held ? group->num_rows : group->num_arrays,
        group->num_comp, group->is_held ? group->points : group->nodes);
  if (!group->is_output || group->is_held) return;
  print(writer, "SF_FOR(sf_j, %d) SF_FOR(sf_c, %d) sf_clear(%d, sf_lines%d[sf_j][sf_c]);", group->num_arrays, group->num_comp, group->nodes,
        group_number(writer, group));
}

// Between the arrays in shared memory and the thread's lines.
static void print_lines_move(Writer *writer, const GroupDesign *group) {
  const int  level = group->num_levels;
  Expression lines[DESIGN_MAX_ROWS];

  for (int row = 0; row < group->num_rows; row++) lines[row] = own_line(writer, group, row);
  for (int parent = 0; parent < group->num_rows; parent++) {
    if (!group_leads(group, level, parent) || row_stays_in_shared(group, parent)) continue;
    const Expression shared =
        expression("%s, %d, %d", line_address(writer, group, parent).text, line_stride(group), line_nodes(group, level));

    print(writer, "SF_FOR(sf_c, %d) {", group->num_comp);
    if (!group->is_held) {
      print(writer, "sf_%s(%s, %s);", group->is_output ? "store" : "load", shared.text, lines[parent].text);
    } else if (group->is_output) {
      print_integration(writer, group, level, parent, lines);
      print(writer, "sf_store(%s, sf_nodal);", shared.text);
    } else {
      print(writer, "sf_real sf_nodal[%d];", group->nodes);
      print(writer, "sf_load(%s, sf_nodal);", shared.text);
      for (int row = 0; row < group->num_rows; row++) {
        if (group->leaders[level][row] == parent) print_evaluation(writer, group, level, row, "sf_nodal", lines[row].text);
      }
    }
    print(writer, "}");
  }
}

static void print_line_exchange(Writer *writer, const GroupDesign *group) {
  const int number = group_number(writer, group);

  if (!group->is_held && !group->is_output) print(writer, "sf_clear(%d, sf_u%d);", group->num_rows * group->num_comp, number);
  for (int row = 0; row < group->num_rows; row++) {
    const Expression line = own_line(writer, group, row);

    if (row_stays_in_shared(group, row)) {
      print_row_move(writer, group, row, expression("(%s)[%d * sf_k]", line_address(writer, group, row).text, line_stride(group)).text);
    } else if (group->is_held) {
      print_row_move(writer, group, row, expression("%s[sf_k]", line.text).text);
    } else {
      print(writer, "SF_FOR(sf_c, %d) sf_point_product%d_%d(sf_k, %s, &sf_%c%d[%d + sf_c]);", group->num_comp, number,
            group_table(group, group->num_levels, row), line.text, group->is_output ? 'v' : 'u', number, row * group->num_comp);
    }
  }
}

static void print_line_points_open(Writer *writer, const Items *items) {
  const GroupDesign *group  = first_basis_group(writer->design);
  const int          length = point_item_length(writer->design);

  print(writer, "SF_FOR(sf_k, %d) {", length);
  print(writer, "const int sf_q = %s + %d * sf_k;", flat_index(items, length).text,
        group ? CeedIntPow(length, group->directions[group->num_levels]) : 1);
}

static void print_lines(Writer *writer) {
  const Items items = items_of_point_stage(writer->design, first_basis_group(writer->design));

  print_items_open(writer, &items, writer->design->schedule.preload ? LOOP_UNROLLED : LOOP_ROLLED);
  print_element(writer);
  print_groups(writer, false, print_lines_declaration);
  print_groups(writer, true, print_lines_declaration);
  print_groups(writer, false, print_lines_move);
  print_line_points_open(writer, &items);
  print_point_between(writer, print_line_exchange);
  print(writer, "}");
  print_groups(writer, true, print_lines_move);
  print_items_close(writer);
}

// FAMILY_TILES

static void print_tile_declaration(Writer *writer, const GroupDesign *group) {
  print(writer, "sf_real sf_values%d[%d];", group_number(writer, group), 4 * group->num_rows * group->num_comp);
}

static void print_tile_product(Writer *writer, const GroupDesign *group) {
  print(writer, "sf_tile_%s(sf_constants + %zu, sf_tile, %d, %d, %d, %d, sf_shared + %d, %d, %d, sf_values%d);",
        group->is_output ? "integrate" : "evaluate", group->constants, group->points, group->nodes, group->num_rows, group->num_comp,
        group->layout.base, group->layout.comp, group->layout.slot, group_number(writer, group));
}

static void print_tile_exchange(Writer *writer, const GroupDesign *group) {
  const int number = group_number(writer, group), size = group->num_rows * group->num_comp;

  if (group->is_output)
    print(writer, "SF_FOR(sf_j, %d) sf_values%d[4 * sf_j + sf_k] = sf_exists ? sf_v%d[sf_j] : 0;", size, number, number);
  else
    print(writer, "SF_FOR(sf_j, %d) sf_u%d[sf_j] = sf_values%d[4 * sf_j + sf_k];", size, number, number);
}

static void print_tiles(Writer *writer) {
  const int points = writer->design->request->shape->num_points;

  print(writer, "SF_LOOP(sf_tile, %d) {", ceil_div(points, TILE_SIDE));
  print_groups(writer, false, print_tile_declaration);
  print_groups(writer, true, print_tile_declaration);
  print_groups(writer, false, print_tile_product);
  print(writer, "SF_FOR(sf_k, 4) {");
  print(writer, "const bool sf_exists = sf_tile_index(sf_tile, sf_k) < %d;", points);
  print(writer, "const int sf_slot = sf_tile_slot(sf_k), sf_q = sf_exists ? sf_tile_index(sf_tile, sf_k) : %d;", points - 1);
  print_element(writer);
  print_padded_point(writer, print_tile_exchange);
  print(writer, "}");
  print_groups(writer, true, print_tile_product);
  print(writer, "}");
}

static void print_preload(Writer *writer) {
  const bool  is_points = writer->design->schedule.family == FAMILY_POINTS;
  const Items items     = items_of_point_stage(writer->design, is_points ? NULL : first_basis_group(writer->design));

  print(writer, "// Start to read the stored data.");
  print_preload_declarations(writer, items_passes(writer->design, &items), point_item_length(writer->design));
  print_items_open(writer, &items, LOOP_CLAMPED);
  print_element(writer);
  if (is_points) {
    print(writer, "SF_FOR(sf_k, 1) {");
    print(writer, "const unsigned sf_q = sf_i0;");
  } else {
    print_line_points_open(writer, &items);
  }
  print_point_preload(writer);
  print(writer, "}");
  print_items_close(writer);
}

void print_point_stage_prologue(Writer *writer) {
  const Design *design = writer->design;

  if (design->schedule.family == FAMILY_PIECES) {
    print_pieces_prologue(writer);
    return;
  }
  if (design->schedule.preload == PRELOAD_FIRST) print_preload(writer);
  if (design->schedule.prefetches) print_stored_prefetches(writer);
}

void print_point_stage(Writer *writer) {
  const Schedule    *schedule = &writer->design->schedule;
  const GroupDesign *first    = first_basis_group(writer->design);

  if (schedule->preload == PRELOAD_LAST) print_preload(writer);
  if (first && !first->is_output) print(writer, "sf_barrier();");
  print(writer, "// The point stage, by %s: from the inputs sf_u through the QFunction to the outputs sf_v.",
        family_name(schedule->family));
  if (schedule->family == FAMILY_POINTS)
    print_points(writer);
  else if (schedule->family == FAMILY_TILES)
    print_tiles(writer);
  else if (schedule->family == FAMILY_PIECES)
    print_rounds(writer);
  else
    print_lines(writer);
}
