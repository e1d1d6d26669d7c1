/// @file
/// Sets up PETSc's multigrid: Chebyshev smoothing on matrix-free levels, and algebraic multigrid on the assembled one of degree 1.
#include "examples/petsc-solve/multigrid.h"

// Leaves in `space->local_out` the number of ranks that have each unknown.
static PetscErrorCode space_count_sharers(const Space *space) {
  Vec         counts;
  PetscMPIInt num_ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &num_ranks));
  if (num_ranks == 1) {
    PetscCall(VecSet(space->local_out, 1));
    PetscFunctionReturn(0);
  }
  PetscCall(DMCreateGlobalVector(space->dm, &counts));
  PetscCall(VecZeroEntries(space->local_out));
  PetscCall(space_lend(space, space->local_out, space->ceed_out));
  CeedTry(CeedElemRestrictionGetMultiplicity(space->restriction, space->ceed_out));
  PetscCall(space_reclaim(space, space->local_out, space->ceed_out));
  // With an overlap, a rank has unknowns that none of its own cells touch.
  PetscScalar *values;

  PetscCall(VecGetArray(space->local_out, &values));
  for (PetscInt i = 0; i < space->local_size; i++) values[i] = values[i] > 0;
  PetscCall(VecRestoreArray(space->local_out, &values));
  PetscCall(space_gather(space, counts));
  PetscCall(DMGlobalToLocal(space->dm, counts, INSERT_VALUES, space->local_out));
  PetscCall(VecDestroy(&counts));
  PetscFunctionReturn(0);
}

// A coarse operator shares the fine one's quadrature and stored data, so it follows a Newton step at no cost.
static PetscErrorCode level_derive(const Physics *physics, const Level *fine, Level *coarse) {
  const Space *from = &coarse->space, *to = fine->action.to;
  CeedBasis    basis;

  PetscFunctionBeginUser;
  coarse->action       = (Action){.from = from, .to = from};
  coarse->prolongation = (Action){.from = from, .to = to};
  PetscCall(element_create_basis(&from->element, physics->field.ceed, physics->field.num_comp, physics->exactness, &basis));
  PetscCall(space_count_sharers(to));
  PetscCall(space_lend(to, to->local_out, to->ceed_out));
  CeedTry(CeedOperatorMultigridLevelCreate(fine->on_cells, to->ceed_out, from->restriction, basis, &coarse->on_cells,
                                           &coarse->prolongation.forward, &coarse->prolongation.transpose));
  PetscCall(space_reclaim(to, to->local_out, to->ceed_out));
  PetscCall(loads_add_convection(physics, from, coarse->on_cells, &coarse->action.forward));
  coarse->action.transpose = coarse->action.forward;
  PetscCall(matrix_create_free(&coarse->action, &coarse->free));
  CeedTry(CeedBasisDestroy(&basis));
  PetscFunctionReturn(0);
}

// Halves the degree down to 1, or until the conditions leave no unknown free.
static PetscErrorCode multigrid_add_levels(const Physics *physics, Multigrid *multigrid) {
  PetscFunctionBeginUser;
  for (PetscInt degree = physics->settings->degree; degree > 1; multigrid->num_levels++) {
    Level *coarse = &multigrid->levels[multigrid->num_levels];

    degree = (degree + 1) / 2;
    PetscCall(space_create(&physics->field, degree, &coarse->space));
    if (coarse->space.global_size == 0) {
      PetscCall(space_destroy(&coarse->space));
      break;
    }
    PetscCall(level_derive(physics, coarse - 1, coarse));
  }
  PetscFunctionReturn(0);
}

// The coarse problem is solved to a tolerance, so that the count of outer iterations does not grow with the mesh.
static PetscErrorCode multigrid_set_defaults(void) {
  static const char *const defaults[][2] = {
      {"-mg_levels_ksp_type", "chebyshev"}, {"-mg_levels_ksp_max_it", "2"},   {"-mg_levels_ksp_chebyshev_esteig", "0,0.1,0,1.1"},
      {"-mg_levels_esteig_ksp_type", "cg"}, {"-mg_levels_pc_type", "jacobi"}, {"-mg_coarse_ksp_type", "cg"},
      {"-mg_coarse_ksp_rtol", "1e-3"},      {"-mg_coarse_ksp_max_it", "200"}, {"-mg_coarse_pc_type", "gamg"},
  };

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(defaults); i++) PetscCall(settings_set_default(defaults[i][0], defaults[i][1]));
  PetscFunctionReturn(0);
}

static PetscErrorCode multigrid_attach(Multigrid *multigrid, PC pc) {
  PetscFunctionBeginUser;
  PetscCall(multigrid_set_defaults());
  PetscCall(PCMGSetLevels(pc, multigrid->num_levels, NULL));
  PetscCall(PCMGSetGalerkin(pc, PC_MG_GALERKIN_NONE));
  for (PetscInt i = 0; i < multigrid->num_levels; i++) {
    const PetscInt index  = multigrid->num_levels - 1 - i;  // PETSc counts from the coarsest
    Level         *level  = &multigrid->levels[i];
    Mat            matrix = level->assembled ? level->assembled : level->free, prolongation;
    KSP            smoother;

    PetscCall(PCMGGetSmoother(pc, index, &smoother));
    PetscCall(KSPSetOperators(smoother, matrix, matrix));
    if (i == 0) continue;
    PetscCall(matrix_create_free(&level->prolongation, &prolongation));
    PetscCall(PCMGSetInterpolation(pc, index + 1, prolongation));
    PetscCall(MatDestroy(&prolongation));
  }
  PetscFunctionReturn(0);
}

