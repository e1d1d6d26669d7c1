// The include flattener. The system's preprocessor reads its output, and on the original files it is the truth.
#include <unistd.h>

#include "backends/jit/jit.h"
#include "backends/jit/program.h"
#include "tests/jit/files.h"

// What the preprocessor prints, with one space between words.
static const char *preprocess(const char *path) {
  Text log = {0};
  program_run((const char *[]){"cc", "-E", "-P", "-w", "-x", "c", "-I", file_path("root"), path, NULL}, &log, &(Fault){0});
  char *words = test_allocate(log.length + 2, 1), *end = words;
  for (const char *at = text_string(&log); *at; at++) {
    if (*at != ' ' && *at != '\n')
      *end++ = *at;
    else if (end > words && end[-1] != ' ')
      *end++ = ' ';
  }
  if (end > words && end[-1] == ' ') end[-1] = '\0';
  text_release(&log);
  return words;
}

// Returns NULL on a fault.
static const char *flatten(const char *path, const char *define, Fault *fault) {
  const char *roots[] = {file_path("root")};
  Text        flat    = {0};
  const bool  is_ok =
      (!define || jit_append_define(define, &flat, fault)) && jit_flatten_file(path, &(IncludePath){roots, 1, false}, &flat, fault);
  char *copy = memcpy(test_allocate(flat.length + 1, 1), text_string(&flat), flat.length);
  text_release(&flat);
  return is_ok ? copy : NULL;
}

static const char *expand(const char *path, const char *define) {
  Fault       fault;
  const char *flat = flatten(path, define, &fault);
  if (!flat) FAIL("%s", fault.text);
  return preprocess(file_write("elsewhere/flat.c", flat));
}

static void check_expands_to(const char *path, const char *expected) {
  const char *words = expand(path, NULL);
  if (strcmp(words, expected) != 0) FAIL("%s gives '%s', not '%s'", path, words, expected);
}

static void check_as_preprocessor(const char *path) {
  const char *truth = preprocess(path);
  CHECK(truth[0] && !strstr(truth, "error"));
  check_expands_to(path, truth);
}

TEST_ONCE(includes_are_found_beside_the_includer_and_under_roots) {
  file_write("root/lib/a.h", "from_root\n#include \"b.h\"\n");
  file_write("root/lib/b.h", "beside_a");
  file_write("src/b.h", "beside_main");
  file_write("up.h", "above");
  check_as_preprocessor(
      file_write("src/main.h", "  #  include <lib/a.h>\n#include\"./b.h\" // why\n#/**/include \\\n \"../up.h\"\n#include \"lib/b.h\"\n"));
  CHECK(strcmp(expand("lib/a.h", NULL), "from_root beside_a") == 0);
}

TEST_ONCE(pragma_once_holds_across_spellings_and_links) {
  file_write("d/once.h", "#pragma once\nbody\n");
  CHECK(symlink("d/once.h", file_path("link.h")) == 0 && symlink("d", file_path("folder")) == 0);
  check_expands_to(
      file_write("main.h", "#include \"d/once.h\"\n#include \"d/../d/./once.h\"\n#include \"link.h\"\n#include \"folder/once.h\"\n"),
      "body");
}

TEST_ONCE(a_linked_file_finds_its_real_neighbours) {
  file_write("real/main.h", "#include \"helper.h\"\n");
  file_write("real/helper.h", "helper\n");
  CHECK(symlink("real/main.h", file_path("link.h")) == 0);
  check_expands_to(file_path("link.h"), "helper");
}

TEST_ONCE(an_include_in_an_inactive_branch_does_not_use_up_its_file) {
  file_write("once.h", "#pragma once\nonce\n");
  file_write("guarded.h", "#ifndef GUARDED\n#define GUARDED\n#include \"once.h\"\nguarded\n#endif\n");
  file_write("maybe.h", "#ifdef LATER\n#pragma once\n#endif\nmaybe\n");
  check_as_preprocessor(file_write("main.h",
                                   "#if 0\n#include \"guarded.h\"\n#else\n#include \"guarded.h\"\n#endif\n#include \"once.h\"\n"
                                   "#include \"maybe.h\"\n#define LATER\n#include \"maybe.h\"\n#include \"maybe.h\"\n"
                                   "#undef GUARDED\n#include \"guarded.h\"\n"));
  check_as_preprocessor(file_write("preset.h", "#define GUARDED\n#include \"guarded.h\"\n#include \"once.h\"\n"));
}

TEST_ONCE(an_unguarded_file_is_expanded_each_time) {
  file_write("list.h", "ITEM(N)\n#undef N\n");
  check_as_preprocessor(file_write("main.h", "#define N 1\n#include \"list.h\"\n#define N 2\n#include \"list.h\"\n"));
}

TEST_ONCE(includes_in_comments_and_strings_are_text) {
  file_write("a.h", "real\n");
  check_as_preprocessor(file_write("main.h",
                                   "/* it's\n#include \"a.h\"\n*/\n// joined \\\n#include \"a.h\"\n"
                                   "s = \"/*\"; c = '\"';\n#include \"a.h\"\n/* a\nb */ #include \"a.h\"\n"));
}

