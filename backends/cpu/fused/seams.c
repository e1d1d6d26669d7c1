// Finds where the threads' parts of a mesh meet.
#include "backends/cpu/fused/seams.h"

#include <stdlib.h>

#include "backends/cpu/fused/transfers.h"

typedef struct {
  Recipe         *recipe;
  Seams          *seams;
  int             num_parts, num_transfers, num_runs;
  const Transfer *transfers[CEED_FIELD_MAX];
  uint16_t       *owners[CEED_FIELD_MAX];  // for each entry of each vector, its part plus one
  LaneMask       *masks;                   // of the batch in hand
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
    if (lengths[v]) recipe->status = ALLOCATE(recipe->plan->ceed, lengths[v], &search->owners[v]);
  }
  search->masks = recipe_allocate(recipe, search->num_runs, sizeof *search->masks);
}

// Claims a batch's free entries for its part, and sets the masks. Returns whether any is set.
static bool batch_claim(const Search *search, CeedSize batch, int part) {
  LaneMask *mask = search->masks, any = 0;
  for (int t = 0; t < search->num_transfers; t++) {
    const Transfer *transfer = search->transfers[t];
    for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++, any |= *mask++) {
      *mask = 0;
      for (int lane = 0; lane < batch_count(search->recipe, batch); lane++) {
        uint16_t *owners = search->owners[transfer->vector] + run_start(search->recipe, transfer, run, batch, lane);
        for (int i = 0; i < run->length; i++) {
          if (!owners[i]) owners[i] = (uint16_t)(part + 1);
          if (owners[i] != part + 1) *mask |= (LaneMask)(1 << lane);
        }
      }
    }
  }
  return any;
}

// Numbers a batch's ghosts from `next` in the order of its scatters, and returns the next number. Without a list, it counts them for
// each owner instead.
static CeedSize batch_list_ghosts(const Search *search, CeedSize batch, CeedSize next, CeedSize *ends) {
  const LaneMask *mask = search->seams->masks[batch];
  for (int t = 0; mask && t < search->num_transfers; t++) {
    const Transfer *transfer = search->transfers[t];
    for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
      for (unsigned left = *mask++; left; left &= left - 1) {
        const CeedSize start = run_start(search->recipe, transfer, run, batch, __builtin_ctz(left));
        for (CeedSize entry = start; entry < start + run->length; entry++, next++) {
          const CeedSize place = ends[search->owners[transfer->vector][entry] - 1]++;
          if (search->seams->ghosts) search->seams->ghosts[place] = (Ghost){entry, next, transfer->vector};
        }
      }
    }
  }
  return next;
}

static void parts_list_ghosts(const Search *search, CeedSize *ends) {
  const CeedSize num_batches = search->recipe->num_batches;
  CeedSize       next        = 0;
  for (int part = 0; part < search->num_parts; part++) {
    for (CeedSize batch = part_begin(num_batches, part, search->num_parts); batch < part_begin(num_batches, part + 1, search->num_parts);
         batch++) {
      next = batch_list_ghosts(search, batch, next, ends);
    }
    search->seams->first_values[part + 1] = next;
  }
}

static void search_run(const Search *search) {
  Recipe   *recipe    = search->recipe;
  Seams    *seams     = search->seams;
  const int num_parts = search->num_parts;
  seams->masks        = recipe_allocate(recipe, recipe->num_batches, sizeof *seams->masks);
  seams->first_values = recipe_allocate(recipe, num_parts + 1, sizeof *seams->first_values);
  seams->first_ghosts = recipe_allocate(recipe, num_parts + 1, sizeof *seams->first_ghosts);
  CeedSize *ends      = recipe_allocate(recipe, num_parts, sizeof *ends);
  int       part      = 0;
  for (CeedSize batch = 0; batch < recipe->num_batches && recipe_is_sound(recipe); batch++) {
    while (batch >= part_begin(recipe->num_batches, part + 1, num_parts)) part++;
    LaneMask *masks = batch_claim(search, batch, part) ? recipe_allocate(recipe, search->num_runs, sizeof *masks) : NULL;
    for (int run = 0; masks && run < search->num_runs; run++) masks[run] = search->masks[run];
    seams->masks[batch] = masks;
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

void seams_find(Recipe *recipe, int num_parts, Seams *seams) {
  Search search = {.recipe = recipe, .seams = seams, .num_parts = num_parts};
  if (num_parts == 1 || !recipe_is_sound(recipe)) return;
  search_start(&search);
  if (search.num_transfers) search_run(&search);
  for (int v = 0; v < CEED_FIELD_MAX; v++) free(search.owners[v]);
}

void seams_close(const Seams *seams, int part, CeedScalar *const *out) {
  for (const Ghost *ghost = seams->ghosts + seams->first_ghosts[part]; ghost < seams->ghosts + seams->first_ghosts[part + 1]; ghost++) {
    out[ghost->vector][ghost->entry] += seams->values[ghost->ghost];
    seams->values[ghost->ghost] = 0;
  }
}
