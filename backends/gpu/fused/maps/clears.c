// Finds what an overwriting kernel needs cleared of its output.
#include <stdlib.h>

#include "backends/gpu/fused/maps/builder.h"

// Clearing a gap shorter than this costs less than another launch.
enum { MIN_GAP = 1 << 20 };

bool restriction_outgrows_cache(CeedElemRestriction restriction, const Capabilities *device) {
  return device->starts_blocks_in_order && restriction->l_size * sizeof(CeedScalar) > device->cache_bytes / 2 &&
         restriction->l_size / PAGE_ENTRIES < INT32_MAX / 4;
}

static void list_runs(const Builder *builder) {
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

// `pages` has room for every page, and `is_due` starts as false for each.
static int list_pages(const Builder *builder, CeedSize total, CeedInt *pages, bool *is_due) {
  const CeedElemRestriction restriction = builder->restriction;
  NodeMap                  *map         = builder->map;
  const CeedInt            *offset      = builder->offsets;

  for (CeedSize i = 0; i < restriction->l_size; i++) is_due[i / PAGE_ENTRIES] |= !builder->is_written[i];
  for (CeedInt elem = 0; elem < restriction->num_elem; elem++) {
    for (const CeedInt *end = offset + restriction->elem_size; offset < end; offset++) {
      for (CeedSize comp = 0; comp < restriction->num_comp; comp++) {
        const size_t page = (size_t)(*offset + comp * restriction->comp_stride) / PAGE_ENTRIES;

        if (!is_due[page]) continue;
        is_due[page]                    = false;
        map->page_users[map->num_pages] = elem;
        pages[map->num_pages++]         = (CeedInt)page;
      }
    }
  }
  for (CeedInt page = 0; page < total; page++) {
    if (!is_due[page]) continue;
    map->page_users[map->num_pages] = restriction->num_elem;
    pages[map->num_pages++]         = page;
  }
  return gpu_upload(builder->ceed, pages, map->num_pages * sizeof *pages, &map->pages);
}

int builder_list_clears(const Builder *builder) {
  const CeedSize total  = (builder->restriction->l_size + PAGE_ENTRIES - 1) / PAGE_ENTRIES;
  CeedInt       *pages  = NULL;
  bool          *is_due = NULL;

  list_runs(builder);
  if (builder->map->key.kind != MAP_MARKED || !restriction_outgrows_cache(builder->restriction, gpu_capabilities(builder->ceed))) {
    return CEED_ERROR_SUCCESS;
  }
  int error = ALLOCATE(builder->ceed, total, &builder->map->page_users);

  if (!error) error = ALLOCATE(builder->ceed, total, &pages);
  if (!error) error = ALLOCATE(builder->ceed, total, &is_due);
  if (!error) error = list_pages(builder, total, pages, is_due);
  free(pages), free(is_due);
  return error;
}
