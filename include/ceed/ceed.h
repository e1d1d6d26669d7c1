/// @file
/// libCEED's user interface. An operator is E^T B^T D B E: a restriction E, a basis B and a pointwise QFunction D.
///
/// A function that returns int gives 0, or calls the error handler and gives a CeedErrorType. Objects count their references: Create,
/// ReferenceCopy and GetCeed give one, and Destroy drops one and clears the handle. ReferenceCopy first destroys what its target holds,
/// which must be NULL or live. ReturnCeed only lends.
#ifndef CEED_H
#define CEED_H

#include <ceed/macros.h>
#include <ceed/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

// Formats are checked inside the library only, so that a client which builds with -Werror keeps building.
#ifdef SUMFACT_LIBRARY
#define SUMFACT_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define SUMFACT_PRINTF(format_index, first_index)
#endif

/// The release of libCEED whose interface this is. Sumfact's own version is in sumfact.h.
#define CEED_VERSION_MAJOR   1
#define CEED_VERSION_MINOR   0
#define CEED_VERSION_PATCH   0
#define CEED_VERSION_RELEASE true

#define CEED_VERSION_GE(major, minor, patch) \
  (CEED_VERSION_MAJOR > (major) ||           \
   (CEED_VERSION_MAJOR == (major) && (CEED_VERSION_MINOR > (minor) || (CEED_VERSION_MINOR == (minor) && CEED_VERSION_PATCH >= (patch)))))

// Handles and callbacks

typedef struct Ceed_private                  *Ceed;
typedef struct CeedRequest_private           *CeedRequest;
typedef struct CeedVector_private            *CeedVector;
typedef struct CeedElemRestriction_private   *CeedElemRestriction;
typedef struct CeedBasis_private             *CeedBasis;
typedef struct CeedQFunction_private         *CeedQFunction;
typedef struct CeedQFunctionField_private    *CeedQFunctionField;
typedef struct CeedQFunctionContext_private  *CeedQFunctionContext;
typedef struct CeedContextFieldLabel_private *CeedContextFieldLabel;
typedef struct CeedOperator_private          *CeedOperator;
typedef struct CeedOperatorField_private     *CeedOperatorField;
typedef struct CeedObject_private            *CeedObject;

/// Computes `out` from `in` at Q points. Each field is an array [size][Q].
typedef int (*CeedQFunctionUser)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out);
typedef int (*CeedQFunctionContextDataDestroyUser)(void *data);
typedef int (*CeedErrorHandler)(Ceed ceed, const char *file, int line, const char *func, int code, const char *format, va_list *args);

// Sentinels

CEED_EXTERN const CeedVector          CEED_VECTOR_ACTIVE;         ///< the vector that is given to Apply
CEED_EXTERN const CeedVector          CEED_VECTOR_NONE;           ///< for weights, and for an unused side of Apply
CEED_EXTERN const CeedBasis           CEED_BASIS_NONE;            ///< for CEED_EVAL_NONE
CEED_EXTERN const CeedElemRestriction CEED_ELEMRESTRICTION_NONE;  ///< for weights
CEED_EXTERN const CeedQFunction       CEED_QFUNCTION_NONE;        ///< an absent derivative
CEED_EXTERN const CeedInt             CEED_STRIDES_BACKEND[3];    ///< the library chooses the layout
CEED_EXTERN CeedRequest *const        CEED_REQUEST_IMMEDIATE;     ///< later calls see the result
CEED_EXTERN CeedRequest *const        CEED_REQUEST_ORDERED;       ///< calls take effect in the order in which they were made

// The names of enum values, indexed by value

CEED_EXTERN const char *const *CeedErrorTypes;
CEED_EXTERN const char *const  CeedMemTypes[];
CEED_EXTERN const char *const  CeedCopyModes[];
CEED_EXTERN const char *const  CeedTransposeModes[];
CEED_EXTERN const char *const  CeedEvalModes[];
CEED_EXTERN const char *const  CeedQuadModes[];
CEED_EXTERN const char *const  CeedElemTopologies[];

// A program holds a copy of each exported array that it names, so an array cannot grow. This one has the first three types, for programs
// that are already linked. The name now leads to all of them.
CEED_EXTERN const char *const        CeedContextFieldTypes[];
CEED_EXTERN const char *const *const CeedContextFieldTypeNames;
#define CeedContextFieldTypes CeedContextFieldTypeNames

// Objects

/// A Ceed, vector, restriction, basis, QFunction, context or operator may be cast to CeedObject. A view is indented by its object's tabs.
CEED_EXTERN int  CeedObjectView(CeedObject obj, FILE *stream);
CEED_EXTERN int  CeedObjectSetNumViewTabs(CeedObject obj, CeedInt n);
CEED_EXTERN int  CeedObjectGetNumViewTabs(CeedObject obj, CeedInt *n);
CEED_EXTERN int  CeedObjectGetCeed(CeedObject obj, Ceed *ceed);
CEED_EXTERN Ceed CeedObjectReturnCeed(CeedObject obj);
CEED_EXTERN int  CeedObjectDestroy(CeedObject *obj);

// The library context

/// Lists the usable resources and, unless `array` is NULL, their priorities. The caller frees both arrays, but not the strings.
CEED_EXTERN int CeedRegistryGetList(size_t *n, char ***resources, CeedInt **array);

