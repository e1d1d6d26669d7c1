// Tensor contractions with sizes known at compile time, by the even-odd split: half the multiplications of a plain product.
#pragma once

#include "backends/cpu/kernels/lanes.h"

typedef enum { EVEN, ODD } Parity;  // whether reversing a matrix's rows and columns keeps it or negates it

// A local copy, which the compiler may keep in registers since no store can reach it.
typedef struct {
  Real entries[(MAX_SPLIT_POINTS + 1) / 2][MAX_SPLIT_POINTS];
} Table;

typedef Lanes Line[MAX_SPLIT_POINTS];

// A small plane is unrolled whole, and stays in registers between its two directions.
#define EACH_LINE(i, count, size, ...)                                    \
  if ((size) <= (LANE_BYTES == 64 ? 4 : 3)) {                             \
    UNROLLED for (int i = 0; i < (count); i++) __VA_ARGS__                \
  } else {                                                                \
    _Pragma("GCC unroll 1") for (int i = 0; i < (count); i++) __VA_ARGS__ \
  }

INLINE void table_load(int rows, int columns, const Real *entries, Table *table) {
  UNROLLED for (int i = 0; i < (rows + 1) / 2; i++) {
    UNROLLED for (int j = 0; j < columns; j++) table->entries[i][j] = entries[i * columns + j];
  }
}

INLINE void line_load(int count, const Lanes *from, ptrdiff_t stride, Line line) {
  UNROLLED for (int i = 0; i < count; i++) line[i] = from[i * stride];
}

INLINE void line_store(int count, const Line line, Lanes *to, ptrdiff_t stride) {
  UNROLLED for (int i = 0; i < count; i++) to[i * stride] = line[i];
}

INLINE void line_add(int count, const Lanes *from, ptrdiff_t stride, Line line) {
  UNROLLED for (int i = 0; i < count; i++) line[i] += from[i * stride];
}

// y = A x, where y may be x.
INLINE void line_multiply(int rows, int columns, Parity parity, const Table *table, const Line x, Line y) {
  const int num_even = (columns + 1) / 2, num_odd = columns / 2;
  Line      even, odd;
  UNROLLED for (int j = 0; j < num_odd; j++) even[j] = x[j] + x[columns - 1 - j], odd[j] = x[j] - x[columns - 1 - j];
  if (columns % 2) even[num_odd] = x[num_odd];
  UNROLLED for (int i = 0; i < (rows + 1) / 2; i++) {
    const Real *row      = table->entries[i];
    Lanes       even_sum = row[0] * even[0], odd_sum = row[num_even] * odd[0];
    UNROLLED for (int j = 1; j < num_even; j++) even_sum += row[j] * even[j];
    UNROLLED for (int j = 1; j < num_odd; j++) odd_sum += row[num_even + j] * odd[j];
    if (2 * i + 1 == rows) {
      y[i] = parity == EVEN ? even_sum : odd_sum;
    } else {
      y[i]            = even_sum + odd_sum;
      y[rows - 1 - i] = parity == EVEN ? even_sum - odd_sum : odd_sum - even_sum;
    }
  }
}

INLINE int line_work(int rows, int columns) { return rows * columns / 4 > rows ? rows * columns / 4 : rows; }

// Takes planes of N by N packs to M by M.
INLINE void planes_interp(int M, int N, const Real *entries, int count, const Lanes *in, Lanes *out, Batch *batch) {
  const int size = M > N ? M : N;
  Pace      pace = pace_take(batch);
  Table     table;
  table_load(M, N, entries, &table);
  for (int plane = 0; plane < count; plane++, in += N * N, out += M * M) {
    Lanes halfway[MAX_SPLIT_POINTS * MAX_SPLIT_POINTS];
    Line  line;
    EACH_LINE(y, N, size, {
      line_load(N, in + y * N, 1, line);
      line_multiply(M, N, EVEN, &table, line, line);
      line_store(M, line, halfway + y * M, 1);
      if (size > 4) pace_advance(&pace, line_work(M, N));
    })
    EACH_LINE(x, M, size, {
      line_load(N, halfway + x, M, line);
      line_multiply(M, N, EVEN, &table, line, line);
      line_store(M, line, out + x, M);
      if (size > 4) pace_advance(&pace, line_work(M, N));
    })
    if (size <= 4) pace_advance(&pace, M * (M + N));
  }
  pace_return(pace);
}

