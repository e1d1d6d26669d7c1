// The life of a restriction: every constructor, the copies, the view and the destructor.
#include "interface/restriction/restriction.h"

typedef struct CeedElemRestriction_private Restriction;

static Restriction        none;
const CeedElemRestriction CEED_ELEMRESTRICTION_NONE = &none;
const CeedInt             CEED_STRIDES_BACKEND[3]   = {0};

int restriction_check_real(CeedElemRestriction restriction) {
  CeedCheck(restriction != &none, NULL, CEED_ERROR_MINOR, "This call needs a restriction, not CEED_ELEMRESTRICTION_NONE");
  return CEED_ERROR_SUCCESS;
}

static int view(CeedObject object, FILE *stream) {
  const CeedElemRestriction rstr = (CeedElemRestriction)object;
  object_print(rstr, stream, "%sCeedElemRestriction%s from (%td, %d) to %d elements with ", rstr->block_size > 1 ? "Blocked " : "",
               rstr->type == CEED_RESTRICTION_POINTS ? " at points" : "", rstr->l_size, rstr->num_comp, rstr->num_elem);
  if (rstr->type == CEED_RESTRICTION_POINTS) {
    fprintf(stream, "a maximum of %d points on an element\n", rstr->max_points);
  } else if (rstr->type == CEED_RESTRICTION_STRIDED) {
    CeedInt strides[3];
    CeedCall(CeedElemRestrictionGetStrides(rstr, strides));
    fprintf(stream, "%d nodes each and strides [%d, %d, %d]\n", rstr->elem_size, strides[0], strides[1], strides[2]);
  } else {
    fprintf(stream, "%d nodes each and component stride %d\n", rstr->elem_size, rstr->comp_stride);
  }
  return CEED_ERROR_SUCCESS;
}

static int check_unused(CeedObject object) {
  CeedCheck(((CeedElemRestriction)object)->num_readers == 0, object->ceed, CEED_ERROR_ACCESS,
            "Cannot destroy CeedElemRestriction, a process has read access to the offset data");
  return CEED_ERROR_SUCCESS;
}

static void release(CeedObject object) {
  const CeedElemRestriction rstr = (CeedElemRestriction)object;
  if (rstr->survey.destroy) rstr->survey.destroy(object->ceed, rstr->survey.data);
  if (rstr->attachment.destroy) rstr->attachment.destroy(object->ceed, rstr->attachment.data);
  if (rstr->fused_attachment.destroy) rstr->fused_attachment.destroy(object->ceed, rstr->fused_attachment.data);
  mirror_release(object->ceed, &rstr->offsets);
  memory_release(object->ceed, CEED_MEM_DEVICE, rstr->packed.memory);
  mirror_release(object->ceed, &rstr->orients);
  mirror_release(object->ceed, &rstr->blocked_offsets);
  mirror_release(object->ceed, &rstr->blocked_orients);
  object_destroy(&rstr->original);
}

static const ObjectKind kind = {.name = "CeedElemRestriction", .view = view, .check_unused = check_unused, .release = release};

// A new object with the sizes of `shape`, and no arrays.
static int create_like(Ceed ceed, const Restriction *shape, CeedElemRestriction *created) {
  CeedCall(object_create(ceed, &kind, sizeof **created, created));
  const CeedElemRestriction rstr = *created;
  rstr->type                     = shape->type;
  rstr->orientation              = shape->orientation;
  rstr->num_elem                 = shape->num_elem;
  rstr->elem_size                = shape->elem_size;
  rstr->num_comp                 = shape->num_comp;
  rstr->comp_stride              = shape->comp_stride;
  rstr->block_size               = shape->block_size;
  rstr->l_size                   = shape->l_size;
  rstr->strides                  = shape->strides;
  rstr->has_backend_strides      = shape->has_backend_strides;
  rstr->num_points               = shape->num_points;
  rstr->min_points               = shape->min_points;
  rstr->max_points               = shape->max_points;
  return CEED_ERROR_SUCCESS;
}

// The arrays of a constructor, as the client gave them.
typedef struct {
  CeedMemType    type;
  CeedCopyMode   mode;
  const CeedInt *offsets;
  const void    *orients;
  bool           skips_host;  // they are copied straight from the host to the device
} GivenArrays;

// An array that we are to own stays borrowed until nothing can fail, so that a refused call leaves it with the client.
static int attach(Ceed ceed, Mirror *mirror, size_t bytes, GivenArrays given, const void *array, const char *name) {
  CeedCheck(array || !bytes, ceed, CEED_ERROR_MINOR, "'%s' must not be NULL", name);
  mirror->bytes = bytes;
  if (!array) return CEED_ERROR_SUCCESS;
  if (!given.skips_host) return mirror_set(ceed, mirror, given.type, given.mode == CEED_OWN_POINTER ? CEED_USE_POINTER : given.mode, array);
  void *copy;

  CeedCall(mirror_get(ceed, mirror, CEED_MEM_DEVICE, ACCESS_OVERWRITE, &copy));
  return memory_copy(ceed, copy, CEED_MEM_DEVICE, array, CEED_MEM_HOST, bytes);
}