/// `resource` is `[help:]stem[:key=value...]`, such as "/cpu/self" or "/gpu/cuda:device_id=1".
CEED_EXTERN int CeedInit(const char *resource, Ceed *ceed);
CEED_EXTERN int CeedSetStream(Ceed ceed, void *handle);
CEED_EXTERN int CeedReferenceCopy(Ceed ceed, Ceed *ceed_copy);
CEED_EXTERN int CeedGetResource(Ceed ceed, const char **resource);
CEED_EXTERN int CeedIsDeterministic(Ceed ceed, bool *is_deterministic);

/// Settings for later compilations: a folder for includes and relative sources, and a macro as "NAME" or "NAME=value".
CEED_EXTERN int CeedAddJitSourceRoot(Ceed ceed, const char *jit_source_root);
CEED_EXTERN int CeedAddRustSourceRoot(Ceed ceed, const char *rust_source_root);
CEED_EXTERN int CeedAddJitDefine(Ceed ceed, const char *jit_define);

CEED_EXTERN int CeedSetNumViewTabs(Ceed ceed, CeedInt n);
CEED_EXTERN int CeedGetNumViewTabs(Ceed ceed, CeedInt *n);
CEED_EXTERN int CeedView(Ceed ceed, FILE *stream);
CEED_EXTERN int CeedDestroy(Ceed *ceed);

// Errors

CEED_EXTERN int CeedErrorImpl(Ceed ceed, const char *filename, int lineno, const char *func, int ecode, const char *format, ...)
    SUMFACT_PRINTF(6, 7);
CEED_EXTERN int CeedSetErrorHandler(Ceed ceed, CeedErrorHandler handler);
CEED_EXTERN int CeedGetErrorMessage(Ceed ceed, const char **err_msg);
CEED_EXTERN int CeedResetErrorMessage(Ceed ceed, const char **err_msg);

/// Raises an error on `ceed`, which may be NULL, with a printf message. Its value is `code`, whatever the handler returns.
#define CeedError(ceed, code, ...) CeedErrorValue_(CeedErrorImpl((ceed), __FILE__, __LINE__, __func__, (code), __VA_ARGS__), (code))

static inline int CeedErrorValue_(int handled, int code) {
  (void)handled;
  return code;
}

/// Handlers: return the code; save the message for CeedGetErrorMessage and return the code; print and abort; print and exit.
CEED_EXTERN int CeedErrorReturn(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format,
                                va_list *args);
CEED_EXTERN int CeedErrorStore(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format,
                               va_list *args);
CEED_EXTERN int CeedErrorAbort(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format,
                               va_list *args);
CEED_EXTERN int CeedErrorExit(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format,
                              va_list *args);

// The build

/// Every output may be NULL.
CEED_EXTERN int CeedGetVersion(int *major, int *minor, int *patch, bool *release);

CEED_EXTERN int CeedGetGitVersion(const char **git_version);
CEED_EXTERN int CeedGetBuildConfiguration(const char **build_config);
CEED_EXTERN int CeedSetIsClang(Ceed ceed, bool is_clang);
CEED_EXTERN int CeedGetIsClang(Ceed ceed, bool *is_clang);
CEED_EXTERN int CeedGetScalarType(CeedScalarType *scalar_type);
CEED_EXTERN int CeedGetPreferredMemType(Ceed ceed, CeedMemType *type);

// Vectors

/// A new vector holds no valid data. A strided call visits start, start + step, ... below `stop`, where -1 means the end.
CEED_EXTERN int CeedVectorCreate(Ceed ceed, CeedSize len, CeedVector *vec);
CEED_EXTERN int CeedVectorReferenceCopy(CeedVector vec, CeedVector *vec_copy);
CEED_EXTERN int CeedVectorCopy(CeedVector vec, CeedVector vec_copy);
CEED_EXTERN int CeedVectorCopyStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step, CeedVector vec_copy);
CEED_EXTERN int CeedVectorSetArray(CeedVector vec, CeedMemType mem, CeedCopyMode mode, CeedScalar *array);
CEED_EXTERN int CeedVectorSetValue(CeedVector vec, CeedScalar value);
CEED_EXTERN int CeedVectorSetValueStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step, CeedScalar value);

/// Sync makes one side current. Take does so too, then detaches the array that was lent with CEED_USE_POINTER.
CEED_EXTERN int CeedVectorSyncArray(CeedVector vec, CeedMemType mem);
CEED_EXTERN int CeedVectorTakeArray(CeedVector vec, CeedMemType mem, CeedScalar **array);

/// Each Get locks the vector until its Restore. Readers share a lock. GetArrayWrite needs no valid data, and ends with RestoreArray.
CEED_EXTERN int CeedVectorGetArray(CeedVector vec, CeedMemType mem, CeedScalar **array);
CEED_EXTERN int CeedVectorGetArrayRead(CeedVector vec, CeedMemType mem, const CeedScalar **array);
CEED_EXTERN int CeedVectorGetArrayWrite(CeedVector vec, CeedMemType mem, CeedScalar **array);
CEED_EXTERN int CeedVectorRestoreArray(CeedVector vec, CeedScalar **array);
CEED_EXTERN int CeedVectorRestoreArrayRead(CeedVector vec, const CeedScalar **array);

/// Filter zeroes entries no larger than `threshold` in magnitude. Reciprocal keeps those no larger than CEED_EPSILON.
CEED_EXTERN int CeedVectorNorm(CeedVector vec, CeedNormType type, CeedScalar *norm);
CEED_EXTERN int CeedVectorScale(CeedVector x, CeedScalar alpha);
CEED_EXTERN int CeedVectorFilter(CeedVector x, CeedScalar threshold);
CEED_EXTERN int CeedVectorAXPY(CeedVector y, CeedScalar alpha, CeedVector x);
CEED_EXTERN int CeedVectorAXPBY(CeedVector y, CeedScalar alpha, CeedScalar beta, CeedVector x);
CEED_EXTERN int CeedVectorPointwiseMult(CeedVector w, CeedVector x, CeedVector y);
CEED_EXTERN int CeedVectorReciprocal(CeedVector vec);

