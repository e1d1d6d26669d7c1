// Replaces includes by their text, so that one string decides what a compiler produces.
//
// Conditionals are left to the compiler. So an include is expanded whether or not its branch is active, `#pragma once` becomes a macro
// guard, and a missing file becomes an #error. A guarded file is left out only where an earlier copy is sure to have been active.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/jit/digest.h"
#include "backends/jit/jit.h"
#include "backends/jit/scan.h"
#include "backends/jit/source.h"

enum { MAX_INCLUDE_DEPTH = 200, MAX_INCLUDES = 20000, MAX_BRANCH_DEPTH = 1024, MAX_FILES = 2048, GUARD_SIZE = 128 };

// `#define NAME "file"` is followed by a macro with this prefix, whose value tells a computed include which definition is in force.
#define CHOICE_PREFIX "SF_INCLUDE_"

// A branch of a conditional. The text outside all of them has depth 0.
typedef struct {
  int depth, serial;
} Branch;

typedef struct {
  Digest identity;
  char   guard[GUARD_SIZE];  // the macro of an #ifndef around the whole file, if nothing else sets it
  bool   is_open, is_settled;
  Branch settled_in;  // while this branch is open, including the file again has no effect
} KnownFile;

typedef struct {
  const IncludePath *path;
  Text              *flat;
  Fault             *fault;
  int                include_depth, num_includes, num_files, num_branches, branch_depth;
  int                branch_serials[MAX_BRANCH_DEPTH];
  KnownFile         *files[MAX_FILES];
} Flattener;

static bool file_expand(Flattener *flattener, const SourceFile *file);

static bool branch_open(Flattener *flattener) {
  if (flattener->branch_depth + 1 == MAX_BRANCH_DEPTH) return fault_set(flattener->fault, "conditionals nest %d deep", MAX_BRANCH_DEPTH);
  flattener->branch_serials[++flattener->branch_depth] = ++flattener->num_branches;
  return true;
}

static void file_settle(const Flattener *flattener, KnownFile *known) {
  known->is_settled = true;
  known->settled_in = (Branch){flattener->branch_depth, flattener->branch_serials[flattener->branch_depth]};
}

static bool file_is_settled(const Flattener *flattener, const KnownFile *known) {
  const Branch branch = known->settled_in;
  return known->is_settled && branch.depth <= flattener->branch_depth && flattener->branch_serials[branch.depth] == branch.serial;
}

// Finds NAME if the whole text is `#ifndef NAME`, `#define NAME`, .. `#endif`.
static bool guard_find(const char *text, Text *flat, char guard[GUARD_SIZE]) {
  SourceLine line  = scan_start(text);
  int        count = 0, depth = 0;
  bool       fits = true;
  while (fits && scan_line(&line)) {
    if (!*scan_blanks(line.code.data)) continue;
    if (count == 0) {
      const char *name = scan_directive(&line, "ifndef");
      fits             = name && scan_word(name) && snprintf(guard, GUARD_SIZE, "%.*s", (int)scan_word(name), name) < GUARD_SIZE;
    } else {
      fits =
          depth > 0 && !(depth == 1 && scan_switches_branch(&line)) && (count > 1 || scan_keyword(scan_directive(&line, "define"), guard));
    }
    depth += scan_opens_conditional(&line) - !!scan_directive(&line, "endif");
    count++;
  }
  flat->has_failed |= line.code.has_failed;
  text_release(&line.code);
  return fits && count > 0 && depth == 0;
}

static KnownFile *file_lookup(Flattener *flattener, const SourceFile *file) {
  const Digest identity = digest_bytes(file->identity.data, file->identity.length);
  for (int i = 0; i < flattener->num_files; i++) {
    if (strcmp(flattener->files[i]->identity.hex, identity.hex) == 0) return flattener->files[i];
  }
  if (flattener->num_files == MAX_FILES) {
    fault_set(flattener->fault, "the source includes more than %d files", MAX_FILES);
    return NULL;
  }
  KnownFile *known = calloc(1, sizeof *known);
  if (!known) {
    fault_no_memory(flattener->fault);
    return NULL;
  }
  known->identity = identity;
  if (!guard_find(file->text.data, flattener->flat, known->guard) || strstr(text_string(flattener->flat), known->guard))
    known->guard[0] = '\0';
  return flattener->files[flattener->num_files++] = known;
}

static void position_mark(Text *flat, const SourceFile *file, int number) {
  text_printf(flat, "#line %d ", number);
  text_append_literal(flat, file->path.data);
  text_append(flat, "\n", 1);
}

// The length of "file" or <file> at `at`, with its delimiters; 0 if neither is there.
static size_t header_name_length(const char *at) {
  const char *end = *at == '"' || *at == '<' ? strchr(at + 1, *at == '"' ? '"' : '>') : NULL;
  return end && end > at + 1 ? (size_t)(end + 1 - at) : 0;
}

