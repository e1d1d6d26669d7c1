// Kernels that move a batch between L-vectors and the workspace, and orient it.
#pragma once

#include "backends/cpu/kernels/lanes.h"

// The loops here are short of integer registers, so each has a small function to itself.
#define APART static __attribute__((noinline))

INLINE void run_load(const CeedScalar *const rows[LANES], int length, Lanes values[MAX_RUN]) {
  if (length == 1)
    values[0] = single_load(rows, 0);
  else
    quad_load(rows, length, values);
}

INLINE void run_gather(const CeedScalar *const rows[LANES], const Run *run, int length, Lanes *work) {
  Lanes values[MAX_RUN];
  run_load(rows, length, values);
  UNROLLED for (int k = 0; k < length; k++) work[run->slots[k]] = values[k];
}

INLINE void run_scatter(CeedScalar *const rows[LANES], const Run *run, int length, const Lanes *work, bool adds) {
  if (length == 4) {
    quad_put(rows, (const Lanes[]){work[run->slots[0]], work[run->slots[1]], work[run->slots[2]], work[run->slots[3]]}, adds);
    return;
  }
  if (length & 2) pair_put(rows, 0, &work[run->slots[0]], &work[run->slots[1]], adds);
  if (length & 1) single_put(rows, length - 1, &work[run->slots[length - 1]], adds);
}

INLINE void scalar_put(CeedScalar *to, CeedScalar value, bool adds, bool is_atomic) {
  if (!adds || !is_atomic) {
    *to = adds ? *to + value : value;
    return;
  }
  CeedScalar old, sum;
  __atomic_load(to, &old, __ATOMIC_RELAXED);
  do sum = old + value;
  while (!__atomic_compare_exchange(to, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

INLINE CeedSize lane_element(const Batch *batch, int lane) {
  return batch->index * LANES + (lane < batch->count ? lane : batch->count - 1);
}

INLINE const CeedInt *transfer_table(const Transfer *transfer, const Batch *batch) {
  return transfer->table + batch->index * transfer->num_columns * LANES;
}

// The runs of one length, through offsets.
INLINE const Run *runs_move(int length, bool scatters, const Transfer *transfer, const Run *run, Batch *batch) {
  CeedScalar    *vector = scatters ? batch->out[transfer->vector] : (CeedScalar *)batch->in[transfer->vector];
  const CeedInt *table  = transfer_table(transfer, batch);
  Lanes         *work   = batch_slots(batch, 0);
  Pace           pace   = batch->pace;
  for (const Run *end = run + transfer->counts[length - 1]; run < end; run++) {
    const CeedInt *offsets = table + (ptrdiff_t)run->column * LANES;
    CeedScalar    *first   = vector + run->shift, *rows[LANES];
    __asm__("" : "+r"(first));  // keeps the offsets as index registers
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + offsets[lane];
    if (scatters)
      run_scatter(rows, run, length, work, true);
    else
      run_gather((const CeedScalar *const *)rows, run, length, work);
    pace_advance(&pace, scatters ? 8 : 6);
  }
  batch->pace = pace;
  return run;
}

INLINE void offsets_move(bool scatters, const Transfer *transfer, Batch *batch) {
  const Run *run = transfer->runs;
  if (transfer->counts[3]) run = runs_move(4, scatters, transfer, run, batch);
  if (transfer->counts[2]) run = runs_move(3, scatters, transfer, run, batch);
  if (transfer->counts[1]) run = runs_move(2, scatters, transfer, run, batch);
  runs_move(1, scatters, transfer, run, batch);
}

APART void offsets_gather(const Transfer *transfer, Batch *batch) { offsets_move(false, transfer, batch); }
APART void offsets_scatter(const Transfer *transfer, Batch *batch) { offsets_move(true, transfer, batch); }

APART void strides_gather(const Transfer *transfer, Batch *batch) {
  for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
    const CeedScalar *first                                      = batch->in[transfer->vector] + run->shift, *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + lane_element(batch, lane) * transfer->elem_stride;
    if (run->length == 4)
      run_gather(rows, run, 4, batch_slots(batch, 0));
    else
      for (int k = 0; k < run->length; k++) *batch_slots(batch, run->slots[k]) = single_load(rows, k);
    pace_advance(&batch->pace, 6);
  }
}

static void transfer_gather(const Step *step, Batch *batch) {
  (step->transfer.table ? offsets_gather : strides_gather)(&step->transfer, batch);
}

// Handles seams, strides, spare lanes and atomic sums.
APART void careful_scatter(const Transfer *transfer, Batch *batch) {
  const CeedInt *table = transfer->table ? transfer_table(transfer, batch) : NULL;
  const Lanes   *work  = batch_slots(batch, 0);
  const bool     adds = !batch->stores[transfer->vector], is_scalar = batch->count < LANES || batch->is_atomic;
  for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
    CeedScalar *first = batch->out[transfer->vector] + run->shift, *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
      rows[lane] = first + (table ? table[run->column * LANES + lane] : lane_element(batch, lane) * transfer->elem_stride);
    }
    for (unsigned left = table && batch->masks ? *batch->masks++ : 0; left; left &= left - 1, batch->ghosts += run->length) {
      rows[__builtin_ctz(left)] = batch->ghosts;
    }
    if (!is_scalar && run->length == 4) {
      run_scatter(rows, run, 4, work, adds);
    } else if (!is_scalar && run->length == 3) {
      run_scatter(rows, run, 3, work, adds);
    } else {
      for (int k = 0; k < run->length; k++) {
        if (!is_scalar) single_put(rows, k, &work[run->slots[k]], adds);
        for (int lane = 0; is_scalar && lane < batch->count; lane++)
          scalar_put(rows[lane] + k, work[run->slots[k]][lane], adds, batch->is_atomic);
      }
    }
    pace_advance(&batch->pace, 8);
  }
}

