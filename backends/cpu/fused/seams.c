// Cuts a mesh into the threads' parts, and finds where they meet.
#include "backends/cpu/fused/seams.h"

#include <stdlib.h>

#include "backends/cpu/fused/transfers.h"

// A spare part is at least one in this many of its worker's batches.
enum { SPARE_SHARE = 16 };

typedef struct {
  Recipe         *recipe;
  Seams          *seams;
  int             num_transfers, num_runs;
  const Transfer *transfers[CEED_FIELD_MAX];
  uint32_t       *firsts[CEED_FIELD_MAX];  // for each entry of each vector, the first batch to reach it, plus one
  uint32_t       *earliest;                // for each batch, the first that shares an entry with it
  uint16_t       *parts;                   // for each batch
} Search;

static int batch_count(const Recipe *recipe, CeedSize batch) {
  const CeedSize left = recipe->plan->num_elem - batch * recipe->kernels->lanes;
  return left < recipe->kernels->lanes ? (int)left : recipe->kernels->lanes;
}

static void search_start(Search *search) {
  Recipe  *recipe                  = search->recipe;
  CeedSize lengths[CEED_FIELD_MAX] = {0};
  for (const Step *step = recipe->steps; step < recipe->steps + recipe->num_steps; step++) {
    if (step->kernel != recipe->kernels->transfer[TO_NODES] || !step->transfer.table) continue;
    const CeedSize reach = transfer_reach(recipe, &step->transfer);
    if (reach > lengths[step->transfer.vector]) lengths[step->transfer.vector] = reach;
    search->transfers[search->num_transfers++] = &step->transfer;
    search->num_runs += step->transfer.num_runs;
  }
  for (int v = 0; v < CEED_FIELD_MAX && recipe_is_sound(recipe); v++) {
    if (lengths[v]) recipe->status = ALLOCATE(recipe->plan->ceed, lengths[v], &search->firsts[v]);
  }
  if (recipe_is_sound(recipe)) recipe->status = ALLOCATE(recipe->plan->ceed, recipe->num_batches, &search->earliest);
  if (recipe_is_sound(recipe)) recipe->status = ALLOCATE(recipe->plan->ceed, recipe->num_batches, &search->parts);
}

// Claims a batch's free entries, and returns the first batch that reaches any of its entries. With `masks`, marks the runs that reach
// an entry of a batch before `start`.
static uint32_t batch_claim(const Search *search, CeedSize batch, CeedSize start, LaneMask *masks) {
  uint32_t earliest = (uint32_t)batch + 1;
  for (int t = 0; t < search->num_transfers; t++) {
    const Transfer *transfer = search->transfers[t];
    for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
      LaneMask mask = 0;
      for (int lane = 0; lane < batch_count(search->recipe, batch); lane++) {
        uint32_t *firsts = search->firsts[transfer->vector] + run_start(search->recipe, transfer, run, batch, lane);
        for (int i = 0; i < run->length; i++) {
          if (!firsts[i]) firsts[i] = (uint32_t)batch + 1;
          if (firsts[i] < earliest) earliest = firsts[i];
          if (firsts[i] <= start) mask |= (LaneMask)(1 << lane);
        }
      }
      if (masks) *masks++ = mask;
    }
  }
  return earliest - 1;
}

// Cuts spare parts from the end of a worker's batches, each so thick that the one after it meets no other. The rest, at least half, is
// one part, and the parts before that are empty.
static void worker_cut(const Search *search, CeedSize begin, CeedSize end, CeedSize starts[PARTS_PER_WORKER]) {
  const CeedSize least = (end - begin) / SPARE_SHARE + 1, middle = end - (end - begin) / 2;
  CeedSize       cut  = end - least;
  int            part = PARTS_PER_WORKER - 1;
  for (; part > 0 && cut >= middle; part--) {
    starts[part] = cut;
    for (cut -= least; end > starts[part]; end--) cut = search->earliest[end - 1] < cut ? search->earliest[end - 1] : cut;
  }
  while (part >= 0) starts[part--] = begin;
}

// Whether two lanes reach one entry from different places in the run. The order of their terms then depends on the kernel.
static bool run_is_staggered(const Search *search, const Transfer *transfer, const Run *run, CeedSize batch) {
  for (int lane = 1; run->length > 1 && lane < batch_count(search->recipe, batch); lane++) {
    for (int other = 0; other < lane; other++) {
      const CeedSize gap = run_start(search->recipe, transfer, run, batch, lane) - run_start(search->recipe, transfer, run, batch, other);
      if (gap && gap > -run->length && gap < run->length) return true;
    }
  }
  return false;
}

