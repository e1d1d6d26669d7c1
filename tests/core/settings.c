// The settings of ceed/ceed-env.h, and the other variables that CeedInit reads.
#include "interface/core/ceed.h"
#include "tests/jit/files.h"

typedef struct {
  int (*get_env)(bool *, bool *), (*get)(Ceed, bool *), (*is_set)(Ceed, bool *), (*set)(Ceed, bool);
  bool        fallback;
  const char *variables[4];
} FlagSetting;

typedef struct {
  int (*get_env)(const char **, bool *), (*get)(Ceed, const char **), (*is_set)(Ceed, bool *), (*set)(Ceed, const char *);
  const char *fallback;
  const char *variables[4];
} StringSetting;

#define ENVIRONMENT_ONLY(S) CeedGetEnv##S, NULL, NULL, NULL
#define FUNCTIONS(S)        CeedGetEnv##S, CeedGet##S, CeedGetIsSet##S, CeedSet##S

static const FlagSetting flags[] = {
    {ENVIRONMENT_ONLY(EnableDebug), false, {"CEED_DEBUG", "DEBUG", "DBG"}},
    {ENVIRONMENT_ONLY(HipHsaXnack), false, {"HSA_XNACK"}},
    {FUNCTIONS(JitErrorOnFailure), false, {"CEED_JIT_ERROR_ON_FAILURE"}},
    {FUNCTIONS(ContractUseEvenOdd), false, {"CEED_CONTRACT_USE_EVEN_ODD"}},
    {FUNCTIONS(CudaEnableGraph), true, {"CEED_CUDA_ENABLE_GRAPH", "CEED_ENABLE_CUDA_GRAPH"}},
    {FUNCTIONS(CudaUseClang), false, {"CEED_CUDA_USE_CLANG", "CEED_USE_CLANG_CUDA"}},
};

static const StringSetting strings[] = {
    {ENVIRONMENT_ONLY(ErrorHandler), "abort", {"CEED_ERROR_HANDLER"}},
    {FUNCTIONS(CpuJitCxx), "c++", {"CEED_CPU_JIT_CXX"}},
    {FUNCTIONS(CpuJitOpt), "-O3", {"CEED_CPU_JIT_OPT"}},
    {FUNCTIONS(CudaClangCxx), NULL, {"CEED_CUDA_CLANG_CXX", "CEED_CLANG_CUDA_CXX"}},
    {FUNCTIONS(CudaRustupToolchain), "nightly", {"CEED_CUDA_RUSTUP_TOOLCHAIN", "RUSTUP_TOOLCHAIN"}},
};

// What the environment gives, and what a Ceed that starts in it has.
static void flag_check(const FlagSetting *flag, bool expected, bool is_given) {
  bool value, is_set;

  CHECK_OK(flag->get_env(&value, &is_set));
  CHECK(value == expected && is_set == is_given);
  if (!flag->get) return;
  Ceed ceed = test_ceed("/cpu/self/ref");

  CHECK_OK(flag->get(ceed, &value));
  CHECK_OK(flag->is_set(ceed, &is_set));
  CHECK(value == expected && is_set == is_given);
  CHECK_OK(flag->set(ceed, !expected));
  CHECK_OK(flag->get(ceed, &value));
  CHECK_OK(flag->is_set(ceed, &is_set));
  CHECK(value == !expected && is_set);
}

