// Applying a basis to vectors: the public layouts, the checks, and chunks that bound the scratch.
#include "interface/basis/basis.h"
#include "interface/vector/pair.h"

enum { HOST_CHUNK_SCALARS = 1 << 17, DEVICE_CHUNK_SCALARS = 1 << 25 };

// The arguments of the four public calls.
typedef struct {
  CeedBasis         basis;
  CeedInt           num_elem;
  CeedTransposeMode direction;
  CeedEvalMode      mode;
  bool              add;
  CeedVector        u, v;
  bool              is_at_points;
  const CeedInt    *counts;  // of each element's points
  CeedVector        x_ref;
} Call;

// What follows from them.
typedef struct {
  CeedInt  most_points;
  CeedSize total_points, node_size, point_size;
} Sizes;

static int check_modes(const Call *call) {
  const Ceed ceed = call->basis->object.ceed;
  CeedCall(basis_check_mode(call->basis, call->mode));
  CeedCheck(call->direction == CEED_NOTRANSPOSE || call->direction == CEED_TRANSPOSE, ceed, CEED_ERROR_MINOR,
            "%d is not a CeedTransposeMode", (int)call->direction);
  CeedCheck(!call->add || call->direction == CEED_TRANSPOSE, ceed, CEED_ERROR_UNSUPPORTED, "A basis adds only with CEED_TRANSPOSE");
  CeedCheck(call->mode != CEED_EVAL_WEIGHT || call->direction == CEED_NOTRANSPOSE, ceed, CEED_ERROR_UNSUPPORTED,
            "CEED_EVAL_WEIGHT has no transpose");
  CeedCheck(!call->is_at_points || call->basis->tables.is_tensor, ceed, CEED_ERROR_UNSUPPORTED,
            "Evaluation at points needs a tensor basis");
  return CEED_ERROR_SUCCESS;
}

static int find_sizes(const Call *call, Sizes *sizes) {
  const CeedBasis basis = call->basis;
  const Ceed      ceed  = basis->object.ceed;
  CeedCheck(call->num_elem >= 0, ceed, CEED_ERROR_DIMENSION, "Number of elements must not be negative, but is %d", call->num_elem);

  const CeedInt Q = call->is_at_points ? 0 : basis->tables.num_points;
  *sizes          = (Sizes){.most_points = Q, .total_points = (CeedSize)call->num_elem * Q};
  for (CeedInt e = 0; call->is_at_points && e < call->num_elem; e++) {
    CeedCheck(call->counts[e] >= 0, ceed, CEED_ERROR_DIMENSION, "Element %d cannot have %d points", e, call->counts[e]);
    sizes->most_points = CeedIntMax(sizes->most_points, call->counts[e]);
    sizes->total_points += call->counts[e];
  }
  CeedCheck(3.0 * call->num_elem * sizes->most_points * basis->num_comp < (double)PTRDIFF_MAX, ceed, CEED_ERROR_DIMENSION,
            "%d elements with up to %d points overflow a vector", call->num_elem, sizes->most_points);

  const CeedSize num_comp = call->mode == CEED_EVAL_WEIGHT ? 1 : basis->num_comp;
  sizes->node_size        = num_comp * call->num_elem * basis->tables.num_nodes;
  sizes->point_size       = num_comp * call->num_elem * sizes->most_points * basis_rows(basis, call->mode);
  return CEED_ERROR_SUCCESS;
}

static int check_vector(Ceed ceed, CeedVector vector, const char *name, CeedSize size) {
  CeedCheck(vector, ceed, CEED_ERROR_MINOR, "'%s' must not be NULL", name);
  CeedCall(vector_check_usable(ceed, vector, name));
  CeedCheck(vector->length >= size, ceed, CEED_ERROR_DIMENSION,
            "Input/output vectors too short for basis and evaluation mode: '%s' has length %td, but needs %td", name, vector->length, size);
  return CEED_ERROR_SUCCESS;
}

static int check_vectors(const Call *call, Sizes sizes) {
  const Ceed ceed = call->basis->object.ceed;
  const bool back = call->direction == CEED_TRANSPOSE;
  CeedCall(check_vector(ceed, call->v, "v", back ? sizes.node_size : sizes.point_size));
  if (call->mode == CEED_EVAL_WEIGHT) return CEED_ERROR_SUCCESS;
  CeedCall(check_vector(ceed, call->u, "u", back ? sizes.point_size : sizes.node_size));
  if (!call->is_at_points) return CEED_ERROR_SUCCESS;
  return check_vector(ceed, call->x_ref, "x_ref", (CeedSize)call->basis->tables.dim * call->num_elem * sizes.most_points);
}

// libCEED's layouts: [comp][node][elem] on the host, and [comp][elem][node] on a device or at points.
static Strides public_layout(const Call *call, CeedSize nodes) {
  const CeedSize num_elem = call->num_elem;
  return call->is_at_points || ceed_has_device(call->basis->object.ceed) ? (Strides){1, num_elem * nodes, nodes}
                                                                         : (Strides){num_elem, num_elem * nodes, 1};
}

