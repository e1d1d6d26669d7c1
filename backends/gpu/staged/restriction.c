// Restrictions on a device. The transpose needs no atomics and no transposed table: the entries that share a node are linked in order,
// and the first of them in a range of elements adds up the rest.
#include "interface/restriction/restriction.h"

#include <stdlib.h>

#include "backends/gpu/staged/staged.h"
#include "jit-source/staged/constants.h"

_Static_assert(SF_UNORIENTED == ORIENTATION_NONE && SF_SIGNS == ORIENTATION_SIGNS && SF_TRIDIAGONAL == ORIENTATION_TRIDIAGONAL &&
                   SF_UNSIGNED_TRIDIAGONAL == ORIENTATION_UNSIGNED_TRIDIAGONAL,
               "the kernels number the orientations as the interface does");

// The attachment of a restriction with offsets, made at its first transpose.
typedef struct {
  uint32_t *links;             // on the device, as scatter.h reads them; NULL if no node has two entries
  bool      components_alias;  // one node's component is another node's other component
} Links;

static bool is_at_points(CeedElemRestriction restriction) { return restriction->type == CEED_RESTRICTION_POINTS; }

// The offset of node n of element e, or -1 for padding.
static CeedInt offset_get(CeedElemRestriction restriction, const CeedInt *offsets, CeedSize e, CeedInt n) {
  if (!is_at_points(restriction)) return offsets[e * restriction->elem_size + n];
  return n < offsets[e + 1] - offsets[e] ? offsets[offsets[e] + n] : -1;
}

static CeedSize offsets_bound(CeedElemRestriction restriction, const CeedInt *offsets, CeedSize *num_entries) {
  const CeedSize first = is_at_points(restriction) ? offsets[0] : 0;
  const CeedSize end =
      is_at_points(restriction) ? offsets[restriction->num_elem] : (CeedSize)restriction->num_elem * restriction->elem_size;
  CeedSize bound = 1;
  for (CeedSize i = first; i < end; i++) bound = offsets[i] < bound ? bound : (CeedSize)offsets[i] + 1;
  *num_entries = end - first;
  return bound;
}

// Marks the nodes in use. Returns whether any has two entries.
static bool nodes_mark(const CeedInt *offsets, CeedSize num_entries, uint32_t *is_used) {
  bool is_shared = false;
  for (CeedSize i = 0; i < num_entries; i++) {
    is_shared |= is_used[offsets[i]];
    is_used[offsets[i]] = 1;
  }
  return is_shared;
}

static bool components_alias(CeedElemRestriction restriction, const uint32_t *is_used, CeedSize bound) {
  for (CeedSize c = 1; c < restriction->num_comp && !is_at_points(restriction); c++) {
    const CeedSize shift = c * restriction->comp_stride;
    for (CeedSize node = 0; node + shift < bound; node++) {
      if (is_used[node] && is_used[node + shift]) return true;
    }
  }
  return false;
}

// `latest` has an item for each node.
static int links_upload(CeedElemRestriction restriction, const CeedInt *offsets, uint32_t *latest, CeedSize bound, Links *result) {
  Ceed           ceed  = object_ceed(restriction);
  const CeedInt  size  = restriction_nodes(restriction);
  const CeedSize count = (CeedSize)restriction->num_elem * size;
  const size_t   bytes = 2 * (size_t)count * sizeof(uint32_t);
  uint32_t      *links;
  CeedCheck(count <= UINT32_MAX, ceed, CEED_ERROR_UNSUPPORTED, "The staged transpose takes up to 2^32 - 1 offsets, not %" CeedSize_FMT,
            count);
  CeedCall(ALLOCATE(ceed, 2 * (size_t)count, &links));
  for (CeedSize node = 0; node < bound; node++) latest[node] = 0;
  for (CeedSize e = 0, entry = 0; e < restriction->num_elem; e++) {
    for (CeedInt n = 0; n < size; n++, entry++) {
      const CeedInt node = offset_get(restriction, offsets, e, n);
      if (node < 0) continue;
      links[2 * entry] = latest[node];
      if (latest[node]) links[2 * (CeedSize)latest[node] - 1] = (uint32_t)entry;
      latest[node] = (uint32_t)entry + 1;
    }
  }
  const int error = gpu_upload(ceed, links, bytes, &result->links);
  free(links);
  return error;
}