// `definition` is what follows #define.
static bool choice_record(Text *flat, const char *definition) {
  const int    name_length = (int)scan_word(definition);
  const char  *value       = scan_blanks(definition + name_length);
  const size_t length      = header_name_length(value);
  if (!name_length || !length || *scan_blanks(value + length)) return false;
  text_printf(flat, "#undef " CHOICE_PREFIX "%.*s\n", name_length, definition);
  text_printf(flat, "#define " CHOICE_PREFIX "%.*s 0x1%.7s // %.*s\n", name_length, definition, digest_bytes(value, length).hex,
              (int)length, value);
  return true;
}

static void error_emit(Flattener *flattener, const SourceFile *file, int number, const char *message) {
  position_mark(flattener->flat, file, number);
  text_printf(flattener->flat, "#error ");
  text_append_literal(flattener->flat, message);
  text_append(flattener->flat, "\n", 1);
}

static bool keeps_includes(const Flattener *flattener) { return flattener->path && flattener->path->keeps_system_includes; }

// `spelling` starts with a header name.
static bool include_named(Flattener *flattener, const SourceFile *includer, int number, const char *spelling) {
  if (++flattener->num_includes > MAX_INCLUDES) return fault_set(flattener->fault, "the source has more than %d includes", MAX_INCLUDES);
  const int  length = (int)header_name_length(spelling);
  Text       name   = {0};
  SourceFile file   = {0};
  Fault      cause;
  text_append(&name, spelling + 1, (size_t)length - 2);
  if (name.has_failed) return fault_no_memory(flattener->fault);

  // The library's own files never depend on the disk, so their modules have the same key wherever it is installed.
  const bool         is_own = includer->is_embedded && includer->identity.length;
  const SourceResult result = source_find(name.data, *spelling == '"' ? includer : NULL, is_own ? NULL : flattener->path, &file, &cause);
  bool               is_ok  = true;
  if (result == SOURCE_FOUND) {
    is_ok = file_expand(flattener, &file);
  } else if (result == SOURCE_UNREADABLE) {
    is_ok = !cause.may_pass;
    if (!is_ok) *flattener->fault = cause;
    error_emit(flattener, includer, number, cause.text);
  } else if (keeps_includes(flattener)) {
    position_mark(flattener->flat, includer, number);
    text_printf(flattener->flat, "#include %.*s\n", length, spelling);
  } else if (result == SOURCE_MISSING) {
    fault_set(&cause, "cannot find the include %s; add its folder with CeedAddJitSourceRoot", name.data);
    error_emit(flattener, includer, number, cause.text);
  }
  source_release(&file);
  text_release(&name);
  return is_ok;
}

// Expands every file that the macro has been defined as, each under the condition that its definition is the one in force.
static bool include_computed(Flattener *flattener, const SourceFile *includer, int number, const char *operand) {
  Text        *flat = flattener->flat, marker = {0}, choice = {0};
  const int    name_length = (int)scan_word(operand);
  const size_t end         = flat->length;
  bool         is_ok       = true;
  text_printf(&marker, "#define " CHOICE_PREFIX "%.*s 0x", name_length, operand);
  text_printf(flat, "#if 0\n");
  for (size_t at = 0; is_ok && !marker.has_failed && !flat->has_failed;) {
    const char *found = strstr(flat->data + at, marker.data);
    if (!found || found >= flat->data + end) break;
    at = (size_t)(found - flat->data) + marker.length;
    text_truncate(&choice, 0);
    text_append(&choice, flat->data + at, strcspn(flat->data + at, "\n"));
    const char *spelling = strpbrk(text_string(&choice), "\"<");
    if (!spelling || !header_name_length(spelling)) continue;
    text_printf(flat, "#elif " CHOICE_PREFIX "%.*s == 0x%.8s\n", name_length, operand, choice.data);
    if (!(is_ok = branch_open(flattener))) break;
    is_ok = include_named(flattener, includer, number, spelling);
    flattener->branch_depth--;
  }
  text_printf(flat, "#else\n");
  if (keeps_includes(flattener))
    text_printf(flat, "#include %s\n", operand);
  else
    error_emit(flattener, includer, number, "an include must name a file, or a macro that is defined as the name of a file");
  text_printf(flat, "#endif\n");
  flat->has_failed |= marker.has_failed || choice.has_failed;
  text_release(&marker);
  text_release(&choice);
  return is_ok;
}

static void guard_forget(Flattener *flattener, const char *undefined) {
  for (int i = 0; i < flattener->num_files; i++) {
    KnownFile *known = flattener->files[i];
    if (!known->guard[0] || !scan_keyword(undefined, known->guard)) continue;
    known->guard[0]   = '\0';
    known->is_settled = false;
  }
}

