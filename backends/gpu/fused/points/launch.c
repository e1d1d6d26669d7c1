// Shares out the points for a kernel, and does what comes before and after its launch.
#include "backends/gpu/fused/points/launch.h"

#include <stdlib.h>

#include "backends/gpu/fused/points/points.h"
#include "backends/gpu/staged/staged.h"

// About this many threads of such a kernel run on a compute unit at a time.
enum { RESIDENT_THREADS = 384 };

// As sf_later_piece of jit-source/fused/pieces.h.
typedef struct {
  CeedInt cell, rank;
} LaterPiece;

// A matrix has no ordered sum, so where its sums must have an order, no cell may be cut.
static bool cells_must_be_whole(const Plan *plan, const Request *request) {
  return request->task == TASK_MATRIX && (request->is_ordered || plan->ceed->policy.is_deterministic);
}

static PieceSizes piece_sizes(const Plan *plan, const Design *design) {
  const int resident_blocks = design->request->device->compute_units * ceil_div(RESIDENT_THREADS, design->schedule.threads);

  return (PieceSizes){.round_points   = round_points(&design->schedule),
                      .batch_pieces   = design->schedule.slots,
                      .num_concurrent = cells_must_be_whole(plan, design->request) ? 0 : ceil_div(resident_blocks, design->columns)};
}

// Lists the later pieces by cell and rank. `starts` is zeroed, and gets the place in that list of each cell's piece of rank 1.
static int later_pieces_upload(const Plan *plan, const Pieces *pieces, CeedInt *starts, PiecesLaunch *launch) {
  LaterPiece *later;

  for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) starts[piece->cell + 1] += piece->rank > 0;
  for (CeedInt cell = 0; cell < plan->num_elem; cell++) starts[cell + 1] += starts[cell];
  launch->num_later = starts[plan->num_elem];
  CeedCall(ALLOCATE(plan->ceed, launch->num_later, &later));
  for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
    if (piece->rank) later[starts[piece->cell] + piece->rank - 1] = (LaterPiece){piece->cell, piece->rank};
  }

  const int error = array_upload(plan->ceed, later, launch->num_later, sizeof *later, &launch->later_pieces);

  free(later);
  return error;
}

// Replaces each piece's rank by its place in a buffer.
static int places_assign(const Plan *plan, Pieces *pieces, PiecesLaunch *launch) {
  CeedInt *starts;

  CeedCall(ALLOCATE(plan->ceed, (size_t)plan->num_elem + 1, &starts));

  const int error = pieces->max_rank ? later_pieces_upload(plan, pieces, starts, launch) : CEED_ERROR_SUCCESS;

  for (Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
    piece->rank = piece->rank ? plan->num_elem + starts[piece->cell] + piece->rank - 1 : piece->cell;
  }
  free(starts);
  return error;
}

int pieces_launch_create(const Plan *plan, const Kernel *kernel, PiecesLaunch *launch) {
  const Request    *request = kernel->design.request;
  RestrictionArrays arrays;
  Pieces            pieces;

  CeedCall(points_list(plan, &launch->list));
  CeedCall(restriction_arrays(plan->points, CEED_MEM_DEVICE, &arrays));
  if (request->is_ordered) CeedCall(gpu_kernel_find(plan->ceed, kernel->module, "sf_fold", &launch->fold_function, NULL));
  CeedCall(pieces_create(plan, launch->list, piece_sizes(plan, &kernel->design), &pieces));
  launch->offsets    = arrays.offsets;
  launch->num_pieces = pieces.count;
  launch->max_rank   = pieces.max_rank;

  int error = request->is_ordered ? places_assign(plan, &pieces, launch) : CEED_ERROR_SUCCESS;

  if (!error) error = array_upload(plan->ceed, pieces.items, pieces.count, sizeof *pieces.items, &launch->pieces);
  free(pieces.items);
  return error;
}

void pieces_launch_release(Ceed ceed, PiecesLaunch *launch) {
  memory_release(ceed, CEED_MEM_DEVICE, launch->pieces);
  memory_release(ceed, CEED_MEM_DEVICE, launch->later_pieces);
}

int pieces_buffer_create(const Plan *plan, const GroupDesign *group, const PiecesLaunch *launch, CeedScalar **buffer) {
  const size_t bytes = sizeof(CeedScalar) * ((size_t)plan->num_elem + launch->num_later) * group->elem_size * group->num_comp;

  CeedCall(memory_allocate(plan->ceed, CEED_MEM_DEVICE, bytes, buffer));
  // No piece writes the place of an empty cell.
  return plan->points->min_points ? CEED_ERROR_SUCCESS : gpu_zero(plan->ceed, *buffer, bytes);
}

int pieces_clear(const Plan *plan, const PiecesLaunch *launch, Addressing addressing, CeedElemRestriction restriction, const Target *target,
                 int *overwrite) {
  const bool has_whole_cells = plan->points->min_points && !launch->max_rank;

  *overwrite = addressing == ADDRESS_POINTS;
  if (addressing == ADDRESS_POINTS && points_cover(launch->list, restriction->num_comp, target)) return CEED_ERROR_SUCCESS;
  if (addressing == ADDRESS_MATRIX_COLUMN && has_whole_cells) return CEED_ERROR_SUCCESS;
  return gpu_zero(plan->ceed, target->values, target->length * sizeof(CeedScalar));
}

int pieces_sum(const Plan *plan, const PiecesLaunch *launch, CeedElemRestriction restriction, CeedScalar *buffer, const Target *target) {
  const int size    = restriction->elem_size * restriction->num_comp;
  const int threads = sum_threads(gpu_capabilities(plan->ceed));

  for (CeedSize step = 1; step <= launch->max_rank; step *= FOLD_TERMS) {
    const KernelArgument arguments[] = {GPU_VALUE(plan->num_elem), GPU_VALUE(launch->num_later),      GPU_VALUE(size),
                                        GPU_VALUE(step),           GPU_POINTER(launch->later_pieces), GPU_POINTER(buffer)};
    const Launch         fold        = {.num_blocks    = ((size_t)launch->num_later * size + threads - 1) / threads,
                                        .block_threads = threads,
                                        .arguments     = arguments,
                                        .num_arguments = sizeof arguments / sizeof *arguments};

    CeedCall(gpu_launch(plan->ceed, launch->fold_function, &fold));
  }
  return staged_scatter_add(restriction, (ElemRange){.count = plan->num_elem}, buffer, (Strides){restriction->num_comp, 1, size},
                            target->values);
}
