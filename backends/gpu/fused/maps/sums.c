// Lays out the buffer of an ordered sum, for one window of elements at a time.
#include <stdlib.h>

#include "backends/gpu/fused/maps/builder.h"

// Counts the window's values at each shared node, and lists those nodes in the order of the L-vector. Returns the highest count.
static CeedInt count_values(const Builder *builder, CeedSize first, CeedSize end, MapSum *sum) {
  const CeedSize size = builder->restriction->elem_size;
  CeedInt        most = 0;

  for (const CeedInt *offset = builder->offsets + first * size; offset < builder->offsets + end * size; offset++) {
    if (!node_is_unshared(builder, *offset)) most = CeedIntMax(most, ++builder->counts[*offset]);
  }
  for (CeedSize offset = 0; offset < builder->num_offsets; offset++) {
    if (builder->counts[offset]) builder->nodes[sum->num_nodes++] = (CeedInt)offset;
  }
  return most;
}

// Sorts the nodes by falling count, keeping their order among equals, and finds where each rank of values starts.
static void rank_nodes(const Builder *builder, const MapSum *sum, CeedInt num_starts, CeedInt *cursors, CeedInt *offsets) {
  // First cursors[m] counts the nodes with more than m values. Those are rank m's values, and they precede the nodes with m.
  for (CeedInt i = 0; i < sum->num_nodes; i++) cursors[builder->counts[builder->nodes[i]] - 1]++;
  for (CeedInt rank = num_starts - 2; rank >= 0; rank--) cursors[rank] += cursors[rank + 1];
  for (CeedInt rank = 1; rank < num_starts; rank++) builder->starts[rank] = builder->starts[rank - 1] + cursors[rank - 1];
  for (CeedInt i = 0; i < sum->num_nodes; i++) {
    const CeedInt offset = builder->nodes[i], rank = cursors[builder->counts[offset]]++;

    offsets[rank]           = builder->ranks[offset] ? ~offset : offset;
    builder->ranks[offset]  = rank + 1;
    builder->counts[offset] = 0;
  }
}

static int windows_start(Builder *builder) {
  NodeMap       *map    = builder->map;
  const CeedSize window = map->key.window, values = window * builder->restriction->elem_size;

  CeedCall(ALLOCATE(builder->ceed, (builder->restriction->num_elem + window - 1) / window, &map->sums));
  CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &builder->counts));
  CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &builder->ranks));
  return ALLOCATE(builder->ceed, values < builder->num_offsets ? values : builder->num_offsets, &builder->nodes);
}

int builder_open_window(Builder *builder, CeedSize first, CeedSize end) {
  NodeMap *map     = builder->map;
  CeedInt *cursors = NULL, *offsets = NULL;

  if (!first) CeedCall(windows_start(builder));
  MapSum *sum = &map->sums[map->num_sums++];

  for (CeedInt i = 0; first && i < sum[-1].num_nodes; i++) builder->counts[builder->nodes[i]] = 0;
  const CeedInt num_starts = count_values(builder, first, end, sum) + 2 * SUM_RANKS;

  free(builder->starts);
  builder->starts = NULL;
  int error       = ALLOCATE(builder->ceed, num_starts, &builder->starts);

  if (!error) error = ALLOCATE(builder->ceed, num_starts, &cursors);
  if (!error) error = ALLOCATE(builder->ceed, sum->num_nodes, &offsets);
  if (!error) {
    rank_nodes(builder, sum, num_starts, cursors, offsets);
    map->num_places = CeedIntMax(map->num_places, builder->starts[num_starts - 1]);
    error           = gpu_upload(builder->ceed, builder->starts, num_starts * sizeof(CeedInt), &sum->starts);
  }
  if (!error) error = gpu_upload(builder->ceed, offsets, sum->num_nodes * sizeof *offsets, &sum->offsets);
  free(cursors), free(offsets);
  return error;
}
