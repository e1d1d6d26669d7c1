// The kernel cache on disk. Any number of threads and processes may use it at once. Whatever goes wrong with it is a miss.
#pragma once

#include <stdint.h>

#include "backends/jit/digest.h"
#include "backends/jit/fault.h"
#include "backends/jit/text.h"

enum { CACHE_PATH_SIZE = 4096 };

typedef struct {
  char     folder[CACHE_PATH_SIZE];  // empty if the environment names none
  uint64_t num_entries, bytes, limit_bytes;
} CacheStatus;

// Fills in `status`, also on failure, when the fault says why the cache is not used. A folder that does not exist yet is empty.
bool cache_get_status(CacheStatus *status, Fault *fault);
// Removes the entries, and no other file.
bool cache_clear(Fault *fault);

// On a hit, appends the entry's parts.
bool cache_load(Digest key, Text *binary, Text *log);
bool cache_store(Digest key, const Text *binary, const Text *log, Fault *fault);

// The format of an entry. Decoding takes any bytes, and succeeds only on what was encoded with the same key.
void cache_entry_encode(Digest key, const Text *binary, const Text *log, Text *entry);
bool cache_entry_decode(Digest key, const char *entry, size_t length, Text *binary, Text *log);
