// Cuts a plan's elements into chunks, and gives each its scratch.
#include "interface/operator/chunks.h"

enum { HOST_CHUNK_BYTES = 256 << 10, DEVICE_CHUNK_BYTES = 96 << 20, ALIGNED_SCALARS = CEED_ALIGN / sizeof(CeedScalar) };
// Starting another chunk costs about as much as evaluating this many points of padding.
enum { HOST_CHUNK_COST = 32, DEVICE_CHUNK_COST = 1 << 14 };

CeedScalar *arena_take(Arena *arena, CeedSize per_element) {
  CeedScalar    *array = arena->block ? arena->block + arena->used : NULL;
  const CeedSize count = per_element * arena->num_elem;

  arena->used += (count + ALIGNED_SCALARS - 1) / ALIGNED_SCALARS * ALIGNED_SCALARS;
  return array;
}

// How many elements of this many points fit a chunk. One always does.
static CeedInt chunk_capacity(const Plan *plan, const ChunkWork *work, CeedInt num_points) {
  Arena          arena  = {.num_elem = ALIGNED_SCALARS, .num_points = num_points};
  const CeedSize on_top = work->lay_out(work->data, &arena);
  const CeedSize bytes  = ceed_has_device(plan->ceed) ? DEVICE_CHUNK_BYTES : HOST_CHUNK_BYTES;
  const CeedSize fit    = bytes / (CeedSize)sizeof(CeedScalar) / (arena.used / arena.num_elem + on_top + 1);

  return CeedIntMax(1, CeedIntMin((CeedInt)fit, plan->num_elem));
}

// Runs the work on the elements of `span`, `capacity` at a time, with one layout of its arrays.
static int span_run(const Plan *plan, const ChunkWork *work, ElemRange span, CeedInt capacity) {
  Arena arena = {.num_elem = capacity, .num_points = span.max_points ? span.max_points : plan->shape.num_points};
  int   error = CEED_ERROR_SUCCESS;

  work->lay_out(work->data, &arena);
  CeedCall(scratch_take(plan->ceed, arena.used, &arena.block));
  arena.used = 0;
  work->lay_out(work->data, &arena);
  for (CeedSize done = 0; done < span.count && !error; done += capacity) {
    const ElemRange chunk = {span.first + (CeedInt)done, CeedIntMin(capacity, span.count - (CeedInt)done), span.max_points};

    error = work->run(work->data, chunk);
  }
  scratch_return(plan->ceed, arena.block);
  return error;
}

// The chunk that starts at a cell with points. It ends before it is more padding than points, so that a crowded cell slows no others.
static ElemRange points_chunk(const Plan *plan, const ChunkWork *work, const CeedInt *offsets, CeedInt first, CeedInt end) {
  const bool is_on_device = ceed_has_device(plan->ceed);
  const int  chunk_cost   = is_on_device ? DEVICE_CHUNK_COST : HOST_CHUNK_COST;
  ElemRange  chunk        = {.first = first};
  CeedInt    capacity     = 0;

  for (CeedInt cell = first; cell < end; cell++) {
    const CeedInt  count      = offsets[cell + 1] - offsets[cell];
    const CeedInt  max_points = CeedIntMax(chunk.max_points, count);
    const CeedSize num_real   = offsets[cell + 1] - offsets[first];
    const CeedSize num_padded = (CeedSize)(chunk.count + 1) * max_points - num_real;
    // Interpolating the nodal values of an empty cell could raise a trap, which a device does not have.
    const bool may_trap = !count && !is_on_device;

    if (max_points > chunk.max_points) capacity = chunk_capacity(plan, work, max_points);
    if (may_trap || chunk.count >= capacity || num_padded > num_real + chunk_cost) break;
    chunk.count++;
    chunk.max_points = max_points;
  }
  return chunk;
}

static int points_chunks_run(const Plan *plan, const ChunkWork *work, ElemRange span) {
  const CeedInt     end = span.first + span.count;
  RestrictionArrays points;

  CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &points));
  for (CeedInt cell = span.first; cell < end;) {
    if (points.offsets[cell + 1] == points.offsets[cell]) {
      cell++;
      continue;
    }
    const ElemRange chunk = points_chunk(plan, work, points.offsets, cell, end);

    CeedCall(span_run(plan, work, chunk, chunk.count));
    cell += chunk.count;
  }
  return CEED_ERROR_SUCCESS;
}

int chunks_run(const Plan *plan, const ChunkWork *work) {
  const ElemRange  whole    = {.count = plan->num_elem};
  const ElemRange *spans    = work->spans ? work->spans : &whole;
  const CeedInt    capacity = plan->points ? 0 : chunk_capacity(plan, work, plan->shape.num_points);

  for (CeedInt i = 0; i < (work->spans ? work->num_spans : 1); i++) {
    CeedCall(plan->points ? points_chunks_run(plan, work, spans[i]) : span_run(plan, work, spans[i], CeedIntMin(capacity, spans[i].count)));
  }
  return CEED_ERROR_SUCCESS;
}
