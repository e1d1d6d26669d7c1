// Keeps the meaning that a user's source has on the host, where a device would compile the same words to something else:
//
//   long SF_SECOND_LONG, SF_LONG_LONG(1ll, 1l)   OpenCL C's `long long` has 128 bits
//   sf_long_double                               no device has the type, so where it describes memory it can only take up room
//   unsigned char                                in a struct, on a host whose plain `char` is unsigned
//   SF_CONTEXT_CHECK(pointer);                   ends the QFunction, and compares the size of its context's type with the host's
//   user_sf_name, user_SF_NAME                   the prefixes are ours
#pragma once

#include "backends/jit/text.h"

// Appends `source`, which may be any text, with its lines unmoved. `function` is the QFunction's name.
void translate_source(const char *source, const char *function, Text *translated);
// What goes before a name of the user's in that text.
const char *translate_prefix(const char *name);

// `prelude` renames words by defining them as macros, which a source would mistake for its own. Appends an #undef for each of those that
// the source defines or tests.
void translate_free_macros(const char *source, Text *prelude);
