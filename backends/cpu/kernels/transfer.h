// Kernels that move a batch between L-vectors and the workspace, and orient it.
#pragma once

#include "backends/cpu/kernels/lanes.h"

// The slot of a run's entry i, which is i itself if there is no list.
INLINE int slot_find(const int *slots, int i) { return slots ? slots[i] : i; }

INLINE void quad_gather(const CeedScalar *const rows[LANES], int i, int count, const int *slots, Lanes *work) {
  Lanes quad[4];
  quad_load(rows, i, count, quad);
  UNROLLED for (int k = 0; k < count; k++) work[slot_find(slots, i + k)] = quad[k];
}

INLINE void run_gather(const CeedScalar *const rows[LANES], int length, const int *slots, Lanes *work, Pace *pace) {
  int i = 0;
  for (; i + 4 <= length; i += 4) {
    quad_gather(rows, i, 4, slots, work);
    pace_advance(pace, 6);
  }
  if (i == length) return;
  if (length - i == 3)
    quad_gather(rows, i, 3, slots, work);
  else if (length - i == 2)
    quad_gather(rows, i, 2, slots, work);
  else
    work[slot_find(slots, i)] = single_load(rows, i);
  pace_advance(pace, 6);
}

INLINE void run_scatter(CeedScalar *const rows[LANES], int length, const int *slots, const Lanes *work, bool adds, Pace *pace) {
  int i = 0;
  for (; i + 4 <= length; i += 4) {
    Lanes quad[4];
    UNROLLED for (int k = 0; k < 4; k++) quad[k] = work[slot_find(slots, i + k)];
    quad_put(rows, i, quad, adds);
    pace_advance(pace, 8);
  }
  if (i == length) return;
  if (length & 2) pair_put(rows, i, &work[slot_find(slots, i)], &work[slot_find(slots, i + 1)], adds);
  if (length & 1) single_put(rows, length - 1, &work[slot_find(slots, length - 1)], adds);
  pace_advance(pace, 8);
}

// One lane of a run, for a batch with spare lanes or one whose output other threads may be adding to.
static void lane_scatter(CeedScalar *row, int length, const int *slots, const Lanes *work, int lane, bool adds, bool is_atomic) {
  for (int i = 0; i < length; i++) {
    const CeedScalar value = work[slot_find(slots, i)][lane];
    if (!adds) {
      row[i] = value;
    } else if (is_atomic) {
      CeedScalar old, sum;
      __atomic_load(&row[i], &old, __ATOMIC_RELAXED);
      do sum = old + value;
      while (!__atomic_compare_exchange(&row[i], &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    } else {
      row[i] += value;
    }
  }
}

INLINE CeedSize lane_element(const Batch *batch, int lane) {
  return batch->index * LANES + (lane < batch->count ? lane : batch->count - 1);
}

INLINE const CeedInt *transfer_table(const Transfer *transfer, const Batch *batch) {
  return transfer->table + batch->index * transfer->num_columns * LANES;
}

static CeedSize run_position(const Transfer *transfer, const Run *run, const Batch *batch, int lane) {
  if (!transfer->table) return run->shift + lane_element(batch, lane) * transfer->elem_stride;
  return run->shift + transfer_table(transfer, batch)[run->column * LANES + lane];
}

static void transfer_gather_strided(const Transfer *transfer, Batch *batch) {
  const int *slots = transfer->slots;
  for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; slots += run++->length) {
    const CeedScalar *rows[LANES];
    for (int lane = 0; lane < LANES; lane++) rows[lane] = batch->in[transfer->vector] + run_position(transfer, run, batch, lane);
    run_gather(rows, run->length, slots, batch_slots(batch, transfer->at), &batch->pace);
  }
}

static void transfer_gather(const Step *step, Batch *batch) {
  const Transfer transfer = step->transfer;
  if (!transfer.table) {
    transfer_gather_strided(&transfer, batch);
    return;
  }
  const CeedScalar *in    = batch->in[transfer.vector], *rows[LANES];
  const CeedInt    *table = transfer_table(&transfer, batch);
  const int        *slots = transfer.slots;
  const Run        *run   = transfer.runs;
  Lanes            *work  = batch_slots(batch, transfer.at);
  Pace              pace  = batch->pace;
  for (; run < transfer.runs + transfer.num_singles; run++) {
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = in + run->shift + table[run->column * LANES + lane];
    work[*slots++]                                               = single_load(rows, 0);
    pace_advance(&pace, 4);
  }
  for (; run < transfer.runs + transfer.num_runs; slots += run++->length) {
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = in + run->shift + table[run->column * LANES + lane];
    run_gather(rows, run->length, slots, work, &pace);
  }
  batch->pace = pace;
}

// Handles seams, spare lanes, atomic sums and strides.
static void transfer_scatter_carefully(const Transfer *transfer, Batch *batch) {
  const Lanes *work  = batch_slots(batch, transfer->at);
  const int   *slots = transfer->slots;
  const bool   adds  = !batch->stores[transfer->vector];
  for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; slots += run++->length) {
    const LaneMask mask = batch->masks && transfer->table ? *batch->masks++ : 0;
    CeedScalar    *rows[LANES];
    for (int lane = 0; lane < LANES; lane++) rows[lane] = batch->out[transfer->vector] + run_position(transfer, run, batch, lane);
    for (unsigned left = mask; left; left &= left - 1, batch->ghosts += run->length) rows[__builtin_ctz(left)] = batch->ghosts;
    if (batch->count == LANES && !batch->is_atomic) {
      run_scatter(rows, run->length, slots, work, adds, &batch->pace);
    } else {
      for (int lane = 0; lane < batch->count; lane++) lane_scatter(rows[lane], run->length, slots, work, lane, adds, batch->is_atomic);
    }
  }
}

