// What an operator keeps for its assemblies.
#pragma once

#include "interface/operator/operator.h"

// An active group, as a stack of basis matrices.
typedef struct {
  Side                side;
  int                 index;  // among the side's active groups
  CeedElemRestriction restriction;
  CeedBasis           basis;  // NULL for the identity
  CeedInt             num_nodes, num_comp, num_rows;
  int                 num_fields;
  FieldShape          fields[CEED_FIELD_MAX];
  Mirror              stack;  // [Q][num_rows][P], once factor_stack has been called
  // In the backend's memory, for dense pairs: the stack, or at points the map from nodes to Chebyshev coefficients.
  const CeedScalar *table;
} Factor;

// The active groups of one side.
typedef struct {
  CeedInt count;
  Factor  factors[CEED_FIELD_MAX];
  // Their members again, as the arrays that clients are given.
  CeedElemRestriction restrictions[CEED_FIELD_MAX];
  CeedBasis           bases[CEED_FIELD_MAX];
  const CeedScalar   *stacks[CEED_FIELD_MAX];
} ActiveGroups;

struct CeedOperatorAssemblyData_private {
  struct CeedObject_private object;
  ActiveGroups              sides[2];
  // By active output group, made when first needed: its restriction without signs, onto the diagonal and onto the point blocks.
  CeedElemRestriction scatters[CEED_FIELD_MAX][2];
};

// Makes sure that `op->linearization` exists, perhaps with no values yet.
int linearization_attach(CeedOperator op);

// Makes sure that `op->assembly_data` and the lowering exist, for a plain operator that has all its fields.
int assembly_data_update(CeedOperator op);
// Makes sure that the factor has its `stack`.
int factor_stack(Ceed ceed, Factor *factor);
// Sets a NULL handle to the restriction itself, or to its unsigned copy if it is oriented.
int restriction_without_signs(CeedElemRestriction source, CeedElemRestriction *result);
// One of an active output group's `scatters`, borrowed.
int assembly_scatter(CeedOperator op, int group, Task task, CeedElemRestriction *scatter);

// The L index of an entry, ignoring orientation, given the restriction's host offsets.
static inline CeedSize restriction_entry(CeedElemRestriction restriction, const CeedInt *offsets, CeedSize elem, CeedSize node,
                                         CeedSize comp) {
  const Strides strides = restriction->strides;

  if (restriction->type == CEED_RESTRICTION_STRIDED) return node * strides.node + comp * strides.comp + elem * strides.elem;
  if (restriction->type == CEED_RESTRICTION_POINTS) return (CeedSize)offsets[offsets[elem] + node] * restriction->num_comp + comp;
  return offsets[elem * restriction->elem_size + node] + comp * restriction->comp_stride;
}

// Where the point block of the node with this offset starts.
static inline CeedSize point_block_start(CeedElemRestriction restriction, CeedSize offset) {
  return offset * restriction->num_comp * (restriction->comp_stride == 1 ? 1 : restriction->num_comp);
}

// The checks that the numeric and the symbolic form of an assembly share. They ready the assembly data of every leaf.
// `*count` gets the number of values.
int assembly_check(CeedOperator op, Task task, Leaves *leaves, CeedSize *count);
// The entries that a leaf adds to the matrix, once assembly_check has passed.
CeedSize leaf_num_entries(CeedOperator leaf);
