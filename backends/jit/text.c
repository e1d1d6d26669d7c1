// A string that grows.
#include "backends/jit/text.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *text_extend(Text *text, size_t length) {
  if (length > SIZE_MAX / 4 - text->length) text->has_failed = true;
  if (text->has_failed) return NULL;
  const size_t needed = text->length + length + 1;
  if (needed > text->capacity) {
    const size_t capacity = needed + needed / 2 + 128;
    char        *data     = realloc(text->data, capacity);
    if (!data) {
      text->has_failed = true;
      return NULL;
    }
    text->data     = data;
    text->capacity = capacity;
  }
  text->length += length;
  text->data[text->length] = '\0';
  return text->data + text->length - length;
}

void text_truncate(Text *text, size_t length) {
  if (length >= text->length) return;
  text->length       = length;
  text->data[length] = '\0';
}

void text_append(Text *text, const void *bytes, size_t length) {
  char *end = text_extend(text, length);
  if (end && length) memcpy(end, bytes, length);
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  const int length = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  char *end = text_extend(text, length < 0 ? SIZE_MAX : (size_t)length);
  if (end) vsnprintf(end, (size_t)length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(text, format, arguments);
  va_end(arguments);
}

void text_append_literal(Text *text, const char *string) {
  text_append(text, "\"", 1);
  for (const char *at = string; *at; at++) {
    const bool could_end_trigraph = *at == '?' && at > string && at[-1] == '?';
    if (*at == '"' || *at == '\\' || could_end_trigraph)
      text_printf(text, "\\%c", *at);
    else if ((unsigned char)*at < ' ')
      text_printf(text, "\\%03o", (unsigned)*at);
    else
      text_append(text, at, 1);
  }
  text_append(text, "\"", 1);
}

bool text_read(Text *text, int descriptor, size_t limit) {
  char    block[16384];
  ssize_t count;
  do {
    count = read(descriptor, block, sizeof block);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    text_append(text, block, (size_t)count);
    if (text->has_failed || text->length > limit) {
      errno = text->has_failed ? ENOMEM : EFBIG;
      return false;
    }
  } while (count != 0);
  return true;
}

void text_release(Text *text) {
  free(text->data);
  *text = (Text){0};
}
