// Contractions on a device: a thread for each entry of the result, with neighbouring threads at neighbouring entries.
#include "backends/axes.h"
#include "backends/gpu/staged/staged.h"
#include "jit-source/staged/constants.h"

_Static_assert(SF_MAX_AXES == CONTRACTION_MAX_AXES, "the kernel takes every axis");

// For n below 2^31, n / divisor is n * (magic >> 8) >> (magic & 255) (Granlund and Montgomery).
static CeedSize divisor_magic(CeedSize divisor) {
  int shift = 31;
  while (((CeedSize)1 << (shift - 31)) < divisor) shift++;
  return (((CeedSize)1 << shift) + divisor - 1) / divisor << 8 | shift;
}

static int contraction_launch(Ceed ceed, const Contraction *contraction, CeedSize total) {
  static const Axis unused = {.count = 1};
  const int         add = contraction->add, has_a = contraction->a != NULL;
  const Axis       *sum = &contraction->sum;
  enum { NUM_FIXED = 10, PER_AXIS = 5 };
  KernelArgument  arguments[NUM_FIXED + PER_AXIS * SF_MAX_AXES] = {GPU_VALUE(total),
                                                                   GPU_VALUE(contraction->num_axes),
                                                                   GPU_VALUE(add),
                                                                   GPU_VALUE(has_a),
                                                                   GPU_VALUE(sum->count),
                                                                   GPU_VALUE(sum->a),
                                                                   GPU_VALUE(sum->b),
                                                                   GPU_POINTER(contraction->a),
                                                                   GPU_POINTER(contraction->b),
                                                                   GPU_POINTER(contraction->out)};
  CeedSize        magics[SF_MAX_AXES];
  KernelArgument *next = arguments + NUM_FIXED;
  for (int i = 0; i < SF_MAX_AXES; i++) {
    const Axis *axis = i < contraction->num_axes ? &contraction->axes[i] : &unused;
    magics[i]        = axis == &unused ? 0 : divisor_magic(axis->count);
    *next++          = GPU_VALUE(magics[i]);
    *next++          = GPU_VALUE(axis->count);
    *next++          = GPU_VALUE(axis->a);
    *next++          = GPU_VALUE(axis->b);
    *next++          = GPU_VALUE(axis->out);
  }
  return STAGED_LAUNCH(ceed, STAGED_CONTRACT, total, arguments);
}

int staged_contract(Ceed ceed, const Contraction *contraction) {
  Contraction part  = *contraction;
  CeedSize    total = 1;
  axes_simplify(&part);
  for (int i = 0; i < part.num_axes; i++) total *= part.axes[i].count;
  if (total <= INT32_MAX) return total ? contraction_launch(ceed, &part, total) : CEED_ERROR_SUCCESS;

  // Threads are numbered in 31 bits, so a larger result is done in halves.
  Axis          *outer = &part.axes[part.num_axes - 1];
  const CeedSize whole = outer->count, half = whole / 2;
  outer->count = half;
  CeedCall(staged_contract(ceed, &part));
  outer->count = whole - half;
  if (part.a) part.a += half * outer->a;
  part.b += half * outer->b;
  part.out += half * outer->out;
  return staged_contract(ceed, &part);
}

int staged_chebyshev(Ceed ceed, CeedSize count, CeedInt order, const CeedScalar *x, CeedScalar *values, CeedScalar *slopes) {
  const int            has_slopes  = slopes != NULL;
  const KernelArgument arguments[] = {GPU_VALUE(count), GPU_VALUE(order),    GPU_VALUE(has_slopes),
                                      GPU_POINTER(x),   GPU_POINTER(values), GPU_POINTER(slopes)};
  return STAGED_LAUNCH(ceed, STAGED_CHEBYSHEV, count, arguments);
}
