/// @file
/// Settings that the environment can give. A setting S of type T has these functions:
///
///     CeedGetEnvS(T *value, bool *is_set)      what the environment says now, or else the default; `is_set` may be NULL
///     CeedGetS(Ceed ceed, T *value)            the Ceed's value, which CeedInit took from the environment
///     CeedGetIsSetS(Ceed ceed, bool *is_set)   whether the environment or the program gave that value
///     CeedSetS(Ceed ceed, T value)             changes it
///
/// A string may be NULL. A Ceed copies it, and lends it until the setting changes.
#ifndef CEED_ENV_H
#define CEED_ENV_H

#include <ceed/ceed.h>

#define SUMFACT_DECLARE_VARIABLE(S, T) CEED_EXTERN int CeedGetEnv##S(T *value, bool *is_set);

#define SUMFACT_DECLARE_SETTING(S, T)                       \
  SUMFACT_DECLARE_VARIABLE(S, T)                            \
  CEED_EXTERN int CeedGet##S(Ceed ceed, T *value);          \
  CEED_EXTERN int CeedGetIsSet##S(Ceed ceed, bool *is_set); \
  CEED_EXTERN int CeedSet##S(Ceed ceed, T value);

// These have CeedGetEnvS alone.
SUMFACT_DECLARE_VARIABLE(EnableDebug, bool)
SUMFACT_DECLARE_VARIABLE(ErrorHandler, const char *)
SUMFACT_DECLARE_VARIABLE(HipHsaXnack, bool)

SUMFACT_DECLARE_SETTING(JitErrorOnFailure, bool)
SUMFACT_DECLARE_SETTING(CpuJitCxx, const char *)
SUMFACT_DECLARE_SETTING(CpuJitOpt, const char *)
SUMFACT_DECLARE_SETTING(CudaEnableGraph, bool)

// These are kept and returned, and have no effect.
SUMFACT_DECLARE_SETTING(ContractUseEvenOdd, bool)
SUMFACT_DECLARE_SETTING(CudaUseClang, bool)
SUMFACT_DECLARE_SETTING(CudaClangCxx, const char *)
SUMFACT_DECLARE_SETTING(CudaRustupToolchain, const char *)

#endif
