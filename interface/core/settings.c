// The settings of ceed/ceed-env.h: their variables in the environment, their defaults, and a Ceed's values.
#include <stdlib.h>
#include <string.h>

#include "interface/core/ceed.h"

// The setting, its kind, its default, and its variables, of which the first that has a value counts.
#define VARIABLES(X)                                        \
  X(EnableDebug, Flag, false, "CEED_DEBUG", "DEBUG", "DBG") \
  X(ErrorHandler, String, "abort", "CEED_ERROR_HANDLER")    \
  X(HipHsaXnack, Flag, false, "HSA_XNACK")

// The same, after the member of the Ceed that holds the value.
#define SETTINGS(X)                                                                                 \
  X(jit_must_succeed, JitErrorOnFailure, Flag, false, "CEED_JIT_ERROR_ON_FAILURE")                  \
  X(cpu_jit_compiler, CpuJitCxx, String, "c++", "CEED_CPU_JIT_CXX")                                 \
  X(cpu_jit_options, CpuJitOpt, String, "-O3", "CEED_CPU_JIT_OPT")                                  \
  X(allows_graphs, CudaEnableGraph, Flag, true, "CEED_CUDA_ENABLE_GRAPH", "CEED_ENABLE_CUDA_GRAPH") \
  X(uses_even_odd, ContractUseEvenOdd, Flag, false, "CEED_CONTRACT_USE_EVEN_ODD")                   \
  X(is_clang, CudaUseClang, Flag, false, "CEED_CUDA_USE_CLANG", "CEED_USE_CLANG_CUDA")              \
  X(clang_compiler, CudaClangCxx, String, NULL, "CEED_CUDA_CLANG_CXX", "CEED_CLANG_CUDA_CXX")       \
  X(rust_toolchain, CudaRustupToolchain, String, "nightly", "CEED_CUDA_RUSTUP_TOOLCHAIN", "RUSTUP_TOOLCHAIN")

#define ENUMERATE(member, S, ...) SETTING_##S,
enum { SETTINGS(ENUMERATE) };
#define BIT(S) (1u << SETTING_##S)

typedef bool        Flag;
typedef const char *String;

// The value of the first of these variables that has one, or NULL. The list ends with NULL.
static const char *environment_find(const char *const *variables) {
  for (; *variables; variables++) {
    const char *value = getenv(*variables);

    if (value && *value) return value;
  }
  return NULL;
}

// Each kind of setting is parsed from a variable's text, and stored in a member of a Ceed.

static bool Flag_parse(const char *text) { return strcmp(text, "0") != 0 && strcmp(text, "false") != 0; }

static int Flag_store(CEED_UNUSED Ceed ceed, bool value, bool *member) {
  *member = value;
  return CEED_ERROR_SUCCESS;
}

static const char *String_parse(const char *text) { return text; }

static int String_store(Ceed ceed, const char *value, char **member) {
  char *copy = NULL;

  if (value) CeedCall(string_copy(ceed, value, &copy));
  free(*member);
  *member = copy;
  return CEED_ERROR_SUCCESS;
}

#define DEFINE_VARIABLE(S, Kind, fallback, ...)                                    \
  int CeedGetEnv##S(Kind *value, bool *is_set) {                                   \
    REQUIRE_ON(NULL, value);                                                       \
    const char *text = environment_find((const char *const[]){__VA_ARGS__, NULL}); \
    *value           = text ? Kind##_parse(text) : (fallback);                     \
    if (is_set) *is_set = text != NULL;                                            \
    return CEED_ERROR_SUCCESS;                                                     \
  }

#define DEFINE_SETTING(member, S, Kind, fallback, ...)  \
  DEFINE_VARIABLE(S, Kind, fallback, __VA_ARGS__)       \
  int CeedGet##S(Ceed ceed, Kind *value) {              \
    REQUIRE(ceed, value);                               \
    *value = ceed->member;                              \
    return CEED_ERROR_SUCCESS;                          \
  }                                                     \
  int CeedGetIsSet##S(Ceed ceed, bool *is_set) {        \
    REQUIRE(ceed, is_set);                              \
    *is_set = ceed->given_settings & BIT(S);            \
    return CEED_ERROR_SUCCESS;                          \
  }                                                     \
  int CeedSet##S(Ceed ceed, Kind value) {               \
    REQUIRE(ceed);                                      \
    CeedCall(Kind##_store(ceed, value, &ceed->member)); \
    ceed->given_settings |= BIT(S);                     \
    return CEED_ERROR_SUCCESS;                          \
  }

VARIABLES(DEFINE_VARIABLE)
SETTINGS(DEFINE_SETTING)

#define TAKE_FROM_ENVIRONMENT(member, S, Kind, ...)     \
  {                                                     \
    Kind value;                                         \
    bool is_set;                                        \
    CeedCall(CeedGetEnv##S(&value, &is_set));           \
    CeedCall(Kind##_store(ceed, value, &ceed->member)); \
    if (is_set) ceed->given_settings |= BIT(S);         \
  }

int settings_create(Ceed ceed) {
  SETTINGS(TAKE_FROM_ENVIRONMENT)
  // Naming clang's program asks for clang.
  if (ceed->clang_compiler) ceed->is_clang = true;
  return CEED_ERROR_SUCCESS;
}

void settings_release(Ceed ceed) {
  free(ceed->cpu_jit_compiler);
  free(ceed->cpu_jit_options);
  free(ceed->clang_compiler);
  free(ceed->rust_toolchain);
}

int CeedSetIsClang(Ceed ceed, bool is_clang) { return CeedSetCudaUseClang(ceed, is_clang); }

int CeedGetIsClang(Ceed ceed, bool *is_clang) { return CeedGetCudaUseClang(ceed, is_clang); }
