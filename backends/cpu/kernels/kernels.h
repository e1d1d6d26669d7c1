// The steps that a fused route is made of, and the table of kernels that run them on one instruction set.
//
// A batch holds one element in each SIMD lane. Its workspace is an array of packs, each with one scalar for every lane. Every
// position and stride in a step counts packs. The scalars of workspaces, vectors and tables have the size that `Kernels` gives.
#pragma once

#include <ceed/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "interface/plan/compact.h"

enum { CACHE_LINE = 64, PAGE_BYTES = 4096, MAX_RUN = 4, MAX_PANEL_ROWS = 12, MAX_SPLIT_POINTS = 10, MAX_EXTRA_POINTS = 2 };

typedef uint16_t LaneMask;

// A list of cache lines to prefetch. Positions count POSITION_BYTES, which an address can scale for free. A burst of BURST_LINES may read
// past the list's end.
enum { POSITION_BYTES = 8, BURST_LINES = 4 };

typedef struct Fetch Fetch;
struct Fetch {
  uintptr_t       base;
  const uint32_t *positions, *end;
  const Fetch    *next;  // never NULL
};

// Spreads the prefetching for later batches evenly over this one, since the processor stalls once a few lines are on their way. A kernel
// takes WORK_COST off `wait` for each unit of work, about two cycles. When that runs out it makes a burst, and waits for `interval`.
enum { WORK_COST = 1 << 4 };

typedef struct {
  const Fetch    *fetch;
  const uint32_t *position;
  int64_t         wait, interval;
} Prefetching;

typedef struct {
  void              *work;
  const void *const *in;
  void *const       *out;
  const bool        *stores;  // for each output: nothing else reaches its entries, and they hold rubbish
  CeedSize           index;   // of the batch
  int                count;   // of real elements; the other lanes repeat the last one
  bool               is_atomic;
  Prefetching        prefetching;
  // Where two threads' parts meet: a mask for each run that the batch scatters, in order, of the lanes that go to `ghosts` instead.
  const LaneMask *masks;
  void           *ghosts;
  int (*function)(void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);
  void              *context;
  const CeedScalar **qfunction_in;  // room for the QFunction's arguments
  CeedScalar       **qfunction_out;
  int                status;  // of the QFunction's last call
} Batch;

// Consecutive values that were set aside, and the entries of an output that they belong to.
typedef struct {
  CeedSize entry;
  uint64_t value : 48, vector : 8, length : 8;
} GhostRun;

// Up to MAX_RUN entries of an element that are consecutive in the L-vector, in every element.
typedef struct {
  CeedSize shift;  // from the position in `column` to the first entry
  int      column, length, packs[MAX_RUN];
} Run;

// A gather or scatter. The longest runs come first, so that a short one can read what a long one has just stored.
typedef struct {
  const Run     *runs;
  const CeedInt *table;  // L positions, [batch][column][lane]; NULL if the position is element * elem_stride
  CeedSize       elem_stride;
  CeedSize       reach;            // with a table, a bound on the entries
  int            counts[MAX_RUN];  // of the runs of length 1, 2, ..
  int            num_runs, num_columns, vector;
} Move;

// A gather or scatter of `count` evenly spaced stripes of consecutive entries, which follow each other in the workspace.
typedef struct {
  CeedSize shift, stripe_stride, elem_stride;
  int      count, length, vector, at;
} Stripes;

typedef struct {
  int row, column;
} Term;

// out = T in or T^T in along the nodes, for `count` columns. The terms are T's diagonal, then its other entries that any element uses.
typedef struct {
  const Term   *terms;
  const int8_t *factors;  // [batch][term][lane]
  int           num_terms, num_nodes, count, in, out, node_stride, column_stride;
  bool          transposes;
} Orienting;

// A matrix in panels of at most MAX_PANEL_ROWS rows, each stored by columns.
typedef struct {
  const void *panels;
  int         rows, columns;
  bool        pairs_rows;  // a product with one line loads two rows' entries at once
} Matrix;

