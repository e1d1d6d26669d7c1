// What a fused kernel is asked to do.
#pragma once

#include "backends/gpu/runtime/runtime.h"
#include "interface/plan/factors.h"
#include "interface/plan/rows.h"

// With a schedule, this is everything that decides a kernel's text.
typedef struct {
  const Shape        *shape;
  Task                task;
  const Capabilities *device;
  bool                is_ordered;       // sums have a fixed order, and use no atomic
  bool                may_clear_ahead;  // the kernel may clear an output itself, as in launch/clearers.h
  bool                uses_factors;     // every dense basis is taken by its tensor factors
  bool                only_stores;      // it does nothing but store data at its points, and so is seldom applied twice
  // What `shape` points to for a transfer, which is not taken as the plan has it.
  Shape       transfer_shape;
  BasisTables identity;
} Request;

void request_create(const Plan *plan, Task task, Request *request);

// Whether an environment variable is set to this text.
bool variable_is(const char *name, const char *text);

// What a block of a factored basis adds to a row.
static inline const FactorRow *block_row(const FactorBlock *block, Row row) {
  return &block->rows[row.index + (row.is_derivative ? row.basis->interp_rows : 0)];
}

// How many of a group's rows the block adds to.
static inline int block_rows(const Shape *shape, const GroupShape *group, const FactorBlock *block) {
  int count = 0;

  for (int i = 0; i < group->num_rows; i++) count += block_row(block, group_row(shape, group, i))->coefficient != 0;
  return count;
}

static inline size_t shape_entry_size(const Shape *shape) { return shape->is_single ? sizeof(float) : sizeof(CeedScalar); }
static inline bool   task_is_diagonal(Task task) { return task == TASK_DIAGONAL || task == TASK_POINT_BLOCKS; }
