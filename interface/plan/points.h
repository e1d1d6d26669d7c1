// What every fused route needs of an operator at points: how its points are shared out, and its bases as polynomials.
//
// A piece is a run of one cell's points: all of them, or a part of a crowded cell. A batch is a few pieces that are evaluated side by
// side, in rounds that take a few points of each. The pieces of a batch need about as many rounds as each other, and an empty cell has
// no piece, so the work follows the count of points however they are spread.
#pragma once

#include "interface/plan/plan.h"

// The points in the order of their cells.
typedef struct {
  const CeedInt *offsets;     // of the plan's points, on the host
  CeedInt        begin, end;  // the positions there that hold the points' numbers
} PointList;

typedef struct {
  CeedInt cell;
  CeedInt first, count;  // positions in the list
  CeedInt rank;          // among the pieces of its cell
} Piece;

// How a route takes pieces.
typedef struct {
  int round_points;  // of one piece
  int batch_pieces;
  // The batches that run at the same time. Pieces are cut short enough for all of them to finish together.
  // With 0, no cell is cut, and the longest piece of a batch need not be its first.
  int num_concurrent;
} PieceSizes;

// Batch b starts at piece b * batch_pieces, with one that needs the most rounds. Only the last batch may have fewer pieces.
// Batches are in the order of their last cells, so those that follow each other are close in the mesh.
typedef struct {
  Piece  *items;  // for free()
  CeedInt count;
  CeedInt max_rank;  // 0 if no cell is cut
} Pieces;

// Comes before a plan is offered to a backend. It gives the bases of all groups their BasisTables.chebyshev, and sets `*refusal` if no
// route can fuse the task. Otherwise no entry of an output at points is written twice.
int points_prepare(const Plan *plan, Task task, const char **refusal);

int points_list(const Plan *plan, PointList *list);
// Shares out the points of a list, or of a part of one. It takes one pass over their cells, and none over the points.
int pieces_create(const Plan *plan, PointList list, PieceSizes sizes, Pieces *pieces);

// Whether an output at points writes every entry of a target.
static inline bool points_cover(PointList list, CeedInt num_comp, const Target *target) {
  return (CeedSize)(list.end - list.begin) * num_comp == target->length;
}
