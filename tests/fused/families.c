// Each family of fused device kernels is taken where it should be, and agrees with the plain loops of the reference backend.
#include "tests/fused/cases.h"

static const Case linear_hexahedra    = {"Vector3MassApply", 3, 3, 1, 2, 3, CEED_GAUSS, .is_blocked = false};
static const Case quadratic_hexahedra = {"Vector3Poisson3DApply", 3, 3, 6, 3, 4, CEED_GAUSS, .is_blocked = false};
static const Case spectral_hexahedra  = {"Poisson3DApply", 3, 1, 6, 6, 6, CEED_GAUSS_LOBATTO, .is_blocked = false};
static const Case quadrilaterals      = {"Vector3Poisson2DApply", 2, 3, 3, 5, 6, CEED_GAUSS, .is_blocked = true};
static const Case linear_edges        = {NULL, 3, 1, 6, 6, 4, CEED_GAUSS, .is_dense = true};
static const Case cubic_edges         = {NULL, 3, 1, 6, 45, 23, CEED_GAUSS, .is_dense = true};
static const Case tetrahedra          = {"Vector3Poisson3DApply", 3, 3, 6, 20, 14, CEED_GAUSS, .is_dense = true};

TEST(linear_hexahedra_take_lines) { action_check(ceed, &linear_hexahedra, "lines"); }
TEST(quadratic_hexahedra_take_lines) { action_check(ceed, &quadratic_hexahedra, "lines"); }
TEST(collocated_hexahedra_take_lines) { action_check(ceed, &spectral_hexahedra, "lines"); }
TEST(quadrilaterals_with_blocked_components_take_lines) { action_check(ceed, &quadrilaterals, "lines"); }
TEST(linear_edge_elements_take_a_thread_each) { action_check(ceed, &linear_edges, "elements"); }
TEST(cubic_edge_elements_take_dense_products) { action_check(ceed, &cubic_edges, "tiles points"); }
TEST(tetrahedra_with_components_take_dense_products) { action_check(ceed, &tetrahedra, "tiles points"); }

// With fewer elements than a block has, the order of the first block is not a whole one.
TEST(scalar_values_take_their_nodes_in_sorted_order) {
  for (CeedInt num_elem = 2; num_elem < 100; num_elem += 75)
    action_check(ceed, &(Case){"MassApply", 3, 1, 1, 4, 5, CEED_GAUSS, .num_elem = num_elem}, "lines");
}

// With eight points in a direction, the lines of a contraction are dealt to the threads by a table.
TEST(lines_that_share_banks_are_dealt_out) {
  action_check(ceed, &(Case){"Vector3Poisson3DApply", 3, 3, 6, 7, 8, CEED_GAUSS, .num_elem = 5}, "points");
}

TEST(long_lines_of_many_values_take_points) {
  action_check(ceed, &(Case){"Vector3Poisson2DApply", 2, 3, 3, 15, 17, CEED_GAUSS, .is_blocked = false}, "points");
}

// Its points take 96 KB, which is more than most GPUs give a block, and 11 planes do not divide into equal slabs.
TEST(hexahedra_larger_than_shared_memory_stay_fused) {
  const Case large = {"Vector3Poisson3DApply", 3, 3, 6, 3, 11, CEED_GAUSS, .is_blocked = false};

  action_check(ceed, &large, "points");
}

TEST(tensor_diagonals_agree_with_plain_loops) {
  result_check(ceed, &spectral_hexahedra, DIAGONAL, NULL);
  result_check(ceed, &quadrilaterals, POINT_BLOCKS, NULL);
}

TEST(dense_diagonals_agree_with_plain_loops) {
  result_check(ceed, &cubic_edges, DIAGONAL, NULL);
  result_check(ceed, &tetrahedra, POINT_BLOCKS, NULL);
}

TEST(matrices_agree_with_plain_loops) {
  result_check(ceed, &quadratic_hexahedra, MATRIX, NULL);
  result_check(ceed, &linear_edges, MATRIX, NULL);
  result_check(ceed, &cubic_edges, MATRIX, NULL);
}
