/// @file
/// Computes the coordinates of the cells from the lattice of their vertices.
#include "examples/solve/geometry.h"

#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

CeedQFunction qfunction_create(Ceed ceed, CeedQFunctionUser function, const char *source, void *data, size_t size) {
  CeedQFunctionContext context;
  CeedQFunction        qfunction;

  CeedQFunctionContextCreate(ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, size, data);
  CeedQFunctionCreateInterior(ceed, 1, function, source, &qfunction);
  CeedQFunctionSetContext(qfunction, context);
  CeedQFunctionSetContextWritable(qfunction, false);
  CeedQFunctionContextDestroy(&context);
  return qfunction;
}

void geometry_create_storage(const Geometry *geometry, CeedInt num_points_1d, CeedInt size, CeedElemRestriction *restriction,
                             CeedVector *vector) {
  const CeedInt num_cells = mesh_count_cells(geometry->mesh), num_points = CeedIntPow(num_points_1d, geometry->mesh.dim);

  CeedElemRestrictionCreateStrided(geometry->ceed, num_cells, num_points, size, (CeedSize)num_cells * num_points * size,
                                   CEED_STRIDES_BACKEND, restriction);
  CeedElemRestrictionCreateVector(*restriction, vector, NULL);
}

// The positions of the nodes in the unit cube, as a vector of the space, which has a component for each direction.
static CeedVector positions_create(const Space *space) {
  CeedScalar *positions = allocate(space->length, sizeof *positions);
  CeedVector  vector;

  SHARED_LOOP(space->length)
  for (CeedSize node = 0; node < space->num_nodes; node++) {
    CeedScalar t[3];

    space_locate_in_cube(space, node, t);
    for (CeedInt d = 0; d < space->num_comp; d++) positions[node * space->num_comp + d] = t[d];
  }
  CeedVectorCreate(space->ceed, space->length, &vector);
  CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_OWN_POINTER, positions);
  return vector;
}

// Cells of degree 2 hold the curved block exactly, and cells of degree 1 hold Kershaw's mesh.
Geometry geometry_create(Ceed ceed, Mesh mesh, CeedInt solution_degree, CeedOperator *pending) {
  Geometry      geometry  = {.ceed = ceed, .mesh = mesh, .degree = solution_degree > 1 && mesh.kershaw == 0 ? 2 : 1, .pending = pending};
  Space         vertices  = space_create(ceed, mesh, 1, mesh.dim);
  CeedBasis     basis     = space_create_basis(&vertices, geometry.degree + 1, CEED_GAUSS_LOBATTO);
  CeedVector    positions = positions_create(&vertices);
  CubeMap       map       = {mesh.kershaw, mesh.dim};
  CeedQFunction qfunction = qfunction_create(ceed, Place, Place_loc, &map, sizeof map);
  CeedOperator  op;

  geometry_create_storage(&geometry, geometry.degree + 1, mesh.dim, &geometry.restriction, &geometry.coordinates);
  CeedQFunctionAddInput(qfunction, "t", mesh.dim, CEED_EVAL_INTERP);
  CeedQFunctionAddOutput(qfunction, "x", mesh.dim, CEED_EVAL_NONE);
  CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, "t", vertices.restriction, basis, positions);
  CeedOperatorSetField(op, "x", geometry.restriction, CEED_BASIS_NONE, geometry.coordinates);
  pending_add(pending, op);
  CeedQFunctionDestroy(&qfunction);
  CeedVectorDestroy(&positions);
  CeedBasisDestroy(&basis);
  space_destroy(&vertices);
  return geometry;
}

void geometry_destroy(Geometry *geometry) {
  CeedElemRestrictionDestroy(&geometry->restriction);
  CeedVectorDestroy(&geometry->coordinates);
}

CeedOperator geometry_create_operator(const Geometry *geometry, CeedQFunction qfunction, CeedInt num_points_1d, CeedQuadMode rule,
                                      bool has_x) {
  const CeedInt dim = geometry->mesh.dim;
  CeedBasis     basis;
  CeedOperator  op;

  CeedBasisCreateTensorH1Lagrange(geometry->ceed, dim, dim, geometry->degree + 1, num_points_1d, rule, &basis);
  CeedOperatorCreate(geometry->ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, "dx", geometry->restriction, basis, geometry->coordinates);
  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE);
  if (has_x) CeedOperatorSetField(op, "x", geometry->restriction, basis, geometry->coordinates);
  CeedQFunctionDestroy(&qfunction);
  CeedBasisDestroy(&basis);
  return op;
}
