// A dense basis with tensor factors: each block of its nodes is contracted as a tensor group of its own. The whole group gathers and
// scatters for them, in the order of the basis's nodes, and sums their rows at a point.
#include <stdlib.h>

#include "backends/gpu/fused/design/design.h"

// The number of the block's table that is this product of the basis's factors. A single factor has `other` negative.
static int table_number(GroupDesign *block, int factor, int other) {
  const int pair[2] = {CeedIntMax(factor, other), CeedIntMin(factor, other)};
  int       table   = 0;

  while (table < block->num_tables && (block->table_factors[table][0] != pair[0] || block->table_factors[table][1] != pair[1])) table++;
  if (table == DESIGN_MAX_ROWS) return -1;
  block->table_factors[table][0] = pair[0];
  block->table_factors[table][1] = pair[1];
  block->num_tables              = CeedIntMax(block->num_tables, table + 1);
  return table;
}

bool block_list_rows(const GroupDesign *whole, GroupDesign *block) {
  static const FactorRow one = {.coefficient = 1, .tables = {-1, -1, -1}};

  for (int row = 0; row < whole->num_rows; row++) {
    const FactorRow *factor = block_row(block->block, whole->rows[row][0]);
    const FactorRow *other  = whole->has_pairs ? block_row(block->block, whole->rows[row][1]) : &one;

    if (factor->coefficient == 0 || other->coefficient == 0) continue;
    block->whole_rows[block->num_rows]   = row;
    block->coefficients[block->num_rows] = factor->coefficient * other->coefficient;
    for (int direction = 0; direction < block->dim; direction++) {
      block->row_tables[block->num_rows][direction] = table_number(block, factor->tables[direction], other->tables[direction]);
      if (block->row_tables[block->num_rows][direction] < 0) return false;
    }
    block->num_rows++;
  }
  return block->num_rows > 0;
}

bool block_build_tables(GroupDesign *block, const TensorFactors *factors) {
  bool is_symmetric = true;

  block->tables = calloc((size_t)block->num_tables * block->points * block->nodes, sizeof *block->tables);
  if (!block->tables) return false;
  for (int table = 0; table < block->num_tables; table++) {
    const FactorTable *factor = &factors->tables[block->table_factors[table][0]];
    const FactorTable *other  = block->table_factors[table][1] < 0 ? NULL : &factors->tables[block->table_factors[table][1]];
    const int          parity = factor->parity * (other ? other->parity : 1);

    for (int i = 0; i < block->points * factor->num_nodes; i++) {
      const int place = (table * block->points + i / factor->num_nodes) * block->nodes + i % factor->num_nodes;

      block->tables[place] = factor->entries[i] * (other ? other->entries[i] : 1);
    }
    block->table_shortfalls[table] = block->nodes - factor->num_nodes;
    block->is_odd[table]           = parity < 0;
    is_symmetric &= parity != 0;
  }
  block->first_slab_table = block->num_tables;
  block->is_held          = true;
  group_split_tables(block, is_symmetric);
  return true;
}

void whole_place_nodes(Design *design, GroupDesign *whole) {
  const size_t scales_bytes = whole->elem_size * sizeof(CeedScalar);

  whole->constants = design->constants.length / sizeof(CeedScalar);
  char *room       = text_extend(&design->constants, scales_bytes + ceil_multiple(whole->elem_size, 2) * sizeof(int));

  if (!room) return;
  CeedScalar *scales = (CeedScalar *)room;
  int        *homes  = (int *)(room + scales_bytes);

  homes[ceil_multiple(whole->elem_size, 2) - 1] = 0;
  for (int number = 0; number < whole->num_blocks; number++) {
    const GroupDesign *block = whole_block(whole, number);
    const int         *sizes = block->block->sizes, *strides = block->layout.direction;

    for (int i = 0; i < block->block->num_nodes; i++) {
      const int node    = block->block->nodes[i];
      const int address = i % sizes[0] * strides[0] + i / sizes[0] % sizes[1] * strides[1] + i / sizes[0] / sizes[1] * strides[2];

      homes[node]  = (block->layout.base + address) * HOME_BLOCKS + number;
      scales[node] = block->block->scales[i] * (whole->has_pairs ? block->block->scales[i] : 1);
    }
  }
}
