// A restriction's offsets and orientations, as backends and clients read them.
#include <string.h>

#include "interface/restriction/passes.h"

bool restriction_keep_packed(CeedElemRestriction restriction, const PackedOffsets *packed) {
  const CeedElemRestriction owner  = restriction_owner(restriction);
  MirrorSide               *device = &owner->offsets.sides[CEED_MEM_DEVICE];

  if (owner->keeps_device_offsets || owner->packed.memory) return false;
  memory_release(owner->object.ceed, CEED_MEM_DEVICE, device->owned);
  *device       = (MirrorSide){0};
  owner->packed = *packed;
  return true;
}

// Makes one side of the offsets from the packed ones.
static int offsets_restore(CeedElemRestriction owner, CeedMemType type, Passes *passes) {
  MirrorSide *side = &owner->offsets.sides[type];

  CeedCall(passes_open(owner, CEED_MEM_DEVICE, passes));
  if (!side->owned) CeedCall(memory_allocate(passes->ceed, type, owner->offsets.bytes, &side->owned));
  CeedCall(memory_copy(passes->ceed, side->owned, type, passes->pass.offsets, CEED_MEM_DEVICE, owner->offsets.bytes));
  side->is_current = true;
  return CEED_ERROR_SUCCESS;
}

static int offsets_get(CeedElemRestriction owner, CeedMemType type, const CeedInt **offsets) {
  const bool is_side = type == CEED_MEM_HOST || type == CEED_MEM_DEVICE;

  if (owner->packed.memory && is_side && !owner->offsets.sides[type].is_current) {
    Passes passes = {0};

    CeedCall(passes_close(&passes, offsets_restore(owner, type, &passes)));
  }
  if (type == CEED_MEM_DEVICE) owner->keeps_device_offsets = true;
  return mirror_get(owner->object.ceed, &owner->offsets, type, ACCESS_READ, offsets);
}

int restriction_orients(CeedElemRestriction restriction, CeedMemType type, const void **orients) {
  *orients = NULL;
  if (restriction->orientation == ORIENTATION_NONE) return CEED_ERROR_SUCCESS;
  return mirror_get(restriction->object.ceed, &restriction_owner(restriction)->orients, type, ACCESS_READ, orients);
}

int restriction_arrays(CeedElemRestriction restriction, CeedMemType type, RestrictionArrays *arrays) {
  const CeedElemRestriction owner = restriction_owner(restriction);

  *arrays = (RestrictionArrays){0};
  if (owner->offsets.bytes) CeedCall(offsets_get(owner, type, &arrays->offsets));
  return restriction_orients(restriction, type, &arrays->orients);
}

CeedMemType restriction_side(CeedElemRestriction restriction) {
  const Mirror *offsets  = &restriction_owner(restriction)->offsets;
  const bool    is_short = offsets->bytes / sizeof(CeedInt) < MIN_DEVICE_OFFSETS;

  return is_short && offsets->sides[CEED_MEM_HOST].is_current ? CEED_MEM_HOST : object_ceed(restriction)->backend->mem_type;
}

// Takes items of `unit` bytes from [elem][item] to [block][item][lane], with the last element in the spare lanes.
static int make_blocked(CeedElemRestriction owner, Mirror *plain, size_t unit, Mirror *blocked) {
  const Ceed   ceed  = owner->object.ceed;
  const size_t lanes = (size_t)owner->block_size, padded = (size_t)restriction_blocks(owner) * lanes;
  const size_t last = (size_t)owner->num_elem - 1, items = plain->bytes / unit / (last + 1);

  const char *from;
  char       *to;
  Mirror      made = {.bytes = padded * items * unit};
  CeedCall(mirror_get(ceed, plain, CEED_MEM_HOST, ACCESS_READ, &from));
  CeedCall(mirror_get(ceed, &made, CEED_MEM_HOST, ACCESS_OVERWRITE, &to));
  for (size_t e = 0; e < padded; e++) {
    for (size_t i = 0; i < items; i++) {
      memcpy(to + ((e / lanes * items + i) * lanes + e % lanes) * unit, from + ((e < last ? e : last) * items + i) * unit, unit);
    }
  }
  *blocked = made;
  return CEED_ERROR_SUCCESS;
}

// Lends the array that a restriction of this kind has, or NULL if `rstr` has no such array. Any kind's offsets count as STANDARD.
static int lend(CeedElemRestriction rstr, CeedRestrictionType kind, CeedMemType type, void *pointer) {
  CeedCall(restriction_check_real(rstr));
  const CeedElemRestriction owner      = restriction_owner(rstr);
  const bool                is_offsets = kind == CEED_RESTRICTION_STANDARD;

  const CeedInt *plain;

  // Blocked offsets are made on the host.
  if (is_offsets) CeedCall(offsets_get(owner, owner->block_size > 1 ? CEED_MEM_HOST : type, &plain));
  Mirror  empty  = {0};
  Mirror *mirror = is_offsets ? &owner->offsets : kind == rstr->type ? &owner->orients : &empty;
  if (owner->block_size > 1 && mirror->bytes) {
    Mirror      *blocked = is_offsets ? &owner->blocked_offsets : &owner->blocked_orients;
    const size_t unit    = is_offsets ? sizeof(CeedInt) : kind == CEED_RESTRICTION_ORIENTED ? sizeof(bool) : sizeof(CeedInt8);
    if (!blocked->bytes) CeedCall(make_blocked(owner, mirror, unit, blocked));
    mirror = blocked;
  }
  CeedCall(mirror_get(rstr->object.ceed, mirror, type, ACCESS_READ, pointer));
  rstr->num_readers++;
  return CEED_ERROR_SUCCESS;
}

static int take_back(CeedElemRestriction rstr, void *pointer) {
  if (rstr->num_readers > 0) rstr->num_readers--;
  memcpy(pointer, &(void *){NULL}, sizeof(void *));
  return CEED_ERROR_SUCCESS;
}

int CeedElemRestrictionGetOffsets(CeedElemRestriction rstr, CeedMemType mem, const CeedInt **offsets) {
  REQUIRE(rstr, offsets);
  return lend(rstr, CEED_RESTRICTION_STANDARD, mem, offsets);
}

int CeedElemRestrictionRestoreOffsets(CeedElemRestriction rstr, const CeedInt **offsets) {
  REQUIRE(rstr, offsets);
  return take_back(rstr, offsets);
}

int CeedElemRestrictionGetOrientations(CeedElemRestriction rstr, CeedMemType mem, const bool **orients) {
  REQUIRE(rstr, orients);
  return lend(rstr, CEED_RESTRICTION_ORIENTED, mem, orients);
}

int CeedElemRestrictionRestoreOrientations(CeedElemRestriction rstr, const bool **orients) {
  REQUIRE(rstr, orients);
  return take_back(rstr, orients);
}

int CeedElemRestrictionGetCurlOrientations(CeedElemRestriction rstr, CeedMemType mem, const CeedInt8 **curl_orients) {
  REQUIRE(rstr, curl_orients);
  return lend(rstr, CEED_RESTRICTION_CURL_ORIENTED, mem, curl_orients);
}

int CeedElemRestrictionRestoreCurlOrientations(CeedElemRestriction rstr, const CeedInt8 **curl_orients) {
  REQUIRE(rstr, curl_orients);
  return take_back(rstr, curl_orients);
}