/// `fp_fmt` is the printf format of one value, or NULL for "%g".
CEED_EXTERN int CeedVectorSetNumViewTabs(CeedVector vec, CeedInt n);
CEED_EXTERN int CeedVectorGetNumViewTabs(CeedVector vec, CeedInt *n);
CEED_EXTERN int CeedVectorViewRange(CeedVector vec, CeedSize start, CeedSize stop, CeedInt step, const char *fp_fmt, FILE *stream);
CEED_EXTERN int CeedVectorView(CeedVector vec, const char *fp_fmt, FILE *stream);

CEED_EXTERN int  CeedVectorGetCeed(CeedVector vec, Ceed *ceed);
CEED_EXTERN Ceed CeedVectorReturnCeed(CeedVector vec);
CEED_EXTERN int  CeedVectorGetLength(CeedVector vec, CeedSize *length);
CEED_EXTERN int  CeedVectorDestroy(CeedVector *vec);

// Requests

CEED_EXTERN int CeedRequestWait(CeedRequest *req);

// Restrictions

/// Component c of node i in element e is entry `offsets[i + e * elem_size] + c * comp_stride` of an L-vector of length `l_size`.
/// `orients` flips signs, `curl_orients` holds a tridiagonal matrix for each element, and `strides` are for (node, component, element).
CEED_EXTERN int CeedElemRestrictionCreate(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride,
                                          CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets,
                                          CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride,
                                                  CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets,
                                                  const bool *orients, CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedInt comp_stride,
                                                      CeedSize l_size, CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets,
                                                      const CeedInt8 *curl_orients, CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp, CeedSize l_size,
                                                 const CeedInt strides[3], CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateAtPoints(Ceed ceed, CeedInt num_elem, CeedInt num_points, CeedInt num_comp, CeedSize l_size,
                                                  CeedMemType mem, CeedCopyMode mode, const CeedInt *offsets, CeedElemRestriction *rstr);

/// The same, with E-vectors that interleave `block_size` elements.
CEED_EXTERN int CeedElemRestrictionCreateBlocked(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size, CeedInt num_comp,
                                                 CeedInt comp_stride, CeedSize l_size, CeedMemType mem, CeedCopyMode mode,
                                                 const CeedInt *offsets, CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size,
                                                         CeedInt num_comp, CeedInt comp_stride, CeedSize l_size, CeedMemType mem,
                                                         CeedCopyMode mode, const CeedInt *offsets, const bool *orients,
                                                         CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size,
                                                             CeedInt num_comp, CeedInt comp_stride, CeedSize l_size, CeedMemType mem,
                                                             CeedCopyMode mode, const CeedInt *offsets, const CeedInt8 *curl_orients,
                                                             CeedElemRestriction *rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size,
                                                        CeedInt num_comp, CeedSize l_size, const CeedInt strides[3],
                                                        CeedElemRestriction *rstr);

/// Copies share the data of `rstr`. An unsigned one drops the signs, and an unoriented one keeps the offsets alone.
CEED_EXTERN int CeedElemRestrictionCreateUnsignedCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_unsigned);
CEED_EXTERN int CeedElemRestrictionCreateUnorientedCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_unoriented);
CEED_EXTERN int CeedElemRestrictionReferenceCopy(CeedElemRestriction rstr, CeedElemRestriction *rstr_copy);

/// Makes vectors of the L and E sizes, without data. Either output may be NULL.
CEED_EXTERN int CeedElemRestrictionCreateVector(CeedElemRestriction rstr, CeedVector *lvec, CeedVector *evec);

/// CEED_NOTRANSPOSE overwrites `ru`, and CEED_TRANSPOSE adds to it.
CEED_EXTERN int CeedElemRestrictionApply(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedVector u, CeedVector ru, CeedRequest *req);
CEED_EXTERN int CeedElemRestrictionApplyAtPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedTransposeMode t_mode, CeedVector u,
                                                          CeedVector ru, CeedRequest *req);
CEED_EXTERN int CeedElemRestrictionApplyBlock(CeedElemRestriction rstr, CeedInt block, CeedTransposeMode t_mode, CeedVector u,
                                              CeedVector ru, CeedRequest *req);

CEED_EXTERN int  CeedElemRestrictionGetCeed(CeedElemRestriction rstr, Ceed *ceed);
CEED_EXTERN Ceed CeedElemRestrictionReturnCeed(CeedElemRestriction rstr);
CEED_EXTERN int  CeedElemRestrictionGetCompStride(CeedElemRestriction rstr, CeedInt *comp_stride);
CEED_EXTERN int  CeedElemRestrictionGetNumElements(CeedElemRestriction rstr, CeedInt *num_elem);
CEED_EXTERN int  CeedElemRestrictionGetElementSize(CeedElemRestriction rstr, CeedInt *elem_size);

/// For restrictions at points only.
CEED_EXTERN int CeedElemRestrictionGetNumPoints(CeedElemRestriction rstr, CeedInt *num_points);
CEED_EXTERN int CeedElemRestrictionGetNumPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedInt *num_points);
CEED_EXTERN int CeedElemRestrictionGetMaxPointsInElement(CeedElemRestriction rstr, CeedInt *max_points);
CEED_EXTERN int CeedElemRestrictionGetMinPointsInElement(CeedElemRestriction rstr, CeedInt *min_points);
CEED_EXTERN int CeedElemRestrictionGetMinMaxPointsInElement(CeedElemRestriction rstr, CeedInt *min_points, CeedInt *max_points);

