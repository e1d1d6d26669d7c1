/// @file
/// The part of the interface that needs HIP's types.
#ifndef CEED_HIP_H
#define CEED_HIP_H

#include <ceed.h>
#include <hip/hip_runtime.h>

/// Gives a kernel for HIP resources to launch in place of the QFunction's source. Other resources ignore it.
CEED_EXTERN int CeedQFunctionSetHIPUserFunction(CeedQFunction qf, hipFunction_t f);

#endif
