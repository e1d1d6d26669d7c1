// A string that grows. A zeroed Text is empty. A failed allocation sets `has_failed` and makes later calls do nothing, so a writer
// checks once, at the end.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char  *data;  // NUL-terminated once anything has been appended; may also hold binary data
  size_t length, capacity;
  bool   has_failed;
} Text;

void text_append(Text *text, const void *bytes, size_t length);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void text_release(Text *text);

// Makes room for `length` more bytes and returns their address, for the caller to fill in; NULL on failure.
char *text_extend(Text *text, size_t length);
// Shortens the text, keeping its storage.
void text_truncate(Text *text, size_t length);
// Appends `string` as a C string literal.
void text_append_literal(Text *text, const char *string);
// Appends the rest of an open file. On failure errno has the cause, which is EFBIG past `limit` bytes.
bool text_read(Text *text, int descriptor, size_t limit);
// Never NULL.
static inline const char *text_string(const Text *text) { return text->data ? text->data : ""; }