CEED_EXTERN int CeedElemRestrictionGetLVectorSize(CeedElemRestriction rstr, CeedSize *l_size);
CEED_EXTERN int CeedElemRestrictionGetEVectorSize(CeedElemRestriction rstr, CeedSize *e_size);
CEED_EXTERN int CeedElemRestrictionGetNumComponents(CeedElemRestriction rstr, CeedInt *num_comp);
CEED_EXTERN int CeedElemRestrictionGetNumBlocks(CeedElemRestriction rstr, CeedInt *num_block);
CEED_EXTERN int CeedElemRestrictionGetBlockSize(CeedElemRestriction rstr, CeedInt *block_size);
CEED_EXTERN int CeedElemRestrictionGetMultiplicity(CeedElemRestriction rstr, CeedVector mult);
CEED_EXTERN int CeedElemRestrictionSetNumViewTabs(CeedElemRestriction rstr, CeedInt n);
CEED_EXTERN int CeedElemRestrictionGetNumViewTabs(CeedElemRestriction rstr, CeedInt *n);
CEED_EXTERN int CeedElemRestrictionView(CeedElemRestriction rstr, FILE *stream);
CEED_EXTERN int CeedElemRestrictionDestroy(CeedElemRestriction *rstr);

// Bases

/// Lagrange polynomials on P Lobatto nodes, at Q quadrature points, in each direction of [-1, 1]^dim.
CEED_EXTERN int CeedBasisCreateTensorH1Lagrange(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P, CeedInt Q, CeedQuadMode quad_mode,
                                                CeedBasis *basis);

/// Bases from the caller's row-major [component][point][node] matrices, which are copied. A NULL array reads as zeros.
CEED_EXTERN int CeedBasisCreateTensorH1(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P_1d, CeedInt Q_1d, const CeedScalar *interp_1d,
                                        const CeedScalar *grad_1d, const CeedScalar *q_ref_1d, const CeedScalar *q_weight_1d,
                                        CeedBasis *basis);
CEED_EXTERN int CeedBasisCreateH1(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts,
                                  const CeedScalar *interp, const CeedScalar *grad, const CeedScalar *q_ref, const CeedScalar *q_weights,
                                  CeedBasis *basis);
CEED_EXTERN int CeedBasisCreateHdiv(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts,
                                    const CeedScalar *interp, const CeedScalar *div, const CeedScalar *q_ref, const CeedScalar *q_weights,
                                    CeedBasis *basis);
CEED_EXTERN int CeedBasisCreateHcurl(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts,
                                     const CeedScalar *interp, const CeedScalar *curl, const CeedScalar *q_ref, const CeedScalar *q_weights,
                                     CeedBasis *basis);

/// The basis that takes the nodal values of `basis_from` to those of `basis_to`.
CEED_EXTERN int CeedBasisCreateProjection(CeedBasis basis_from, CeedBasis basis_to, CeedBasis *basis_project);

/// A hint with no effect: the kernels find and use the symmetry of a basis by themselves.
CEED_EXTERN int CeedBasisSetUseEvenOdd(CeedBasis basis, bool use_even_odd);

CEED_EXTERN int CeedBasisReferenceCopy(CeedBasis basis, CeedBasis *basis_copy);
CEED_EXTERN int CeedBasisSetNumViewTabs(CeedBasis basis, CeedInt n);
CEED_EXTERN int CeedBasisGetNumViewTabs(CeedBasis basis, CeedInt *n);
CEED_EXTERN int CeedBasisView(CeedBasis basis, FILE *stream);

/// Apply overwrites `v`. The Add forms add to it, and take CEED_TRANSPOSE only. `u` is CEED_VECTOR_NONE for CEED_EVAL_WEIGHT.
CEED_EXTERN int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u,
                               CeedVector v);
CEED_EXTERN int CeedBasisApplyAdd(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u,
                                  CeedVector v);
CEED_EXTERN int CeedBasisApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points, CeedTransposeMode t_mode,
                                       CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u, CeedVector v);
CEED_EXTERN int CeedBasisApplyAddAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points, CeedTransposeMode t_mode,
                                          CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u, CeedVector v);

/// The 1D getters need a tensor basis. Arrays are borrowed, and on the host.
CEED_EXTERN int  CeedBasisGetCeed(CeedBasis basis, Ceed *ceed);
CEED_EXTERN Ceed CeedBasisReturnCeed(CeedBasis basis);
CEED_EXTERN int  CeedBasisGetDimension(CeedBasis basis, CeedInt *dim);
CEED_EXTERN int  CeedBasisGetTopology(CeedBasis basis, CeedElemTopology *topo);
CEED_EXTERN int  CeedBasisGetNumComponents(CeedBasis basis, CeedInt *num_comp);
CEED_EXTERN int  CeedBasisGetNumNodes(CeedBasis basis, CeedInt *P);
CEED_EXTERN int  CeedBasisGetNumNodes1D(CeedBasis basis, CeedInt *P_1d);
CEED_EXTERN int  CeedBasisGetNumQuadraturePoints(CeedBasis basis, CeedInt *Q);
CEED_EXTERN int  CeedBasisGetNumQuadraturePoints1D(CeedBasis basis, CeedInt *Q_1d);
CEED_EXTERN int  CeedBasisGetQRef(CeedBasis basis, const CeedScalar **q_ref);
CEED_EXTERN int  CeedBasisGetQWeights(CeedBasis basis, const CeedScalar **q_weights);
CEED_EXTERN int  CeedBasisGetInterp(CeedBasis basis, const CeedScalar **interp);
CEED_EXTERN int  CeedBasisGetInterp1D(CeedBasis basis, const CeedScalar **interp_1d);
CEED_EXTERN int  CeedBasisGetGrad(CeedBasis basis, const CeedScalar **grad);
CEED_EXTERN int  CeedBasisGetGrad1D(CeedBasis basis, const CeedScalar **grad_1d);
CEED_EXTERN int  CeedBasisGetDiv(CeedBasis basis, const CeedScalar **div);
CEED_EXTERN int  CeedBasisGetCurl(CeedBasis basis, const CeedScalar **curl);
CEED_EXTERN int  CeedBasisDestroy(CeedBasis *basis);

