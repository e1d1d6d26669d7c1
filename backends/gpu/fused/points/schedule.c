// The schedules of operators at points.
#include "backends/gpu/fused/points/points.h"

// A patch is in registers. A whole small cell or a plane of a hexahedron reads least from shared memory for its work.
enum { MAX_CELL_PATCH_NODES = 16, MAX_PLANE_PATCH_NODES = 64 };
// A slot has a thread for each patch. With fewer than the least, its reads of stored data would be too short; with more than the most,
// the last round of a piece would leave too many idle.
enum { MIN_ROUND_POINTS = 4, MAX_ROUND_POINTS = 32 };
// A block is one subgroup of at least this many threads, which then waits for no other at its two barriers in each round.
enum { MIN_BLOCK_THREADS = 32 };
// The cap on registers, for patches of up to MAX_CELL_PATCH_NODES and for larger ones.
enum { SMALL_PATCH_REGISTERS = 168, LARGE_PATCH_REGISTERS = 255 };

const char *pieces_fault(const Schedule *schedule) {
  if (schedule->threads % schedule->slots) return "pieces need the same number of threads for each slot";
  if (schedule->gathers_lines || schedule->sorts_nodes || schedule->prefetches_maps) return "pieces gather single nodes, in their order";
  if (schedule->first_direction || schedule->slab_planes) return "pieces need first_direction=0 and no slabs";
  if (schedule->preload || schedule->prefetches) return "pieces read stored data at its point";
  return NULL;
}

int patch_directions(const BasisTables *basis, int num_comp) {
  const int  side        = basis->num_nodes_1d;
  const bool fills_round = num_comp + 1 >= MIN_ROUND_POINTS;

  if (basis->num_nodes <= MAX_CELL_PATCH_NODES && fills_round) return basis->dim;
  return basis->dim == 3 && side * side <= MAX_PLANE_PATCH_NODES ? 2 : 1;
}

// The most patches of any group, and the most nodes in one.
static void patches_measure(const Shape *shape, int *count, int *nodes) {
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (int i = 0; i < shape_side(shape, side)->num_groups; i++) {
      const GroupShape  *group = &shape_side(shape, side)->groups[i];
      const BasisTables *basis = shape_basis(shape, group->basis);

      if (!basis) continue;
      const int patch_nodes = CeedIntPow(basis->num_nodes_1d, patch_directions(basis, group->num_comp));

      *count = CeedIntMax(*count, group->num_comp * basis->num_nodes / patch_nodes);
      *nodes = CeedIntMax(*nodes, patch_nodes);
    }
  }
}

int pieces_default_schedules(const Request *request, Schedule schedules[MAX_DEFAULT_SCHEDULES]) {
  int num_patches = MIN_ROUND_POINTS;
  int patch_nodes = 1;
  int count       = 0;

  patches_measure(request->shape, &num_patches, &patch_nodes);

  const Capabilities *device          = request->device;
  const int           threads         = CeedIntMin(CeedIntMax(MIN_BLOCK_THREADS, device->subgroup_width), device->max_block_threads);
  const int           patches_at_once = ceil_div(num_patches, ceil_div(num_patches, CeedIntMin(MAX_ROUND_POINTS, threads)));
  // Threads that are left over still take points.
  const int width = threads / (threads / patches_at_once);

  // The last resorts ask for ever less shared memory.
  for (int slots = threads / width; slots > 0 && count < MAX_DEFAULT_SCHEDULES; slots /= 2) {
    schedules[count++] = (Schedule){.family    = FAMILY_PIECES,
                                    .threads   = slots * width,
                                    .slots     = slots,
                                    .registers = patch_nodes <= MAX_CELL_PATCH_NODES ? SMALL_PATCH_REGISTERS : LARGE_PATCH_REGISTERS,
                                    .is_gather_slot_fastest = request->task == TASK_MATRIX,
                                    .is_compact             = !request->device->is_gpu};
  }
  return count;
}
