/// @file
/// Reads the words and numbers of a Gmsh file, and says where one is wrong.
#include "examples/petsc-solve/scanner.h"

#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

void scanner_fail(Scanner *scanner, const char *format, ...) {
  va_list arguments;

  if (!scanner_is_sound(scanner)) return;
  va_start(arguments, format);
  vsnprintf(scanner->fault, FAULT_SIZE, format, arguments);
  va_end(arguments);
  scanner->at = scanner->end;
}

void scanner_fail_here(Scanner *scanner, const char *format, ...) {
  char    detail[FAULT_SIZE / 2];
  va_list arguments;
  long    line = 1;

  if (!scanner_is_sound(scanner)) return;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
  for (const char *c = scanner->start; c < scanner->at; c++) line += *c == '\n';
  if (scanner->is_binary)
    scanner_fail(scanner, "is damaged at byte %td, in %s: %s", scanner->at - scanner->start, scanner->section, detail);
  else
    scanner_fail(scanner, "is damaged at line %ld, in %s: %s", line, scanner->section, detail);
}

static void scanner_fail_short(Scanner *scanner) { scanner_fail(scanner, "is cut short: it ends in %s", scanner->section); }

static void scanner_skip_spaces(Scanner *scanner) { scanner->at += strspn(scanner->at, spaces); }

void scanner_word(Scanner *scanner, char word[WORD_SIZE]) {
  scanner_skip_spaces(scanner);
  const size_t length = strcspn(scanner->at, spaces);

  snprintf(word, WORD_SIZE, "%.*s", length < WORD_SIZE ? (int)length : WORD_SIZE, scanner->at);
  scanner->at += length;
}

void scanner_line(Scanner *scanner, char *line, size_t size) {
  const size_t length = strcspn(scanner->at, "\r\n");

  snprintf(line, size, "%.*s", (int)(length < size ? length : size), scanner->at);
  scanner->at += length;
  if (scanner->at < scanner->end) scanner->at++;
}

bool scanner_is_at(Scanner *scanner, const char *text) {
  scanner_skip_spaces(scanner);
  return !strncmp(scanner->at, text, strlen(text));
}

static void scanner_bytes(Scanner *scanner, void *value, int count) {
  char *bytes = value;

  if (scanner->end - scanner->at < count) {
    scanner_fail_short(scanner);
    return;
  }
  for (int i = 0; i < count; i++) bytes[i] = scanner->at[scanner->is_swapped ? count - 1 - i : i];
  scanner->at += count;
}

// Moves on to `after` if that ends a word, and otherwise reports the word.
static bool scanner_accept(Scanner *scanner, const char *after, const char *expected) {
  char word[WORD_SIZE];

  if (after > scanner->at && *after && strchr(spaces, *after)) {
    scanner->at = after;
    return true;
  }
  scanner_word(scanner, word);
  if (scanner->at == scanner->end) scanner_fail_short(scanner);
  scanner_fail_here(scanner, "expected %s, not '%s'. Either that is wrong, or a count before it", expected, word);
  return false;
}

static long long scanner_integer(Scanner *scanner, int num_bytes) {
  int32_t narrow = 0;
  int64_t wide   = 0;
  char   *after;

  if (!scanner->is_binary) {
    const long long value = strtoll(scanner->at, &after, 10);

    return scanner_accept(scanner, after, "a whole number") ? value : 0;
  }
  scanner_bytes(scanner, num_bytes == sizeof narrow ? (void *)&narrow : (void *)&wide, num_bytes);
  return num_bytes == sizeof narrow ? narrow : wide;
}

static int scanner_bounded(Scanner *scanner, int num_bytes, int least) {
  const long long value = scanner_integer(scanner, num_bytes);

  if (value >= least && value <= INT_MAX) return (int)value;
  scanner_fail_here(scanner, "%lld is not between %d and %d", value, least, INT_MAX);
  return 0;
}

int scanner_int(Scanner *scanner) { return scanner_bounded(scanner, sizeof(int32_t), -INT_MAX); }

// Format 4.0 marks a periodic transformation by a count of -1.
int scanner_size(Scanner *scanner) { return scanner_bounded(scanner, scanner->size_bytes, -1); }

double scanner_real(Scanner *scanner) {
  double value = 0;
  char  *after;

  if (scanner->is_binary) {
    scanner_bytes(scanner, &value, sizeof value);
    return value;
  }
  value = strtod(scanner->at, &after);
  return scanner_accept(scanner, after, "a number") ? value : 0;
}

// Gives the place of the section's last line, or NULL.
static const char *scanner_find_end(const Scanner *scanner, size_t *length) {
  char ending[WORD_SIZE + 4];

  *length = (size_t)snprintf(ending, sizeof ending, "$End%s", scanner->section + 1);
  return memmem(scanner->at, (size_t)(scanner->end - scanner->at), ending, *length);
}

void scanner_end_section(Scanner *scanner) {
  size_t      length;
  const char *ending = scanner_find_end(scanner, &length);

  scanner_skip_spaces(scanner);
  if (!ending)
    scanner_fail_short(scanner);
  else if (ending != scanner->at)
    scanner_fail_here(scanner, "the section goes on after all that its counts promise");
  else
    scanner->at += length;
}

void scanner_skip_section(Scanner *scanner) {
  size_t      length;
  const char *ending = scanner_find_end(scanner, &length);

  scanner->at = ending ? ending + length : scanner->end;
}
