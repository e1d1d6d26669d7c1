// Splits source into tokens, and counts the braces around each.
#include "backends/jit/tokens.h"

enum { MAX_CONDITIONALS = 64 };

static void margin_append(Text *list) {
  for (int i = 0; i < TOKEN_MARGIN; i++) text_append(list, &(Token){.start = ""}, sizeof(Token));
}

static void line_tokenize(const SourceLine *line, bool is_directive, int *depth, Text *list) {
  for (const char *at = line->start, *end; at < line->end && !list->has_failed; at = end) {
    if ((end = scan_comment(at)) != at) continue;
    end = *at == '"' || *at == '\'' ? scan_literal(at) : at + (scan_word(at) ? scan_word(at) : 1);
    if (strchr(" \t\f\v\n\\", *at)) continue;
    const Token *last = (const Token *)(list->data + list->length) - 1;
    if (*at == '}' && *depth > 0) --*depth;
    const Token token           = {.start = at, .length = (int)(end - at), .depth = *depth, .is_in_directive = is_directive};
    const bool  follows_linkage = *last->start == '"' && !last->is_in_directive;
    if (*at == '{' && (*depth > 0 || !(follows_linkage || is(last, "namespace") || is(last - 1, "namespace")))) ++*depth;
    text_append(list, &token, sizeof token);
  }
}

// Each branch of a conditional starts at the depth of its #if, since all may open the same brace.
void tokens_read(const char *source, bool keeps_directives, Text *list) {
  SourceLine line  = scan_start(source);
  int        depth = 0, num_conditionals = 0, depths[MAX_CONDITIONALS] = {0};
  margin_append(list);
  while (scan_line(&line)) {
    if (*scan_blanks(line.code.data) != '#')
      line_tokenize(&line, false, &depth, list);
    else if (keeps_directives)
      line_tokenize(&line, true, &(int){depth}, list);

    if (scan_opens_conditional(&line))
      depths[num_conditionals++ % MAX_CONDITIONALS] = depth;
    else if (num_conditionals && scan_switches_branch(&line))
      depth = depths[(num_conditionals - 1) % MAX_CONDITIONALS];
    else if (num_conditionals && scan_directive(&line, "endif"))
      num_conditionals--;
  }
  margin_append(list);
  list->has_failed |= line.code.has_failed;
  text_release(&line.code);
}
