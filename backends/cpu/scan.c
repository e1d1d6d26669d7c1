// Checks one component of stored data against its compact form, and notes the corrections that give its values bit for bit.
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "backends/cpu/cpu.h"

#ifdef SUMFACT_SINGLE_PRECISION
typedef uint32_t ScalarBits;
#else
typedef uint64_t ScalarBits;
#endif

typedef struct {
  const CellScan *scan;
  int             lanes;
  atomic_bool     is_inexact, is_too_far;
} Job;

static ScalarBits scalar_bits(CeedScalar value) {
  ScalarBits bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static Misfit zeros_scan(const CellScan *scan, const CeedScalar *values) {
  bool is_zero = true;
  for (CeedInt q = 0; q < scan->num_points; q++) is_zero &= values[q * scan->point_stride] == 0;
  return is_zero ? MISFIT_NONE : MISFIT_TOO_LARGE;
}

// The corrections are `lanes` apart.
static Misfit cell_scan(const CellScan *scan, const CeedScalar *values, int lanes, int8_t *corrections) {
  const CeedScalar cell = values[scan->pivot * scan->point_stride];
  ScalarBits       any = 0, beyond = 0;
  if (!isfinite(cell)) return MISFIT_TOO_LARGE;
  for (CeedInt q = 0; q < scan->num_points; q++) {
    const CeedScalar value = values[q * scan->point_stride], product = cell * scan->pattern[q];
    const ScalarBits excess        = value == product ? 0 : scalar_bits(value) - scalar_bits(product);
    corrections[(size_t)q * lanes] = (int8_t)excess;
    any |= excess;
    beyond |= (excess - INT8_MIN) >> 8;
  }
  return beyond ? MISFIT_TOO_LARGE : any ? MISFIT_ROUNDING : MISFIT_NONE;
}

// The spare lanes of the last batch repeat its last element.
static void part_scan(void *handle, int part, int num_parts) {
  Job            *job         = handle;
  const CellScan *scan        = job->scan;
  const int       lanes       = job->lanes;
  const CeedSize  num_batches = ((CeedSize)scan->num_elem + lanes - 1) / lanes, end = part_begin(num_batches, part + 1, num_parts);
  for (CeedSize batch = part_begin(num_batches, part, num_parts); batch < end && !job->is_too_far; batch++) {
    for (int lane = 0; lane < lanes; lane++) {
      const CeedSize    position = batch * lanes + lane, element = position < scan->num_elem ? position : scan->num_elem - 1;
      const CeedScalar *values = scan->values + element * scan->elem_stride;
      Misfit            misfit;
      if (scan->cells) {
        scan->cells[element] = values[scan->pivot * scan->point_stride];
        misfit               = cell_scan(scan, values, lanes, scan->corrections + batch * scan->num_points * lanes + lane);
      } else {
        misfit = zeros_scan(scan, values);
      }
      if (misfit == MISFIT_ROUNDING && !job->is_inexact) job->is_inexact = true;
      if (misfit == MISFIT_TOO_LARGE) job->is_too_far = true;
    }
  }
}

int cpu_scan_cells(Ceed ceed, const CellScan *scan) {
  Job job = {.scan = scan, .lanes = cpu_get(ceed)->kernels->lanes};
  parts_run(parts_count(ceed, (CeedSize)scan->num_elem * scan->num_points), part_scan, &job);
  const Misfit misfit = job.is_too_far ? MISFIT_TOO_LARGE : job.is_inexact ? MISFIT_ROUNDING : MISFIT_NONE;
  if (misfit > *scan->misfit) *scan->misfit = misfit;
  return CEED_ERROR_SUCCESS;
}
