// The matrices of a group, in the form in which its kernel multiplies by them.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/fused/design/design.h"

// Below this many entries the butterflies cost more than the even-odd split saves.
enum { SPLIT_MIN_ENTRIES = 13 };

// With no basis, the matrix is the identity.
static CeedScalar dense_entry(Row row, int point, int node) {
  return row.basis ? row_table(row)[(size_t)point * row.basis->num_nodes + node] : point == node;
}

// A dense group's table number is its row. A tensor group's is the count of derivatives in it, of which a diagonal may have two.
static CeedScalar group_entry(const GroupDesign *group, const BasisTables *basis, int table, int point, int node) {
  if (group->kind == GROUP_TENSOR) {
    return tables_entry_1d(basis, table > 0, point, node) * (group->has_pairs ? tables_entry_1d(basis, table > 1, point, node) : 1);
  }
  return dense_entry(group->rows[table][0], point, node) * (group->has_pairs ? dense_entry(group->rows[table][1], point, node) : 1);
}

// Takes x to F^-1 x, where the butterfly F leaves sums of mirrored entries in the first half and their differences in the second.
static void butterfly_invert(CeedScalar *x, size_t stride, int count) {
  for (int i = 0; i < count / 2; i++) {
    const CeedScalar near = x[i * stride], far = x[(count - 1 - i) * stride];

    x[i * stride]               = (near + far) / 2;
    x[(count - 1 - i) * stride] = (near - far) / 2;
  }
}

// Replaces M by S with M = F S F. Half of S is zero: an even table maps sums to sums, and an odd one maps sums to differences.
static void table_split(CeedScalar *table, int points, int nodes, int row_stride, bool is_odd) {
  for (int point = 0; point < points; point++) butterfly_invert(&table[(size_t)point * row_stride], 1, nodes);
  for (int node = 0; node < nodes; node++) butterfly_invert(&table[node], row_stride, points);
  for (int point = 0; point < points; point++) {
    for (int node = 0; node < nodes; node++) {
      const bool keeps_parity = (2 * point < points) == (2 * node < nodes);

      if (keeps_parity == is_odd) table[point * row_stride + node] = 0;
    }
  }
}

void group_split_tables(GroupDesign *group, bool is_symmetric) {
  const int size = group->points * group->nodes;

  group->is_split = is_symmetric && size >= SPLIT_MIN_ENTRIES;
  for (int table = 0; table < group->num_tables; table++) {
    if (!group_table_is_split(group, table)) continue;
    table_split(&group->tables[table * size], group->points, table_nodes(group, table), group->nodes, group->is_odd[table]);
  }
}

bool group_build_tables(const Design *design, GroupDesign *group, const BasisTables *basis) {
  const size_t size      = (size_t)group->points * group->nodes;
  const bool   is_tensor = group->kind == GROUP_TENSOR;

  for (int row = 0; row < group->num_rows; row++) {
    for (int direction = 0; direction < group->dim; direction++) {
      const int table = is_tensor ? group_row_derivatives(group, row, direction) : row;

      group->row_tables[row][direction] = table;
      group->num_tables                 = CeedIntMax(group->num_tables, table + 1);
    }
  }
  group->first_slab_table = group->num_tables;
  for (int row = 0; row < group->num_rows && group->slab_planes; row++) group->row_tables[row][2] += group->first_slab_table;
  if (group->slab_planes) group->num_tables *= 2;
  group->is_held = is_tensor && (basis_is_held(basis) || design->schedule.family == FAMILY_POINTS);
  group->tables  = calloc(group->num_tables * size, sizeof *group->tables);
  if (!group->tables) return false;
  for (int index = 0; index < group->num_tables; index++) {
    CeedScalar *table = &group->tables[index * size];

    for (size_t i = 0; i < size; i++)
      table[i] = group_entry(group, basis, index % group->first_slab_table, (int)(i / group->nodes), (int)(i % group->nodes));
    group->is_identity[index] = is_tensor && index == 0 && basis->is_collocated;
    group->is_odd[index]      = index % 2;
  }
  group_split_tables(group, group->is_held && basis->is_symmetric);
  return true;
}

static size_t constants_count(const Design *design) { return design->constants.length / sizeof(CeedScalar); }

static void constants_add_real(Design *design, CeedScalar value) {
  const float narrow = (float)value;

  text_append(&design->constants, design->real_size == sizeof value ? (const void *)&value : &narrow, design->real_size);
}

static void constants_add(Design *design, CeedScalar value) { text_append(&design->constants, &value, sizeof value); }

// [group of outputs][input][output in the group], for sf_dense_multiply.
static void pack_dense(Design *design, const GroupDesign *group) {
  const int num_values = group->num_rows * group->points;
  const int num_out = group->is_output ? group->nodes : num_values, num_in = group->is_output ? num_values : group->nodes;

  for (int first = 0; first < num_out; first += DENSE_ROWS_AT_ONCE) {
    for (size_t in = 0; in < (size_t)num_in; in++) {
      for (size_t out = first; out < (size_t)first + DENSE_ROWS_AT_ONCE; out++) {
        const size_t at = group->is_output ? in * group->nodes + out : out * group->nodes + in;

        constants_add_real(design, out < (size_t)num_out ? group->tables[at] : 0);
      }
    }
  }
}

// [point tile][node tile][row][point][node, with the tile's two halves interleaved], for jit-source/fused/tiles.h.
// Spare points repeat the last one, so that the QFunction sees real values there.
static void pack_tiles(Design *design, const GroupDesign *group) {
  for (int first_point = 0; first_point < group->points; first_point += TILE_SIDE) {
    for (int first_node = 0; first_node < group->nodes; first_node += TILE_SIDE) {
      for (size_t row = 0; row < (size_t)group->num_rows; row++) {
        for (int i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
          const int point = CeedIntMin(first_point + i / TILE_SIDE, group->points - 1);
          const int node  = first_node + i % TILE_SIDE / 2 + i % 2 * (TILE_SIDE / 2);

          constants_add(design, node < group->nodes ? group->tables[(row * group->points + point) * group->nodes + node] : 0);
        }
      }
    }
  }
}

static const GroupDesign *group_with_same_tables(const Design *design, const GroupDesign *group) {
  const GroupDesign *other = design->groups;

  for (; other != group; other++) {
    if (other->kind != GROUP_DENSE || other->num_rows != group->num_rows || other->nodes != group->nodes) continue;
    if (!memcmp(other->tables, group->tables, sizeof(CeedScalar) * group->num_rows * group->points * group->nodes)) break;
  }
  return other;
}

bool design_pack_constants(Design *design) {
  const Shape *shape  = design->request->shape;
  const Family family = design->schedule.family;

  // The tables come first, where they are aligned.
  for (int i = 0; i < design->num_groups && family != FAMILY_ELEMENTS; i++) {
    GroupDesign *group = &design->groups[i];

    if (group->kind != GROUP_DENSE) continue;
    const GroupDesign *twin = group_with_same_tables(design, group);

    group->constants = constants_count(design);
    if (family != FAMILY_TILES)
      pack_dense(design, group);
    else if (twin != group)
      group->constants = twin->constants;
    else
      pack_tiles(design, group);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];

    if (field->mode != CEED_EVAL_WEIGHT || shape->is_at_points) continue;
    design->weights[i] = constants_count(design);
    for (int q = 0; q < shape->num_points; q++) constants_add(design, tables_weight(shape->bases[field->basis], q));
  }
  return !design->constants.has_failed;
}
