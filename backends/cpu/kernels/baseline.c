// The kernels for any processor: SSE2 on x86-64, and Neon on Arm.
#define KERNELS         baseline_kernels
#define KERNELS_SINGLE  baseline_single_kernels
#define KERNELS_NAME    "baseline"
#define KERNELS_OPTIONS NULL
#define LANE_BYTES      16
#include "backends/cpu/kernels/table.h"
