// The tokens of C or C++ source, for finding short patterns in it. Takes any NUL-terminated text, and expands no macro.
#pragma once

#include <string.h>

#include "backends/jit/scan.h"

// A word, a literal or one character of punctuation.
typedef struct {
  const char *start;
  int         length;
  int         depth;  // of the braces around it, those of namespaces and linkage blocks aside
  bool        is_in_directive;
  int         mark;  // for the caller
} Token;

// The list starts and ends with this many empty tokens, so a pattern may look that far either way.
enum { TOKEN_MARGIN = 8 };

// Fills `list`, which is empty, with an array of Token. Comments are left out.
void tokens_read(const char *source, bool keeps_directives, Text *list);
// Unless the list has failed.
static inline Token *tokens_first(const Text *list) { return (Token *)list->data + TOKEN_MARGIN; }

static inline bool is(const Token *token, const char *text) {
  return strncmp(token->start, text, (size_t)token->length) == 0 && !text[token->length];
}
static inline bool is_same(const Token *a, const Token *b) {
  return a->length == b->length && memcmp(a->start, b->start, (size_t)a->length) == 0;
}
static inline bool is_word(const Token *token) { return token->length && scan_word(token->start); }
static inline bool ends_statement(const Token *token) { return !token->length || is(token, ";") || is(token, "{") || is(token, "}"); }
