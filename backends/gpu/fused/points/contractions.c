// Prints the contractions between a cell's nodes and one point.
//
// Within a patch they go one direction at a time. sf_part<level>[row] holds a leading row after that many, as GroupDesign.leaders has it.
// The patch's place in the other directions is sf_i<direction>, and their functions are multiplied together.
#include "backends/gpu/fused/points/points.h"

// An input's loop over its patches is unrolled for up to this many nodal values.
enum { MAX_UNROLLED_NODES = 100 };

static void print_basis_function(Writer *writer, int number, const BasisTables *basis) {
  const int nodes = basis->num_nodes_1d;
  const int order = basis->chebyshev_order;

  print(writer, "// The values and then the slopes of the 1D functions of basis %d.", number);
  print(writer, "SF_INLINE void sf_basis%d(CeedScalar sf_x, CeedScalar *sf_values, CeedScalar *sf_slopes) {", number);
  print(writer, "CeedScalar sf_t[%d], sf_dt[%d];", order, order);
  print(writer, "sf_polynomials(%d, sf_x, sf_t, sf_dt);", order);
  print(writer, "sf_clear(%d, sf_values);", nodes);
  print(writer, "sf_clear(%d, sf_slopes);", nodes);
  for (int node = 0; node < nodes; node++) {
    for (int degree = 0; degree < order; degree++) {
      const Expression coefficient = scalar_literal(basis->chebyshev[degree * nodes + node]);

      print(writer, "sf_values[%d] += %s * sf_t[%d];", node, coefficient.text, degree);
      if (degree) print(writer, "sf_slopes[%d] += %s * sf_dt[%d];", node, coefficient.text, degree);
    }
  }
  print(writer, "}");
}

void print_basis_functions(Writer *writer) {
  const Shape *shape = writer->design->request->shape;

  for (int i = 0; i < shape->num_bases; i++) {
    if (writer->design->records.functions[i].num_kinds) print_basis_function(writer, i, shape->bases[i]);
  }
}

// Where a record has the values (kind 0) or the slopes (kind 1) of a direction.
static int record_functions(const Design *design, int basis, int direction, int kind) {
  const BasisFunctions *functions = &design->records.functions[basis];
  const int             line      = (direction - functions->first_recorded) * functions->num_kinds + kind;

  return functions->start + line * design->request->shape->bases[basis]->num_nodes_1d;
}

void print_point_functions(Writer *writer) {
  const Design *design = writer->design;

  for (int i = 0; i < design->request->shape->num_bases; i++) {
    const BasisTables    *basis     = design->request->shape->bases[i];
    const BasisFunctions *functions = &design->records.functions[i];

    if (!functions->num_kinds) continue;
    print(writer, "CeedScalar sf_functions%d[%d][2][%d];", i, basis->dim, basis->num_nodes_1d);
    print(writer, "SF_FOR(sf_d, %d) sf_basis%d(sf_reference[sf_d], sf_functions%d[sf_d][0], sf_functions%d[sf_d][1]);", basis->dim, i, i,
          i);
    for (int direction = functions->first_recorded; direction < basis->dim; direction++) {
      for (int kind = 0; kind < functions->num_kinds; kind++) {
        print(writer, "sf_store(sf_record + %d, 1, %d, sf_functions%d[%d][%d]);", record_functions(design, i, direction, kind),
              basis->num_nodes_1d, i, direction, kind);
      }
    }
  }
}

static Expression function_entry(const Writer *writer, const GroupDesign *group, int direction, int kind) {
  const int basis = group_basis_number(writer->design, group);

  if (!group->is_output && direction < group->patch_directions) {
    return expression("sf_functions%d[%d][%d][sf_i%d]", basis, direction, kind, direction);
  }
  return expression("sf_record[%d + sf_i%d]", record_functions(writer->design, basis, direction, kind), direction);
}

// A row's function of node sf_i<direction>. That of a diagonal is the product of two.
static Expression row_factor(const Writer *writer, const GroupDesign *group, int row, int direction) {
  const int        derivatives = group->row_tables[row][direction];
  const Expression first       = function_entry(writer, group, direction, derivatives > 0);

  if (!group->has_pairs) return first;
  return expression("(%s * %s)", first.text, function_entry(writer, group, direction, derivatives > 1).text);
}

// The product of a row's functions in the directions that the patch does not span.
static Expression patch_factor(const Writer *writer, const GroupDesign *group, int row) {
  Expression product = expression("1");

  for (int direction = group->patch_directions; direction < group->dim; direction++) {
    product = expression("%s * %s", product.text, row_factor(writer, group, row, direction).text);
  }
  return product;
}

// Level 0 is the node itself, in the patch sf_nodal.
static Expression part_entry(const GroupDesign *group, int level, int row) {
  Expression node = expression("sf_i0");

  if (level) return expression("sf_part%d[%d]", level, group->leaders[level][row]);
  for (int direction = 1; direction < group->patch_directions; direction++) {
    node = expression("%s + %d * sf_i%d", node.text, group->layout.direction[direction], direction);
  }
  return expression("sf_nodal[%s]", node.text);
}

