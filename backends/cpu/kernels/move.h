// Kernels that move a batch between L-vectors and the workspace, and orient it.
#pragma once

#include "backends/cpu/kernels/exchange.h"

// The loops here are short of integer registers, so each has a small function to itself.
#define APART static __attribute__((noinline))

INLINE const Real *batch_input(const Batch *batch, int vector) { return batch->in[vector]; }
INLINE Real       *batch_output(const Batch *batch, int vector) { return batch->out[vector]; }

INLINE void run_load(const Real *const rows[LANES], int length, Lanes values[MAX_RUN]) {
  if (length == 1)
    values[0] = single_load(rows, 0);
  else
    quad_load(rows, length, values);
}

INLINE void run_gather(const Real *const rows[LANES], const Run *run, int length, Lanes *work) {
  Lanes values[MAX_RUN];
  run_load(rows, length, values);
  UNROLLED for (int k = 0; k < length; k++) work[run->packs[k]] = values[k];
}

INLINE void run_scatter(Real *const rows[LANES], const Run *run, int length, const Lanes *work, bool adds) {
  if (length == 4) {
    quad_put(rows, (const Lanes[]){work[run->packs[0]], work[run->packs[1]], work[run->packs[2]], work[run->packs[3]]}, adds);
    return;
  }
  if (length & 2) pair_put(rows, 0, &work[run->packs[0]], &work[run->packs[1]], adds);
  if (length & 1) single_put(rows, length - 1, &work[run->packs[length - 1]], adds);
}

