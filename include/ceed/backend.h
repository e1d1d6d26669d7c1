/// @file
/// Further getters, numerical utilities and checking macros. The conventions are those of ceed/ceed.h; a Reference adds a reference.
#ifndef CEED_BACKEND_H
#define CEED_BACKEND_H

#include <ceed.h>
#include <limits.h>

#define CEED_MAX_RESOURCE_LEN     1024
#define CEED_MAX_BACKEND_PRIORITY UINT_MAX
#define CEED_ALIGN                64
#define CEED_COMPOSITE_MAX        16
#define CEED_FIELD_MAX            16
#define CEED_TAB_WIDTH            2

#define CEED_INTERN SUMFACT_C_LINKAGE CEED_VISIBILITY(hidden)
#define CEED_UNUSED __attribute__((unused))

#if defined(__clang__)
#define CeedPragmaOptimizeOff _Pragma("clang optimize off")
#define CeedPragmaOptimizeOn  _Pragma("clang optimize on")
#elif defined(__GNUC__)
#define CeedPragmaOptimizeOff _Pragma("GCC push_options") _Pragma("GCC optimize 0")
#define CeedPragmaOptimizeOn  _Pragma("GCC pop_options")
#else
#define CeedPragmaOptimizeOff
#define CeedPragmaOptimizeOn
#endif

#ifdef _OPENMP
#define CeedPragma_(text) _Pragma(#text)
#define CeedPragmaOMP(x)  CeedPragma_(omp x)
#else
#define CeedPragmaOMP(x)
#endif
#define CeedPragmaAtomic      CeedPragmaOMP(atomic update)
#define CeedPragmaCritical(x) CeedPragmaOMP(critical(x))

/// Returns from the enclosing function if the call fails.
#define CeedCall(...)                     \
  do {                                    \
    const int ceed_code_ = (__VA_ARGS__); \
    if (ceed_code_) return ceed_code_;    \
  } while (0)

/// The same, turning positive codes into CEED_ERROR_BACKEND.
#define CeedCallBackend(...)                                                 \
  do {                                                                       \
    const int ceed_code_ = (__VA_ARGS__);                                    \
    if (ceed_code_) return ceed_code_ > 0 ? CEED_ERROR_BACKEND : ceed_code_; \
  } while (0)

/// Unless `condition` holds, raises an error with a printf message and returns `code` from the enclosing function.
#define CeedCheck(condition, ceed, code, ...)                    \
  do {                                                           \
    if (!(condition)) return CeedError(ceed, code, __VA_ARGS__); \
  } while (0)

#define CeedScalarSwap(a, b)                    \
  do {                                          \
    const CeedScalar ceed_first_ = (a);         \
    (a)                          = (b);         \
    (b)                          = ceed_first_; \
  } while (0)

typedef struct CeedOperatorAssemblyData_private *CeedOperatorAssemblyData;

typedef enum {
  CEED_RESTRICTION_STANDARD      = 1,
  CEED_RESTRICTION_ORIENTED      = 2,
  CEED_RESTRICTION_CURL_ORIENTED = 3,
  CEED_RESTRICTION_STRIDED       = 4,
  CEED_RESTRICTION_POINTS        = 5,
} CeedRestrictionType;

typedef enum { CEED_FE_SPACE_H1 = 1, CEED_FE_SPACE_HDIV = 2, CEED_FE_SPACE_HCURL = 3 } CeedFESpace;

CEED_EXTERN const char *const CeedFESpaces[];

/// Colours of a 256-colour terminal.
typedef enum {
  CEED_DEBUG_COLOR_SUCCESS = 108,
  CEED_DEBUG_COLOR_WARNING = 208,
  CEED_DEBUG_COLOR_ERROR   = 196,
  CEED_DEBUG_COLOR_NONE    = 255,
} CeedDebugColor;

// Debugging

CEED_EXTERN void CeedDebugImpl256(unsigned char color, const char *format, ...) SUMFACT_PRINTF(2, 3);
CEED_EXTERN bool CeedDebugFlag(Ceed ceed);
CEED_EXTERN bool CeedDebugFlagEnv(void);

/// Each prints a line: if debugging was on at CeedInit, if it is on in the environment now, and always.
#define CeedDebug256(ceed, color, ...) (CeedDebugFlag(ceed) ? CeedDebugImpl256(color, __VA_ARGS__) : (void)0)
#define CeedDebug(ceed, ...)           CeedDebug256(ceed, CEED_DEBUG_COLOR_NONE, __VA_ARGS__)
#define CeedDebugEnv256(color, ...)    (CeedDebugFlagEnv() ? CeedDebugImpl256(color, __VA_ARGS__) : (void)0)
#define CeedDebugEnv(...)              CeedDebugEnv256(CEED_DEBUG_COLOR_NONE, __VA_ARGS__)
#define CeedWarn(...)                  CeedDebugImpl256(CEED_DEBUG_COLOR_WARNING, __VA_ARGS__)

