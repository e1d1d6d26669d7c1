// An operator lowered to flat records: its shape, the objects behind it, and the arrays of one call.
#pragma once

#include "interface/basis/basis.h"
#include "interface/qfunction/qfunction.h"
#include "interface/restriction/restriction.h"

enum { PLAN_MAX = 2 * CEED_FIELD_MAX, PLAN_ABSENT = -1 };

typedef struct {
  CeedRestrictionType type;
  Orientation         orientation;
  CeedInt             elem_size, num_comp;
  bool                is_interleaved;  // through offsets, with the components of a node next to each other (or only one)
} RestrictionShape;

// The fields on one side that share a vector, restriction and basis: gathered and interpolated, or added back, once.
typedef struct {
  int      vector;       // index among the side's vectors
  int      restriction;  // index among the distinct restrictions
  int      basis;        // index among the distinct bases, or PLAN_ABSENT for CEED_EVAL_NONE
  unsigned modes;        // the union of its fields' CeedEvalMode bits; several fields may have the same mode
  bool     is_active;
} GroupShape;

typedef struct {
  CeedEvalMode mode;
  CeedInt      size;
  int          group;  // PLAN_ABSENT for a weight
  int          basis;  // as in its group; set for a weight too
} FieldShape;

// The inputs or the outputs. Fields are in the QFunction's order, groups and vectors in order of first appearance.
typedef struct {
  int        num_fields, num_groups, num_vectors;
  FieldShape fields[CEED_FIELD_MAX];
  GroupShape groups[CEED_FIELD_MAX];
} SideShape;

// All that a generator sees: no object, no address in a mesh, and no mesh size.
typedef struct {
  CeedInt            num_points;  // of an element; at points, the most in any
  bool               is_at_points;
  int                num_restrictions, num_bases;
  RestrictionShape   restrictions[PLAN_MAX];
  const BasisTables *bases[PLAN_MAX];
  SideShape          in, out;
  size_t             context_size;  // the plan is made anew when this or the next changes
  bool               is_context_writable;
} Shape;

// Every object here is borrowed from the operator.
struct Plan {
  Ceed                ceed;
  Shape               shape;
  CeedInt             num_elem;
  CeedQFunction       qf;
  CeedElemRestriction restrictions[PLAN_MAX];
  CeedBasis           bases[PLAN_MAX];
  CeedVector          in_vectors[CEED_FIELD_MAX], out_vectors[CEED_FIELD_MAX];  // CEED_VECTOR_ACTIVE, or a passive vector
  CeedElemRestriction points;                                                   // at points
  CeedVector          coordinates;
  CeedSize            bytes_per_apply;  // as SumfactOperatorInfo counts them
};

// An array that a call writes. No other array of the call overlaps it.
typedef struct {
  CeedScalar *values;
  CeedSize    length;  // may exceed what the restrictions reach
  // If set, the array holds rubbish, and the route must leave all `length` entries as if they had been zero before it added to them.
  // A route saves the traffic of clearing the entries that it can simply store.
  bool overwrite;
} Target;

// The locked arrays of one call, in the backend's memory, indexed as the plan's vectors.
//
// For an assembly the active input is NULL, and out[0] alone is set: the diagonal or the point blocks in their public layouts, or this
// operator's entries of the matrix in the symbolic order, with orientation applied (always with `overwrite`).
struct Bindings {
  const CeedScalar *in[CEED_FIELD_MAX];
  Target            out[CEED_FIELD_MAX];
  void             *context;
  const CeedScalar *coordinates;  // at points
};

static inline bool plan_field_is_active(const SideShape *side, int index) {
  return side->fields[index].group != PLAN_ABSENT && side->groups[side->fields[index].group].is_active;
}

// K: the values of one component at a point, for a field with a restriction.
static inline CeedInt plan_field_rows(const Shape *shape, const FieldShape *field) {
  if (field->basis == PLAN_ABSENT) return 1;
  return field->mode == CEED_EVAL_INTERP ? shape->bases[field->basis]->interp_rows : shape->bases[field->basis]->deriv_rows;
}
