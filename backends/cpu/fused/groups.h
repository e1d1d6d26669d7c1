// The steps of one group of fields: between its vector and its values and derivatives at the points.
//
// A group starts, passes each slab, and ends. An input works as it starts and before each call of the QFunction; an output after each
// call and as it ends.
#pragma once

#include "backends/cpu/fused/moves.h"
#include "interface/plan/factors.h"

typedef struct Group  Group;
typedef struct Blocks Blocks;

// How a basis is evaluated, or stored data moved. `whole` appends what concerns the whole element, between `nodes` and the group's own
// packs, and `slab` the rest. Both go in the group's direction. `reserve` sets the group's packs and tables.
typedef struct {
  void (*reserve)(Pipeline *pipeline, Group *group);
  void (*whole)(Pipeline *pipeline, const Group *group, int nodes);  // NULL for stored data, which has no nodes
  void (*slab)(Pipeline *pipeline, const Group *group, int slab);    // optional
} Method;

struct Group {
  RestrictionUse     use;
  const GroupShape  *shape;
  const BasisTables *basis;   // NULL for CEED_EVAL_NONE
  const Method      *method;  // NULL if the nodes are moved whole, and are the values
  int                num_comp;
  bool               has_values, has_slopes;  // whether fields ask for them
  bool               is_collocated;           // the nodes are the values, and `whole` needs none
  Group             *donor;                   // an input whose values this output may overwrite, a slab behind
  // Slab k's fields are at values + k * values_step and slopes + k * slopes_step.
  int values, values_step, slopes, slopes_step;
  // The direct method's own.
  const Blocks *blocks;
  const void   *node_scales;
  // The split method's own.
  Matrix      deriv;
  const void *split_interp, *split_grad;
};

extern const Method dense_method, direct_method, split_method;

// The method of a group with no basis, or NULL.
const Method *stored_method_choose(Pipeline *pipeline, const Group *group);

// Whether the split kernels suit this basis; otherwise a tensor basis takes the direct method.
bool split_is_suitable(const Kernels *kernels, const BasisTables *basis, bool has_slopes);

// Whether a dense basis has tensor factors that save time.
bool direct_beats_dense(const Pipeline *pipeline, const Group *group);

// Whether the element is a hexahedron whose fields outgrow the first-level cache even in one plane.
bool groups_outgrow_cache(Pipeline *pipeline);
// Chooses the slabs, and reserves the scratch. Comes first in building a pipeline.
void groups_plan(Pipeline *pipeline, bool allows_slabs);
// Describes a group, and chooses its method.
Group              group_describe(Pipeline *pipeline, Direction direction, const GroupShape *shape);
void               group_start(Pipeline *pipeline, Group *group);
void               group_pass(Pipeline *pipeline, const Group *group, int slab);
void               group_end(Pipeline *pipeline, const Group *group);
static inline bool group_is_oriented(const Group *group) { return group->shape->orientation != ORIENTATION_NONE; }
// The [Q][P] table of a row of a dense basis.
static inline const CeedScalar *group_table(const Pipeline *pipeline, const Group *group, int row) {
  return row_table(group_row(&pipeline->plan->shape, group->shape, row));
}
// A [rows][columns] table, or its transpose for an output.
Matrix group_matrix(Pipeline *pipeline, const Group *group, int rows, int columns, const CeedScalar *entries);
// The first pack of a field with this mode, in a slab.
int group_field(const Group *group, CeedEvalMode mode, int slab);
// The first pack of a basis's quadrature weights, for the whole element.
int weights_reserve(Pipeline *pipeline, const BasisTables *basis);
