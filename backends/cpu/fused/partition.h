// Lets threads add to one vector with no race, in an order that is the same on every run.
//
// Each part is a contiguous range of batches, and owns the cache lines that no earlier part reaches. A run that reaches another part's line
// goes to ghost values instead. When all parts are done, each worker adds the ghosts of its share of the entries, in the order of the
// scatters.
#pragma once

#include "backends/cpu/fused/footprints.h"

typedef struct {
  int       num_parts;  // the same number for each worker
  CeedSize *starts;     // the first batch of each part, and one more
  // The rest is NULL if there is one worker, or no scatter through offsets.
  int       num_runs;      // that a batch scatters
  LaneMask *masks;         // [batch][run], as Batch.masks
  bool     *has_ghosts;    // for each batch
  void     *values;        // which each part zeroes as it starts
  CeedSize *first_values;  // for each part, and one more
  GhostRun *ghosts;        // by the worker that adds them, and then in the order of the values
  CeedSize *first_ghosts;  // for each worker, and one more
} Partition;

// The outputs must be written through offsets, or be written by one element at each entry. The memory belongs to the pipeline.
void partition_find(Pipeline *pipeline, int num_workers, Footprints *footprints, Partition *partition);
