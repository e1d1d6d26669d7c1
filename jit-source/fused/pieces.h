// What a kernel at points needs beside its generated text: the pieces of interface/plan/points.h, and Chebyshev polynomials.
#pragma once

// The kernel names these members after the user's source. The place is that of the piece in the buffer of an ordered sum.
typedef struct {
  int sf_cell, sf_first, sf_count, sf_place;
} sf_piece_record;

// The points of the longest piece from `first` to `last`.
SF_INLINE int sf_longest_piece(const SF_GLOBAL sf_piece_record *pieces, int first, int last) {
  int longest = pieces[first].sf_count;

  for (int i = first + 1; i <= last; i++) longest = pieces[i].sf_count > longest ? pieces[i].sf_count : longest;
  return longest;
}

// The first `order` Chebyshev polynomials at x, and their slopes.
SF_INLINE void sf_polynomials(int order, CeedScalar x, CeedScalar *values, CeedScalar *slopes) {
  SF_FOR (k, order) {
    if (k < 2) {
      values[k] = k ? x : 1;
      slopes[k] = k;
    } else {
      values[k] = 2 * x * values[k - 1] - values[k - 2];
      slopes[k] = 2 * (values[k - 1] + x * slopes[k - 1]) - slopes[k - 2];
    }
  }
}

// An entry of a cell's matrix, which was cleared if the cell has several pieces. With ordered sums, none has.
SF_INLINE void sf_add_column(SF_GLOBAL CeedScalar *entry, bool is_whole_cell, CeedScalar value) {
#if !SF_IS_ORDERED
  if (!is_whole_cell) {
    sf_atomic_add(entry, value);
    return;
  }
#endif
  *entry = value;
}

#if SF_IS_ORDERED
typedef struct {
  int cell, rank;
} sf_later_piece;

// One level of a tree that adds the later pieces of each cell to its first, with a thread for each entry of each later piece.
// The sums so far are at the ranks that `step` divides. Afterwards they are at those that SF_FOLD_TERMS times `step` divides.
SF_KERNEL(SF_FOLD_THREADS, 1)
sf_fold(int num_cells, int num_later, int size, CeedSize step, const SF_GLOBAL sf_later_piece *SF_RESTRICT later,
        SF_GLOBAL CeedScalar *buffer) {
  const CeedSize item  = (CeedSize)sf_block() * SF_FOLD_THREADS + sf_thread();
  const CeedSize first = item / size, entry = item % size;

  if (first >= num_later || later[first].rank % (SF_FOLD_TERMS * step) != step) return;
  const int      cell  = later[first].cell;
  const CeedSize place = later[first].rank == step ? cell : num_cells + first - step;
  CeedScalar     sum   = buffer[place * size + entry];

  SF_FOR (i, SF_FOLD_TERMS - 1) {
    const CeedSize term = first + i * step;

    if (term < num_later && later[term].cell == cell) sum += buffer[(num_cells + term) * size + entry];
  }
  buffer[place * size + entry] = sum;
}
#endif