static int links_find(CeedElemRestriction restriction, Links *links) {
  RestrictionArrays host;
  CeedSize          num_entries;
  uint32_t         *nodes;
  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &host));
  const CeedSize bound = offsets_bound(restriction, host.offsets, &num_entries);
  CeedCall(ALLOCATE(object_ceed(restriction), (size_t)bound, &nodes));
  const bool is_shared    = nodes_mark(host.offsets + (is_at_points(restriction) ? host.offsets[0] : 0), num_entries, nodes);
  links->components_alias = components_alias(restriction, nodes, bound);
  const int error         = is_shared ? links_upload(restriction, host.offsets, nodes, bound, links) : CEED_ERROR_SUCCESS;
  free(nodes);
  return error;
}

static void links_destroy(Ceed ceed, void *data) {
  memory_release(ceed, CEED_MEM_DEVICE, ((Links *)data)->links);
  free(data);
}

static int links_get(CeedElemRestriction restriction, Links **links) {
  Ceed ceed   = object_ceed(restriction);
  restriction = restriction_owner(restriction);
  if ((*links = restriction->attachment.data)) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(ceed, 1, links));
  const int error = links_find(restriction, *links);
  if (error)
    links_destroy(ceed, *links);
  else
    restriction->attachment = (Attachment){*links, links_destroy};
  return error;
}

// A strided restriction is a contraction that copies from an array with strides `from` to one with strides `to`.
static Contraction strided_copy(CeedElemRestriction restriction, ElemRange range, Strides from, Strides to) {
  return (Contraction){.num_axes = 3,
                       .axes     = {{.count = restriction->elem_size, .b = from.node, .out = to.node},
                                    {.count = restriction->num_comp, .b = from.comp, .out = to.comp},
                                    {.count = range.count, .b = from.elem, .out = to.elem}},
                       .sum      = {.count = 1}};
}

// Strides may send several entries to one place. The axes before `index` do not, and together cover `span`. An axis whose stride is
// within that span is split into interleaved passes that are far enough apart.
static int strided_add(Ceed ceed, Contraction contraction, int index, CeedSize span) {
  if (index == contraction.num_axes) return staged_contract(ceed, &contraction);
  const Axis axis = contraction.axes[index];
  if (axis.out == 0 && contraction.sum.count == 1) {
    contraction.sum               = axis;
    contraction.axes[index].count = 1;
    return strided_add(ceed, contraction, index + 1, span);
  }
  const CeedSize num_passes = axis.out == 0 ? axis.count : span / labs(axis.out) + 1;
  for (CeedSize pass = 0; pass < num_passes && pass < axis.count; pass++) {
    Contraction part = contraction;
    Axis       *thin = &part.axes[index];
    *thin            = (Axis){.count = (axis.count - pass - 1) / num_passes + 1, .b = axis.b * num_passes, .out = axis.out * num_passes};
    part.b += pass * axis.b;
    part.out += pass * axis.out;
    CeedCall(strided_add(ceed, part, index + 1, span + (thin->count - 1) * labs(thin->out)));
  }
  return CEED_ERROR_SUCCESS;
}

static int axis_compare(const void *left, const void *right) {
  const CeedSize a = labs(((const Axis *)left)->out), b = labs(((const Axis *)right)->out);
  return (a > b) - (a < b);
}

