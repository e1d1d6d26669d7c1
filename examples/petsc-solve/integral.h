/// @file
/// The parts that the operators on cells and on faces are put together from.
#ifndef PETSC_SOLVE_INTEGRAL_H
#define PETSC_SOLVE_INTEGRAL_H

#include "examples/petsc-solve/qfunctions.h"
#include "examples/petsc-solve/space.h"

/// Values at the quadrature points, in the layout that the resource likes best.
typedef struct {
  CeedInt             size;
  CeedElemRestriction restriction;
  CeedVector          vector;
} PointData;

PetscErrorCode point_data_create(Ceed ceed, CeedInt num_elements, CeedBasis basis, CeedInt size, PointData *data);
PetscErrorCode point_data_destroy(PointData *data);

/// Creates a vector for positions, [element][node][3], and its restriction.
PetscErrorCode positions_create(Ceed ceed, CeedInt num_elements, CeedInt num_nodes, CeedElemRestriction *restriction, CeedVector *x);
/// Sets the field "constants", so that every point of an element reads that element's `size` values.
PetscErrorCode operator_set_constants(Ceed ceed, CeedOperator op, CeedBasis basis, CeedInt size, CeedVector constants);
/// Creates the sum of two operators.
PetscErrorCode operator_create_sum(Ceed ceed, CeedOperator first, CeedOperator second, CeedOperator *sum);

/// Creates a QFunction that has a copy of `model` for its context.
PetscErrorCode qfunction_create(Ceed ceed, const Model *model, CeedQFunctionUser function, const char *source, CeedQFunction *qfunction);
/// The same for a function of qfunctions.h, with the inputs that they share.
PetscErrorCode integrand_create(Ceed ceed, const Model *model, CeedQFunctionUser function, const char *source, CeedQFunction *qfunction);
/// Creates an operator on the cells with those inputs set. Takes over `qfunction`, and `shape`, the basis of the cells' positions.
PetscErrorCode integral_create(const Field *field, CeedVector cell_constants, CeedQFunction qfunction, CeedBasis shape, CeedOperator *op);

#endif