// Host memory

/// `p` is the address of a pointer. free() can release every block. CeedMallocArray aligns to CEED_ALIGN.
CEED_EXTERN int CeedMallocArray(size_t n, size_t unit, void *p);
CEED_EXTERN int CeedCallocArray(size_t n, size_t unit, void *p);
CEED_EXTERN int CeedReallocArray(size_t n, size_t unit, void *p);
CEED_EXTERN int CeedStringAllocCopy(const char *source, char **copy);
CEED_EXTERN int CeedFree(void *p);

#define CeedMalloc(n, p)  CeedMallocArray((n), sizeof(**(p)), p)
#define CeedCalloc(n, p)  CeedCallocArray((n), sizeof(**(p)), p)
#define CeedRealloc(n, p) CeedReallocArray((n), sizeof(**(p)), p)

// The library context

/// Returns CEED_ERROR_UNSUPPORTED, since backends cannot be added from outside. Build systems probe for this symbol.
CEED_EXTERN int CeedRegister(const char *prefix, int (*init)(const char *, Ceed), unsigned int priority);

CEED_EXTERN int CeedIsDebug(Ceed ceed, bool *is_debug);
CEED_EXTERN int CeedGetResourceRoot(Ceed ceed, const char *resource, const char *delineator, char **resource_root);
CEED_EXTERN int CeedGetParent(Ceed ceed, Ceed *parent);
CEED_EXTERN int CeedReference(Ceed ceed);

/// A pool of scratch vectors, each at least `len` long.
CEED_EXTERN int CeedGetWorkVector(Ceed ceed, CeedSize len, CeedVector *vec);
CEED_EXTERN int CeedRestoreWorkVector(Ceed ceed, CeedVector *vec);
CEED_EXTERN int CeedClearWorkVectors(Ceed ceed, CeedSize min_len);
CEED_EXTERN int CeedGetWorkVectorMemoryUsage(Ceed ceed, CeedScalar *usage_mb);

/// The lists are borrowed, and cannot grow, until their Restore.
CEED_EXTERN int CeedGetJitSourceRoots(Ceed ceed, CeedInt *num_source_roots, const char ***jit_source_roots);
CEED_EXTERN int CeedRestoreJitSourceRoots(Ceed ceed, const char ***jit_source_roots);
CEED_EXTERN int CeedGetJitDefines(Ceed ceed, CeedInt *num_defines, const char ***jit_defines);
CEED_EXTERN int CeedRestoreJitDefines(Ceed ceed, const char ***jit_defines);

// Vectors

/// The state rises with each write access, and is odd during one.
CEED_EXTERN int CeedVectorHasValidArray(CeedVector vec, bool *has_valid_array);
CEED_EXTERN int CeedVectorHasBorrowedArrayOfType(CeedVector vec, CeedMemType mem, bool *has_borrowed_array_of_type);
CEED_EXTERN int CeedVectorGetState(CeedVector vec, uint64_t *state);
CEED_EXTERN int CeedVectorReference(CeedVector vec);

// Restrictions

CEED_EXTERN int CeedElemRestrictionGetType(CeedElemRestriction rstr, CeedRestrictionType *rstr_type);
CEED_EXTERN int CeedElemRestrictionIsStrided(CeedElemRestriction rstr, bool *is_strided);
CEED_EXTERN int CeedElemRestrictionIsAtPoints(CeedElemRestriction rstr, bool *is_points);
CEED_EXTERN int CeedElemRestrictionAtPointsAreCompatible(CeedElemRestriction rstr_a, CeedElemRestriction rstr_b, bool *are_compatible);
CEED_EXTERN int CeedElemRestrictionGetStrides(CeedElemRestriction rstr, CeedInt strides[3]);
CEED_EXTERN int CeedElemRestrictionHasBackendStrides(CeedElemRestriction rstr, bool *has_backend_strides);

