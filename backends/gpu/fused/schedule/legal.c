// Which schedules the generator can print for a shape and a device. Nothing here is about speed.
#include "backends/gpu/fused/points/points.h"

// A thread's lines are unrolled in full, and a block's work is counted in an int. These keep the text and the counts bounded.
enum { MAX_LINE_VALUES = 256, MAX_UNROLLED_PRODUCTS = 4096, MAX_UNROLLED_POINTS = 32, MAX_SLOTS = 1024 };

static const char *family_fault(const Request *request, const Sizes *sizes, const Schedule *schedule) {
  const bool is_all_dense = sizes->has_dense && !sizes->has_tensor;

  if (request->shape->is_at_points != (schedule->family == FAMILY_PIECES)) return "operators at points, and only they, take pieces";
  if (schedule->family == FAMILY_PIECES) return pieces_fault(schedule);
  if (schedule->family == FAMILY_LINES) {
    if (!sizes->dim) return "lines need tensor bases of one dimension";
    if (sizes->held_values * sizes->points_1d > MAX_LINE_VALUES) return "a line has too many values for one thread";
  } else if (schedule->family == FAMILY_ELEMENTS) {
    const bool is_small = sizes->dense_products <= MAX_UNROLLED_PRODUCTS && request->shape->num_points <= MAX_UNROLLED_POINTS;

    if (!is_all_dense || !is_small) return "elements need small dense bases";
  } else if (schedule->family == FAMILY_TILES) {
    const bool has_unit = request->device->has_matrix_unit && request->device->subgroup_width == TILE_THREADS;

    if (!has_unit || sizeof(CeedScalar) != sizeof(double)) return "tiles need a matrix unit and double precision";
    if (!is_all_dense) return "tiles need dense bases";
    if (schedule->threads % TILE_THREADS || schedule->slots != schedule->threads / TILE_THREADS * TILE_ELEMS) {
      return "tiles need 16 slots for every 32 threads";
    }
    if (schedule->preload) return "tiles do not preload";
  }
  return NULL;
}

static const char *slabs_fault(const Sizes *sizes, const Schedule *schedule) {
  if (!schedule->slab_planes) return NULL;
  if (!sizes_allow_slabs(sizes)) return "slabs need tensor bases on hexahedra, with no tridiagonal orientation";
  if (schedule->slab_planes >= sizes->points_1d) return "a slab has fewer planes than the element";
  if (schedule->family != FAMILY_POINTS || schedule->first_direction != 2 || schedule->preload) {
    return "slabs need family=points, first_direction=2 and preload=0";
  }
  return NULL;
}

static const char *block_fault(const Request *request, const Schedule *schedule) {
  if (schedule->threads < 1 || schedule->threads > request->device->max_block_threads) return "the device has no block of so many threads";
  if (schedule->slots < 1 || schedule->slots > MAX_SLOTS) return "a block has from 1 to 1024 slots";
  if (schedule->registers < 1) return "a thread needs registers";
  if (schedule->sorts_nodes && request->task == TASK_MATRIX) return "the nodes of a matrix are not sorted";
  return NULL;
}

bool schedule_is_legal(const Request *request, const Sizes *sizes, const Schedule *schedule, char reason[REASON_SIZE]) {
  const char *fault = block_fault(request, schedule);

  if (!fault) fault = family_fault(request, sizes, schedule);
  if (!fault) fault = slabs_fault(sizes, schedule);
  return !fault || decline(reason, fault);
}
