// Runs passes on either side, and owns their arrays.
#include "interface/restriction/passes.h"

#include <string.h>

#include "jit-source/passes/all.h"

// Enough threads to fill the largest GPUs, and few enough that each may end with an atomic operation on one word.
enum { MAX_WORKERS = 1 << 18 };

static int offsets_unpack(const PackedOffsets *packed, Passes *passes) {
  const SfPass plain = passes->pass;
  SfPass      *pass  = &passes->pass;
  unsigned    *offsets;

  CeedCall(passes_take(passes, pass->num_entries, &offsets));
  pass->offsets = (const int *)packed->entries;
  pass->table   = packed->table;
  pass->size    = packed->size;
  pass->out     = offsets;
  CeedCall(passes_run(passes, SF_PASS_UNPACK, 0, (pass->num_entries + pass->size - 1) / pass->size * pass->size));
  *pass         = plain;
  pass->offsets = (const int *)offsets;
  return CEED_ERROR_SUCCESS;
}

int passes_open(CeedElemRestriction restriction, CeedMemType side, Passes *passes) {
  const CeedElemRestriction owner = restriction_owner(restriction);

  passes->ceed = object_ceed(restriction);
  passes->side = side;
  passes->pass = (SfPass){.num_entries = (CeedSize)restriction->num_elem * restriction_nodes(restriction),
                          .comp_stride = restriction->comp_stride,
                          .elem_size   = restriction_nodes(restriction),
                          .num_comp    = restriction->num_comp};
  if (side == CEED_MEM_HOST) {
    RestrictionArrays arrays;

    CeedCall(restriction_arrays(restriction, side, &arrays));
    passes->pass.offsets = arrays.offsets;
    return CEED_ERROR_SUCCESS;
  }
  if (owner->packed.memory && !owner->offsets.sides[side].is_current) return offsets_unpack(&owner->packed, passes);
  return mirror_get(passes->ceed, &owner->offsets, side, ACCESS_READ, &passes->pass.offsets);
}

int passes_close(Passes *passes, int error) {
  while (passes->num_arrays) memory_release(passes->ceed, passes->side, passes->arrays[--passes->num_arrays]);
  return error;
}

CeedSize passes_workers(const Passes *passes, CeedSize num_items) {
  if (passes->side == CEED_MEM_HOST || num_items < 1) return 1;
  return num_items < MAX_WORKERS ? num_items : MAX_WORKERS;
}

static bool items_are_independent(SfPassKind kind) {
  return kind == SF_PASS_CLASSIFY || kind == SF_PASS_ALIASES || kind == SF_PASS_MULTIPLICITY || kind == SF_PASS_OWNERS;
}

int passes_run_with(Passes *passes, SfPassKind kind, CeedSize begin, CeedSize end, CeedSize num_workers) {
  // With a copy of its own, the compiler knows that no store changes the sizes.
  SfPass pass = passes->pass;

  pass.kind        = (int)kind;
  pass.begin       = begin;
  pass.end         = end;
  pass.num_workers = 1;
  if (passes->side == CEED_MEM_HOST) {
    const Backend *backend = passes->ceed->backend;

    if (backend->mem_type == CEED_MEM_HOST && backend->pass && items_are_independent(kind)) {
      const SfPass shared = pass;

      return backend->pass(passes->ceed, &shared);
    }
    sf_pass_work(&pass, 0);
    return CEED_ERROR_SUCCESS;
  }
  SfPass queued = pass;

  queued.num_workers = num_workers;
  return passes->ceed->backend->pass(passes->ceed, &queued);
}

int passes_run(Passes *passes, SfPassKind kind, CeedSize begin, CeedSize end) {
  return passes_run_with(passes, kind, begin, end, passes_workers(passes, end - begin));
}

// A backend clears an array as a vector, so each holds a whole number of scalars.
static CeedSize array_scalars(CeedSize count) { return count * (CeedSize)sizeof(unsigned) / (CeedSize)sizeof(CeedScalar) + 1; }

int passes_clear(const Passes *passes, unsigned *array, CeedSize count) {
  if (passes->side == passes->ceed->backend->mem_type) return array_fill(passes->ceed, (void *)array, array_scalars(count), 0);
  memset(array, 0, count * sizeof *array);
  return CEED_ERROR_SUCCESS;
}

int passes_take(Passes *passes, CeedSize count, void *pointer) {
  void *array;

  CeedCall(memory_allocate(passes->ceed, passes->side, array_scalars(count) * sizeof(CeedScalar), &array));
  passes->arrays[passes->num_arrays++] = array;
  memcpy(pointer, &array, sizeof array);
  return passes_clear(passes, array, count);
}

int passes_read(const Passes *passes, unsigned *host, const void *array, CeedSize count) {
  return memory_copy(passes->ceed, host, CEED_MEM_HOST, array, passes->side, count * sizeof *host);
}

int passes_write(const Passes *passes, const void *array, const unsigned *host, CeedSize count) {
  return memory_copy(passes->ceed, (void *)array, passes->side, host, CEED_MEM_HOST, count * sizeof *host);
}

void passes_keep(Passes *passes, unsigned *array, CeedSize count, Mirror *mirror) {
  int index = 0;

  while (passes->arrays[index] != array) index++;
  passes->arrays[index]       = passes->arrays[--passes->num_arrays];
  mirror->bytes               = count * sizeof *array;
  mirror->sides[passes->side] = (MirrorSide){.owned = array, .is_current = true};
}

int passes_keep_on_device(Passes *passes, unsigned *array, CeedSize count, void *pointer) {
  Mirror mirror = {0};
  void  *device;

  passes_keep(passes, array, count, &mirror);
  const int error = mirror_get(passes->ceed, &mirror, CEED_MEM_DEVICE, ACCESS_READ, &device);

  memcpy(pointer, &mirror.sides[CEED_MEM_DEVICE].owned, sizeof device);
  memory_release(passes->ceed, CEED_MEM_HOST, mirror.sides[CEED_MEM_HOST].owned);
  return error;
}
