// Gathering elements from an L-vector, adding them back, and orienting them.
#include "interface/restriction/restriction.h"

#include <stdlib.h>

#include "backends/ref/ref.h"

// One element. Its entry (n, c) is at first + c * comp_step + node_step * (offsets ? offsets[n] : n) in the L-vector.
typedef struct {
  const CeedInt *offsets;
  CeedSize       first, node_step, comp_step;
  CeedInt        num_nodes;  // without padding
  Orientation    orientation;
  const void    *orients;
} Element;

static Element element_describe(CeedElemRestriction restriction, RestrictionArrays arrays, CeedSize e) {
  const CeedInt P       = restriction->elem_size;
  Element       element = {.node_step = 1, .comp_step = restriction->comp_stride, .num_nodes = P, .orientation = restriction->orientation};

  if (restriction->type == CEED_RESTRICTION_STRIDED) {
    element.first     = e * restriction->strides.elem;
    element.node_step = restriction->strides.node;
    element.comp_step = restriction->strides.comp;
  } else if (restriction->type == CEED_RESTRICTION_POINTS) {
    element.num_nodes = arrays.offsets[e + 1] - arrays.offsets[e];
    // An element with no point is padded with the first point of all.
    element.offsets   = arrays.offsets + arrays.offsets[element.num_nodes ? e : 0];
    element.node_step = restriction->num_comp;
    element.comp_step = 1;
  } else {
    element.offsets = arrays.offsets + e * P;
  }
  if (element.orientation == ORIENTATION_SIGNS)
    element.orients = (const bool *)arrays.orients + e * P;
  else if (element.orientation != ORIENTATION_NONE)
    element.orients = (const CeedInt8 *)arrays.orients + 3 * e * P;
  return element;
}

static inline CeedSize element_index(const Element *element, CeedInt n, CeedInt c) {
  return element->first + c * element->comp_step + element->node_step * (element->offsets ? element->offsets[n] : n);
}

// How far from the diagonal the orientation matrix T reaches.
static inline int element_bandwidth(const Element *element) { return orientation_mixes_nodes(element->orientation); }

// An entry of T within its band.
static inline CeedScalar element_orientation(const Element *element, CeedSize row, CeedSize column) {
  if (element->orientation == ORIENTATION_SIGNS) return ((const bool *)element->orients)[row] ? -1 : 1;
  const int entry = ((const CeedInt8 *)element->orients)[3 * row + 1 + column - row];

  return (CeedScalar)(element->orientation == ORIENTATION_TRIDIAGONAL ? entry : abs(entry));
}

// Entry n of T g, where g is component c of the element in the L-vector.
static inline CeedScalar element_gather_node(const Element *element, CeedInt n, CeedInt c, const CeedScalar *l) {
  if (!element->orients) return l[element_index(element, n, c)];
  const int  band = element_bandwidth(element);
  CeedScalar sum  = 0;

  for (CeedInt m = CeedIntMax(n - band, 0); m <= n + band && m < element->num_nodes; m++) {
    sum += element_orientation(element, n, m) * l[element_index(element, m, c)];
  }
  return sum;
}

// Entry n of T^T x.
static inline CeedScalar element_transpose_node(const Element *element, CeedInt n, const CeedScalar *x, CeedSize step) {
  if (!element->orients) return x[n * step];
  const int  band = element_bandwidth(element);
  CeedScalar sum  = 0;

  for (CeedInt m = CeedIntMax(n - band, 0); m <= n + band && m < element->num_nodes; m++)
    sum += element_orientation(element, m, n) * x[m * step];
  return sum;
}

int ref_gather(CeedElemRestriction restriction, ElemRange range, const CeedScalar *l, Strides layout, CeedScalar *e) {
  const CeedInt P = restriction->type == CEED_RESTRICTION_POINTS && range.max_points ? range.max_points : restriction_nodes(restriction);
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  for (CeedInt i = 0; i < range.count; i++) {
    const Element element = element_describe(restriction, arrays, range.first + i);
    const CeedInt last    = CeedIntMax(element.num_nodes - 1, 0);

    for (CeedInt c = 0; c < restriction->num_comp; c++) {
      CeedScalar *row = e + i * layout.elem + c * layout.comp;

      for (CeedInt n = 0; n < P; n++) row[n * layout.node] = element_gather_node(&element, CeedIntMin(n, last), c, l);
    }
  }
  return CEED_ERROR_SUCCESS;
}

int ref_scatter_add(CeedElemRestriction restriction, ElemRange range, const CeedScalar *e, Strides layout, CeedScalar *l) {
  const bool        is_shared = caller_is_parallel();
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  for (CeedInt i = 0; i < range.count; i++) {
    const Element element = element_describe(restriction, arrays, range.first + i);

    for (CeedInt c = 0; c < restriction->num_comp; c++) {
      for (CeedInt n = 0; n < element.num_nodes; n++) {
        const CeedScalar value  = element_transpose_node(&element, n, e + i * layout.elem + c * layout.comp, layout.node);
        CeedScalar      *target = l + element_index(&element, n, c);

        if (!is_shared) {
          *target += value;
          continue;
        }
        CeedPragmaAtomic target[0] += value;
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}

int ref_orient(CeedElemRestriction restriction, ElemRange range, CeedSize count, Strides layout, const CeedScalar *in, CeedScalar *out) {
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  for (CeedInt i = 0; i < range.count; i++) {
    const Element element = element_describe(restriction, arrays, range.first + i);

    for (CeedSize column = 0; column < count; column++) {
      const CeedSize start = i * layout.elem + column * layout.comp;

      for (CeedInt n = 0; n < restriction_nodes(restriction); n++) {
        out[start + n * layout.node] = element_transpose_node(&element, n, in + start, layout.node);
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}

int ref_pad(CeedElemRestriction points, ElemRange range, PadValue value, CeedSize num_rows, CeedScalar *rows) {
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(points, CEED_MEM_HOST, &arrays));
  for (CeedSize j = 0; j < num_rows; j++) {
    CeedScalar      *row  = rows + j * range.count * range.max_points;
    const CeedScalar fill = value == PAD_ZERO ? 0 : row[0];

    for (CeedInt e = range.first; e < range.first + range.count; e++, row += range.max_points) {
      for (CeedInt n = arrays.offsets[e + 1] - arrays.offsets[e]; n < range.max_points; n++) row[n] = fill;
    }
  }
  return CEED_ERROR_SUCCESS;
}
