// Rewrites the words of a user's source that mean something else on a device.
#include "backends/jit/translate.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "backends/jit/tokens.h"

// A type's specifiers come in any order, and at most this many stand between two that belong together, as in `long unsigned int long`.
enum { MAX_SPECIFIER_GAP = 3 };

static bool is_specifier(const Token *token) {
  return is(token, "const") || is(token, "volatile") || is(token, "int") || is(token, "signed") || is(token, "unsigned");
}

// Whether `word` is a specifier of the same type as `token`, before it for a `step` of -1 and after it for 1.
static bool specifier_is_near(const Token *token, int step, const char *word) {
  for (int i = 1; i <= MAX_SPECIFIER_GAP + 1; i++) {
    const Token *other = token + i * step;
    if (other->is_in_directive != token->is_in_directive) break;
    if (is(other, word)) return true;
    if (!is_specifier(other)) break;
  }
  return false;
}

static bool type_has(const Token *token, const char *word) {
  return specifier_is_near(token, -1, word) || specifier_is_near(token, 1, word);
}

static bool is_member(const Token *token) {
  if (!token->depth) return false;
  const Token *brace = token;
  while (brace->length && brace->depth >= token->depth) brace--;
  // One parenthesis ends a function's parameters or a condition, and two an attribute.
  if (!brace->length || (is(brace - 1, ")") && !is(brace - 2, ")"))) return false;
  for (const Token *at = brace - 1; !ends_statement(at) && !is(at, "="); at--) {
    if (is(at, "struct") || is(at, "union") || is(at, "class")) return true;
  }
  return false;
}

// Whether the type that ends at `last` may describe the host's memory, and not only a value that the function computes.
static bool describes_memory(const Token *last) {
  const Token *next = last + 1 + is(last + 1, "const");
  if (last->is_in_directive || is(next, "*") || is(next, ">") || is_member(last)) return true;
  for (const Token *at = last; !ends_statement(at); at--) {
    if (is(at, "typedef") || is(at, "using")) return true;
  }
  return false;
}

// The offset of the suffix "ll" in an integer, or 0.
static int long_long_suffix(const Token *token) {
  if (*token->start < '0' || *token->start > '9') return 0;
  for (int i = 1; i + 1 < token->length; i++) {
    if (strncasecmp(token->start + i, "ll", 2) == 0) return i;
  }
  return 0;
}

const char *translate_prefix(const char *name) { return strncmp(name, "sf_", 3) == 0 || strncmp(name, "SF_", 3) == 0 ? "user_" : ""; }

static void token_write(const Token *token, Text *translated) {
  const int suffix = long_long_suffix(token);
  if (is(token, "long") && type_has(token, "double")) return;
  if (is(token, "double") && type_has(token, "long")) {
    text_printf(translated, describes_memory(token + is(token + 1, "long")) ? "sf_long_double" : "double");
  } else if (is(token, "long") && specifier_is_near(token, -1, "long")) {
    text_printf(translated, "SF_SECOND_LONG");
  } else if (suffix) {
    text_printf(translated, "SF_LONG_LONG(%.*s, %.*s%.*s)", token->length, token->start, suffix, token->start, token->length - suffix - 1,
                token->start + suffix + 1);
  } else if (CHAR_MIN == 0 && is(token, "char") && !type_has(token, "signed") && !type_has(token, "unsigned") && is_member(token)) {
    text_printf(translated, "unsigned char");
  } else {
    const char *prefix = translate_prefix(token->start);
    text_append(translated, prefix, strlen(prefix));
    text_append(translated, token->start, (size_t)token->length);
  }
}

// The first parameter, if `name` starts the definition of the QFunction.
static const Token *context_find(const Token *name, const char *function) {
  const Token *at = name + 1 + is(name + 1, ")");
  if (name->depth || name->is_in_directive || !is(name, function) || !is(at, "(")) return NULL;
  while (!ends_statement(at) && !is(at, ",")) at++;
  const Token *parameter = at - 1;
  while (!ends_statement(at)) at++;
  return is(at, "{") && is_word(parameter) ? parameter : NULL;
}

