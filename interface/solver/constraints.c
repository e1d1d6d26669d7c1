// Sets of constrained unknowns, and how they carry over to a coarser level.
#include "interface/solver/constraints.h"

#include <math.h>
#include <stdlib.h>

static int index_compare(const void *a, const void *b) {
  const CeedInt left = *(const CeedInt *)a, right = *(const CeedInt *)b;

  return (left > right) - (left < right);
}

static int constraints_upload(Ceed ceed, Constraints *constraints) {
  return array_upload(ceed, constraints->indices, constraints->count, sizeof(CeedInt), &constraints->array);
}

int constraints_create(Ceed ceed, CeedSize length, CeedSize count, const CeedInt *indices, Constraints *constraints) {
  bool is_sorted = true;

  CeedCheck(count >= 0, ceed, CEED_ERROR_DIMENSION, "The number of constrained unknowns must not be negative, but is %td", count);
  CeedCheck(indices || !count, ceed, CEED_ERROR_MINOR, "Argument 'constrained' must not be NULL for %td constrained unknowns", count);
  CeedCall(ALLOCATE(ceed, count, &constraints->indices));
  CeedInt *own = constraints->indices;

  for (CeedSize i = 0; i < count; i++) {
    CeedCheck(indices[i] >= 0 && indices[i] < length, ceed, CEED_ERROR_DIMENSION,
              "Constrained unknown %td of the list is %d, but the operator has %td unknowns", i, indices[i], length);
    own[i] = indices[i];
    is_sorted &= i == 0 || own[i - 1] <= own[i];
  }
  if (!is_sorted) qsort(own, count, sizeof *own, index_compare);
  for (CeedSize i = 0; i < count; i++) {
    if (i == 0 || own[i] != own[i - 1]) own[constraints->count++] = own[i];
  }
  return constraints_upload(ceed, constraints);
}

void constraints_release(Ceed ceed, Constraints *constraints) {
  free(constraints->indices);
  array_release(ceed, &constraints->array);
  *constraints = (Constraints){0};
}

int constraints_clear(Ceed ceed, const Constraints *constraints, CeedScalar *array) {
  return formula_run(ceed, (Formula){FORMULA_set_at, .count = constraints->count, .arrays = {array, constraints->array}});
}

int constraints_flag(Ceed ceed, const Constraints *constraints, CeedSize length, bool **flags) {
  CeedCall(ALLOCATE(ceed, length, flags));
  for (CeedSize i = 0; i < constraints->count; i++) (*flags)[constraints->indices[i]] = true;
  return CEED_ERROR_SUCCESS;
}

// Sets a vector to noise at the constrained unknowns, and to zero elsewhere. Unlike equal values, noise does not cancel in a sum.
static int marks_set(Ceed ceed, const Constraints *constraints, CeedVector marks) {
  CeedScalar *values;

  CeedCall(CeedVectorSetValue(marks, 0));
  CeedCall(CeedVectorGetArray(marks, ceed->backend->mem_type, &values));
  const int error = formula_run(ceed, (Formula){FORMULA_noise_at, .count = constraints->count, .arrays = {values, constraints->array}});

  CeedVectorRestoreArray(marks, &values);
  return error;
}

// Lists the entries that are more than the rounding of an interpolation's zeros.
static int marks_list(Ceed ceed, CeedVector marks, CeedSize length, Constraints *constraints) {
  const CeedScalar *values;
  CeedScalar        largest;

  CeedCheck(length <= INT32_MAX, ceed, CEED_ERROR_DIMENSION, "A level with constraints cannot have %td unknowns", length);
  CeedCall(CeedVectorNorm(marks, CEED_NORM_MAX, &largest));
  CeedCall(ALLOCATE(ceed, length, &constraints->indices));
  CeedCall(CeedVectorGetArrayRead(marks, CEED_MEM_HOST, &values));
  const double threshold = sqrt(CEED_EPSILON) * largest;

  for (CeedInt i = 0; i < length; i++) {
    if (fabs(values[i]) > threshold) constraints->indices[constraints->count++] = i;
  }
  CeedVectorRestoreArrayRead(marks, &values);
  CeedCall(host_reallocate(ceed, constraints->count, sizeof(CeedInt), &constraints->indices));
  return constraints_upload(ceed, constraints);
}

int constraints_coarsen(Ceed ceed, const Constraints *fine, CeedOperator restriction, Constraints *coarse) {
  CeedVector fine_marks = NULL, coarse_marks = NULL;
  CeedSize   fine_length, coarse_length;

  if (!fine->count) return CEED_ERROR_SUCCESS;
  CeedCall(CeedOperatorGetActiveVectorLengths(restriction, &fine_length, &coarse_length));
  int error = CeedVectorCreate(ceed, fine_length, &fine_marks);

  if (!error) error = CeedVectorCreate(ceed, coarse_length, &coarse_marks);
  if (!error) error = marks_set(ceed, fine, fine_marks);
  if (!error) error = CeedOperatorApply(restriction, fine_marks, coarse_marks, CEED_REQUEST_ORDERED);
  if (!error) error = marks_list(ceed, coarse_marks, coarse_length, coarse);
  object_destroy(&fine_marks);
  object_destroy(&coarse_marks);
  return error;
}
