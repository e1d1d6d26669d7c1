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
  MapKind  kind;
  MapOrder order;
  CeedInt  window;  // the elements that use the buffer at a time; 0 if there is none
} MapKey;

typedef struct {
  CeedSize first, count;
} Run;

enum { MAP_MAX_CLEARS = 18 };

// The buffered nodes of one window, as jit-source/fused/sum.h takes them.
typedef struct {
  CeedInt  num_nodes;
  CeedInt *offsets, *starts;  // on the device
} MapSum;

typedef struct NodeMap {
  struct NodeMap *next;
  MapKey          key;
  const CeedInt  *entries;        // on the device
  CeedInt        *owned_entries;  // NULL if they are the restriction's
  // Why the nodes cannot be buffered, or NULL. A map with a refusal has no arrays.
  const char *refusal;

  // Runs of the L-vector that cover every entry which an overwriting kernel adds to or never touches.
  int num_clears;
  Run clears[MAP_MAX_CLEARS];
  // For an output that outgrows the cache, the same as pages in the order of their first use. Each has its number on the device, and on
  // the host an element no later than the first that uses it.
  CeedInt  num_pages;
  CeedInt *pages, *page_users;

  int     num_sums;
  MapSum *sums;
  CeedInt num_places;  // of the buffer
} NodeMap;

// Finds or builds a map, which the restriction owns.
int node_map_get(CeedElemRestriction restriction, const MapKey *key, const NodeMap **map);
// The restriction's newest map, or NULL. `next` leads to the older ones.
const NodeMap *node_map_newest(CeedElemRestriction restriction);
// Frees a map that no route uses.
void node_map_destroy(CeedElemRestriction restriction, const NodeMap *map);