static void print_parts_declaration(Writer *writer, const GroupDesign *group, int level) {
  print(writer, "CeedScalar sf_part%d[%d];", level, group->num_rows);
  print(writer, "sf_clear(%d, sf_part%d);", group->num_rows, level);
}

// Contracts the first `level` directions: from the nodes to the parts of that level for an input, and back for an output.
static void print_levels(Writer *writer, const GroupDesign *group, int level) {
  const int direction = level - 1;

  if (!level) return;
  print(writer, "SF_FOR(sf_i%d, %d) {", direction, group->nodes);
  if (direction) print_parts_declaration(writer, group, direction);
  if (!group->is_output) print_levels(writer, group, direction);
  for (int row = 0; row < group->num_rows; row++) {
    const Expression to   = part_entry(group, group->is_output ? direction : level, row);
    const Expression from = part_entry(group, group->is_output ? level : direction, row);

    if (group_leads(group, level, row)) print(writer, "%s += %s * %s;", to.text, row_factor(writer, group, row, direction).text, from.text);
  }
  if (group->is_output) print_levels(writer, group, direction);
  print(writer, "}");
}

// Declares the place of patch number sf_patch. Returns its address, in component sf_c of the thread's slot.
static Expression print_patch_place(Writer *writer, const GroupDesign *group) {
  const SharedLayout *layout  = &group->layout;
  Expression          address = expression("sf_shared + %d + %d * sf_own_slot + %d * sf_c", layout->base, layout->slot, layout->comp);

  for (int direction = group->patch_directions, step = 1; direction < group->dim; direction++, step *= group->nodes) {
    print(writer, "const int sf_i%d = (unsigned)sf_patch / %d %% %d;", direction, step, group->nodes);
    address = expression("%s + %d * sf_i%d", address.text, layout->direction[direction], direction);
  }
  return address;
}

void print_point_evaluation(Writer *writer, const GroupDesign *group) {
  const int  number      = group_number(writer, group);
  const int  level       = group->patch_directions;
  const bool is_unrolled = !writer->design->schedule.is_compact && group->elem_size * group->num_comp <= MAX_UNROLLED_NODES;

  print(writer, "// Contract group %d to the point.", number);
  print(writer, "sf_clear(%d, sf_u%d);", group->num_rows * group->num_comp, number);
  print_loop_open(writer, "sf_patch", group_num_patches(group), is_unrolled ? LOOP_UNROLLED : LOOP_ROLLED);

  const Expression address = print_patch_place(writer, group);

  print(writer, "SF_FOR(sf_c, %d) {", group->num_comp);
  print(writer, "const SF_SHARED CeedScalar *sf_nodal = %s;", address.text);
  print_parts_declaration(writer, group, level);
  print_levels(writer, group, level);
  for (int row = 0; row < group->num_rows; row++) {
    print(writer, "sf_u%d[%d + sf_c] += %s * %s;", number, row * group->num_comp, patch_factor(writer, group, row).text,
          part_entry(group, level, row).text);
  }
  print(writer, "}");
  print(writer, "}");
}

void print_patch_sums(Writer *writer, const GroupDesign *group) {
  const int width       = round_points(&writer->design->schedule);
  const int level       = group->patch_directions;
  const int num_patches = group_num_patches(group);
  const int total       = num_patches * group->num_comp;

  print(writer, "// Contract group %d back to the nodes: a thread adds the round's points to one patch.", group_number(writer, group));
  print_loop_open(writer, "sf_pass", ceil_div(total, width), LOOP_ROLLED);
  print(writer, "const unsigned sf_item = %d * sf_pass + sf_lane;", width);
  print(writer, "if (sf_item < %d && sf_num_points > 0) {", total);
  print(writer, "const int sf_c = sf_item / %d, sf_patch = sf_item %% %d;", num_patches, num_patches);

  const Expression address = print_patch_place(writer, group);

  print(writer, "CeedScalar sf_nodal[%d];", group_patch_nodes(group));
  print(writer, "sf_clear(%d, sf_nodal);", group_patch_nodes(group));
  print(writer, "if (sf_round > 0) sf_load(%s, 1, %d, sf_nodal);", address.text, group_patch_nodes(group));
  print(writer, "%s(sf_k, sf_num_points) {", writer->design->schedule.is_compact ? "SF_LOOP" : "SF_PAIRS");
  print(writer, "const SF_SHARED CeedScalar *sf_record = sf_records + %d * sf_k;", writer->design->records.point_stride);
  print_parts_declaration(writer, group, level);
  for (int row = 0; row < group->num_rows; row++) {
    print(writer, "%s += %s * sf_record[%d + sf_c];", part_entry(group, level, row).text, patch_factor(writer, group, row).text,
          group->record_start + row * group->num_comp);
  }
  print_levels(writer, group, level);
  print(writer, "}");
  print(writer, "sf_store(%s, 1, %d, sf_nodal);", address.text, group_patch_nodes(group));
  print(writer, "}");
  print(writer, "}");
}
