// Finds the idioms that keep a C or C++ source from compiling on some device.
#include "backends/jit/idioms.h"

#include <string.h>

#include "backends/jit/tokens.h"

enum { MAX_VOID_POINTERS = 16, MAX_STRUCTS = 4096 };

typedef enum {
  MARK_NONE,
  MARK_TABLE,
  MARK_LOCAL_STATIC,
  MARK_ARRAY_STATIC,
  MARK_STRUCT_NAME,
  MARK_FROM_VOID,
  MARK_EXTENT,
  MARK_LITERAL
} Mark;

// `first` starts a declaration at file scope. A parenthesis before the initialiser makes it a function.
static bool declares_constant(const Token *first) {
  bool is_const = false;
  int  brackets = 0;
  for (const Token *at = first; !ends_statement(at) && !is(at, "typedef") && !is(at, "template") && !is(at, "using"); at++) {
    brackets += is(at, "[") - is(at, "]");
    if (!brackets && is(at, "(")) return false;
    if (!brackets && is(at, "=")) return is_const;
    is_const |= is(at, "const") || is(at, "constexpr");
  }
  return false;
}

// A constant that is a pointer, as in a table of names, needs the mark for itself as well as for what it points at.
static void table_mark(Token *first) {
  first->mark = MARK_TABLE;
  for (Token *at = first; !is(at, "=") && !is(at, "["); at++) {
    if (is(at, "*")) at[1].mark = MARK_TABLE;
  }
}

// In C a struct's tag may be the name of something else. A source that ever writes `struct Tag` again is taken for C.
static bool needs_struct_name(const Token *tokens, const Token *keyword) {
  bool is_used = false;
  for (const Token *at = tokens; at->length; at++) {
    if (at == keyword + 1 || !is_same(at, keyword + 1)) continue;
    if (is(at - 1, "struct") && !is(at + 1, "{")) return false;
    is_used |= !is(at - 1, "struct");
  }
  return is_used;
}

// What is known inside one declaration at file scope, such as a function.
typedef struct {
  const Token *void_pointers[MAX_VOID_POINTERS];
  int          num_void_pointers;
  const Token *count;  // the parameter Q of a QFunction, while nothing has hidden or changed it
} Scope;

// `name` follows `=`. Only `auto` would see the difference between the pointer and its wrapper.
static bool converts_void_pointer(const Scope *scope, const Token *name) {
  if (!is(name - 1, "=") || !is_word(name - 2) || !(is(name + 1, ";") || is(name + 1, ","))) return false;
  for (int back = 3; back < TOKEN_MARGIN; back++) {
    if (is(name - back, "auto")) return false;
  }
  const bool declares_pointer = is(name - 3, "*") || (is(name - 4, "*") && is_word(name - 3));
  for (int i = 0; i < scope->num_void_pointers; i++) {
    if (is_same(scope->void_pointers[i], name))
      return declares_pointer ? !ends_statement(name - 4) : ends_statement(name - 3) && name->depth == 1;
  }
  return false;
}

// `open` is any token. No parameter list or condition follows the tokens that an expression does.
static bool starts_compound_literal(const Token *open) {
  if (!is(open, "(") || is(open - 2, "operator") || is(open - 3, "operator")) return false;
  if (!is(open - 1, "=") && !is(open - 1, ",") && !is(open - 1, "(") && !is(open - 1, "return")) return false;
  const Token *at = open + 1;
  while (is_word(at) || is(at, "[") || is(at, "]") || is(at, "*")) at++;
  return at > open + 1 && is(at, ")") && is(at + 1, "{");
}

static Mark token_classify(Scope *scope, const Token *at) {
  if (is(at, "static") && is(at - 1, "[")) return MARK_ARRAY_STATIC;
  if (starts_compound_literal(at)) return MARK_LITERAL;
  if (at->depth == 0) {
    const Token *name = is(at + 2, "restrict") || is(at + 2, "const") ? at + 3 : at + 2;
    if (is(at, "void") && is(at + 1, "*") && is_word(name) && scope->num_void_pointers < MAX_VOID_POINTERS) {
      scope->void_pointers[scope->num_void_pointers++] = name;
    }
    return MARK_NONE;
  }
  if (is(at, "static") && (is(at + 1, "const") || is(at + 1, "constexpr") || is(at - 1, "const"))) return MARK_LOCAL_STATIC;
  if (scope->count && is_same(at, scope->count)) {
    if (is(at - 1, "[") && is(at + 1, "]")) return MARK_EXTENT;
    const bool is_read = strchr(");*]", *at[1].start) && !is(at + 2, "=") && !is_word(at - 1) && !strchr("&+-,", *at[-1].start);
    const bool is_term = is(at - 1, "*") || (strchr("+-", *at[1].start) && is_word(at + 2));
    if (!is_read && !is_term) scope->count = NULL;
  }
  return converts_void_pointer(scope, at) ? MARK_FROM_VOID : MARK_NONE;
}

// The second parameter's name, if `first` starts a QFunction.
static const Token *count_find(const Token *first) {
  int commas = 0;
  for (const Token *at = first; is(first, "CEED_QFUNCTION") && !ends_statement(at); at++) {
    if (is(at, ",") && ++commas == 2) return is_word(at - 1) && !is(at - 1, "CeedInt") ? at - 1 : NULL;
  }
  return NULL;
}

static void tokens_mark(Token *tokens) {
  Scope scope       = {0};
  int   num_structs = 0;
  for (Token *at = tokens; at->length; at++) {
    if (at->depth > 0 || !ends_statement(at - 1) || ends_statement(at)) {
      if (!at->mark) at->mark = token_classify(&scope, at);
      continue;
    }
    scope = (Scope){.count = count_find(at)};
    if (declares_constant(at)) table_mark(at);
    const bool defines_struct = is(at, "struct") && is_word(at + 1) && is(at + 2, "{");
    if (defines_struct && num_structs++ < MAX_STRUCTS && needs_struct_name(tokens, at)) at->mark = MARK_STRUCT_NAME;
  }
}

static void token_write(const Token *token, Text *marked) {
  switch ((Mark)token->mark) {
    case MARK_TABLE: text_printf(marked, "SF_TABLE %.*s", token->length, token->start); break;
    case MARK_LOCAL_STATIC: text_printf(marked, "SF_LOCAL_STATIC"); break;
    case MARK_ARRAY_STATIC: text_printf(marked, "SF_ARRAY_STATIC"); break;
    case MARK_STRUCT_NAME: text_printf(marked, "SF_STRUCT_NAME(%.*s) struct", token[1].length, token[1].start); break;
    case MARK_FROM_VOID: text_printf(marked, "SF_FROM_VOID(%.*s)", token->length, token->start); break;
    case MARK_EXTENT: text_printf(marked, "CEED_Q_VLA"); break;
    case MARK_LITERAL: text_printf(marked, " SF_LITERAL("); break;
    case MARK_NONE: break;
  }
}

void idioms_mark(const char *source, Text *marked) {
  Text list = {0};
  tokens_read(source, false, &list);
  marked->has_failed |= list.has_failed;
  if (!list.has_failed) {
    Token *tokens = tokens_first(&list);
    tokens_mark(tokens);
    for (const Token *at = tokens; at->length; at++) {
      if (at->mark == MARK_NONE) continue;
      text_append(marked, source, (size_t)(at->start - source));
      token_write(at, marked);
      source = at->start + at->length;
    }
    text_append(marked, source, strlen(source));
  }
  text_release(&list);
}
