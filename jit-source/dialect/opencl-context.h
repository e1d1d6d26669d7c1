// A QFunction's context in OpenCL C. The function's `void *` and its helpers' pointers are private, so each thread works on a copy, and
// writes back what changed. The compiler keeps only what the function uses of a small one. Where addresses are flat, a larger
// one is used in place.
#pragma once

#define SF_SMALL_CONTEXT_BYTES      256
#define SF_MAX_COPIED_CONTEXT_BYTES 16384

#ifdef SF_HAS_FLAT_ADDRESSES
#define SF_COPIED_BYTES(bytes) ((bytes) <= SF_SMALL_CONTEXT_BYTES ? (bytes) : 0)
#else
#define SF_COPIED_BYTES(bytes) (bytes)
#endif

// The data has the user's types, which these words must be allowed to alias.
typedef ulong __attribute__((may_alias)) sf_word;

#define SF_CONTEXT_OPEN(name, data, bytes)                                                                                           \
  _Static_assert(SF_COPIED_BYTES(bytes) <= SF_MAX_COPIED_CONTEXT_BYTES, "this device takes contexts of up to 16384 bytes");          \
  sf_word name##_copy[SF_COPIED_BYTES(bytes) / 8 + 1] __attribute__((aligned(16))), name##_original[SF_COPIED_BYTES(bytes) / 8 + 1]; \
  sf_context_load(SF_COPIED_BYTES(bytes), data, name##_copy, name##_original);                                                       \
  void *name = SF_COPIED_BYTES(bytes) ? (void *)name##_copy : (bytes) ? (void *)(size_t)(data) : (void *)0

#define SF_CONTEXT_CLOSE(name, data, bytes) sf_context_store(SF_COPIED_BYTES(bytes), name##_copy, name##_original, (__global char *)(data))

// Word i of the data, as a little-endian device reads it. Data whose size is no multiple of 8 may not be aligned to 8.
SF_INLINE ulong sf_context_word(int bytes, __global const char *data, int i) {
  if (bytes % 8 == 0) return ((__global const sf_word *)data)[i];
  ulong word = 0;
  SF_FOR (k, 8) word |= 8 * i + k < bytes ? (ulong)(uchar)data[8 * i + k] << 8 * k : 0;
  return word;
}

SF_INLINE void sf_context_load(int bytes, __global const char *data, sf_word *copy, sf_word *original) {
  if (bytes <= SF_SMALL_CONTEXT_BYTES) {
    SF_FOR (i, (bytes + 7) / 8) copy[i] = original[i] = sf_context_word(bytes, data, i);
  } else {
    SF_LOOP (i, (bytes + 7) / 8) copy[i] = original[i] = sf_context_word(bytes, data, i);
  }
}

// Only the halves of the word that changed are stored, since another thread may have written the field in the other.
SF_INLINE void sf_context_update(int bytes, ulong word, ulong original, __global char *data, int i) {
  if (word == original) return;
  const ulong changed = word ^ original;
  if (bytes % 8 == 0 && (uint)changed && changed >> 32) {
    ((__global sf_word *)data)[i] = word;
    return;
  }
  SF_LOOP (k, 8) {
    if (8 * i + k < bytes && (uint)(changed >> 32 * (k / 4))) data[8 * i + k] = (char)(word >> 8 * k);
  }
}

SF_INLINE void sf_context_store(int bytes, const sf_word *copy, const sf_word *original, __global char *data) {
  if (bytes <= SF_SMALL_CONTEXT_BYTES) {
    SF_FOR (i, (bytes + 7) / 8) sf_context_update(bytes, copy[i], original[i], data, i);
  } else {
    SF_LOOP (i, (bytes + 7) / 8) sf_context_update(bytes, copy[i], original[i], data, i);
  }
}
