// Matrix products through OpenBLAS, on the calling thread alone.
#pragma once

#include "interface/backend.h"

// Loading OpenBLAS starts its threads. So it is used only if the process has it already, or OPENBLAS_NUM_THREADS is 1.
// Returns a handle for blas_contract and blas_close, or NULL.
void *blas_open(void);
void  blas_close(void *blas);
// Does the contraction and returns true, if it is made of matrix products that are large enough to gain.
bool blas_contract(void *blas, const Contraction *contraction);
