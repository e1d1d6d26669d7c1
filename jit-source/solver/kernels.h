// The macros that define the kernel of each kind of formula, all with the same parameters. SfReal has been defined.
#include "../staged/grid.h"
#include "formulas.h"

// Adds up the values of the block's threads, in a fixed order, into the block's entry of `sums`.
SF_INLINE void sf_block_sum(CeedScalar value, SF_SHARED CeedScalar *shared, SF_GLOBAL CeedScalar *sums) {
  const int thread = sf_thread();

  shared[thread] = value;
  sf_barrier();
  if (thread < 16) {
    SF_FOR (k, SF_STAGED_THREADS / 16 - 1) value += shared[thread + 16 * (k + 1)];
    shared[thread] = value;
  }
  sf_barrier();
  if (thread == 0) {
    SF_FOR (k, 15) value += shared[k + 1];
    sums[sf_block()] = value;
  }
}

// Gives the first thread of a team the product of its row. The other threads, and those past the last row, get the row -1.
SF_INLINE SfReal sf_team_product(const SfFormula *formula, SF_SHARED CeedScalar *shared, CeedSize *row) {
  const int      team    = (int)formula->sizes[0];
  const int      member  = sf_thread() & (team - 1);
  const CeedSize own_row = sf_quotient(sf_grid_index(), team);
  CeedScalar     product = 0;

  shared[sf_thread()] = own_row < formula->count ? sf_row_product(formula, own_row, member, team) : 0;
  sf_barrier();
  *row = member == 0 && own_row < formula->count ? own_row : -1;
  for (int k = 0; k < team && member == 0; k++) product += shared[sf_thread() + k];
  return (SfReal)product;
}

#define SF_FORMULA_KERNEL(name)                                                                                                       \
  SF_STAGED_KERNEL name(CeedSize count, CeedSize size0, CeedSize size1, CeedScalar n0, CeedScalar n1, CeedScalar n2, CeedScalar n3,   \
                        const SF_GLOBAL CeedScalar *held0, const SF_GLOBAL CeedScalar *held1, SF_GLOBAL char *a0, SF_GLOBAL char *a1, \
                        SF_GLOBAL char *a2, SF_GLOBAL char *a3, SF_GLOBAL char *a4, SF_GLOBAL char *a5, SF_GLOBAL char *a6,           \
                        SF_GLOBAL char *a7, SF_GLOBAL CeedScalar *sums)

#define SF_FORMULA_FROM_PARAMETERS                                                                \
  {                                                                                               \
    count, {size0, size1}, {n0, n1, n2, n3}, {*held0, *held1}, { a0, a1, a2, a3, a4, a5, a6, a7 } \
  }

#define SF_PLAIN_KERNEL(name)                                          \
  SF_FORMULA_KERNEL(sf_formula_##name) {                               \
    const SfFormula formula = SF_FORMULA_FROM_PARAMETERS;              \
    if (sf_grid_index() < count) sf_##name(&formula, sf_grid_index()); \
  }

#define SF_SUMMING_KERNEL(name)                                                                                            \
  SF_FORMULA_KERNEL(sf_formula_##name) {                                                                                   \
    SF_SHARED_ARRAY(shared, SF_STAGED_THREADS);                                                                            \
    const SfFormula formula = SF_FORMULA_FROM_PARAMETERS;                                                                  \
    CeedScalar      sum     = 0;                                                                                           \
    for (CeedSize i = sf_grid_index(); i < count; i += sf_num_blocks() * SF_STAGED_THREADS) sum += sf_##name(&formula, i); \
    sf_block_sum(sum, shared, sums);                                                                                       \
  }

#define SF_ROWWISE_KERNEL(name)                                        \
  SF_FORMULA_KERNEL(sf_formula_##name) {                               \
    SF_SHARED_ARRAY(shared, SF_STAGED_THREADS);                        \
    const SfFormula formula = SF_FORMULA_FROM_PARAMETERS;              \
    CeedSize        row;                                               \
    const SfReal    product = sf_team_product(&formula, shared, &row); \
    if (row >= 0) sf_##name(&formula, row, product);                   \
  }
