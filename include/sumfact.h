/// @file
/// What Sumfact adds to libCEED's API. Functions return 0 or a CEED_ERROR_ code, as those of ceed.h do.
#ifndef SUMFACT_H
#define SUMFACT_H

#include <ceed.h>

#define SUMFACT_VERSION_MAJOR 0
#define SUMFACT_VERSION_MINOR 1
#define SUMFACT_VERSION_PATCH 0

// Bindings and code generators

/// CeedInit that calls no error handler. `*reason` is the message of a failure, or "", until this thread's next call; `reason` may be NULL.
CEED_EXTERN int SumfactTryInit(const char *resource, Ceed *ceed, const char **reason);

/// Creates a QFunction from text alone: `source`, which is copied, defines it with CEED_QFUNCTION(`name`). The CPU resources compile it
/// now with `cc`, through the kernel cache, and a device does at first use. A device has no host function to fall back on.
CEED_EXTERN int SumfactQFunctionCreateFromSource(Ceed ceed, const char *source, const char *name, CeedQFunction *qf);

// Routes

/// How an operator is applied, fastest first.
typedef enum {
  SUMFACT_ROUTE_FUSED  = 0,  ///< one kernel goes from the input vectors to the output vectors
  SUMFACT_ROUTE_STAGED = 1,  ///< restriction, basis and QFunction run in turn on chunks of elements
  SUMFACT_ROUTE_HOST   = 2,  ///< staged on a device, with the QFunction called on the host on copied data
} SumfactRoute;

/// What an apply runs. The library owns the record, and may add members at its end.
typedef struct {
  SumfactRoute route;
  const char  *reason;           ///< why a faster route was not taken, or ""
  const char  *kernel;           ///< the family of the fused kernel, or ""
  CeedInt      block_threads;    ///< threads in a block; on a CPU, the threads in use
  CeedInt      block_elements;   ///< elements in a block; on a CPU, in a batch
  CeedInt      shared_bytes;     ///< shared memory of a block
  CeedInt      registers;        ///< of a thread, or -1 if the compiler does not say
  CeedInt      spilled_bytes;    ///< of a thread, or -1 if the compiler does not say
  CeedSize     bytes_per_apply;  ///< the least traffic: every input and output vector once, without offsets
  CeedSize     compact_bytes;  ///< of stored data that is not read, and not counted above, since one number for each element stands for it
} SumfactOperatorInfo;

/// Chooses the route of `op`, compiling its kernel if need be, and describes it. For a composite, the two counts of bytes are sums, and the
/// rest describes the sub-operator with the slowest route. `*info` is valid until `op` is next used or is destroyed.
CEED_EXTERN int SumfactOperatorGetInfo(CeedOperator op, const SumfactOperatorInfo **info);

// Simplices
//
// `topo` is CEED_TOPOLOGY_LINE, CEED_TOPOLOGY_TRIANGLE or CEED_TOPOLOGY_TET. The reference cell has vertex 0 at the origin, and vertex d at
// 1 on axis d. An element has at most 2048 nodes: degree 62 on a triangle and 21 on a tetrahedron.

/// Creates the Lagrange basis of total degree `degree` (0 or more) on the nodes of SumfactSimplexGetNodes. Its quadrature has interior
/// points and positive weights, and is exact to total degree `quadrature_degree` (0 to 128); CeedBasisGetQRef and CeedBasisGetQWeights
/// give the rule.
CEED_EXTERN int SumfactBasisCreateSimplexLagrange(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt degree,
                                                  CeedInt quadrature_degree, CeedBasis *basis);

/// Gives the count of nodes, their reference coordinates `x_ref[dim][num_nodes]` and their `indices[num_nodes][dim + 1]`. The caller
/// allocates the two arrays; either may be NULL.
///
/// A node has an index for each vertex, and these sum to `degree`. Nodes are ordered by the indices of vertices 1, 2 and 3, with that of
/// vertex 1 running fastest, so at degree 1 they are the vertices. Nodes of two cells coincide exactly when they give the same nonzero
/// indices to the same mesh vertices, however the cells are turned. The nodes of an edge are its Gauss-Lobatto points.
CEED_EXTERN int SumfactSimplexGetNodes(Ceed ceed, CeedElemTopology topo, CeedInt degree, CeedInt *num_nodes, CeedScalar *x_ref,
                                       CeedInt *indices);

// Devices

