// Builds node maps on the host, and keeps them with their restriction.
#include "backends/gpu/fused/node_map.h"

#include <stdlib.h>

#include "backends/gpu/fused/generate/generate.h"

// Clearing a gap shorter than this costs less than another launch.
enum { MIN_GAP = 1 << 20 };

typedef struct {
  Ceed                ceed;
  CeedElemRestriction restriction;
  NodeMap            *map;
  const CeedInt      *offsets;
  CeedSize            num_entries, num_offsets;
  uint32_t           *touches;     // by offset: how many entries have it, up to UINT32_MAX
  unsigned char      *is_written;  // by L index: an overwriting apply stores it
  bool                is_aliased;  // two offsets reach one L index through their components
  CeedInt            *ranks, *starts, *shared_offsets, *entries;
  CeedInt             num_starts;
} Builder;

static bool node_is_unshared(const Builder *builder, CeedSize offset) {
  return builder->touches[offset] == 1 && !builder->is_aliased && builder->map->kind != MAP_ALL_BUFFERED;
}

static int count_touches(Builder *builder) {
  const CeedElemRestriction restriction = builder->restriction;

  builder->num_offsets = restriction->l_size < INT32_MAX ? restriction->l_size : (CeedSize)INT32_MAX + 1;
  CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &builder->touches));
  CeedCall(ALLOCATE(builder->ceed, restriction->l_size, &builder->is_written));
  for (CeedSize i = 0; i < builder->num_entries; i++) {
    uint32_t *touches = &builder->touches[builder->offsets[i]];

    *touches += *touches < UINT32_MAX;
  }
  for (CeedSize offset = 0; offset < builder->num_offsets; offset++) {
    for (CeedSize comp = 0; comp < restriction->num_comp && builder->touches[offset]; comp++) {
      unsigned char *mark = &builder->is_written[offset + comp * restriction->comp_stride];

      builder->is_aliased |= *mark;
      *mark = 1;
    }
  }
  for (CeedSize offset = 0; offset < builder->num_offsets && builder->map->kind == MAP_MARKED; offset++) {
    if (!builder->touches[offset] || node_is_unshared(builder, offset)) continue;
    for (CeedSize comp = 0; comp < restriction->num_comp; comp++) builder->is_written[offset + comp * restriction->comp_stride] = 0;
  }
  return CEED_ERROR_SUCCESS;
}

static void list_clears(const Builder *builder) {
  NodeMap       *map    = builder->map;
  const CeedSize length = builder->restriction->l_size, share = length / (MAP_MAX_CLEARS - 2), gap = share > MIN_GAP ? share : MIN_GAP;
  CeedSize       end = 0;

  for (CeedSize i = 0; i < length; i++) {
    if (builder->is_written[i]) continue;
    if (!map->num_clears || i - end >= gap) map->clears[map->num_clears++].first = i;
    end                                    = i + 1;
    map->clears[map->num_clears - 1].count = end - map->clears[map->num_clears - 1].first;
  }
}

// Sorts the shared nodes by falling multiplicity, keeping the order of the L-vector among equals, and finds where each rank starts.
static int rank_shared_nodes(Builder *builder) {
  NodeMap *map  = builder->map;
  uint32_t most = 0;
  CeedInt *cursors;

  for (CeedSize offset = 0; offset < builder->num_offsets; offset++)
    most = builder->touches[offset] > most ? builder->touches[offset] : most;
  builder->num_starts = (CeedInt)most + 2 * SUM_RANKS;
  CeedCall(ALLOCATE(builder->ceed, builder->num_starts, &builder->starts));
  CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &builder->ranks));
  CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &builder->shared_offsets));
  CeedCall(ALLOCATE(builder->ceed, builder->num_starts, &cursors));
  // First cursors[m] counts the nodes of multiplicity above m. Those are rank m's values, and they precede the nodes of multiplicity m.
  for (CeedSize offset = 0; offset < builder->num_offsets; offset++) {
    if (builder->touches[offset] && !node_is_unshared(builder, offset)) cursors[builder->touches[offset] - 1]++;
  }
  for (CeedInt rank = (CeedInt)most - 1; rank >= 0; rank--) cursors[rank] += cursors[rank + 1];
  for (CeedInt rank = 1; rank < builder->num_starts; rank++) builder->starts[rank] = builder->starts[rank - 1] + cursors[rank - 1];
  map->num_shared = cursors[0];
  map->num_places = builder->starts[most];
  for (CeedSize offset = 0; offset < builder->num_offsets; offset++) {
    if (!builder->touches[offset] || node_is_unshared(builder, offset)) continue;
    builder->ranks[offset]                          = cursors[builder->touches[offset]]++;
    builder->shared_offsets[builder->ranks[offset]] = (CeedInt)offset;
  }
  free(cursors);
  return CEED_ERROR_SUCCESS;
}

static CeedInt node_place(const MapOrder *order, CeedInt node) {
  CeedInt place = 0, stride = 1, slowest = 0;

  for (int direction = 0; direction < order->dim; direction++, node /= order->nodes_1d) {
    if (direction == order->slowest_direction)
      slowest = node % order->nodes_1d;
    else
      place += node % order->nodes_1d * stride, stride *= order->nodes_1d;
  }
  return place + slowest * stride;
}

