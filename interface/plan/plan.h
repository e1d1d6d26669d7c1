// An operator lowered to flat records: its shape, the objects behind it, and the arrays of one call. They hold what is true of the
// operator on any device, so routes read them and derive nothing.
#pragma once

#include "interface/basis/basis.h"
#include "interface/plan/compact.h"
#include "interface/qfunction/qfunction.h"
#include "interface/restriction/restriction.h"

enum { PLAN_MAX = 2 * CEED_FIELD_MAX, PLAN_ABSENT = -1 };

typedef enum { SIDE_IN, SIDE_OUT } Side;

typedef struct {
  CeedRestrictionType type;
  Orientation         orientation;
  CeedInt             elem_size, num_comp;
  bool                is_interleaved;  // through offsets, with the components of a node next to each other (or only one)
  // Strided only. The stride of the elements means nothing if they have one node, and then does not count as a unit.
  bool has_unit_node_stride, has_unit_elem_stride;
  bool has_zero_node_stride;  // all the nodes of an element are one entry
  bool is_injective;          // no two entries coincide
} RestrictionShape;

// A group is the fields on one side that share a vector, restriction and basis: gathered and interpolated, or added back, once.
typedef struct {
  int         vector;               // index among the side's vectors
  int         restriction;          // index among the distinct restrictions
  int         basis;                // index among the distinct bases, or PLAN_ABSENT for CEED_EVAL_NONE
  unsigned    modes;                // the union of its fields' CeedEvalMode bits; several fields may have the same mode
  CeedInt     elem_size, num_comp;  // of its restriction, as is the next
  Orientation orientation;
  bool        is_active;
  bool        shares_vector;  // with another group of its side
  // Only gradients are taken, for data that is stored. A route does well to subtract the element's first node from the others: geometry
  // then loses no digits to its distance from the origin, so that of a box is the same at every point.
  bool may_shift;
  // The rows that its fields need (see rows.h), each once, with the values before the derivatives. With no basis there is one value.
  int num_rows, num_value_rows;
} GroupShape;

typedef struct {
  CeedEvalMode mode;
  CeedInt      size;
  int          group;  // PLAN_ABSENT for a weight
  int          basis;  // as in its group; set for a weight too
  bool         is_active;
  bool         is_repeat;  // an earlier field has the same group and mode, and so the same rows
  // Its rows among those of its group. Entry k * num_comp + c of the field is component c in row first_row + k.
  int     first_row, num_rows;
  CeedInt first_active;  // the sum of the sizes of the active fields before it
} FieldShape;

// The inputs or the outputs. Fields are in the QFunction's order, groups and vectors in order of first appearance.
typedef struct {
  int        num_fields, num_groups, num_vectors;
  int        num_active_groups, first_active_group;
  CeedSize   size, active_size;  // the sums over all its fields, and over the active ones
  FieldShape fields[CEED_FIELD_MAX];
  GroupShape groups[CEED_FIELD_MAX];
} SideShape;

// A multigrid transfer has two input groups, and its QFunction multiplies them.
enum { TRANSFER_SCALE_GROUP = 1 };

// See owners.h. In an apply, a route may leave out the scale and the QFunction, and read or write the fine side at its owners alone,
// times their weights if it has any. The result is the same either way.
typedef struct {
  bool has_owners, has_weights;
  bool cover_vector;  // every entry of the fine vector has an owner
  Side fine_side;
} TransferShape;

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
  // Every array of the Bindings holds floats, at the usual indices, and the contractions are in single precision. The QFunction and its
  // context still work on CeedScalar. Set only for an apply that is not at points, in a double-precision build: see Backend.fuses_single.
  bool          is_single;
  CompactForm   compact[CEED_FIELD_MAX];  // by input group, for an apply
  TransferShape transfer;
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
  CompactArrays       compact[CEED_FIELD_MAX];
  const CeedInt      *owners;           // in the backend's memory: the fine offsets, with -1 at the entries that own nothing
  const CeedScalar   *owner_weights;    // there too, laid out as the fine vector, and never floats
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

typedef struct Deferred Deferred;

// The locked arrays of one call, in the backend's memory, indexed as the plan's vectors.
//
// For an assembly the active input is NULL, and out[0] alone is set: the diagonal or the point blocks in their public layouts, or this
// operator's entries of the matrix in the symbolic order, with orientation applied (always with `overwrite`).
struct Bindings {
  const CeedScalar *in[CEED_FIELD_MAX];
  Target            out[CEED_FIELD_MAX];
  void             *context;
  const CeedScalar *coordinates;  // at points
  Deferred         *deferred;     // if set, a fused run may join these
  bool              is_part;      // of a sum whose parts may be launched together, whether this one is deferred or not
};

// A field with the objects that are bound to it.
typedef struct CeedOperatorField_private {
  CeedQFunctionField  declared;     // borrowed from the QFunction
  CeedElemRestriction restriction;  // NULL until the field is set
  CeedBasis           basis;
  CeedVector          vector;
} BoundField;

// Lowers an operator into a zeroed plan that has its `ceed`, `num_elem`, `qf`, `points`, `coordinates` and `shape.num_points`.
void plan_lower(Plan *plan, const BoundField *inputs, const BoundField *outputs);
void plan_print(const Plan *plan, FILE *stream);

static inline const char      *side_name(Side side) { return side == SIDE_IN ? "input" : "output"; }
static inline const SideShape *shape_side(const Shape *shape, Side side) { return side == SIDE_IN ? &shape->in : &shape->out; }
static inline const SideShape *plan_side(const Plan *plan, Side side) { return shape_side(&plan->shape, side); }
static inline bool             plan_is_empty(const Plan *plan) { return !plan->num_elem || !plan->shape.num_points; }

// NULL for PLAN_ABSENT.
static inline const BasisTables *shape_basis(const Shape *shape, int index) { return index == PLAN_ABSENT ? NULL : shape->bases[index]; }
