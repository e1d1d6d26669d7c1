// The formulas of the solvers. A formula is one sweep over some arrays, with a little arithmetic at each entry. It is written once, for
// hosts and devices.
#pragma once

#define SF_FORMULA_ARRAYS  8
#define SF_FORMULA_NUMBERS 4
#define SF_FORMULA_SIZES   2
#define SF_FORMULA_HELD    2

// Each formula is of one of these kinds:
//   PLAIN    its function's result is unused
//   SUMMING  its function's results are added up
//   ROWWISE  arrays 0 to 2 are the row starts, columns and values of a sparse matrix, and the function is given the product of one row
//            with array 3. On a device, sizes[0] threads share a row: a power of two, up to 32
#define SF_FORMULAS(PLAIN, SUMMING, ROWWISE) \
  SUMMING(add_up)                            \
  SUMMING(dot)                               \
  SUMMING(magnitude)                         \
  PLAIN(combine)                             \
  PLAIN(narrow)                              \
  PLAIN(set_at)                              \
  PLAIN(copy_at)                             \
  PLAIN(noise)                               \
  PLAIN(noise_at)                            \
  SUMMING(divide)                            \
  SUMMING(eliminate)                         \
  SUMMING(orthogonalize)                     \
  PLAIN(cg_advance)                          \
  PLAIN(minres_advance)                      \
  SUMMING(invert)                            \
  SUMMING(invert_blocks)                     \
  PLAIN(enter)                               \
  SUMMING(leave)                             \
  SUMMING(measure)                           \
  PLAIN(smooth_first)                        \
  PLAIN(smooth_next)                         \
  PLAIN(smooth_lightly)                      \
  PLAIN(smooth_enter)                        \
  SUMMING(smooth_leave)                      \
  PLAIN(smooth_first_blocks)                 \
  PLAIN(smooth_next_blocks)                  \
  ROWWISE(smooth_rows)                       \
  ROWWISE(multiply)                          \
  ROWWISE(multiply_add)

// Where the smoothing formulas have their arrays, after those of a matrix and its factor.
enum { SF_OLD_STEP = 3, SF_STEP, SF_SOLUTION, SF_DEFECT, SF_INVERSE };
// Those that enter or leave the cycle have no matrix, and have the caller's b and x, of CeedScalar, there.
enum { SF_OUTER_LOAD, SF_OUTER_SOLUTION };

#define SF_MAX_BLOCK_SIZE 8  // of a point block, which is inverted in a thread's own memory