static int pack_entries(Builder *builder, CeedSize *size) {
  const NodeMap *map      = builder->map;
  const CeedSize num_elem = builder->restriction->num_elem, nodes = builder->restriction->elem_size;
  const CeedSize lanes = map->order.is_elem_fastest ? MAP_LANES : 1;
  CeedInt       *places;
  uint32_t      *seen = NULL;

  *size = (num_elem + lanes - 1) / lanes * lanes * nodes;
  CeedCall(ALLOCATE(builder->ceed, *size, &builder->entries));
  if (builder->ranks) CeedCall(ALLOCATE(builder->ceed, builder->num_offsets, &seen));
  const int error = ALLOCATE(builder->ceed, nodes, &places);

  for (CeedInt node = 0; node < nodes && !error; node++) places[node] = node_place(&map->order, node);
  for (CeedSize elem = 0; elem < num_elem && !error; elem++) {
    CeedInt *entries = &builder->entries[elem / lanes * lanes * nodes + elem % lanes];

    for (CeedSize node = 0; node < nodes; node++) {
      const CeedInt offset = builder->offsets[elem * nodes + node];

      if (builder->touches && node_is_unshared(builder, offset))
        entries[places[node] * lanes] = ~offset;
      else
        entries[places[node] * lanes] = seen ? builder->starts[seen[offset]++] + builder->ranks[offset] : offset;
    }
  }
  if (!error) free(places);
  free(seen);
  return error;
}

static int upload(Ceed ceed, const CeedInt *host, CeedSize count, CeedInt **device) {
  if (!count) return CEED_ERROR_SUCCESS;
  CeedCall(memory_allocate(ceed, CEED_MEM_DEVICE, count * sizeof *host, device));
  return memory_copy(ceed, *device, CEED_MEM_DEVICE, host, CEED_MEM_HOST, count * sizeof *host);
}

static int map_fill(Builder *builder) {
  NodeMap          *map         = builder->map;
  const bool        is_buffered = map->kind == MAP_BUFFERED || map->kind == MAP_ALL_BUFFERED;
  const bool        is_original = map->kind == MAP_READ && map->order.dim == 1 && !map->order.is_elem_fastest;
  RestrictionArrays arrays;
  CeedSize          size;

  CeedCall(restriction_arrays(builder->restriction, is_original ? CEED_MEM_DEVICE : CEED_MEM_HOST, &arrays));
  if (is_original) {
    map->entries = arrays.offsets;
    return CEED_ERROR_SUCCESS;
  }
  builder->offsets = arrays.offsets;
  if (map->kind != MAP_READ) {
    CeedCall(count_touches(builder));
    list_clears(builder);
  }
  if (is_buffered && builder->is_aliased) map->refusal = "the components of different nodes overlap, and their sum must have a fixed order";
  if (is_buffered && builder->num_entries > INT32_MAX - 2 * SUM_RANKS) map->refusal = "an ordered sum takes at most 2^31 element nodes";
  if (map->refusal) return CEED_ERROR_SUCCESS;
  if (is_buffered) CeedCall(rank_shared_nodes(builder));
  CeedCall(pack_entries(builder, &size));
  CeedCall(upload(builder->ceed, builder->entries, size, &map->owned_entries));
  map->entries = map->owned_entries;
  CeedCall(upload(builder->ceed, builder->starts, builder->num_starts, &map->starts));
  return upload(builder->ceed, builder->shared_offsets, map->num_shared, &map->shared_offsets);
}

static void maps_destroy(Ceed ceed, void *first) {
  for (NodeMap *map = first, *next; map; map = next) {
    next = map->next;
    memory_release(ceed, CEED_MEM_DEVICE, map->owned_entries);
    memory_release(ceed, CEED_MEM_DEVICE, map->shared_offsets);
    memory_release(ceed, CEED_MEM_DEVICE, map->starts);
    free(map);
  }
}

int node_map_get(CeedElemRestriction restriction, MapKind kind, const MapOrder *order, const NodeMap **result) {
  restriction      = restriction_owner(restriction);
  Attachment *maps = &restriction->fused_attachment;

  for (const NodeMap *map = maps->data; map; map = map->next) {
    if ((map->kind == kind || (kind == MAP_READ && map->kind == MAP_MARKED)) && map_order_equal(&map->order, order)) {
      *result = map;
      return CEED_ERROR_SUCCESS;
    }
  }
  Builder builder = {.ceed        = object_ceed(restriction),
                     .restriction = restriction,
                     .num_entries = (CeedSize)restriction->num_elem * restriction->elem_size};

  CeedCall(ALLOCATE(builder.ceed, 1, &builder.map));
  *builder.map    = (NodeMap){.kind = kind, .order = *order};
  const int error = map_fill(&builder);

  free(builder.touches), free(builder.is_written), free(builder.ranks);
  free(builder.starts), free(builder.shared_offsets), free(builder.entries);
  if (error) {
    maps_destroy(builder.ceed, builder.map);
    return error;
  }
  builder.map->next = maps->data;
  *maps             = (Attachment){builder.map, maps_destroy};
  *result           = builder.map;
  return CEED_ERROR_SUCCESS;
}
