/// @file
/// What Sumfact adds to libCEED's API. Functions return 0 or a CEED_ERROR_ code, as those of ceed.h do.
#ifndef SUMFACT_H
#define SUMFACT_H

#include <ceed.h>

#define SUMFACT_VERSION_MAJOR 0
#define SUMFACT_VERSION_MINOR 1
#define SUMFACT_VERSION_PATCH 0

// Routes

/// How an operator is applied, fastest first.
typedef enum {
  SUMFACT_ROUTE_FUSED  = 0,  ///< one kernel goes from the input vectors to the output vectors
  SUMFACT_ROUTE_STAGED = 1,  ///< restriction, basis and QFunction run in turn on chunks of elements
  SUMFACT_ROUTE_HOST   = 2,  ///< staged on a device, with the QFunction called on the host on copied data
} SumfactRoute;

/// What an apply runs. The library owns the record, and may add members at its end.
typedef struct {
  SumfactRoute route;
  const char  *reason;           ///< why a faster route was not taken, or ""
  const char  *kernel;           ///< the family of the fused kernel, or ""
  CeedInt      block_threads;    ///< threads in a block; on a CPU, the threads in use
  CeedInt      block_elements;   ///< elements in a block; on a CPU, in a batch
  CeedInt      shared_bytes;     ///< shared memory of a block
  CeedInt      registers;        ///< of a thread, or -1 if the compiler does not say
  CeedInt      spilled_bytes;    ///< of a thread, or -1 if the compiler does not say
  CeedSize     bytes_per_apply;  ///< the least traffic: every input and output vector once, without offsets
} SumfactOperatorInfo;

/// Chooses the route of `op`, compiling its kernel if need be, and describes it. For a composite, `bytes_per_apply` is the sum and the
/// rest describes the sub-operator with the slowest route. `*info` is valid until `op` is next used or is destroyed.
CEED_EXTERN int SumfactOperatorGetInfo(CeedOperator op, const SumfactOperatorInfo **info);

// Simplices

// Devices

#endif
