// Lets threads add to one vector with no race, in an order that is the same on every run.
//
// Each part is a contiguous range of batches, and owns the entries that no earlier part reaches. A run that reaches another part's entry
// goes to ghost entries instead. When all parts are done, each adds the ghosts of its own entries.
#pragma once

#include "backends/cpu/fused/recipe.h"

typedef struct {
  CeedSize entry, ghost;
  int      vector;
} Ghost;

typedef struct {
  const LaneMask **masks;                        // for each batch, as Batch.masks; the list is NULL if there are no seams
  CeedScalar      *values;                       // zeros between runs
  CeedSize        *first_values, *first_ghosts;  // for each part, and one more
  Ghost           *ghosts;                       // by owner
} Seams;

// The outputs must be written through offsets, or be written by one element at each entry. The memory belongs to the recipe.
void seams_find(Recipe *recipe, int num_parts, Seams *seams);
void seams_close(const Seams *seams, int part, CeedScalar *const *out);
