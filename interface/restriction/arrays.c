// A restriction's offsets and orientations, as backends and clients read them.
#include <string.h>

#include "interface/restriction/restriction.h"

int restriction_arrays(CeedElemRestriction restriction, CeedMemType type, RestrictionArrays *arrays) {
  const Ceed                ceed  = restriction->object.ceed;
  const CeedElemRestriction owner = restriction_owner(restriction);
  *arrays                         = (RestrictionArrays){0};
  if (owner->offsets.bytes) CeedCall(mirror_get(ceed, &owner->offsets, type, ACCESS_READ, &arrays->offsets));
  if (restriction->orientation != ORIENTATION_NONE) CeedCall(mirror_get(ceed, &owner->orients, type, ACCESS_READ, &arrays->orients));
  return CEED_ERROR_SUCCESS;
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
