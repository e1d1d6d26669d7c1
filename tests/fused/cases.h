// Operators with random data on a chain of elements, checked against the plain loops of the reference backend.
#pragma once

#include "backends/gpu/fused/launch/route.h"
#include "tests/harness/dense-tensor.h"

typedef struct {
  const char        *gallery;  // NULL for Maxwell, on a curl-oriented restriction
  CeedInt            dim, num_comp, data_size;
  CeedInt            P, Q;  // in one direction, unless the basis is dense
  CeedQuadMode       rule;
  bool               is_dense, is_blocked;
  CeedInt            num_elem;      // 75 unless set
  CeedInt            leap;          // each element lies this many beyond its neighbour along the chain, which must come to every place
  const DenseTensor *dense_tensor;  // if set, the basis; its restriction has signs if it has no gallery function
} Case;

typedef enum { ACTION, ADDED_ACTION, DIAGONAL, POINT_BLOCKS, MATRIX } Result;

CeedOperator case_operator(Ceed ceed, const Case *c);
bool         resource_fuses_on_device(void);
// `family` lists the kernels that may serve, since a device with a matrix unit has one more. It may be NULL.
void result_check(Ceed ceed, const Case *c, Result result, const char *family);
void action_check(Ceed ceed, const Case *c, const char *family);

// A copy of the route that the last check took on a device. Its pointers are stale.
extern GpuRoute last_route;
