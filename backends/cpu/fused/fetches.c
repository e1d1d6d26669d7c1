// Chooses the cache lines that a batch prefetches: of stored data by a pattern, and of the vectors from their lists.
#include "backends/cpu/fused/fetches.h"

enum {
  MIN_STREAM_BYTES = 1 << 18,  // less stays in the second-level cache
  MIN_WINDOW_BYTES = 1 << 15,  // gives each section pages of its own, which is how the processor tells them apart
};

static CeedSize entry_bytes(const Pipeline *pipeline, const Stream *stream) {
  return stream->table ? (CeedSize)sizeof *stream->table : pipeline->kernels->scalar_bytes;
}

// A stream that skips a part of each element is prefetched one batch ahead, with the lanes side by side.
static void broken_pattern_make(Pipeline *pipeline, const Stream *stream, Pattern *pattern) {
  const int      lanes = pipeline->kernels->lanes;
  const CeedSize unit = pipeline->kernels->scalar_bytes, bytes = stream->length * unit;
  *pattern            = (Pattern){stream, .batch_bytes = stream->elem_stride * entry_bytes(pipeline, stream) * pipeline->kernels->lanes};
  pattern->count      = (int)((bytes + CACHE_LINE - 1) / CACHE_LINE + 1) * lanes;
  uint32_t *positions = pipeline_allocate(pipeline, pattern->count + BURST_LINES, sizeof *positions);
  for (CeedSize i = 0; positions && i < pattern->count; i++) {
    const CeedSize along = i / lanes * CACHE_LINE < bytes ? i / lanes * CACHE_LINE : bytes - unit;
    positions[i]         = (uint32_t)((i % lanes * stream->elem_stride * unit + along) / POSITION_BYTES);
  }
  pattern->positions = positions;
}

static void pattern_make(Pipeline *pipeline, const Stream *stream, Pattern *pattern) {
  *pattern = (Pattern){stream, .batch_bytes = stream->elem_stride * entry_bytes(pipeline, stream) * pipeline->kernels->lanes};
  while (pattern->batch_bytes << pattern->window_bits < MIN_WINDOW_BYTES) pattern->window_bits++;
  const CeedSize slice = pattern->batch_bytes / BURST_LINES, section = slice << pattern->window_bits;
  pattern->count      = (int)((slice + CACHE_LINE - 1) / CACHE_LINE) * BURST_LINES;
  uint32_t *positions = pipeline_allocate(pipeline, pattern->count, sizeof *positions);
  for (CeedSize i = 0; positions && i < pattern->count; i++) {
    positions[i] = (uint32_t)((i % BURST_LINES * section + i / BURST_LINES * CACHE_LINE) / POSITION_BYTES);
  }
  pattern->positions = positions;
}

void patterns_make(Pipeline *pipeline, Patterns *patterns) {
  for (const Stream *stream = pipeline->streams; stream < pipeline->streams + pipeline->num_streams; stream++) {
    const CeedSize bytes = stream->length * entry_bytes(pipeline, stream) * pipeline->plan->num_elem;
    if (bytes < MIN_STREAM_BYTES || stream->elem_stride < stream->length) continue;
    (stream->length == stream->elem_stride ? pattern_make : broken_pattern_make)(pipeline, stream, &patterns->items[patterns->count++]);
  }
}

static uintptr_t vector_address(const Batch *batch, Direction direction, int vector) {
  return (uintptr_t)(direction == TO_POINTS ? batch->in[vector] : batch->out[vector]);
}

static Fetch pattern_fetch(const Pipeline *pipeline, const Pattern *pattern, const Batch *batch) {
  const Stream   *stream = pattern->stream;
  const CeedSize  window = (CeedSize)1 << pattern->window_bits, place = batch->index & (window - 1);
  const CeedSize  next  = (batch->index - place + window) * pattern->batch_bytes + place * (pattern->batch_bytes / BURST_LINES);
  const uintptr_t array = stream->table ? (uintptr_t)stream->table : vector_address(batch, stream->direction, stream->vector);
  const uintptr_t first = array + stream->shift * pipeline->kernels->scalar_bytes;
  return (Fetch){first + next, pattern->positions, pattern->positions + pattern->count, NULL};
}

static Fetch *lists_append(const Footprints *footprints, Direction direction, const Batch *batch, Fetch *end) {
  for (const Footprint *footprint = footprints->items; footprint < footprints->items + footprints->count; footprint++) {
    if (footprint->direction != direction || !footprint->lists) continue;
    const LineList *list = &footprint->lists[batch->index + 1];
    if (list->count)
      *end++ = (Fetch){vector_address(batch, direction, footprint->vector), list->positions, list->positions + list->count, NULL};
  }
  return end;
}

// They come in the order in which they will be needed.
int fetches_chain(const Pipeline *pipeline, const Footprints *footprints, const Patterns *patterns, const Batch *batch,
                  Fetch room[MAX_FETCHES]) {
  Fetch *end = lists_append(footprints, TO_POINTS, batch, room);
  for (int i = 0; i < patterns->count; i++) *end++ = pattern_fetch(pipeline, &patterns->items[i], batch);
  end = lists_append(footprints, TO_NODES, batch, end);

  int bursts = 0;
  for (Fetch *fetch = room; fetch < end; fetch++) {
    fetch->next = fetch + 1 < end ? fetch + 1 : fetch;
    bursts += (int)(fetch->end - fetch->positions + BURST_LINES - 1) / BURST_LINES;
  }
  return bursts;
}
