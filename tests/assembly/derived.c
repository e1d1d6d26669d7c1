// Multigrid levels, multiplicity and the FDM inverse.
#include "tests/operator/points.h"

typedef struct {
  CeedOperator coarse, prolongation, restriction;
} Level;

static Box box_coarsen(Box box, CeedInt degree) {
  box.degree = degree;
  return box_build(box);
}

// The transfers are each other's transposes, and the coarse operator is the Galerkin product.
static void level_check(Level level, CeedOperator fine, const Box *coarse) {
  CeedVector x = new_random(coarse->ceed, coarse->length), up = applied(keep(level.prolongation), x),
             y = new_random(coarse->ceed, length_of(up));

  CHECK_NEAR(dot(up, y), dot(x, applied(keep(level.restriction), y)), TEST_TOLERANCE);
  check_values(applied(level.restriction, applied(fine, up)), values_of(applied(keep(level.coarse), x)), 1);
}

BOX_TEST(prolongation_is_exact_on_the_coarse_space_however_its_matrix_is_given) {
  const Box         fine = box_of(ceed, 2, 3, 3), coarse = box_coarsen(fine, 2);
  CeedOperator      op   = box_poisson(&fine);
  CeedVector        ones = new_constant(ceed, fine.length, 1);
  CeedBasis         projection;
  const CeedScalar *line, *full;
  Level             levels[3];

  CHECK_OK(CeedBasisCreateProjection(coarse.basis, fine.basis, &projection));
  CHECK_OK(CeedBasisGetInterp1D(keep(projection), &line));
  CHECK_OK(CeedBasisGetInterp(projection, &full));
  CHECK_OK(CeedOperatorMultigridLevelCreate(op, ones, coarse.restriction, coarse.basis, &levels[0].coarse, &levels[0].prolongation,
                                            &levels[0].restriction));
  CHECK_OK(CeedOperatorMultigridLevelCreateTensorH1(op, ones, coarse.restriction, coarse.basis, line, &levels[1].coarse,
                                                    &levels[1].prolongation, &levels[1].restriction));
  CHECK_OK(CeedOperatorMultigridLevelCreateH1(op, ones, coarse.restriction, coarse.basis, full, &levels[2].coarse, &levels[2].prolongation,
                                              &levels[2].restriction));
  for (int i = 0; i < 3; i++) {
    level_check(levels[i], op, &coarse);
    check_values(applied(levels[i].prolongation, box_monomial(&coarse, 2)), values_of(box_monomial(&fine, 2)), 1);
  }
}

BOX_TEST(a_level_has_components_names_and_multiplicity) {
  const Box fine   = box_build((Box){.ceed = ceed, .dim = 1, .cells = 3, .degree = 2, .points_1d = 4, .num_comp = 3}),
            coarse = box_coarsen(fine, 1);
  CeedOperator op  = box_mass(&fine);
  Level        level;
  const char  *name;

  CHECK_OK(CeedOperatorMultigridLevelCreate(op, new_constant(ceed, 21, 1), coarse.restriction, coarse.basis, &level.coarse,
                                            &level.prolongation, &level.restriction));
  level_check(level, op, &coarse);
  CHECK_OK(CeedOperatorGetName(level.restriction, &name));
  CHECK(!strcmp(name, "restriction"));
  CHECK_OK(CeedOperatorSetName(op, "mass"));
  CHECK_OK(CeedOperatorMultigridLevelCreate(op, new_constant(ceed, 21, 4), coarse.restriction, coarse.basis, &level.coarse,
                                            &level.prolongation, NULL));
  CHECK_OK(CeedOperatorGetName(keep(level.coarse), &name));
  CHECK(!strcmp(name, "mass"));
  CHECK_OK(CeedOperatorGetName(keep(level.prolongation), &name));
  CHECK(!strcmp(name, "prolongation for mass"));
  CHECK_NEAR(sum(applied(level.prolongation, new_constant(ceed, 12, 1))), 21. / 4, TEST_TOLERANCE);
}

BOX_TEST(signs_carry_through_the_transfers_but_curl_orientations_are_refused) {
  Box           fine      = box_of(ceed, 1, 2, 2);
  const Box     coarse    = box_coarsen(fine, 1);
  const CeedInt offsets[] = {0, 1, 2, 2, 3, 4};
  CeedVector    ones      = new_constant(ceed, 5, 1);
  Level         level;

  CHECK_OK(CeedElemRestrictionCreateOriented(ceed, 2, 3, 1, 1, 5, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, (bool[]){0, 0, 1, 1, 1, 0},
                                             &fine.restriction));
  keep(fine.restriction);
  CHECK_OK(CeedOperatorMultigridLevelCreate(box_mass(&fine), ones, coarse.restriction, coarse.basis, &level.coarse, &level.prolongation,
                                            &level.restriction));
  level_check(level, box_mass(&fine), &coarse);
  check_values(applied(level.prolongation, new_constant(ceed, 3, 1)), (CeedScalar[]){1, 1, -1, -1, 1}, 1);
  CHECK_OK(CeedElemRestrictionCreateCurlOriented(ceed, 2, 3, 1, 1, 5, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, (CeedInt8[18]){0},
                                                 &fine.restriction));
  keep(fine.restriction);
  CHECK_ERROR(
      CeedOperatorMultigridLevelCreate(box_mass(&fine), ones, coarse.restriction, coarse.basis, &level.coarse, &level.prolongation, NULL),
      CEED_ERROR_UNSUPPORTED, "curl");
  CHECK_OK(CeedOperatorMultigridLevelCreate(box_mass(&fine), NULL, coarse.restriction, coarse.basis, &level.coarse, NULL, NULL));
  keep(level.coarse);
}

