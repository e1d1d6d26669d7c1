// The cache lines of the vectors that a pipeline reaches through offsets, where the processor cannot foresee the addresses.
//
// Lines are counted from the start of the vector. If that is not aligned they straddle the processor's, which costs only speed.
#pragma once

#include <stdatomic.h>

#include "backends/cpu/fused/pipeline.h"

enum { MAX_FOOTPRINTS = 2 * CEED_FIELD_MAX };

// The lines that a batch reaches and the last few do not, as positions of a Fetch.
typedef struct {
  const uint32_t *positions;
  int             count;
  int             num_fresh;  // in an output, the ones at the front that no earlier batch reaches
} LineList;

// The moves in one direction that reach one vector.
typedef struct {
  Direction   direction;
  int         vector, num_moves;
  const Move *moves[CEED_FIELD_MAX];
  CeedSize    reach, entries_per_batch;
  int         line_shift;  // from an entry to its line
  // For each line of an output, the count of the batches from the first that reaches it to the end: 0 if none does.
  _Atomic uint32_t *claims;
  const LineList   *lists;     // for each batch, or NULL
  bool              has_gaps;  // with `lists`: some line of an output is not reached
} Footprint;

typedef struct {
  int       count;
  Footprint items[MAX_FOOTPRINTS];  // the inputs, and then the outputs
} Footprints;

// All memory belongs to the pipeline, and the work is shared among `num_workers`.
void footprints_find(const Pipeline *pipeline, Footprints *footprints);
// Sets an output's `claims`, unless it has them.
void footprint_claim(Pipeline *pipeline, int num_workers, Footprint *footprint);
// Sets `lists` where they pay.
void footprints_list(Pipeline *pipeline, int num_workers, Footprints *footprints);

// Where a run starts in each lane of a batch, less its shift.
static inline const CeedInt *run_offsets(const Pipeline *pipeline, const Move *move, const Run *run, CeedSize batch) {
  return move->table + (batch * move->num_columns + run->column) * pipeline->kernels->lanes;
}

// The first batch that reaches a line of an output; the count of batches if none does.
static inline CeedSize line_first_batch(const Pipeline *pipeline, const Footprint *footprint, CeedSize line) {
  return pipeline->num_batches - atomic_load_explicit(&footprint->claims[line], memory_order_relaxed);
}