static void transfer_scatter(const Step *step, Batch *batch) {
  const Transfer transfer = step->transfer;
  if (!transfer.table || batch->masks || batch->count < LANES || batch->is_atomic) {
    transfer_scatter_carefully(&transfer, batch);
    return;
  }
  CeedScalar    *out   = batch->out[transfer.vector], *rows[LANES];
  const CeedInt *table = transfer_table(&transfer, batch);
  const int     *slots = transfer.slots;
  const Run     *run   = transfer.runs;
  const Lanes   *work  = batch_slots(batch, transfer.at);
  Pace           pace  = batch->pace;
  for (; run < transfer.runs + transfer.num_singles; run++) {
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = out + run->shift + table[run->column * LANES + lane];
    single_put(rows, 0, &work[*slots++], true);
    pace_advance(&pace, 5);
  }
  for (; run < transfer.runs + transfer.num_runs; slots += run++->length) {
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = out + run->shift + table[run->column * LANES + lane];
    run_scatter(rows, run->length, slots, work, true, &pace);
  }
  batch->pace = pace;
}

static void rows_gather(const Step *step, Batch *batch) {
  const Rows        block = step->rows;
  const CeedScalar *rows[LANES];
  Lanes            *work = batch_slots(batch, block.at);
  Pace              pace = batch->pace;
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    rows[lane] = batch->in[block.vector] + block.shift + lane_element(batch, lane) * block.elem_stride;
  }
  for (int row = 1;; row++, work += block.length) {
    run_gather(rows, block.length, NULL, work, &pace);
    if (row == block.count) break;
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] += block.row_stride;
  }
  batch->pace = pace;
}

static void rows_scatter(const Step *step, Batch *batch) {
  const Rows   block = step->rows;
  const bool   adds  = !batch->stores[block.vector];
  const Lanes *work  = batch_slots(batch, block.at);
  Pace         pace  = batch->pace;
  for (int row = 0; row < block.count; row++, work += block.length) {
    CeedScalar *first = batch->out[block.vector] + block.shift + row * block.row_stride, *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + lane_element(batch, lane) * block.elem_stride;
    if (batch->count < LANES || (adds && batch->is_atomic)) {
      for (int lane = 0; lane < batch->count; lane++) lane_scatter(rows[lane], block.length, NULL, work, lane, adds, batch->is_atomic);
    } else if (adds) {
      run_scatter(rows, block.length, NULL, work, true, &pace);
    } else {
      run_scatter(rows, block.length, NULL, work, false, &pace);
    }
  }
  batch->pace = pace;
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
