/// @file
/// PETSc's Lagrange elements and quadrature rules, as the library's bases.
#ifndef PETSC_SOLVE_ELEMENT_H
#define PETSC_SOLVE_ELEMENT_H

#include <petscdmplex.h>
#include <petscfe.h>

#include "examples/petsc-solve/errors.h"

/// A scalar element. The nodes of a segment, quadrilateral or hexahedron are in the library's order, x fastest.
typedef struct {
  PetscFE    fe;
  PetscInt   dim, degree, num_nodes;
  PetscBool  is_simplex;
  PetscInt  *closure_index;  ///< each node's place in PETSc's order
  PetscInt  *lattice;        ///< [node][3]: its position, counted in nodes from the first corner
  PetscReal *points;         ///< [node][dim]: its position in the reference cell
} Element;

/// An element's functions at some points, laid out for CeedBasisCreateH1.
typedef struct {
  PetscInt    dim, num_points, num_nodes;
  CeedScalar *values;     ///< [point][node]
  CeedScalar *gradients;  ///< [direction][point][node]
} Table;

PetscErrorCode element_create(DMPolytopeType cell_type, PetscInt degree, Element *element);
PetscErrorCode element_destroy(Element *element);
/// Creates a basis on the rule that integrates polynomials of degree `exactness`.
PetscErrorCode element_create_basis(const Element *element, Ceed ceed, PetscInt num_comp, PetscInt exactness, CeedBasis *basis);
/// Creates a basis whose points are the nodes of `at`.
PetscErrorCode element_create_nodal_basis(const Element *element, Ceed ceed, PetscInt num_comp, const Element *at, CeedBasis *basis);
/// Returns the node at a lattice position, or -1 if that is outside the cell.
PetscInt element_find_node(const Element *element, const PetscInt at[3]);

PetscErrorCode rule_create(PetscInt dim, PetscBool is_simplex, PetscInt exactness, PetscQuadrature *rule);

/// `points` is [point][dim].
PetscErrorCode table_create(const Element *element, PetscInt num_points, const PetscReal *points, Table *table);
PetscErrorCode table_destroy(Table *table);
/// Evaluates the position (`direction` -1) or a tangent at a point, from a cell's coordinates as [node][3].
void table_evaluate(const Table *table, PetscInt point, PetscInt direction, const CeedScalar *coordinates, PetscReal result[3]);

#endif
