// A basis's getters, views, flop estimates and references, and the sizes that it refuses.
#include "tests/vector/samples.h"

TEST(a_tensor_basis_describes_itself) {
  CeedBasis basis, copy = NULL;
  Ceed      owner;
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, 4, 2, 3, CEED_GAUSS_LOBATTO, &basis));
  CHECK_GET(CeedInt, 2, CeedBasisGetDimension, basis);
  CHECK_GET(CeedElemTopology, CEED_TOPOLOGY_QUAD, CeedBasisGetTopology, basis);
  CHECK_GET(CeedFESpace, CEED_FE_SPACE_H1, CeedBasisGetFESpace, basis);
  CHECK_GET(bool, true, CeedBasisIsTensor, basis);
  CHECK_GET(CeedInt, 4, CeedBasisGetNumComponents, basis);
  CHECK_GET(CeedInt, 4, CeedBasisGetNumNodes, basis);
  CHECK_GET(CeedInt, 2, CeedBasisGetNumNodes1D, basis);
  CHECK_GET(CeedInt, 9, CeedBasisGetNumQuadraturePoints, basis);
  CHECK_GET(CeedInt, 3, CeedBasisGetNumQuadraturePoints1D, basis);
  CHECK_GET(const CeedScalar *, NULL, CeedBasisGetDiv, basis);
  CHECK_OK(CeedBasisGetCeed(basis, &owner));
  CHECK(owner == ceed && CeedBasisReturnCeed(basis) == ceed);
  CHECK_OK(CeedDestroy(&owner));
  CHECK_OK(CeedBasisReferenceCopy(basis, &copy));
  CHECK_OK(CeedBasisReference(basis));
  CHECK_OK(CeedBasisDestroy(&basis));
  basis = copy;
  CHECK_OK(CeedBasisDestroy(&copy));
  CHECK_GET(CeedInt, 0, CeedBasisGetNumViewTabs, basis);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST_ONCE(views_print_every_table) {
  const Ceed       ceed     = test_ceed("/cpu/self/ref");
  const CeedScalar values[] = {1, -1e-15, -2.5, 4};
  CeedBasis        tensor, dense;
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, 2, 1, CEED_GAUSS, &tensor));
  CHECK_VIEW(CeedBasisView(tensor, stdout),
             "CeedBasis in a H^1 space on a hexahedron element\n  P: 2\n  Q: 1\n  dimension: 3\n  field components: 1\n"
             "  qref1d:   \t  0.00000000\n  qweight1d:\t  2.00000000\n"
             "  interp1d: \t  0.50000000\t  0.50000000\n  grad1d:   \t -0.50000000\t  0.50000000\n");
  CHECK_OK(CeedBasisCreateHdiv(ceed, CEED_TOPOLOGY_TRIANGLE, 2, 2, 1, values, values + 2, values, NULL, &dense));
  CHECK_OK(CeedBasisSetNumViewTabs(dense, 1));
  CHECK_VIEW(CeedBasisView(dense, stdout),
             "  CeedBasis in a H(div) space on a triangle element\n    P: 2\n    Q: 1\n    dimension: 2\n    field components: 2\n"
             "    qref:     \t  1.00000000\t  0.00000000\n    qweight:  \t  0.00000000\n"
             "    interp:\n      [0]\t  1.00000000\t  0.00000000\n      [1]\t -2.50000000\t  4.00000000\n"
             "    div:      \t -2.50000000\t  4.00000000\n");
  CHECK_OK(CeedBasisDestroy(&tensor));
  CHECK_OK(CeedBasisDestroy(&dense));
}

TEST(a_dense_basis_keeps_copies_of_its_tables) {
  CeedScalar        values[6] = {1, 2, 3, 4, 5, 6};
  const CeedScalar *curl, *weights;
  CeedBasis         basis;
  CeedInt           P;
  CHECK_OK(CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_TET, 2, 2, 1, values, values, values, values + 1, &basis));
  memset(values, 0, sizeof values);
  CHECK_OK(CeedBasisGetCurl(basis, &curl));
  CHECK_OK(CeedBasisGetQWeights(basis, &weights));
  CHECK(curl[5] == 6 && weights[0] == 2);
  CHECK_GET(const CeedScalar *, NULL, CeedBasisGetGrad, basis);
  CHECK_GET(CeedSize, 12, CeedBasisGetFlopsEstimate, basis, CEED_TRANSPOSE, CEED_EVAL_CURL, false, 0);
  CHECK_GET(CeedSize, 0, CeedBasisGetFlopsEstimate, basis, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, false, 0);
  CHECK_ERROR(CeedBasisGetNumNodes1D(basis, &P), CEED_ERROR_MINOR, "tensor");
  CHECK_ERROR(CeedBasisGetNumNodes(basis, NULL), CEED_ERROR_MINOR, "P");
  CHECK_OK(CeedBasisDestroy(&basis));
}

