// The kernel for matrices of any size: dense bases, tensor bases without a kernel of their own, and assembly.
#pragma once

#include "backends/cpu/kernels/exchange.h"

// Accumulators that fit the registers, beside the operands.
enum { MAX_SUMS = LANE_BYTES == 64 ? 24 : 12 };

// A large matrix comes from the second-level cache, and is prefetched this far ahead. Every so many columns, the pace advances.
enum { MATRIX_LEAD_BYTES = 1024, PACED_COLUMNS = 4 };

INLINE void column_prefetch(int height, const Real *panel) {
  UNROLLED for (int line = 0; line * CACHE_LINE < height * (int)sizeof(Real); line++) {
    __builtin_prefetch((const char *)panel + MATRIX_LEAD_BYTES + line * CACHE_LINE);
  }
}

INLINE void line_put(int height, const Lanes sums[MAX_PANEL_ROWS], bool adds, Lanes *out, ptrdiff_t stride) {
  if (adds) {
    UNROLLED for (int r = 0; r < height; r++) out[r * stride] += sums[r];
  } else {
    UNROLLED for (int r = 0; r < height; r++) out[r * stride] = sums[r];
  }
}

// One panel times `width` lines, with every sum in a register.
INLINE void tile_multiply(int height, int width, const Product *product, const Real *panel, const Lanes *in, Lanes *out, Pace *pace) {
  const ptrdiff_t in_along = product->in.along, in_inner = product->in.inner;
  Lanes           sums[2][MAX_PANEL_ROWS];
  UNROLLED for (int w = 0; w < width; w++) { UNROLLED for (int r = 0; r < height; r++) sums[w][r] = panel[r] * in[w * in_inner]; }
  for (int n = 1; n < product->matrix.columns; n++) {
    in += in_along;
    panel += height;
    if (height > MAX_PANEL_ROWS / 2) column_prefetch(height, panel);
    UNROLLED for (int r = 0; r < height; r++) { UNROLLED for (int w = 0; w < width; w++) sums[w][r] += panel[r] * in[w * in_inner]; }
    if (n % PACED_COLUMNS == 0) pace_advance(pace, height * width);
  }
  UNROLLED for (int w = 0; w < width; w++) line_put(height, sums[w], product->adds, out + w * product->out.inner, product->out.along);
  pace_advance(pace, height * width);
}

#if LANE_BYTES > 16
// A lower panel waits for its sums anyway.
enum { MIN_PAIRED_ROWS = 6 };

// One panel times one line. Many cores load one entry of the matrix in the time of two multiplications. So two
// rows' entries are loaded at once, for a pack with its even lanes doubled and one with its odd lanes doubled, and the sums are sorted
// last.
INLINE void line_multiply_paired(int height, const Product *product, const Real *panel, const Lanes *in, Lanes *out, Pace *pace) {
  Lanes sums[MAX_PANEL_ROWS];
  UNROLLED for (int r = 0; r < height; r++) sums[r] = (Lanes){0};
  for (int left = product->matrix.columns; left > 0; left--, in += product->in.along, panel += height) {
    const Lanes evens = evens_double(*in), odds = odds_double(*in);
    if (height > MAX_PANEL_ROWS / 2) column_prefetch(height, panel);
    UNROLLED for (int r = 0; r + 1 < height; r += 2) {
      const Lanes entries = pair_broadcast(panel + r);
      sums[r] += entries * evens;
      sums[r + 1] += entries * odds;
    }
    if (height % 2) sums[height - 1] += panel[height - 1] * *in;
    if (left % PACED_COLUMNS == 0) pace_advance(pace, height);
  }
  UNROLLED for (int r = 0; r + 1 < height; r += 2) {
    const Lanes first = evens_merge(sums[r], sums[r + 1]);
    sums[r + 1]       = odds_merge(sums[r], sums[r + 1]);
    sums[r]           = first;
  }
  line_put(height, sums, product->adds, out, product->out.along);
  pace_advance(pace, height);
}
#endif

INLINE void line_multiply_alone(int height, const Product *product, const Real *panel, const Lanes *in, Lanes *out, Pace *pace) {
#if LANE_BYTES > 16
  if (height >= MIN_PAIRED_ROWS && product->matrix.pairs_rows) {
    line_multiply_paired(height, product, panel, in, out, pace);
    return;
  }
#endif
  tile_multiply(height, 1, product, panel, in, out, pace);
}

INLINE void panel_multiply(int height, const Product *shared, const Real *panel, int first_row, Batch *batch) {
  const Product product = *shared;
  Pace          pace    = pace_take(batch);
  for (int outer = 0; outer < product.outer; outer++) {
    const Lanes *in   = batch_packs(batch, product.in.at + outer * product.in.outer);
    Lanes       *out  = batch_packs(batch, product.out.at + outer * product.out.outer + first_row * product.out.along);
    int          line = 0;
    for (; 2 * height <= MAX_SUMS && line + 2 <= product.inner; line += 2) {
      tile_multiply(height, 2, &product, panel, in + line * product.in.inner, out + line * product.out.inner, &pace);
    }
    for (; line < product.inner; line++) {
      line_multiply_alone(height, &product, panel, in + line * product.in.inner, out + line * product.out.inner, &pace);
    }
  }
  pace_return(pace);
}

#define PANEL_HEIGHTS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define PANEL_DEFINE(height)                                                                           \
  static void panel_##height(const Product *product, const Real *panel, int first_row, Batch *batch) { \
    panel_multiply(height, product, panel, first_row, batch);                                          \
  }
#define PANEL_NAME(height) panel_##height,

PANEL_HEIGHTS(PANEL_DEFINE)

static void product_apply(const Step *step, Batch *batch) {
  static void (*const panels[MAX_PANEL_ROWS])(const Product *, const Real *, int, Batch *) = {PANEL_HEIGHTS(PANEL_NAME)};
  const Matrix *matrix                                                                     = &step->product.matrix;
  for (int row = 0, height; row < matrix->rows; row += height) {
    height = panel_rows(matrix->rows - row);
    panels[height - 1](&step->product, (const Real *)matrix->panels + (ptrdiff_t)row * matrix->columns, row, batch);
  }
}