// The height of the next panel, when this many rows are left. The kernels take rows in pairs.
static inline int panel_rows(int left) {
  if (left <= MAX_PANEL_ROWS) return left;
  // Full panels first, and then two of about the same height.
  return left > 2 * MAX_PANEL_ROWS ? MAX_PANEL_ROWS : (left + 3) / 4 * 2;
}

// The first pack of a set of lines, and the strides along a line and between lines.
typedef struct {
  int at, along, inner, outer;
} Lines;

// Multiplies each of `inner` times `outer` lines by a matrix.
typedef struct {
  Matrix matrix;
  Lines  in, out;
  int    inner, outer;
  bool   adds;
} Product;

// Tensor contractions by the even-odd split, for `count` components or planes. A table has a row for each of the first half of the
// matrix's rows: the even part, and then the odd part. Towards the nodes the tables are those of the transposes.
typedef struct {
  const void *interp, *grad;  // `grad` is the derivative at the points
  int         count, nodes, scratch, values, slopes;
  int         comp_stride;                 // of `values` and `slopes`; in a plane's derivatives, from d/dx to d/dy
  int         values_plane, slopes_plane;  // strides in the third direction
  bool        has_slopes, adds;
} Split;

typedef struct {
  int in, out, count;
} Sum;

// out[c * length + i] = in[c * in_stride + i * in_step] * factors[c * factors_stride + i], for `count` values of c. `in_step` is 0 or 1,
// and `out` may be `in`.
typedef struct {
  const void *factors;  // NULL for ones, with an `in_step` of 0
  int         in, out, count, length, in_stride, in_step, factors_stride;
} Scaling;

// Writes [component][length] packs for the points from `first` on, of the components of stored data that are a number times a pattern.
typedef struct {
  const CompactForm   *form;
  const CompactArrays *arrays;  // whose corrections are in the order [batch][point][lane] of batches with `scan_lanes`
  CeedInt              num_elem;
  int                  num_comp, num_points, first, length, at, scan_lanes;
} Expand;

// Subtracts the first of `length` packs from them all, `count` times over.
typedef struct {
  int at, count, length;
} Shift;

typedef struct {
  int  at, size;
  bool is_uniform;  // an input that is the same at all the points of an element
} Argument;

// The QFunction on a slab. If it is in a higher precision than the packs, the step converts `call_points` points at a time, at `staging`.
typedef struct {
  const Argument *arguments;  // inputs, then outputs
  int             num_inputs, num_outputs, slab_points, call_points, staging;
  bool            converts, follows_call;
} Call;

typedef struct Step Step;
typedef void        Kernel(const Step *step, Batch *batch);

struct Step {
  Kernel *kernel;
  union {
    Move      move;
    Stripes   stripes;
    Orienting orienting;
    Product   product;
    Split     split;
    Sum       sum;
    Scaling   scale;
    Expand    expand;
    Shift     shift;
    Call      call;
  };
};

// Pairs are indexed by direction: to the points, then to the nodes.
typedef struct {
  Kernel *planes[2];  // nodes <-> values in two directions
  Kernel *cubes[2];   // nodes <-> values in three, with the slopes in the third if `has_slopes`
} InterpKernels;

typedef struct {
  Kernel *planes[2];   // values <-> slopes in the first two directions
  Kernel *columns[2];  // values -> slopes in the third, or values += its transpose
} GradKernels;

typedef struct Kernels Kernels;

struct Kernels {
  const char        *name;
  int                lanes, scalar_bytes;
  const Kernels     *single;   // the same instruction set on floats, if CeedScalar is wider
  const char *const *options;  // that make a compiler use these instructions; they end with NULL
  Kernel            *move[2], *stripes[2], *orienting, *product, *sum, *scale, *expand, *shift, *call;
  // Adds the ghosts' values to the outputs.
  void (*add_ghosts)(const GhostRun *ghosts, CeedSize count, const void *values, void *const *out);
  // By points, and by points less nodes. Entries without a kernel are NULL.
  InterpKernels interp[MAX_SPLIT_POINTS + 1][MAX_EXTRA_POINTS + 1];
  GradKernels   grad[MAX_SPLIT_POINTS + 1];
};

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels;                       // the last two on x86-64 only
extern const Kernels baseline_single_kernels, avx2_single_kernels, avx512_single_kernels;  // in double-precision builds only
