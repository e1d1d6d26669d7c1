// Operators: a QFunction with its fields bound, or a sum of other operators.
#pragma once

#include "interface/plan/owners.h"
#include "interface/qfunction/context.h"
#include "interface/vector/vector.h"

// The fields of one side, in the QFunction's order. They are filled in when the first field is set.
typedef struct {
  BoundField        storage[CEED_FIELD_MAX];
  CeedOperatorField items[CEED_FIELD_MAX];
  CeedInt           count;
  CeedSize          active_length;  // -1 if no field is active
} FieldList;

typedef struct Lowering Lowering;

// The assembled QFunction, which a multigrid hierarchy shares.
typedef struct {
  int                 ref_count;
  bool                is_reused, is_stale;
  CeedVector          values;  // NULL until it is first needed
  CeedElemRestriction restriction;
} Linearization;

// What CeedOperatorSetEnableCudaGraph has said.
typedef enum { GRAPH_AS_THE_CEED_SAYS, GRAPH_ALLOWED, GRAPH_FORBIDDEN } GraphChoice;

struct CeedOperator_private {
  struct CeedObject_private object;
  char                     *name;  // NULL unless set
  bool                      is_composite, is_at_points, is_setup_done;
  GraphChoice               graph_choice;
  SumfactOperatorInfo       info;

  CeedQFunction            qf, dqf, dqfT;
  FieldList                fields[2];  // by Side
  CeedInt                  num_set, num_elem, num_points;
  bool                     has_elements;  // `num_elem` is known
  CeedElemRestriction      points;
  CeedVector               coordinates;
  Owners                  *owners;  // of a multigrid transfer, or NULL
  Lowering                *lowering;
  Linearization           *linearization;
  CeedOperatorAssemblyData assembly_data;

  CeedOperator subs[CEED_COMPOSITE_MAX];
  CeedInt      num_subs;
  bool         is_sequential;
  LabelList    labels;
};

// The most operators below a composite, at all depths, each counted as often as it occurs.
enum { OPERATOR_MAX_NESTED = 512 };

// The plain operators of an operator, in the order of evaluation.
typedef struct {
  int          count, num_nested;
  CeedOperator items[OPERATOR_MAX_NESTED];
  CeedSize     lengths[2];  // of the active vectors, by Side, or -1
} Leaves;

// Sets all but `lengths`.
int operator_leaves(CeedOperator op, Leaves *leaves);
// Sets those too, after checking that the operator is ready.
int operator_ready_leaves(CeedOperator op, Leaves *leaves);

// Raises `code` if the operator is a composite. `action` completes "Cannot ...".
int operator_require_plain(CeedOperator op, int code, const char *action);
// Refuses an object whose memory the operator's Ceed cannot use.
int operator_check_ceed(CeedOperator op, const void *object);
// The same for a vector, which an operator on the host takes from any Ceed.
int operator_check_vector_ceed(CeedOperator op, CeedVector vector);
// The field of this name and its side, or NULL.
CeedOperatorField fields_find(CeedOperator op, const char *name, Side *side);
// Checks that a plain operator has all its fields and its points, and that it can compute with them.
int  fields_check_complete(CeedOperator op);
void fields_release(CeedOperator op);
// For the estimates of a plain operator's flops: the points that an element counts as having, and the check that its QFunction has one.
CeedInt estimate_num_points(CeedOperator op);
int     leaf_check_estimate(CeedOperator op);
// Drops the assembled QFunction's values, whose shape no longer fits, and keeps its settings.
void linearization_forget(CeedOperator op);
// Drops all that the operator keeps for its assemblies.
void assembly_release(CeedOperator op);

// Whether assemblies go through the assembled QFunction. Values that will not be reused and that no client holds are not worth refreshing.
static inline bool linearization_is_kept(CeedOperator op) {
  const Linearization *cache = op->linearization;

  return cache && (cache->is_reused || (cache->values && cache->values->object.ref_count > 1));
}

static inline bool field_is_active(CeedOperatorField field) {
  return field->vector == CEED_VECTOR_ACTIVE && field->declared->mode != CEED_EVAL_WEIGHT;
}

// For a field with a basis and a restriction.
static inline bool field_basis_has_mode(CeedOperatorField field) {
  return field->declared->mode == CEED_EVAL_INTERP || field->declared->mode == basis_derivative_mode(field->basis);
}

// Whether the client lets the operator's kernels be replayed as a graph.
static inline bool operator_allows_graph(CeedOperator op) {
  return op->graph_choice == GRAPH_AS_THE_CEED_SAYS ? op->object.ceed->allows_graphs : op->graph_choice == GRAPH_ALLOWED;
}