static void transfer_scatter(const Step *step, Batch *batch) {
  const bool is_plain = step->transfer.table && !batch->masks && batch->count == LANES && !batch->is_atomic;
  (is_plain ? offsets_scatter : careful_scatter)(&step->transfer, batch);
}

// The rows of a full batch. Hiding `first` stops the compiler from keeping a pointer for each lane across the loop.
INLINE void rows_locate(const CeedScalar *first, CeedSize spacing, CeedScalar *rows[LANES]) {
  __asm__("" : "+r"(first));
  UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = (CeedScalar *)first + lane * spacing;
}

// Handles spare lanes and atomic sums.
APART void rows_move_carefully(const Rows *block, bool scatters, Batch *batch) {
  for (int lane = 0; lane < (scatters ? batch->count : LANES); lane++) {
    CeedScalar *value = (CeedScalar *)batch_slots(batch, block->at) + lane;
    for (int row = 0; row < block->count; row++) {
      const CeedSize first = block->shift + lane_element(batch, lane) * block->elem_stride + row * block->row_stride;
      for (CeedSize i = first; i < first + block->length; i++, value += LANES) {
        if (scatters)
          scalar_put(&batch->out[block->vector][i], *value, !batch->stores[block->vector], batch->is_atomic);
        else
          *value = batch->in[block->vector][i];
      }
    }
  }
}

INLINE void rows_run_gather(const CeedScalar *first, CeedSize spacing, int length, Lanes *work) {
  CeedScalar *rows[LANES];
  Lanes       values[MAX_RUN];
  rows_locate(first, spacing, rows);
  run_load((const CeedScalar *const *)rows, length, values);
  UNROLLED for (int k = 0; k < length; k++) work[k] = values[k];
}

INLINE void rows_gather_with(int tail, const Rows *block, Batch *batch) {
  const CeedSize    spacing = block->elem_stride, gap = block->row_stride - block->length;
  const CeedScalar *from = batch->in[block->vector] + block->shift + batch->index * LANES * spacing;
  Lanes            *work = batch_slots(batch, block->at);
  Pace              pace = batch->pace;
  for (int row = 0; row < block->count; row++, from += tail + gap, work += tail) {
    for (const Lanes *end = work + (block->length - tail); work < end; from += 4, work += 4) {
      rows_run_gather(from, spacing, 4, work);
      pace_advance(&pace, 3);
    }
    if (tail) rows_run_gather(from, spacing, tail, work);
  }
  batch->pace = pace;
}

static void rows_gather(const Step *step, Batch *batch) {
  const int tail = step->rows.length % 4;
  if (batch->count < LANES)
    rows_move_carefully(&step->rows, false, batch);
  else if (tail == 0)
    rows_gather_with(0, &step->rows, batch);
  else if (tail == 1)
    rows_gather_with(1, &step->rows, batch);
  else if (tail == 2)
    rows_gather_with(2, &step->rows, batch);
  else
    rows_gather_with(3, &step->rows, batch);
}

INLINE void rows_scatter_with(bool adds, const Rows *block, Batch *batch) {
  const CeedSize spacing = block->elem_stride;
  const int      length  = block->length;
  const Lanes   *work    = batch_slots(batch, block->at);
  Pace           pace    = batch->pace;
  for (int row = 0; row < block->count; row++, work += length) {
    CeedScalar *to = batch->out[block->vector] + block->shift + batch->index * LANES * spacing + row * block->row_stride, *rows[LANES];
    int         i  = 0;
    for (; i + 4 <= length; i += 4) {
      rows_locate(to + i, spacing, rows);
      quad_put(rows, work + i, adds);
      pace_advance(&pace, 8);
    }
    for (; i < length; i++) {
      rows_locate(to + i, spacing, rows);
      single_put(rows, 0, work + i, adds);
    }
  }
  batch->pace = pace;
}

static void rows_scatter(const Step *step, Batch *batch) {
  const bool adds = !batch->stores[step->rows.vector];
  if (batch->count < LANES || (adds && batch->is_atomic))
    rows_move_carefully(&step->rows, true, batch);
  else if (adds)
    rows_scatter_with(true, &step->rows, batch);
  else
    rows_scatter_with(false, &step->rows, batch);
}

static void turn_apply(const Step *step, Batch *batch) {
  const Turn    turn    = step->turn;
  const int8_t *factors = turn.factors + batch->index * turn.num_terms * LANES;
  Pace          pace    = batch->pace;
  for (int column = 0; column < turn.count; column++) {
    const Lanes *in  = batch_slots(batch, turn.in + column * turn.column_stride);
    Lanes       *out = batch_slots(batch, turn.out + column * turn.column_stride);
    for (int n = 0; n < turn.num_nodes; n++) out[n * turn.node_stride] = factors_load(factors + n * LANES) * in[n * turn.node_stride];
    for (int t = turn.num_nodes; t < turn.num_terms; t++) {
      const Term term = turn.terms[t];
      const int  to = turn.transposes ? term.column : term.row, from = turn.transposes ? term.row : term.column;
      out[to * turn.node_stride] += factors_load(factors + t * LANES) * in[from * turn.node_stride];
    }
    pace_advance(&pace, turn.num_nodes);
  }
  batch->pace = pace;
}
