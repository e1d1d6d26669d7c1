/// @file
/// The operators of the conditions on faces: fluxes, tractions, convection and pressure.
#include "examples/petsc-solve/physics.h"

static PetscErrorCode face_integrand_create(const Physics *physics, const Faces *faces, CeedQFunctionUser function, const char *source,
                                            CeedQFunction *qfunction) {
  PetscFunctionBeginUser;
  PetscCall(qfunction_create(physics->field.ceed, &physics->model, function, source, qfunction));
  PetscCall(faces_add_inputs(faces, *qfunction));
  CeedTry(CeedQFunctionAddOutput(*qfunction, "v", physics->model.num_comp, CEED_EVAL_INTERP));
  PetscFunctionReturn(0);
}

// Creates an operator with the shared inputs and "v" set, and the active input too if it is named. Takes over `qfunction`.
static PetscErrorCode face_integral_create(const Faces *faces, const Space *space, CeedQFunction qfunction, const char *input,
                                           CeedOperator *op) {
  const char *const names[] = {"v", input};

  PetscFunctionBeginUser;
  CeedTry(CeedOperatorCreate(faces->field->ceed, qfunction, NULL, NULL, op));
  PetscCall(faces_set_inputs(faces, *op));
  PetscCall(faces_set_active(faces, space, *op, names, input ? 2 : 1));
  CeedTry(CeedQFunctionDestroy(&qfunction));
  PetscFunctionReturn(0);
}

static PetscErrorCode loads_add_faces(Physics *physics, const Faces *faces) {
  CeedQFunction qfunction;
  CeedOperator  op;

  PetscFunctionBeginUser;
  if (!faces->field) PetscFunctionReturn(0);
  PetscCall(face_integrand_create(physics, faces, FaceLoad, FaceLoad_loc, &qfunction));
  PetscCall(face_integral_create(faces, &physics->space, qfunction, NULL, &op));
  PetscCall(space_apply_add(op, &physics->space, NULL, physics->local_load));
  CeedTry(CeedOperatorDestroy(&op));
  PetscFunctionReturn(0);
}

static PetscErrorCode pressure_create_tangent(Physics *physics, const Faces *faces) {
  static const char *const names[]  = {"v", "du"};
  const CeedInt            dim      = physics->model.dim;
  Follower                *follower = &physics->follower;
  CeedQFunction            qfunction;

  PetscFunctionBeginUser;
  PetscCall(qfunction_create(physics->field.ceed, &physics->model, PressureTangent, PressureTangent_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "du", dim * (dim - 1), CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddInput(qfunction, "state", PRESSURE_STATE_SIZE, CEED_EVAL_NONE));
  CeedTry(CeedQFunctionAddOutput(qfunction, "v", dim, CEED_EVAL_INTERP));
  CeedTry(CeedOperatorCreate(physics->field.ceed, qfunction, NULL, NULL, &follower->tangent));
  PetscCall(faces_set_active(faces, &physics->space, follower->tangent, names, 2));
  CeedTry(CeedOperatorSetField(follower->tangent, "state", follower->state.restriction, CEED_BASIS_NONE, follower->state.vector));
  CeedTry(CeedQFunctionDestroy(&qfunction));
  PetscFunctionReturn(0);
}

// In a linear problem the pressure is one more load, on the faces at rest.
static PetscErrorCode loads_add_pressure(Physics *physics, const Faces *faces) {
  const CeedInt dim      = physics->model.dim;
  Follower     *follower = &physics->follower;
  CeedQFunction qfunction;

  PetscFunctionBeginUser;
  if (!faces->field) PetscFunctionReturn(0);
  PetscCall(faces_create_data(faces, PRESSURE_STATE_SIZE, &follower->state));
  PetscCall(face_integrand_create(physics, faces, Pressure, Pressure_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "du", dim * (dim - 1), CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddOutput(qfunction, "state", PRESSURE_STATE_SIZE, CEED_EVAL_NONE));
  PetscCall(face_integral_create(faces, &physics->space, qfunction, "du", &follower->force));
  CeedTry(CeedOperatorSetField(follower->force, "state", follower->state.restriction, CEED_BASIS_NONE, follower->state.vector));
  if (physics->model.is_nonlinear) {
    PetscCall(pressure_create_tangent(physics, faces));
  } else {
    PetscCall(VecZeroEntries(physics->space.local_in));
    PetscCall(space_apply_add(follower->force, &physics->space, physics->space.local_in, physics->local_load));
    CeedTry(CeedOperatorDestroy(&follower->force));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode loads_create(Physics *physics) {
  const Settings *settings  = physics->settings;
  const PetscInt  exactness = physics->exactness + 2;  // as for the loads on cells
  Faces           flux, pressure;

  PetscFunctionBeginUser;
  PetscCall(faces_create(&physics->field, &settings->flux, FACES_FLUX, exactness, &flux));
  PetscCall(faces_create(&physics->field, &settings->pressure, FACES_PRESSURE, exactness, &pressure));
  PetscCall(faces_create(&physics->field, &settings->convection, FACES_CONVECTION, exactness, &physics->convection));
  PetscCall(loads_add_faces(physics, &flux));
  PetscCall(loads_add_faces(physics, &physics->convection));
  PetscCall(loads_add_pressure(physics, &pressure));
  PetscCall(faces_destroy(&flux));
  PetscCall(faces_destroy(&pressure));
  PetscFunctionReturn(0);
}

PetscErrorCode loads_destroy(Physics *physics) {
  PetscFunctionBeginUser;
  PetscCall(faces_destroy(&physics->convection));
  CeedTry(CeedOperatorDestroy(&physics->follower.force));
  CeedTry(CeedOperatorDestroy(&physics->follower.tangent));
  PetscCall(point_data_destroy(&physics->follower.state));
  PetscFunctionReturn(0);
}

PetscErrorCode loads_add_convection(const Physics *physics, const Space *space, CeedOperator on_cells, CeedOperator *whole) {
  CeedQFunction qfunction;
  CeedOperator  on_faces;

  PetscFunctionBeginUser;
  *whole = NULL;
  if (!physics->convection.field) {
    CeedTry(CeedOperatorReferenceCopy(on_cells, whole));
    PetscFunctionReturn(0);
  }
  PetscCall(face_integrand_create(physics, &physics->convection, Convection, Convection_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "u", 1, CEED_EVAL_INTERP));
  PetscCall(face_integral_create(&physics->convection, space, qfunction, "u", &on_faces));
  PetscCall(operator_create_sum(physics->field.ceed, on_cells, on_faces, whole));
  CeedTry(CeedOperatorDestroy(&on_faces));
  PetscFunctionReturn(0);
}
