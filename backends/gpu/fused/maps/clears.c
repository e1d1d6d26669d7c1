// Finds what an overwriting kernel needs cleared of its output.
#include <stdlib.h>

#include "backends/gpu/fused/maps/builder.h"

// Clearing a gap shorter than this costs less than another launch.
enum { MIN_GAP = 1 << 20 };
// A restriction that reaches less than one part in so many of its vector has it all cleared, and the vector is not searched.
enum { MAX_PARTS = 8 };

// The pages of a vector, on the host.
typedef struct {
  CeedSize  count;
  unsigned *is_due, *elements_left;  // as the passes leave them: the second counts the elements from the page's first user on
  CeedInt  *ends, *numbers;          // for sorting
} Pages;

// Whether an output through this restriction is worth clearing within its kernel, on a device that can.
static bool restriction_outgrows_cache(CeedElemRestriction restriction, const Capabilities *device) {
  return device->blocks_can_wait && restriction->l_size * sizeof(CeedScalar) > device->cache_bytes / 2 &&
         restriction->l_size / PAGE_ENTRIES < INT32_MAX / 4;
}

static void runs_list(NodeMap *map, CeedSize length, const Pages *pages) {
  const CeedSize share = length / (MAP_MAX_CLEARS - 2);
  const CeedSize gap   = share > MIN_GAP ? share : MIN_GAP;
  CeedSize       end   = 0;

  for (CeedSize page = 0; page < pages->count; page++) {
    const CeedSize first = page * PAGE_ENTRIES;

    if (!pages->is_due[page]) continue;
    if (!map->num_clears || first - end >= gap) map->clears[map->num_clears++].first = first;
    end                                    = first + PAGE_ENTRIES < length ? first + PAGE_ENTRIES : length;
    map->clears[map->num_clears - 1].count = end - map->clears[map->num_clears - 1].first;
  }
}

// Sorts the pages that are due by their first users, by counting. Users are rounded down so that there are no more of them than pages.
static int pages_sort(Ceed ceed, NodeMap *map, CeedInt num_elem, Pages *pages) {
  const CeedInt grain = (CeedInt)(num_elem / pages->count + 1);

  CeedCall(ALLOCATE(ceed, pages->count + 1, &pages->ends));
  CeedCall(ALLOCATE(ceed, pages->count, &pages->numbers));
  CeedCall(ALLOCATE(ceed, pages->count, &map->page_users));
  for (CeedSize page = 0; page < pages->count; page++) {
    if (pages->is_due[page]) pages->ends[(num_elem - pages->elements_left[page]) / grain]++;
  }
  for (CeedSize key = 1; key <= pages->count; key++) pages->ends[key] += pages->ends[key - 1];
  map->num_pages = pages->ends[pages->count];
  for (CeedSize page = pages->count - 1; page >= 0; page--) {
    if (!pages->is_due[page]) continue;
    const CeedInt key   = (CeedInt)(num_elem - pages->elements_left[page]) / grain;
    const CeedInt place = --pages->ends[key];

    pages->numbers[place]  = (CeedInt)page;
    map->page_users[place] = key * grain;
  }
  return array_upload(ceed, pages->numbers, map->num_pages, sizeof *pages->numbers, &map->pages);
}

static int pages_list(Builder *builder, Pages *pages) {
  const CeedElemRestriction restriction = builder->restriction;
  Passes                   *passes      = &builder->passes;
  SfPass                   *pass        = &passes->pass;
  const bool                is_buffered = builder->map->key.window;

  pass->size = __builtin_ctz(PAGE_ENTRIES);
  CeedCall(ALLOCATE(passes->ceed, pages->count, &pages->is_due));
  if (is_buffered || pass->marks) {
    CeedCall(passes_take(passes, pages->count, &pass->out));
    CeedCall(passes_run(passes, is_buffered ? SF_PASS_UNUSED : SF_PASS_UNMARKED, 0, restriction->l_size));
    CeedCall(passes_read(passes, pages->is_due, pass->out, pages->count));
  } else {
    for (CeedSize page = 0; page < pages->count; page++) pages->is_due[page] = true;
  }
  runs_list(builder->map, restriction->l_size, pages);
  if (is_buffered || !restriction_outgrows_cache(restriction, gpu_capabilities(passes->ceed))) return CEED_ERROR_SUCCESS;

  CeedCall(ALLOCATE(passes->ceed, pages->count, &pages->elements_left));
  CeedCall(passes_take(passes, pages->count, &pass->work));
  CeedCall(passes_run(passes, SF_PASS_FIRST_USERS, 0, pass->num_entries));
  CeedCall(passes_read(passes, pages->elements_left, pass->work, pages->count));
  return pages_sort(passes->ceed, builder->map, restriction->num_elem, pages);
}

int builder_list_clears(Builder *builder) {
  const CeedSize length = builder->restriction->l_size;
  Pages          pages  = {.count = (length + PAGE_ENTRIES - 1) / PAGE_ENTRIES};

  if (builder->passes.pass.num_entries * builder->restriction->num_comp < length / MAX_PARTS) {
    builder->map->clears[builder->map->num_clears++] = (Run){0, length};
    return CEED_ERROR_SUCCESS;
  }
  const int error = pages_list(builder, &pages);

  free(pages.is_due);
  free(pages.elements_left);
  free(pages.ends);
  free(pages.numbers);
  return error;
}
