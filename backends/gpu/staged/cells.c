// Scans stored data for its compact form on a device.
#include "backends/gpu/staged/staged.h"

int staged_scan_cells(Ceed ceed, const CellScan *scan) {
  const CeedScalar     tolerance   = COMPACT_ROUNDINGS * CEED_EPSILON;
  const int            has_cells   = scan->cells != NULL;
  const int            too_large   = MISFIT_TOO_LARGE;
  const KernelArgument arguments[] = {GPU_VALUE(scan->elem_stride), GPU_VALUE(scan->point_stride), GPU_VALUE(scan->num_elem),
                                      GPU_VALUE(scan->num_points),  GPU_VALUE(scan->pivot),        GPU_VALUE(has_cells),
                                      GPU_VALUE(tolerance),         GPU_VALUE(too_large),          GPU_POINTER(scan->values),
                                      GPU_POINTER(scan->pattern),   GPU_POINTER(scan->cells),      GPU_POINTER(scan->misfit)};

  return STAGED_LAUNCH(ceed, STAGED_CELLS, (CeedSize)scan->num_elem * scan->num_points, arguments);
}
