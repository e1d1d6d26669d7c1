// Entrywise vector arithmetic. The arrays may be the same, so a thread loads all its entries before it stores any.
#include "grid.h"

// u is x or w, and v is w or y.
SF_INLINE CeedScalar sf_updated(int operation, CeedScalar alpha, CeedScalar beta, CeedScalar u, CeedScalar v) {
  switch (operation) {
    case SF_SET: return alpha;
    case SF_COPY: return u;
    case SF_SCALE: return alpha * u;
    case SF_AXPBY: return alpha * u + beta * v;
    case SF_PRODUCT: return u * v;
    case SF_RECIPROCAL: return fabs(u) > alpha ? 1 / u : u;
    default: return fabs(u) <= alpha ? 0 : u;
  }
}

SF_STAGED_KERNEL sf_update(int operation, CeedSize count, CeedSize step, CeedScalar alpha, CeedScalar beta, SF_GLOBAL const CeedScalar *x,
                           SF_GLOBAL const CeedScalar *y, SF_GLOBAL CeedScalar *w) {
  const bool                  is_binary = operation == SF_AXPBY || operation == SF_PRODUCT;
  const CeedSize              first     = (CeedSize)sf_block() * (SF_STAGED_THREADS * SF_THREAD_ENTRIES) + sf_thread();
  SF_GLOBAL const CeedScalar *left      = is_binary || operation == SF_COPY ? x : w;
  SF_GLOBAL const CeedScalar *right     = operation == SF_PRODUCT ? y : w;
  CeedScalar                  u[SF_THREAD_ENTRIES], v[SF_THREAD_ENTRIES];
  SF_FOR (k, SF_THREAD_ENTRIES) {
    const CeedSize i = first + k * SF_STAGED_THREADS;
    u[k]             = i < count && operation != SF_SET ? left[i * step] : 0;
    v[k]             = i < count && is_binary ? right[i * step] : 0;
  }
  SF_FOR (k, SF_THREAD_ENTRIES) {
    const CeedSize i = first + k * SF_STAGED_THREADS;
    if (i < count) w[i * step] = sf_updated(operation, alpha, beta, u[k], v[k]);
  }
}