/// Q ascending points on [-1, 1] and their weights. The Lobatto weights may be NULL.
CEED_EXTERN int CeedGaussQuadrature(CeedInt Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d);
CEED_EXTERN int CeedLobattoQuadrature(CeedInt Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d);

// QFunctions

/// `source` is "path:name", as CEED_QFUNCTION defines in `name_loc`, or "". ByName and Identity take their function from the gallery.
CEED_EXTERN int CeedQFunctionCreateInterior(Ceed ceed, CeedInt vec_length, CeedQFunctionUser f, const char *source, CeedQFunction *qf);
CEED_EXTERN int CeedQFunctionCreateInteriorByName(Ceed ceed, const char *name, CeedQFunction *qf);
CEED_EXTERN int CeedQFunctionCreateIdentity(Ceed ceed, CeedInt size, CeedEvalMode in_mode, CeedEvalMode out_mode, CeedQFunction *qf);
CEED_EXTERN int CeedQFunctionReferenceCopy(CeedQFunction qf, CeedQFunction *qf_copy);

/// Fields reach the function in the order in which they were added. `size` counts the values at one point.
CEED_EXTERN int CeedQFunctionAddInput(CeedQFunction qf, const char *name, CeedInt size, CeedEvalMode eval_mode);
CEED_EXTERN int CeedQFunctionAddOutput(CeedQFunction qf, const char *name, CeedInt size, CeedEvalMode eval_mode);
CEED_EXTERN int CeedQFunctionGetFields(CeedQFunction qf, CeedInt *num_input_fields, CeedQFunctionField **input_fields,
                                       CeedInt *num_output_fields, CeedQFunctionField **output_fields);

CEED_EXTERN int  CeedQFunctionSetContext(CeedQFunction qf, CeedQFunctionContext ctx);
CEED_EXTERN int  CeedQFunctionSetContextWritable(CeedQFunction qf, bool is_writable);
CEED_EXTERN int  CeedQFunctionSetUserFlopsEstimate(CeedQFunction qf, CeedSize flops);
CEED_EXTERN int  CeedQFunctionSetNumViewTabs(CeedQFunction qf, CeedInt n);
CEED_EXTERN int  CeedQFunctionGetNumViewTabs(CeedQFunction qf, CeedInt *n);
CEED_EXTERN int  CeedQFunctionView(CeedQFunction qf, FILE *stream);
CEED_EXTERN int  CeedQFunctionGetCeed(CeedQFunction qf, Ceed *ceed);
CEED_EXTERN Ceed CeedQFunctionReturnCeed(CeedQFunction qf);
CEED_EXTERN int  CeedQFunctionApply(CeedQFunction qf, CeedInt Q, CeedVector *u, CeedVector *v);
CEED_EXTERN int  CeedQFunctionDestroy(CeedQFunction *qf);

CEED_EXTERN int CeedQFunctionFieldGetName(CeedQFunctionField f, const char **name);
CEED_EXTERN int CeedQFunctionFieldGetSize(CeedQFunctionField f, CeedInt *size);
CEED_EXTERN int CeedQFunctionFieldGetEvalMode(CeedQFunctionField f, CeedEvalMode *eval_mode);
CEED_EXTERN int CeedQFunctionFieldGetData(CeedQFunctionField f, const char **name, CeedInt *size, CeedEvalMode *eval_mode);

// QFunction contexts

/// A block of `size` bytes that a QFunction receives as its first argument.
CEED_EXTERN int CeedQFunctionContextCreate(Ceed ceed, CeedQFunctionContext *ctx);
CEED_EXTERN int CeedQFunctionContextReferenceCopy(CeedQFunctionContext ctx, CeedQFunctionContext *ctx_copy);
CEED_EXTERN int CeedQFunctionContextSetData(CeedQFunctionContext ctx, CeedMemType mem, CeedCopyMode mode, size_t size, void *data);

/// `data` is the address of a pointer. Locks are those of vectors.
CEED_EXTERN int CeedQFunctionContextTakeData(CeedQFunctionContext ctx, CeedMemType mem, void *data);
CEED_EXTERN int CeedQFunctionContextGetData(CeedQFunctionContext ctx, CeedMemType mem, void *data);
CEED_EXTERN int CeedQFunctionContextGetDataRead(CeedQFunctionContext ctx, CeedMemType mem, void *data);
CEED_EXTERN int CeedQFunctionContextRestoreData(CeedQFunctionContext ctx, void *data);
CEED_EXTERN int CeedQFunctionContextRestoreDataRead(CeedQFunctionContext ctx, void *data);

