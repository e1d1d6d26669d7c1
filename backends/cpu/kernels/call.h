// The kernel that calls the QFunction.
#pragma once

#include "backends/cpu/kernels/exchange.h"

static void call_in_place(const Step *step, Batch *batch) {
  const Call     *call   = &step->call;
  const Argument *inputs = call->arguments, *outputs = inputs + call->num_inputs;
  for (int i = 0; i < call->num_inputs; i++) batch->qfunction_in[i] = (const CeedScalar *)batch_packs(batch, inputs[i].at);
  for (int i = 0; i < call->num_outputs; i++) batch->qfunction_out[i] = (CeedScalar *)batch_packs(batch, outputs[i].at);
  batch->status = batch->function(batch->context, call->call_points * LANES, batch->qfunction_in, batch->qfunction_out);
}

#ifdef KERNELS_ARE_NARROW
// Converts the points of one call, from `first` on, between a field's packs and the QFunction's array.
INLINE void argument_convert(bool widens, const Call *call, Argument argument, int first, CeedScalar *wide, Batch *batch) {
  const int count = call->call_points, stride = call->slab_points;
  Lanes    *packs = batch_packs(batch, argument.at + first);
  Pace      pace  = pace_take(batch);
  for (int j = 0; j < argument.size; j++, packs += stride) {
    for (int i = 0; i < count; i++, wide += LANES) {
      UNROLLED for (int lane = 0; lane < LANES; lane += LANES / 2) {
        if (widens)
          half_widen((const Real *)&packs[i] + lane, wide + lane);
        else
          half_narrow(wide + lane, (Real *)&packs[i] + lane);
      }
    }
    pace_advance(&pace, 2 * count);
  }
  pace_return(pace);
}

static void call_converting(const Step *step, Batch *batch) {
  const Call     *call   = &step->call;
  const Argument *inputs = call->arguments, *outputs = inputs + call->num_inputs;
  const int       count   = call->call_points * LANES;
  CeedScalar     *staging = (CeedScalar *)batch_packs(batch, call->staging);
  for (int i = 0; i < call->num_inputs; staging += inputs[i++].size * count) batch->qfunction_in[i] = staging;
  for (int i = 0; i < call->num_outputs; staging += outputs[i++].size * count) batch->qfunction_out[i] = staging;
  for (int first = 0; first < call->slab_points && !batch->status; first += call->call_points) {
    for (int i = 0; i < call->num_inputs; i++) {
      const bool is_staged = inputs[i].is_uniform && (first > 0 || call->follows_call);
      if (!is_staged) argument_convert(true, call, inputs[i], first, (CeedScalar *)batch->qfunction_in[i], batch);
    }
    batch->status = batch->function(batch->context, count, batch->qfunction_in, batch->qfunction_out);
    for (int i = 0; i < call->num_outputs; i++) argument_convert(false, call, outputs[i], first, batch->qfunction_out[i], batch);
  }
}

static void call_apply(const Step *step, Batch *batch) { (step->call.converts ? call_converting : call_in_place)(step, batch); }
#else
static void call_apply(const Step *step, Batch *batch) { call_in_place(step, batch); }
#endif