/// Borrowed under a read lock until the Restore.
CEED_EXTERN int CeedElemRestrictionGetOffsets(CeedElemRestriction rstr, CeedMemType mem, const CeedInt **offsets);
CEED_EXTERN int CeedElemRestrictionRestoreOffsets(CeedElemRestriction rstr, const CeedInt **offsets);
CEED_EXTERN int CeedElemRestrictionGetOrientations(CeedElemRestriction rstr, CeedMemType mem, const bool **orients);
CEED_EXTERN int CeedElemRestrictionRestoreOrientations(CeedElemRestriction rstr, const bool **orients);
CEED_EXTERN int CeedElemRestrictionGetCurlOrientations(CeedElemRestriction rstr, CeedMemType mem, const CeedInt8 **curl_orients);
CEED_EXTERN int CeedElemRestrictionRestoreCurlOrientations(CeedElemRestriction rstr, const CeedInt8 **curl_orients);

/// A layout holds the strides of (node, component, element).
CEED_EXTERN int CeedElemRestrictionGetLLayout(CeedElemRestriction rstr, CeedInt layout[3]);
CEED_EXTERN int CeedElemRestrictionGetELayout(CeedElemRestriction rstr, CeedInt layout[3]);
CEED_EXTERN int CeedElemRestrictionGetAtPointsElementOffset(CeedElemRestriction rstr, CeedInt elem, CeedSize *elem_offset);
CEED_EXTERN int CeedElemRestrictionReference(CeedElemRestriction rstr);
CEED_EXTERN int CeedElemRestrictionGetFlopsEstimate(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedSize *flops);

// Bases

/// These fill a [Q_1d][Q_1d] and a [Q_1d][P_1d] matrix.
CEED_EXTERN int CeedBasisGetCollocatedGrad(CeedBasis basis, CeedScalar *colo_grad_1d);
CEED_EXTERN int CeedBasisGetChebyshevInterp1D(CeedBasis basis, CeedScalar *chebyshev_interp_1d);

CEED_EXTERN int CeedBasisIsTensor(CeedBasis basis, bool *is_tensor);
CEED_EXTERN int CeedBasisIsCollocated(CeedBasis basis, bool *is_collocated);
CEED_EXTERN int CeedBasisReference(CeedBasis basis);
CEED_EXTERN int CeedBasisGetNumQuadratureComponents(CeedBasis basis, CeedEvalMode eval_mode, CeedInt *q_comp);
CEED_EXTERN int CeedBasisGetFlopsEstimate(CeedBasis basis, CeedTransposeMode t_mode, CeedEvalMode eval_mode, bool is_at_points,
                                          CeedInt num_points, CeedSize *flops);
CEED_EXTERN int CeedBasisGetFESpace(CeedBasis basis, CeedFESpace *fe_space);
CEED_EXTERN int CeedBasisGetTopologyDimension(CeedElemTopology topo, CeedInt *dim);

// QFunctions

CEED_EXTERN int CeedQFunctionGetVectorLength(CeedQFunction qf, CeedInt *vec_length);
CEED_EXTERN int CeedQFunctionGetNumArgs(CeedQFunction qf, CeedInt *num_input_fields, CeedInt *num_output_fields);
CEED_EXTERN int CeedQFunctionGetKernelName(CeedQFunction qf, const char **kernel_name);
CEED_EXTERN int CeedQFunctionGetName(CeedQFunction qf, const char **name);
CEED_EXTERN int CeedQFunctionGetSourcePath(CeedQFunction qf, const char **source_path);
CEED_EXTERN int CeedQFunctionGetUserFunction(CeedQFunction qf, CeedQFunctionUser *f);
CEED_EXTERN int CeedQFunctionGetContext(CeedQFunction qf, CeedQFunctionContext *ctx);
CEED_EXTERN int CeedQFunctionGetContextData(CeedQFunction qf, CeedMemType mem, void *data);
CEED_EXTERN int CeedQFunctionRestoreContextData(CeedQFunction qf, void *data);
CEED_EXTERN int CeedQFunctionIsIdentity(CeedQFunction qf, bool *is_identity);
CEED_EXTERN int CeedQFunctionIsContextWritable(CeedQFunction qf, bool *is_writable);
CEED_EXTERN int CeedQFunctionIsImmutable(CeedQFunction qf, bool *is_immutable);
CEED_EXTERN int CeedQFunctionReference(CeedQFunction qf);
CEED_EXTERN int CeedQFunctionGetFlopsEstimate(CeedQFunction qf, CeedSize *flops);

// QFunction contexts

CEED_EXTERN int  CeedQFunctionContextGetCeed(CeedQFunctionContext ctx, Ceed *ceed);
CEED_EXTERN Ceed CeedQFunctionContextReturnCeed(CeedQFunctionContext ctx);
CEED_EXTERN int  CeedQFunctionContextHasValidData(CeedQFunctionContext ctx, bool *has_valid_data);
CEED_EXTERN int  CeedQFunctionContextHasBorrowedDataOfType(CeedQFunctionContext ctx, CeedMemType mem, bool *has_borrowed_data_of_type);
CEED_EXTERN int  CeedQFunctionContextGetState(CeedQFunctionContext ctx, uint64_t *state);