// A chunk's elements all have the same count of points, so the padding is never touched: it may hold anything.
static CeedInt chunk_size(const Call *call, CeedInt first, const BasisEvaluation *evaluation) {
  const CeedSize budget = ceed_has_device(call->basis->object.ceed) ? DEVICE_CHUNK_SCALARS : HOST_CHUNK_SCALARS;
  const CeedInt most = CeedIntMin(call->num_elem - first, (CeedInt)(budget / (basis_scratch_per_element(call->basis, evaluation) + 1) + 1));
  CeedInt       count = call->is_at_points ? 1 : most;
  while (count < most && call->counts[first + count] == call->counts[first]) count++;
  return count;
}

static int evaluate_chunks(const Call *call, Sizes sizes, const CeedScalar *x, const VectorPair *pair) {
  const bool      back       = call->direction == CEED_TRANSPOSE;
  BasisEvaluation evaluation = {
      .num_comp          = call->basis->num_comp,
      .mode              = call->mode,
      .direction         = call->direction,
      .add               = call->add,
      .node_layout       = public_layout(call, call->basis->tables.num_nodes),
      .point_layout      = public_layout(call, sizes.most_points),
      .coordinate_layout = public_layout(call, sizes.most_points),
  };
  const CeedSize in_step  = (back ? evaluation.point_layout : evaluation.node_layout).elem;
  const CeedSize out_step = (back ? evaluation.node_layout : evaluation.point_layout).elem;
  for (CeedInt first = 0; first < call->num_elem; first += evaluation.num_elem) {
    if (call->is_at_points) {
      // Weights read no coordinates, but are ones only if there seem to be some.
      evaluation.coordinates = x ? x + first * evaluation.coordinate_layout.elem : pair->out_array;
      evaluation.num_points  = call->counts[first];
    }
    evaluation.num_elem = chunk_size(call, first, &evaluation);
    if (call->is_at_points && evaluation.num_points == 0) continue;
    CeedCall(
        basis_evaluate(call->basis, &evaluation, pair->in ? pair->in_array + first * in_step : NULL, pair->out_array + first * out_step));
  }
  return CEED_ERROR_SUCCESS;
}

static int run(const Call *call, Sizes sizes, const CeedScalar *x) {
  const Ceed ceed = call->basis->object.ceed;
  const bool back = call->direction == CEED_TRANSPOSE, is_ragged = sizes.total_points != (CeedSize)call->num_elem * sizes.most_points;
  // A transpose overwrites all of `v`, also where it has nothing to write.
  const bool clears = back && !call->add && (is_ragged || sizes.total_points == 0 || call->v->length > sizes.node_size);

  VectorPair pair = {.in = call->mode == CEED_EVAL_WEIGHT ? NULL : call->u, .out = call->v, .adds = call->add};
  pair.count      = back ? call->v->length : is_ragged ? 0 : sizes.point_size;
  CeedCall(vector_pair_lock(ceed, &pair));
  int error = clears ? array_fill(ceed, pair.out_array, call->v->length, 0) : CEED_ERROR_SUCCESS;
  if (!error && sizes.total_points) error = evaluate_chunks(call, sizes, x, &pair);
  return vector_pair_unlock(&pair, error);
}

static int apply(const Call *call) {
  Sizes sizes = {0};
  CeedCall(check_modes(call));
  CeedCall(find_sizes(call, &sizes));
  CeedCall(check_vectors(call, sizes));
  if (!call->is_at_points || call->mode == CEED_EVAL_WEIGHT) return run(call, sizes, NULL);

  // A basis with no Chebyshev table is refused before the output is touched.
  const CeedScalar *x, *table;
  CeedCall(basis_chebyshev_table(call->basis, CEED_MEM_HOST, &table));
  CeedCall(CeedVectorGetArrayRead(call->x_ref, call->basis->object.ceed->backend->mem_type, &x));
  const int error = run(call, sizes, x), restore_error = CeedVectorRestoreArrayRead(call->x_ref, &x);
  return error ? error : restore_error;
}

int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  REQUIRE(basis, v);
  return apply(&(Call){basis, num_elem, t_mode, eval_mode, .u = u, .v = v});
}

int CeedBasisApplyAdd(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  REQUIRE(basis, u, v);
  return apply(&(Call){basis, num_elem, t_mode, eval_mode, .add = true, .u = u, .v = v});
}

int CeedBasisApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points, CeedTransposeMode t_mode, CeedEvalMode eval_mode,
                           CeedVector x_ref, CeedVector u, CeedVector v) {
  REQUIRE(basis, v);
  if (num_elem > 0) REQUIRE(basis, num_points);
  return apply(&(Call){basis, num_elem, t_mode, eval_mode, .u = u, .v = v, .is_at_points = true, .counts = num_points, .x_ref = x_ref});
}

int CeedBasisApplyAddAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points, CeedTransposeMode t_mode,
                              CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u, CeedVector v) {
  REQUIRE(basis, x_ref, u, v);
  if (num_elem > 0) REQUIRE(basis, num_points);
  return apply(
      &(Call){basis, num_elem, t_mode, eval_mode, .add = true, .u = u, .v = v, .is_at_points = true, .counts = num_points, .x_ref = x_ref});
}