// The third direction, towards the points. With P = 0 the values are there already.
INLINE void columns_to_points(int P, int Q, bool has_slopes, const Split *split, int comp, Batch *batch) {
  const ptrdiff_t values_plane = split->values_plane, slopes_plane = split->slopes_plane;
  const Lanes    *scratch = batch_packs(batch, split->scratch);
  Lanes          *values  = batch_packs(batch, split->values + comp * split->comp_stride);
  Lanes          *slopes  = has_slopes ? batch_packs(batch, split->slopes + comp * split->comp_stride) : NULL;
  Pace            pace    = pace_take(batch);
  Table           interp, grad;
  if (P) table_load(Q, P, split->interp, &interp);
  if (has_slopes) table_load(Q, Q, split->grad, &grad);
  for (int i = 0; i < Q * Q; i++) {
    Line line;
    if (P) {
      line_load(P, scratch + i, Q * Q, line);
      line_multiply(Q, P, EVEN, &interp, line, line);
      line_store(Q, line, values + i, values_plane);
    } else {
      line_load(Q, values + i, values_plane, line);
    }
    if (has_slopes) {
      line_multiply(Q, Q, ODD, &grad, line, line);
      line_store(Q, line, slopes + i, slopes_plane);
    }
    pace_advance(&pace, (P ? line_work(Q, P) : 0) + (has_slopes ? line_work(Q, Q) : 0));
  }
  pace_return(pace);
}

INLINE void columns_to_nodes(int P, int Q, bool has_slopes, const Split *split, int comp, Batch *batch) {
  const ptrdiff_t values_plane = split->values_plane, slopes_plane = split->slopes_plane;
  Lanes          *scratch = batch_packs(batch, split->scratch);
  Lanes          *values  = batch_packs(batch, split->values + comp * split->comp_stride);
  const Lanes    *slopes  = has_slopes ? batch_packs(batch, split->slopes + comp * split->comp_stride) : NULL;
  Pace            pace    = pace_take(batch);
  Table           interp, grad;
  if (P) table_load(P, Q, split->interp, &interp);
  if (has_slopes) table_load(Q, Q, split->grad, &grad);
  for (int i = 0; i < Q * Q; i++) {
    Line line;
    if (has_slopes) {
      line_load(Q, slopes + i, slopes_plane, line);
      line_multiply(Q, Q, ODD, &grad, line, line);
      line_add(Q, values + i, values_plane, line);
    } else {
      line_load(Q, values + i, values_plane, line);
    }
    if (P) {
      line_multiply(P, Q, EVEN, &interp, line, line);
      line_store(P, line, scratch + i, Q * Q);
    } else {
      line_store(Q, line, values + i, values_plane);
    }
    pace_advance(&pace, (P ? line_work(P, Q) : 0) + (has_slopes ? line_work(Q, Q) : 0));
  }
  pace_return(pace);
}

INLINE void planes_grad_to_points(int Q, const Split *split, Batch *batch) {
  const Lanes *values = batch_packs(batch, split->values);
  Lanes       *dx = batch_packs(batch, split->slopes), *dy = dx + split->comp_stride;
  Pace         pace = pace_take(batch);
  Table        grad;
  table_load(Q, Q, split->grad, &grad);
  for (int left = split->count; left > 0; left--, values += Q * Q, dx += Q * Q, dy += Q * Q) {
    Line line;
    EACH_LINE(y, Q, Q, {
      line_load(Q, values + y * Q, 1, line);
      line_multiply(Q, Q, ODD, &grad, line, line);
      line_store(Q, line, dx + y * Q, 1);
      if (Q > 4) pace_advance(&pace, line_work(Q, Q));
    })
    EACH_LINE(x, Q, Q, {
      line_load(Q, values + x, Q, line);
      line_multiply(Q, Q, ODD, &grad, line, line);
      line_store(Q, line, dy + x, Q);
      if (Q > 4) pace_advance(&pace, line_work(Q, Q));
    })
    if (Q <= 4) pace_advance(&pace, 2 * Q * Q);
  }
  pace_return(pace);
}

INLINE void planes_grad_to_nodes(int Q, const Split *split, Batch *batch) {
  Lanes       *values = batch_packs(batch, split->values);
  const Lanes *dx = batch_packs(batch, split->slopes), *dy = dx + split->comp_stride;
  const bool   adds = split->adds;
  Pace         pace = pace_take(batch);
  Table        grad;
  table_load(Q, Q, split->grad, &grad);
  for (int left = split->count; left > 0; left--, values += Q * Q, dx += Q * Q, dy += Q * Q) {
    Lanes  local[4 * 4];
    Lanes *halfway = Q <= 4 ? local : values;
    Line   line;
    EACH_LINE(y, Q, Q, {
      line_load(Q, dx + y * Q, 1, line);
      line_multiply(Q, Q, ODD, &grad, line, line);
      if (adds) line_add(Q, values + y * Q, 1, line);
      line_store(Q, line, halfway + y * Q, 1);
      if (Q > 4) pace_advance(&pace, line_work(Q, Q));
    })
    EACH_LINE(x, Q, Q, {
      line_load(Q, dy + x, Q, line);
      line_multiply(Q, Q, ODD, &grad, line, line);
      line_add(Q, halfway + x, Q, line);
      line_store(Q, line, values + x, Q);
      if (Q > 4) pace_advance(&pace, line_work(Q, Q));
    })
    if (Q <= 4) pace_advance(&pace, 2 * Q * Q);
  }
  pace_return(pace);
}

