// The owners of a multigrid transfer. A prolongation adds up, at each fine node, what every element there interpolates, and scales the sum.
// Between conforming spaces those values are all the same, so one entry of each node, its owner, can stand for the rest: no sum, no
// clearing, and mostly no scale. The restriction is the transpose, and reads the owners alone.
#pragma once

#include "interface/plan/plan.h"

// A prolongation and its restriction share the record.
typedef struct {
  int        ref_count;
  Mirror     offsets;       // the fine restriction's, with -1 at the entries that own nothing
  bool       cover_vector;  // every entry of the fine vector has an owner
  CeedVector weights;       // the scale times the count of a node's entries, or NULL if that is 1 at every node
  uint64_t   scale_state;   // that `weights` were made from
} Owners;

// Leaves `*owners` NULL unless the entries of every fine node agree. `basis` has the fine nodes as its points.
int  owners_create(CeedElemRestriction fine, CeedElemRestriction coarse, CeedBasis basis, CeedVector scale, Owners **owners);
void owners_release(Ceed ceed, Owners **owners);
// Adds the owners to the plan of either transfer, unless its scale has been changed.
int plan_add_owners(Plan *plan, Owners *owners);
// Whether that still holds.
bool owners_hold(const Plan *plan, const Owners *owners);