INLINE void scalar_put(Real *to, Real value, bool adds, bool is_atomic) {
  if (!adds || !is_atomic) {
    *to = adds ? *to + value : value;
    return;
  }
  Real old, sum;
  __atomic_load(to, &old, __ATOMIC_RELAXED);
  do sum = old + value;
  while (!__atomic_compare_exchange(to, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

INLINE CeedSize lane_element(const Batch *batch, int lane) {
  return batch->index * LANES + (lane < batch->count ? lane : batch->count - 1);
}

INLINE const CeedInt *move_table(const Move *move, const Batch *batch) { return move->table + batch->index * move->num_columns * LANES; }

// The runs of one length, through offsets.
INLINE const Run *runs_move(int length, bool scatters, const Move *move, const Run *run, Batch *batch) {
  Real          *vector = scatters ? batch_output(batch, move->vector) : (Real *)batch_input(batch, move->vector);
  const CeedInt *table  = move_table(move, batch);
  Lanes         *work   = batch_packs(batch, 0);
  Pace           pace   = pace_take(batch);
  for (const Run *end = run + move->counts[length - 1]; run < end; run++) {
    const CeedInt *offsets = table + (ptrdiff_t)run->column * LANES;
    Real          *first   = vector + run->shift, *rows[LANES];
    __asm__("" : "+r"(first));  // keeps the offsets as index registers
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + offsets[lane];
    if (scatters)
      run_scatter(rows, run, length, work, true);
    else
      run_gather((const Real *const *)rows, run, length, work);
    pace_advance(&pace, scatters ? 8 : 6);
  }
  pace_return(pace);
  return run;
}

INLINE void offsets_move(bool scatters, const Move *move, Batch *batch) {
  const Run *run = move->runs;
  if (move->counts[3]) run = runs_move(4, scatters, move, run, batch);
  if (move->counts[2]) run = runs_move(3, scatters, move, run, batch);
  if (move->counts[1]) run = runs_move(2, scatters, move, run, batch);
  runs_move(1, scatters, move, run, batch);
}

APART void offsets_gather(const Move *move, Batch *batch) { offsets_move(false, move, batch); }
APART void offsets_scatter(const Move *move, Batch *batch) { offsets_move(true, move, batch); }

APART void strides_gather(const Move *move, Batch *batch) {
  for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {
    const Real *first                                            = batch_input(batch, move->vector) + run->shift, *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + lane_element(batch, lane) * move->elem_stride;
    if (run->length == 4)
      run_gather(rows, run, 4, batch_packs(batch, 0));
    else
      for (int k = 0; k < run->length; k++) *batch_packs(batch, run->packs[k]) = single_load(rows, k);
    pace_step(batch, 6);
  }
}

static void move_gather(const Step *step, Batch *batch) { (step->move.table ? offsets_gather : strides_gather)(&step->move, batch); }

// Handles ghosts, strides, spare lanes and atomic sums.
APART void careful_scatter(const Move *move, Batch *batch) {
  const CeedInt *table = move->table ? move_table(move, batch) : NULL;
  const Lanes   *work  = batch_packs(batch, 0);
  const bool     adds = !batch->stores[move->vector], is_scalar = batch->count < LANES || batch->is_atomic;
  for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {
    Real *first = batch_output(batch, move->vector) + run->shift, *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
      rows[lane] = first + (table ? table[run->column * LANES + lane] : lane_element(batch, lane) * move->elem_stride);
    }
    for (unsigned left = table && batch->masks ? *batch->masks++ : 0; left; left &= left - 1) {
      rows[__builtin_ctz(left)] = batch->ghosts;
      batch->ghosts             = (Real *)batch->ghosts + run->length;
    }
    if (!is_scalar && run->length == 4) {
      run_scatter(rows, run, 4, work, adds);
    } else if (!is_scalar && run->length == 3) {
      run_scatter(rows, run, 3, work, adds);
    } else {
      for (int k = 0; k < run->length; k++) {
        if (!is_scalar) single_put(rows, k, &work[run->packs[k]], adds);
        for (int lane = 0; is_scalar && lane < batch->count; lane++)
          scalar_put(rows[lane] + k, work[run->packs[k]][lane], adds, batch->is_atomic);
      }
    }
    pace_step(batch, 8);
  }
}

static void move_scatter(const Step *step, Batch *batch) {
  const bool is_plain = step->move.table && !batch->masks && batch->count == LANES && !batch->is_atomic;
  (is_plain ? offsets_scatter : careful_scatter)(&step->move, batch);
}

static void ghosts_add(const GhostRun *ghosts, CeedSize count, const void *values, void *const *out) {
  for (const GhostRun *ghost = ghosts; ghost < ghosts + count; ghost++) {
    const Real *from = (const Real *)values + ghost->value;
    Real       *to   = (Real *)out[ghost->vector] + ghost->entry;
    UNROLLED for (int i = 0; i < MAX_RUN; i++) {
      if (i == ghost->length) break;
      to[i] += from[i];
    }
  }
}

// The rows of a full batch. Hiding `first` stops the compiler from keeping a pointer for each lane across the loop.
INLINE void rows_locate(const Real *first, CeedSize spacing, Real *rows[LANES]) {
  __asm__("" : "+r"(first));
  UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = (Real *)first + lane * spacing;
}

// Handles spare lanes and atomic sums.
APART void stripes_scatter_carefully(const Stripes *block, Batch *batch) {
  for (int lane = 0; lane < batch->count; lane++) {
    const Real *value = (const Real *)batch_packs(batch, block->at) + lane;
    for (int stripe = 0; stripe < block->count; stripe++) {
      Real *to = batch_output(batch, block->vector) + block->shift + lane_element(batch, lane) * block->elem_stride +
                 stripe * block->stripe_stride;
      for (int i = 0; i < block->length; i++, value += LANES) scalar_put(to + i, *value, !batch->stores[block->vector], batch->is_atomic);
    }
  }
}

// Handles spare lanes.
APART void stripes_gather_carefully(const Stripes *block, Batch *batch) {
  Lanes *work = batch_packs(batch, block->at);
  for (int stripe = 0; stripe < block->count; stripe++, work += block->length) {
    const Real *first = batch_input(batch, block->vector) + block->shift + stripe * block->stripe_stride, *rows[LANES];
    int         i     = 0;
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = first + lane_element(batch, lane) * block->elem_stride;
    for (; i + 4 <= block->length; i += 4) {
      quad_load(rows, 4, work + i);
      UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] += 4;
    }
    for (int k = 0; i + k < block->length; k++) work[i + k] = single_load(rows, k);
  }
}

INLINE void stripes_run_gather(const Real *first, CeedSize spacing, int length, Lanes *work) {
  Real *rows[LANES];
  Lanes values[MAX_RUN];
  rows_locate(first, spacing, rows);
  run_load((const Real *const *)rows, length, values);
  UNROLLED for (int k = 0; k < length; k++) work[k] = values[k];
}

INLINE void stripes_gather_with(int tail, const Stripes *block, Batch *batch) {
  const CeedSize spacing = block->elem_stride, gap = block->stripe_stride - block->length;
  const Real    *from = batch_input(batch, block->vector) + block->shift + batch->index * LANES * spacing;
  Lanes         *work = batch_packs(batch, block->at);
  Pace           pace = pace_take(batch);
  for (int row = 0; row < block->count; row++, from += tail + gap, work += tail) {
    for (const Lanes *end = work + (block->length - tail); work < end; from += 4, work += 4) {
      stripes_run_gather(from, spacing, 4, work);
      pace_advance(&pace, 3);
    }
    if (tail) stripes_run_gather(from, spacing, tail, work);
  }
  pace_return(pace);
}

static void stripes_gather(const Step *step, Batch *batch) {
  const int tail = step->stripes.length % 4;
  if (batch->count < LANES)
    stripes_gather_carefully(&step->stripes, batch);
  else if (tail == 0)
    stripes_gather_with(0, &step->stripes, batch);
  else if (tail == 1)
    stripes_gather_with(1, &step->stripes, batch);
  else if (tail == 2)
    stripes_gather_with(2, &step->stripes, batch);
  else
    stripes_gather_with(3, &step->stripes, batch);
}

INLINE void stripes_scatter_with(bool adds, const Stripes *block, Batch *batch) {
  const CeedSize spacing = block->elem_stride;
  const int      length  = block->length;
  const Lanes   *work    = batch_packs(batch, block->at);
  Pace           pace    = pace_take(batch);
  for (int row = 0; row < block->count; row++, work += length) {
    Real *to = batch_output(batch, block->vector) + block->shift + batch->index * LANES * spacing + row * block->stripe_stride,
         *rows[LANES];
    int i = 0;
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
  pace_return(pace);
}

static void stripes_scatter(const Step *step, Batch *batch) {
  const bool adds = !batch->stores[step->stripes.vector];
  if (batch->count < LANES || (adds && batch->is_atomic))
    stripes_scatter_carefully(&step->stripes, batch);
  else if (adds)
    stripes_scatter_with(true, &step->stripes, batch);
  else
    stripes_scatter_with(false, &step->stripes, batch);
}

static void orienting_apply(const Step *step, Batch *batch) {
  const Orienting orienting = step->orienting;
  const int8_t   *factors   = orienting.factors + batch->index * orienting.num_terms * LANES;
  Pace            pace      = pace_take(batch);
  for (int column = 0; column < orienting.count; column++) {
    const Lanes *in  = batch_packs(batch, orienting.in + column * orienting.column_stride);
    Lanes       *out = batch_packs(batch, orienting.out + column * orienting.column_stride);
    for (int t = 0; t < orienting.num_nodes; t++) {
      const int at = orienting.terms[t].row * orienting.node_stride;
      out[at]      = factors_load(factors + t * LANES) * in[at];
    }
    for (int t = orienting.num_nodes; t < orienting.num_terms; t++) {
      const Term term = orienting.terms[t];
      const int  to = orienting.transposes ? term.column : term.row, from = orienting.transposes ? term.row : term.column;
      out[to * orienting.node_stride] += factors_load(factors + t * LANES) * in[from * orienting.node_stride];
    }
    pace_advance(&pace, orienting.num_nodes);
  }
  pace_return(pace);
}
