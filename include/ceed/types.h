/// @file
/// Number types, enums and the macros of QFunction sources. Under CEED_RUNNING_JIT_PASS it needs no system header, and is valid as CUDA
/// and HIP C++ and as OpenCL C.
#ifndef CEED_TYPES_H
#define CEED_TYPES_H

#ifndef CEED_RUNNING_JIT_PASS
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

// Numbers

// A single-precision build fixes this choice in the copies of this file that it installs and embeds.
#ifdef SUMFACT_SINGLE_PRECISION
#include <ceed/ceed-f32.h>
#else
#include <ceed/ceed-f64.h>
#endif

typedef int32_t     CeedInt;
typedef ptrdiff_t   CeedSize;
typedef signed char CeedInt8;

/// printf conversions, as in `"%" CeedInt_FMT`.
#define CeedInt_FMT  "d"
#define CeedSize_FMT "td"
#define CeedInt8_FMT "d"

// QFunction sources. A client or the JIT may define any of these first.

#ifndef CEED_QFUNCTION_ATTR
#if defined(__GNUC__) && !defined(__NO_INLINE__) && !defined(CEED_RUNNING_JIT_PASS)
#define CEED_QFUNCTION_ATTR __attribute__((flatten))
#else
#define CEED_QFUNCTION_ATTR
#endif
#endif

#ifndef CEED_QFUNCTION_HELPER_ATTR
#define CEED_QFUNCTION_HELPER_ATTR
#endif

#ifdef __GNUC__
#define SUMFACT_MAYBE_UNUSED __attribute__((unused))
#else
#define SUMFACT_MAYBE_UNUSED
#endif

/// Starts the definition of the QFunction `name`, and defines `name_loc`, which tells the JIT where its source is.
#ifndef CEED_QFUNCTION
#define CEED_QFUNCTION(name)                                                             \
  SUMFACT_MAYBE_UNUSED static const char              name##_loc[] = __FILE__ ":" #name; \
  SUMFACT_MAYBE_UNUSED CEED_QFUNCTION_ATTR static int name
#endif

/// Stands before the return type of a function that QFunctions call.
#ifndef CEED_QFUNCTION_HELPER
#define CEED_QFUNCTION_HELPER CEED_QFUNCTION_HELPER_ATTR static inline
#endif

/// The last extent when a field is cast to a pointer to arrays: `(const CeedScalar(*)[CEED_Q_VLA])in[0]`.
#ifndef CEED_Q_VLA
#define CEED_Q_VLA Q
#endif

/// Stands before a loop whose iterations are independent.
#ifndef CeedPragmaSIMD
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define CeedPragmaSIMD _Pragma("GCC ivdep")
#elif defined(_OPENMP)
#define CeedPragmaSIMD _Pragma("omp simd")
#else
#define CeedPragmaSIMD
#endif
#endif

#ifdef __cplusplus
#define SUMFACT_C_LINKAGE extern "C"
#else
#define SUMFACT_C_LINKAGE extern
#endif

/// Defines the QFunction `name` as a call of the external function `name_rs`, which runs on the host.
#ifndef CEED_QFUNCTION_RUST
#define CEED_QFUNCTION_RUST(name)                                                                                   \
  SUMFACT_C_LINKAGE int name##_rs(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out); \
  CEED_QFUNCTION(name)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {           \
    return name##_rs(ctx, Q, in, out);                                                                              \
  }
#endif

// Enums

typedef enum {
  CEED_ERROR_SUCCESS      = 0,
  CEED_ERROR_MINOR        = 1,
  CEED_ERROR_DIMENSION    = 2,  ///< sizes disagree
  CEED_ERROR_INCOMPLETE   = 3,  ///< an object is not fully set up
  CEED_ERROR_INCOMPATIBLE = 4,  ///< arguments do not go together
  CEED_ERROR_ACCESS       = 5,  ///< a lock is held, or is not
  CEED_ERROR_MAJOR        = -1,
  CEED_ERROR_BACKEND      = -2,
  CEED_ERROR_UNSUPPORTED  = -3,
} CeedErrorType;

typedef enum { CEED_SCALAR_FP32 = 0, CEED_SCALAR_FP64 = 1 } CeedScalarType;

typedef enum { CEED_MEM_HOST = 0, CEED_MEM_DEVICE = 1 } CeedMemType;

/// What becomes of an array that is given to the library.
typedef enum {
  CEED_COPY_VALUES = 0,  ///< it is copied
  CEED_USE_POINTER = 1,  ///< it is borrowed, and must outlive its use
  CEED_OWN_POINTER = 2,  ///< the library frees it
} CeedCopyMode;

typedef enum { CEED_NORM_1 = 0, CEED_NORM_2 = 1, CEED_NORM_MAX = 2 } CeedNormType;

typedef enum { CEED_NOTRANSPOSE = 0, CEED_TRANSPOSE = 1 } CeedTransposeMode;

/// What a field holds at the quadrature points.
typedef enum {
  CEED_EVAL_NONE   = 0,  ///< values that are stored there
  CEED_EVAL_INTERP = 1,
  CEED_EVAL_GRAD   = 2,  ///< in reference coordinates, as are the divergence and the curl
  CEED_EVAL_DIV    = 4,
  CEED_EVAL_CURL   = 8,
  CEED_EVAL_WEIGHT = 16,  ///< the quadrature weights
} CeedEvalMode;

typedef enum { CEED_GAUSS = 0, CEED_GAUSS_LOBATTO = 1 } CeedQuadMode;

/// The dimension is the value divided by 0x10000.
typedef enum {
  CEED_TOPOLOGY_LINE     = 0x10000,
  CEED_TOPOLOGY_TRIANGLE = 0x20001,
  CEED_TOPOLOGY_QUAD     = 0x20002,
  CEED_TOPOLOGY_TET      = 0x30003,
  CEED_TOPOLOGY_PYRAMID  = 0x30004,
  CEED_TOPOLOGY_PRISM    = 0x30005,
  CEED_TOPOLOGY_HEX      = 0x30006,
} CeedElemTopology;

typedef enum {
  CEED_CONTEXT_FIELD_DOUBLE = 1,
  CEED_CONTEXT_FIELD_INT32  = 2,
  CEED_CONTEXT_FIELD_BOOL   = 3,
  CEED_CONTEXT_FIELD_BYTE   = 4,
  CEED_CONTEXT_FIELD_INT8   = 5,
  CEED_CONTEXT_FIELD_INT    = 6,
  CEED_CONTEXT_FIELD_INT64  = 7,
  CEED_CONTEXT_FIELD_SIZE   = 8,
  CEED_CONTEXT_FIELD_SCALAR = 9,
  CEED_CONTEXT_FIELD_FLOAT  = 10,
} CeedContextFieldType;

#endif