/// Names `n` values that start `offset` bytes into the block, so that an operator can set and read them.
CEED_EXTERN int CeedQFunctionContextRegisterDouble(CeedQFunctionContext ctx, const char *name, size_t offset, size_t n, const char *descr);
CEED_EXTERN int CeedQFunctionContextRegisterInt32(CeedQFunctionContext ctx, const char *name, size_t offset, size_t n, const char *descr);
CEED_EXTERN int CeedQFunctionContextRegisterBoolean(CeedQFunctionContext ctx, const char *name, size_t offset, size_t n, const char *descr);
CEED_EXTERN int CeedQFunctionContextGetAllFieldLabels(CeedQFunctionContext ctx, const CeedContextFieldLabel **field_labels,
                                                      CeedInt *num_fields);
CEED_EXTERN int CeedContextFieldLabelGetDescription(CeedContextFieldLabel label, const char **name, size_t *offset, size_t *n,
                                                    const char **descr, CeedContextFieldType *type);

/// A Read locks the context until its Restore.
CEED_EXTERN int CeedQFunctionContextSetDouble(CeedQFunctionContext ctx, CeedContextFieldLabel label, double *values);
CEED_EXTERN int CeedQFunctionContextGetDoubleRead(CeedQFunctionContext ctx, CeedContextFieldLabel label, size_t *n, const double **values);
CEED_EXTERN int CeedQFunctionContextRestoreDoubleRead(CeedQFunctionContext ctx, CeedContextFieldLabel label, const double **values);
CEED_EXTERN int CeedQFunctionContextSetInt32(CeedQFunctionContext ctx, CeedContextFieldLabel label, int32_t *values);
CEED_EXTERN int CeedQFunctionContextGetInt32Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, size_t *n, const int32_t **values);
CEED_EXTERN int CeedQFunctionContextRestoreInt32Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, const int32_t **values);
CEED_EXTERN int CeedQFunctionContextSetBoolean(CeedQFunctionContext ctx, CeedContextFieldLabel label, bool *values);
CEED_EXTERN int CeedQFunctionContextGetBooleanRead(CeedQFunctionContext ctx, CeedContextFieldLabel label, size_t *n, const bool **values);
CEED_EXTERN int CeedQFunctionContextRestoreBooleanRead(CeedQFunctionContext ctx, CeedContextFieldLabel label, const bool **values);

CEED_EXTERN int CeedQFunctionContextGetContextSize(CeedQFunctionContext ctx, size_t *ctx_size);
CEED_EXTERN int CeedQFunctionContextSetNumViewTabs(CeedQFunctionContext ctx, CeedInt n);
CEED_EXTERN int CeedQFunctionContextGetNumViewTabs(CeedQFunctionContext ctx, CeedInt *n);
CEED_EXTERN int CeedQFunctionContextView(CeedQFunctionContext ctx, FILE *stream);
CEED_EXTERN int CeedQFunctionContextSetDataDestroy(CeedQFunctionContext ctx, CeedMemType f_mem_type, CeedQFunctionContextDataDestroyUser f);
CEED_EXTERN int CeedQFunctionContextDestroy(CeedQFunctionContext *ctx);

// Operators

/// `dqf` and `dqfT` may be NULL or CEED_QFUNCTION_NONE, and are never evaluated.
CEED_EXTERN int CeedOperatorCreate(Ceed ceed, CeedQFunction qf, CeedQFunction dqf, CeedQFunction dqfT, CeedOperator *op);
CEED_EXTERN int CeedOperatorCreateAtPoints(Ceed ceed, CeedQFunction qf, CeedQFunction dqf, CeedQFunction dqfT, CeedOperator *op);
CEED_EXTERN int CeedOperatorCreateComposite(Ceed ceed, CeedOperator *op);
CEED_EXTERN int CeedOperatorReferenceCopy(CeedOperator op, CeedOperator *op_copy);

/// Binds a field of the QFunction. With CEED_VECTOR_ACTIVE the field uses the vector that is given to Apply.
CEED_EXTERN int CeedOperatorSetField(CeedOperator op, const char *name, CeedElemRestriction rstr, CeedBasis basis, CeedVector vec);
CEED_EXTERN int CeedOperatorGetFields(CeedOperator op, CeedInt *num_input_fields, CeedOperatorField **input_fields,
                                      CeedInt *num_output_fields, CeedOperatorField **output_fields);

CEED_EXTERN int CeedOperatorAtPointsSetPoints(CeedOperator op, CeedElemRestriction rstr_points, CeedVector point_coords);
CEED_EXTERN int CeedOperatorAtPointsGetPoints(CeedOperator op, CeedElemRestriction *rstr_points, CeedVector *point_coords);
CEED_EXTERN int CeedOperatorIsAtPoints(CeedOperator op, bool *is_at_points);

/// A composite is the sum of its sub-operators, which the getters lend. In a sequential one, each sees what the earlier ones wrote.
CEED_EXTERN int CeedOperatorCompositeAddSub(CeedOperator composite_op, CeedOperator sub_op);
CEED_EXTERN int CeedOperatorCompositeGetNumSub(CeedOperator op, CeedInt *num_suboperators);
CEED_EXTERN int CeedOperatorCompositeGetSubList(CeedOperator op, CeedOperator **sub_operators);
CEED_EXTERN int CeedOperatorCompositeGetSubByName(CeedOperator op, const char *op_name, CeedOperator *sub_op);
CEED_EXTERN int CeedOperatorCompositeSetSequential(CeedOperator op, bool is_sequential);
CEED_EXTERN int CeedOperatorCompositeIsSequential(CeedOperator op, bool *is_sequential);

