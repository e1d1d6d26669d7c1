// Building sparse matrices, and handing them to the backend.
#include "interface/solver/sparse.h"

#include <math.h>
#include <stdlib.h>

// On a device, up to this many threads share a row, and each takes about this many entries.
enum { MAX_TEAM = 32, ENTRIES_PER_MEMBER = 4 };

// Entries in any order. Those in the same place add up.
typedef struct {
  CeedInt           num_rows, num_columns;
  CeedSize          count;
  const CeedInt    *rows, *columns;
  const CeedScalar *values;
  const bool       *drops_row, *drops_column;  // optional flags: the entries there are left out
  bool              keeps_diagonal;            // in spite of them
} Triplets;

static bool triplet_is_kept(const Triplets *triplets, CeedSize k) {
  if (triplets->keeps_diagonal && triplets->rows[k] == triplets->columns[k]) return true;
  if (triplets->drops_row && triplets->drops_row[triplets->rows[k]]) return false;
  if (triplets->drops_column && triplets->drops_column[triplets->columns[k]]) return false;
  return triplets->values[k] != 0;
}

// Sorts the entries by row. Until the end, starts[i + 1] is where the next entry of row i goes.
static int rows_gather(Ceed ceed, const Triplets *triplets, Sparse *sparse) {
  CeedCall(ALLOCATE(ceed, (size_t)triplets->num_rows + 2, &sparse->starts));
  CeedInt *starts = sparse->starts;

  for (CeedSize k = 0; k < triplets->count; k++) starts[(CeedSize)triplets->rows[k] + 2] += triplet_is_kept(triplets, k);
  for (CeedSize i = 0; i < triplets->num_rows; i++) starts[i + 2] += starts[i + 1];
  CeedCall(ALLOCATE(ceed, starts[(CeedSize)triplets->num_rows + 1], &sparse->columns));
  CeedCall(ALLOCATE(ceed, starts[(CeedSize)triplets->num_rows + 1], &sparse->values));
  for (CeedSize k = 0; k < triplets->count; k++) {
    if (!triplet_is_kept(triplets, k)) continue;
    const CeedInt place = starts[triplets->rows[k] + 1]++;

    sparse->columns[place] = triplets->columns[k];
    sparse->values[place]  = triplets->values[k];
  }
  return CEED_ERROR_SUCCESS;
}

// Adds up the entries of a row that have the same column.
static int rows_merge(Ceed ceed, Sparse *sparse) {
  CeedInt *ends;  // by column: the place after its latest entry
  CeedInt  next = 0, k = 0;

  CeedCall(ALLOCATE(ceed, sparse->num_columns, &ends));
  for (CeedInt i = 0; i < sparse->num_rows; i++) {
    for (; k < sparse->starts[i + 1]; k++) {
      const CeedInt column = sparse->columns[k];

      if (ends[column] > sparse->starts[i]) {
        sparse->values[ends[column] - 1] += sparse->values[k];
      } else {
        sparse->columns[next] = column;
        sparse->values[next]  = sparse->values[k];
        ends[column]          = ++next;
      }
    }
    sparse->starts[i + 1] = next;
  }
  free(ends);
  return CEED_ERROR_SUCCESS;
}

static int sparse_create(Ceed ceed, const Triplets *triplets, Sparse *sparse) {
  sparse->num_rows    = triplets->num_rows;
  sparse->num_columns = triplets->num_columns;
  CeedCall(rows_gather(ceed, triplets, sparse));
  return rows_merge(ceed, sparse);
}

void sparse_release(Ceed ceed, Sparse *sparse) {
  sparse_unload(ceed, sparse);
  free(sparse->starts);
  free(sparse->columns);
  free(sparse->values);
  *sparse = (Sparse){0};
}

int sparse_check(Ceed ceed, const SumfactSparseMatrix *matrix, CeedSize num_rows, CeedSize num_columns, const char *name) {
  const CeedInt *starts = matrix->row_starts;

  CeedCheck(num_rows >= 0 && matrix->num_rows == num_rows && matrix->num_columns == num_columns, ceed, CEED_ERROR_DIMENSION,
            "The %s is %d by %d, but must be %td by %td", name, matrix->num_rows, matrix->num_columns, num_rows, num_columns);
  CeedCheck(starts && starts[0] == 0, ceed, CEED_ERROR_MINOR, "The row starts of the %s must exist, and begin with 0", name);
  for (CeedInt i = 0; i < num_rows; i++) {
    CeedCheck(starts[i] <= starts[i + 1], ceed, CEED_ERROR_MINOR, "Row %d of the %s starts at %d, but ends at %d", i, name, starts[i],
              starts[i + 1]);
  }
  CeedCheck(!starts[num_rows] || (matrix->columns && matrix->values), ceed, CEED_ERROR_MINOR,
            "The %s has %d entries, but its columns or values are NULL", name, starts[num_rows]);
  for (CeedInt k = 0; k < starts[num_rows]; k++) {
    CeedCheck(matrix->columns[k] >= 0 && matrix->columns[k] < num_columns, ceed, CEED_ERROR_DIMENSION,
              "Entry %d of the %s is in column %d, but there are %td", k, name, matrix->columns[k], num_columns);
    CeedCheck(isfinite(matrix->values[k]), ceed, CEED_ERROR_MINOR, "Entry %d of the %s is %g", k, name, (double)matrix->values[k]);
  }
  return CEED_ERROR_SUCCESS;
}

