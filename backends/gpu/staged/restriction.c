// Restrictions on a device. The transpose needs no atomics and no transposed table: the entries that share a node are linked in order,
// and the first of them in a range of elements adds up the rest.
#include <stdlib.h>

#include "backends/gpu/staged/staged.h"
#include "interface/plan/survey.h"
#include "jit-source/staged/constants.h"

_Static_assert(SF_UNORIENTED == ORIENTATION_NONE && SF_SIGNS == ORIENTATION_SIGNS && SF_TRIDIAGONAL == ORIENTATION_TRIDIAGONAL &&
                   SF_UNSIGNED_TRIDIAGONAL == ORIENTATION_UNSIGNED_TRIDIAGONAL,
               "the kernels number the orientations as the interface does");

static bool is_at_points(CeedElemRestriction restriction) { return restriction->type == CEED_RESTRICTION_POINTS; }

static int links_make(CeedElemRestriction restriction, Passes *passes, uint32_t **links) {
  SfPass        *pass = &passes->pass;
  const Sharing *sharing;

  CeedCall(survey_open_passes(restriction, true, passes, &sharing));
  CeedCheck(pass->num_entries < UINT32_MAX, passes->ceed, CEED_ERROR_UNSUPPORTED,
            "The staged transpose takes up to 2^32 - 2 offsets, not %" CeedSize_FMT, pass->num_entries);
  pass->marks = true;
  pass->size  = is_at_points(restriction);
  CeedCall(passes_take(passes, pass->num_bins, &pass->bins));
  CeedCall(passes_take(passes, 2 * pass->num_entries, &pass->links));
  CeedCall(passes_run(passes, SF_PASS_CHAIN, 0, pass->num_entries));
  CeedCall(passes_run(passes, SF_PASS_LINK, 0, pass->num_bins));
  return passes_keep_on_device(passes, pass->links, 2 * pass->num_entries, links);
}

static void links_destroy(Ceed ceed, void *links) { memory_release(ceed, CEED_MEM_DEVICE, links); }

// The links are on the device, as scatter.h reads them. They are made at the first transpose, and stay with the restriction.
static int links_get(CeedElemRestriction restriction, uint32_t **links) {
  Attachment *attachment = &restriction_owner(restriction)->attachment;
  Passes      passes     = {0};

  *links = attachment->data;
  if (*links) return CEED_ERROR_SUCCESS;
  const int error = passes_close(&passes, links_make(restriction, &passes, links));

  if (error)
    links_destroy(object_ceed(restriction), *links);
  else
    *attachment = (Attachment){*links, links_destroy};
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
  const Sharing *sharing;
  uint32_t      *links = NULL;
  CeedCall(survey_sharing(restriction, &sharing));
  if (sharing->most_entries > 1) CeedCall(links_get(restriction, &links));
  const CeedSize at_once = sharing->components_alias ? 1 : restriction->num_comp;
  for (CeedSize c = 0; c < restriction->num_comp; c += at_once) {
    CeedCall(restriction_launch(STAGED_SCATTER, restriction, range, at_once, layout, links, e + c * layout.comp,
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

int staged_pass(Ceed ceed, const SfPass *pass) {
  static const StagedKernel kernels[] = {[SF_SURVEY_PASSES] = STAGED_SURVEY_PASS,
                                         [SF_CHAIN_PASSES]  = STAGED_CHAIN_PASS,
                                         [SF_MAP_PASSES]    = STAGED_MAP_PASS,
                                         [SF_OWNER_PASSES]  = STAGED_OWNER_PASS};

  const KernelArgument arguments[] = {
      GPU_VALUE(pass->kind),      GPU_VALUE(pass->begin),     GPU_VALUE(pass->end),         GPU_VALUE(pass->num_workers),
      GPU_VALUE(pass->size),      GPU_VALUE(pass->marks),     GPU_VALUE(pass->num_entries), GPU_VALUE(pass->comp_stride),
      GPU_VALUE(pass->elem_size), GPU_VALUE(pass->num_comp),  GPU_VALUE(pass->num_bins),    GPU_VALUE(pass->lowest),
      GPU_VALUE(pass->hash_bits), GPU_POINTER(pass->offsets), GPU_POINTER(pass->keys),      GPU_POINTER(pass->classes),
      GPU_POINTER(pass->bins),    GPU_POINTER(pass->links),   GPU_POINTER(pass->table),     GPU_POINTER(pass->work),
      GPU_POINTER(pass->out),     GPU_POINTER(pass->results)};

  return STAGED_LAUNCH(ceed, kernels[sf_pass_file(pass->kind)], pass->num_workers, arguments);
}