static bool strings_are_equal(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static void string_check(const StringSetting *string, const char *expected, bool is_given) {
  const char *value;
  char        own[] = "own";
  bool        is_set;

  CHECK_OK(string->get_env(&value, &is_set));
  CHECK(strings_are_equal(value, expected) && is_set == is_given);
  if (!string->get) return;
  Ceed ceed = test_ceed("/cpu/self/ref");

  CHECK_OK(string->get(ceed, &value));
  CHECK_OK(string->is_set(ceed, &is_set));
  CHECK(strings_are_equal(value, expected) && is_set == is_given);
  CHECK_OK(string->set(ceed, own));
  own[0] = '\0';
  CHECK_OK(string->get(ceed, &value));
  CHECK_OK(string->is_set(ceed, &is_set));
  CHECK(strings_are_equal(value, "own") && is_set);
}

// Sets each variable of a list that ends with NULL, and leaves its old value in `values`.
static void variables_swap(const char *const *variables, const char **values) {
  for (int i = 0; variables[i]; i++) values[i] = variable_swap(variables[i], values[i]);
}

TEST_ONCE(a_flag_comes_from_its_default_the_environment_or_the_program) {
  for (const FlagSetting *flag = flags; flag < flags + sizeof flags / sizeof *flags; flag++) {
    const char *saved[4] = {NULL};

    variables_swap(flag->variables, saved);
    flag_check(flag, flag->fallback, false);
    for (const char *const *variable = flag->variables; *variable; variable++) {
      test_note("%s", *variable);
      variable_swap(*variable, "1");
      flag_check(flag, true, true);
      variable_swap(*variable, variable == flag->variables ? "0" : "false");
      flag_check(flag, false, true);
      variable_swap(*variable, NULL);
    }
    variables_swap(flag->variables, saved);
  }
}

TEST_ONCE(a_string_comes_from_its_default_the_environment_or_the_program) {
  for (const StringSetting *string = strings; string < strings + sizeof strings / sizeof *strings; string++) {
    const char *saved[4] = {NULL};

    variables_swap(string->variables, saved);
    string_check(string, string->fallback, false);
    for (const char *const *variable = string->variables; *variable; variable++) {
      test_note("%s", *variable);
      variable_swap(*variable, "two words");
      string_check(string, "two words", true);
      variable_swap(*variable, "");
      string_check(string, string->fallback, false);
    }
    variables_swap(string->variables, saved);
  }
}

TEST_ONCE(naming_the_clang_program_turns_the_clang_flag_on) {
  const char *saved = variable_swap("CEED_CLANG_CUDA_CXX", "clang++");
  Ceed        ceed  = test_ceed("/cpu/self/ref");
  bool        is_clang;

  variable_swap("CEED_CLANG_CUDA_CXX", saved);
  CHECK_OK(CeedGetIsClang(ceed, &is_clang));
  CHECK(is_clang);
}

TEST_ONCE(the_environment_gives_the_default_count_of_threads) {
  const char *saved = variable_swap("SUMFACT_THREADS", "3"), *reason;
  Ceed        refused;

  CHECK(test_ceed("/cpu/self")->policy.num_threads == 3);
  CHECK(test_ceed("/cpu/self:threads=1")->policy.num_threads == 1);
  CHECK(test_ceed("/cpu/self/ref")->policy.num_threads == 1);
  variable_swap("SUMFACT_THREADS", "all");
  CHECK(test_ceed("/cpu/self/gen")->policy.num_threads == 0);
  variable_swap("SUMFACT_THREADS", "0");
  CHECK(SumfactTryInit("/cpu/self", &refused, &reason) == CEED_ERROR_MAJOR);
  variable_swap("SUMFACT_THREADS", saved);
  CHECK_CONTAINS(reason, "SUMFACT_THREADS is '0'");
}

TEST_ONCE(the_environment_replaces_the_resource) {
  const char *saved = variable_swap("SUMFACT_RESOURCE", "/cpu/self/sme:threads=2"), *reason;
  Ceed        ceed  = test_ceed("/gpu/cuda:device_id=7"), refused;

  CHECK(!strcmp(ceed->resource, "/cpu/self/sme/blocked") && ceed->policy.num_threads == 2);
  variable_swap("SUMFACT_RESOURCE", "");
  CHECK(!strcmp(test_ceed("/cpu/self/ref")->resource, "/cpu/self/ref/serial"));
  variable_swap("SUMFACT_RESOURCE", "/cpu/slef");
  CHECK(SumfactTryInit("/cpu/self", &refused, &reason) == CEED_ERROR_MAJOR);
  variable_swap("SUMFACT_RESOURCE", saved);
  CHECK_CONTAINS(reason, "No suitable backend: /cpu/slef");
  CHECK_CONTAINS(reason, "SUMFACT_RESOURCE");
}

const char *CeedErrorFormat(Ceed ceed, const char *format, va_list *args);

static const char *formatted;

static int error_format(Ceed ceed, const char *file, int line, const char *function, int code, const char *format, va_list *args) {
  formatted = CeedErrorFormat(ceed, format, args);
  return code;
}

TEST_ONCE(a_handler_can_have_its_message_formatted) {
  Ceed ceed = test_ceed("/cpu/self/ref");

  CHECK_OK(CeedSetErrorHandler(ceed, error_format));
  CeedError(ceed, CEED_ERROR_MINOR, "%d of %s", 3, "these");
  CeedError(ceed, CEED_ERROR_MINOR, "again: %s", formatted);
  CHECK(!strcmp(formatted, "again: 3 of these"));
}