int sparse_import(Ceed ceed, const SumfactSparseMatrix *matrix, bool is_transposed, const bool *drops_row, const bool *drops_column,
                  Sparse *sparse) {
  const CeedInt count = matrix->row_starts[matrix->num_rows];
  CeedInt      *rows;

  CeedCall(ALLOCATE(ceed, count, &rows));
  for (CeedInt i = 0; i < matrix->num_rows; i++) {
    for (CeedInt k = matrix->row_starts[i]; k < matrix->row_starts[i + 1]; k++) rows[k] = i;
  }
  const Triplets straight = {matrix->num_rows, matrix->num_columns, count,        rows, matrix->columns,
                             matrix->values,   drops_row,           drops_column, false};
  const Triplets swapped  = {matrix->num_columns, matrix->num_rows, count, matrix->columns, rows, matrix->values,
                             drops_row,           drops_column,     false};
  const int      error    = sparse_create(ceed, is_transposed ? &swapped : &straight, sparse);

  free(rows);
  return error;
}

int sparse_assemble(Ceed ceed, CeedOperator op, const bool *drops, bool keeps_diagonal, Sparse *sparse) {
  Triplets   triplets = {.drops_row = drops, .drops_column = drops, .keeps_diagonal = keeps_diagonal};
  CeedInt   *rows, *columns;
  CeedVector values = NULL;
  CeedSize   length;

  CeedCall(CeedOperatorGetActiveVectorLengths(op, &length, NULL));
  CeedCall(CeedOperatorLinearAssembleGetNumEntries(op, &triplets.count));
  CeedCheck(length < INT32_MAX && triplets.count <= INT32_MAX, ceed, CEED_ERROR_DIMENSION,
            "A sparse matrix cannot have %td rows and %td entries", length, triplets.count);
  CeedCall(CeedOperatorLinearAssembleSymbolic(op, &triplets.count, &rows, &columns));
  triplets.num_rows    = (CeedInt)length;
  triplets.num_columns = (CeedInt)length;
  triplets.rows        = rows;
  triplets.columns     = columns;
  int error            = CeedVectorCreate(ceed, triplets.count, &values);

  if (!error) error = CeedOperatorLinearAssemble(op, values);
  if (!error) error = CeedVectorGetArrayRead(values, CEED_MEM_HOST, &triplets.values);
  if (!error) {
    error = sparse_create(ceed, &triplets, sparse);
    CeedVectorRestoreArrayRead(values, &triplets.values);
  }
  object_destroy(&values);
  free(rows);
  free(columns);
  return error;
}

CeedScalar sparse_diagonal_entry(const Sparse *sparse, CeedInt row) {
  for (CeedInt k = sparse->starts[row]; k < sparse->starts[row + 1]; k++) {
    if (sparse->columns[k] == row) return sparse->values[k];
  }
  return 0;
}

int sparse_diagonal(const Sparse *sparse, CeedVector diagonal) {
  CeedScalar *entries;

  CeedCall(CeedVectorGetArrayWrite(diagonal, CEED_MEM_HOST, &entries));
  for (CeedInt i = 0; i < sparse->num_rows; i++) entries[i] = sparse_diagonal_entry(sparse, i);
  return CeedVectorRestoreArray(diagonal, &entries);
}

static int values_upload_narrowed(Ceed ceed, Sparse *sparse, CeedInt count) {
  float *narrowed;

  CeedCall(ALLOCATE(ceed, count, &narrowed));
  for (CeedInt k = 0; k < count; k++) narrowed[k] = (float)sparse->values[k];
  const int error = array_upload(ceed, narrowed, count, sizeof *narrowed, &sparse->arrays.values);

  free(narrowed);
  return error;
}

int sparse_upload(Ceed ceed, Sparse *sparse, bool is_single) {
  const CeedInt count = sparse->starts[sparse->num_rows];

  if (sparse->arrays.values) return CEED_ERROR_SUCCESS;
  CeedCall(array_upload(ceed, sparse->starts, (CeedSize)sparse->num_rows + 1, sizeof(CeedInt), &sparse->arrays.starts));
  CeedCall(array_upload(ceed, sparse->columns, count, sizeof(CeedInt), &sparse->arrays.columns));
  if (is_single) return values_upload_narrowed(ceed, sparse, count);
  return array_upload(ceed, sparse->values, count, sizeof(CeedScalar), &sparse->arrays.values);
}

void sparse_unload(Ceed ceed, Sparse *sparse) {
  array_release(ceed, &sparse->arrays.starts);
  array_release(ceed, &sparse->arrays.columns);
  array_release(ceed, &sparse->arrays.values);
}

void sparse_bind(const Sparse *sparse, const void *x, Formula *formula) {
  const CeedSize count = sparse->starts[sparse->num_rows];
  CeedSize       team  = 1;

  while (team < MAX_TEAM && team * ENTRIES_PER_MEMBER * sparse->num_rows < count) team *= 2;
  formula->count     = sparse->num_rows;
  formula->sizes[0]  = team;
  formula->arrays[0] = sparse->arrays.starts;
  formula->arrays[1] = sparse->arrays.columns;
  formula->arrays[2] = sparse->arrays.values;
  formula->arrays[3] = x;
}
