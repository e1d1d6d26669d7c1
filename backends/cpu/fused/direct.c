// The direct method: sum factorisation with any 1D tables, from the last direction to the first.
//
// It serves tensor bases, and dense bases that have tensor factors. The branches of a block share their work for as long as their tables
// agree. The third direction is done for the whole element, and the others by slab.
#include "backends/cpu/fused/blocks.h"

// In multiplications of packs, measured on Nedelec hexahedra: the cost of a step, and of loading and storing one result.
enum { STEP_COST = 80, RESULT_COST = 4 };

// The values of one component after direction d, for the whole element.
static int results_count(const Blocks *blocks, const NodeBlock *block, int d) {
  int count = 1;
  for (int k = 0; k < blocks->dim; k++) count *= k < d ? block->sizes[k] : blocks->Q;
  return count;
}

bool direct_beats_dense(const Pipeline *pipeline, const Group *group) {
  Blocks   blocks;
  CeedSize cost = 0;
  if (!group->basis->factors) return false;
  blocks_describe(pipeline, group, &blocks);
  for (const NodeBlock *block = blocks.items; block < blocks.items + blocks.count; block++) {
    if (!block->num_branches) return false;  // nothing would write its nodes
    for (int i = 0; i < block->num_branches; i++) {
      for (int d = 0; d < blocks.dim; d++) {
        const CeedSize results = (CeedSize)group->num_comp * results_count(&blocks, block, d);
        if (block->branches[i].leaders[d] == i) cost += STEP_COST + results * (block->sizes[d] + RESULT_COST);
      }
    }
  }
  return cost < (CeedSize)group->num_comp * group->shape->num_rows * group->basis->num_points * (group->basis->num_nodes + RESULT_COST);
}

// The coefficient goes into the first direction's table.
static Matrix branch_matrix(Pipeline *pipeline, const Group *group, const Branch *branch, int size, int d) {
  const int   count   = group->blocks->Q * size;
  CeedScalar *entries = pipeline_allocate(pipeline, count, sizeof *entries);
  for (int i = 0; entries && i < count; i++) entries[i] = (d ? 1 : branch->coefficient) * branch->tables[d][i];
  const Matrix matrix = group_matrix(pipeline, group, group->blocks->Q, size, entries);
  pipeline_free(pipeline, entries);
  return matrix;
}

static void block_reserve(Pipeline *pipeline, const Group *group, NodeBlock *block) {
  for (int i = 0; i < block->num_branches; i++) {
    Branch *branch = &block->branches[i];
    for (int d = 0; d < group->blocks->dim; d++) {
      const CeedSize whole = (CeedSize)group->num_comp * results_count(group->blocks, block, d);
      if (branch->leaders[d] != i) {
        branch->results[d] = block->branches[branch->leaders[d]].results[d];
        continue;
      }
      branch->matrices[d] = branch_matrix(pipeline, group, branch, block->sizes[d], d);
      if (d == 0)
        branch->results[d] = group->values + branch->row * group->num_comp * pipeline->slab_points;
      else
        branch->results[d] = pipeline_reserve(pipeline, d == 2 ? whole : whole / pipeline->num_slabs);
    }
  }
}

static void direct_reserve(Pipeline *pipeline, Group *group) {
  const int width  = group->num_comp * pipeline->slab_points;
  Blocks   *blocks = pipeline_allocate(pipeline, 1, sizeof *blocks);
  if (!blocks) return;
  blocks_describe(pipeline, group, blocks);
  group->blocks = blocks;
  group->values = pipeline_reserve(pipeline, (CeedSize)group->shape->num_rows * width);
  group->slopes = group->values + group->shape->num_value_rows * width;
  for (int b = 0; b < blocks->count; b++) block_reserve(pipeline, group, &blocks->items[b]);
  group->node_scales = nodes_arrange(pipeline, 1, group);
}

// Whether an earlier step of direction d has written where this branch's will.
static bool branch_adds(const Group *group, const NodeBlock *block, int index, int d) {
  const Branch *branch = &block->branches[index];
  if (group->use.direction == TO_NODES) return d + 1 == group->blocks->dim ? index > 0 : branch->leaders[d + 1] != index;
  for (const NodeBlock *earlier = group->blocks->items; d == 0 && earlier < block; earlier++) {
    for (int i = 0; i < earlier->num_branches; i++) {
      if (earlier->branches[i].row == branch->row) return true;
    }
  }
  return false;
}

// `lines` has the strides of direction d, with the side of the nodes as `in`. In the last direction it has their position too.
static void block_contract(Pipeline *pipeline, const Group *group, const NodeBlock *block, int d, Product lines) {
  for (int i = 0; i < block->num_branches; i++) {
    const Branch *branch  = &block->branches[i];
    Product       product = lines;
    if (branch->leaders[d] != i) continue;
    product.matrix = branch->matrices[d];
    product.adds   = branch_adds(group, block, i, d);
    product.out.at = branch->results[d];
    if (d + 1 < group->blocks->dim) product.in.at += branch->results[d + 1];
    pipeline_multiply(pipeline, group->use.direction, product);
  }
}

static void nodes_scale(Pipeline *pipeline, const Group *group, int nodes) {
  const int P = group->basis->num_nodes;
  if (group->node_scales)
    pipeline_scale(pipeline, (Scaling){group->node_scales, nodes, nodes, group->num_comp, P, .in_stride = P, .in_step = 1});
}

static void direct_whole(Pipeline *pipeline, const Group *group, int nodes) {
  const Blocks *blocks = group->blocks;
  if (!blocks) return;
  if (group->use.direction == TO_POINTS) nodes_scale(pipeline, group, nodes);
  for (const NodeBlock *block = blocks->items; block < blocks->items + blocks->count; block++) {
    const int   last = blocks->dim - 1, layer = block->sizes[0] * (last == 2 ? block->sizes[1] : 1);
    const Lines in  = {nodes + block->first_node, layer, 1, group->basis->num_nodes};
    const Lines out = pipeline->num_slabs > 1 ? (Lines){0, group->num_comp * layer, 1, layer} : (Lines){0, layer, 1, layer * blocks->Q};
    block_contract(pipeline, group, block, last, (Product){.in = in, .out = out, layer, group->num_comp});
  }
  if (group->use.direction == TO_NODES) nodes_scale(pipeline, group, nodes);
}

static void direct_slab(Pipeline *pipeline, const Group *group, int slab) {
  const Blocks *blocks = group->blocks;
  if (!blocks) return;
  const int Q = blocks->Q, planes = group->num_comp * pipeline->slab_points / (Q * Q);
  for (const NodeBlock *block = blocks->items; block < blocks->items + blocks->count; block++) {
    const int     width = block->sizes[0], plane = width * block->sizes[1];
    const Product along_x = {.in = {0, 1, 0, width}, .out = {0, 1, 0, Q}, 1, planes * Q};
    const Product along_y = {.in = {slab * planes * plane, width, 1, plane}, .out = {0, width, 1, width * Q}, width, planes};
    if (group->use.direction == TO_NODES) block_contract(pipeline, group, block, 0, along_x);
    if (blocks->dim == 3) block_contract(pipeline, group, block, 1, along_y);
    if (group->use.direction == TO_POINTS) block_contract(pipeline, group, block, 0, along_x);
  }
}

const Method direct_method = {direct_reserve, direct_whole, direct_slab};
