// Splits C or C++ source into logical lines and recognises preprocessor directives. Takes any NUL-terminated text.
#pragma once

#include "backends/jit/text.h"

typedef struct {
  const char *start, *end;  // as written, with its continuations and its newline
  int         next_number;  // of the line that starts at `end`
  Text        code;         // with continuations joined, a space for each comment, and no newline
} SourceLine;

// Drops a byte-order mark, turns CRLF and CR into LF, and ends the text with a newline.
void scan_normalize(Text *source);

static inline SourceLine scan_start(const char *source) { return (SourceLine){.end = source, .next_number = 1}; }
// Moves to the next line. False at the end, or if `code.has_failed`. The caller releases `code`.
bool scan_line(SourceLine *line);

const char *scan_blanks(const char *at);
// The length of the identifier or number at `at`.
size_t scan_word(const char *at);
// If `at`, blanks aside, starts with this whole word: what follows it and its blanks. Otherwise NULL, as for a NULL `at`.
const char *scan_keyword(const char *at, const char *word);
// The same for `#name` at the start of the line.
const char *scan_directive(const SourceLine *line, const char *name);
// The end of the string or character literal that starts at `at`; at the latest, the end of its line.
const char *scan_literal(const char *at);
// The end of the comment that starts at `at`, or `at` if none does.
const char *scan_comment(const char *at);

// #if and its kin; #else, #elif and their kin.
bool scan_opens_conditional(const SourceLine *line);
bool scan_switches_branch(const SourceLine *line);
