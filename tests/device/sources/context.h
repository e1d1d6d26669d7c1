// QFunctions that read and write their contexts.
#include <ceed/types.h>

typedef struct {
  CeedInt    size, num_seen;
  bool       is_negated, was_called;
  CeedScalar last;
  CeedScalar data[1];  // `size` of them
} Table;

CEED_QFUNCTION_HELPER CeedScalar Sum(const CeedScalar values[], CeedInt count) {
  CeedScalar sum = 0;
  for (CeedInt k = 0; k < count; k++) sum += values[k];
  return sum;
}

CEED_QFUNCTION(Mixed)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  Table            *table = (Table *)ctx;
  const CeedScalar *data  = table->data;

  for (CeedInt i = 0; i < Q; i++) {
    out[0][i]     = data[(CeedInt)((in[0][i] + 1) / 2 * table->size) % table->size];
    out[0][Q + i] = Sum(data, table->size) * (table->is_negated ? -1 : 1);
  }
  table->num_seen   = table->size;
  table->was_called = true;
  table->last       = data[table->size - 1];
  return 0;
}

// The context is three 32-bit integers, or absent.
CEED_QFUNCTION(Small)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  CeedInt *numbers = (CeedInt *)ctx;

  for (CeedInt i = 0; i < Q; i++) out[0][i] = numbers ? numbers[0] * in[0][i] + numbers[1] : -1;
  if (numbers) numbers[2] = -70000;
  return 0;
}
