// SHA-256, for the keys and checksums of the kernel caches.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  char hex[65];
} Digest;

Digest digest_bytes(const void *bytes, size_t length);
// A digest that stands for both, in this order.
Digest digest_pair(Digest first, Digest second);
