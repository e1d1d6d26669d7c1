// What the launch of a kernel at points has of its own: the pieces on the device, and sums in a fixed order.
//
// In an ordered sum each piece writes its nodal values to a place in a buffer. A cell's first piece has the cell's number as its place,
// and later pieces have places after all cells. Those are folded onto the first, and the staged scatter then adds the cells in order.
#pragma once

#include "backends/gpu/fused/build.h"
#include "interface/plan/points.h"

// The pieces that one thread of a fold adds up.
enum { FOLD_TERMS = 16 };

typedef struct {
  PointList      list;
  const CeedInt *offsets;  // of the points; this and the next two are on the device
  void          *pieces, *later_pieces;
  CeedInt        num_pieces, num_later, max_rank;
  RuntimeKernel *fold_function;
} PiecesLaunch;

// Shares out the points for a kernel, given a zeroed record.
int  pieces_launch_create(const Plan *plan, const Kernel *kernel, PiecesLaunch *launch);
void pieces_launch_release(Ceed ceed, PiecesLaunch *launch);
// Makes the buffer of a group with ADDRESS_PIECE.
int pieces_buffer_create(const Plan *plan, const GroupDesign *group, const PiecesLaunch *launch, CeedScalar **buffer);

// Readies a target that is to be overwritten through `restriction`, and tells whether the kernel may store to it.
int pieces_clear(const Plan *plan, const PiecesLaunch *launch, Addressing addressing, CeedElemRestriction restriction, const Target *target,
                 int *overwrite);
// Adds a buffer to its target, after the kernel. That has applied any orientation, so the restriction must have none.
int pieces_sum(const Plan *plan, const PiecesLaunch *launch, CeedElemRestriction restriction, CeedScalar *buffer, const Target *target);