// The inner iteration makes the multigrid vary a little, which only the flexible methods allow.
static PetscErrorCode method_choose(const Physics *physics, PetscBool is_flexible, KSP ksp) {
  // PETSc's flexible conjugate gradients take their dot products on the host, and would copy two vectors there in each iteration.
  const PetscBool would_copy = is_flexible && physics->field.mem_type == CEED_MEM_DEVICE;

  PetscFunctionBeginUser;
  if (physics->follower.force || would_copy) {
    PetscCall(KSPSetType(ksp, KSPFGMRES));
  } else if (is_flexible) {
    PetscCall(KSPSetType(ksp, KSPFCG));
    // PETSc's default of 30 old directions takes up to 60 vectors, and saves under a tenth of the iterations.
    PetscCall(KSPFCGSetMmax(ksp, 1));
    PetscCall(KSPFCGSetNprealloc(ksp, 2));
  } else {
    PetscCall(KSPSetType(ksp, KSPCG));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode multigrid_set_operators(const Physics *physics, Multigrid *multigrid, KSP ksp) {
  const Level *finest             = multigrid->levels;
  Mat          for_preconditioner = finest->assembled ? finest->assembled : finest->free, followed;

  PetscFunctionBeginUser;
  if (!physics->follower.force) {
    PetscCall(KSPSetOperators(ksp, finest->free, for_preconditioner));
    PetscFunctionReturn(0);
  }
  multigrid->followed = (Action){.from = &physics->space, .to = &physics->space};
  PetscCall(operator_create_sum(physics->field.ceed, physics->on_cells, physics->follower.tangent, &multigrid->followed.forward));
  PetscCall(matrix_create_free(&multigrid->followed, &followed));
  PetscCall(KSPSetOperators(ksp, followed, for_preconditioner));
  PetscCall(MatDestroy(&followed));
  PetscFunctionReturn(0);
}

PetscErrorCode multigrid_create(const Physics *physics, KSP ksp, Multigrid *multigrid) {
  Level *finest   = multigrid->levels;
  char   type[64] = PCMG;
  PC     pc;

  PetscFunctionBeginUser;
  *multigrid       = (Multigrid){.num_levels = 1};
  finest->action   = (Action){&physics->space, &physics->space, physics->tangent, physics->tangent};
  finest->on_cells = physics->on_cells;
  PetscCall(matrix_create_free(&finest->action, &finest->free));
  if (physics->model.is_mass) PetscCall(PetscStrncpy(type, PCJACOBI, sizeof type));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-pc_type", type, sizeof type, NULL));
  if (!strcmp(type, PCMG)) PetscCall(multigrid_add_levels(physics, multigrid));
  if (!strcmp(type, PCMG) && multigrid->num_levels == 1) {
    PetscCall(PetscStrncpy(type, physics->space.global_size > 0 ? PCGAMG : PCNONE, sizeof type));
    PetscCall(PetscOptionsClearValue(NULL, "-pc_type"));
  }
  Level *last = &multigrid->levels[multigrid->num_levels - 1];

  if (strcmp(type, PCJACOBI) && strcmp(type, PCNONE)) PetscCall(matrix_create_assembled(&last->action, &last->assembled));
  PetscCall(multigrid_set_operators(physics, multigrid, ksp));
  PetscCall(method_choose(physics, multigrid->num_levels > 1, ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-12, PETSC_DEFAULT, PETSC_DEFAULT, 10000));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, type));
  if (multigrid->num_levels > 1) PetscCall(multigrid_attach(multigrid, pc));
  PetscFunctionReturn(0);
}

PetscErrorCode multigrid_update(const Multigrid *multigrid) {
  PetscFunctionBeginUser;
  for (const Level *level = multigrid->levels; level < multigrid->levels + multigrid->num_levels; level++) {
    // This tells PETSc that the shell has changed, so that it asks for the diagonal again.
    PetscCall(MatAssemblyBegin(level->free, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(level->free, MAT_FINAL_ASSEMBLY));
    if (level->assembled) PetscCall(matrix_assemble(&level->action, level->assembled));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode multigrid_destroy(Multigrid *multigrid) {
  PetscFunctionBeginUser;
  CeedTry(CeedOperatorDestroy(&multigrid->followed.forward));
  for (Level *level = multigrid->levels + multigrid->num_levels - 1; level >= multigrid->levels; level--) {
    PetscCall(MatDestroy(&level->free));
    PetscCall(MatDestroy(&level->assembled));
    if (level == multigrid->levels) break;
    CeedTry(CeedOperatorDestroy(&level->on_cells));
    CeedTry(CeedOperatorDestroy(&level->action.forward));
    CeedTry(CeedOperatorDestroy(&level->prolongation.forward));
    CeedTry(CeedOperatorDestroy(&level->prolongation.transpose));
    PetscCall(space_destroy(&level->space));
  }
  PetscFunctionReturn(0);
}
