// What the steps that build a node map share. They are passes, so they run where the restriction's offsets are.
#pragma once

#include "backends/gpu/fused/maps/node_map.h"
#include "backends/gpu/fused/text/text.h"
#include "backends/gpu/gpu.h"
#include "interface/plan/survey.h"

typedef struct {
  CeedElemRestriction restriction;
  const Sharing      *sharing;  // NULL for MAP_READ
  NodeMap            *map;
  Passes              passes;  // whose `marks` says if the map has any

  // For the ordered sums. The counters are those of the passes that tally and place.
  CeedSize  num_workers, num_counters, num_starts;
  unsigned *counters, *host_counters, *host_starts;
} Builder;

// clears.c: fills in the map's runs and pages.
int builder_list_clears(Builder *builder);

// sums.c: gives the shared nodes of the entries `begin` to `end` their places in the buffer, and appends that window's sum to the map.
int builder_place_window(Builder *builder, CeedSize begin, CeedSize end);
