// Builds node maps, and keeps them with their restriction.
#include <stdlib.h>

#include "backends/gpu/fused/maps/builder.h"

// Marks are not worth a copy of the offsets if fewer than one entry in so many would have one, as with linear elements.
enum { MAX_ENTRIES_PER_MARK = 1024 };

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

// An entry of the first block. `repeat` counts the earlier ones with its offset.
typedef struct {
  CeedInt repeat, offset, item;
} Sortable;

static int sortable_compare(const void *left, const void *right) {
  const Sortable *a = left, *b = right;

  return a->repeat != b->repeat ? a->repeat - b->repeat : a->offset != b->offset ? a->offset - b->offset : a->item - b->item;
}

// The order that sorts the first block. Mesh libraries number alike around every element, so it suits the rest. Repeats of a node are kept
// apart, since atomic additions to one address take turns.
static int order_sort(const Passes *passes, CeedInt size, unsigned *order) {
  const CeedInt count = passes->pass.num_entries < size ? (CeedInt)passes->pass.num_entries : size;
  Sortable     *items;

  CeedCall(passes_read(passes, order, passes->pass.offsets, count));
  CeedCall(ALLOCATE(passes->ceed, size, &items));
  for (CeedInt i = 0; i < size; i++) items[i] = (Sortable){0, i < count ? (CeedInt)order[i] : 0, i};
  qsort(items, count, sizeof *items, sortable_compare);
  for (CeedInt i = 1; i < count; i++) items[i].repeat = items[i].offset == items[i - 1].offset ? items[i - 1].repeat + 1 : 0;
  qsort(items, count, sizeof *items, sortable_compare);
  for (CeedInt i = 0; i < size; i++) order[i] = (unsigned)items[i].item;
  free(items);
  return CEED_ERROR_SUCCESS;
}

// Fills `table` with the entry that each place takes, in a group of `count` elements.
static int order_write(const Passes *passes, const MapOrder *order, CeedInt count, unsigned *table) {
  const CeedInt nodes = passes->pass.elem_size, size = count * nodes;
  unsigned     *host;
  int           error = CEED_ERROR_SUCCESS;

  CeedCall(ALLOCATE(passes->ceed, size, &host));
  if (order->sorted_slots) {
    error = order_sort(passes, size, host);
  } else {
    for (CeedInt entry = 0; entry < size; entry++) host[node_place(order, entry % nodes) * count + entry / nodes] = (unsigned)entry;
  }
  if (!error) error = passes_write(passes, table, host, size);
  free(host);
  return error;
}

static int entries_make(Builder *builder) {
  NodeMap        *map    = builder->map;
  Passes         *passes = &builder->passes;
  SfPass         *pass   = &passes->pass;
  const MapOrder *order  = &map->key.order;
  const CeedInt   count  = order->is_elem_fastest ? MAP_LANES : CeedIntMax(1, order->sorted_slots);
  const CeedSize  size = (CeedSize)count * pass->elem_size, total = pass->num_entries;
  const CeedSize  length = (total + size - 1) / size * size;
  const CeedSize  window = map->key.window ? (CeedSize)map->key.window * pass->elem_size : total;
  // The table of the order lies beside the entries, and before them if the kernel reads it.
  const CeedSize table_start = order->sorted_slots ? 0 : length, entries_start = order->sorted_slots ? size : 0;
  unsigned      *memory;

  CeedCall(passes_take(passes, length + size, &memory));
  const PackedOffsets packed = {memory, memory + entries_start, memory + table_start, size};

  CeedCall(order_write(passes, order, count, memory + table_start));
  for (CeedSize begin = 0; begin < total; begin += window) {
    const CeedSize end = begin + window < total ? begin + window : total;

    if (map->key.window) CeedCall(builder_place_window(builder, begin, end));
    pass->size  = size;
    pass->table = packed.table;
    pass->out   = memory + entries_start;
    CeedCall(passes_run(passes, map->key.window ? SF_PASS_PACK_PLACES : SF_PASS_PACK, begin, end));
  }
  CeedCall(passes_keep_on_device(passes, memory, length + size, &map->owned_entries));
  map->entries = map->owned_entries;
  // A map with no places in a buffer still has every offset, so the device need not hold them twice.
  const bool stands_in = !map->key.window && passes->side == CEED_MEM_DEVICE;

  if (stands_in && restriction_keep_packed(builder->restriction, &packed)) map->owned_entries = NULL;
  return CEED_ERROR_SUCCESS;
}

static int output_prepare(Builder *builder) {
  NodeMap *map  = builder->map;
  SfPass  *pass = &builder->passes.pass;

  CeedCall(survey_open_passes(builder->restriction, map->key.window, &builder->passes, &builder->sharing));
  const bool is_aliased   = builder->sharing->components_alias;
  const bool has_unshared = builder->sharing->num_unshared > pass->num_entries / MAX_ENTRIES_PER_MARK;

  pass->marks = map->key.kind == MAP_BUFFERED || (map->key.kind == MAP_MARKED && has_unshared && !is_aliased);
  if (map->key.window && is_aliased) map->refusal = "the components of different nodes overlap, and their sum must have a fixed order";
  return map->refusal ? CEED_ERROR_SUCCESS : builder_list_clears(builder);
}

static int map_fill(Builder *builder) {
  NodeMap          *map      = builder->map;
  const MapOrder   *order    = &map->key.order;
  const bool        reorders = order->dim > 1 || order->is_elem_fastest || order->sorted_slots;
  RestrictionArrays arrays;

  if (map->key.kind == MAP_READ)
    CeedCall(passes_open(builder->restriction, restriction_side(builder->restriction), &builder->passes));
  else
    CeedCall(output_prepare(builder));
  if (map->refusal) return CEED_ERROR_SUCCESS;
  if (reorders || builder->passes.pass.marks || map->key.window) return entries_make(builder);
  CeedCall(restriction_arrays(builder->restriction, CEED_MEM_DEVICE, &arrays));
  map->entries = arrays.offsets;
  return CEED_ERROR_SUCCESS;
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
    free(map->sums);
    free(map->page_users);
    free(map);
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
  const Ceed ceed    = object_ceed(restriction);
  Builder    builder = {.restriction = restriction};

  CeedCall(ALLOCATE(ceed, 1, &builder.map));
  builder.map->key = *key;
  const int error  = passes_close(&builder.passes, map_fill(&builder));

  free(builder.host_counters);
  free(builder.host_starts);
  if (error) {
    maps_destroy(ceed, builder.map);
    return error;
  }
  builder.map->next = maps->data;
  *maps             = (Attachment){builder.map, maps_destroy};
  *result           = builder.map;
  return CEED_ERROR_SUCCESS;
}

const NodeMap *node_map_newest(CeedElemRestriction restriction) { return restriction_owner(restriction)->fused_attachment.data; }

void node_map_destroy(CeedElemRestriction restriction, const NodeMap *map) {
  Attachment *maps  = &restriction_owner(restriction)->fused_attachment;
  NodeMap    *first = maps->data, **link = &first;

  while (*link != map) link = &(*link)->next;
  NodeMap *taken = *link;

  *link       = taken->next;
  taken->next = NULL;
  maps->data  = first;
  maps_destroy(object_ceed(restriction), taken);
}
