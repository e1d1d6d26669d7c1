// How many of a restriction's entries, or of a composite's operators, reach each entry of a vector.
#include <stdlib.h>

#include "interface/assembly/assembly.h"
#include "interface/operator/call.h"
#include "interface/plan/survey.h"

// E^T E 1, which is what the multiplicity means for any kind of restriction.
static int multiplicity_apply(CeedElemRestriction rstr, CeedVector mult) {
  CeedVector e;

  CeedCall(CeedElemRestrictionCreateVector(rstr, NULL, &e));
  int error = CeedVectorSetValue(mult, 1);

  if (!error) error = CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, mult, e, CEED_REQUEST_IMMEDIATE);
  if (!error) error = CeedVectorSetValue(mult, 0);
  if (!error) error = CeedElemRestrictionApply(rstr, CEED_TRANSPOSE, e, mult, CEED_REQUEST_IMMEDIATE);
  object_destroy(&e);
  return error;
}

// The same by counting, with no E-vector.
static int multiplicity_count(CeedElemRestriction rstr, CeedVector mult) {
  CeedScalar *counts;

  CeedCall(CeedVectorSetValue(mult, 0));
  CeedCall(CeedVectorGetArray(mult, object_ceed(rstr)->backend->mem_type, &counts));
  const int error    = survey_write_counts(rstr, counts);
  const int restored = CeedVectorRestoreArray(mult, &counts);

  return error ? error : restored;
}

int CeedElemRestrictionGetMultiplicity(CeedElemRestriction rstr, CeedVector mult) {
  const Sharing *sharing = NULL;

  REQUIRE(rstr, mult);
  CeedCall(restriction_check_real(rstr));
  CeedCall(restriction_check_strides(rstr));
  CeedCall(restriction_check_vector(rstr, mult, "mult", rstr->l_size, false));
  const bool has_nodes = rstr->num_elem && rstr->type != CEED_RESTRICTION_STRIDED && rstr->type != CEED_RESTRICTION_POINTS;

  if (has_nodes && !orientation_mixes_nodes(rstr->orientation)) CeedCall(survey_sharing(rstr, &sharing));
  return sharing && !sharing->components_alias ? multiplicity_count(rstr, mult) : multiplicity_apply(rstr, mult);
}

// For each L entry, the operators that reach it, and the last of them counted from 1.
typedef struct {
  CeedScalar *counts;
  int        *visitors, visitor;
} Tally;

static int tally_restriction(Tally *tally, CeedElemRestriction restriction) {
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  for (CeedInt e = 0; e < restriction->num_elem; e++) {
    const CeedInt nodes = restriction->type == CEED_RESTRICTION_POINTS ? arrays.offsets[e + 1] - arrays.offsets[e] : restriction->elem_size;

    for (CeedSize i = 0; i < (CeedSize)nodes * restriction->num_comp; i++) {
      const CeedSize entry = restriction_entry(restriction, arrays.offsets, e, i % nodes, i / nodes);

      tally->counts[entry] += tally->visitors[entry] != tally->visitor;
      tally->visitors[entry] = tally->visitor;
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int tally_operator(Tally *tally, CeedOperator op) {
  const FieldList *inputs = &op->fields[SIDE_IN];

  for (CeedInt i = 0; i < op->num_subs; i++) CeedCall(tally_operator(tally, op->subs[i]));
  tally->visitor++;
  for (CeedInt i = 0; i < inputs->count; i++) {
    if (field_is_active(inputs->items[i])) CeedCall(tally_restriction(tally, inputs->items[i]->restriction));
  }
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeGetMultiplicity(CeedOperator op, CeedInt num_skip_indices, CeedInt *skip_indices, CeedVector mult) {
  Leaves  leaves;
  CeedInt num_subs;
  bool    is_skipped[CEED_COMPOSITE_MAX] = {false};
  Tally   tally                          = {0};

  REQUIRE(op, mult);

  Ceed ceed = op->object.ceed;

  CeedCall(CeedOperatorCompositeGetNumSub(op, &num_subs));
  CeedCheck(num_skip_indices >= 0, ceed, CEED_ERROR_DIMENSION, "Cannot skip %d sub-operators", num_skip_indices);
  if (num_skip_indices) REQUIRE(op, skip_indices);
  for (CeedInt i = 0; i < num_skip_indices; i++) {
    CeedCheck(skip_indices[i] >= 0 && skip_indices[i] < num_subs, ceed, CEED_ERROR_DIMENSION, "Cannot skip sub-operator %d of %d",
              skip_indices[i], num_subs);
    is_skipped[skip_indices[i]] = true;
  }
  CeedCall(operator_ready_leaves(op, &leaves));
  CeedCall(call_check_vector(op, mult, leaves.lengths[SIDE_IN], "multiplicity"));
  if (!mult->length) return CEED_ERROR_SUCCESS;

  int error = ALLOCATE(ceed, mult->length, &tally.counts);

  if (!error) error = ALLOCATE(ceed, mult->length, &tally.visitors);
  for (CeedInt i = 0; i < num_subs && !error; i++) {
    if (!is_skipped[i]) error = tally_operator(&tally, op->subs[i]);
  }
  if (!error) error = CeedVectorSetArray(mult, CEED_MEM_HOST, CEED_COPY_VALUES, tally.counts);
  free(tally.counts);
  free(tally.visitors);
  return error;
}
