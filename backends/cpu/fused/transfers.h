// The steps of a restriction: gathers, scatters and orientations.
#pragma once

#include "backends/cpu/fused/recipe.h"

// One side's use of a restriction.
typedef struct {
  Direction direction;
  int       restriction, vector;
} Port;

// Moves whole elements, without orientation. In the workspace, node n of component c is at
// at + (n / slab * num_comp + c) * slab + n % slab.
void port_transfer(Recipe *recipe, Port port, int at, int slab);
// Scatters [num_comp * num_comp][elem_size] values to the point blocks of an offset restriction.
void port_scatter_blocks(Recipe *recipe, Port port, int at);
// Whether part of an element can be moved alone, and the step that moves nodes first .. first + count - 1 as [num_comp][count].
bool port_has_rows(const Recipe *recipe, Port port);
void port_transfer_rows(Recipe *recipe, Port port, int at, int first, int count);
void recipe_add_stream(Recipe *recipe, Stream stream);

// For a transfer through offsets: where a run starts in one lane, and a bound on all its entries.
static inline CeedSize run_start(const Recipe *recipe, const Transfer *transfer, const Run *run, CeedSize batch, int lane) {
  return run->shift + transfer->table[(batch * transfer->num_columns + run->column) * recipe->kernels->lanes + lane];
}
CeedSize transfer_reach(const Recipe *recipe, const Transfer *transfer);

// Appends `turn` with the restriction's orientation filled in, or that of its unsigned copy.
void orientation_apply(Recipe *recipe, int restriction, bool is_unsigned, Turn turn);
