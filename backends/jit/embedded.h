// The source files that are built into the library, so that the JIT needs none on disk. make/embed.sh writes the table.
#pragma once

typedef struct {
  const char *name, *text;  // the name is as in an #include: "ceed/types.h", or a path that starts with "jit-source/"
} JitEmbedded;

extern const JitEmbedded jit_embedded[];  // ends with a NULL name
// A digest of those files, and of the code that makes a whole source from them and a user's text.
extern const char jit_text_version[];
