/// @file
/// A continuous finite-element space, as PETSc's vectors and the library's restriction.
#ifndef PETSC_SOLVE_SPACE_H
#define PETSC_SOLVE_SPACE_H

#include "examples/petsc-solve/mesh.h"

/// What the spaces of all degrees have in common.
typedef struct {
  Ceed        ceed;
  const Mesh *mesh;
  CeedMemType mem_type;  ///< where PETSc's vectors are lent to the library

  PetscInt  num_comp;
  PetscInt *fixed_by[3];  ///< for each component and point, the Dirichlet assignment that fixes it, or -1
} Field;

/// A local vector has all the unknowns of this rank's cells, components interleaved. A global one has the free unknowns, each once.
typedef struct {
  const Field        *field;
  Element             element;
  DM                  dm;
  PetscInt            local_size, owned_size, global_size;
  PetscInt            block_size;  ///< the number of components, unless some node is only partly fixed
  CeedInt            *offsets;     ///< [cell][node]: the node's first unknown in a local vector
  CeedElemRestriction restriction;
  Vec                 local_in, local_out;  ///< work vectors; `local_in` stays zero at the fixed unknowns
  CeedVector          ceed_in, ceed_out;    ///< have no storage of their own
} Space;

PetscErrorCode space_create(const Field *field, PetscInt degree, Space *space);
PetscErrorCode space_destroy(Space *space);
/// Gives the positions of the nodes of a local vector, [node][3], in a new array.
PetscErrorCode space_find_positions(const Space *space, PetscReal **positions);

/// Lends a local vector's array to `borrower`, with no copy, and takes it back.
PetscErrorCode space_lend(const Space *space, Vec local, CeedVector borrower);
PetscErrorCode space_reclaim(const Space *space, Vec local, CeedVector borrower);

/// Sets `global` to the sum over ranks of `space->local_out`.
PetscErrorCode space_gather(const Space *space, Vec global);
/// Sets `global` to `op` applied to `local`, a vector of `from`.
PetscErrorCode space_apply(CeedOperator op, const Space *from, Vec local, const Space *to, Vec global);
/// Adds `op` applied to `in`, which is NULL if it has no active input, to `out`. Both are local vectors, and not `local_out`.
PetscErrorCode space_apply_add(CeedOperator op, const Space *space, Vec in, Vec out);
/// Replaces `width` values at each node of a local vector by their sums over the ranks that have the node.
PetscErrorCode space_sum_over_ranks(const Space *space, PetscInt width, PetscScalar *values);

#endif
