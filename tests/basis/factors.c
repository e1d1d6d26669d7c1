// The search for tensor factors in dense tables.
#include "interface/plan/factors.h"

#include "interface/basis/basis.h"
#include "tests/harness/dense-tensor.h"

static const CeedFESpace spaces[] = {CEED_FE_SPACE_H1, CEED_FE_SPACE_HDIV, CEED_FE_SPACE_HCURL};

static double factors_entry(const BasisTables *tables, const FactorBlock *block, int row, int point, int position) {
  const int Q     = tables->factors->num_points_1d;
  double    entry = block->scales[position] * block->rows[row].coefficient;
  for (int d = 0; d < tables->dim && entry != 0; point /= Q, position /= block->sizes[d++]) {
    const FactorTable *table = &tables->factors->tables[block->rows[row].tables[d]];
    CHECK(table->num_nodes == block->sizes[d]);
    entry *= table->entries[point % Q * table->num_nodes + position % table->num_nodes];
  }
  return entry;
}

static void factors_check(const BasisTables *tables) {
  const int P = tables->num_nodes, Q = tables->num_points;
  int      *uses = test_allocate(P, sizeof *uses);
  for (const FactorBlock *block = tables->factors->blocks; block < tables->factors->blocks + tables->factors->num_blocks; block++) {
    for (int position = 0; position < block->num_nodes; position++) {
      const int node = block->nodes[position];
      uses[node]++;
      for (int i = 0; i < (tables->interp_rows + tables->deriv_rows) * Q; i++) {
        const int        num_values = tables->interp_rows * Q;
        const CeedScalar truth      = i < num_values ? tables->interp[i * P + node] : tables->deriv[(i - num_values) * P + node];
        CHECK_NEAR(factors_entry(tables, block, i / Q, i % Q, position), truth, TEST_TOLERANCE);
      }
    }
  }
  for (int node = 0; node < P; node++) CHECK(uses[node] == 1);
}

TEST_ONCE(factors_reproduce_shuffled_and_scaled_elements) {
  Ceed ceed = test_ceed("/cpu/self/ref");
  for (int draw = 0; draw < 120; draw++) {
    DenseTensor element = {spaces[draw % 3], 2 + draw / 3 % 2, 1 + draw / 6 % 4, .num_comp = 1, .scaling = test_random_int(0, 2)};
    element.order -= element.space == CEED_FE_SPACE_H1 && draw % 5 == 0;
    element.num_points_1d = CeedIntMax(element.order + test_random_int(0, 2), 2);
    element.is_lopsided   = draw % 7 == 0;
    test_note("draw %d", draw);
    CeedBasis basis = dense_tensor_create(ceed, element);
    CHECK_OK(factors_find(basis));
    const TensorFactors *factors = basis->tables.factors;
    CHECK(factors);
    factors_check(&basis->tables);
    CHECK(factors->num_blocks == basis->tables.interp_rows);
    if (element.scaling != NODES_SCALED) {
      CHECK(factors->has_unit_scales);
      CHECK(factors->num_tables <= (element.space == CEED_FE_SPACE_H1 ? 2 : 3));
      for (int i = 0; i < factors->num_tables && !element.is_lopsided; i++) CHECK(factors->tables[i].parity);
    }
    CHECK_OK(factors_find(basis));
    CHECK(basis->tables.factors == factors);
    CHECK_OK(CeedBasisDestroy(&basis));
  }
}

TEST_ONCE(one_flawed_entry_leaves_a_basis_dense) {
  Ceed             ceed    = test_ceed("/cpu/self/ref");
  const CeedScalar flaws[] = {20000 * CEED_EPSILON, 1, INFINITY, NAN};
  for (int i = 0; i < 12; i++) {
    CeedBasis basis = dense_tensor_create(ceed, (DenseTensor){spaces[i % 3], 3, 2, 3, 1, NODES_SIGNED, .flaw = flaws[i / 3]});
    CHECK_OK(factors_find(basis));
    CHECK(!basis->tables.factors);
    CHECK_OK(CeedBasisDestroy(&basis));
  }
}

TEST_ONCE(random_and_empty_tables_have_no_factors) {
  Ceed ceed = test_ceed("/cpu/self/ref");
  for (int i = 0; i < 3; i++) {
    const CeedInt     P      = i == 1 ? 40 : 8;
    const CeedScalar *tables = i ? test_random_array((size_t)3 * P * 27) : NULL;
    CeedBasis         basis;
    CHECK_OK(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_HEX, 1, P, 27, tables, tables, NULL, NULL, &basis));
    CHECK_OK(factors_find(basis));
    CHECK(!basis->tables.factors);
    CHECK_OK(CeedBasisDestroy(&basis));
  }
}
