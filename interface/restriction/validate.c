// The checks on a restriction, after which no backend need test an index.
#include "interface/restriction/passes.h"

// Far above any memory, and low enough that a count of bytes cannot overflow.
#define MAX_ENTRIES ((double)(PTRDIFF_MAX / 64))

static int check_strided_size(Ceed ceed, const struct CeedElemRestriction_private *shape) {
  const CeedSize e_size = (CeedSize)shape->num_elem * shape->elem_size * shape->num_comp;
  // With a node stride of 0, an element's nodes share their entries, and only the reach of the strides counts.
  const bool nodes_share_entries = !shape->has_backend_strides && shape->strides.node == 0;
  CeedCheck(nodes_share_entries || shape->l_size >= e_size, ceed, CEED_ERROR_DIMENSION,
            "L-vector size %td is less than the %td entries of %d elements with %d nodes and %d components", shape->l_size, e_size,
            shape->num_elem, shape->elem_size, shape->num_comp);
  return CEED_ERROR_SUCCESS;
}

int restriction_check_strides(CeedElemRestriction restriction) {
  if (restriction->type != CEED_RESTRICTION_STRIDED || restriction->has_backend_strides || !restriction->num_elem)
    return CEED_ERROR_SUCCESS;

  const Strides  strides  = restriction->strides;
  const CeedSize spans[3] = {strides.node * (restriction->elem_size - 1), strides.comp * (restriction->num_comp - 1),
                             strides.elem * (restriction->num_elem - 1)};
  CeedSize       lowest = 0, highest = 0;
  for (int i = 0; i < 3; i++) *(spans[i] < 0 ? &lowest : &highest) += spans[i];
  CeedCheck(lowest == 0 && highest < restriction->l_size, restriction->object.ceed, CEED_ERROR_DIMENSION,
            "Strides [%td, %td, %td] reach entry %td, outside an L-vector of size %td", strides.node, strides.comp, strides.elem,
            lowest < 0 ? lowest : highest, restriction->l_size);
  return CEED_ERROR_SUCCESS;
}

int restriction_check_shape(Ceed ceed, const struct CeedElemRestriction_private *shape) {
  const bool is_at_points = shape->type == CEED_RESTRICTION_POINTS;
  CeedCheck(shape->num_elem >= 0, ceed, CEED_ERROR_DIMENSION, "Number of elements must not be negative, but is %d", shape->num_elem);
  CeedCheck(shape->elem_size > 0 || is_at_points, ceed, CEED_ERROR_DIMENSION, "Element size must be at least 1, not %d", shape->elem_size);
  CeedCheck(shape->num_comp > 0, ceed, CEED_ERROR_DIMENSION, "Number of components must be at least 1, not %d", shape->num_comp);
  CeedCheck(shape->block_size > 0, ceed, CEED_ERROR_DIMENSION, "Block size must be at least 1, not %d", shape->block_size);
  CeedCheck(shape->num_points >= 0, ceed, CEED_ERROR_DIMENSION, "Number of points must not be negative, but is %d", shape->num_points);
  CeedCheck(shape->l_size >= 0, ceed, CEED_ERROR_DIMENSION, "L-vector size must not be negative, but is %td", shape->l_size);
  CeedCheck(((double)shape->num_elem + shape->block_size) * shape->elem_size * shape->num_comp <= MAX_ENTRIES, ceed, CEED_ERROR_DIMENSION,
            "%d elements with %d nodes and %d components, in blocks of %d, overflow an E-vector", shape->num_elem, shape->elem_size,
            shape->num_comp, shape->block_size);

  if (shape->type == CEED_RESTRICTION_STRIDED) return check_strided_size(ceed, shape);
  CeedCheck(shape->comp_stride > 0 || shape->num_comp == 1, ceed, CEED_ERROR_DIMENSION,
            "Component stride must be at least 1 for %d components, not %d", shape->num_comp, shape->comp_stride);
  CeedCheck(shape->l_size >= (CeedSize)shape->num_points * shape->num_comp, ceed, CEED_ERROR_DIMENSION,
            "L-vector size %td is too small for %d points with %d components", shape->l_size, shape->num_points, shape->num_comp);
  return CEED_ERROR_SUCCESS;
}

static int extremes_find_on_device(CeedElemRestriction restriction, Passes *passes) {
  unsigned results[SF_NUM_RESULTS];

  CeedCall(passes_open(restriction, CEED_MEM_DEVICE, passes));
  CeedCall(passes_take(passes, SF_NUM_RESULTS, &passes->pass.results));
  CeedCall(passes_run(passes, SF_PASS_BOUNDS, restriction->first_position, restriction->end_position));
  CeedCall(passes_read(passes, results, passes->pass.results, SF_NUM_RESULTS));
  restriction->lowest_offset  = results[SF_HIGHEST] > INT32_MAX ? -1 : (CeedInt)~results[SF_NOT_LOWEST];
  restriction->highest_offset = (CeedInt)(results[SF_HIGHEST] & INT32_MAX);
  return CEED_ERROR_SUCCESS;
}

