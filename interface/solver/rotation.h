// Givens rotations, with which MINRES and GMRES factor their small matrices, a column at a time.
#pragma once

#include <ceed.h>
#include <math.h>

typedef struct {
  double cosine, sine;
} Rotation;

static inline void rotation_apply(Rotation rotation, double pair[2]) {
  const double upper = pair[0], lower = pair[1];

  pair[0] = rotation.cosine * upper + rotation.sine * lower;
  pair[1] = rotation.cosine * lower - rotation.sine * upper;
}

// Finds and applies the rotation that zeroes the last entry of a column. Returns false if the last two are both no more than the rounding
// of the others, since the matrix is then singular.
static inline bool rotation_eliminate(int count, double *column, Rotation *rotation) {
  double *const pair    = column + count - 2;
  const double  length  = hypot(pair[0], pair[1]);
  double        largest = 0;

  for (int i = 0; i < count - 2; i++) largest = fmax(largest, fabs(column[i]));
  if (length <= CEED_EPSILON * largest) return false;
  *rotation = (Rotation){pair[0] / length, pair[1] / length};
  rotation_apply(*rotation, pair);
  return true;
}
