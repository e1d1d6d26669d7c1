// The compact form of stored data. On straight cells, most components are one number of the element times one pattern over the points.
// A route can then read that number in place of a value at every point.
#pragma once

#include "interface/backend.h"

enum { COMPACT_MAX_COMP = 64 };

// What a component is at point q of element e.
typedef enum {
  STORED_WHOLE,    // whatever the vector holds
  STORED_ZERO,     // 0
  STORED_BY_CELL,  // cells[row * num_elem + e] * patterns[pattern * num_points + q], where pattern 0 is all ones
} StoredKind;

typedef struct {
  uint8_t kind, row, pattern;
  uint8_t is_inexact;  // on the host: the product needs its correction
} StoredComponent;

// All zeros for a group that is not compact.
typedef struct {
  int             num_whole, num_by_cell;
  int             is_compact;  // an int, so that forms have no padding and compare as bytes
  StoredComponent components[COMPACT_MAX_COMP];
} CompactForm;

// In the backend's memory. They hold CeedScalar in a single-precision plan too. A route reads their addresses at each run.
//
// A device takes the product as it is. The host gives the vector's own value, bit for bit: `corrections` has, for each row, a signed byte
// for each value, which is what its bits are above the product's. A row takes compact_row_bytes, in an order that is the backend's own.
typedef struct {
  CeedScalar *cells, *patterns;
  int8_t     *corrections;
} CompactArrays;

static inline size_t compact_row_bytes(CeedInt num_elem, CeedInt num_points) { return ((size_t)num_elem + 15) / 16 * 16 * num_points; }

// How far the values of a component are from their compact form.
typedef enum { MISFIT_NONE, MISFIT_ROUNDING, MISFIT_TOO_LARGE } Misfit;

// What a device allows of a value's error, in units of its own rounding. The sums that make stored data lose about a fifth of this.
enum { COMPACT_ROUNDINGS = 256 };

// For Backend.scan_cells: one component, with value (e, q) at values[e * elem_stride + q * point_stride].
struct CellScan {
  const CeedScalar *values;
  CeedSize          elem_stride, point_stride;
  CeedInt           num_elem, num_points;
  const CeedScalar *pattern;  // all zeros for STORED_ZERO, which has no `cells`
  CeedInt           pivot;    // a point where the pattern is 1, whose value is the cell's number
  CeedScalar       *cells;
  int8_t           *corrections;
  unsigned         *misfit;  // raised to the Misfit. A device never reports MISFIT_ROUNDING, and zeros of either sign are equal
};

// Whether an input group is stored data that the backend could read compactly, and enough of it to repay a second kernel.
bool compact_is_possible(const Plan *plan, int group);
// Finds the compact form of such a group, and sets it in the plan with its arrays, unless it would save little. `values` are the
// vector's, in CeedScalar. This waits for the device, and takes about the time of one apply.
int compact_find(Plan *plan, int group, const CeedScalar *values);
// Makes the group whole again, if it is compact.
void compact_release(Plan *plan, int group);
// What the compact groups save of `bytes_per_apply`.
CeedSize compact_saved_bytes(const Plan *plan);
