/// @file
/// Rewrites a Gmsh file in the one form that every PETSc reads rightly.
///
/// PETSc takes the elementary tags of format 2 for groups, loses entities that a group holds with a minus sign, trusts every count, and
/// stops at a byte-order mark, a comment or a parametric node. It also reads binary data several times as fast as text.
#ifndef PETSC_SOLVE_GMSH_H
#define PETSC_SOLVE_GMSH_H

#include <stdio.h>

#include "examples/petsc-solve/scanner.h"
#include "examples/petsc-solve/settings.h"

typedef struct {
  int  dim, tag;
  char name[MAX_NAME];
} GroupName;

typedef struct {
  int        count;
  GroupName *items;  ///< from malloc
} GroupNames;

/// Writes the mesh at `path` to `out` in binary format 2.2, with each element once and its physical groups for its tags. Adds their names
/// to `names`. `fault` is left empty, or completes "the mesh PATH ...".
void gmsh_rewrite(const char *path, bool is_periodic, FILE *out, GroupNames *names, char fault[FAULT_SIZE]);

#endif
