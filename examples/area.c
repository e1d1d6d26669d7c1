/// @file
/// A first program: the area of the ring between the radii 1 and 2, on curved cells. Usage: area [RESOURCE]
///
/// An operator has three kinds of part. A restriction gathers each cell's nodes from a vector. A basis evaluates at the cell's
/// quadrature points. A QFunction computes at each point. Its results go back through a basis and a restriction, transposed.
///
/// By default an error prints its message and ends the program, so no call here is checked.
#include "area.h"

#include <ceed.h>
#include <math.h>

// Where the compiler ran, from which the QFunction's source is named. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

enum {
  CELLS  = 12,              // side by side around the ring
  DEGREE = 4,               // of the polynomials that give a cell its shape
  P      = DEGREE + 1,      // nodes along each direction of a cell
  Q      = DEGREE + 1,      // quadrature points along each direction
  SPOKES = CELLS * DEGREE,  // rows of P nodes from the inside out; neighbouring cells share one
  NODES  = SPOKES * P,
};

// The mesh is the caller's business. This one is a list of coordinates, all x and then all y, and each cell's node numbers.
static void ring_build(CeedScalar coordinates[2 * NODES], CeedInt cell_nodes[CELLS * P * P]) {
  const CeedScalar pi = acos(-1.);
  CeedScalar       lobatto[P];

  // A Lagrange basis has its nodes at the Lobatto points of [-1, 1].
  CeedLobattoQuadrature(P, lobatto, NULL);
  for (CeedInt cell = 0; cell < CELLS; cell++) {
    for (CeedInt j = 0; j < P; j++) {
      for (CeedInt i = 0; i < P; i++) {
        const CeedInt    node   = (cell * DEGREE + j) % SPOKES * P + i;
        const CeedScalar radius = 1.5 + lobatto[i] / 2, angle = 2 * pi * (cell + 0.5 + lobatto[j] / 2) / CELLS;

        cell_nodes[(cell * P + j) * P + i] = node;  // the first direction runs fastest
        coordinates[node]                  = radius * cos(angle);
        coordinates[NODES + node]          = radius * sin(angle);
      }
    }
  }
}

int main(int argc, char **argv) {
  CeedScalar coordinates[2 * NODES];
  CeedInt    cell_nodes[CELLS * P * P];

  ring_build(coordinates, cell_nodes);

  // 1. The resource says where the work runs. Nothing below depends on it.
  Ceed ceed;
  CeedInit(argc > 1 ? argv[1] : "/cpu/self", &ceed);
  CeedAddJitSourceRoot(ceed, SOURCE_ROOT);

  // 2. Vectors move between the host and the device as needed.
  CeedVector x, node_areas;
  CeedVectorCreate(ceed, 2 * (CeedSize)NODES, &x);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, coordinates);
  CeedVectorCreate(ceed, NODES, &node_areas);

  // 3. Restrictions: one for the coordinates, whose 2 components lie NODES apart, and one for a scalar.
  CeedElemRestriction x_restriction, restriction;
  CeedElemRestrictionCreate(ceed, CELLS, P * P, 2, NODES, 2 * (CeedSize)NODES, CEED_MEM_HOST, CEED_COPY_VALUES, cell_nodes, &x_restriction);
  CeedElemRestrictionCreate(ceed, CELLS, P * P, 1, 1, NODES, CEED_MEM_HOST, CEED_COPY_VALUES, cell_nodes, &restriction);

  // 4. Bases in 2 dimensions, from P x P nodes to Q x Q Gauss points, with 2 components and with 1.
  CeedBasis x_basis, basis;
  CeedBasisCreateTensorH1Lagrange(ceed, 2, 2, P, Q, CEED_GAUSS, &x_basis);
  CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, P, Q, CEED_GAUSS, &basis);

  // 5. The QFunction: the compiled function, where its source is, and its fields in the order of in[] and out[].
  CeedQFunction qfunction;
  CeedQFunctionCreateInterior(ceed, 1, Area, Area_loc, &qfunction);
  CeedQFunctionAddInput(qfunction, "dx", 2 * 2, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qfunction, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qfunction, "share", 1, CEED_EVAL_INTERP);

  // 6. The operator gives each field a restriction, a basis and a vector. The active vectors are those passed to Apply.
  CeedOperator op;
  CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op);
  CeedOperatorSetField(op, "dx", x_restriction, x_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, x_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(op, "share", restriction, basis, CEED_VECTOR_ACTIVE);

  // 7. Applying it integrates each node's basis function. Those functions add up to 1, so their integrals add up to the area.
  const CeedScalar *values;
  CeedScalar        area = 0;
  CeedOperatorApply(op, x, node_areas, CEED_REQUEST_IMMEDIATE);
  CeedVectorGetArrayRead(node_areas, CEED_MEM_HOST, &values);
  for (CeedInt node = 0; node < NODES; node++) area += values[node];
  CeedVectorRestoreArrayRead(node_areas, &values);
  printf("area: %.12f\nerror: %.1e\n", area, fabs(area - 3 * acos(-1.)));

  // 8. Objects count their references, so any order will do.
  CeedOperatorDestroy(&op);
  CeedQFunctionDestroy(&qfunction);
  CeedBasisDestroy(&x_basis);
  CeedBasisDestroy(&basis);
  CeedElemRestrictionDestroy(&x_restriction);
  CeedElemRestrictionDestroy(&restriction);
  CeedVectorDestroy(&x);
  CeedVectorDestroy(&node_areas);
  CeedDestroy(&ceed);
  return 0;
}