/// A side with no active field has length -1.
CEED_EXTERN int CeedOperatorCheckReady(CeedOperator op);
CEED_EXTERN int CeedOperatorGetActiveVectorLengths(CeedOperator op, CeedSize *input_size, CeedSize *output_size);

/// The linearised QFunction, as a vector and restriction that the caller destroys. BuildOrUpdate keeps a copy for reuse.
CEED_EXTERN int CeedOperatorSetQFunctionAssemblyReuse(CeedOperator op, bool reuse_assembly_data);
CEED_EXTERN int CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(CeedOperator op, bool needs_data_update);
CEED_EXTERN int CeedOperatorLinearAssembleQFunction(CeedOperator op, CeedVector *assembled, CeedElemRestriction *rstr, CeedRequest *req);
CEED_EXTERN int CeedOperatorLinearAssembleQFunctionBuildOrUpdate(CeedOperator op, CeedVector *assembled, CeedElemRestriction *rstr,
                                                                 CeedRequest *req);

/// These overwrite `assembled`, and the Add forms add to it.
CEED_EXTERN int CeedOperatorLinearAssembleDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *req);
CEED_EXTERN int CeedOperatorLinearAssembleAddDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *req);
CEED_EXTERN int CeedOperatorLinearAssemblePointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *req);
CEED_EXTERN int CeedOperatorLinearAssembleAddPointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *req);

/// The matrix in coordinate form, in which repeated entries add up. The caller releases `rows` and `cols` with free().
CEED_EXTERN int CeedOperatorLinearAssemblePointBlockDiagonalSymbolic(CeedOperator op, CeedSize *num_entries, CeedInt **rows,
                                                                     CeedInt **cols);
CEED_EXTERN int CeedOperatorLinearAssembleSymbolic(CeedOperator op, CeedSize *num_entries, CeedInt **rows, CeedInt **cols);
CEED_EXTERN int CeedOperatorLinearAssembleGetNumEntries(CeedOperator op, CeedSize *num_entries);
CEED_EXTERN int CeedOperatorLinearAssemble(CeedOperator op, CeedVector values);

/// Preconditioning. `op_prolong` and `op_restrict` may be NULL; if both are, so may `p_mult_fine`. `interp_c_to_f` is [fine][coarse].
CEED_EXTERN int CeedOperatorCompositeGetMultiplicity(CeedOperator op, CeedInt num_skip_indices, CeedInt *skip_indices, CeedVector mult);
CEED_EXTERN int CeedOperatorMultigridLevelCreate(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                                 CeedBasis basis_coarse, CeedOperator *op_coarse, CeedOperator *op_prolong,
                                                 CeedOperator *op_restrict);
CEED_EXTERN int CeedOperatorMultigridLevelCreateTensorH1(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                                         CeedBasis basis_coarse, const CeedScalar *interp_c_to_f, CeedOperator *op_coarse,
                                                         CeedOperator *op_prolong, CeedOperator *op_restrict);
CEED_EXTERN int CeedOperatorMultigridLevelCreateH1(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                                   CeedBasis basis_coarse, const CeedScalar *interp_c_to_f, CeedOperator *op_coarse,
                                                   CeedOperator *op_prolong, CeedOperator *op_restrict);
CEED_EXTERN int CeedOperatorCreateFDMElementInverse(CeedOperator op, CeedOperator *fdm_inv, CeedRequest *req);

CEED_EXTERN int  CeedOperatorSetName(CeedOperator op, const char *name);
CEED_EXTERN int  CeedOperatorGetName(CeedOperator op, const char **name);
CEED_EXTERN int  CeedOperatorSetNumViewTabs(CeedOperator op, CeedInt n);
CEED_EXTERN int  CeedOperatorGetNumViewTabs(CeedOperator op, CeedInt *n);
CEED_EXTERN int  CeedOperatorView(CeedOperator op, FILE *stream);
CEED_EXTERN int  CeedOperatorViewTerse(CeedOperator op, FILE *stream);
CEED_EXTERN int  CeedOperatorGetCeed(CeedOperator op, Ceed *ceed);
CEED_EXTERN Ceed CeedOperatorReturnCeed(CeedOperator op);
CEED_EXTERN int  CeedOperatorGetNumElements(CeedOperator op, CeedInt *num_elem);
CEED_EXTERN int  CeedOperatorGetNumQuadraturePoints(CeedOperator op, CeedInt *num_qpts);
CEED_EXTERN int  CeedOperatorGetFlopsEstimate(CeedOperator op, CeedSize *flops);

/// The arithmetic of an assembly by dense products. As with CeedOperatorGetFlopsEstimate, the QFunction needs an estimate.
CEED_EXTERN int CeedOperatorLinearAssembleGetFlopsEstimate(CeedOperator op, CeedSize *flops);
CEED_EXTERN int CeedOperatorLinearAssembleDiagonalGetFlopsEstimate(CeedOperator op, CeedSize *flops);
CEED_EXTERN int CeedOperatorLinearAssemblePointBlockDiagonalGetFlopsEstimate(CeedOperator op, CeedSize *flops);

/// Allows or forbids replaying the operator's kernels as a graph, whatever the Ceed's CudaEnableGraph setting. Every resource takes it.
CEED_EXTERN int CeedOperatorSetEnableCudaGraph(CeedOperator op, bool enable_graph);

