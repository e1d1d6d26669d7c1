// The kernel dialect for Level Zero: OpenCL C, in subgroups of 16. Left to itself, Intel's compiler takes 32, which halves a thread's
// registers and makes kernels spill.
#include "opencl.h"

#undef SF_KERNEL
#define SF_KERNEL(threads, min_blocks) __kernel __attribute__((reqd_work_group_size(threads, 1, 1), intel_reqd_sub_group_size(16))) void
