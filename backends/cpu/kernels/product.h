// The kernel for matrices of any size: dense bases, tensor bases without a kernel of their own, and assembly.
#pragma once

#include "backends/cpu/kernels/lanes.h"

// Accumulators that fit the registers, beside the operands.
enum { MAX_SUMS = LANE_BYTES == 64 ? 24 : 12 };

// One panel times `width` lines, with every sum in a register.
INLINE void tile_multiply(int height, int width, const Product *product, const Real *panel, const Lanes *in, Lanes *out, Pace *pace) {
  const int       columns  = product->matrix.columns;
  const ptrdiff_t in_along = product->in.along, in_inner = product->in.inner, out_along = product->out.along,
                  out_inner = product->out.inner;
  Lanes sums[2][MAX_PANEL_ROWS];
  UNROLLED for (int w = 0; w < width; w++) { UNROLLED for (int r = 0; r < height; r++) sums[w][r] = panel[r] * in[w * in_inner]; }
  for (int n = 1; n < columns; n++) {
    in += in_along, panel += height;
    UNROLLED for (int r = 0; r < height; r++) { UNROLLED for (int w = 0; w < width; w++) sums[w][r] += panel[r] * in[w * in_inner]; }
    if (n % 4 == 0) pace_advance(pace, 2 * height * width);
  }
  if (product->adds) {
    UNROLLED for (int w = 0; w < width; w++) { UNROLLED for (int r = 0; r < height; r++) sums[w][r] += out[w * out_inner + r * out_along]; }
  }
  UNROLLED for (int w = 0; w < width; w++) { UNROLLED for (int r = 0; r < height; r++) out[w * out_inner + r * out_along] = sums[w][r]; }
  pace_advance(pace, height * width);
}

INLINE void panel_multiply(int height, const Product *shared, const Real *panel, int first_row, Batch *batch) {
  const Product product = *shared;
  Pace          pace    = batch->pace;
  for (int outer = 0; outer < product.outer; outer++) {
    const Lanes *in   = batch_packs(batch, product.in.at + outer * product.in.outer);
    Lanes       *out  = batch_packs(batch, product.out.at + outer * product.out.outer + first_row * product.out.along);
    int          line = 0;
    for (; 2 * height <= MAX_SUMS && line + 2 <= product.inner; line += 2) {
      tile_multiply(height, 2, &product, panel, in + line * product.in.inner, out + line * product.out.inner, &pace);
    }
    for (; line < product.inner; line++) {
      tile_multiply(height, 1, &product, panel, in + line * product.in.inner, out + line * product.out.inner, &pace);
    }
  }
  batch->pace = pace;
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

static void sum_apply(const Step *step, Batch *batch) {
  const Lanes *in  = batch_packs(batch, step->sum.in);
  Lanes       *out = batch_packs(batch, step->sum.out);
  for (int i = 0; i < step->sum.count; i++) out[i] += in[i];
}

static void scale_apply(const Step *step, Batch *batch) {
  const Scale scale = step->scale;
  Pace        pace  = batch->pace;
  for (int c = 0; c < scale.count; c++) {
    const Lanes *in    = batch_packs(batch, scale.in + c * scale.in_stride);
    const Lanes  first = *in;
    Lanes       *out   = batch_packs(batch, scale.out + c * scale.length);
    if (scale.factors) {
      const Real *factors = (const Real *)scale.factors + c * scale.factors_stride;
      for (int i = 0; i < scale.length; i++) out[i] = (scale.in_step ? in[i] : first) * factors[i];
    } else {
      for (int i = 0; i < scale.length; i++) out[i] = first;
    }
    pace_advance(&pace, (scale.length + 1) / 2);
  }
  batch->pace = pace;
}
