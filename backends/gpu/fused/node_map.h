// A restriction's offsets as a fused kernel reads them: in the order of its threads, and marked where no sum is needed.
#pragma once

#include "backends/gpu/fused/design/design.h"

typedef enum {
  MAP_READ,          // offsets; those of unshared nodes may be complemented
  MAP_MARKED,        // offsets, complemented at the nodes that one entry alone touches
  MAP_BUFFERED,      // the same at those nodes, and places in a buffer at the rest
  MAP_ALL_BUFFERED,  // places in a buffer at every node
} MapKind;

typedef struct {
  CeedSize first, count;
} Run;

enum { MAP_MAX_CLEARS = 18 };

typedef struct NodeMap {
  struct NodeMap *next;
  MapKind         kind;
  MapOrder        order;
  const CeedInt  *entries;  // on the device
  // Why the nodes cannot be buffered, or NULL. A map with a refusal has no arrays.
  const char *refusal;

  // Runs of the L-vector that cover every entry which an overwriting kernel adds to or never touches.
  int num_clears;
  Run clears[MAP_MAX_CLEARS];

  // The buffered nodes, as jit-source/fused/sum.h takes them.
  CeedInt  num_shared, num_places;
  CeedInt *shared_offsets, *starts, *owned_entries;
} NodeMap;

// Finds or builds a map, which the restriction owns.
int node_map_get(CeedElemRestriction restriction, MapKind kind, const MapOrder *order, const NodeMap **map);
