/// @file
/// The part of the interface that needs CUDA's types.
#ifndef CEED_CUDA_H
#define CEED_CUDA_H

#include <ceed.h>
#include <cuda.h>

/// Gives a kernel for CUDA resources to launch in place of the QFunction's source. Other resources ignore it.
CEED_EXTERN int CeedQFunctionSetCUDAUserFunction(CeedQFunction qf, CUfunction f);

#endif
