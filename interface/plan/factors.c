// Finds the tensor factors of a dense basis.
//
// A node's values are a product of one profile in each direction. Nodes with the same profile in a direction share that index of the grid,
// which places every node. Each row of a block is then one product of 1D tables, and the lines through its largest entry give them. These
// steps only guess: the last one compares the product with every entry.
#include "interface/plan/factors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interface/basis/basis.h"

// The error allowed in an entry, relative to the largest of its kind. Tables that come from inverting a Vandermonde matrix need tens.
#define ROUNDING (128 * CEED_EPSILON)
// Profiles that are closer than this count as one. It lies far from both rounding and the gap between two shape functions.
#define SAME_PROFILE sqrt(CEED_EPSILON)

// A function of the points in one direction, whose largest value is 1.
typedef struct {
  double values[FACTORS_MAX_SIZE];
  double centre;  // of its squares, by which the nodes are put in order
} Profile;

// The largest of a node's values.
typedef struct {
  double value;
  int    row, point;
} Peak;

typedef struct {
  const BasisTables *basis;
  int                point_strides[3];
  Peak              *peaks;  // for each node
  TensorFactors     *factors;
  int               *nodes;  // what the blocks have not taken yet
  CeedScalar        *scales;
} Search;

static const CeedScalar *row_entries(const BasisTables *basis, int row) {
  const size_t size = (size_t)basis->num_points * basis->num_nodes;
  return row < basis->interp_rows ? basis->interp + row * size : basis->deriv + (row - basis->interp_rows) * size;
}

static double entry_read(const Search *search, int row, int point, int node) {
  return row_entries(search->basis, row)[(size_t)point * search->basis->num_nodes + node];
}

// The position in a grid that has index `to` in one direction, and is otherwise `position`.
static int position_move(int position, int stride, int size, int to) { return position + (to - position / stride % size) * stride; }

static int point_move(const Search *search, int point, int d, int to) {
  return position_move(point, search->point_strides[d], search->factors->num_points_1d, to);
}

static int block_stride(const FactorBlock *block, int d) { return (d > 0 ? block->sizes[0] : 1) * (d > 1 ? block->sizes[1] : 1); }
static int block_index(const FactorBlock *block, int position, int d) { return position / block_stride(block, d) % block->sizes[d]; }

// False if a node has no values, or ones that are not finite.
static bool peaks_find(const Search *search) {
  const BasisTables *basis = search->basis;
  for (int row = 0; row < basis->interp_rows; row++) {
    for (int point = 0; point < basis->num_points; point++) {
      for (int node = 0; node < basis->num_nodes; node++) {
        const double value = entry_read(search, row, point, node);
        if (!isfinite(value)) return false;
        if (fabs(value) > fabs(search->peaks[node].value)) search->peaks[node] = (Peak){value, row, point};
      }
    }
  }
  for (int node = 0; node < basis->num_nodes; node++) {
    if (search->peaks[node].value == 0) return false;
  }
  return true;
}

static Profile profile_read(const Search *search, int node, int d) {
  const Peak peak    = search->peaks[node];
  Profile    profile = {0};
  double     squares = 0;
  for (int q = 0; q < search->factors->num_points_1d; q++) {
    const double value = entry_read(search, peak.row, point_move(search, peak.point, d, q), node) / peak.value;
    profile.values[q]  = value;
    profile.centre += q * value * value;
    squares += value * value;
  }
  profile.centre /= squares;
  return profile;
}

// The index of the profile in the list that is this one or its negative; `count` if there is none.
static int profile_index(const Profile *list, int count, const Profile *profile) {
  for (int i = 0; i < count; i++) {
    double difference = 0, sum = 0;
    for (int q = 0; q < FACTORS_MAX_SIZE; q++) {
      difference += fabs(list[i].values[q] - profile->values[q]);
      sum += fabs(list[i].values[q] + profile->values[q]);
    }
    if (fmin(difference, sum) < SAME_PROFILE) return i;
  }
  return count;
}

static int profiles_compare(const void *a, const void *b) {
  const double difference = ((const Profile *)a)->centre - ((const Profile *)b)->centre;
  return (difference > 0) - (difference < 0);
}

// Lists the distinct profiles of a row's nodes from left to right, which keeps a symmetric table symmetric. Returns 0 if they are too many.
static int profiles_list(const Search *search, int row, int d, Profile list[FACTORS_MAX_SIZE]) {
  int count = 0;
  for (int node = 0; node < search->basis->num_nodes; node++) {
    if (search->peaks[node].row != row) continue;
    const Profile profile = profile_read(search, node, d);
    if (profile_index(list, count, &profile) < count) continue;
    if (count == FACTORS_MAX_SIZE) return 0;
    list[count++] = profile;
  }
  qsort(list, count, sizeof *list, profiles_compare);
  return count;
}

