/// @file
/// Creates the fields and QFunctions that several operators have alike.
#include "examples/petsc-solve/integral.h"

PetscErrorCode point_data_create(Ceed ceed, CeedInt num_elements, CeedBasis basis, CeedInt size, PointData *data) {
  CeedInt num_points;

  PetscFunctionBeginUser;
  data->size = size;
  CeedTry(CeedBasisGetNumQuadraturePoints(basis, &num_points));
  CeedTry(CeedElemRestrictionCreateStrided(ceed, num_elements, num_points, size, (CeedSize)num_elements * num_points * size,
                                           CEED_STRIDES_BACKEND, &data->restriction));
  CeedTry(CeedElemRestrictionCreateVector(data->restriction, &data->vector, NULL));
  PetscFunctionReturn(0);
}

PetscErrorCode point_data_destroy(PointData *data) {
  PetscFunctionBeginUser;
  CeedTry(CeedElemRestrictionDestroy(&data->restriction));
  CeedTry(CeedVectorDestroy(&data->vector));
  PetscFunctionReturn(0);
}

PetscErrorCode positions_create(Ceed ceed, CeedInt num_elements, CeedInt num_nodes, CeedElemRestriction *restriction, CeedVector *x) {
  const CeedInt strides[3] = {3, 1, 3 * num_nodes};

  PetscFunctionBeginUser;
  CeedTry(CeedElemRestrictionCreateStrided(ceed, num_elements, num_nodes, 3, (CeedSize)num_elements * strides[2], strides, restriction));
  CeedTry(CeedElemRestrictionCreateVector(*restriction, x, NULL));
  PetscFunctionReturn(0);
}

PetscErrorCode operator_set_constants(Ceed ceed, CeedOperator op, CeedBasis basis, CeedInt size, CeedVector constants) {
  const CeedInt       strides[3] = {0, 1, size};
  CeedInt             num_points;
  CeedSize            length;
  CeedElemRestriction restriction;

  PetscFunctionBeginUser;
  CeedTry(CeedBasisGetNumQuadraturePoints(basis, &num_points));
  CeedTry(CeedVectorGetLength(constants, &length));
  CeedTry(CeedElemRestrictionCreateStrided(ceed, (CeedInt)(length / size), num_points, size, length, strides, &restriction));
  CeedTry(CeedOperatorSetField(op, "constants", restriction, CEED_BASIS_NONE, constants));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  PetscFunctionReturn(0);
}

PetscErrorCode operator_create_sum(Ceed ceed, CeedOperator first, CeedOperator second, CeedOperator *sum) {
  PetscFunctionBeginUser;
  CeedTry(CeedOperatorCreateComposite(ceed, sum));
  CeedTry(CeedOperatorCompositeAddSub(*sum, first));
  CeedTry(CeedOperatorCompositeAddSub(*sum, second));
  PetscFunctionReturn(0);
}

PetscErrorCode qfunction_create(Ceed ceed, const Model *model, CeedQFunctionUser function, const char *source, CeedQFunction *qfunction) {
  Model                copy = *model;
  CeedQFunctionContext context;

  PetscFunctionBeginUser;
  CeedTry(CeedQFunctionContextCreate(ceed, &context));
  CeedTry(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof copy, &copy));
  CeedTry(CeedQFunctionCreateInterior(ceed, 1, function, source, qfunction));
  CeedTry(CeedQFunctionSetContext(*qfunction, context));
  CeedTry(CeedQFunctionSetContextWritable(*qfunction, false));
  CeedTry(CeedQFunctionContextDestroy(&context));
  PetscFunctionReturn(0);
}

PetscErrorCode integrand_create(Ceed ceed, const Model *model, CeedQFunctionUser function, const char *source, CeedQFunction *qfunction) {
  PetscFunctionBeginUser;
  PetscCall(qfunction_create(ceed, model, function, source, qfunction));
  CeedTry(CeedQFunctionAddInput(*qfunction, "dx", 3 * model->dim, CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddInput(*qfunction, "weight", 1, CEED_EVAL_WEIGHT));
  CeedTry(CeedQFunctionAddInput(*qfunction, "x", 3, CEED_EVAL_INTERP));
  CeedTry(CeedQFunctionAddInput(*qfunction, "constants", CELL_SIZE, CEED_EVAL_NONE));
  PetscFunctionReturn(0);
}

PetscErrorCode integral_create(const Field *field, CeedVector cell_constants, CeedQFunction qfunction, CeedBasis shape, CeedOperator *op) {
  const Mesh         *mesh = field->mesh;
  CeedElemRestriction restriction;
  CeedVector          x;

  PetscFunctionBeginUser;
  PetscCall(positions_create(field->ceed, mesh->num_cells, mesh->shape.num_nodes, &restriction, &x));
  CeedTry(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, mesh->coordinates));
  CeedTry(CeedOperatorCreate(field->ceed, qfunction, NULL, NULL, op));
  CeedTry(CeedOperatorSetField(*op, "dx", restriction, shape, x));
  CeedTry(CeedOperatorSetField(*op, "weight", CEED_ELEMRESTRICTION_NONE, shape, CEED_VECTOR_NONE));
  CeedTry(CeedOperatorSetField(*op, "x", restriction, shape, x));
  PetscCall(operator_set_constants(field->ceed, *op, shape, CELL_SIZE, cell_constants));
  CeedTry(CeedVectorDestroy(&x));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  CeedTry(CeedBasisDestroy(&shape));
  CeedTry(CeedQFunctionDestroy(&qfunction));
  PetscFunctionReturn(0);
}
