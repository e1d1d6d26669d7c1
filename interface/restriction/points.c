// The queries that only a restriction at points answers.
#include <string.h>

#include "interface/restriction/restriction.h"

static int check_at_points(CeedElemRestriction rstr) {
  CeedCheck(rstr->type == CEED_RESTRICTION_POINTS, rstr->object.ceed, CEED_ERROR_INCOMPATIBLE,
            "This call needs a restriction from CeedElemRestrictionCreateAtPoints");
  return CEED_ERROR_SUCCESS;
}

int restriction_element_points(CeedElemRestriction restriction, CeedInt elem, CeedInt *count, CeedInt *count_before) {
  CeedCall(check_at_points(restriction));
  CeedCheck(elem >= 0 && elem < restriction->num_elem, restriction->object.ceed, CEED_ERROR_DIMENSION,
            "There is no element %d in a restriction of %d elements", elem, restriction->num_elem);
  RestrictionArrays arrays;
  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  *count        = arrays.offsets[elem + 1] - arrays.offsets[elem];
  *count_before = arrays.offsets[elem] - arrays.offsets[0];
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetNumPoints(CeedElemRestriction rstr, CeedInt *num_points) {
  REQUIRE(rstr, num_points);
  CeedCall(check_at_points(rstr));
  *num_points = rstr->num_points;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetNumPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedInt *num_points) {
  REQUIRE(rstr, num_points);
  CeedInt before;
  return restriction_element_points(rstr, elem, num_points, &before);
}

int CeedElemRestrictionGetMinMaxPointsInElement(CeedElemRestriction rstr, CeedInt *min_points, CeedInt *max_points) {
  REQUIRE(rstr);
  CeedCall(check_at_points(rstr));
  if (min_points) *min_points = rstr->min_points;
  if (max_points) *max_points = rstr->max_points;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetMinPointsInElement(CeedElemRestriction rstr, CeedInt *min_points) {
  REQUIRE(rstr, min_points);
  return CeedElemRestrictionGetMinMaxPointsInElement(rstr, min_points, NULL);
}

int CeedElemRestrictionGetMaxPointsInElement(CeedElemRestriction rstr, CeedInt *max_points) {
  REQUIRE(rstr, max_points);
  return CeedElemRestrictionGetMinMaxPointsInElement(rstr, NULL, max_points);
}

int CeedElemRestrictionGetAtPointsElementOffset(CeedElemRestriction rstr, CeedInt elem, CeedSize *elem_offset) {
  REQUIRE(rstr, elem_offset);
  CeedInt count, before;
  CeedCall(restriction_element_points(rstr, elem, &count, &before));
  *elem_offset = ceed_has_device(rstr->object.ceed) ? (CeedSize)elem * rstr->max_points : (CeedSize)before * rstr->num_comp;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionAtPointsAreCompatible(CeedElemRestriction rstr_a, CeedElemRestriction rstr_b, bool *are_compatible) {
  REQUIRE(rstr_a, rstr_b, are_compatible);
  CeedCall(check_at_points(rstr_a));
  CeedCall(check_at_points(rstr_b));
  RestrictionArrays a, b;
  CeedCall(restriction_arrays(rstr_a, CEED_MEM_HOST, &a));
  CeedCall(restriction_arrays(rstr_b, CEED_MEM_HOST, &b));

  const CeedInt num_elem = rstr_a->num_elem;
  *are_compatible =
      num_elem == rstr_b->num_elem && rstr_a->num_points == rstr_b->num_points &&
      (num_elem == 0 || a.offsets == b.offsets || !memcmp(a.offsets, b.offsets, (size_t)a.offsets[num_elem] * sizeof(CeedInt)));
  return CEED_ERROR_SUCCESS;
}
