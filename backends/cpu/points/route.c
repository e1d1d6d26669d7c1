// Makes and destroys the fused routes of operators at points.
#include "backends/cpu/points/route.h"

#include <stdlib.h>
#include <string.h>

#include "backends/resource.h"

// Gathering and scattering a cell costs about as much as this many of its points.
enum { CELL_COST = 3 };
// Pieces share a batch if their lengths differ by less than this share of the mean. Exact lengths would take them from far apart.
enum { LENGTH_CLASSES = 32 };

static const PointKernels *point_kernels_choose(const Kernels *kernels) {
#ifdef __x86_64__
  if (!strcmp(kernels->name, "avx512")) return &avx512_point_kernels;
  if (!strcmp(kernels->name, "avx2")) return &avx2_point_kernels;
#endif
  (void)kernels;
  return &baseline_point_kernels;
}

static const char *route_find_refusal(PointsRoute *route) {
  const Plan *plan = route->plan;

  if (route->lanes % plan->qf->vector_length) return "the QFunction's vector length does not divide the points of a batch";
  for (Side side = SIDE_IN; side <= SIDE_OUT && route->task != TASK_APPLY; side++) {
    const SideShape  *fields      = plan_side(plan, side);
    const Orientation orientation = fields->groups[fields->first_active_group].orientation;

    if (orientation_mixes_nodes(orientation) || (orientation != ORIENTATION_NONE && route->task == TASK_MATRIX)) {
      return "an assembly at points has an oriented restriction";
    }
  }
  return workspace_lay_out(route, &route->workspace);
}

static int route_fetch_offsets(PointsRoute *route) {
  const Plan       *plan = route->plan;
  RestrictionArrays arrays;

  for (int i = 0; i < plan->shape.num_restrictions; i++) {
    CeedCall(restriction_arrays(plan->restrictions[i], CEED_MEM_HOST, &arrays));
    route->offsets[i] = arrays.offsets;
  }
  return points_list(plan, &route->points);
}

// Sets the position where each part ends, so that all have about the same work. A cell's matrix is left to one part.
static void parts_find_ends(const PointsRoute *route, CeedInt num_filled, CeedInt *ends) {
  const CeedInt *offsets = route->points.offsets;
  const CeedSize total   = route->points.end - route->points.begin + (CeedSize)CELL_COST * num_filled;
  CeedSize       done    = 0;
  int            part    = 0;

  for (CeedInt cell = 0; part < route->num_parts; cell++) {
    const CeedInt count = offsets[cell + 1] - offsets[cell];

    done += count ? count + CELL_COST : 0;
    for (; part < route->num_parts && done >= part_begin(total, part + 1, route->num_parts); part++) {
      const CeedSize excess = route->task == TASK_MATRIX ? 0 : done - part_begin(total, part + 1, route->num_parts);

      ends[part] = offsets[cell + 1] - (excess < count ? (CeedInt)excess : count);
    }
  }
}

static int part_create(const PointsRoute *route, PieceSizes sizes, CeedInt begin, CeedInt end, Part *part) {
  const Workspace *workspace = &route->workspace;
  const size_t     bytes     = workspace->size * route->lanes * sizeof(CeedScalar);

  CeedCall(pieces_create(route->plan, (PointList){route->points.offsets, begin, end}, sizes, &part->pieces));
  CeedCall(memory_allocate(route->plan->ceed, CEED_MEM_HOST, bytes, &part->work));
  memset(part->work, 0, bytes);
  for (int i = 0; i < workspace->slab_rounds * route->lanes; i++) part->work[workspace->weights * route->lanes + i] = 1;
  return CEED_ERROR_SUCCESS;
}

static int parts_create(PointsRoute *route) {
  const Plan    *plan       = route->plan;
  const CeedInt *offsets    = route->points.offsets;
  const CeedInt  num_points = route->points.end - route->points.begin;
  CeedInt        num_filled = 0;
  CeedInt        ends[RESOURCE_MAX_THREADS];

  for (CeedInt cell = 0; cell < plan->num_elem; cell++) num_filled += offsets[cell + 1] > offsets[cell];

  const int        mean_count = num_points / num_filled;
  const PieceSizes sizes      = {CeedIntMin(1 + mean_count / LENGTH_CLASSES, MIN_SLAB_ROUNDS), route->lanes, 1};
  const int        num_parts  = parts_count(plan->ceed, num_points * route->workspace.size / route->workspace.slab_rounds);

  CeedCall(ALLOCATE(plan->ceed, num_parts, &route->parts));
  route->num_parts = num_parts;
  parts_find_ends(route, num_filled, ends);
  for (int i = 0; i < num_parts; i++) CeedCall(part_create(route, sizes, i ? ends[i - 1] : offsets[0], ends[i], &route->parts[i]));
  return num_parts > 1 && route->task != TASK_MATRIX ? owners_find(route) : CEED_ERROR_SUCCESS;
}

static int route_build(PointsRoute *route, const char **refusal) {
  const Plan *plan = route->plan;

  *refusal = route_find_refusal(route);
  if (*refusal) return CEED_ERROR_SUCCESS;
  CeedCall(route_fetch_offsets(route));
  CeedCall(parts_create(route));
  // Slabs differ in their count of points.
  return plan->ceed->policy.recompiles ? recompiled_open(&route->recompiled, plan->qf, 0, route->answer->reason) : CEED_ERROR_SUCCESS;
}

int cpu_points_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  const Kernels *kernels = cpu_get(plan->ceed)->kernels;
  const char    *refusal = NULL;
  PointsRoute   *route;

  CeedCall(ALLOCATE(plan->ceed, 1, &route));
  *route = (PointsRoute){.plan = plan, .task = task, .kernels = point_kernels_choose(kernels), .lanes = kernels->lanes, .answer = answer};

  const int error = route_build(route, &refusal);

  if (refusal) snprintf(answer->reason, sizeof answer->reason, "%s", refusal);
  if (error || refusal) {
    cpu_points_unfuse(route);
    return error;
  }
  answer->route               = route;
  answer->may_pass            = route->recompiled.may_pass;
  answer->info.kernel         = kernels->name;
  answer->info.block_threads  = route->num_parts;
  answer->info.block_elements = route->lanes;
  return CEED_ERROR_SUCCESS;
}

void cpu_points_unfuse(void *handle) {
  PointsRoute *route = handle;

  for (int i = 0; i < route->num_parts; i++) {
    free(route->parts[i].pieces.items);
    free(route->parts[i].ghosts);
    free(route->parts[i].has_ghosts);
    memory_release(route->plan->ceed, CEED_MEM_HOST, route->parts[i].work);
  }
  for (int i = 0; i < CEED_FIELD_MAX; i++) free(route->owners[i]);
  recompiled_close(&route->recompiled);
  free(route->parts);
  free(route);
}
