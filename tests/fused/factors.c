// Dense bases with tensor factors are sum-factorised on a device, and agree with the plain loops on their dense tables.
#include "tests/fused/cases.h"

static void factored_check(Ceed ceed, DenseTensor element, Result result) {
  const bool is_curl = element.space == CEED_FE_SPACE_HCURL;
  const Case c       = {is_curl                ? NULL
                        : element.num_comp > 1 ? "Vector3Poisson3DApply"
                                               : "Poisson3DApply",
                  3,
                  element.num_comp,
                  6,
                  .dense_tensor= &element,
                  .num_elem= 7};

  result_check(ceed, &c, result, NULL);
  if (resource_fuses_on_device()) CHECK(last_route.function && last_route.num_groups > 3);
}

TEST(nedelec_hexahedra_are_sum_factorised) {
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_HCURL, 3, 2, 3, 1, .scaling = NODES_SIGNED}, ACTION);
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_HCURL, 3, 4, 5, 1, .scaling = NODES_SCALED}, ADDED_ACTION);
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_HCURL, 3, 3, 2, 1, .scaling = NODES_SCALED, .is_lopsided = true}, ACTION);
}

TEST(dense_lagrange_hexahedra_are_sum_factorised) {
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_H1, 3, 2, 4, 3, .scaling = NODES_SCALED}, ACTION);
}

TEST(factored_bases_are_assembled) {
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_HCURL, 3, 3, 4, 1, .scaling = NODES_SCALED}, DIAGONAL);
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_HCURL, 3, 2, 3, 1, .scaling = NODES_SCALED}, MATRIX);
  factored_check(ceed, (DenseTensor){CEED_FE_SPACE_H1, 3, 1, 4, 3, .scaling = NODES_SCALED}, POINT_BLOCKS);
}
