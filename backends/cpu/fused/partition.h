// Lets threads add to one vector with no race, in an order that is the same on every run.
//
// Each part is a contiguous range of batches, and owns the entries that no earlier part reaches. A run that reaches another part's entry
// goes to ghost entries instead. When all parts are done, each adds the ghosts of its own entries.
//
// Those are added in the order of the scatters. So a part that meets only the part before it may do without ghosts if that one is done,
// and no bit of the result changes.
#pragma once

#include "backends/cpu/fused/pipeline.h"

// Spare parts let a thread on a fast core help one on a slow core.
enum { PARTS_PER_WORKER = 8 };

typedef struct {
  CeedSize entry, ghost;
  int      vector;
} Ghost;

typedef struct {
  int              num_parts;                    // the same number for each worker
  CeedSize        *starts;                       // the first batch of each part, and one more
  const LaneMask **masks;                        // for each batch, as Batch.masks; the list is NULL if no parts meet
  CeedScalar      *values;                       // zeros between runs
  CeedSize        *first_values, *first_ghosts;  // for each part, and one more
  Ghost           *ghosts;                       // by owner, and then by part
  bool            *needs_ghosts, *is_direct;     // for each part, and one more: always; and in this run it has used none
} Partition;

// The outputs must be written through offsets, or be written by one element at each entry. The memory belongs to the pipeline.
void partition_find(Pipeline *pipeline, int num_workers, Partition *partition);
// Where the part's ghosts go in this run, or NULL if it adds directly. `follows` tells that this thread has just done the part before it.
CeedScalar *partition_open(const Partition *partition, int part, bool follows);
void        partition_close(const Partition *partition, int part, CeedScalar *const *out);