/// A device of one runtime. The library owns the record until the process ends, and may add members at its end.
typedef struct {
  const char *name;
  const char *runtime;   ///< "cuda", "hip", "level-zero" or "opencl"
  const char *resource;  ///< what selects it in CeedInit, as "/gpu/cuda:device_id=0"; "" if it is neither a GPU nor a CPU
  const char *reason;    ///< why it is unusable, or ""
  bool        is_usable;
  bool        is_gpu;
  bool        has_fp64;
  bool        has_atomic_add;         ///< of a CeedScalar, natively or by compare-exchange
  bool        has_native_atomic_add;  ///< of a CeedScalar, in one instruction
  CeedInt     compute_units;
  CeedInt     subgroup_width;     ///< threads in a warp, wavefront or subgroup; 1 if the runtime does not say
  CeedInt     max_block_threads;  ///< threads in a block or work-group
  CeedSize    shared_bytes;       ///< shared or local memory of a block
  CeedSize    global_bytes;
  CeedSize    max_grid_blocks;  ///< blocks or work-groups in one launch, whatever their size
  CeedInt     num_sub_devices;  ///< its tiles or other parts, which ONEAPI_DEVICE_SELECTOR can select
} SumfactDeviceInfo;

/// A driver and its devices. The library owns the record until the process ends, and may add members at its end.
typedef struct {
  const char                     *name;
  const char                     *runtime;
  const char                     *reason;  ///< why it has no devices, or ""
  CeedInt                         num_devices;
  const SumfactDeviceInfo *const *devices;
} SumfactPlatformInfo;

/// Lists the platforms of all four runtimes. A runtime that finds no device is listed as one platform, with the reason. The first call
/// opens every device and builds a trivial kernel on it; later calls, from any thread, return the same records, unless a
/// device has become usable since a failure of the machine, such as a full disk.
CEED_EXTERN int SumfactGetPlatforms(CeedInt *num_platforms, const SumfactPlatformInfo *const **platforms);

/// Gets the vendor's handles behind a device Ceed, which keeps them. Each output may be NULL.
///
/// | `runtime`    | `context`             | `device`                    | `queue`                                  |
/// |--------------|-----------------------|-----------------------------|------------------------------------------|
/// | "cuda"       | `CUcontext`           | the ordinal, as `intptr_t`  | `CUstream`                               |
/// | "hip"        | NULL                  | the ordinal, as `intptr_t`  | `hipStream_t`                            |
/// | "opencl"     | `cl_context`          | `cl_device_id`              | `cl_command_queue`, in order             |
/// | "level-zero" | `ze_context_handle_t` | `ze_device_handle_t`        | an immediate `ze_command_list_handle_t`  |
///
/// Work that the caller puts on the queue runs in order with the Ceed's. On Level Zero, append a barrier after it.
CEED_EXTERN int SumfactGetNativeHandles(Ceed ceed, const char **runtime, void **context, void **device, void **queue);

/// CeedInit on the caller's handles, as listed at SumfactGetNativeHandles, so that its device pointers work with no copy. `resource` must
/// name their runtime, as "/gpu/level-zero" does. A NULL `queue` asks for a new one, or for the default stream.
///
/// With CEED_USE_POINTER the caller keeps the context and queue alive until the Ceed and its objects are destroyed. With CEED_OWN_POINTER
/// the Ceed destroys them then. If the call fails they stay the caller's.
CEED_EXTERN int SumfactInitNative(const char *resource, void *context, void *device, void *queue, CeedCopyMode ownership, Ceed *ceed);

/// Makes the Ceed's later work wait for the caller's `CUevent`, `hipEvent_t`, `cl_event` or `ze_event_handle_t`. The host does not wait.
/// The event stays the caller's. On Level Zero it must not be reset or destroyed until that work has begun.
CEED_EXTERN int SumfactWaitNativeEvent(Ceed ceed, void *event);

/// Gives an event that completes with all the work that the Ceed has queued so far. If `*event` is NULL, it becomes a new event, which
/// the caller destroys; otherwise the caller's own event is recorded. OpenCL has only the first form, and Level Zero only the second.
CEED_EXTERN int SumfactRecordNativeEvent(Ceed ceed, void **event);

/// CeedQFunctionSetCUDAUserFunction for every runtime: `kernel` is a `CUfunction`, `hipFunction_t`, `cl_kernel` or `ze_kernel_handle_t`
/// of the Ceed's context, or NULL for none. It stays the caller's, and must live until the work that uses it is done.
///
/// On OpenCL and Level Zero its parameters are the context, the count of points, and then a pointer for each input and each output.
CEED_EXTERN int SumfactQFunctionSetNativeKernel(CeedQFunction qf, void *kernel);

#endif