static void adopt(Mirror *mirror, CeedMemType type) {
  if (mirror_is_borrowed(mirror, type)) mirror->sides[type] = (MirrorSide){.owned = mirror->sides[type].borrowed, .is_current = true};
}

static int attach_arrays(CeedElemRestriction rstr, GivenArrays given) {
  const Ceed   ceed         = rstr->object.ceed;
  const size_t nodes        = (size_t)rstr->num_elem * (size_t)rstr->elem_size;
  const size_t count        = rstr->type == CEED_RESTRICTION_POINTS && (rstr->num_elem || given.offsets)
                                  ? (size_t)rstr->num_elem + 1 + (size_t)rstr->num_points
                                  : nodes;
  const bool   is_host_copy = given.type == CEED_MEM_HOST && given.mode == CEED_COPY_VALUES;

  given.skips_host = is_host_copy && ceed_has_device(ceed) && nodes >= MIN_DEVICE_OFFSETS;
  CeedCall(attach(ceed, &rstr->offsets, count * sizeof(CeedInt), given, given.offsets, "offsets"));
  if (rstr->orientation == ORIENTATION_SIGNS) CeedCall(attach(ceed, &rstr->orients, nodes * sizeof(bool), given, given.orients, "orients"));
  if (rstr->orientation == ORIENTATION_TRIDIAGONAL) CeedCall(attach(ceed, &rstr->orients, 3 * nodes, given, given.orients, "curl_orients"));
  CeedCall(restriction_check_offsets(rstr));
  rstr->keeps_device_offsets = given.type == CEED_MEM_DEVICE && given.mode != CEED_COPY_VALUES;

  if (given.mode == CEED_OWN_POINTER) {
    adopt(&rstr->offsets, given.type);
    adopt(&rstr->orients, given.type);
  }
  return CEED_ERROR_SUCCESS;
}

static int create_with_arrays(Ceed ceed, const Restriction *shape, GivenArrays given, CeedElemRestriction *rstr) {
  CeedCall(restriction_check_shape(ceed, shape));
  CeedElemRestriction created;
  CeedCall(create_like(ceed, shape, &created));
  return object_deliver(created, attach_arrays(created, given), rstr);
}

static int create_with_offsets(Ceed ceed, CeedRestrictionType type, CeedInt num_elem, CeedInt elem_size, CeedInt block_size,
                               CeedInt num_comp, CeedInt comp_stride, CeedSize l_size, GivenArrays given, CeedElemRestriction *rstr) {
  REQUIRE(ceed, rstr);
  const Restriction shape = {
      .type        = type,
      .orientation = type == CEED_RESTRICTION_STANDARD   ? ORIENTATION_NONE
                     : type == CEED_RESTRICTION_ORIENTED ? ORIENTATION_SIGNS
                                                         : ORIENTATION_TRIDIAGONAL,
      .num_elem    = num_elem,
      .elem_size   = elem_size,
      .block_size  = block_size,
      .num_comp    = num_comp,
      .comp_stride = comp_stride,
      .l_size      = l_size,
  };
  return create_with_arrays(ceed, &shape, given, rstr);
}

int CeedElemRestrictionCreate(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride, CeedSize l_size,
                              CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets, CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, mode, .offsets = offsets};
  return create_with_offsets(ceed, CEED_RESTRICTION_STANDARD, num_elem, elem_size, 1, num_comp, comp_stride, l_size, given, rstr);
}

int CeedElemRestrictionCreateOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride,
                                      CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets, const bool *orients,
                                      CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, mode, .offsets = offsets, .orients = orients};
  return create_with_offsets(ceed, CEED_RESTRICTION_ORIENTED, num_elem, elem_size, 1, num_comp, comp_stride, l_size, given, rstr);
}

int CeedElemRestrictionCreateCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride,
                                          CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets,
                                          const CeedInt8 *curl_orients, CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, mode, .offsets = offsets, .orients = curl_orients};
  return create_with_offsets(ceed, CEED_RESTRICTION_CURL_ORIENTED, num_elem, elem_size, 1, num_comp, comp_stride, l_size, given, rstr);
}

// libCEED permutes a blocked restriction's arrays into its own, so its clients may free what they only lent.
static CeedCopyMode blocked_mode(CeedCopyMode mode) { return mode == CEED_USE_POINTER ? CEED_COPY_VALUES : mode; }

int CeedElemRestrictionCreateBlocked(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size, CeedInt num_comp,
                                     CeedInt comp_stride, CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets,
                                     CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, blocked_mode(mode), .offsets = offsets};
  return create_with_offsets(ceed, CEED_RESTRICTION_STANDARD, num_elem, elem_size, block_size, num_comp, comp_stride, l_size, given, rstr);
}

int CeedElemRestrictionCreateBlockedOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size, CeedInt num_comp,
                                             CeedInt comp_stride, CeedSize l_size, CeedMemType mem, CeedCopyMode mode,
                                             const CeedInt *offsets, const bool *orients, CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, blocked_mode(mode), .offsets = offsets, .orients = orients};
  return create_with_offsets(ceed, CEED_RESTRICTION_ORIENTED, num_elem, elem_size, block_size, num_comp, comp_stride, l_size, given, rstr);
}

int CeedElemRestrictionCreateBlockedCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size, CeedInt num_comp,
                                                 CeedInt comp_stride, CeedSize l_size, CeedMemType mem, CeedCopyMode mode,
                                                 const CeedInt *offsets, const CeedInt8 *curl_orients, CeedElemRestriction *rstr) {
  const GivenArrays given = {mem, blocked_mode(mode), .offsets = offsets, .orients = curl_orients};
  return create_with_offsets(ceed, CEED_RESTRICTION_CURL_ORIENTED, num_elem, elem_size, block_size, num_comp, comp_stride, l_size, given,
                             rstr);
}

int CeedElemRestrictionCreateAtPoints(Ceed ceed, CeedInt num_elem, CeedInt num_points, CeedInt num_comp, CeedSize l_size, CeedMemType mem,
                                      CeedCopyMode mode, const CeedInt *offsets, CeedElemRestriction *rstr) {
  REQUIRE(ceed, rstr);
  const Restriction shape = {
      .type        = CEED_RESTRICTION_POINTS,
      .num_elem    = num_elem,
      .num_points  = num_points,
      .block_size  = 1,
      .num_comp    = num_comp,
      .comp_stride = 1,
      .l_size      = l_size,
  };
  return create_with_arrays(ceed, &shape, (GivenArrays){mem, mode, .offsets = offsets}, rstr);
}

int CeedElemRestrictionCreateBlockedStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size, CeedInt num_comp,
                                            CeedSize l_size, const CeedInt strides[3], CeedElemRestriction *rstr) {
  REQUIRE(ceed, strides, rstr);
  Restriction shape = {
      .type                = CEED_RESTRICTION_STRIDED,
      .num_elem            = num_elem,
      .elem_size           = elem_size,
      .block_size          = block_size,
      .num_comp            = num_comp,
      .l_size              = l_size,
      .strides             = {strides[0], strides[1], strides[2]},
      .has_backend_strides = !strides[0] && !strides[1] && !strides[2],
  };
  CeedCall(restriction_check_shape(ceed, &shape));
  if (shape.has_backend_strides) shape.strides = ceed_element_layout(ceed, num_elem, elem_size, num_comp);
  return create_like(ceed, &shape, rstr);
}

int CeedElemRestrictionCreateStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedSize l_size,
                                     const CeedInt strides[3], CeedElemRestriction *rstr) {
  return CeedElemRestrictionCreateBlockedStrided(ceed, num_elem, elem_size, 1, num_comp, l_size, strides, rstr);
}

static int create_copy(CeedElemRestriction rstr, Orientation orientation, CeedElemRestriction *copy) {
  CeedCall(restriction_check_real(rstr));
  CeedCall(create_like(rstr->object.ceed, rstr, copy));
  (*copy)->orientation = orientation;
  (*copy)->original    = object_reference(restriction_owner(rstr));
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionCreateUnsignedCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_unsigned) {
  REQUIRE(rstr, rstr_unsigned);
  return create_copy(rstr, orientation_mixes_nodes(rstr->orientation) ? ORIENTATION_UNSIGNED_TRIDIAGONAL : ORIENTATION_NONE, rstr_unsigned);
}

int CeedElemRestrictionCreateUnorientedCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_unoriented) {
  REQUIRE(rstr, rstr_unoriented);
  return create_copy(rstr, ORIENTATION_NONE, rstr_unoriented);
}

int CeedElemRestrictionReference(CeedElemRestriction rstr) {
  REQUIRE(rstr);
  object_reference(rstr);
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionReferenceCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_copy) {
  return object_reference_copy(rstr, rstr_copy);
}

int CeedElemRestrictionGetCeed(CeedElemRestriction rstr, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)rstr, ceed); }

Ceed CeedElemRestrictionReturnCeed(CeedElemRestriction rstr) { return object_ceed(rstr); }

int CeedElemRestrictionSetNumViewTabs(CeedElemRestriction rstr, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)rstr, n); }

int CeedElemRestrictionGetNumViewTabs(CeedElemRestriction rstr, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)rstr, n); }

int CeedElemRestrictionView(CeedElemRestriction rstr, FILE *stream) { return CeedObjectView((CeedObject)rstr, stream); }

int CeedElemRestrictionDestroy(CeedElemRestriction *rstr) { return object_destroy(rstr); }