static void extremes_find_on_host(CeedElemRestriction restriction, const CeedInt *offsets) {
  const CeedSize end    = restriction->end_position;
  CeedInt        lowest = INT32_MAX, highest = 0;

#pragma omp simd reduction(min : lowest) reduction(max : highest)
  for (CeedSize i = restriction->first_position; i < end; i++) {
    lowest  = offsets[i] < lowest ? offsets[i] : lowest;
    highest = offsets[i] > highest ? offsets[i] : highest;
  }
  restriction->lowest_offset  = lowest < highest ? lowest : highest;
  restriction->highest_offset = highest;
}

static bool extremes_fit(CeedElemRestriction restriction, CeedSize limit) {
  return restriction->lowest_offset >= 0 && restriction->highest_offset < limit;
}

// The position of the first offset outside 0 .. limit - 1, or the end of them.
static CeedSize find_outside(CeedElemRestriction restriction, const CeedInt *offsets, CeedSize limit) {
  CeedSize at = extremes_fit(restriction, limit) ? restriction->end_position : restriction->first_position;

  while (at < restriction->end_position && offsets[at] >= 0 && offsets[at] < limit) at++;
  return at;
}

static int check_points(CeedElemRestriction restriction, const CeedInt *offsets) {
  const Ceed     ceed     = restriction->object.ceed;
  const CeedInt  num_elem = restriction->num_elem;
  const CeedSize start = (CeedSize)num_elem + 1, end = start + restriction->num_points;
  CeedCheck(offsets[0] == start, ceed, CEED_ERROR_DIMENSION, "Offset 0 of a restriction at points must be num_elem + 1 = %td, not %d",
            start, offsets[0]);

  restriction->min_points = restriction->num_points;
  for (CeedInt e = 0; e < num_elem; e++) {
    CeedCheck(offsets[e + 1] >= offsets[e] && offsets[e + 1] <= end, ceed, CEED_ERROR_DIMENSION,
              "The points of element %d end at position %d, outside [%d, %td]", e, offsets[e + 1], offsets[e], end);
    restriction->min_points = CeedIntMin(restriction->min_points, offsets[e + 1] - offsets[e]);
    restriction->max_points = CeedIntMax(restriction->max_points, offsets[e + 1] - offsets[e]);
  }
  CeedCheck((double)num_elem * restriction->max_points * restriction->num_comp <= MAX_ENTRIES, ceed, CEED_ERROR_DIMENSION,
            "%d elements with up to %d points and %d components overflow an E-vector", num_elem, restriction->max_points,
            restriction->num_comp);

  restriction->first_position = start;
  restriction->end_position   = offsets[num_elem];
  extremes_find_on_host(restriction, offsets);

  const CeedSize at = find_outside(restriction, offsets, restriction->l_size / restriction->num_comp);
  CeedCheck(at == offsets[num_elem], ceed, CEED_ERROR_DIMENSION,
            "Restriction offset %td (%d) is out of range for an L-vector of size %td with %d components", at, offsets[at],
            restriction->l_size, restriction->num_comp);
  return CEED_ERROR_SUCCESS;
}

int restriction_check_offsets(CeedElemRestriction restriction) {
  if (restriction->num_elem == 0) return CEED_ERROR_SUCCESS;
  const Ceed     ceed  = restriction->object.ceed;
  const CeedSize count = (CeedSize)restriction->num_elem * restriction->elem_size;
  const CeedSize limit = restriction->l_size - (CeedSize)(restriction->num_comp - 1) * restriction->comp_stride;
  const CeedInt *offsets;

  restriction->end_position = count;
  if (restriction->type != CEED_RESTRICTION_POINTS && restriction_side(restriction) == CEED_MEM_DEVICE) {
    Passes passes = {0};

    CeedCall(passes_close(&passes, extremes_find_on_device(restriction, &passes)));
    if (extremes_fit(restriction, limit)) return CEED_ERROR_SUCCESS;
  }
  CeedCall(mirror_get(ceed, &restriction->offsets, CEED_MEM_HOST, ACCESS_READ, &offsets));
  if (restriction->type == CEED_RESTRICTION_POINTS) return check_points(restriction, offsets);
  extremes_find_on_host(restriction, offsets);

  const CeedSize at = find_outside(restriction, offsets, limit);
  CeedCheck(at == count, ceed, CEED_ERROR_DIMENSION,
            "Restriction offset %td (%d), node %td of element %td, is out of range for an L-vector of size %td with %d components at "
            "stride %d",
            at, offsets[at], at % restriction->elem_size, at / restriction->elem_size, restriction->l_size, restriction->num_comp,
            restriction->comp_stride);
  return CEED_ERROR_SUCCESS;
}
