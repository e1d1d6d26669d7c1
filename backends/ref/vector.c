// Vector arithmetic and norms.
#include <math.h>

#include "backends/ref/ref.h"

// Inlined twice, so that the compiler sees the usual step of 1.
static inline __attribute__((always_inline)) void update_entries(const VectorUpdate *update, CeedSize step) {
  const CeedScalar alpha = update->alpha, beta = update->beta, *x = update->x, *y = update->y;
  const CeedSize   end = (update->count - 1) * step + 1;
  CeedScalar      *w   = update->w;

  switch (update->operation) {
    case VECTOR_SET:
      for (CeedSize i = 0; i < end; i += step) w[i] = alpha;
      break;
    case VECTOR_COPY:
      for (CeedSize i = 0; i < end; i += step) w[i] = x[i];
      break;
    case VECTOR_SCALE:
      for (CeedSize i = 0; i < end; i += step) w[i] *= alpha;
      break;
    case VECTOR_AXPBY:
      for (CeedSize i = 0; i < end; i += step) w[i] = alpha * x[i] + beta * w[i];
      break;
    case VECTOR_PRODUCT:
      for (CeedSize i = 0; i < end; i += step) w[i] = x[i] * y[i];
      break;
    case VECTOR_RECIPROCAL:
      for (CeedSize i = 0; i < end; i += step) w[i] = fabs(w[i]) > alpha ? 1 / w[i] : w[i];
      break;
    case VECTOR_FILTER:
      for (CeedSize i = 0; i < end; i += step) w[i] = fabs(w[i]) <= alpha ? 0 : w[i];
      break;
  }
}

int ref_vector_update(Ceed ceed, const VectorUpdate *update) {
  (void)ceed;
  if (update->step == 1 || update->count == 1)
    update_entries(update, 1);
  else
    update_entries(update, update->step);
  return CEED_ERROR_SUCCESS;
}

enum { LANES = 8, LEAF = 32 * LANES };

// The sum of |x| or of its squares. Adding in pairs makes the error grow with the logarithm of the count.
static double sum_in_pairs(const CeedScalar *x, CeedSize count, bool squares) {
  const CeedSize half        = count / (2 * LANES) * LANES;
  double         sums[LANES] = {0}, sum = 0;
  CeedSize       i = 0;

  if (count > LEAF) return sum_in_pairs(x, half, squares) + sum_in_pairs(x + half, count - half, squares);
  for (; i + LANES <= count; i += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      const double size = fabs(x[i + lane]);

      sums[lane] += size * (squares ? size : 1);
    }
  }
  for (; i < count; i++) sum += squares ? (double)x[i] * x[i] : fabs(x[i]);
  for (int lane = 0; lane < LANES; lane++) sum += sums[lane];
  return sum;
}

static double norm_max(const CeedScalar *x, CeedSize count) {
  double largest = 0;

  for (CeedSize i = 0; i < count; i++) {
    if (isnan(x[i])) return NAN;
    if (fabs(x[i]) > largest) largest = fabs(x[i]);
  }
  return largest;
}

int ref_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm) {
  (void)ceed;
  if (type == CEED_NORM_MAX)
    *norm = (CeedScalar)norm_max(x, count);
  else
    *norm = (CeedScalar)(type == CEED_NORM_1 ? sum_in_pairs(x, count, false) : sqrt(sum_in_pairs(x, count, true)));
  return CEED_ERROR_SUCCESS;
}
