/// @file
/// Wraps an operator as a shell matrix, or assembles it.
#include "examples/petsc-solve/matrix.h"

// The type of MatShellSetOperation's argument has changed between PETSc's versions.
#if PETSC_VERSION_LT(3, 24, 0)
typedef void (*ShellOperation)(void);
#else
typedef PetscErrorCodeFn *ShellOperation;
#endif
#define AS_OPERATION(function) ((ShellOperation)(void (*)(void))(function))

static PetscErrorCode action_apply(CeedOperator op, const Space *from, Vec x, const Space *to, Vec y) {
  PetscFunctionBeginUser;
  PetscCall(DMGlobalToLocal(from->dm, x, INSERT_VALUES, from->local_in));
  PetscCall(space_apply(op, from, from->local_in, to, y));
  PetscFunctionReturn(0);
}

static PetscErrorCode shell_multiply(Mat matrix, Vec x, Vec y) {
  Action *action;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, &action));
  PetscCall(action_apply(action->forward, action->from, x, action->to, y));
  PetscFunctionReturn(0);
}

static PetscErrorCode shell_multiply_transpose(Mat matrix, Vec x, Vec y) {
  Action *action;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, &action));
  PetscCall(action_apply(action->transpose, action->to, x, action->from, y));
  PetscFunctionReturn(0);
}

static PetscErrorCode shell_get_diagonal(Mat matrix, Vec diagonal) {
  Action *action;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, &action));
  const Space *space = action->to;

  PetscCall(space_lend(space, space->local_out, space->ceed_out));
  CeedTry(CeedOperatorLinearAssembleDiagonal(action->forward, space->ceed_out, CEED_REQUEST_IMMEDIATE));
  PetscCall(space_reclaim(space, space->local_out, space->ceed_out));
  PetscCall(space_gather(space, diagonal));
  PetscFunctionReturn(0);
}

PetscErrorCode matrix_create_free(Action *action, Mat *matrix) {
  const Space *from = action->from, *to = action->to;

  PetscFunctionBeginUser;
  PetscCall(MatCreateShell(PETSC_COMM_WORLD, to->owned_size, from->owned_size, to->global_size, from->global_size, action, matrix));
  PetscCall(MatShellSetVecType(*matrix, to->field->mesh->vec_type));
  PetscCall(MatShellSetOperation(*matrix, MATOP_MULT, AS_OPERATION(shell_multiply)));
  if (action->transpose) PetscCall(MatShellSetOperation(*matrix, MATOP_MULT_TRANSPOSE, AS_OPERATION(shell_multiply_transpose)));
  if (from == to) PetscCall(MatShellSetOperation(*matrix, MATOP_GET_DIAGONAL, AS_OPERATION(shell_get_diagonal)));
  PetscFunctionReturn(0);
}

// Leaves in `space->local_out` each unknown's global row, or -1 if it is fixed, which makes PETSc drop its entries.
static PetscErrorCode space_find_rows(const Space *space) {
  Vec          rows;
  PetscScalar *values;
  PetscInt     first;

  PetscFunctionBeginUser;
  PetscCall(DMCreateGlobalVector(space->dm, &rows));
  PetscCall(VecGetOwnershipRange(rows, &first, NULL));
  PetscCall(VecGetArrayWrite(rows, &values));
  for (PetscInt i = 0; i < space->owned_size; i++) values[i] = first + i;
  PetscCall(VecRestoreArrayWrite(rows, &values));
  PetscCall(VecSet(space->local_out, -1));
  PetscCall(DMGlobalToLocal(space->dm, rows, INSERT_VALUES, space->local_out));
  PetscCall(VecDestroy(&rows));
  PetscFunctionReturn(0);
}

static PetscErrorCode matrix_set_pattern(const Action *action, Mat matrix) {
  const Space       *space = action->to;
  const PetscScalar *global;
  CeedSize           count;
  CeedInt           *local_rows, *local_columns;
  PetscInt          *rows, *columns;

  PetscFunctionBeginUser;
  CeedTry(CeedOperatorLinearAssembleSymbolic(action->forward, &count, &local_rows, &local_columns));
  PetscCall(space_find_rows(space));
  PetscCall(PetscMalloc2(count, &rows, count, &columns));
  PetscCall(VecGetArrayRead(space->local_out, &global));
  for (CeedSize i = 0; i < count; i++) {
    rows[i]    = (PetscInt)global[local_rows[i]];
    columns[i] = (PetscInt)global[local_columns[i]];
    if (rows[i] < 0 || columns[i] < 0) rows[i] = columns[i] = -1;
  }
  PetscCall(VecRestoreArrayRead(space->local_out, &global));
  free(local_rows);
  free(local_columns);
  PetscCall(MatSetPreallocationCOO(matrix, count, rows, columns));
  PetscCall(PetscFree2(rows, columns));
  PetscFunctionReturn(0);
}

