// The kernels at points for any processor.
#define POINT_KERNELS baseline_point_kernels
#define LANE_BYTES    16
#include "backends/cpu/points/table.h"
