// The matrices of a flow, in the form in which its kernel multiplies by them.
#include <stdlib.h>

#include "backends/gpu/fused/design/design.h"

// Below this many entries the butterflies cost more than the even-odd split saves.
enum { SPLIT_MIN_ENTRIES = 13 };

static CeedScalar tensor_entry(const BasisTables *basis, bool is_derivative, int point, int node) {
  if (!is_derivative && basis->is_collocated) return point == node;
  return (is_derivative ? basis->deriv : basis->interp)[point * basis->num_nodes_1d + node];
}

// With no basis, the matrix is the identity.
static CeedScalar dense_entry(const BasisTables *basis, int row, int point, int node) {
  if (!basis) return point == node;
  const CeedScalar *table = row < basis->interp_rows ? basis->interp : basis->deriv;

  if (row >= basis->interp_rows) row -= basis->interp_rows;
  return table[((size_t)row * basis->num_points + point) * basis->num_nodes + node];
}

// A tensor flow's table number is the count of derivatives among its factors, of which a diagonal has two.
static CeedScalar flow_entry(const Flow *flow, const BasisTables *basis, int table, int point, int node) {
  const bool is_pair = flow->basis_rows[0][1] != PLAN_ABSENT;

  if (flow->kind == FLOW_TENSOR) {
    return tensor_entry(basis, table > 0, point, node) * (is_pair ? tensor_entry(basis, table > 1, point, node) : 1);
  }
  const int *rows = flow->basis_rows[table];

  return dense_entry(basis, rows[0], point, node) * (is_pair ? dense_entry(basis, rows[1], point, node) : 1);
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
static void table_split(CeedScalar *table, int points, int nodes, bool is_odd) {
  for (int point = 0; point < points; point++) butterfly_invert(&table[(size_t)point * nodes], 1, nodes);
  for (int node = 0; node < nodes; node++) butterfly_invert(&table[node], nodes, points);
  for (int point = 0; point < points; point++) {
    for (int node = 0; node < nodes; node++) {
      if (((2 * point < points) == (2 * node < nodes)) == is_odd) table[point * nodes + node] = 0;
    }
  }
}

bool flow_build_tables(const Design *design, Flow *flow, const BasisTables *basis) {
  const size_t size      = (size_t)flow->points * flow->nodes;
  const bool   is_tensor = flow->kind == FLOW_TENSOR;

  for (int row = 0; row < flow->num_rows; row++) {
    for (int direction = 0; direction < flow->dim; direction++) {
      const int *rows  = flow->basis_rows[row];
      const int  table = is_tensor ? (rows[0] == 1 + direction) + (rows[1] == 1 + direction) : row;

      flow->factors[row][direction] = table;
      flow->num_tables              = CeedIntMax(flow->num_tables, table + 1);
    }
  }
  flow->first_slab_table = flow->num_tables;
  for (int row = 0; row < flow->num_rows && flow->slab_planes; row++) flow->factors[row][2] += flow->first_slab_table;
  if (flow->slab_planes) flow->num_tables *= 2;
  flow->is_held  = is_tensor && (basis_is_held(basis) || design->schedule.middle == MIDDLE_POINTS);
  flow->is_split = flow->is_held && basis->is_symmetric && size >= SPLIT_MIN_ENTRIES;
  flow->tables   = calloc(flow->num_tables * size, sizeof *flow->tables);
  if (!flow->tables) return false;
  for (int index = 0; index < flow->num_tables; index++) {
    CeedScalar *table = &flow->tables[index * size];

    for (size_t i = 0; i < size; i++)
      table[i] = flow_entry(flow, basis, index % flow->first_slab_table, (int)(i / flow->nodes), (int)(i % flow->nodes));
    flow->is_identity[index] = is_tensor && index == 0 && basis->is_collocated;
    if (flow_table_is_split(flow, index)) table_split(table, flow->points, flow->nodes, index % 2);
  }
  return true;
}

static size_t constants_count(const Design *design) { return design->constants.length / sizeof(CeedScalar); }

static void constants_add(Design *design, CeedScalar value) { text_append(&design->constants, &value, sizeof value); }

// [group of outputs][input][output in the group], for sf_dense_multiply.
static void pack_dense(Design *design, const Flow *flow) {
  const int num_values = flow->num_rows * flow->points;
  const int num_out = flow->is_output ? flow->nodes : num_values, num_in = flow->is_output ? num_values : flow->nodes;

  for (int first = 0; first < num_out; first += DENSE_ROWS_AT_ONCE) {
    for (size_t in = 0; in < (size_t)num_in; in++) {
      for (size_t out = first; out < (size_t)first + DENSE_ROWS_AT_ONCE; out++) {
        const size_t at = flow->is_output ? in * flow->nodes + out : out * flow->nodes + in;

        constants_add(design, out < (size_t)num_out ? flow->tables[at] : 0);
      }
    }
  }
}

// [point tile][node tile][row][point][node, with the tile's two halves interleaved], for jit-source/fused/tiles.h.
// Spare points repeat the last one, so that the QFunction sees real values there.
static void pack_tiles(Design *design, const Flow *flow) {
  for (int first_point = 0; first_point < flow->points; first_point += TILE_SIDE) {
    for (int first_node = 0; first_node < flow->nodes; first_node += TILE_SIDE) {
      for (size_t row = 0; row < (size_t)flow->num_rows; row++) {
        for (int i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
          const int point = CeedIntMin(first_point + i / TILE_SIDE, flow->points - 1);
          const int node  = first_node + i % TILE_SIDE / 2 + i % 2 * (TILE_SIDE / 2);

          constants_add(design, node < flow->nodes ? flow->tables[(row * flow->points + point) * flow->nodes + node] : 0);
        }
      }
    }
  }
}

static const Flow *flow_with_same_tables(const Design *design, const Flow *flow) {
  const Flow *other = design->flows;

  for (; other != flow; other++) {
    if (other->kind != FLOW_DENSE || other->num_rows != flow->num_rows || other->nodes != flow->nodes) continue;
    size_t at = 0, size = (size_t)flow->num_rows * flow->points * flow->nodes;

    while (at < size && other->tables[at] == flow->tables[at]) at++;
    if (at == size) break;
  }
  return other;
}

bool design_pack_constants(Design *design) {
  const Shape *shape  = design->request->shape;
  const Middle middle = design->schedule.middle;

  // The tables come first, where they are aligned.
  for (int i = 0; i < design->num_flows && middle != MIDDLE_ELEMENTS; i++) {
    Flow *flow = &design->flows[i];

    if (flow->kind != FLOW_DENSE) continue;
    const Flow *twin = flow_with_same_tables(design, flow);

    flow->constants = constants_count(design);
    if (middle != MIDDLE_TILES)
      pack_dense(design, flow);
    else if (twin != flow)
      flow->constants = twin->constants;
    else
      pack_tiles(design, flow);
  }
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];

    if (field->mode != CEED_EVAL_WEIGHT) continue;
    design->weights[i] = constants_count(design);
    for (int q = 0; q < shape->num_points; q++) constants_add(design, tables_weight(shape->bases[field->basis], q));
  }
  return !design->constants.has_failed;
}