// Puts the block's nodes on a grid, each with the scale that makes it the product of its profiles. False unless they fill the grid.
static bool block_place(const Search *search, int row, FactorBlock *block) {
  const int dim = search->basis->dim;
  Profile   profiles[3][FACTORS_MAX_SIZE];
  for (int d = 0; d < 3; d++) block->sizes[d] = d < dim ? profiles_list(search, row, d, profiles[d]) : 1;
  if (block->sizes[0] * block->sizes[1] * block->sizes[2] != block->num_nodes) return false;

  for (int node = 0; node < search->basis->num_nodes; node++) {
    const Peak peak = search->peaks[node];
    if (peak.row != row) continue;
    int    position = 0;
    double scale    = peak.value;
    for (int d = 0; d < dim; d++) {
      const Profile profile = profile_read(search, node, d);
      const int     index   = profile_index(profiles[d], block->sizes[d], &profile);
      position += index * block_stride(block, d);
      scale /= profiles[d][index].values[peak.point / search->point_strides[d] % search->factors->num_points_1d];
    }
    if (search->scales[position] != 0) return false;
    search->nodes[position]  = node;
    search->scales[position] = (CeedScalar)scale;
  }
  return true;
}

// If the sizes of the scales are themselves a product over the directions, leaves them to the tables and keeps the signs alone.
static bool scales_reduce(const FactorBlock *block, CeedScalar *scales) {
  for (int i = 0; i < block->num_nodes; i++) {
    double product = scales[0];
    for (int d = 0; d < 3; d++) product *= (double)scales[block_index(block, i, d) * block_stride(block, d)] / scales[0];
    if (fabs(fabs(product / scales[i]) - 1) > ROUNDING / 2) return false;
  }
  for (int i = 0; i < block->num_nodes; i++) scales[i] = scales[i] < 0 ? -1 : 1;
  return true;
}

static double block_read(const Search *search, const FactorBlock *block, int row, int point, int position) {
  return entry_read(search, row, point, block->nodes[position]) / block->scales[position];
}

// The largest entry of a block in a row, without the scales.
typedef struct {
  double value;
  int    point, position;
} Pivot;

static Pivot pivot_find(const Search *search, const FactorBlock *block, int row) {
  Pivot pivot = {0};
  for (int point = 0; point < search->basis->num_points; point++) {
    for (int position = 0; position < block->num_nodes; position++) {
      const double value = block_read(search, block, row, point, position);
      if (isgreater(fabs(value), fabs(pivot.value))) pivot = (Pivot){value, point, position};
    }
  }
  return pivot;
}

static bool entries_match(const CeedScalar *a, int step, const CeedScalar *b, int count, int sign) {
  for (ptrdiff_t i = 0; i < count; i++) {
    if (!islessequal(fabs(a[i * step] - sign * b[i]), ROUNDING / 4)) return false;
  }
  return true;
}

// Sets the parity, and makes it exact.
static void table_symmetrise(FactorTable *table, int count) {
  CeedScalar *entries = table->entries;
  for (int sign = -1; sign <= 1; sign += 2) {
    if (entries_match(entries + count - 1, -1, entries, count, sign)) table->parity = sign;
  }
  for (int i = 0, opposite = count - 1; table->parity && i <= opposite; i++, opposite--) {
    entries[i]        = (entries[i] + table->parity * entries[opposite]) / 2;
    entries[opposite] = table->parity * entries[i];
  }
}

// Gives a row its table in one direction: the entries through the pivot, or an earlier table that equals them but for the sign.
static void table_take(const Search *search, FactorBlock *block, int row, Pivot pivot, int d) {
  TensorFactors *factors = search->factors;
  FactorTable    table   = {.num_nodes = block->sizes[d]};
  const int      count   = factors->num_points_1d * table.num_nodes;
  for (int i = 0; i < count; i++) {
    const int point    = point_move(search, pivot.point, d, i / table.num_nodes);
    const int position = position_move(pivot.position, block_stride(block, d), table.num_nodes, i % table.num_nodes);
    table.entries[i]   = (CeedScalar)(block_read(search, block, row, point, position) / pivot.value);
  }
  for (int index = 0; index < factors->num_tables; index++) {
    const FactorTable *earlier = &factors->tables[index];
    for (int sign = -1; sign <= 1 && earlier->num_nodes == table.num_nodes; sign += 2) {
      if (!entries_match(earlier->entries, 1, table.entries, count, sign)) continue;
      block->rows[row].tables[d] = index;
      block->rows[row].coefficient *= sign;
      return;
    }
  }
  table_symmetrise(&table, count);
  block->rows[row].tables[d]             = factors->num_tables;
  factors->tables[factors->num_tables++] = table;
}

