// Keeping a block of bytes current on the side that is asked for.
#include "interface/core/mirror.h"

#include <string.h>

static CeedMemType other_side(CeedMemType type) { return type == CEED_MEM_HOST ? CEED_MEM_DEVICE : CEED_MEM_HOST; }

// An empty block is refused on no resource, as it has no memory on either side.
static int mirror_check_type(Ceed ceed, const Mirror *mirror, CeedMemType type, const char *verb) {
  if (type == CEED_MEM_HOST || (type == CEED_MEM_DEVICE && !mirror->bytes)) return CEED_ERROR_SUCCESS;
  return memory_check_type(ceed, type, verb);
}

static void mirror_mark_written(Mirror *mirror, CeedMemType type) {
  mirror->sides[type].is_current             = true;
  mirror->sides[other_side(type)].is_current = false;
}

// Storage is a whole number of scalars, so that a device can clear it as a vector.
static size_t mirror_num_scalars(const Mirror *mirror) { return (mirror->bytes - 1) / sizeof(CeedScalar) + 1; }

static int mirror_provide_storage(Ceed ceed, Mirror *mirror, CeedMemType type) {
  if (mirror_storage(mirror, type)) return CEED_ERROR_SUCCESS;
  CeedCheck(mirror->bytes <= PTRDIFF_MAX, ceed, CEED_ERROR_MAJOR, "Out of memory: cannot allocate %zu bytes", mirror->bytes);
  return memory_allocate(ceed, type, mirror_num_scalars(mirror) * sizeof(CeedScalar), &mirror->sides[type].owned);
}

static int mirror_provide_zeros(Ceed ceed, Mirror *mirror, CeedMemType type) {
  CeedCall(mirror_provide_storage(ceed, mirror, type));
  MirrorSide *side = &mirror->sides[type];

  if (type == CEED_MEM_HOST) {
    memset(side->owned, 0, mirror->bytes);
    return CEED_ERROR_SUCCESS;
  }
  const int error = array_fill(ceed, side->owned, (CeedSize)mirror_num_scalars(mirror), 0);

  if (error) {
    memory_release(ceed, type, side->owned);
    side->owned = NULL;
  }
  return error;
}

static int mirror_copy_in(Ceed ceed, Mirror *mirror, CeedMemType type, const void *array) {
  if (!mirror->bytes) return CEED_ERROR_SUCCESS;
  if (!array) return mirror_storage(mirror, type) ? CEED_ERROR_SUCCESS : mirror_provide_zeros(ceed, mirror, type);
  CeedCall(mirror_provide_storage(ceed, mirror, type));
  return memory_copy(ceed, mirror_storage(mirror, type), type, array, type, mirror->bytes);
}

bool mirror_is_valid(const Mirror *mirror) {
  return !mirror->bytes || mirror->sides[CEED_MEM_HOST].is_current || mirror->sides[CEED_MEM_DEVICE].is_current;
}

bool mirror_is_borrowed(const Mirror *mirror, CeedMemType type) {
  return (type == CEED_MEM_HOST || type == CEED_MEM_DEVICE) && mirror->sides[type].borrowed;
}

int mirror_set(Ceed ceed, Mirror *mirror, CeedMemType type, CeedCopyMode mode, const void *array) {
  CeedCall(mirror_check_type(ceed, mirror, type, "set"));
  CeedCheck(mode == CEED_COPY_VALUES || mode == CEED_USE_POINTER || mode == CEED_OWN_POINTER, ceed, CEED_ERROR_MINOR,
            "Invalid CeedCopyMode %d", (int)mode);
  if (type == CEED_MEM_DEVICE && !ceed_has_device(ceed)) return CEED_ERROR_SUCCESS;
  MirrorSide *side = &mirror->sides[type];

  // Clients lend NULL to take their array away, which leaves no values to read.
  if (!array && mode != CEED_COPY_VALUES) {
    *side                                      = (MirrorSide){.owned = side->owned};
    mirror->sides[other_side(type)].is_current = false;
    return CEED_ERROR_SUCCESS;
  }
  if (mode == CEED_COPY_VALUES) {
    CeedCall(mirror_copy_in(ceed, mirror, type, array));
  } else if (mode == CEED_USE_POINTER) {
    // Owned storage is kept: freeing and allocating it around every apply would stall a device.
    side->borrowed = (void *)array;
  } else {
    if (side->owned != array) memory_release(ceed, type, side->owned);
    *side = (MirrorSide){.owned = (void *)array};
  }
  mirror_mark_written(mirror, type);
  return CEED_ERROR_SUCCESS;
}

static int mirror_sync(Ceed ceed, Mirror *mirror, CeedMemType type) {
  const CeedMemType other = other_side(type);

  if (mirror->sides[type].is_current) return CEED_ERROR_SUCCESS;
  CeedCheck(mirror->sides[other].is_current, ceed, CEED_ERROR_BACKEND, "No valid data to read: set the values first");
  CeedCall(mirror_provide_storage(ceed, mirror, type));
  CeedCall(memory_copy(ceed, mirror_storage(mirror, type), type, mirror_storage(mirror, other), other, mirror->bytes));
  mirror->sides[type].is_current = true;
  return CEED_ERROR_SUCCESS;
}

int mirror_get(Ceed ceed, Mirror *mirror, CeedMemType type, Access access, void *pointer) {
  void *storage = NULL;

  CeedCall(mirror_check_type(ceed, mirror, type, "provide"));
  if (mirror->bytes) {
    CeedCall(access == ACCESS_OVERWRITE ? mirror_provide_storage(ceed, mirror, type) : mirror_sync(ceed, mirror, type));
    if (access != ACCESS_READ) mirror_mark_written(mirror, type);
    storage = mirror_storage(mirror, type);
  }
  memcpy(pointer, &storage, sizeof storage);
  return CEED_ERROR_SUCCESS;
}

int mirror_take(Ceed ceed, Mirror *mirror, CeedMemType type, void *pointer) {
  void *storage;

  CeedCall(mirror_check_type(ceed, mirror, type, "provide"));
  CeedCheck(!mirror->bytes || mirror->sides[type].borrowed, ceed, CEED_ERROR_BACKEND,
            "No borrowed %s array to take: only one set with CEED_USE_POINTER can be taken", CeedMemTypes[type]);
  CeedCall(mirror_get(ceed, mirror, type, ACCESS_READ, &storage));
  mirror->sides[type].borrowed   = NULL;
  mirror->sides[type].is_current = false;
  if (pointer) memcpy(pointer, &storage, sizeof storage);
  return CEED_ERROR_SUCCESS;
}

// FNV-1a.
uint64_t mirror_checksum(const Mirror *mirror) {
  const unsigned char *bytes = mirror_storage(mirror, CEED_MEM_HOST);
  uint64_t             sum   = 0;

  for (size_t i = 0; bytes && i < mirror->bytes; i++) sum = (sum ^ bytes[i]) * 0x100000001b3u;
  return sum;
}

void mirror_release(Ceed ceed, Mirror *mirror) {
  memory_release(ceed, CEED_MEM_HOST, mirror->sides[CEED_MEM_HOST].owned);
  memory_release(ceed, CEED_MEM_DEVICE, mirror->sides[CEED_MEM_DEVICE].owned);
  *mirror = (Mirror){.bytes = mirror->bytes};
}
