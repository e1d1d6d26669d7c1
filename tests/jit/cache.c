// The disk cache and its faults, behind a compiler that counts its runs.
#include "backends/jit/cache.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/jit/jit.h"
#include "tests/jit/files.h"

enum { BINARY_BYTES = 100000 };

static int num_compiled;

static bool counter_identify(const void *target, Text *identity, Fault *fault) {
  text_printf(identity, "%s", (const char *)target);
  return true;
}

static bool counter_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  num_compiled++;
  text_printf(binary, "%*s", BINARY_BYTES, source);
  text_printf(log, "log");
  return strcmp(source, "wrong") != 0 || fault_set(fault, "refused");
}

static const Compiler counter = {"counter", counter_identify, counter_compile};

static bool builds_right(const char *target, const char *source) {
  Text       binary = {0}, log = {0};
  const bool is_right = jit_build(&counter, target, source, &binary, &log, &(Fault){0}) && binary.length == BINARY_BYTES &&
                        strcmp(binary.data + BINARY_BYTES - strlen(source), source) == 0 && strcmp(log.data, "log") == 0;
  text_release(&binary);
  text_release(&log);
  return is_right;
}

static bool is_hit(const char *source) {
  const int before = num_compiled;
  CHECK(builds_right("target", source));
  return num_compiled == before;
}

static const char *entry_find(void) {
  glob_t found;
  CHECK(glob(file_path("new/cache/*.sumfact"), 0, NULL, &found) == 0);
  char *path = memcpy(test_allocate(strlen(found.gl_pathv[0]) + 1, 1), found.gl_pathv[0], strlen(found.gl_pathv[0]));
  globfree(&found);
  return path;
}

static uint64_t entries_count(void) {
  CacheStatus status;
  CHECK(cache_get_status(&status, &(Fault){0}));
  return status.num_entries;
}

// Returns the status of a process that builds under a limit on the size of files.
static int child_build(rlim_t file_limit, void (*on_limit)(int)) {
  int         status = -1;
  const pid_t child  = fork();
  if (child == 0) {
    signal(SIGXFSZ, on_limit);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_limit, file_limit});
    _exit(!builds_right("target", "a"));
  }
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

#define CACHE_TEST(name)                                                             \
  static void name(void);                                                            \
  TEST_ONCE(name) {                                                                  \
    const char *folder = variable_swap("SUMFACT_CACHE_DIR", file_path("new/cache")); \
    name();                                                                          \
    variable_swap("SUMFACT_CACHE_DIR", folder);                                      \
  }                                                                                  \
  static void name(void)