// With p = 3, q = 4 and two components: C = 7 and C' = 17; forward T = 1776 and S = 416; transposed T = 3072 and S = 384.
TEST(tensor_flop_estimates_follow_their_formulas) {
  const bool has_device = resource_has_device();
  CeedBasis  basis;
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 3, 2, 3, 4, CEED_GAUSS, &basis));
  CHECK_GET(CeedSize, 1776, CeedBasisGetFlopsEstimate, basis, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, false, 0);
  CHECK_GET(CeedSize, 6144, CeedBasisGetFlopsEstimate, basis, CEED_TRANSPOSE, CEED_EVAL_GRAD, false, 0);
  CHECK_GET(CeedSize, 192, CeedBasisGetFlopsEstimate, basis, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, false, 0);
  CHECK_GET(CeedSize, 5, CeedBasisGetFlopsEstimate, basis, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, true, 5);
  CHECK_GET(CeedSize, 1776 + 5 * (2 * 416 + (has_device ? 492 : 21)), CeedBasisGetFlopsEstimate, basis, CEED_NOTRANSPOSE, CEED_EVAL_INTERP,
            true, 5);
  CHECK_GET(CeedSize, 3072 + 5 * (2 * (384 + 64) + (has_device ? 1560 : 93)), CeedBasisGetFlopsEstimate, basis, CEED_TRANSPOSE,
            CEED_EVAL_GRAD, true, 5);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST(impossible_bases_are_refused) {
  CeedBasis basis = NULL;
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 4, 1, 2, 2, CEED_GAUSS, &basis), CEED_ERROR_DIMENSION, "not 4");
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 1, 0, 2, 2, CEED_GAUSS, &basis), CEED_ERROR_DIMENSION, "not 0, 2 and 2");
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 1, CEED_GAUSS_LOBATTO, &basis), CEED_ERROR_DIMENSION, "Lobatto rule");
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 513, 2, CEED_GAUSS, &basis), CEED_ERROR_DIMENSION, "at most 512");
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, (CeedQuadMode)2, &basis), CEED_ERROR_MINOR, "CeedQuadMode");
  CHECK_ERROR(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, NULL), CEED_ERROR_MINOR, "basis");
  CHECK_ERROR(CeedBasisCreateTensorH1(ceed, 3, 1, 2, 2000, NULL, NULL, NULL, NULL, &basis), CEED_ERROR_DIMENSION, "too large");
  CHECK_ERROR(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_HEX, 1, -8, 1, NULL, NULL, NULL, NULL, &basis), CEED_ERROR_DIMENSION, "-8");
  CHECK_ERROR(CeedBasisCreateH1(ceed, (CeedElemTopology)3, 1, 8, 1, NULL, NULL, NULL, NULL, &basis), CEED_ERROR_MINOR, "CeedElemTopology");
  CHECK(!basis);
}

TEST_ONCE(the_sentinel_answers_zeros_and_is_never_freed) {
  CeedBasis copy = NULL;
  CHECK_OK(CeedBasisReferenceCopy(CEED_BASIS_NONE, &copy));
  CHECK_GET(CeedInt, 0, CeedBasisGetNumNodes, copy);
  CHECK_GET(const CeedScalar *, NULL, CeedBasisGetInterp, copy);
  CHECK_GET(CeedSize, 0, CeedBasisGetFlopsEstimate, copy, CEED_TRANSPOSE, CEED_EVAL_NONE, false, 0);
  CHECK_GET(CeedInt, 3, CeedBasisGetTopologyDimension, CEED_TOPOLOGY_PYRAMID);
  CHECK_OK(CeedBasisDestroy(&copy));
  CHECK(!copy);
}