// The three kernels take the same arguments, as restriction.h lists them.
static int restriction_launch(StagedKernel which, CeedElemRestriction restriction, ElemRange range, CeedSize num_comp, Strides layout,
                              const uint32_t *links, const CeedScalar *in, CeedScalar *out) {
  RestrictionArrays arrays;
  CeedCall(restriction_arrays(restriction, CEED_MEM_DEVICE, &arrays));
  // The links number the entries by the longest element of all.
  const int            size = is_at_points(restriction) && range.max_points && !links ? range.max_points : restriction_nodes(restriction);
  const int            orientation = (int)restriction->orientation, has_links = links != NULL;
  const int            point_stride = is_at_points(restriction) ? restriction->num_comp : 0;
  const CeedSize       comp_stride  = is_at_points(restriction) ? 1 : restriction->comp_stride;
  const KernelArgument arguments[]  = {
       GPU_VALUE(range.first),      GPU_VALUE(range.count), GPU_VALUE(size),        GPU_VALUE(orientation),
       GPU_VALUE(point_stride),     GPU_VALUE(has_links),   GPU_VALUE(num_comp),    GPU_VALUE(comp_stride),
       GPU_VALUE(layout.node),      GPU_VALUE(layout.comp), GPU_VALUE(layout.elem), GPU_POINTER(arrays.offsets),
       GPU_POINTER(arrays.orients), GPU_POINTER(links),     GPU_POINTER(in),        GPU_POINTER(out)};
  return STAGED_LAUNCH(object_ceed(restriction), which, (CeedSize)range.count * size * (which == STAGED_ORIENT ? num_comp : 1), arguments);
}

int staged_gather(CeedElemRestriction restriction, ElemRange range, const CeedScalar *l, Strides layout, CeedScalar *e) {
  if (restriction->type != CEED_RESTRICTION_STRIDED) {
    return restriction_launch(STAGED_GATHER, restriction, range, restriction->num_comp, layout, NULL, l, e);
  }
  Contraction copy = strided_copy(restriction, range, restriction->strides, layout);
  copy.b           = l + range.first * restriction->strides.elem;
  copy.out         = e;
  return staged_contract(object_ceed(restriction), &copy);
}

int staged_scatter_add(CeedElemRestriction restriction, ElemRange range, const CeedScalar *e, Strides layout, CeedScalar *l) {
  if (restriction->type == CEED_RESTRICTION_STRIDED) {
    Contraction copy = strided_copy(restriction, range, layout, restriction->strides);
    copy.b           = e;
    copy.out         = l + range.first * restriction->strides.elem;
    copy.add         = true;
    qsort(copy.axes, (size_t)copy.num_axes, sizeof *copy.axes, axis_compare);
    return strided_add(object_ceed(restriction), copy, 0, 0);
  }
  Links *links;
  CeedCall(links_get(restriction, &links));
  const CeedSize at_once = links->components_alias ? 1 : restriction->num_comp;
  for (CeedSize c = 0; c < restriction->num_comp; c += at_once) {
    CeedCall(restriction_launch(STAGED_SCATTER, restriction, range, at_once, layout, links->links, e + c * layout.comp,
                                l + c * restriction->comp_stride));
  }
  return CEED_ERROR_SUCCESS;
}

int staged_orient(CeedElemRestriction restriction, ElemRange range, CeedSize count, Strides layout, const CeedScalar *in, CeedScalar *out) {
  return restriction_launch(STAGED_ORIENT, restriction, range, count, layout, NULL, in, out);
}

int staged_pad(CeedElemRestriction points, ElemRange range, PadValue value, CeedSize num_rows, CeedScalar *rows) {
  RestrictionArrays arrays;
  CeedCall(restriction_arrays(points, CEED_MEM_DEVICE, &arrays));
  const int            is_zero     = value == PAD_ZERO;
  const KernelArgument arguments[] = {GPU_VALUE(range.first), GPU_VALUE(range.count), GPU_VALUE(range.max_points),
                                      GPU_VALUE(is_zero),     GPU_VALUE(num_rows),    GPU_POINTER(arrays.offsets),
                                      GPU_POINTER(rows)};
  return STAGED_LAUNCH(object_ceed(points), STAGED_PAD, (CeedSize)range.count * range.max_points, arguments);
}