TEST_ONCE(digests_match_the_published_vectors) {
  const char *two_blocks = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
  char       *million    = memset(test_allocate(1000000, 1), 'a', 1000000);
  CHECK_CONTAINS(digest_bytes("", 0).hex, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK_CONTAINS(digest_bytes("abc", 3).hex, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK_CONTAINS(digest_bytes(two_blocks, 56).hex, "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  CHECK_CONTAINS(digest_bytes(million, 1000000).hex, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

CACHE_TEST(the_key_covers_source_and_target) {
  CHECK(!is_hit("a") && is_hit("a") && !is_hit("b") && is_hit("a"));
  CHECK(builds_right("another target", "a") && entries_count() == 3);
  CHECK(!builds_right("target", "wrong") && entries_count() == 3);
}

CACHE_TEST(a_damaged_entry_is_a_miss_and_is_mended) {
  CHECK(!is_hit("a"));
  const long places[] = {0, 64, 71, 5000, BINARY_BYTES + 73};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    FILE *file = fopen(entry_find(), "r+");
    CHECK(file && fseek(file, places[i], SEEK_SET) == 0 && fputc('~', file) != EOF && fclose(file) == 0);
    CHECK(!is_hit("a") && is_hit("a"));
    CHECK(truncate(entry_find(), places[i]) == 0);
    CHECK(!is_hit("a") && is_hit("a"));
  }
}

CACHE_TEST(an_entry_under_another_name_is_a_miss) {
  CHECK(!is_hit("a") && rename(entry_find(), file_path("a")) == 0);
  CHECK(!is_hit("b") && rename(file_path("a"), entry_find()) == 0);
  CHECK(!is_hit("b"));
}

CACHE_TEST(nothing_is_loaded_that_others_can_write) {
  Fault fault;
  CHECK(!is_hit("a") && chmod(entry_find(), 0666) == 0 && !is_hit("a"));
  CHECK(chmod(file_path("new/cache"), 0770) == 0 && !is_hit("a"));
  CHECK(chmod(file_path("new/cache"), 01707) == 0 && !is_hit("a"));
  CHECK(!cache_get_status(&(CacheStatus){0}, &fault));
  CHECK_CONTAINS(fault.text, "other users can write");
  CHECK(chmod(file_path("new/cache"), 0755) == 0 && is_hit("a"));
}

CACHE_TEST(builds_go_on_in_a_read_only_folder_or_with_none) {
  CHECK(!is_hit("a") && chmod(file_path("new/cache"), 0500) == 0);
  CHECK(is_hit("a") && !is_hit("b") && chmod(file_path("new/cache"), 0700) == 0);
  file_write("file", "");
  variable_swap("SUMFACT_CACHE_DIR", file_path("file/cache"));
  CHECK(!is_hit("a") && !is_hit("a"));

  variable_swap("SUMFACT_CACHE_DIR", NULL);
  const char *home = variable_swap("HOME", NULL), *xdg = variable_swap("XDG_CACHE_HOME", NULL);
  CHECK(!is_hit("a") && !is_hit("a"));
  variable_swap("HOME", test_folder());
  CHECK(!is_hit("a") && is_hit("a") && access(file_path(".cache/sumfact"), F_OK) == 0);
  variable_swap("CEED_CACHE_BASE_DIR", file_path("base"));
  CHECK(!is_hit("a") && is_hit("a") && access(file_path("base/sumfact"), F_OK) == 0);
  variable_swap("CEED_CACHE_BASE_DIR", NULL);
  variable_swap("HOME", home);
  variable_swap("XDG_CACHE_HOME", xdg);
}

CACHE_TEST(a_full_disk_or_a_killed_writer_publishes_nothing) {
  CHECK(child_build(BINARY_BYTES / 2, SIG_IGN) == 0 && entries_count() == 0);
  const int status = child_build(BINARY_BYTES / 2, SIG_DFL);
  CHECK(WIFSIGNALED(status));
  CHECK(!is_hit("a") && is_hit("a"));
  file_write("new/cache/notes.txt", "the user's");
  CHECK(cache_clear(&(Fault){0}) && unlink(file_path("new/cache/notes.txt")) == 0 && rmdir(file_path("new/cache")) == 0);
}

CACHE_TEST(eight_processes_fill_it_at_once) {
  static const char *const sources[] = {"a", "b", "c", "d"};
  pid_t                    children[8];
  for (int i = 0; i < 8; i++) {
    if ((children[i] = fork()) != 0) continue;
    for (int k = 0; k < 12; k++) {
      if (!builds_right("target", sources[k % 4])) _exit(1);
    }
    _exit(0);
  }
  for (int i = 0, status; i < 8; i++) CHECK(waitpid(children[i], &status, 0) == children[i] && status == 0);
  CHECK(entries_count() == 4 && is_hit("a") && is_hit("b") && is_hit("c") && is_hit("d"));
}

CACHE_TEST(the_least_recently_used_entry_goes_when_it_is_full) {
  const char *limit  = variable_swap("SUMFACT_CACHE_MB", "0.25");
  const char *uses[] = {"a", "b", "a", "c"};
  for (int i = 0; i < 4; i++) {
    is_hit(uses[i]);
    usleep(20000);  // file times are coarse
  }
  CHECK(entries_count() == 2 && is_hit("a") && is_hit("c") && !is_hit("b"));
  variable_swap("SUMFACT_CACHE_MB", "0");
  CHECK(!is_hit("b") && !is_hit("b"));
  variable_swap("SUMFACT_CACHE_MB", limit);
}

CACHE_TEST(sources_are_dumped_also_when_they_fail) {
  variable_swap("SUMFACT_DUMP_DIR", file_path("dump"));
  CHECK(!builds_right("target", "wrong"));
  variable_swap("SUMFACT_DUMP_DIR", NULL);
  glob_t found;
  char   text[16] = "";
  CHECK(glob(file_path("dump/*.counter"), 0, NULL, &found) == 0);
  FILE *file = fopen(found.gl_pathv[0], "r");
  globfree(&found);
  CHECK(file && fgets(text, sizeof text, file) && fclose(file) == 0 && strcmp(text, "wrong") == 0);
}
