// Feeds any bytes to the JIT's parsers.
#pragma once

#include <stddef.h>

// Returns the property that did not hold, or NULL.
const char *parsers_try(const char *bytes, size_t length);