static bool lines_expand(Flattener *flattener, const SourceFile *file, KnownFile *known) {
  Text      *flat        = flattener->flat;
  const int  outer_depth = flattener->branch_depth;
  SourceLine line        = scan_start(file->text.data);
  // Whether or not a guard's branch is active, its includes have been read after it. So it does not count as a branch.
  bool awaits_guard = known->guard[0], is_ok = true;
  if (awaits_guard) file_settle(flattener, known);
  position_mark(flat, file, 1);
  for (int number = 1; is_ok && scan_line(&line); number = line.next_number) {
    const char *include = scan_directive(&line, "include"), *operand;
    const bool  is_once = scan_keyword(scan_directive(&line, "pragma"), "once");
    bool        moves   = true;
    if (!include && !is_once) text_append(flat, line.start, (size_t)(line.end - line.start));
    if (include) {
      is_ok = (header_name_length(include) ? include_named : include_computed)(flattener, file, number, include);
    } else if (is_once) {
      if (file->identity.length) text_printf(flat, "#define SF_ONCE_%.16s\n", known->identity.hex);
      file_settle(flattener, known);
    } else if (scan_switches_branch(&line) || scan_directive(&line, "endif")) {
      // The compiler skips the #line directives of an inactive branch, so the position is given again after each.
      if (flattener->branch_depth > outer_depth) flattener->branch_depth--;
      if (scan_switches_branch(&line)) is_ok = branch_open(flattener);
    } else if (scan_opens_conditional(&line)) {
      is_ok        = awaits_guard || branch_open(flattener);
      awaits_guard = moves = false;
    } else {
      if ((operand = scan_directive(&line, "undef"))) guard_forget(flattener, operand);
      moves = (operand = scan_directive(&line, "define")) && choice_record(flat, operand);
    }
    if (moves) position_mark(flat, file, line.next_number);
  }
  flattener->branch_depth = outer_depth;
  flat->has_failed |= line.code.has_failed;
  text_release(&line.code);
  return is_ok;
}

static bool file_expand(Flattener *flattener, const SourceFile *file) {
  KnownFile *known = file_lookup(flattener, file);
  if (!known) return false;
  if (known->is_open || file_is_settled(flattener, known)) return true;
  if (flattener->include_depth == MAX_INCLUDE_DEPTH) {
    return fault_set(flattener->fault, "includes nest more than %d deep at %s", MAX_INCLUDE_DEPTH, file->path.data);
  }
  if (flattener->flat->length + file->text.length > SOURCE_MAX_BYTES) {
    return fault_set(flattener->fault, "with its includes, the source passes %d MB at %s", SOURCE_MAX_BYTES >> 20, file->path.data);
  }
  // Text that is no file has no identity, and nothing can include it again.
  const bool may_be_once = file->identity.length && strstr(file->text.data, "once");
  if (may_be_once) text_printf(flattener->flat, "#ifndef SF_ONCE_%.16s\n", known->identity.hex);
  known->is_open = true;
  flattener->include_depth++;
  const bool is_ok = lines_expand(flattener, file, known);
  flattener->include_depth--;
  known->is_open = false;
  // The empty line ends a continuation on the file's last line.
  text_printf(flattener->flat, may_be_once ? "\n#endif\n" : "\n");
  return is_ok;
}

static bool flatten(const SourceFile *file, const IncludePath *path, Text *flat, Fault *fault) {
  Flattener flattener = {.path = path, .flat = flat, .fault = fault};
  if (flat->length && flat->data[flat->length - 1] != '\n') text_append(flat, "\n", 1);
  const bool is_ok = file_expand(&flattener, file);
  for (int i = 0; i < flattener.num_files; i++) free(flattener.files[i]);
  return is_ok && (!flat->has_failed || fault_no_memory(fault));
}

bool jit_flatten(const char *source, const IncludePath *path, Text *flat, Fault *fault) {
  SourceFile file = {.is_embedded = true};
  text_printf(&file.path, "generated");
  text_append(&file.text, source, strlen(source));
  scan_normalize(&file.text);
  const bool is_ok = file.path.has_failed || file.text.has_failed ? fault_no_memory(fault) : flatten(&file, path, flat, fault);
  source_release(&file);
  return is_ok;
}

bool jit_flatten_file(const char *name, const IncludePath *path, Text *flat, Fault *fault) {
  SourceFile         file   = {0};
  const SourceResult result = source_find(name, path ? &(SourceFile){0} : NULL, path, &file, fault);
  if (result == SOURCE_MISSING || result == SOURCE_SYSTEM) {
    fault_set(fault, "cannot find the source file '%s', as given or under a JIT source root; see CeedAddJitSourceRoot", name);
  }
  const bool is_ok = result == SOURCE_FOUND && flatten(&file, path, flat, fault);
  source_release(&file);
  return is_ok;
}

bool jit_append_define(const char *define, Text *flat, Fault *fault) {
  const char  *name   = scan_blanks(define);
  const size_t length = strlen(name), head = strcspn(name, "=");
  if (!scan_word(name) || (*name >= '0' && *name <= '9') || strpbrk(name, "\r\n") || name[length - 1] == '\\') {
    return fault_set(fault, "the JIT define '%s' is not NAME or NAME=value on one line", define);
  }
  Text definition = {0};
  text_printf(&definition, "%.*s %s", (int)head, name, name[head] ? name + head + 1 : "1");
  // As on a command line, the last definition of a name holds.
  text_printf(flat, "#undef %.*s\n#define %s\n", (int)scan_word(name), name, text_string(&definition));
  choice_record(flat, text_string(&definition));
  flat->has_failed |= definition.has_failed;
  text_release(&definition);
  return !flat->has_failed || fault_no_memory(fault);
}
