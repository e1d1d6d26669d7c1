// A pipeline: the list of steps that takes one batch of elements through a task, and the tables that they read.
//
// Building never stops to report. After a failed allocation (`status`) or a limit (`refusal`) the calls here do nothing and allocations
// return NULL, so the caller checks once, at the end.
#pragma once

#include "backends/cpu/cpu.h"
#include "interface/plan/rows.h"
#include "interface/plan/survey.h"

enum { MAX_PACKS = 1 << 21, MAX_STEPS = 1 << 19, MAX_STREAMS = 64 };

typedef enum { TO_POINTS, TO_NODES } Direction;

// Memory that each batch reads or writes right after the one before it: what is worth prefetching.
typedef struct {
  Direction      direction;
  int            vector;
  CeedSize       shift, elem_stride, length;  // of the consecutive entries in each element
  const CeedInt *table;                       // if set, it takes the vector's place
} Stream;

// Packs that hold the same values in every lane and batch. With `values` NULL they are ones.
typedef struct {
  const CeedScalar *values;
  int               at, count;
} Constant;

// A restriction's arrays in the order of the lanes, made once for all the groups that use it.
typedef struct {
  const Runs    *runs;
  const CeedInt *table;  // as in Move, with a column for each run
  Orienting      orienting;
} LaneArrays;

typedef struct Block Block;

typedef struct {
  const Plan       *plan;
  const Kernels    *kernels;
  CeedQFunctionUser built_in;  // the gallery's function for these kernels, on their own scalars, or NULL
  CeedSize          num_batches;
  int               status;
  const char       *refusal;
  Block            *blocks;
  Step             *steps;
  int               num_steps, step_capacity, num_packs, num_calls;
  // The QFunction is called once for each slab of an element's points: the whole element, or one plane of a large hexahedron.
  int        num_slabs, slab_points;
  int        call_points, staging;  // as in Call
  int        scratch;               // packs that a group may use while it starts or ends
  LaneArrays lane_arrays[PLAN_MAX];
  int        num_streams, num_constants;
  Stream     streams[MAX_STREAMS];
  Constant   constants[CEED_FIELD_MAX + 2];
} Pipeline;

static inline bool pipeline_is_sound(const Pipeline *pipeline) { return !pipeline->status && !pipeline->refusal; }

// The real elements of a batch.
static inline int batch_count(const Pipeline *pipeline, CeedSize batch) {
  const CeedSize left = pipeline->plan->num_elem - batch * pipeline->kernels->lanes;
  return left < pipeline->kernels->lanes ? (int)left : pipeline->kernels->lanes;
}

// Whether the QFunction works in a higher precision than the kernels.
static inline bool pipeline_converts(const Pipeline *pipeline) { return pipeline->plan->shape.is_single && !pipeline->built_in; }

// Spare lanes repeat the last element.
static inline CeedSize batch_element(const Pipeline *pipeline, CeedSize batch, int lane) {
  const CeedSize element = batch * pipeline->kernels->lanes + lane;
  return element < pipeline->plan->num_elem ? element : pipeline->plan->num_elem - 1;
}

static inline int pack_bytes(const Pipeline *pipeline) { return pipeline->kernels->lanes * pipeline->kernels->scalar_bytes; }

static inline bool step_scatters(const Pipeline *pipeline, const Step *step) {
  return step->kernel == pipeline->kernels->move[TO_NODES] || step->kernel == pipeline->kernels->stripes[TO_NODES];
}

// Zeroed memory that lives as long as the pipeline.
void *pipeline_allocate(Pipeline *pipeline, size_t count, size_t unit);
// Frees such memory early. Accepts NULL.
void pipeline_free(Pipeline *pipeline, const void *memory);
// The first of `count` new packs, which start as zeros.
int  pipeline_reserve(Pipeline *pipeline, CeedSize count);
void pipeline_append(Pipeline *pipeline, Step step);
void pipeline_add_stream(Pipeline *pipeline, Stream stream);
// A restriction's arrays on the host.
RestrictionArrays pipeline_arrays(Pipeline *pipeline, CeedElemRestriction restriction);
void              pipeline_refuse(Pipeline *pipeline, const char *reason);
// Rewrites a table of this memory in the scalars of the kernels, and returns it. Accepts NULL.
const void *pipeline_convert(const Pipeline *pipeline, CeedScalar *table, size_t count);
// Lays out the matrix with entry (i, j) at entries[i * row_stride + j * column_stride].
Matrix pipeline_matrix(Pipeline *pipeline, int rows, int columns, const CeedScalar *entries, int row_stride, int column_stride);
// Appends a product, or with TO_NODES the same with `in` and `out` exchanged.
void pipeline_multiply(Pipeline *pipeline, Direction direction, Product product);
void pipeline_sum(Pipeline *pipeline, int in, int out, int count);
void pipeline_scale(Pipeline *pipeline, Scaling scale);
// Appends a call of the QFunction on one slab. `fields` holds the first pack of each input, then of each output.
void pipeline_call(Pipeline *pipeline, const int *fields);
void pipeline_release(Pipeline *pipeline);

// The pipelines of the tasks.
void pipeline_build_apply(Pipeline *pipeline);
void pipeline_build_transfer(Pipeline *pipeline);
void pipeline_build_diagonal(Pipeline *pipeline, bool has_blocks);
void pipeline_build_matrix(Pipeline *pipeline);
