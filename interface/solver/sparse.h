// Sparse matrices in compressed rows, on the host and in the backend's memory.
#pragma once

#include <sumfact-solvers.h>

#include "interface/solver/arrays.h"

// Zeroed, it is absent. A row has each column at most once.
typedef struct {
  CeedInt     num_rows, num_columns;
  CeedInt    *starts, *columns;
  CeedScalar *values;
  struct {
    CeedInt *starts, *columns;
    void    *values;
  } arrays;  // in the backend's memory, after sparse_upload
} Sparse;

static inline bool sparse_exists(const Sparse *sparse) { return sparse->starts; }

// A matrix that one of the functions here has failed to create must be released too.
void sparse_release(Ceed ceed, Sparse *sparse);

// Checks a caller's matrix, which the errors call `name`.
int sparse_check(Ceed ceed, const SumfactSparseMatrix *matrix, CeedSize num_rows, CeedSize num_columns, const char *name);
// Copies a checked matrix or its transpose. Entries are left out of the rows and columns of the copy that the optional flags mark.
int sparse_import(Ceed ceed, const SumfactSparseMatrix *matrix, bool is_transposed, const bool *drops_row, const bool *drops_column,
                  Sparse *sparse);
// Assembles a square operator. `drops` marks both rows and columns, whose diagonal entries may be kept all the same.
int sparse_assemble(Ceed ceed, CeedOperator op, const bool *drops, bool keeps_diagonal, Sparse *sparse);

// Creates minus the inverse of a small square matrix, which is full. Rows with no positive diagonal entry are left out. If the rest is
// singular, the result is still definite, and inverts all but a few directions.
int sparse_invert_negated(Ceed ceed, const Sparse *sparse, Sparse *inverse);

CeedScalar sparse_diagonal_entry(const Sparse *sparse, CeedInt row);
// Sets a vector to the diagonal.
int sparse_diagonal(const Sparse *sparse, CeedVector diagonal);

// Puts the matrix in the backend's memory, in this precision, unless it is there.
int  sparse_upload(Ceed ceed, Sparse *sparse, bool is_single);
void sparse_unload(Ceed ceed, Sparse *sparse);
// Makes a formula rowwise over an uploaded matrix, with the factor `x`.
void sparse_bind(const Sparse *sparse, const void *x, Formula *formula);
