// What an operator keeps for its assemblies.
#pragma once

#include "interface/operator/operator.h"

// The assembled QFunction, which a multigrid hierarchy shares.
struct Linearization {
  int                 ref_count;
  bool                is_reused, is_stale;
  CeedVector          values;  // NULL until it is first needed
  CeedElemRestriction restriction;
};

// The active groups of one side.
typedef struct {
  CeedInt             count;
  int                 groups[CEED_FIELD_MAX];  // their indices in the plan
  CeedInt             rows[CEED_FIELD_MAX];    // the sum of K over a group's fields
  CeedElemRestriction restrictions[CEED_FIELD_MAX];
  CeedBasis           bases[CEED_FIELD_MAX];
  CeedScalar         *tables[CEED_FIELD_MAX];  // [Q][rows][P] on the host; NULL until assembly_table is called
} ActiveGroups;

// What the diagonals need to know of an active output group's restriction. Each member is found when first needed.
typedef struct {
  bool                is_surveyed, repeats_entries;  // some element reaches an L entry twice
  CeedInt             max_offset;
  CeedElemRestriction scatters[2];  // without signs: onto the diagonal, and onto the point blocks
} DiagonalMap;

struct CeedOperatorAssemblyData_private {
  CeedOperator op;  // borrowed
  ActiveGroups sides[2];
  DiagonalMap  maps[CEED_FIELD_MAX];
};

// Makes sure that `op->linearization` exists, perhaps with no values yet.
int linearization_attach(CeedOperator op);
// Drops the values, whose shape no longer fits, and keeps the settings.
void linearization_forget(CeedOperator op);
void assembly_release(CeedOperator op);

// Makes sure that `op->assembly_data` and the lowering exist, for a plain operator that has all its fields.
int assembly_data_update(CeedOperator op);
// The stacked basis matrices of an active group's fields, borrowed.
int assembly_table(CeedOperator op, Side side, int group, const CeedScalar **table);
