// Builds node maps on the host, and keeps them with their restriction.
#include <stdlib.h>

#include "backends/gpu/fused/maps/builder.h"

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
  for (CeedSize offset = 0; offset < builder->num_offsets && builder->map->key.kind == MAP_MARKED; offset++) {
    if (!builder->touches[offset] || node_is_unshared(builder, offset)) continue;
    for (CeedSize comp = 0; comp < restriction->num_comp; comp++) builder->is_written[offset + comp * restriction->comp_stride] = 0;
  }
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

static void pack_entries(const Builder *builder, CeedSize first, CeedSize end) {
  const CeedSize nodes = builder->restriction->elem_size, lanes = builder->map->key.order.is_elem_fastest ? MAP_LANES : 1;

  for (CeedSize elem = first; elem < end; elem++) {
    CeedInt *entries = &builder->entries[elem / lanes * lanes * nodes + elem % lanes];

    for (CeedSize node = 0; node < nodes; node++) {
      const CeedInt offset = builder->offsets[elem * nodes + node];

      entries[builder->places[node] * lanes] = node_is_unshared(builder, offset) ? ~offset
                                               : builder->starts                 ? builder_take_place(builder, offset)
                                                                                 : offset;
    }
  }
}

// An entry of the first block. `repeat` counts the earlier ones with its offset.
typedef struct {
  CeedInt repeat, offset, item;
} Sortable;

static int sortable_compare(const void *left, const void *right) {
  const Sortable *a = left, *b = right;

  return a->repeat != b->repeat ? a->repeat - b->repeat : a->offset != b->offset ? a->offset - b->offset : a->item - b->item;
}

// Puts every block in the order that sorts the first, moves it up by one, and leaves that order in front. Mesh libraries number alike
// around every element, so it suits the rest. Repeats of a node are kept apart, since atomic additions to one address take turns.
static int sort_blocks(const Builder *builder, CeedInt size, CeedSize num_blocks) {
  const CeedSize total = builder->num_entries;
  const CeedInt  count = total < size ? (CeedInt)total : size;
  Sortable      *items;

  CeedCall(ALLOCATE(builder->ceed, size, &items));
  for (CeedInt i = 0; i < size; i++) items[i] = (Sortable){0, i < count ? builder->offsets[i] : 0, i};
  qsort(items, count, sizeof *items, sortable_compare);
  for (CeedInt i = 1; i < count; i++) items[i].repeat = items[i].offset == items[i - 1].offset ? items[i - 1].repeat + 1 : 0;
  qsort(items, count, sizeof *items, sortable_compare);
  for (CeedSize first = (num_blocks - 1) * size; first >= 0; first -= size) {
    for (CeedInt i = 0; i < size; i++) {
      // A spare slot repeats the block's first.
      const CeedInt item = first + items[i].item < total ? items[i].item : items[i].item % builder->restriction->elem_size;

      builder->entries[first + size + i] = builder->entries[first + item];
    }
  }
  for (CeedInt i = 0; i < size; i++) builder->entries[i] = items[i].item;
  free(items);
  return CEED_ERROR_SUCCESS;
}

static int entries_make(Builder *builder) {
  NodeMap        *map   = builder->map;
  const MapOrder *order = &map->key.order;
  const CeedInt   nodes = builder->restriction->elem_size, group = order->is_elem_fastest ? MAP_LANES : CeedIntMax(1, order->sorted_slots);
  const CeedSize  num_elem = builder->restriction->num_elem, window = map->key.window ? map->key.window : num_elem;
  const CeedSize  num_groups = (num_elem + group - 1) / group, size = (num_groups + (order->sorted_slots > 0)) * group * nodes;

  CeedCall(ALLOCATE(builder->ceed, size, &builder->entries));
  CeedCall(ALLOCATE(builder->ceed, nodes, &builder->places));
  for (CeedInt node = 0; node < nodes; node++) builder->places[node] = node_place(order, node);
  for (CeedSize first = 0; first < num_elem; first += window) {
    const CeedSize end = first + window < num_elem ? first + window : num_elem;

    if (map->key.window) CeedCall(builder_open_window(builder, first, end));
    pack_entries(builder, first, end);
  }
  if (order->sorted_slots) CeedCall(sort_blocks(builder, group * nodes, num_groups));
  CeedCall(gpu_upload(builder->ceed, builder->entries, size * sizeof(CeedInt), &map->owned_entries));
  map->entries = map->owned_entries;
  return CEED_ERROR_SUCCESS;
}

static int map_fill(Builder *builder) {
  NodeMap          *map         = builder->map;
  const MapKey     *key         = &map->key;
  const bool        is_original = key->kind == MAP_READ && key->order.dim == 1 && !key->order.is_elem_fastest && !key->order.sorted_slots;
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(builder->restriction, is_original ? CEED_MEM_DEVICE : CEED_MEM_HOST, &arrays));
  if (is_original) {
    map->entries = arrays.offsets;
    return CEED_ERROR_SUCCESS;
  }
  builder->offsets = arrays.offsets;
  if (key->kind != MAP_READ) {
    CeedCall(count_touches(builder));
    CeedCall(builder_list_clears(builder));
  }
  if (key->window && builder->is_aliased) map->refusal = "the components of different nodes overlap, and their sum must have a fixed order";
  return map->refusal ? CEED_ERROR_SUCCESS : entries_make(builder);
}

static void maps_destroy(Ceed ceed, void *first) {
  for (NodeMap *map = first, *next; map; map = next) {
    next = map->next;
    for (int i = 0; i < map->num_sums; i++) {
      memory_release(ceed, CEED_MEM_DEVICE, map->sums[i].offsets);
      memory_release(ceed, CEED_MEM_DEVICE, map->sums[i].starts);
    }
    memory_release(ceed, CEED_MEM_DEVICE, map->owned_entries);
    memory_release(ceed, CEED_MEM_DEVICE, map->pages);
    free(map->sums), free(map->page_users), free(map);
  }
}

static bool map_serves(const NodeMap *map, const MapKey *key) {
  const bool is_alike = map->key.kind == key->kind || (key->kind == MAP_READ && map->key.kind == MAP_MARKED);

  return is_alike && map->key.window == key->window && map_order_equal(&map->key.order, &key->order);
}

int node_map_get(CeedElemRestriction restriction, const MapKey *key, const NodeMap **result) {
  restriction      = restriction_owner(restriction);
  Attachment *maps = &restriction->fused_attachment;

  for (*result = maps->data; *result; *result = (*result)->next) {
    if (map_serves(*result, key)) return CEED_ERROR_SUCCESS;
  }
  Builder builder = {.ceed        = object_ceed(restriction),
                     .restriction = restriction,
                     .num_entries = (CeedSize)restriction->num_elem * restriction->elem_size};

  CeedCall(ALLOCATE(builder.ceed, 1, &builder.map));
  builder.map->key = *key;
  const int error  = map_fill(&builder);

  free(builder.touches), free(builder.is_written), free(builder.entries), free(builder.places);
  free(builder.counts), free(builder.ranks), free(builder.nodes), free(builder.starts);
  if (error) {
    maps_destroy(builder.ceed, builder.map);
    return error;
  }
  builder.map->next = maps->data;
  *maps             = (Attachment){builder.map, maps_destroy};
  *result           = builder.map;
  return CEED_ERROR_SUCCESS;
}
