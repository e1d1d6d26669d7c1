// The Fortran subroutines of restrictions.
#include <stdlib.h>

#include "interface/fortran/fortran.h"

// The arguments that every restriction with offsets has, but for its block size.
#define SIZES   const int *num_comp, const int *comp_stride, const int *l_size
#define OFFSETS const int *mem_type, const int *copy_mode, const int *offsets

SUBROUTINE ceedelemrestrictioncreate_(const int *ceed, const int *num_elem, const int *elem_size, SIZES, OFFSETS, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreate(c_ceed, *num_elem, *elem_size, *num_comp, *comp_stride, *l_size, *mem_type, *copy_mode, offsets, &created));
  *err = handle_create(&created, rstr);
}

SUBROUTINE ceedelemrestrictioncreateblocked_(const int *ceed, const int *num_elem, const int *elem_size, const int *block_size, SIZES,
                                             OFFSETS, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreateBlocked(c_ceed, *num_elem, *elem_size, *block_size, *num_comp, *comp_stride, *l_size, *mem_type, *copy_mode,
                                       offsets, &created));
  *err = handle_create(&created, rstr);
}

// Some compilers store .true. with every bit set, which is no value of a C bool. If the array is on the host and has such an entry, this
// makes a valid copy for free(); otherwise it gives NULL.
static int logicals_convert(Ceed ceed, CeedMemType type, CeedSize count, const unsigned char *logicals, bool **copy) {
  bool is_valid = true;

  *copy = NULL;
  for (CeedSize i = 0; i < count && type == CEED_MEM_HOST; i++) is_valid = is_valid && logicals[i] <= 1;
  if (is_valid) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(ceed, count, copy));
  for (CeedSize i = 0; i < count; i++) (*copy)[i] = logicals[i] != 0;
  return CEED_ERROR_SUCCESS;
}

SUBROUTINE ceedelemrestrictioncreateblockedoriented_(const int *ceed, const int *num_elem, const int *elem_size, const int *block_size,
                                                     SIZES, OFFSETS, const unsigned char *orients, int *rstr, int *err) {
  CeedElemRestriction created;
  bool               *converted;

  FIND(Ceed, c_ceed, ceed);
  TRY(logicals_convert(c_ceed, *mem_type, *num_elem > 0 ? (CeedSize)*num_elem * *elem_size : 0, orients, &converted));
  *err = CeedElemRestrictionCreateBlockedOriented(c_ceed, *num_elem, *elem_size, *block_size, *num_comp, *comp_stride, *l_size, *mem_type,
                                                  converted ? CEED_COPY_VALUES : *copy_mode, offsets,
                                                  converted ? converted : (const bool *)orients, &created);
  if (!*err && converted && *copy_mode == CEED_OWN_POINTER) {
    free((void *)offsets);
    free((void *)orients);
  }
  free(converted);
  if (!*err) *err = handle_create(&created, rstr);
}

SUBROUTINE ceedelemrestrictioncreateoriented_(const int *ceed, const int *num_elem, const int *elem_size, SIZES, OFFSETS,
                                              const unsigned char *orients, int *rstr, int *err) {
  ceedelemrestrictioncreateblockedoriented_(ceed, num_elem, elem_size, &(int){1}, num_comp, comp_stride, l_size, mem_type, copy_mode,
                                            offsets, orients, rstr, err);
}

SUBROUTINE ceedelemrestrictioncreatecurloriented_(const int *ceed, const int *num_elem, const int *elem_size, SIZES, OFFSETS,
                                                  const CeedInt8 *curl_orients, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreateCurlOriented(c_ceed, *num_elem, *elem_size, *num_comp, *comp_stride, *l_size, *mem_type, *copy_mode, offsets,
                                            curl_orients, &created));
  *err = handle_create(&created, rstr);
}

SUBROUTINE ceedelemrestrictioncreateblockedcurloriented_(const int *ceed, const int *num_elem, const int *elem_size, const int *block_size,
                                                         SIZES, OFFSETS, const CeedInt8 *curl_orients, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreateBlockedCurlOriented(c_ceed, *num_elem, *elem_size, *block_size, *num_comp, *comp_stride, *l_size, *mem_type,
                                                   *copy_mode, offsets, curl_orients, &created));
  *err = handle_create(&created, rstr);
}

// One constant may stand in place of the three strides.
static const CeedInt *strides_from_fortran(const int *strides) {
  return *strides == FORTRAN_STRIDES_BACKEND ? CEED_STRIDES_BACKEND : strides;
}

SUBROUTINE ceedelemrestrictioncreatestrided_(const int *ceed, const int *num_elem, const int *elem_size, const int *num_comp,
                                             const int *l_size, const int *strides, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreateStrided(c_ceed, *num_elem, *elem_size, *num_comp, *l_size, strides_from_fortran(strides), &created));
  *err = handle_create(&created, rstr);
}

SUBROUTINE ceedelemrestrictioncreateblockedstrided_(const int *ceed, const int *num_elem, const int *elem_size, const int *block_size,
                                                    const int *num_comp, const int *l_size, const int *strides, int *rstr, int *err) {
  CeedElemRestriction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedElemRestrictionCreateBlockedStrided(c_ceed, *num_elem, *elem_size, *block_size, *num_comp, *l_size, strides_from_fortran(strides),
                                              &created));
  *err = handle_create(&created, rstr);
}

SUBROUTINE ceedelemrestrictionapply_(const int *rstr, const int *t_mode, const int *u, const int *ru, int *request, int *err) {
  FIND(CeedElemRestriction, c_rstr, rstr);
  FIND(CeedVector, c_u, u);
  FIND(CeedVector, c_ru, ru);
  TRY(CeedElemRestrictionApply(c_rstr, *t_mode, c_u, c_ru, REQUEST(request)));
  request_to_fortran(request);
}

SUBROUTINE ceedelemrestrictionapplyblock_(const int *rstr, const int *block, const int *t_mode, const int *u, const int *ru, int *request,
                                          int *err) {
  FIND(CeedElemRestriction, c_rstr, rstr);
  FIND(CeedVector, c_u, u);
  FIND(CeedVector, c_ru, ru);
  TRY(CeedElemRestrictionApplyBlock(c_rstr, *block, *t_mode, c_u, c_ru, REQUEST(request)));
  request_to_fortran(request);
}

SUBROUTINE ceedelemrestrictiongetmultiplicity_(const int *rstr, const int *mult, int *err) {
  FIND(CeedElemRestriction, c_rstr, rstr);
  FIND(CeedVector, c_mult, mult);
  *err = CeedElemRestrictionGetMultiplicity(c_rstr, c_mult);
}

SUBROUTINE ceedelemrestrictiongetelayout_(const int *rstr, int *layout, int *err) {
  FIND(CeedElemRestriction, c_rstr, rstr);
  *err = CeedElemRestrictionGetELayout(c_rstr, layout);
}

SUBROUTINE ceedelemrestrictionsetnumviewtabs_(const int *rstr, const int *num_tabs, int *err) {
  SET_TABS(CeedElemRestriction, rstr, num_tabs);
}

SUBROUTINE ceedelemrestrictionview_(const int *rstr, int *err) { VIEW(CeedElemRestriction, rstr); }

SUBROUTINE ceedelemrestrictiondestroy_(int *rstr, int *err) { DESTROY(CeedElemRestriction, rstr); }