/// Labelled context fields. An unknown name gives a NULL label. A Read locks the context until its Restore.
CEED_EXTERN int CeedOperatorGetContext(CeedOperator op, CeedQFunctionContext *ctx);
CEED_EXTERN int CeedOperatorGetContextFieldLabel(CeedOperator op, const char *name, CeedContextFieldLabel *label);
CEED_EXTERN int CeedOperatorSetContextDouble(CeedOperator op, CeedContextFieldLabel label, double *values);
CEED_EXTERN int CeedOperatorGetContextDoubleRead(CeedOperator op, CeedContextFieldLabel label, size_t *n, const double **values);
CEED_EXTERN int CeedOperatorRestoreContextDoubleRead(CeedOperator op, CeedContextFieldLabel label, const double **values);
CEED_EXTERN int CeedOperatorSetContextInt32(CeedOperator op, CeedContextFieldLabel label, int32_t *values);
CEED_EXTERN int CeedOperatorGetContextInt32Read(CeedOperator op, CeedContextFieldLabel label, size_t *n, const int32_t **values);
CEED_EXTERN int CeedOperatorRestoreContextInt32Read(CeedOperator op, CeedContextFieldLabel label, const int32_t **values);
CEED_EXTERN int CeedOperatorSetContextBoolean(CeedOperator op, CeedContextFieldLabel label, bool *values);
CEED_EXTERN int CeedOperatorGetContextBooleanRead(CeedOperator op, CeedContextFieldLabel label, size_t *n, const bool **values);
CEED_EXTERN int CeedOperatorRestoreContextBooleanRead(CeedOperator op, CeedContextFieldLabel label, const bool **values);

/// The types of context fields besides Double, Int32 and Boolean: the word in their functions' names, the C type, the end of the
/// CeedContextFieldType, and its text. Each has the same seven functions, such as CeedQFunctionContextRegisterInt64.
#define SUMFACT_FURTHER_CONTEXT_FIELDS(X)         \
  X(Byte, char, BYTE, "byte")                     \
  X(CeedInt8, CeedInt8, INT8, "CeedInt8")         \
  X(CeedInt, CeedInt, INT, "CeedInt")             \
  X(Int64, int64_t, INT64, "int64")               \
  X(CeedSize, CeedSize, SIZE, "CeedSize")         \
  X(CeedScalar, CeedScalar, SCALAR, "CeedScalar") \
  X(Float, float, FLOAT, "float")

#define SUMFACT_DECLARE_CONTEXT_FIELD(T, type, kind, text)                                                                                 \
  CEED_EXTERN int CeedQFunctionContextRegister##T(CeedQFunctionContext ctx, const char *name, size_t offset, size_t n, const char *descr); \
  CEED_EXTERN int CeedQFunctionContextSet##T(CeedQFunctionContext ctx, CeedContextFieldLabel label, type *values);                         \
  CEED_EXTERN int CeedQFunctionContextGet##T##Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, size_t *n, const type **values); \
  CEED_EXTERN int CeedQFunctionContextRestore##T##Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, const type **values);        \
  CEED_EXTERN int CeedOperatorSetContext##T(CeedOperator op, CeedContextFieldLabel label, type *values);                                   \
  CEED_EXTERN int CeedOperatorGetContext##T##Read(CeedOperator op, CeedContextFieldLabel label, size_t *n, const type **values);           \
  CEED_EXTERN int CeedOperatorRestoreContext##T##Read(CeedOperator op, CeedContextFieldLabel label, const type **values);

SUMFACT_FURTHER_CONTEXT_FIELDS(SUMFACT_DECLARE_CONTEXT_FIELD)

/// Apply overwrites `out` and the passive outputs. ApplyAdd adds to both. ApplyAddActive adds to `out` and overwrites the others.
CEED_EXTERN int CeedOperatorApply(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *req);
CEED_EXTERN int CeedOperatorApplyAdd(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *req);
CEED_EXTERN int CeedOperatorApplyAddActive(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *req);

CEED_EXTERN int CeedOperatorAssemblyDataStrip(CeedOperator op);
CEED_EXTERN int CeedOperatorDestroy(CeedOperator *op);

/// Fields are borrowed, and an unknown name gives NULL. The restriction, basis and vector of a field are new references.
CEED_EXTERN int CeedOperatorGetFieldByName(CeedOperator op, const char *name, CeedOperatorField *f);
CEED_EXTERN int CeedOperatorFieldGetName(CeedOperatorField f, const char **name);
CEED_EXTERN int CeedOperatorFieldGetElemRestriction(CeedOperatorField f, CeedElemRestriction *rstr);
CEED_EXTERN int CeedOperatorFieldGetBasis(CeedOperatorField f, CeedBasis *basis);
CEED_EXTERN int CeedOperatorFieldGetVector(CeedOperatorField f, CeedVector *vec);
CEED_EXTERN int CeedOperatorFieldGetData(CeedOperatorField f, const char **name, CeedElemRestriction *rstr, CeedBasis *basis,
                                         CeedVector *vec);

/// Accepted at any time, and never needed.
CEED_EXTERN int CeedRegisterAll(void);
CEED_EXTERN int CeedQFunctionRegisterAll(void);

// Integers

static inline CeedInt CeedIntPow(CeedInt base, CeedInt power) {
  CeedInt result = 1;

  while (power-- > 0) result *= base;
  return result;
}

static inline CeedInt CeedIntMin(CeedInt a, CeedInt b) { return a < b ? a : b; }

static inline CeedInt CeedIntMax(CeedInt a, CeedInt b) { return a > b ? a : b; }

#include <ceed/ceed-env.h>
#include <ceed/deprecated.h>

#endif
