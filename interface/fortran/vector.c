// The Fortran subroutines of vectors.
#include "interface/fortran/fortran.h"

SUBROUTINE ceedvectorcreate_(const int *ceed, const int *length, int *vec, int *err) {
  CeedVector created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedVectorCreate(c_ceed, *length, &created));
  *err = handle_create(&created, vec);
}

SUBROUTINE ceedvectorsetarray_(const int *vec, const int *mem_type, const int *copy_mode, CeedScalar *array, const int64_t *offset,
                               int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = CeedVectorSetArray(c_vec, *mem_type, *copy_mode, array_from_fortran(array, offset));
}

typedef int ArrayGetter(CeedVector vec, CeedMemType type, CeedScalar **values);

static int vector_get_offset(ArrayGetter *get, CeedVector vec, CeedMemType type, const CeedScalar *array, int64_t *offset) {
  CeedScalar *values;

  CeedCall(array_check_alignment(object_ceed(vec), array));
  CeedCall(get(vec, type, &values));
  *offset = array_offset(array, values);
  return CEED_ERROR_SUCCESS;
}

static int vector_get_for_reading(CeedVector vec, CeedMemType type, CeedScalar **values) {
  return CeedVectorGetArrayRead(vec, type, (const CeedScalar **)values);
}

SUBROUTINE ceedvectortakearray_(const int *vec, const int *mem_type, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = vector_get_offset(CeedVectorTakeArray, c_vec, *mem_type, array, offset);
}

SUBROUTINE ceedvectorgetarray_(const int *vec, const int *mem_type, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = vector_get_offset(CeedVectorGetArray, c_vec, *mem_type, array, offset);
}

SUBROUTINE ceedvectorgetarrayread_(const int *vec, const int *mem_type, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = vector_get_offset(vector_get_for_reading, c_vec, *mem_type, array, offset);
}

SUBROUTINE ceedvectorgetarraywrite_(const int *vec, const int *mem_type, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = vector_get_offset(CeedVectorGetArrayWrite, c_vec, *mem_type, array, offset);
}

SUBROUTINE ceedvectorrestorearray_(const int *vec, const CeedScalar *array, int64_t *offset, int *err) {
  CeedScalar *values = array_from_fortran(array, offset);

  FIND(CeedVector, c_vec, vec);
  TRY(CeedVectorRestoreArray(c_vec, &values));
  *offset = 0;
}

SUBROUTINE ceedvectorrestorearrayread_(const int *vec, const CeedScalar *array, int64_t *offset, int *err) {
  const CeedScalar *values = array_from_fortran(array, offset);

  FIND(CeedVector, c_vec, vec);
  TRY(CeedVectorRestoreArrayRead(c_vec, &values));
  *offset = 0;
}

SUBROUTINE ceedvectorsyncarray_(const int *vec, const int *mem_type, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = CeedVectorSyncArray(c_vec, *mem_type);
}

SUBROUTINE ceedvectorsetvalue_(const int *vec, const CeedScalar *value, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = CeedVectorSetValue(c_vec, *value);
}

SUBROUTINE ceedvectornorm_(const int *vec, const int *norm_type, CeedScalar *norm, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = CeedVectorNorm(c_vec, *norm_type, norm);
}

SUBROUTINE ceedvectorreciprocal_(const int *vec, int *err) {
  FIND(CeedVector, c_vec, vec);
  *err = CeedVectorReciprocal(c_vec);
}

SUBROUTINE ceedvectorsetnumviewtabs_(const int *vec, const int *num_tabs, int *err) { SET_TABS(CeedVector, vec, num_tabs); }

SUBROUTINE ceedvectorview_(const int *vec, int *err) { VIEW(CeedVector, vec); }

SUBROUTINE ceedvectordestroy_(int *vec, int *err) { DESTROY(CeedVector, vec); }
