// The grid of a staged kernel.
#pragma once

#include "constants.h"
#include "quotient.h"

#define SF_STAGED_KERNEL SF_KERNEL(SF_STAGED_THREADS, 1)

SF_INLINE CeedSize sf_grid_index(void) { return (CeedSize)sf_block() * SF_STAGED_THREADS + sf_thread(); }
