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
  Pace          pace  = pace_take(batch);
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
  pace_return(pace);
}

static void shift_apply(const Step *step, Batch *batch) {
  const Shift shift = step->shift;
  for (int c = 0; c < shift.count; c++) {
    Lanes      *packs = batch_packs(batch, shift.at + c * shift.length);
    const Lanes first = *packs;
    for (int i = 0; i < shift.length; i++) packs[i] -= first;
  }
}

// How far ahead compact data is prefetched: by elements, and by bytes beyond the next batch.
enum { CELLS_LEAD = 32, CORRECTIONS_LEAD = 128 };

// The numbers of a batch's elements, in one row of compact data.
INLINE Lanes cells_load(const CeedScalar *row, const Batch *batch) {
  const CeedScalar *cells = row + batch->index * LANES;
  CeedScalar        padded[LANES];
  Lanes             pack;
  if (batch->count < LANES) {
    for (int lane = 0; lane < LANES; lane++) padded[lane] = cells[lane < batch->count ? lane : batch->count - 1];
    cells = padded;
  }
  __builtin_prefetch(cells + CELLS_LEAD);
#ifdef KERNELS_ARE_NARROW
  half_narrow(cells, (Real *)&pack);
  half_narrow(cells + LANES / 2, (Real *)&pack + LANES / 2);
#else
  memcpy(&pack, cells, sizeof pack);
#endif
  return pack;
}

// Floats in place of doubles round the data anyway, and do without the corrections.
#ifdef KERNELS_ARE_NARROW
enum { CORRECTS = false };
#else
enum { CORRECTS = true };
#endif

static void expand_apply(const Step *step, Batch *batch) {
  const Expand        expand     = step->expand;
  const CompactArrays arrays     = *expand.arrays;
  const size_t        row_bytes  = compact_row_bytes(expand.num_elem, expand.num_points);
  const ptrdiff_t     step_bytes = expand.scan_lanes, element = batch->index * LANES, lane = element & (step_bytes - 1);
  const ptrdiff_t     first_correction = (element - lane) * expand.num_points + expand.first * step_bytes + lane;
  Pace                pace             = pace_take(batch);
  for (int c = 0; c < expand.num_comp; c++) {
    const StoredComponent component = expand.form->components[c];
    if (component.kind != STORED_BY_CELL) continue;
    const Lanes       cell    = cells_load(arrays.cells + (size_t)component.row * expand.num_elem, batch);
    const CeedScalar *pattern = arrays.patterns + (size_t)component.pattern * expand.num_points + expand.first;
    Lanes            *out     = batch_packs(batch, expand.at + c * expand.length);
    if (CORRECTS && component.is_inexact) {
      const int8_t *corrections = arrays.corrections + component.row * row_bytes + first_correction;
      const int8_t *later       = corrections + expand.num_points * step_bytes + CORRECTIONS_LEAD;
      for (int i = 0; i < expand.length * step_bytes; i += CACHE_LINE) __builtin_prefetch(later + i, 0, 2);
      for (int i = 0; i < expand.length; i++) out[i] = (Lanes)((Bits)(cell * (Real)pattern[i]) + bytes_widen(corrections + i * step_bytes));
    } else {
      for (int i = 0; i < expand.length; i++) out[i] = cell * (Real)pattern[i];
    }
    pace_advance(&pace, (expand.length + 1) / 2);
  }
  pace_return(pace);
}
