// A group's basis as blocks of nodes on grids: one for a tensor basis, and those of a dense basis's tensor factors.
#pragma once

#include "backends/cpu/fused/groups.h"

// What a block adds to one row: a product of one [Q][size] table in each direction.
typedef struct {
  int               row;  // of the group
  CeedScalar        coefficient;
  const CeedScalar *tables[3];
  // For each direction: the first branch with the same tables from there on, whose work this one uses.
  int leaders[3];
  // The direct method fills in these.
  Matrix matrices[3];
  int    results[3];  // the packs after each direction
} Branch;

typedef struct {
  int    sizes[3], first_node, num_branches;
  Branch branches[GROUP_MAX_ROWS];
} NodeBlock;

struct Blocks {
  int       dim, Q, count;
  NodeBlock items[FACTORS_MAX_BLOCKS];
};

// The basis must be a tensor product, or have factors.
void blocks_describe(const Pipeline *pipeline, const Group *group, Blocks *blocks);
// Has the group's moves keep the nodes in the order of the blocks. Returns this power of their scales, or NULL if those are all 1.
const void *nodes_arrange(Pipeline *pipeline, int power, Group *group);
