// Applying a restriction to vectors. The backend gathers and adds; blocked and packed E-vectors are rearranged on the way.
#include "interface/restriction/restriction.h"
#include "interface/vector/pair.h"

enum { CHUNK_SCALARS = 1 << 18 };

// One direction between an L array and an E array, of which only the destination is written.
typedef struct {
  CeedElemRestriction rstr;
  bool                is_transposed;
  CeedScalar         *l, *e;
} Transfer;

// Runs over `count` blocks or elements from `first`, whose E entries start at `transfer->e`.
typedef int (*TransferFunction)(const Transfer *transfer, CeedInt first, CeedInt count);

static int restrict_range(const Transfer *transfer, ElemRange range, Strides layout, CeedScalar *e) {
  const Backend *backend = transfer->rstr->object.ceed->backend;
  return transfer->is_transposed ? backend->scatter_add(transfer->rstr, range, e, layout, transfer->l)
                                 : backend->gather(transfer->rstr, range, transfer->l, layout, e);
}

static int transfer_plain(const Transfer *transfer, CeedInt first, CeedInt count) {
  const CeedElemRestriction rstr = transfer->rstr;
  return restrict_range(transfer, (ElemRange){.first = first, .count = count},
                        ceed_element_layout(rstr->object.ceed, count, restriction_nodes(rstr), rstr->num_comp), transfer->e);
}

// Copies between `staged`, with the axes' `b` strides, and `e`, with their `out` strides, in the direction of the transfer.
static int rearrange(const Transfer *transfer, int num_axes, const Axis *axes, CeedScalar *staged, CeedScalar *e) {
  const Ceed  ceed = transfer->rstr->object.ceed;
  const bool  back = transfer->is_transposed;
  Contraction copy = {.num_axes = num_axes, .sum = {.count = 1}, .b = back ? e : staged, .out = back ? staged : e};
  for (int i = 0; i < num_axes; i++) copy.axes[i] = back ? (Axis){axes[i].count, 0, axes[i].out, axes[i].b} : axes[i];
  return ceed->backend->contract(ceed, &copy);
}

// Passes a range through `staged`, where it lies as [elem][comp][node].
static int transfer_staged(const Transfer *transfer, ElemRange range, int num_axes, const Axis *axes, CeedScalar *staged, CeedScalar *e) {
  const CeedSize nodes = restriction_nodes(transfer->rstr);
  if (transfer->is_transposed) CeedCall(rearrange(transfer, num_axes, axes, staged, e));
  CeedCall(restrict_range(transfer, range, (Strides){1, nodes, nodes * transfer->rstr->num_comp}, staged));
  return transfer->is_transposed ? CEED_ERROR_SUCCESS : rearrange(transfer, num_axes, axes, staged, e);
}

// The range is whole blocks, or the last block alone, whose spare lanes then repeat its last element.
static int transfer_lanes(const Transfer *transfer, ElemRange range, CeedScalar *staged, CeedScalar *e) {
  const CeedSize size = (CeedSize)transfer->rstr->elem_size * transfer->rstr->num_comp, lanes = transfer->rstr->block_size;
  const CeedSize used   = range.count < lanes ? range.count : lanes;
  const Axis     axes[] = {{size, 0, 1, lanes}, {used, 0, size, 1}, {range.count / used, 0, lanes * size, lanes * size}};
  CeedCall(transfer_staged(transfer, range, 3, axes, staged, e));
  if (used == lanes || transfer->is_transposed) return CEED_ERROR_SUCCESS;
  return rearrange(transfer, 2, (Axis[]){axes[0], {lanes - used, 0, 0, 1}}, staged + (used - 1) * size, e + used);
}

static int transfer_blocks(const Transfer *transfer, CeedInt first, CeedInt count) {
  const CeedElemRestriction rstr = transfer->rstr;
  const CeedSize            size = (CeedSize)rstr->elem_size * rstr->num_comp, lanes = rstr->block_size;
  const CeedSize            start = first * lanes, padded_end = start + count * lanes;
  const CeedSize            end   = padded_end < rstr->num_elem ? padded_end : rstr->num_elem;
  const CeedSize            chunk = (CHUNK_SCALARS / (lanes * size) + 1) * lanes;

  CeedScalar *staged;
  int         error = CEED_ERROR_SUCCESS;
  CeedCall(scratch_take(rstr->object.ceed, (end - start < chunk ? end - start : chunk) * size, &staged));
  for (CeedSize at = start, step; at < end && !error; at += step) {
    step = end - at < chunk ? end - at : chunk;
    if (step > lanes) step -= step % lanes;
    error = transfer_lanes(transfer, (ElemRange){.first = (CeedInt)at, .count = (CeedInt)step}, staged, transfer->e + (at - start) * size);
  }
  scratch_return(rstr->object.ceed, staged);
  return error;
}