BOX_TEST(a_coarse_operator_shares_the_points_and_the_assembly_cache) {
  const Box           fine = box_of(ceed, 1, 3, 2), coarse = box_coarsen(fine, 1);
  CeedOperator        op           = box_mass_at_points(&fine, (CeedInt[]){4, 0, 2}, new_random(ceed, 6), new_random(ceed, 6));
  CeedVector          assembled[2] = {NULL, NULL};
  CeedElemRestriction restriction;
  Level               level;

  CHECK_OK(CeedOperatorMultigridLevelCreate(op, new_constant(ceed, 7, 1), coarse.restriction, coarse.basis, &level.coarse,
                                            &level.prolongation, &level.restriction));
  level_check(level, op, &coarse);
  for (int i = 0; i < 2; i++) {
    CHECK_OK(CeedOperatorLinearAssembleQFunctionBuildOrUpdate(i ? op : level.coarse, &assembled[i], &restriction, NOW));
    keep(restriction);
  }
  CHECK(keep(assembled[0]) == keep(assembled[1]));
}

BOX_TEST(a_level_that_cannot_be_made_leaves_its_outputs_alone) {
  const Box    fine = box_of(ceed, 1, 3, 2), coarse = box_coarsen(fine, 1), other = box_of(ceed, 1, 3, 1);
  CeedOperator op = box_mass(&fine), made = NULL;
  CeedVector   ones = new_constant(ceed, 7, 1);

  CHECK_ERROR(CeedOperatorMultigridLevelCreate(new_composite(ceed, op, NULL), ones, coarse.restriction, coarse.basis, &made, NULL, NULL),
              CEED_ERROR_UNSUPPORTED, "composite");
  CHECK_ERROR(CeedOperatorMultigridLevelCreate(op, ones, other.restriction, other.basis, &made, NULL, NULL), CEED_ERROR_DIMENSION,
              "quadrature points");
  CHECK_ERROR(CeedOperatorMultigridLevelCreate(op, NULL, coarse.restriction, coarse.basis, &made, &made, NULL), CEED_ERROR_INCOMPATIBLE,
              "multiplicity");
  CHECK_ERROR(CeedOperatorMultigridLevelCreateH1(op, ones, coarse.restriction, coarse.basis, NULL, &made, NULL, &made),
              CEED_ERROR_INCOMPATIBLE, "matrix");
  CHECK(!made);
}

BOX_TEST(multiplicity_counts_the_sub_operators_at_each_entry) {
  const Box  whole = box_of(ceed, 1, 3, 1);
  Box        part  = box_of(ceed, 1, 2, 1);
  CeedVector mult  = new_vector(ceed, 4, NULL);

  CHECK_OK(CeedElemRestrictionCreate(ceed, 2, 2, 1, 1, 4, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){1, 2, 2, 3}, &part.restriction));
  keep(part.restriction);

  CeedOperator op = new_composite(ceed, box_mass(&whole), box_mass(&part));

  CHECK_OK(CeedOperatorCompositeGetMultiplicity(op, 0, NULL, mult));
  check_values(mult, (CeedScalar[]){1, 2, 2, 2}, 1);
  CHECK_OK(CeedOperatorCompositeGetMultiplicity(op, 1, (CeedInt[]){0}, mult));
  CHECK_ERROR(CeedOperatorCompositeGetMultiplicity(op, 1, (CeedInt[]){2}, mult), CEED_ERROR_DIMENSION, "sub-operator 2 of 2");
  check_values(mult, (CeedScalar[]){0, 1, 1, 1}, 1);
}

BOX_TEST(the_fdm_inverse_of_one_element_inverts_its_mass_matrix) {
  for (CeedInt dim = 1; dim <= 3; dim += 1 + resource_compiles()) {
    const Box    box = box_build((Box){.ceed = ceed, .dim = dim, .cells = 1, .degree = 2, .points_1d = 4, .num_comp = dim == 1 ? 3 : 1});
    CeedOperator op  = box_mass(&box), inverse;
    CeedVector   x   = new_random(ceed, box.length);

    CHECK_OK(CeedOperatorCreateFDMElementInverse(op, &inverse, NOW));
    check_values(applied(keep(inverse), applied(op, x)), values_of(x), 1);
    CHECK_ERROR(CeedOperatorCreateFDMElementInverse(new_composite(ceed, op, NULL), &inverse, NOW), CEED_ERROR_UNSUPPORTED, "composite");
  }
}

BOX_TEST(the_fdm_inverse_nearly_inverts_the_laplacian_on_its_range) {
  const Box    box = box_of(ceed, 2, 1, 3);
  CeedOperator op  = box_poisson(&box), inverse;
  CeedVector   b   = applied(op, new_random(ceed, box.length));

  CHECK_OK(CeedOperatorCreateFDMElementInverse(op, &inverse, NOW));

  CeedVector residual = applied(op, applied(keep(inverse), b));

  CHECK_OK(CeedVectorAXPY(residual, -1, b));
  // The shift of 1e-4 that makes the Laplacian definite is all that remains.
  CHECK(dot(residual, residual) < 1e-6 * dot(b, b));
}
