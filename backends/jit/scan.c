// Logical lines and directives of C and C++ source.
#include "backends/jit/scan.h"

#include <string.h>

void scan_normalize(Text *source) {
  text_append(source, "\n", 1);
  if (source->has_failed) return;
  char *to = source->data;
  for (const char *from = to + (strncmp(to, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0); *from; from++) {
    if (*from != '\r')
      *to++ = *from;
    else if (from[1] != '\n')
      *to++ = '\n';
  }
  text_truncate(source, (size_t)(to - source->data));
}

static bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || (unsigned char)c >= 0x80;
}

const char *scan_blanks(const char *at) { return at + strspn(at, " \t\f\v"); }

size_t scan_word(const char *at) {
  const bool is_number = *at >= '0' && *at <= '9';
  size_t     length    = 0;
  while (is_word_character(at[length]) || (is_number && at[length] == '\'' && is_word_character(at[length + 1]))) length++;
  return length;
}

const char *scan_keyword(const char *at, const char *word) {
  if (!at) return NULL;
  at                  = scan_blanks(at);
  const size_t length = strlen(word);
  return strncmp(at, word, length) == 0 && !is_word_character(at[length]) ? scan_blanks(at + length) : NULL;
}

const char *scan_directive(const SourceLine *line, const char *name) {
  const char *at = scan_blanks(text_string(&line->code));
  return *at == '#' ? scan_keyword(at + 1, name) : NULL;
}

const char *scan_literal(const char *at) {
  const char quote = *at++;
  while (*at && *at != '\n' && *at != quote) at += at[0] == '\\' && at[1] ? 2 : 1;
  return at + (*at == quote);
}

// Compilers accept blanks between the backslash and the newline.
static size_t continuation_length(const char *at) {
  if (*at != '\\') return 0;
  const char *end = scan_blanks(at + 1);
  return *end == '\n' ? (size_t)(end + 1 - at) : 0;
}

const char *scan_comment(const char *at) {
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (at[0] == '/' && at[1] == '/') {
    while (*at && *at != '\n') at += continuation_length(at) ? continuation_length(at) : 1;
  }
  return at;
}

bool scan_line(SourceLine *line) {
  const char *at = line->start = line->end, *run = at;
  text_truncate(&line->code, 0);
  while (*at && *at != '\n') {
    const char *gap_end = continuation_length(at) ? at + continuation_length(at) : scan_comment(at);
    if (gap_end != at) {
      text_append(&line->code, run, (size_t)(at - run));
      if (*at == '/') text_append(&line->code, " ", 1);
      run = at = gap_end;
    } else if (*at == '"' || *at == '\'') {
      at = scan_literal(at);
    } else {
      at += is_word_character(*at) ? scan_word(at) : 1;
    }
  }
  text_append(&line->code, run, (size_t)(at - run));
  line->end = at + (*at == '\n');
  for (at = line->start; at < line->end; at++) line->next_number += *at == '\n';
  return line->end > line->start && !line->code.has_failed;
}

bool scan_opens_conditional(const SourceLine *line) {
  return scan_directive(line, "if") || scan_directive(line, "ifdef") || scan_directive(line, "ifndef");
}

bool scan_switches_branch(const SourceLine *line) {
  return scan_directive(line, "else") || scan_directive(line, "elif") || scan_directive(line, "elifdef") ||
         scan_directive(line, "elifndef");
}