/// An unknown name gives a NULL label.
CEED_EXTERN int CeedQFunctionContextGetFieldLabel(CeedQFunctionContext ctx, const char *name, CeedContextFieldLabel *label);

CEED_EXTERN int CeedQFunctionContextGetDataDestroy(CeedQFunctionContext ctx, CeedMemType *f_mem_type,
                                                   CeedQFunctionContextDataDestroyUser *f);
CEED_EXTERN int CeedQFunctionContextReference(CeedQFunctionContext ctx);

// Operators

/// The active fields, grouped as assembly sees them. All of it is borrowed from the operator, and every output may be NULL.
CEED_EXTERN int CeedOperatorGetOperatorAssemblyData(CeedOperator op, CeedOperatorAssemblyData *data);
CEED_EXTERN int CeedOperatorAssemblyDataGetBases(CeedOperatorAssemblyData data, CeedInt *num_active_bases_in, CeedBasis **active_bases_in,
                                                 const CeedScalar ***assembled_bases_in, CeedInt *num_active_bases_out,
                                                 CeedBasis **active_bases_out, const CeedScalar ***assembled_bases_out);
CEED_EXTERN int CeedOperatorAssemblyDataGetElemRestrictions(CeedOperatorAssemblyData data, CeedInt *num_active_elem_rstrs_in,
                                                            CeedElemRestriction **active_elem_rstrs_in, CeedInt *num_active_elem_rstrs_out,
                                                            CeedElemRestriction **active_elem_rstrs_out);

/// New references to what the active fields share.
CEED_EXTERN int CeedOperatorGetActiveBasis(CeedOperator op, CeedBasis *active_basis);
CEED_EXTERN int CeedOperatorGetActiveBases(CeedOperator op, CeedBasis *active_input_basis, CeedBasis *active_output_basis);
CEED_EXTERN int CeedOperatorGetActiveElemRestriction(CeedOperator op, CeedElemRestriction *active_rstr);
CEED_EXTERN int CeedOperatorGetActiveElemRestrictions(CeedOperator op, CeedElemRestriction *active_input_rstr,
                                                      CeedElemRestriction *active_output_rstr);

CEED_EXTERN int CeedOperatorGetNumArgs(CeedOperator op, CeedInt *num_args);
CEED_EXTERN int CeedOperatorHasTensorBases(CeedOperator op, bool *has_tensor_bases);
CEED_EXTERN int CeedOperatorIsImmutable(CeedOperator op, bool *is_immutable);
CEED_EXTERN int CeedOperatorIsSetupDone(CeedOperator op, bool *is_setup_done);
CEED_EXTERN int CeedOperatorGetQFunction(CeedOperator op, CeedQFunction *qf);
CEED_EXTERN int CeedOperatorIsComposite(CeedOperator op, bool *is_composite);
CEED_EXTERN int CeedOperatorReference(CeedOperator op);

// Dense algebra on row-major host matrices

/// C[m][n] = A[m][kk] B[kk][n].
CEED_EXTERN int CeedMatrixMatrixMultiply(Ceed ceed, const CeedScalar *mat_A, const CeedScalar *mat_B, CeedScalar *mat_C, CeedInt m,
                                         CeedInt n, CeedInt kk);

/// Householder QR in place, and the application of its Q to a matrix with strides `row` and `col`.
CEED_EXTERN int CeedQRFactorization(Ceed ceed, CeedScalar *mat, CeedScalar *tau, CeedInt m, CeedInt n);
CEED_EXTERN int CeedHouseholderApplyQ(CeedScalar *mat_A, const CeedScalar *mat_Q, const CeedScalar *tau, CeedTransposeMode t_mode,
                                      CeedInt m, CeedInt n, CeedInt k, CeedInt row, CeedInt col);

CEED_EXTERN int CeedMatrixPseudoinverse(Ceed ceed, const CeedScalar *mat, CeedInt m, CeedInt n, CeedScalar *mat_pinv);
CEED_EXTERN int CeedSymmetricSchurDecomposition(Ceed ceed, CeedScalar *mat, CeedScalar *lambda, CeedInt n);
CEED_EXTERN int CeedSimultaneousDiagonalization(Ceed ceed, CeedScalar *mat_A, CeedScalar *mat_B, CeedScalar *x, CeedScalar *lambda,
                                                CeedInt n);

#endif
