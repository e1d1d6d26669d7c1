// The extreme eigenvalues of D^-1 A on a level, by Lanczos's method in the inner product of D^-1.
#include <float.h>
#include <math.h>

#include "interface/solver/setup.h"

// The first number of steps finds an eigenvalue that lies a fifth above the rest even if it belongs to one cell in a billion.
enum { MIN_STEPS = 16, MAX_STEPS = 200, BISECTIONS = 50 };

// The lowest eigenvalue has settled after this many times the root of the condition number.
static const double steps_per_root = 3;
// A new vector that is this much shorter than the last product is rounding: the method has exhausted the space.
static const double exhausted = 1e-4;

// A symmetric tridiagonal matrix. beside[k] stands between rows k - 1 and k.
typedef struct {
  int    size;
  double diagonal[MAX_STEPS], beside[MAX_STEPS];
} Tridiagonal;

// By Sylvester's law, these are as many as the negative pivots of T - shift.
static int eigenvalues_below(const Tridiagonal *t, double shift) {
  double pivot = 1;
  int    count = 0;

  for (int k = 0; k < t->size; k++) {
    pivot = t->diagonal[k] - shift - (k > 0 ? t->beside[k] * t->beside[k] / pivot : 0);
    if (pivot == 0) pivot = -DBL_EPSILON;
    count += pivot < 0;
  }
  return count;
}

// Eigenvalue `index`, counted from the lowest.
static double eigenvalue_find(const Tridiagonal *t, int index) {
  double high = 0;

  for (int k = 0; k < t->size; k++) high += fabs(t->diagonal[k]) + (k > 0 ? t->beside[k] : 0);
  double low = -high;

  for (int i = 0; i < BISECTIONS; i++) {
    const double middle = (low + high) / 2;

    if (eigenvalues_below(t, middle) > index)
      high = middle;
    else
      low = middle;
  }
  return high;
}

// The method's vectors: u is the newest, and v = D^-1 u.
typedef struct {
  SumfactMultigrid multigrid;
  const Level     *level;
  void            *u, *v, *old_u;
} Lanczos;

static int lanczos_dot(const Lanczos *lanczos, const void *x, const void *y, CeedScalar *dot) {
  SumfactMultigrid multigrid = lanczos->multigrid;

  return formula_sum(multigrid->object.ceed, (Formula){FORMULA_dot, multigrid->is_single, lanczos->level->length, .arrays = {x, y}}, dot);
}

// w = a w + b x.
static int lanczos_update(const Lanczos *lanczos, void *w, double a, double b, const void *x) {
  return formula_combine(lanczos->multigrid->object.ceed, lanczos->multigrid->is_single, lanczos->level->length, w, a, w, b, x);
}

// Sets v, and gives the square of the length of u.
static int lanczos_measure(const Lanczos *lanczos, CeedScalar *square) {
  Formula divide = level_formula(lanczos->multigrid, lanczos->level, true);

  divide.numbers[1]          = -1;
  divide.arrays[SF_DEFECT]   = lanczos->u;
  divide.arrays[SF_STEP]     = lanczos->v;
  divide.arrays[SF_SOLUTION] = lanczos->v;
  CeedCall(formula_run(lanczos->multigrid->object.ceed, divide));
  return lanczos_dot(lanczos, lanczos->u, lanczos->v, square);
}

// Normalises u, which has this length, and makes the next. Gives the new diagonal entry.
static int lanczos_advance(Lanczos *lanczos, double length, CeedScalar *diagonal) {
  SumfactMultigrid multigrid = lanczos->multigrid;
  void            *next      = lanczos->old_u;

  CeedCall(lanczos_update(lanczos, lanczos->u, 1 / length, 0, lanczos->u));
  CeedCall(lanczos_update(lanczos, lanczos->v, 1 / length, 0, lanczos->v));
  CeedCall(lanczos_update(lanczos, next, -length, 0, next));
  CeedCall(map_apply(multigrid->object.ceed, &lanczos->level->op, multigrid->is_single, lanczos->v, next, true));
  CeedCall(lanczos_dot(lanczos, next, lanczos->v, diagonal));
  lanczos->old_u = lanczos->u;
  lanczos->u     = next;
  return lanczos_update(lanczos, next, 1, -*diagonal, lanczos->old_u);
}

int level_estimate_spectrum(SumfactMultigrid multigrid, Level *level, bool wants_lowest, double *lowest, double *highest) {
  const Smoother *smoother = &level->smoother;
  Lanczos         lanczos  = {multigrid, level, smoother->defect, smoother->step, smoother->solution};
  Tridiagonal     t        = {0};

  *lowest  = 1;
  *highest = 1;
  CeedCall(formula_run(multigrid->object.ceed,
                       (Formula){FORMULA_noise, multigrid->is_single, level->length, .arrays = {lanczos.u, smoother->inverse_diagonal}}));
  CeedCall(formula_combine(multigrid->object.ceed, multigrid->is_single, level->length, lanczos.old_u, 0, lanczos.u, 0, lanczos.u));
  while (t.size < MAX_STEPS) {
    const double least = t.size > 0 ? exhausted * t.diagonal[t.size - 1] : 0;
    CeedScalar   square, diagonal;

    CeedCall(lanczos_measure(&lanczos, &square));
    if (square <= least * least) break;
    CeedCall(lanczos_advance(&lanczos, sqrt(square), &diagonal));
    if (!isfinite(diagonal)) {
      *highest = NAN;
      break;
    }
    t.beside[t.size]      = sqrt(square);
    t.diagonal[t.size++]  = diagonal;
    *lowest               = eigenvalue_find(&t, 0);
    *highest              = eigenvalue_find(&t, t.size - 1);
    const bool has_lowest = t.size >= steps_per_root * sqrt(fabs(*highest / *lowest));

    if (t.size >= MIN_STEPS && (has_lowest || !wants_lowest)) break;
  }
  return CEED_ERROR_SUCCESS;
}
