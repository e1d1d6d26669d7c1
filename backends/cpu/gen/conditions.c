// Puts checks before a source's conditionals.
#include "backends/cpu/gen/conditions.h"

#include <stdlib.h>
#include <string.h>

#include "backends/jit/embedded.h"
#include "backends/jit/scan.h"

// A conditional, from its #if to its #endif.
typedef struct {
  Text tests;  // the operands of its #if and of each #elif
  bool has_branches;
  bool has_code;  // anything but directives and the braces of `extern "C"`
  bool has_definitions;
  Text absent;          // the macro whose absence is all that its #if tests, or empty
  bool defines_absent;  // as its first line
  bool gives_value;     // to that macro
} Conditional;

static const char *test_operand(const SourceLine *line) {
  static const char *const names[] = {"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"};
  const char              *operand = NULL;
  for (size_t i = 0; i < sizeof names / sizeof *names && !operand; i++) operand = scan_directive(line, names[i]);
  return operand;
}

// The macro, if the line is `#ifndef NAME` or `#if !defined(NAME)` and no more; otherwise NULL.
static const char *absent_macro(const SourceLine *line) {
  const char *name = scan_directive(line, "ifndef");
  const char *test = scan_directive(line, "if");
  if (test && *test == '!') name = scan_keyword(test + 1, "defined");
  if (!name) return NULL;
  name += strspn(name, "( \t");
  const char *rest = name + scan_word(name);
  return rest[strspn(rest, ") \t")] ? NULL : name;
}

static bool is_linkage(const char *code) {
  const char *rest = scan_keyword(code, "extern");
  rest             = rest && strncmp(rest, "\"C\"", 3) == 0 ? scan_blanks(rest + 3) : code;
  return !*scan_blanks(rest + (*rest == '{' || *rest == '}'));
}

static void line_note(const SourceLine *line, bool is_first, Conditional *conditional) {
  const char *code = scan_blanks(line->code.data), *definition = scan_directive(line, "define");
  conditional->has_code |= *code != '#' && !is_linkage(code);
  conditional->has_definitions |= definition || scan_directive(line, "undef") || scan_keyword(scan_directive(line, "pragma"), "pack");
  if (!is_first || !definition) return;
  const size_t length         = scan_word(definition);
  const char  *absent         = text_string(&conditional->absent);
  conditional->defines_absent = length && length == strlen(absent) && strncmp(definition, absent, length) == 0;
  conditional->gives_value    = *scan_blanks(definition + length);
}

static Conditional conditional_read(const char *start) {
  Conditional conditional = {0};
  SourceLine  line        = scan_start(start);
  int         depth = 0, num_lines = 0;
  while (scan_line(&line)) {
    depth += scan_opens_conditional(&line) - !!scan_directive(&line, "endif");
    if (!depth) break;
    const char *absent = num_lines ? NULL : absent_macro(&line);
    if (absent) text_append(&conditional.absent, absent, scan_word(absent));
    if (depth == 1 && test_operand(&line)) text_printf(&conditional.tests, "%s\n", test_operand(&line));
    conditional.has_branches |= depth == 1 && scan_switches_branch(&line);
    if (*scan_blanks(line.code.data) && !scan_directive(&line, "line")) line_note(&line, ++num_lines == 2, &conditional);
  }
  conditional.tests.has_failed |= line.code.has_failed || conditional.absent.has_failed;
  text_release(&line.code);
  return conditional;
}

// A client that defined an include guard would not have the code inside it. A value with no code is a default, which a client may replace.
static bool conditional_matters(const Conditional *conditional) {
  const bool is_guard = conditional->defines_absent && !conditional->has_branches && (conditional->has_code || !conditional->gives_value);
  return !is_guard && (conditional->has_code || conditional->has_definitions);
}

// Whether the word has the same meaning in every compilation for the host.
static bool is_settled(const char *word) {
  static const char *const words[] = {"defined",
                                      "true",
                                      "false",
                                      "CEED_SCALAR_IS_FP32",
                                      "CEED_SCALAR_IS_FP64",
                                      "SUMFACT_SINGLE_PRECISION",
                                      "__CUDA_ARCH__",
                                      "__CUDACC_RTC__",
                                      "__HIP_DEVICE_COMPILE__",
                                      "__HIPCC_RTC__",
                                      "__OPENCL_VERSION__",
                                      "__OPENCL_C_VERSION__",
                                      "__SYCL_DEVICE_ONLY__"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (scan_keyword(word, words[i])) return true;
  }
  // The last two are the flattener's.
  return (*word >= '0' && *word <= '9') || strncmp(word, "SF_ONCE_", 8) == 0 || strncmp(word, "SF_INCLUDE_", 11) == 0;
}

// A compiler's own macros follow its options, so they are in doubt even where ours defines them. But only a source that is not C is
// compiled as C++.
static bool is_compilers_own(const char *word) {
  return (*word == '_' && !scan_keyword(word, "__cplusplus")) || scan_keyword(word, "CEED_RUNNING_JIT_PASS");
}

static void checks_write(const char *tests, Text *marked) {
  for (const char *at = tests; *at;) {
    const int length = (int)scan_word(at);
    if (length && !is_settled(at)) {
      text_printf(marked, "#if !defined(SUMFACT_DOUBT) && (%d || !defined(%.*s))\n", is_compilers_own(at), length, at);
      text_printf(marked, "#define SUMFACT_DOUBT \"%.*s\"\n#endif\n", length, at);
    }
    at += length ? length : 1;
  }
}

// `position` is the rest of a #line directive after its number.
static bool names_embedded_file(const char *position) {
  const char *name = scan_blanks(position);
  for (size_t i = 0; *name == '"' && jit_embedded[i].name; i++) {
    const size_t length = strlen(jit_embedded[i].name);
    if (strncmp(name + 1, jit_embedded[i].name, length) == 0 && name[1 + length] == '"') return true;
  }
  return false;
}

void conditions_mark(const char *flat, Text *marked) {
  SourceLine line    = scan_start(flat);
  bool       is_ours = false;
  for (int number = 1; scan_line(&line); number = line.next_number) {
    const char *position = scan_directive(&line, "line");
    if (position) {
      char *rest;
      line.next_number = (int)strtol(position, &rest, 10);
      is_ours          = names_embedded_file(rest);
    } else if (!is_ours && scan_opens_conditional(&line)) {
      Conditional conditional = conditional_read(line.start);
      if (conditional_matters(&conditional)) {
        checks_write(text_string(&conditional.tests), marked);
        text_printf(marked, "#line %d\n", number);
      }
      marked->has_failed |= conditional.tests.has_failed;
      text_release(&conditional.tests);
      text_release(&conditional.absent);
    }
    text_append(marked, line.start, (size_t)(line.end - line.start));
  }
  text_printf(marked, "#ifdef SUMFACT_DOUBT\nSUMFACT_EXPORT void sumfact_doubt(void) __asm__(\"" CONDITION_MARK "\" SUMFACT_DOUBT);\n");
  text_printf(marked, "void sumfact_doubt(void) {}\n#endif\n");
  marked->has_failed |= line.code.has_failed;
  text_release(&line.code);
}
