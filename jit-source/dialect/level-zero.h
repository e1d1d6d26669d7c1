// The kernel dialect for Level Zero: OpenCL C, through SPIR-V.

// OpenCL C 1.2's atomic functions reach SPIR-V with the scope of a work-group, and our blocks add to each other's entries. So they are
// replaced by SPIR-V's own instructions, with the scope of the device.
#define SF_DEVICE_SCOPE 1
#define SF_RELAXED      0
#define SF_SPIRV        __attribute__((overloadable))
SF_SPIRV uint  __spirv_AtomicIAdd(__global uint *, int, int, uint);
SF_SPIRV uint  __spirv_AtomicUMax(__global uint *, int, int, uint);
SF_SPIRV uint  __spirv_AtomicExchange(__global uint *, int, int, uint);
SF_SPIRV uint  __spirv_AtomicCompareExchange(__global uint *, int, int, int, uint, uint);
SF_SPIRV ulong __spirv_AtomicCompareExchange(__global ulong *, int, int, int, ulong, ulong);

#define atomic_add(word, value)  __spirv_AtomicIAdd((__global uint *)(word), SF_DEVICE_SCOPE, SF_RELAXED, value)
#define atomic_max(word, value)  __spirv_AtomicUMax((__global uint *)(word), SF_DEVICE_SCOPE, SF_RELAXED, value)
#define atomic_xchg(word, value) __spirv_AtomicExchange((__global uint *)(word), SF_DEVICE_SCOPE, SF_RELAXED, value)
#define atomic_cmpxchg(word, expected, value) \
  __spirv_AtomicCompareExchange((__global uint *)(word), SF_DEVICE_SCOPE, SF_RELAXED, SF_RELAXED, value, expected)
#define atom_cmpxchg(word, expected, value) \
  __spirv_AtomicCompareExchange((__global ulong *)(word), SF_DEVICE_SCOPE, SF_RELAXED, SF_RELAXED, value, expected)

#include "opencl.h"

#undef atomic_add
#undef atomic_max
#undef atomic_xchg
#undef atomic_cmpxchg
#undef atom_cmpxchg

// Left to itself, Intel's compiler takes subgroups of 32, which halves a thread's registers and makes kernels spill.
#undef SF_KERNEL
#define SF_KERNEL(threads, min_blocks) __kernel __attribute__((reqd_work_group_size(threads, 1, 1), intel_reqd_sub_group_size(16))) void
