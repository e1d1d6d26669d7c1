// What a restriction says of its kind, sizes and layouts.
#include "interface/restriction/restriction.h"

int CeedElemRestrictionGetType(CeedElemRestriction rstr, CeedRestrictionType *rstr_type) {
  REQUIRE(rstr, rstr_type);
  *rstr_type = rstr->type;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionIsStrided(CeedElemRestriction rstr, bool *is_strided) {
  REQUIRE(rstr, is_strided);
  *is_strided = rstr->type == CEED_RESTRICTION_STRIDED;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionIsAtPoints(CeedElemRestriction rstr, bool *is_points) {
  REQUIRE(rstr, is_points);
  *is_points = rstr->type == CEED_RESTRICTION_POINTS;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetCompStride(CeedElemRestriction rstr, CeedInt *comp_stride) {
  REQUIRE(rstr, comp_stride);
  *comp_stride = rstr->comp_stride;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetNumElements(CeedElemRestriction rstr, CeedInt *num_elem) {
  REQUIRE(rstr, num_elem);
  *num_elem = rstr->num_elem;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetElementSize(CeedElemRestriction rstr, CeedInt *elem_size) {
  REQUIRE(rstr, elem_size);
  *elem_size = rstr->elem_size;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetNumComponents(CeedElemRestriction rstr, CeedInt *num_comp) {
  REQUIRE(rstr, num_comp);
  *num_comp = rstr->num_comp;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetNumBlocks(CeedElemRestriction rstr, CeedInt *num_block) {
  REQUIRE(rstr, num_block);
  *num_block = restriction_blocks(rstr);
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetBlockSize(CeedElemRestriction rstr, CeedInt *block_size) {
  REQUIRE(rstr, block_size);
  *block_size = rstr->block_size;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetLVectorSize(CeedElemRestriction rstr, CeedSize *l_size) {
  REQUIRE(rstr, l_size);
  *l_size = rstr->l_size;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetEVectorSize(CeedElemRestriction rstr, CeedSize *e_size) {
  REQUIRE(rstr, e_size);
  CeedSize nodes = (CeedSize)restriction_blocks(rstr) * rstr->block_size * restriction_nodes(rstr);
  if (rstr->type == CEED_RESTRICTION_POINTS && rstr->num_elem && !ceed_has_device(rstr->object.ceed)) {
    CeedInt count, before;
    CeedCall(restriction_element_points(rstr, rstr->num_elem - 1, &count, &before));
    nodes = (CeedSize)before + rstr->max_points;
  }
  *e_size = nodes * rstr->num_comp;
  return CEED_ERROR_SUCCESS;
}

static int store_strides(CeedElemRestriction rstr, Strides strides, CeedInt layout[3]) {
  CeedCheck(strides.node <= INT32_MAX && strides.comp <= INT32_MAX && strides.elem <= INT32_MAX, rstr->object.ceed, CEED_ERROR_DIMENSION,
            "The layout [%td, %td, %td] does not fit in CeedInt", strides.node, strides.comp, strides.elem);
  layout[0] = (CeedInt)strides.node;
  layout[1] = (CeedInt)strides.comp;
  layout[2] = (CeedInt)strides.elem;
  return CEED_ERROR_SUCCESS;
}

static int check_strided(CeedElemRestriction rstr) {
  CeedCheck(rstr->type == CEED_RESTRICTION_STRIDED, rstr->object.ceed, CEED_ERROR_MINOR, "This call needs a strided restriction");
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetStrides(CeedElemRestriction rstr, CeedInt strides[3]) {
  REQUIRE(rstr, strides);
  CeedCall(check_strided(rstr));
  return store_strides(rstr, rstr->has_backend_strides ? (Strides){0} : rstr->strides, strides);
}

int CeedElemRestrictionHasBackendStrides(CeedElemRestriction rstr, bool *has_backend_strides) {
  REQUIRE(rstr, has_backend_strides);
  CeedCall(check_strided(rstr));
  *has_backend_strides = rstr->has_backend_strides;
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetLLayout(CeedElemRestriction rstr, CeedInt layout[3]) {
  REQUIRE(rstr, layout);
  CeedCall(check_strided(rstr));
  return store_strides(rstr, rstr->strides, layout);
}

// Clients derive a blocked E-vector's indices from the host's layout, so that is what a blocked restriction reports everywhere.
int CeedElemRestrictionGetELayout(CeedElemRestriction rstr, CeedInt layout[3]) {
  REQUIRE(rstr, layout);
  const Ceed ceed = rstr->object.ceed;
  if (!ceed) return store_strides(rstr, (Strides){0}, layout);
  if (rstr->block_size == 1 && ceed_has_device(ceed)) {
    return store_strides(rstr, ceed_element_layout(ceed, rstr->num_elem, restriction_nodes(rstr), rstr->num_comp), layout);
  }
  return store_strides(rstr, (Strides){1, rstr->elem_size, (CeedSize)rstr->elem_size * rstr->num_comp}, layout);
}

int CeedElemRestrictionGetFlopsEstimate(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedSize *flops) {
  REQUIRE(rstr, flops);
  CeedSize e_size;
  CeedCall(CeedElemRestrictionGetEVectorSize(rstr, &e_size));
  const int to_orient = rstr->type == CEED_RESTRICTION_ORIENTED ? 1 : rstr->type == CEED_RESTRICTION_CURL_ORIENTED ? 5 : 0;
  const int to_add    = t_mode == CEED_TRANSPOSE && rstr->type != CEED_RESTRICTION_POINTS;
  *flops              = e_size * (to_orient + to_add);
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionCreateVector(CeedElemRestriction rstr, CeedVector *lvec, CeedVector *evec) {
  REQUIRE(rstr);
  CeedCall(restriction_check_real(rstr));
  CeedSize   e_size;
  CeedVector l = NULL;
  CeedCall(CeedElemRestrictionGetEVectorSize(rstr, &e_size));
  if (lvec) CeedCall(CeedVectorCreate(rstr->object.ceed, rstr->l_size, &l));
  const int error = evec ? CeedVectorCreate(rstr->object.ceed, e_size, evec) : CEED_ERROR_SUCCESS;
  if (error)
    object_destroy(&l);
  else if (lvec)
    *lvec = l;
  return error;
}

CeedSize restriction_needed_length(CeedElemRestriction restriction) {
  const Strides strides = restriction->strides;

  if (!restriction->num_elem) return 0;
  if (restriction->type != CEED_RESTRICTION_STRIDED) return restriction->l_size;
  // Clients state a generous l_size for stored data, and then allocate only what the strides reach.
  if (strides.node < 0 || strides.comp < 0 || strides.elem < 0) return restriction->l_size;
  return 1 + (restriction->elem_size - 1) * strides.node + (restriction->num_comp - 1) * strides.comp +
         (restriction->num_elem - 1) * strides.elem;
}

CeedSize restriction_strided_span(CeedElemRestriction restriction) {
  return restriction_strided_span_of(restriction, restriction->num_elem);
}

CeedSize restriction_strided_span_of(CeedElemRestriction restriction, CeedInt num_elem) {
  CeedSize counts[3]  = {restriction->elem_size, restriction->num_comp, num_elem};
  CeedSize strides[3] = {restriction->strides.node, restriction->strides.comp, restriction->strides.elem}, span = 1;
  for (;;) {
    int least = -1;
    for (int i = 0; i < 3; i++) least = counts[i] > 1 && (least < 0 || strides[i] < strides[least]) ? i : least;
    if (least < 0) return span;
    if (strides[least] < span) return 0;
    span += (counts[least] - 1) * strides[least];
    counts[least] = 1;
  }
}