// Elements at points, each [comp][point] with its own count of points.
static int transfer_packed(const Transfer *transfer, CeedInt first, CeedInt count) {
  const CeedElemRestriction rstr = transfer->rstr;
  RestrictionArrays         host;
  CeedScalar               *staged, *e = transfer->e;
  int                       error = CEED_ERROR_SUCCESS;
  CeedCall(restriction_arrays(rstr, CEED_MEM_HOST, &host));
  CeedCall(scratch_take(rstr->object.ceed, (CeedSize)rstr->max_points * rstr->num_comp, &staged));
  for (CeedInt elem = first; elem < first + count && !error; elem++) {
    const CeedSize points = host.offsets[elem + 1] - host.offsets[elem];
    const Axis     axes[] = {{points, 0, 1, 1}, {rstr->num_comp, 0, rstr->max_points, points}};
    if (points) error = transfer_staged(transfer, (ElemRange){.first = elem, .count = 1}, 2, axes, staged, e);
    e += points * rstr->num_comp;
  }
  scratch_return(rstr->object.ceed, staged);
  return error;
}

// The part of a restriction that one call covers.
typedef struct {
  TransferFunction function;
  CeedInt          first, count;
  CeedSize         e_size, num_written;  // the least length of the E-vector, and how much of that a gather sets
  bool             needs_exact_lengths;
} Extent;

int restriction_check_vector(CeedElemRestriction rstr, CeedVector vector, const char *name, CeedSize size, bool is_exact) {
  CeedCall(vector_check_usable(rstr->object.ceed, vector, name));
  CeedCheck(is_exact ? vector->length == size : vector->length >= size, rstr->object.ceed, CEED_ERROR_DIMENSION,
            "Vector '%s' has length %td, but the restriction needs %s %td", name, vector->length, is_exact ? "exactly" : "at least", size);
  return CEED_ERROR_SUCCESS;
}

static int apply(CeedElemRestriction rstr, Extent extent, CeedTransposeMode t_mode, CeedVector u, CeedVector ru, CeedRequest *request) {
  const Ceed ceed = rstr->object.ceed;
  const bool back = t_mode == CEED_TRANSPOSE;
  CeedCheck(back || t_mode == CEED_NOTRANSPOSE, ceed, CEED_ERROR_MINOR, "%d is not a CeedTransposeMode", (int)t_mode);
  CeedCall(restriction_check_strides(rstr));
  CeedCall(restriction_check_vector(rstr, u, "u", back ? extent.e_size : rstr->l_size, extent.needs_exact_lengths));
  CeedCall(restriction_check_vector(rstr, ru, "ru", back ? rstr->l_size : extent.e_size, extent.needs_exact_lengths));
  // With no elements the vectors need no data, as in libCEED.
  if (rstr->num_elem == 0) return request_finish(ceed, request);

  VectorPair pair = {.in = u, .out = ru, .adds = back, .count = extent.num_written};
  CeedCall(vector_pair_lock(ceed, &pair));
  CeedScalar    *in       = (CeedScalar *)pair.in_array;
  const Transfer transfer = {rstr, back, .l = back ? pair.out_array : in, .e = back ? in : pair.out_array};
  CeedCall(vector_pair_unlock(&pair, extent.num_written ? extent.function(&transfer, extent.first, extent.count) : CEED_ERROR_SUCCESS));
  return request_finish(ceed, request);
}

int CeedElemRestrictionApply(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedVector u, CeedVector ru, CeedRequest *req) {
  REQUIRE(rstr, u, ru);
  CeedCall(restriction_check_real(rstr));
  Extent all = {.function = rstr->block_size > 1 ? transfer_blocks : transfer_plain, .count = restriction_blocks(rstr)};
  CeedCall(CeedElemRestrictionGetEVectorSize(rstr, &all.e_size));
  all.num_written = all.e_size;
  if (rstr->min_points != rstr->max_points && !ceed_has_device(rstr->object.ceed)) {
    CeedInt count, before;
    CeedCall(restriction_element_points(rstr, rstr->num_elem - 1, &count, &before));
    all.function    = transfer_packed;
    all.num_written = ((CeedSize)before + count) * rstr->num_comp;
  }
  return apply(rstr, all, t_mode, u, ru, req);
}

int CeedElemRestrictionApplyAtPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedTransposeMode t_mode, CeedVector u, CeedVector ru,
                                              CeedRequest *req) {
  REQUIRE(rstr, u, ru);
  CeedInt count, before;
  CeedCall(restriction_element_points(rstr, elem, &count, &before));
  const CeedSize size = (CeedSize)count * rstr->num_comp;
  return apply(rstr, (Extent){transfer_packed, elem, 1, size, size, false}, t_mode, u, ru, req);
}

int CeedElemRestrictionApplyBlock(CeedElemRestriction rstr, CeedInt block, CeedTransposeMode t_mode, CeedVector u, CeedVector ru,
                                  CeedRequest *req) {
  REQUIRE(rstr, u, ru);
  CeedCall(restriction_check_real(rstr));
  if (rstr->type == CEED_RESTRICTION_POINTS) return CeedElemRestrictionApplyAtPointsInElement(rstr, block, t_mode, u, ru, req);
  CeedCheck(block >= 0 && block < restriction_blocks(rstr), rstr->object.ceed, CEED_ERROR_DIMENSION,
            "There is no block %d in a restriction of %d blocks", block, restriction_blocks(rstr));
  const CeedSize size = (CeedSize)rstr->block_size * rstr->elem_size * rstr->num_comp;
  return apply(rstr, (Extent){rstr->block_size > 1 ? transfer_blocks : transfer_plain, block, 1, size, size, true}, t_mode, u, ru, req);
}
