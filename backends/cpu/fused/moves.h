// The steps of a restriction: gathers, scatters and orientations.
#pragma once

#include "backends/cpu/fused/pipeline.h"

// One side's use of a restriction.
typedef struct {
  Direction  direction;
  int        restriction, vector;
  const int *ranks;  // of each node in the workspace, or NULL for its own number
} RestrictionUse;

typedef struct {
  int first, count;
} Range;

// Moves whole elements, without orientation. In the workspace, the node of rank n in component c is at
// at + (n / slab * num_comp + c) * slab + n % slab.
void move_append_whole(Pipeline *pipeline, RestrictionUse use, int at, int slab);
// Gathers [num_comp] values of a strided restriction whose nodes all coincide.
void move_append_first_node(Pipeline *pipeline, RestrictionUse use, int at);
// Scatters [num_comp * num_comp][elem_size] values to the point blocks of an offset restriction.
void move_append_blocks(Pipeline *pipeline, RestrictionUse use, int at);
// Moves some components and nodes, as [component][node], of a strided restriction whose node stride is 1.
void stripes_append(Pipeline *pipeline, RestrictionUse use, int at, Range components, Range nodes);

// Appends `orienting` with the restriction's orientation filled in, or that of its unsigned copy.
void orientation_apply(Pipeline *pipeline, RestrictionUse use, bool is_unsigned, Orienting orienting);
// Appends a step that zeroes, in [num_comp][elem_size] packs, the nodes of a transfer's fine restriction that own nothing.
void owners_apply(Pipeline *pipeline, int restriction, int at);
