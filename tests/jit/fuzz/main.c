// The entry point for libFuzzer.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/jit/fuzz/parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  const char *broken = parsers_try((const char *)bytes, length);
  if (!broken) return 0;
  fprintf(stderr, "does not hold: %s\n", broken);
  abort();
}