// Numbers a batch's ghosts from `next` in the order of its scatters, and returns the next number. Without a list, it counts them for
// each owner instead.
static CeedSize batch_list_ghosts(const Search *search, CeedSize batch, CeedSize next, CeedSize *ends) {
  const int       part         = search->parts[batch];
  const LaneMask *mask         = search->seams->masks[batch];
  bool           *needs_ghosts = &search->seams->needs_ghosts[part];
  for (int t = 0; mask && t < search->num_transfers; t++) {
    const Transfer *transfer = search->transfers[t];
    for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
      *needs_ghosts = *needs_ghosts || run_is_staggered(search, transfer, run, batch);
      for (unsigned left = *mask++; left; left &= left - 1) {
        const CeedSize start = run_start(search->recipe, transfer, run, batch, __builtin_ctz(left));
        for (CeedSize entry = start; entry < start + run->length; entry++, next++) {
          const int      owner = search->parts[search->firsts[transfer->vector][entry] - 1];
          const CeedSize place = ends[owner]++;
          needs_ghosts[0] |= owner != part - 1;
          needs_ghosts[1] |= owner == part;  // the next part must not add to the entry before this ghost does
          if (search->seams->ghosts) search->seams->ghosts[place] = (Ghost){entry, next, transfer->vector};
        }
      }
    }
  }
  return next;
}

static void parts_list_ghosts(const Search *search, CeedSize *ends) {
  const Seams *seams = search->seams;
  CeedSize     next  = 0;
  for (int part = 0; part < seams->num_parts; part++) {
    for (CeedSize batch = seams->starts[part]; batch < seams->starts[part + 1]; batch++)
      next = batch_list_ghosts(search, batch, next, ends);
    seams->first_values[part + 1] = next;
  }
}

static void ghosts_find(const Search *search) {
  Recipe   *recipe    = search->recipe;
  Seams    *seams     = search->seams;
  const int num_parts = seams->num_parts;
  seams->masks        = recipe_allocate(recipe, recipe->num_batches, sizeof *seams->masks);
  seams->first_values = recipe_allocate(recipe, num_parts + 1, sizeof *seams->first_values);
  seams->first_ghosts = recipe_allocate(recipe, num_parts + 1, sizeof *seams->first_ghosts);
  seams->needs_ghosts = recipe_allocate(recipe, num_parts + 1, sizeof *seams->needs_ghosts);
  seams->is_direct    = recipe_allocate(recipe, num_parts + 1, sizeof *seams->is_direct);
  CeedSize *ends      = recipe_allocate(recipe, num_parts, sizeof *ends);
  int       part      = 0;
  for (CeedSize batch = 0; batch < recipe->num_batches && recipe_is_sound(recipe); batch++) {
    while (batch >= seams->starts[part + 1]) part++;
    LaneMask *masks = search->earliest[batch] < seams->starts[part] ? recipe_allocate(recipe, search->num_runs, sizeof *masks) : NULL;
    if (masks) batch_claim(search, batch, seams->starts[part], masks);
    seams->masks[batch]  = masks;
    search->parts[batch] = (uint16_t)part;
  }
  if (!recipe_is_sound(recipe)) return;
  parts_list_ghosts(search, ends);
  for (part = 0; part < num_parts; part++) {
    seams->first_ghosts[part + 1] = seams->first_ghosts[part] + ends[part];
    ends[part]                    = seams->first_ghosts[part];
  }
  seams->values = recipe_allocate(recipe, seams->first_values[num_parts], sizeof *seams->values);
  seams->ghosts = recipe_allocate(recipe, seams->first_values[num_parts], sizeof *seams->ghosts);
  if (seams->ghosts) parts_list_ghosts(search, ends);
}

static void search_run(const Search *search, int num_workers) {
  const CeedSize num_batches = search->recipe->num_batches;
  for (CeedSize batch = 0; batch < num_batches; batch++) search->earliest[batch] = batch_claim(search, batch, 0, NULL);
  for (int worker = 0; worker < num_workers; worker++) {
    worker_cut(search, part_begin(num_batches, worker, num_workers), part_begin(num_batches, worker + 1, num_workers),
               search->seams->starts + (ptrdiff_t)worker * PARTS_PER_WORKER);
  }
  if (search->num_transfers) ghosts_find(search);
}

void seams_find(Recipe *recipe, int num_workers, Seams *seams) {
  Search search    = {.recipe = recipe, .seams = seams};
  seams->num_parts = num_workers == 1 ? 1 : num_workers * PARTS_PER_WORKER;
  seams->starts    = recipe_allocate(recipe, seams->num_parts + 1, sizeof *seams->starts);
  if (!seams->starts) return;
  seams->starts[seams->num_parts] = recipe->num_batches;
  if (num_workers == 1) return;
  search_start(&search);
  if (recipe_is_sound(recipe)) search_run(&search, num_workers);
  for (int v = 0; v < CEED_FIELD_MAX; v++) free(search.firsts[v]);
  free(search.earliest);
  free(search.parts);
}

CeedScalar *seams_open(const Seams *seams, int part, bool follows) {
  seams->is_direct[part] = follows && !seams->needs_ghosts[part];
  return seams->is_direct[part] ? NULL : seams->values + seams->first_values[part];
}

void seams_close(const Seams *seams, int part, CeedScalar *const *out) {
  const CeedSize unused = seams->is_direct[part + 1] ? seams->first_values[part + 2] - seams->first_values[part + 1] : 0;
  for (const Ghost *ghost = seams->ghosts + seams->first_ghosts[part] + unused; ghost < seams->ghosts + seams->first_ghosts[part + 1];
       ghost++) {
    out[ghost->vector][ghost->entry] += seams->values[ghost->ghost];
    seams->values[ghost->ghost] = 0;
  }
}
