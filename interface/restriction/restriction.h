// Element restrictions: which entry of an L-vector each node of each element reads.
#pragma once

#include "interface/core/mirror.h"

// The orientation in effect, which in a copy differs from what the public type says.
typedef enum {
  ORIENTATION_NONE,
  ORIENTATION_SIGNS,                 // bool [elem][node]: true flips the sign
  ORIENTATION_TRIDIAGONAL,           // CeedInt8 [elem][node][3]
  ORIENTATION_UNSIGNED_TRIDIAGONAL,  // the same, by absolute value
} Orientation;

static inline bool orientation_mixes_nodes(Orientation orientation) {
  return orientation == ORIENTATION_TRIDIAGONAL || orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL;
}

// Offsets on the device as SF_PASS_PACK leaves them: in groups of `size`, in the order of `table`, and some of them complemented.
typedef struct {
  void           *memory;  // that holds both arrays; NULL if there are none
  const unsigned *entries, *table;
  CeedSize        size;
} PackedOffsets;

struct CeedElemRestriction_private {
  struct CeedObject_private object;
  CeedRestrictionType       type;
  Orientation               orientation;
  CeedInt                   num_elem, elem_size, num_comp, comp_stride, block_size;
  CeedSize                  l_size;
  Strides                   strides;  // strided: the true L layout, for backend strides too
  bool                      has_backend_strides;
  CeedInt                   num_points, min_points, max_points;  // at points, where `elem_size` is 0
  CeedElemRestriction       original;                            // in a copy, the owner of the arrays
  Mirror                    offsets, orients;                    // read them through restriction_arrays
  PackedOffsets             packed;                              // these may stand in for the device's side of `offsets`
  bool                      keeps_device_offsets;                // but not once someone may hold that side's address
  // In the owner of the offsets: the part of them that names nodes, which at points follows the elements' starts, and its extremes.
  CeedSize   first_position, end_position;
  CeedInt    lowest_offset, highest_offset;
  Attachment survey, attachment, fused_attachment;
  Mirror     blocked_offsets, blocked_orients;  // made when a client asks for them
  atomic_int num_readers;                       // clients that hold one of the arrays
};

// A restriction's arrays on one side, in ordinary (never blocked) order. Every index was checked against `l_size` at creation.
// They stay valid and unchanged for the restriction's life.
typedef struct {
  const CeedInt *offsets;  // NULL if strided
  const void    *orients;  // as the Orientation says
} RestrictionArrays;

int restriction_arrays(CeedElemRestriction restriction, CeedMemType type, RestrictionArrays *arrays);
// The orientations alone, or NULL if there are none.
int restriction_orients(CeedElemRestriction restriction, CeedMemType type, const void **orients);

// Frees the offsets on the device, unless someone may hold them, since `packed` can give them back. Returns whether it has done so, and
// taken over that memory.
bool restriction_keep_packed(CeedElemRestriction restriction, const PackedOffsets *packed);

// From this many offsets on, a device goes through them sooner than the host, for all its launches and waits.
enum { MIN_DEVICE_OFFSETS = 1 << 18 };

// Where to go through a restriction's offsets. Those that are only on the device stay there.
CeedMemType restriction_side(CeedElemRestriction restriction);

// Nodes of an element in the element arrays of Backend.gather.
static inline CeedInt restriction_nodes(CeedElemRestriction restriction) {
  return restriction->type == CEED_RESTRICTION_POINTS ? restriction->max_points : restriction->elem_size;
}

// The restriction that holds the arrays.
static inline CeedElemRestriction restriction_owner(CeedElemRestriction restriction) {
  return restriction->original ? restriction->original : restriction;
}

static inline CeedInt restriction_blocks(CeedElemRestriction restriction) {
  return restriction->num_elem ? (restriction->num_elem - 1) / restriction->block_size + 1 : 0;
}

// The length that a vector needs for a restriction.
CeedSize restriction_needed_length(CeedElemRestriction restriction);
// The entries that a strided restriction spans, if it reaches none of them twice; otherwise 0.
CeedSize restriction_strided_span(CeedElemRestriction restriction);
// The same for its first elements.
CeedSize restriction_strided_span_of(CeedElemRestriction restriction, CeedInt num_elem);

// Checks a vector argument, which the error calls `name`, against the length that the restriction needs.
int restriction_check_vector(CeedElemRestriction rstr, CeedVector vector, const char *name, CeedSize size, bool is_exact);
// Raises an error for the sentinel.
int restriction_check_real(CeedElemRestriction restriction);
// Raises an error unless the restriction is at points and has this element. Gives the count of its points, and of those before it.
int restriction_element_points(CeedElemRestriction restriction, CeedInt elem, CeedInt *count, CeedInt *count_before);

// Checks the sizes of a restriction that is still a description, before anything is allocated for it.
int restriction_check_shape(Ceed ceed, const struct CeedElemRestriction_private *shape);
// Checks that the strides, if it has any, stay inside the L-vector. Whatever applies a restriction calls this first.
int restriction_check_strides(CeedElemRestriction restriction);
// Checks every offset and sets their extremes, and for a restriction at points `min_points` and `max_points`.
int restriction_check_offsets(CeedElemRestriction restriction);
