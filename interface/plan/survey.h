// The survey of a restriction: what its offsets are like. It stays with the restriction, and serves its copies too. Each part is made when
// it is first asked for, where the offsets are, with work that follows their count and never the length of the vector.
#pragma once

#include "interface/restriction/passes.h"

// Which nodes are shared. A node is one offset.
typedef struct {
  unsigned most_entries;      // that have one node
  unsigned num_unshared;      // nodes with one entry
  bool     components_alias;  // two nodes reach one entry of the vector, through different components
  // As in SfPass.
  CeedSize num_bins;
  int      hash_bits;
  Mirror   keys, classes;
} Sharing;

// The elements that reach an entry of the vector twice, in rising order.
typedef struct {
  CeedInt  count;
  CeedInt *elements;
} Repeats;

// A run is nodes of an element that follow each other in the vector, in every element: `step` entries apart.
typedef struct {
  int node, run, place;  // its place in that run
} RunNode;

typedef struct {
  int      count, step;
  RunNode *nodes;  // all of an element's, run by run
} Runs;

// These take a restriction that has elements, and the results live as long as it does.
int survey_sharing(CeedElemRestriction restriction, const Sharing **sharing);  // not strided
int survey_repeats(CeedElemRestriction restriction, const Repeats **repeats);  // not at points
int survey_runs(CeedElemRestriction restriction, const Runs **runs);           // neither; made on the host

// As passes_open, for passes that look up nodes. With `sorts_chains` it picks a side on which sorting is quick.
int survey_open_passes(CeedElemRestriction restriction, bool sorts_chains, Passes *passes, const Sharing **sharing);
// Sets all components of each node to the number of its entries, in a vector in the backend's memory. The restriction has offsets, is not
// at points, and its components do not alias.
int survey_write_counts(CeedElemRestriction restriction, CeedScalar *counts);
