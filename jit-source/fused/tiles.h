// Dense bases on the matrix unit. A subgroup of 32 threads takes 16 elements and 8 points at a time.
//
// Thread 4 g + t holds values[i] for element g + 8 (i / 2) and point t + 4 (i % 2), in every row and component. That is both how a
// product leaves its result and how the next takes its left factor, so values at points never leave registers.
// A tile of a table is [row][point][node] with nodes t and t + 4 side by side, which both products read without gaps.
#pragma once

SF_INLINE int sf_tile_slot(int i) { return sf_thread() / 32 * 16 + sf_thread() % 32 / 4 + 8 * (i / 2); }
SF_INLINE int sf_tile_index(int tile, int i) { return 8 * tile + sf_thread() % 4 + 4 * (i % 2); }

// Adds the part of one tile of nodes, of which `count` exist, to values[row][comp][4].
SF_INLINE void sf_tile_evaluate_part(const SF_GLOBAL CeedScalar *table, int num_rows, int num_comp, const SF_SHARED CeedScalar *nodal,
                                     int comp_stride, int slot_stride, int count, CeedScalar *values) {
  const int g = sf_thread() % 32 / 4, t = sf_thread() % 4;

  SF_FOR (row, num_rows) {
    CeedScalar right[2];

    sf_load_pair(table + 64 * row + 8 * (g / 2 + 4 * (g % 2)) + 2 * t, right);
    SF_FOR (comp, num_comp) {
      SF_FOR (part, (count + 3) / 4) {
        const SF_SHARED CeedScalar *left   = nodal + comp * comp_stride + sf_tile_slot(0) * slot_stride + t + 4 * part;
        const bool                  exists = 4 * part + 4 <= count || 4 * part + t < count;

        sf_matrix_multiply_add(exists ? left[0] : 0, exists ? left[8 * slot_stride] : 0, right[part], &values[4 * (row * num_comp + comp)]);
      }
    }
  }
}

// The values at one tile of points.
SF_INLINE void sf_tile_evaluate(const SF_GLOBAL CeedScalar *table, int tile, int points, int nodes, int num_rows, int num_comp,
                                const SF_SHARED CeedScalar *nodal, int comp_stride, int slot_stride, CeedScalar *values) {
  const int whole = nodes / 8, size = 64 * num_rows;

  table += tile * ((nodes + 7) / 8) * size;
  sf_clear(4 * num_rows * num_comp, values);
  SF_PAIRS (i, whole) sf_tile_evaluate_part(table + i * size, num_rows, num_comp, nodal + 8 * i, comp_stride, slot_stride, 8, values);
  if (nodes % 8)
    sf_tile_evaluate_part(table + whole * size, num_rows, num_comp, nodal + 8 * whole, comp_stride, slot_stride, nodes % 8, values);
}

// Adds one tile of points, which is the first if `is_first`, to one tile of nodes, of which `count` exist.
SF_INLINE void sf_tile_integrate_part(const SF_GLOBAL CeedScalar *table, int num_rows, int num_comp, const CeedScalar *values, int parts,
                                      bool is_first, SF_SHARED CeedScalar *nodal, int comp_stride, int slot_stride, int count) {
  const int g = sf_thread() % 32 / 4, t = sf_thread() % 4;

  SF_FOR (comp, num_comp) {
    SF_SHARED CeedScalar *own = nodal + comp * comp_stride + sf_tile_slot(0) * slot_stride + t;
    CeedScalar            sums[4];

    SF_FOR (i, 4) sums[i] = !is_first && (count == 8 || t + 4 * (i % 2) < count) ? own[8 * (i / 2) * slot_stride + 4 * (i % 2)] : 0;
    SF_FOR (row, num_rows) {
      const CeedScalar *left = &values[4 * (row * num_comp + comp)];

      SF_FOR (part, parts) sf_matrix_multiply_add(left[part], left[2 + part], table[64 * row + 8 * (t + 4 * part) + g], sums);
    }
    SF_FOR (i, 4) {
      if (count == 8 || t + 4 * (i % 2) < count) own[8 * (i / 2) * slot_stride + 4 * (i % 2)] = sums[i];
    }
  }
}

// Adds the transposed product with one tile of points to the nodal values, which the first tile overwrites.
SF_INLINE void sf_tile_integrate(const SF_GLOBAL CeedScalar *table, int tile, int points, int nodes, int num_rows, int num_comp,
                                 SF_SHARED CeedScalar *nodal, int comp_stride, int slot_stride, const CeedScalar *values) {
  const int whole = nodes / 8, size = 64 * num_rows, parts = points <= 4 ? 1 : 2;

  table += tile * ((nodes + 7) / 8) * size;
  SF_PAIRS (i, whole) {
    sf_tile_integrate_part(table + i * size, num_rows, num_comp, values, parts, tile == 0, nodal + 8 * i, comp_stride, slot_stride, 8);
  }
  if (nodes % 8) {
    sf_tile_integrate_part(table + whole * size, num_rows, num_comp, values, parts, tile == 0, nodal + 8 * whole, comp_stride, slot_stride,
                           nodes % 8);
  }
}
