// Contractions over strided arrays, and Chebyshev polynomials.
#include "backends/axes.h"
#include "backends/ref/ref.h"

// The innermost loop runs in tiles of at most TILE sums at once, and pays off from about SHORT_LOOP entries.
enum { TILE = 64, SHORT_LOOP = 8 };

// Stores the loops, innermost first, and returns their number, which is at least 1.
static int loops_order(Contraction contraction, Axis *loops) {
  axes_simplify(&contraction);
  const int num_loops = CeedIntMax(contraction.num_axes, 1);
  int       inner     = 0;

  loops[0] = (Axis){.count = 1};
  for (int i = 0; i < contraction.num_axes; i++) loops[i] = contraction.axes[i];
  for (int i = 1; i < num_loops && loops[inner].count < SHORT_LOOP; i++) {
    if (loops[i].count > loops[inner].count) inner = i;
  }
  const Axis innermost = loops[inner];

  for (; inner > 0; inner--) loops[inner] = loops[inner - 1];
  loops[0] = innermost;
  return num_loops;
}

// Each entry's terms are added in rising order, whatever the order of the loops.
static void tile_contract(Axis tile, Axis sum, const CeedScalar *a, const CeedScalar *b, CeedScalar *out, bool add) {
  CeedScalar sums[TILE];

  for (CeedSize i = 0; i < tile.count; i++) sums[i] = a[i * tile.a] * b[i * tile.b];
  for (CeedSize s = 1; s < sum.count; s++) {
    const CeedScalar *a_s = a + s * sum.a, *b_s = b + s * sum.b;

    if (tile.a == 0 && tile.b == 1) {
      for (CeedSize i = 0; i < tile.count; i++) sums[i] += a_s[0] * b_s[i];
    } else if (tile.a == 1 && tile.b == 0) {
      for (CeedSize i = 0; i < tile.count; i++) sums[i] += a_s[i] * b_s[0];
    } else {
      for (CeedSize i = 0; i < tile.count; i++) sums[i] += a_s[i * tile.a] * b_s[i * tile.b];
    }
  }
  for (CeedSize i = 0; i < tile.count; i++) out[i * tile.out] = add ? out[i * tile.out] + sums[i] : sums[i];
}

static void loops_run(const Axis *loops, int level, Axis sum, const CeedScalar *a, const CeedScalar *b, CeedScalar *out, bool add) {
  const Axis loop = loops[level];

  for (CeedSize i = 0; i < loop.count; i += level ? 1 : TILE) {
    if (level) {
      loops_run(loops, level - 1, sum, a + i * loop.a, b + i * loop.b, out + i * loop.out, add);
    } else {
      const Axis tile = {.count = loop.count - i < TILE ? loop.count - i : TILE, .a = loop.a, .b = loop.b, .out = loop.out};

      tile_contract(tile, sum, a + i * loop.a, b + i * loop.b, out + i * loop.out, add);
    }
  }
}

int ref_contract(Ceed ceed, const Contraction *contraction) {
  static const CeedScalar one = 1;
  Axis                    loops[CONTRACTION_MAX_AXES], sum = contraction->sum;
  const int               num_loops = loops_order(*contraction, loops);

  (void)ceed;
  if (!contraction->a) sum.a = 0;
  loops_run(loops, num_loops - 1, sum, contraction->a ? contraction->a : &one, contraction->b, contraction->out, contraction->add);
  return CEED_ERROR_SUCCESS;
}

int ref_chebyshev(Ceed ceed, CeedSize count, CeedInt order, const CeedScalar *x, CeedScalar *values, CeedScalar *slopes) {
  (void)ceed;
  for (CeedInt k = 0; k < order; k++) {
    for (CeedSize i = 0, at = k * count; i < count; i++, at++) {
      values[at] = k == 0 ? 1 : k == 1 ? x[i] : 2 * x[i] * values[at - count] - values[at - 2 * count];
      if (slopes) slopes[at] = k < 2 ? (CeedScalar)k : 2 * (values[at - count] + x[i] * slopes[at - count]) - slopes[at - 2 * count];
    }
  }
  return CEED_ERROR_SUCCESS;
}