TEST_ONCE(cycles_end) {
  file_write("b.h", "b\n#include \"a.h\"\n");
  check_expands_to(file_write("a.h", "a\n#include \"b.h\"\n#include \"a.h\"\n"), "a b");
  file_write("d.h", "#ifndef D\n#define D\n#include \"c.h\"\nd\n#endif\n");
  check_as_preprocessor(file_write("c.h", "#pragma once\n#include \"d.h\"\nc\n"));
}

TEST_ONCE(a_file_as_any_editor_saves_it_gives_the_same_text_and_lines) {
  file_write("d\xC3\xA9j\xC3\xA0 \"vu\" it's\\/inner file.h", "\xEF\xBB\xBF#pragma once\r// caf\xE9\rinner __LINE__");
  check_expands_to(file_write("d\xC3\xA9j\xC3\xA0 \"vu\" it's\\/main.h",
                              "\xEF\xBB\xBF#include \"inner file.h\"\r\n#define TWO \\\r\n 2 // \xE2\x88\x87u\r\nTWO __LINE__\r\n"),
                   "inner 3 2 4");
}

TEST_ONCE(positions_name_the_users_file_and_line) {
  file_write("a.h", "\n\n__FILE__ __LINE__\n");
  check_as_preprocessor(file_write("main.h", "#if 0\n#include \"a.h\"\n#else\n__LINE__\n#endif\n#include \"a.h\"\n__FILE__ __LINE__\n"));
}

TEST_ONCE(a_missing_include_is_an_error_only_where_it_is_active) {
  const char *path = file_write("main.h", "#include <math.h>\n#include <cmath>\n#ifdef HOST\n#include <petsc.h>\n#endif\nfine\n");
  check_expands_to(path, "fine");
  CHECK_CONTAINS(expand(path, "HOST"), "main.h:4");
  CHECK_CONTAINS(expand(path, "HOST"), "cannot find the include petsc.h");
}

TEST_ONCE(a_computed_include_takes_the_definition_in_force) {
  file_write("a.h", "first\n");
  file_write("root/b.h", "second\n");
  const char *path = file_write(
      "main.h", "#ifndef MODEL\n#if 0\n#define MODEL \"none.h\"\n#else\n#define MODEL \"a.h\"\n#endif\n#endif\n#include MODEL\n");
  check_as_preprocessor(path);
  CHECK(strcmp(expand(path, "MODEL=<b.h>"), "second") == 0);
  CHECK_CONTAINS(expand(path, "MODEL=QUOTE(a.h)"), "an include must name a file");
}

TEST_ONCE(defines_are_as_on_a_command_line) {
  const char *path = file_write("main.h", "A F(3)\n");
  Fault       fault;
  CHECK(strcmp(expand(path, "A"), "1 F(3)") == 0);
  CHECK(strcmp(expand(path, "F(x)=x == 2"), "A 3 == 2") == 0);
  CHECK(!flatten(path, "A=1\n#error", &fault) && !flatten(path, "", &fault) && !flatten(path, "=2", &fault));
  CHECK_CONTAINS(fault.text, "NAME=value");
}

TEST_ONCE(a_dense_graph_of_guarded_headers_stays_small) {
  enum { COUNT = 40 };
  char name[32], text[2048];
  for (int i = 0; i < COUNT; i++) {
    int length = sprintf(text, "#ifndef G%d_H\n#define G%d_H\n", i, i);
    for (int j = i - 1; j >= 0; j--) length += sprintf(text + length, "#include \"%d.h\"\n", j);
    sprintf(text + length, "word%d\n#endif\n", i);
    sprintf(name, "%d.h", i);
    file_write(name, text);
  }
  check_as_preprocessor(file_path(name));
}

TEST_ONCE(what_cannot_be_flattened_is_refused_with_its_cause) {
  Fault fault;
  char  name[32], text[64];
  CHECK(!flatten(file_path("absent.h"), NULL, &fault));
  CHECK_CONTAINS(fault.text, "absent.h");
  CHECK(!flatten(test_folder(), NULL, &fault));
  CHECK(truncate(file_write("wide.h", "\xFF\xFEi"), 4) == 0 && !flatten(file_path("wide.h"), NULL, &fault));
  CHECK_CONTAINS(fault.text, "UTF-16");

  for (int i = 1; i <= 250; i++) {
    sprintf(name, "%d.h", i);
    sprintf(text, "#include \"%d.h\"\n#include \"%d.h\"\n", i - 1, i - 1);
    file_write(name, text);
  }
  CHECK(!flatten(file_path("250.h"), NULL, &fault));
  CHECK_CONTAINS(fault.text, "nest more than 200");
  CHECK(!flatten(file_path("60.h"), NULL, &fault));
  CHECK_CONTAINS(fault.text, "more than 20000 includes");
}

TEST_ONCE(our_own_files_never_come_from_the_working_folder) {
  char folder[4096];
  Text flat = {0};
  file_write("jit-source/dialect/cpp.h", "#error another version\n");
  CHECK(getcwd(folder, sizeof folder) && chdir(test_folder()) == 0);
  const bool is_ok   = jit_flatten_file("jit-source/dialect/cpp.h", NULL, &flat, &(Fault){0});
  const bool is_ours = is_ok && strstr(flat.data, "SF_INLINE") && !strstr(flat.data, "another version");
  text_release(&flat);
  CHECK(chdir(folder) == 0 && is_ours);
}
