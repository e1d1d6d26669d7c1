// C as users write it, with everything that CUDA C++ or OpenCL C would refuse.
#include <assert.h>
#include <ceed.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct Material_ *Material;
struct Material_ {
  CeedScalar kernel, half;
  int32_t    count;
  _Bool      is_local;
};

typedef struct {
  CeedScalar x, y, z;
} double3;

static const char *const material_names[] = {"steel", "rubber", NULL};

static const int        num_weights = 3;
static const CeedScalar weights[3]  = {0.25, 0.5, 0.125};

static inline CeedScalar dot(const CeedScalar a[static 3], const CeedScalar b[restrict 3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
static inline CeedScalar max(CeedScalar a, CeedScalar b) { return a > b ? a : b; }
static CeedScalar        length(double3 v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }

CEED_QFUNCTION_HELPER CeedScalar step(CeedScalar x) {
  static const CeedScalar levels[] = {-1, 3};
  return levels[x > 0];
}

CEED_QFUNCTION(norm)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const struct Material_ *restrict material = ctx;
  const CeedScalar(*u)[Q]                   = (const CeedScalar(*)[Q])in[0];
  CeedScalar(*v)[CEED_Q_VLA]                = (CeedScalar(*)[CEED_Q_VLA])out[0];

  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    register const CeedScalar local = u[0][i], global = u[1][i];
    const CeedScalar          a[3] = {local, global, material->count};
    CeedScalar                b[3], sum = 0;

    assert(material->count > 0 && material_names[0]);
    memcpy(b, a, sizeof b);
    for (int k = 0; k < num_weights; k++) sum += weights[k] * b[k];
    v[0][i] = sum + dot(a, b) * material->kernel;
    v[1][i] = sqrt(2) * pow(local, 2) + fmax(global, 0) + fabs(local) + exp(1) + atan2(1, material->count);
    v[2][i] = abs(material->count - 9) - 20;
    v[3][i] = max(local, global) * step(local) + (material->is_local ? material->half : 0);
    v[4][i] = length((double3){.x = local, .y = global, .z = M_PI}) + DBL_EPSILON + (isnan(local) ? INFINITY : sqrtf(4));
  }
  return 0;
}
