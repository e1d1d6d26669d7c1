// Reads a device selector.
#include "backends/gpu/discovery/selector.h"

#include <string.h>
#include <strings.h>

enum { MAX_INDEX_DIGITS = 9, MAX_SHOWN = 100 };

typedef struct {
  const char *start;
  size_t      length;
} Span;

// Takes the text up to the next `separator` off `rest`, without blanks around it. After the last piece, `rest->start` is NULL.
static Span span_take(Span *rest, char separator) {
  const char *end   = memchr(rest->start, separator, rest->length);
  Span        piece = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
  *rest             = end ? (Span){end + 1, rest->length - piece.length - 1} : (Span){NULL, 0};
  while (piece.length && strchr(" \t\r\n", piece.start[piece.length - 1])) piece.length--;
  for (; piece.length && strchr(" \t\r\n", *piece.start); piece.length--) piece.start++;
  return piece;
}

static bool span_is(Span span, const char *word) { return span.length == strlen(word) && strncasecmp(span.start, word, span.length) == 0; }

static bool span_refuse(Span span, const char *problem, Fault *fault) {
  return fault_set(fault, "ONEAPI_DEVICE_SELECTOR has '%.*s', which %s", span.length < MAX_SHOWN ? (int)span.length : MAX_SHOWN, span.start,
                   problem);
}

static bool backend_match(Span name, const SelectorDevice *device, bool *matches, Fault *fault) {
  static const char *const names[][2] = {
      {"level_zero", "level-zero"}, {"opencl", "opencl"}, {"cuda", "cuda"}, {"hip", "hip"}, {"native_cpu", ""}};
  *matches = true;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (!span_is(name, names[i][0])) continue;
    *matches = strcmp(device->runtime, names[i][1]) == 0;
    return true;
  }
  return span_is(name, "*") || span_refuse(name, "is not level_zero, opencl, cuda, hip, native_cpu or *", fault);
}

// -1 if the word is no number.
static int span_number(Span word) {
  int number = 0;
  if (!word.length || word.length > MAX_INDEX_DIGITS) return -1;
  for (size_t i = 0; i < word.length; i++) {
    if (word.start[i] < '0' || word.start[i] > '9') return -1;
    number = 10 * number + (word.start[i] - '0');
  }
  return number;
}

static bool whole_match(Span word, const SelectorDevice *device, bool *matches, Fault *fault) {
  const bool is_kind = span_is(word, "*") || span_is(word, "cpu") || span_is(word, "gpu") || span_is(word, "fpga");
  *matches           = span_is(word, "*") || span_is(word, device->is_gpu ? "gpu" : "cpu") || span_number(word) == device->index;
  return is_kind || span_number(word) >= 0 || span_refuse(word, "is not cpu, gpu, fpga, * or a device's number", fault);
}

static bool device_match(Span path, const SelectorDevice *device, bool discards, bool *matches, Fault *fault) {
  Span rest  = path;
  int  depth = 0;
  if (!whole_match(span_take(&rest, '.'), device, matches, fault)) return false;
  for (; rest.start; depth++) {
    const Span part = span_take(&rest, '.');
    if (depth == SELECTOR_MAX_DEPTH) return span_refuse(path, "has more than two levels of sub-devices", fault);
    if (!span_is(part, "*") && span_number(part) < 0) return span_refuse(path, "has a sub-device that is not * or a number", fault);
    *matches &= span_is(part, "*") || span_number(part) == device->parts[depth];
  }
  *matches &= discards ? depth <= device->depth : depth == device->depth;
  return true;
}

static bool term_match(Span term, const SelectorDevice *device, bool discards, bool *matches, Fault *fault) {
  Span       rest    = term;
  const Span backend = span_take(&rest, ':');
  bool       is_backend, is_device = false;
  if (!rest.start) return span_refuse(term, "is not of the form backend:devices, as level_zero:gpu", fault);
  if (!backend_match(backend, device, &is_backend, fault)) return false;
  *matches = false;
  while (rest.start) {
    if (!device_match(span_take(&rest, ','), device, discards, &is_device, fault)) return false;
    *matches |= is_backend && is_device;
  }
  return true;
}

bool selector_accepts(const char *selector, const SelectorDevice *device, bool *is_accepted, Fault *fault) {
  bool has_accepting_term = false, is_listed = false, is_discarded = false;
  for (Span rest = {selector, selector ? strlen(selector) : 0}; rest.start;) {
    const Span term = span_take(&rest, ';');
    if (!term.length) continue;
    const bool discards = *term.start == '!';
    bool       matches  = false;
    if (!term_match((Span){term.start + discards, term.length - discards}, device, discards, &matches, fault)) return false;
    has_accepting_term |= !discards;
    is_listed |= !discards && matches;
    is_discarded |= discards && matches;
  }
  *is_accepted = (has_accepting_term ? is_listed : device->depth == 0) && !is_discarded;
  return true;
}
