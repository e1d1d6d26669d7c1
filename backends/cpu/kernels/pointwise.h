// The kernels that work on each pack by itself.
#pragma once

#include "backends/cpu/kernels/exchange.h"

static void sum_apply(const Step *step, Batch *batch) {
  const Lanes *in  = batch_packs(batch, step->sum.in);
  Lanes       *out = batch_packs(batch, step->sum.out);
  for (int i = 0; i < step->sum.count; i++) out[i] += in[i];
}

static void scale_apply(const Step *step, Batch *batch) {
  const Scaling scale = step->scale;
  Pace          pace  = batch->pace;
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

static void shift_apply(const Step *step, Batch *batch) {
  const Shift shift = step->shift;
  for (int c = 0; c < shift.count; c++) {
    Lanes      *packs = batch_packs(batch, shift.at + c * shift.length);
    const Lanes first = *packs;
    for (int i = 0; i < shift.length; i++) packs[i] -= first;
  }
}

// The numbers of a batch's elements, in one row of compact data.
INLINE Lanes cells_load(const CeedScalar *row, const Batch *batch) {
  const CeedScalar *cells = row + batch->index * LANES;
  Lanes             pack  = {0};
  if (batch->count == LANES) {
    UNROLLED for (int lane = 0; lane < LANES; lane++) pack[lane] = (Real)cells[lane];
  } else {
    for (int lane = 0; lane < LANES; lane++) pack[lane] = (Real)cells[lane < batch->count ? lane : batch->count - 1];
  }
  return pack;
}

// Floats in place of doubles round the data anyway, and do without the corrections.
#ifdef KERNELS_ARE_NARROW
enum { CORRECTS = false };
#else
enum { CORRECTS = true };
#endif

static void expand_apply(const Step *step, Batch *batch) {
  const Expand        expand    = step->expand;
  const CompactArrays arrays    = *expand.arrays;
  const size_t        row_bytes = compact_row_bytes(expand.num_elem, expand.num_points);
  Pace                pace      = batch->pace;
  for (int c = 0; c < expand.num_comp; c++) {
    const StoredComponent component = expand.form->components[c];
    if (component.kind != STORED_BY_CELL) continue;
    const Lanes       cell    = cells_load(arrays.cells + (size_t)component.row * expand.num_elem, batch);
    const CeedScalar *pattern = arrays.patterns + (size_t)component.pattern * expand.num_points + expand.first;
    Lanes            *out     = batch_packs(batch, expand.at + c * expand.length);
    if (CORRECTS && component.is_inexact) {
      const int8_t *corrections =
          arrays.corrections + component.row * row_bytes + (batch->index * expand.num_points + expand.first) * LANES;
      for (int i = 0; i < expand.length; i++) out[i] = (Lanes)((Bits)(cell * (Real)pattern[i]) + bytes_widen(corrections + i * LANES));
    } else {
      for (int i = 0; i < expand.length; i++) out[i] = cell * (Real)pattern[i];
    }
    pace_advance(&pace, (expand.length + 1) / 2);
  }
  batch->pace = pace;
}
