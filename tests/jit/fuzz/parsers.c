// What must hold of the include scanner, the idiom marker and the cache entry, whatever they are given.
#include "tests/jit/fuzz/parsers.h"

#include <string.h>

#include "backends/jit/cache.h"
#include "backends/jit/idioms.h"
#include "backends/jit/jit.h"
#include "backends/jit/translate.h"

static size_t lines_count(const char *text) {
  size_t count = 0;
  for (; *text; text++) count += *text == '\n';
  return count;
}

static const char *source_try(const char *source) {
  Text        flat = {0}, marked = {0};
  Fault       fault  = {0};
  const char *broken = NULL;
  jit_append_define(source, &flat, &(Fault){0});
  if (!jit_flatten(source, NULL, &flat, &fault) && !fault.text[0]) broken = "a refusal has a cause";
  if (strlen(text_string(&flat)) != flat.length) broken = "flat text holds no NUL";
  idioms_mark(source, &marked);
  if (lines_count(text_string(&marked)) != lines_count(source)) broken = "marks move no line";
  text_truncate(&marked, 0);
  translate_source(source, "f", &marked);
  if (lines_count(text_string(&marked)) != lines_count(source)) broken = "a translation moves no line";
  text_release(&flat);
  text_release(&marked);
  return broken;
}

static const char *entry_try(const Text *input) {
  const Digest key    = digest_bytes("key", 3);
  Text         binary = {0}, log = {0}, entry = {0};
  const char  *broken = NULL;
  if (cache_entry_decode(key, input->data, input->length, &binary, &log)) {
    cache_entry_encode(key, &binary, &log, &entry);
    if (entry.length != input->length || memcmp(entry.data, input->data, entry.length) != 0) broken = "only an encoding decodes";
    text_truncate(&binary, 0);
    text_truncate(&entry, 0);
  }
  cache_entry_encode(key, input, &(Text){0}, &entry);
  if (!cache_entry_decode(key, entry.data, entry.length, &binary, &log) || binary.length != input->length ||
      memcmp(binary.data, input->data, input->length) != 0) {
    broken = "an entry decodes to what was encoded";
  }
  text_release(&binary);
  text_release(&log);
  text_release(&entry);
  return broken;
}

const char *parsers_try(const char *bytes, size_t length) {
  Text input = {0};
  text_append(&input, bytes, length);
  // Without absolute paths, an include can name only an embedded file.
  for (size_t i = 1; i < length; i++) {
    if (input.data[i] == '/' && !strchr("abcdefghijklmnopqrstuvwxyz */", input.data[i - 1])) input.data[i] = '|';
  }
  const char *broken = source_try(input.data);
  if (!broken) broken = entry_try(&input);
  text_release(&input);
  return broken;
}
