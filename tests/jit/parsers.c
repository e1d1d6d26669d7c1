// A seeded replay of what the fuzzer explores.
#include "tests/jit/fuzz/parsers.h"

#include "backends/jit/text.h"
#include "tests/harness/harness.h"

TEST_ONCE(parsers_take_any_bytes) {
  // clang-format off
  static const char *const pieces[] = {
      "#include ", "#pragma once", "#ifndef A", "#define A ", "#undef A", "#if ", "#else", "#endif", "<ceed/ceed-f64.h>", "\"x.h\"", "A",
      " /*", "*/", " //", "\\", "\n", "\n", "\n", "\r", "\"", "'", "<", "\xEF\xBB\xBF", "CEED_QFUNCTION(f)(void *c, int Q, int i) {",
      "static const ", "struct S {", "}", "namespace ", "S *s = c;", "[Q]", "=", "1'0"};
  // clang-format on
  for (int trial = 0; trial < 3000; trial++) {
    Text input = {0};
    for (int count = test_random_int(0, 30); count > 0; count--) {
      const char noise = (char)test_random_int(0, 255);
      if (test_random_int(0, 9))
        text_printf(&input, "%s", pieces[test_random_int(0, sizeof pieces / sizeof *pieces - 1)]);
      else
        text_append(&input, &noise, 1);
    }
    test_note("trial %d", trial);
    const char *broken = parsers_try(input.data, input.length);
    text_release(&input);
    if (broken) FAIL("does not hold: %s", broken);
  }
}
