/// @file
/// The coordinates of a mesh's cells, and operators that read them.
#ifndef SOLVE_GEOMETRY_H
#define SOLVE_GEOMETRY_H

#include "examples/solve/pending.h"
#include "examples/solve/space.h"

/// Each cell has nodes of its own, so the resource can compute them all, and the host need not number them.
typedef struct {
  Ceed                ceed;
  Mesh                mesh;
  CeedInt             degree;
  CeedElemRestriction restriction;
  CeedVector          coordinates;
  CeedOperator       *pending;  ///< where the operators wait that compute these, and whatever follows from them
} Geometry;

/// The geometry for a solution of this degree.
Geometry geometry_create(Ceed ceed, Mesh mesh, CeedInt solution_degree, CeedOperator *pending);
void     geometry_destroy(Geometry *geometry);

/// Creates an operator with the fields "dx" and "weights" set, and "x" if it is wanted. Takes over `qfunction`.
CeedOperator geometry_create_operator(const Geometry *geometry, CeedQFunction qfunction, CeedInt num_points_1d, CeedQuadMode rule,
                                      bool has_x);
/// Creates a restriction and a vector for `size` values at each point of each cell, in the layout that the resource likes best.
void geometry_create_storage(const Geometry *geometry, CeedInt num_points_1d, CeedInt size, CeedElemRestriction *restriction,
                             CeedVector *vector);

/// Creates a QFunction whose context is a copy of `data`, which it only reads.
CeedQFunction qfunction_create(Ceed ceed, CeedQFunctionUser function, const char *source, void *data, size_t size);

#endif
