// The formulas of vector arithmetic and of the Krylov methods. Each comment lists the arrays, in order, and then says what is computed.
#pragma once

// x, of CeedScalar: sums x.
SF_SUMMING(add_up) { return SF_SCALARS(0)[i]; }

// x, y: sums x y.
SF_SUMMING(dot) { return (CeedScalar)SF_REALS(0)[i] * SF_REALS(1)[i]; }

// x: sums |x|.
SF_SUMMING(magnitude) { return fabs((CeedScalar)SF_REALS(0)[i]); }

// w, x, y: w = numbers[0] x + numbers[1] y.
SF_PLAIN(combine) { SF_REALS(0)[i] = SF_NUMBER(0) * SF_REALS(1)[i] + SF_NUMBER(1) * SF_REALS(2)[i]; }

// w, and x of CeedScalar: w = x.
SF_PLAIN(narrow) { SF_REALS(0)[i] = (SfReal)SF_SCALARS(1)[i]; }

// w, distinct indices: w = numbers[0] at those.
SF_PLAIN(set_at) { SF_REALS(0)[SF_INTEGERS(1)[i]] = SF_NUMBER(0); }

// w, distinct indices, x: w = x at those.
SF_PLAIN(copy_at) {
  const CeedInt index = SF_INTEGERS(1)[i];

  SF_REALS(0)[index] = SF_REALS(2)[index];
}

// A number in [0, 1) that looks random, and is the same in either precision. The odd factors are those of the MurmurHash3 finaliser.
SF_INLINE SfReal sf_uniform(CeedSize seed) {
  uint32_t bits = (uint32_t)seed + 1;

  bits = (bits ^ bits >> 16) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  return (SfReal)(int32_t)(bits >> 9) / (1 << 23);
}

// w, an inverse diagonal: w = noise of the size of the diagonal's root, and 0 where the inverse is.
SF_PLAIN(noise) {
  const SfReal inverse = SF_REALS(1)[i];

  SF_REALS(0)[i] = inverse > 0 ? (2 * sf_uniform(i) - 1) / (SfReal)sqrt(inverse) : 0;
}

// w, distinct indices: w = noise in [1, 2) at those.
SF_PLAIN(noise_at) { SF_REALS(0)[SF_INTEGERS(1)[i]] = 1 + sf_uniform(i); }

// z, r, d: z = r / d, or r where d is 0. Sums r z.
SF_SUMMING(divide) {
  const SfReal r = SF_REALS(1)[i];
  const SfReal d = SF_REALS(2)[i];
  const SfReal z = r / (d == 0 ? 1 : d);

  SF_REALS(0)[i] = z;
  return r * z;
}

// w, x: w -= x held[0] / held[1]. Sums the new |w|.
SF_SUMMING(eliminate) {
  const SfReal w = SF_REALS(0)[i] - (SfReal)(formula->held[0] / formula->held[1]) * SF_REALS(1)[i];

  SF_REALS(0)[i] = w;
  return fabs((CeedScalar)w);
}

// w, x, y: w -= x held[0]. Sums the new w y, or w w if sizes[0] is set.
SF_SUMMING(orthogonalize) {
  const SfReal w = SF_REALS(0)[i] - (SfReal)formula->held[0] * SF_REALS(1)[i];
  const SfReal y = SF_REALS(2)[i];

  SF_REALS(0)[i] = w;
  return w * (formula->sizes[0] ? w : y);
}

// x, p, z: x += numbers[0] p, and then p = z + numbers[1] p.
SF_PLAIN(cg_advance) {
  const SfReal x = SF_REALS(0)[i];
  const SfReal p = SF_REALS(1)[i];
  const SfReal z = SF_REALS(2)[i];

  SF_REALS(0)[i] = x + SF_NUMBER(0) * p;
  SF_REALS(1)[i] = z + SF_NUMBER(1) * p;
}

// x, older, old, z: older = numbers[0] older + numbers[1] old + numbers[2] z, and then x += numbers[3] older.
SF_PLAIN(minres_advance) {
  const SfReal x         = SF_REALS(0)[i];
  const SfReal direction = SF_NUMBER(0) * SF_REALS(1)[i] + SF_NUMBER(1) * SF_REALS(2)[i] + SF_NUMBER(2) * SF_REALS(3)[i];

  SF_REALS(0)[i] = x + SF_NUMBER(3) * direction;
  SF_REALS(1)[i] = direction;
}

// The matrix, x, w: w = A x.
SF_ROWWISE(multiply) { SF_REALS(4)[i] = product; }

// The matrix, x, w: w += A x.
SF_ROWWISE(multiply_add) { SF_REALS(4)[i] += product; }
