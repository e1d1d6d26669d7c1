// A fused route at points, and the batch that one of its threads is at.
//
// Each thread has a part: a range of the points, shared out as in interface/plan/points.h with a piece in each SIMD lane. Here a round
// is one point of each. The QFunction is called for a slab, which is a few rounds. A part owns the output entries that no earlier part
// reaches. What it adds to any other entry is a ghost, which is set aside and added at the end, so sums have a fixed order.
#pragma once

#include "backends/cpu/cpu.h"
#include "backends/cpu/gen/recompiled.h"
#include "backends/cpu/points/kernels.h"
#include "interface/plan/points.h"

// A slab of fewer rounds than the least would not repay its call.
enum { MIN_SLAB_ROUNDS = 4, MAX_SLAB_ROUNDS = 16 };

// Where each array starts in a part's workspace, in packs. Pairs are indexed by Side.
typedef struct {
  int      slab_rounds;
  CeedSize size;
  CeedSize coordinates, weights;
  CeedSize factors[PLAN_MAX];           // by basis, or PLAN_ABSENT if no group has it
  CeedSize nodal[2][CEED_FIELD_MAX];    // by group: [component][node]
  CeedSize rows[2][CEED_FIELD_MAX];     // by group: [row][component][round]
  CeedSize repeats[CEED_FIELD_MAX];     // by output field: its own array, if it is a repeat
  CeedSize sums, sums_size;             // the nodal values of all outputs
  CeedSize turned;                      // an output's nodal values after its orientation
  CeedSize products;                    // of a diagonal: its factors times those of one input row
  CeedSize responses, unit, unit_rows;  // of a matrix: the outputs for each probed row, and one basis function
} Workspace;

typedef struct {
  CeedScalar *entry;
  CeedScalar  value;
} Ghost;

typedef struct {
  Pieces      pieces;
  CeedScalar *work;
  Ghost      *ghosts;
  CeedSize    num_ghosts;
  bool       *has_ghosts;  // by batch; NULL if the route has no owners
  int         status;      // of the QFunction, in the last run
} Part;

typedef struct {
  const Plan         *plan;
  Task                task;
  const PointKernels *kernels;
  int                 lanes;
  PointList           points;
  const CeedInt      *offsets[PLAN_MAX];  // by restriction; NULL if it is strided
  Workspace           workspace;
  int                 num_parts;
  Part               *parts;
  uint16_t           *owners[CEED_FIELD_MAX];  // for each entry of each target, its part plus one; NULL if no two parts can meet
  Recompiled          recompiled;
  FusedRoute         *answer;
} PointsRoute;

typedef struct {
  PointsRoute      *route;
  const Bindings   *bindings;
  CeedQFunctionUser function;
  bool              is_atomic;               // other threads of the caller's may be adding to the targets
  bool              stores[CEED_FIELD_MAX];  // by target: an output at points covers it, and it was not cleared
  int               part;
  CeedScalar       *work;
  Ghost            *next_ghost;
  bool              is_trial;  // each call compares the recompiled QFunction with the pointer, and no target is written
  int               status;    // of the QFunction's last call, or in a trial the error of the comparison

  const Piece *pieces;
  int          num_pieces;
  bool         has_ghosts;
  // The slab. A lane with no point left repeats the last one that it had, or the last lane's.
  int            first_round, num_rounds;
  const CeedInt *numbers[POINTS_MAX_LANES];  // of each lane's points: in the list, or in `padded`
  CeedInt        padded[POINTS_MAX_LANES][MAX_SLAB_ROUNDS];
  bool           has_padding;
} PointsBatch;

static inline CeedScalar *batch_array(const PointsBatch *batch, CeedSize at) { return batch->work + at * batch->route->lanes; }

// The scalars of one row of the slab.
static inline CeedSize batch_row_size(const PointsBatch *batch) { return (CeedSize)batch->num_rounds * batch->route->lanes; }

static inline const Piece *batch_lane_piece(const PointsBatch *batch, int lane) {
  return &batch->pieces[CeedIntMin(lane, batch->num_pieces - 1)];
}

// An assembly writes its active output alone, to target 0.
static inline bool route_writes(const PointsRoute *route, const GroupShape *group) { return route->task == TASK_APPLY || group->is_active; }
static inline int  route_target(const PointsRoute *route, const GroupShape *group) { return route->task == TASK_APPLY ? group->vector : 0; }

static inline bool route_scatters(const PointsRoute *route, const GroupShape *group) {
  return route_writes(route, group) && group->basis != PLAN_ABSENT;
}

// workspace.c: returns why there is no layout, or NULL.
const char *workspace_lay_out(const PointsRoute *route, Workspace *workspace);

// moves.c: between the vectors and the workspace.

// Finds the owners, and makes room for each part's ghosts.
int  owners_find(PointsRoute *route);
void nodes_gather(const PointsBatch *batch, int group);
void nodes_scatter(PointsBatch *batch, int group);
// Reads the slab's rows of a vector at points.
void points_load(const PointsBatch *batch, const CeedScalar *vector, int num_comp, CeedScalar *rows);
void points_store(const PointsBatch *batch, int group);
// Adds the element matrices, which the workspace holds as [input component][input node][output component][output node].
void matrices_add(const PointsBatch *batch);

// batch.c: takes the batch's pieces through the route's task.
void points_batch_run(PointsBatch *batch);
