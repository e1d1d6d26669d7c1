// Shares out the points of an operator, and checks what fusing it relies on.
#include "interface/plan/points.h"

#include <stdlib.h>
#include <string.h>

// A piece repeats its cell's gather and scatter, which the fewest rounds repay. More than the most would gain nothing.
enum { MIN_PIECE_ROUNDS = 4, MAX_PIECE_ROUNDS = 128 };
// The last batches to start leave others idle, for about one part in this many of the time.
enum { MIN_BATCHES_IN_TURN = 4 };

// Pieces wait with those that need as many rounds, until they fill a batch.
typedef struct {
  PieceSizes sizes;
  int        max_rounds;
  Piece     *waiting;  // [rounds - 1][batch_pieces]
  int        num_waiting[MAX_PIECE_ROUNDS];
  Pieces    *pieces;
} Sorter;

static CeedInt count_parts(CeedInt total, CeedInt size) { return (total - 1) / size + 1; }

static void sorter_flush(Sorter *sorter, int queue) {
  Pieces *pieces = sorter->pieces;

  memcpy(pieces->items + pieces->count, sorter->waiting + queue * sorter->sizes.batch_pieces, sorter->num_waiting[queue] * sizeof(Piece));
  pieces->count += sorter->num_waiting[queue];
  sorter->num_waiting[queue] = 0;
}

static void sorter_add_piece(Sorter *sorter, Piece piece) {
  const int queue = CeedIntMin((piece.count - 1) / sorter->sizes.round_points, sorter->max_rounds - 1);

  sorter->waiting[queue * sorter->sizes.batch_pieces + sorter->num_waiting[queue]++] = piece;
  if (sorter->num_waiting[queue] == sorter->sizes.batch_pieces) sorter_flush(sorter, queue);
}

// Cuts a cell's points into pieces of nearly equal length.
static void sorter_add_cell(Sorter *sorter, Piece rest) {
  const int round_points = sorter->sizes.round_points;

  if (sorter->sizes.num_concurrent && rest.count > sorter->max_rounds * round_points) {
    const CeedInt rounds = count_parts(rest.count, round_points);
    const CeedInt length = count_parts(rounds, count_parts(rounds, sorter->max_rounds)) * round_points;

    for (; rest.count > length; rest.rank++) {
      sorter_add_piece(sorter, (Piece){rest.cell, rest.first, length, rest.rank});
      rest.first += length;
      rest.count -= length;
    }
    sorter->pieces->max_rank = CeedIntMax(sorter->pieces->max_rank, rest.rank);
  }
  sorter_add_piece(sorter, rest);
}

static int piece_max_rounds(PieceSizes sizes, CeedInt num_points) {
  if (!sizes.num_concurrent) return MAX_PIECE_ROUNDS;

  const CeedSize points_at_once = (CeedSize)sizes.round_points * sizes.batch_pieces * sizes.num_concurrent;
  const CeedInt  rounds         = (CeedInt)(num_points / points_at_once / MIN_BATCHES_IN_TURN);

  return CeedIntMax(MIN_PIECE_ROUNDS, CeedIntMin(rounds, MAX_PIECE_ROUNDS));
}

// The cell that holds a position.
static CeedInt points_find_cell(const Plan *plan, const CeedInt *offsets, CeedInt position) {
  CeedInt low  = 0;
  CeedInt high = plan->num_elem;

  while (high - low > 1) {
    const CeedInt middle = low + (high - low) / 2;

    *(offsets[middle] <= position ? &low : &high) = middle;
  }
  return low;
}

int points_list(const Plan *plan, PointList *list) {
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &arrays));
  *list = (PointList){arrays.offsets, arrays.offsets[0], arrays.offsets[plan->num_elem]};
  return CEED_ERROR_SUCCESS;
}

int pieces_create(const Plan *plan, PointList points, PieceSizes sizes, Pieces *pieces) {
  const CeedInt begin = points.begin;
  const CeedInt end   = points.end;

  *pieces = (Pieces){0};
  if (begin == end) return CEED_ERROR_SUCCESS;

  Sorter        sorter      = {.sizes = sizes, .max_rounds = piece_max_rounds(sizes, end - begin), .pieces = pieces};
  const CeedInt first_cell  = points_find_cell(plan, points.offsets, begin);
  const CeedInt last_cell   = points_find_cell(plan, points.offsets, end - 1);
  const size_t  most_pieces = (size_t)(last_cell - first_cell + 1) + (end - begin) / (sorter.max_rounds * sizes.round_points);

  CeedCall(ALLOCATE(plan->ceed, most_pieces + (size_t)sorter.max_rounds * sizes.batch_pieces, &pieces->items));
  sorter.waiting = pieces->items + most_pieces;
  for (CeedInt cell = first_cell; cell <= last_cell; cell++) {
    const CeedInt first = CeedIntMax(points.offsets[cell], begin);
    const CeedInt count = CeedIntMin(points.offsets[cell + 1], end) - first;

    if (count) sorter_add_cell(&sorter, (Piece){cell, first, count, 0});
  }
  // The rest share batches, the longest first.
  for (int queue = sorter.max_rounds - 1; queue >= 0; queue--) sorter_flush(&sorter, queue);
  return CEED_ERROR_SUCCESS;
}

static int numbers_find_repeat(const Plan *plan, PointList list, bool *has_repeat) {
  const CeedInt *numbers = list.offsets + list.begin;
  const CeedInt  count   = list.end - list.begin;
  uint64_t      *is_seen;  // a bit for each number
  bool           is_rising = true;

  *has_repeat = false;
  for (CeedInt i = 1; i < count; i++) is_rising &= numbers[i] > numbers[i - 1];
  if (is_rising) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(plan->ceed, plan->points->l_size / plan->points->num_comp / 64 + 1, &is_seen));
  for (CeedInt i = 0; i < count; i++) {
    const uint64_t bit = (uint64_t)1 << numbers[i] % 64;

    *has_repeat |= is_seen[numbers[i] / 64] & bit;
    is_seen[numbers[i] / 64] |= bit;
  }
  free(is_seen);
  return CEED_ERROR_SUCCESS;
}

static int side_tabulate(const Plan *plan, const SideShape *side) {
  for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
    const CeedScalar *table;

    if (group->basis != PLAN_ABSENT) CeedCall(basis_chebyshev_table(plan->bases[group->basis], CEED_MEM_HOST, &table));
  }
  return CEED_ERROR_SUCCESS;
}

int points_prepare(const Plan *plan, Task task, const char **refusal) {
  const SideShape *out           = &plan->shape.out;
  bool             writes_points = false;
  bool             has_repeat    = false;
  PointList        list;

  CeedCall(side_tabulate(plan, &plan->shape.in));
  CeedCall(side_tabulate(plan, out));
  for (const GroupShape *group = out->groups; group < out->groups + out->num_groups && task == TASK_APPLY; group++) {
    if (group->basis != PLAN_ABSENT) continue;
    writes_points = true;
    if (group->shares_vector) *refusal = "an output at points shares its vector with another output";
  }
  if (!writes_points) return CEED_ERROR_SUCCESS;
  CeedCall(points_list(plan, &list));
  CeedCall(numbers_find_repeat(plan, list, &has_repeat));
  if (has_repeat) *refusal = "two points have one number, and an output is written at the points";
  return CEED_ERROR_SUCCESS;
}