// The first modes are the translations. Mode dim + k turns axis k towards the next one.
static PetscErrorCode space_create_rigid_mode(const Space *space, const PetscReal *positions, PetscInt mode, Vec *global) {
  const Mesh    *mesh = space->field->mesh;
  const PetscInt dim = mesh->dim, a = mode % dim, b = (a + 1) % dim;
  PetscScalar   *values;

  PetscFunctionBeginUser;
  PetscCall(VecZeroEntries(space->local_out));
  PetscCall(VecGetArray(space->local_out, &values));
  for (PetscInt node = 0; node < space->local_size / dim; node++) {
    const PetscReal *x = positions + (size_t)node * 3;

    values[node * dim + a] = mode < dim ? 1 : (mesh->centre[b] - x[b]) / mesh->size;
    values[node * dim + b] = mode < dim ? 0 : (x[a] - mesh->centre[a]) / mesh->size;
  }
  PetscCall(VecRestoreArray(space->local_out, &values));
  PetscCall(DMCreateGlobalVector(space->dm, global));
  PetscCall(DMLocalToGlobal(space->dm, space->local_out, INSERT_VALUES, *global));
  PetscFunctionReturn(0);
}

// PETSc wants the modes orthonormal. With few free nodes some depend on the others, and are dropped.
static PetscErrorCode matrix_set_rigid_modes(const Space *space, Mat matrix) {
  const PetscInt dim = space->field->mesh->dim;
  Vec            modes[6];
  PetscInt       count = 0;
  MatNullSpace   span;
  PetscReal     *positions;

  PetscFunctionBeginUser;
  PetscCall(space_find_positions(space, &positions));
  for (PetscInt mode = 0; mode < dim * (dim + 1) / 2; mode++) {
    PetscScalar overlap;
    PetscReal   norm;

    PetscCall(space_create_rigid_mode(space, positions, mode, &modes[count]));
    for (PetscInt i = 0; i < count; i++) {
      PetscCall(VecDot(modes[count], modes[i], &overlap));
      PetscCall(VecAXPY(modes[count], -overlap, modes[i]));
    }
    PetscCall(VecNorm(modes[count], NORM_2, &norm));
    if (norm > 1e-8)
      PetscCall(VecScale(modes[count++], 1 / norm));
    else
      PetscCall(VecDestroy(&modes[count]));
  }
  PetscCall(PetscFree(positions));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, modes, &span));
  if (count > 0) PetscCall(MatSetNearNullSpace(matrix, span));
  PetscCall(MatNullSpaceDestroy(&span));
  for (PetscInt i = 0; i < count; i++) PetscCall(VecDestroy(&modes[i]));
  PetscFunctionReturn(0);
}

PetscErrorCode matrix_create_assembled(const Action *action, Mat *matrix) {
  const Space *space = action->to;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, matrix));
  PetscCall(MatSetSizes(*matrix, space->owned_size, space->owned_size, space->global_size, space->global_size));
  PetscCall(MatSetBlockSize(*matrix, space->block_size));
  PetscCall(MatSetType(*matrix, space->field->mesh->mat_type));
  PetscCall(MatSetFromOptions(*matrix));
  PetscCall(matrix_set_pattern(action, *matrix));
  PetscCall(MatSetOption(*matrix, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(MatSetOption(*matrix, MAT_SYMMETRY_ETERNAL, PETSC_TRUE));
  if (space->field->num_comp > 1) PetscCall(matrix_set_rigid_modes(space, *matrix));
  PetscFunctionReturn(0);
}

PetscErrorCode matrix_assemble(const Action *action, Mat matrix) {
  const Field      *field = action->to->field;
  const CeedScalar *values;
  CeedVector        entries;
  CeedSize          count;
  PetscBool         is_on_device;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, &is_on_device, "seqaijcusparse", "mpiaijcusparse", "seqaijhipsparse",
                                      "mpiaijhipsparse", ""));
  CeedTry(CeedOperatorLinearAssembleGetNumEntries(action->forward, &count));
  CeedTry(CeedVectorCreate(field->ceed, count, &entries));
  CeedTry(CeedOperatorLinearAssemble(action->forward, entries));
  CeedTry(CeedVectorGetArrayRead(entries, is_on_device ? field->mem_type : CEED_MEM_HOST, &values));
  PetscCall(MatSetValuesCOO(matrix, values, INSERT_VALUES));
  CeedTry(CeedVectorRestoreArrayRead(entries, &values));
  CeedTry(CeedVectorDestroy(&entries));
  PetscFunctionReturn(0);
}
