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