static const Token *type_start(const Token *last) {
  const Token *at = last;
  while ((is_word(at) && !is(at, "void") && !at->is_in_directive) || is(at, "*") || is(at, ":")) at--;
  return at + 1;
}

// Tokens that spell a type, or name a variable.
typedef struct {
  const Token *first, *last;
  bool         is_type;
} Pointer;

// What the context becomes where `use` converts it, by `(Type)use`, `static_cast<Type>(use)` or `Type *name = use;`.
static Pointer conversion_find(const Token *use) {
  if (is(use - 1, ")")) {
    const Token *first   = type_start(use - 2);
    const bool   is_cast = is(first - 1, "(") && first < use - 1 && !is_word(first - 2);
    if (is_cast) return (Pointer){first, use - 2, true};
  } else if (is(use - 1, "(") && is(use - 2, ">") && is(use + 1, ")")) {
    const Token *first = type_start(use - 3);
    if (is(first - 2, "static_cast") || is(first - 2, "reinterpret_cast")) return (Pointer){first, use - 3, true};
  } else if (is(use - 1, "=") && is(use + 1, ";") && is_word(use - 2)) {
    const Token *first          = type_start(use - 2);
    const bool   is_declaration = ends_statement(first - 1) && is_word(first) && first < use - 2 && !is(first, "auto");
    if (is_declaration) return (Pointer){use - 2, use - 2, false};
  }
  return (Pointer){0};
}

// The first conversion that is sure to be compiled, and to be in scope at the end of the function.
static Pointer context_pointer(const Token *context) {
  const Token *at = context;
  while (!is(at, "{")) at++;
  for (at++; at->depth > 0 && !at->is_in_directive; at++) {
    const Pointer pointer = at->depth == 1 && is_same(at, context) ? conversion_find(at) : (Pointer){0};
    if (pointer.first) return pointer;
  }
  return (Pointer){0};
}

static void check_write(Pointer pointer, Text *translated) {
  text_printf(translated, "SF_CONTEXT_CHECK((");
  for (const Token *at = pointer.first; at <= pointer.last; at++) {
    token_write(at, translated);
    if (is_word(at)) text_printf(translated, " ");
  }
  text_printf(translated, pointer.is_type ? ")0); " : ")); ");
}

static void tokens_write(const char *source, const Token *tokens, const char *function, Text *translated) {
  Pointer pointer = {0};
  for (const Token *at = tokens; at->length; at++) {
    const Token *context = context_find(at, function);
    if (context) pointer = context_pointer(context);
    text_append(translated, source, (size_t)(at->start - source));
    if (pointer.first && at > pointer.last && !at->depth && is(at, "}")) {
      check_write(pointer, translated);
      pointer = (Pointer){0};
    }
    token_write(at, translated);
    source = at->start + at->length;
  }
  text_append(translated, source, strlen(source));
}

void translate_source(const char *source, const char *function, Text *translated) {
  Text list = {0};
  tokens_read(source, true, &list);
  translated->has_failed |= list.has_failed;
  if (!list.has_failed) tokens_write(source, tokens_first(&list), function, translated);
  text_release(&list);
}

static bool names_macro(const Token *token) {
  const Token *keyword = token - 1 - is(token - 1, "(");
  return token->is_in_directive && is_word(token) &&
         (is(keyword, "define") || is(keyword, "ifdef") || is(keyword, "ifndef") || is(keyword, "defined"));
}

void translate_free_macros(const char *source, Text *prelude) {
  Text list = {0};
  tokens_read(source, true, &list);
  prelude->has_failed |= list.has_failed;
  for (const Token *at = list.has_failed ? NULL : tokens_first(&list); at && at->length; at++) {
    char renamed[64];
    if (!names_macro(at)) continue;
    snprintf(renamed, sizeof renamed, " sf_user_%.*s\n", at->length, at->start);
    if (strstr(text_string(prelude), renamed)) text_printf(prelude, "#undef %.*s\n", at->length, at->start);
  }
  text_release(&list);
}
