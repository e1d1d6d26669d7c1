// What the steps that build a node map share. Its arrays are on the host.
#pragma once

#include "backends/gpu/fused/maps/node_map.h"
#include "backends/gpu/fused/text/text.h"
#include "backends/gpu/gpu.h"

typedef struct {
  Ceed                ceed;
  CeedElemRestriction restriction;
  NodeMap            *map;
  const CeedInt      *offsets;
  CeedSize            num_entries, num_offsets;
  uint32_t           *touches;     // by offset: how many entries have it, up to UINT32_MAX
  unsigned char      *is_written;  // by L index: an overwriting apply stores it
  bool                is_aliased;  // two offsets reach one L index through their components

  // The window in hand. `counts` and `ranks` go by offset, and a rank stays above 0 once a window has had the node.
  CeedInt *counts, *ranks, *nodes, *starts;

  CeedInt *entries, *places;  // the map, and the place of each node of an element in it
} Builder;

static inline bool node_is_unshared(const Builder *builder, CeedSize offset) {
  return builder->touches && builder->touches[offset] == 1 && !builder->is_aliased && builder->map->key.kind != MAP_ALL_BUFFERED;
}

// clears.c: fills in the map's runs and pages, once the touches are counted.
int builder_list_clears(const Builder *builder);

// sums.c: gives the shared nodes of elements `first` to `end` their places in the buffer, and appends the window's sum to the map.
int builder_open_window(Builder *builder, CeedSize first, CeedSize end);
// The place of the node's next value.
static inline CeedInt builder_take_place(const Builder *builder, CeedInt offset) {
  return builder->starts[builder->counts[offset]++] + builder->ranks[offset] - 1;
}
