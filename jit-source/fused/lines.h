// Lines of an element, in registers. Every size is a literal after inlining, so the loops unroll.
#pragma once

#include "types.h"

// Sums start from -0, the one number whose addition a compiler may drop.
SF_INLINE void sf_clear(int count, sf_real *line) {
  SF_FOR (i, count) line[i] = -(sf_real)0;
}

SF_INLINE void sf_copy(int count, const sf_real *from, sf_real *to) {
  SF_FOR (i, count) to[i] = from[i];
}

SF_INLINE void sf_add(int count, const sf_real *line, sf_real *sum) {
  SF_FOR (i, count) sum[i] += line[i];
}

SF_INLINE void sf_load(const SF_SHARED sf_real *from, int stride, int count, sf_real *line) {
  SF_FOR (i, count) line[i] = from[i * stride];
}

SF_INLINE void sf_store(SF_SHARED sf_real *to, int stride, int count, const sf_real *line) {
  SF_FOR (i, count) to[i * stride] = line[i];
}

// Leaves the sums of mirrored entries in the first half and their differences in the second. Between two butterflies, a table with
// mirror symmetry is half zeros.
SF_INLINE void sf_butterfly(int count, sf_real *line) {
  SF_FOR (i, count / 2) {
    const sf_real near = line[i], far = line[count - 1 - i];

    line[i]             = near + far;
    line[count - 1 - i] = near - far;
  }
}

// A few entries of out = M in, from entry `group * SF_DENSE_ROWS` on, for a table in global memory that is packed by groups.
SF_INLINE void sf_dense_multiply(const SF_GLOBAL sf_real *table, int group, int num_out, int num_in, const SF_SHARED sf_real *in,
                                 SF_SHARED sf_real *out) {
  sf_real sums[SF_DENSE_ROWS];

  table += group * num_in * SF_DENSE_ROWS;
  sf_clear(SF_DENSE_ROWS, sums);
  SF_LOOP (chunk, num_in / 4) {
    SF_FOR (i, 4)
      SF_FOR (r, SF_DENSE_ROWS) sums[r] += table[(4 * chunk + i) * SF_DENSE_ROWS + r] * in[4 * chunk + i];
  }
  SF_FOR (i, num_in % 4)
    SF_FOR (r, SF_DENSE_ROWS) sums[r] += table[(num_in - 1 - i) * SF_DENSE_ROWS + r] * in[num_in - 1 - i];
  SF_FOR (r, SF_DENSE_ROWS) {
    if (group * SF_DENSE_ROWS + r < num_out) out[group * SF_DENSE_ROWS + r] = sums[r];
  }
}