static bool row_is_reproduced(const Search *search, const FactorBlock *block, int row, double tolerance) {
  static const CeedScalar ones[FACTORS_MAX_SIZE] = {1};  // only the first counts, unless the coefficient is 0
  const FactorRow        *product                = &block->rows[row];
  for (int point = 0; point < search->basis->num_points; point++) {
    const CeedScalar *lines[3] = {ones, ones, ones};
    for (int d = 0; d < search->basis->dim && product->coefficient != 0; d++) {
      const int q = point / search->point_strides[d] % search->factors->num_points_1d;
      lines[d]    = search->factors->tables[product->tables[d]].entries + q * block->sizes[d];
    }
    for (int line = 0, position = 0; position < block->num_nodes; line++) {
      const double across = (double)product->coefficient * lines[1][line % block->sizes[1]] * lines[2][line / block->sizes[1]];
      for (int i = 0; i < block->sizes[0]; i++, position++) {
        if (!islessequal(fabs(block_read(search, block, row, point, position) - across * lines[0][i]), tolerance)) return false;
      }
    }
  }
  return true;
}

// Factors the rows of the values, or those of the derivative, which share one measure of rounding.
static bool rows_factor(const Search *search, FactorBlock *block, int first, int count) {
  Pivot  pivots[FACTORS_MAX_ROWS];
  double tolerance = 0;
  for (int row = first; row < first + count; row++) {
    pivots[row] = pivot_find(search, block, row);
    tolerance   = fmax(tolerance, ROUNDING * fabs(pivots[row].value));
  }
  if (!isfinite(tolerance)) return false;
  for (int row = first; row < first + count; row++) {
    if (fabs(pivots[row].value) > tolerance) {
      block->rows[row].coefficient = (CeedScalar)pivots[row].value;
      for (int d = 0; d < search->basis->dim; d++) table_take(search, block, row, pivots[row], d);
    }
    if (!row_is_reproduced(search, block, row, tolerance)) return false;
  }
  return true;
}

static bool blocks_find(Search *search) {
  const BasisTables *basis   = search->basis;
  TensorFactors     *factors = search->factors;
  factors->has_unit_scales   = true;
  for (int row = 0; row < basis->interp_rows; row++) {
    FactorBlock block = {.nodes = search->nodes, .scales = search->scales};
    for (int node = 0; node < basis->num_nodes; node++) block.num_nodes += search->peaks[node].row == row;
    if (!block.num_nodes) continue;
    if (!block_place(search, row, &block)) return false;
    factors->has_unit_scales &= scales_reduce(&block, search->scales);
    if (!rows_factor(search, &block, 0, basis->interp_rows)) return false;
    if (!rows_factor(search, &block, basis->interp_rows, basis->deriv_rows)) return false;
    factors->blocks[factors->num_blocks++] = block;
    search->nodes += block.num_nodes;
    search->scales += block.num_nodes;
  }
  return true;
}

// The points in each direction, or 0 if they cannot form a grid that is worth factoring.
static int points_per_direction(const BasisTables *basis) {
  if (basis->is_tensor || basis->dim < 2) return 0;
  for (int count = 2; count <= FACTORS_MAX_SIZE; count++) {
    if (CeedIntPow(count, basis->dim) == basis->num_points) return count;
  }
  return 0;
}

// The factors, their tables, the scales and the nodes share one allocation.
static int search_start(Ceed ceed, int num_points_1d, Search *search) {
  const size_t num_nodes = search->basis->num_nodes;
  const size_t bytes = sizeof(TensorFactors) + FACTORS_MAX_TABLES * sizeof(FactorTable) + num_nodes * (sizeof(CeedScalar) + sizeof(int));
  CeedCall(host_allocate(ceed, bytes, 1, &search->factors));
  search->factors->num_points_1d = num_points_1d;
  search->scales                 = (CeedScalar *)(search->factors->tables + FACTORS_MAX_TABLES);
  search->nodes                  = (int *)(search->scales + num_nodes);
  for (int d = 0; d < 3; d++) search->point_strides[d] = CeedIntPow(num_points_1d, d);
  return ALLOCATE(ceed, num_nodes, &search->peaks);
}

int factors_find(CeedBasis basis) {
  const int num_points_1d = points_per_direction(&basis->tables);
  if (basis->has_sought_factors || !num_points_1d) return CEED_ERROR_SUCCESS;

  Search    search = {.basis = &basis->tables};
  const int error  = search_start(basis->object.ceed, num_points_1d, &search);
  if (!error && peaks_find(&search) && blocks_find(&search))
    basis->tables.factors = search.factors;
  else
    free(search.factors);
  free(search.peaks);
  basis->has_sought_factors = !error;
  return error;
}