typedef void Planes(const Real *entries, int count, const Lanes *in, Lanes *out, Batch *batch);

INLINE void cubes_to_points(int P, int Q, Planes *planes, const Split *split, Batch *batch) {
  for (int comp = 0; comp < split->count; comp++) {
    planes(split->interp, P, batch_packs(batch, split->nodes + comp * P * P * P), batch_packs(batch, split->scratch), batch);
    if (split->has_slopes)
      columns_to_points(P, Q, true, split, comp, batch);
    else
      columns_to_points(P, Q, false, split, comp, batch);
  }
}

INLINE void cubes_to_nodes(int P, int Q, Planes *planes, const Split *split, Batch *batch) {
  for (int comp = 0; comp < split->count; comp++) {
    if (split->has_slopes)
      columns_to_nodes(P, Q, true, split, comp, batch);
    else
      columns_to_nodes(P, Q, false, split, comp, batch);
    planes(split->interp, P, batch_packs(batch, split->scratch), batch_packs(batch, split->nodes + comp * P * P * P), batch);
  }
}

#define PLANES_DEFINE(name, M, N)                                                                                         \
  static __attribute__((noinline)) void name(const Real *entries, int count, const Lanes *in, Lanes *out, Batch *batch) { \
    planes_interp(M, N, entries, count, in, out, batch);                                                                  \
  }
#define KERNEL_DEFINE(name, ...)                     \
  static void name(const Step *step, Batch *batch) { \
    const Split *split = &step->split;               \
    __VA_ARGS__;                                     \
  }

#define INTERP_DEFINE(P, Q)                                                                                                              \
  PLANES_DEFINE(up_##P##_##Q, Q, P)                                                                                                      \
  PLANES_DEFINE(down_##P##_##Q, P, Q)                                                                                                    \
  KERNEL_DEFINE(planes_up_##P##_##Q,                                                                                                     \
                up_##P##_##Q(split->interp, split->count, batch_packs(batch, split->nodes), batch_packs(batch, split->values), batch))   \
  KERNEL_DEFINE(planes_down_##P##_##Q,                                                                                                   \
                down_##P##_##Q(split->interp, split->count, batch_packs(batch, split->values), batch_packs(batch, split->nodes), batch)) \
  KERNEL_DEFINE(cubes_up_##P##_##Q, cubes_to_points(P, Q, up_##P##_##Q, split, batch))                                                   \
  KERNEL_DEFINE(cubes_down_##P##_##Q, cubes_to_nodes(P, Q, down_##P##_##Q, split, batch))
#define INTERP_ENTRY(P, Q) [Q][Q - P] = {{planes_up_##P##_##Q, planes_down_##P##_##Q}, {cubes_up_##P##_##Q, cubes_down_##P##_##Q}},

#define GRAD_DEFINE(Q)                                                                                                 \
  KERNEL_DEFINE(grad_up_##Q, planes_grad_to_points(Q, split, batch))                                                   \
  KERNEL_DEFINE(grad_down_##Q, planes_grad_to_nodes(Q, split, batch))                                                  \
  KERNEL_DEFINE(columns_up_##Q, for (int c = 0; c < split->count; c++) columns_to_points(0, Q, true, split, c, batch)) \
  KERNEL_DEFINE(columns_down_##Q, for (int c = 0; c < split->count; c++) columns_to_nodes(0, Q, true, split, c, batch))
#define GRAD_ENTRY(Q) [Q] = {{grad_up_##Q, grad_down_##Q}, {columns_up_##Q, columns_down_##Q}},

// clang-format off
#define GRAD_SIZES(X) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10)
#define INTERP_SIZES(X)                                                   \
  X(2, 2) X(3, 3) X(4, 4) X(5, 5) X(6, 6) X(7, 7) X(8, 8) X(9, 9) X(10, 10) \
  X(2, 3) X(3, 4) X(4, 5) X(5, 6) X(6, 7) X(7, 8) X(8, 9) X(9, 10)        \
  X(2, 4) X(3, 5) X(4, 6) X(5, 7) X(6, 8)
// clang-format on

INTERP_SIZES(INTERP_DEFINE)
GRAD_SIZES(GRAD_DEFINE)
