// What a backend gives the interface: one table of primitives on raw arrays, and optionally a fused route.
//
// Arrays are in the backend's memory (`Backend.mem_type`). Work on a device may still be queued on return; it runs in order.
// A function that fails has raised the error on the Ceed, and returns its code. Arguments have been validated, and counts are positive.
#pragma once

#include <ceed/backend.h>
#include <sumfact.h>

typedef struct Formula   Formula;
typedef struct CellScan  CellScan;
typedef struct Plan      Plan;
typedef struct Bindings  Bindings;
typedef struct RouteRun  RouteRun;
typedef struct Recording Recording;
typedef struct SfPass    SfPass;

// Entry (n, c, e) of an element array is at n * node + c * comp + e * elem.
typedef struct {
  CeedSize node, comp, elem;
} Strides;

// The elements first .. first + count - 1. Element `first` is element 0 of the element arrays that go with it.
typedef struct {
  CeedInt first, count;
  CeedInt max_points;  // at points: a positive bound on these elements' counts, which `gather` pads to; 0 for the restriction's own
} ElemRange;

typedef enum { PAD_ZERO, PAD_FIRST_POINT } PadValue;

typedef enum {
  VECTOR_SET,         // w = alpha
  VECTOR_COPY,        // w = x
  VECTOR_SCALE,       // w = alpha w
  VECTOR_AXPBY,       // w = alpha x + beta w
  VECTOR_PRODUCT,     // w = x y, with any aliasing
  VECTOR_RECIPROCAL,  // w = 1 / w where |w| > alpha
  VECTOR_FILTER,      // w = 0 where |w| <= alpha
} VectorOperation;

// An operation on the entries 0, step, .. (count - 1) * step of each array.
typedef struct {
  VectorOperation   operation;
  CeedSize          count, step;
  CeedScalar        alpha, beta;
  const CeedScalar *x, *y;
  CeedScalar       *w;
} VectorUpdate;

// One loop of a contraction: its length, and its stride in each array.
typedef struct {
  CeedSize count, a, b, out;
} Axis;

enum { CONTRACTION_MAX_AXES = 10 };

// out[i] = sum over s of a[i, s] b[i, s], for every index i of `axes`; added to out[i] if `add` is set.
//
// This is all the arithmetic of the staged route. A basis matrix is an `a` with stride 0 on every axis but its rows. With `a` NULL, which
// stands for ones, it is a strided copy, broadcast or sum. Axes come in any order, no two indices share an entry of `out`, `out` overlaps
// neither factor, `sum.count` is at least 1 and `sum.out` is unused. The order of the sum is the same on every run.
typedef struct {
  int               num_axes;
  Axis              axes[CONTRACTION_MAX_AXES], sum;
  const CeedScalar *a, *b;
  CeedScalar       *out;
  bool              add;
} Contraction;

// What a fused route computes. The three assemblies are offered only for plans with one active group on each side, and for the diagonals
// those two groups have the same restriction and basis. See Bindings for where the results go.
typedef enum { TASK_APPLY, TASK_DIAGONAL, TASK_POINT_BLOCKS, TASK_MATRIX, TASK_COUNT } Task;

enum { REASON_SIZE = 1024 };

// A backend's answer to a plan. The caller zeroes it, and sets `registers` and `spilled_bytes` to -1.
typedef struct {
  void               *route;                // NULL if the backend declines
  char                reason[REASON_SIZE];  // why it declined, or why the route is slower than asked for
  bool                may_pass;             // the reason is a state of the machine, such as a full disk, so ask again at the next use
  bool                is_tuning_due;        // call Backend.tune before the next run
  SumfactOperatorInfo info;                 // the backend fills in `kernel` (static text) and the block's shape and resources
} FusedRoute;

// What a resource string asks of its backend.
typedef struct {
  const char *runtime;  // "cuda", "hip", "opencl", "level-zero" or "sycl"; NULL for a host backend, or for the first usable GPU
  bool        wants_cpu_device;
  bool        is_deterministic;
  bool        is_staged;      // never fuse
  bool        recompiles;     // /cpu/self/gen
  bool        checks_access;  // memcheck
  int         device_id;      // -1 for the default
  int         num_threads;    // 0 for all
  const void *native;         // the client's own device handles (see sumfact.h), or NULL
} Policy;

typedef struct Backend {
  CeedMemType mem_type;

  // Optional. `open` may set `ceed->backend_data`; `close` is called only if it succeeded, after all other objects are gone.
  int (*open)(Ceed ceed);
  void (*close)(Ceed ceed);

  // Device memory; NULL on host backends. A copy that involves the host is complete, as far as the host array goes, on return.
  int (*allocate)(Ceed ceed, size_t bytes, void **pointer);
  void (*release)(Ceed ceed, void *pointer);  // safe while queued work still uses the memory
  int (*copy)(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes);
  int (*wait)(Ceed ceed);
  int (*set_stream)(Ceed ceed, void *handle);
  bool (*shares_queue)(Ceed ceed, Ceed other);  // both are on this backend
  // Whether the client is capturing the Ceed's stream into a graph. Work then runs later, perhaps many times, with none of our host code:
  // it may rest on nothing that the host has learnt about the values of a vector. Allocations, waits and host copies are refused.
  bool (*is_captured)(Ceed ceed);

  // Optional, both or neither. `repeat` queues the same launches, clears and device copies as `work` queued at an earlier call, with the
  // same arguments, as one graph where the runtime has graphs. It then skips `work`, so the caller does the host's share, such as
  // locking vectors and contexts, outside. `*recording` starts as NULL.
  //
  // It calls `work` instead, and records it anew, if the last call failed, allocated, waited or copied to or from the host, and if the
  // library has since freed any memory of the device. The caller releases the recording, and starts again with NULL, when an array has
  // another address or `work` would do something else. Calls may nest. Only what the calling thread queues is recorded.
  int (*repeat)(Ceed ceed, Recording **recording, int (*work)(void *data), void *data);
  void (*recording_release)(Ceed ceed, Recording *recording);  // takes NULL

  int (*vector_update)(Ceed ceed, const VectorUpdate *update);
  int (*vector_norm)(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm);
  // See interface/solver/formula.h. The order of a sum is the same on every run.
  int (*formula)(Ceed ceed, const Formula *formula);

  // e = E l and l += E^T e for a range of elements, with the restriction's orientation. An at-points restriction has `max_points` nodes in
  // every element: `gather` pads with a real point (the element's last, or any if it has none), and `scatter_add` skips the padding.
  // On a device the sum has a fixed order. On the host it is atomic if the caller is inside an OpenMP parallel region.
  int (*gather)(CeedElemRestriction restriction, ElemRange range, const CeedScalar *l, Strides layout, CeedScalar *e);
  int (*scatter_add)(CeedElemRestriction restriction, ElemRange range, const CeedScalar *e, Strides layout, CeedScalar *l);
  // out = T^T in along the nodes, for `count` columns (the `comp` stride) of each element, with T the orientation. No overlap.
  int (*orient)(CeedElemRestriction restriction, ElemRange range, CeedSize count, Strides layout, const CeedScalar *in, CeedScalar *out);
  // At points: overwrites the padding of an array [row][element][max_points] with zeros, or with the first entry of its row, which is real.
  int (*pad)(CeedElemRestriction points, ElemRange range, PadValue value, CeedSize num_rows, CeedScalar *rows);
  // Runs a pass over a restriction's offsets (see interface/restriction/passes.h). On the host it is optional, and gets only the passes
  // whose items write to different places.
  int (*pass)(Ceed ceed, const SfPass *pass);

  int (*contract)(Ceed ceed, const Contraction *contraction);
  // values[k * count + i] = T_k(x[i]) for k < order, Chebyshev of the first kind; likewise their `slopes`, unless that is NULL.
  int (*chebyshev)(Ceed ceed, CeedSize count, CeedInt order, const CeedScalar *x, CeedScalar *values, CeedScalar *slopes);

  // Optional: compiles the function for the size of its context. If its source is missing or does not compile, that is an error when
  // `ceed->jit_must_succeed`; otherwise `*failure` is text that the QFunction owns, and the interface calls the host function instead.
  // After a failure that may pass, such as a full disk, the next call tries again.
  int (*qfunction_prepare)(CeedQFunction qf, const char **failure);
  // Evaluates at `count` points, with component j of point i at [j * count + i]. `in` and `out` are host arrays of pointers.
  int (*qfunction_apply)(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);

  // Optional, all three or none. `fuse` does whatever may decline, so `run` writes no output unless it can finish. A plan has elements,
  // and outlives its routes. `run` fails if a QFunction on the host does.
  int (*fuse)(const Plan *plan, Task task, FusedRoute *answer);
  int (*run)(void *route, const Plan *plan, const Bindings *bindings);
  void (*unfuse)(void *route, const Plan *plan);
  // Optional: as `run` for each of some applies on one queue, in any order or at once. interface/plan/deferred.h has the terms.
  int (*run_together)(const RouteRun *runs, int count);
  // For a route that asks for it: may put a faster route in its place, after timing some on these inputs. It writes no output.
  int (*tune)(const Plan *plan, const Bindings *bindings, FusedRoute *answer);
  // Optional, for a backend whose fused route reads compact stored data: checks one component (see interface/plan/compact.h).
  int (*scan_cells)(Ceed ceed, const CellScan *scan);
  bool fuses_single;  // `fuse` may be offered a plan with `shape.is_single`, which it is free to decline
} Backend;

// Whatever a backend keeps with a restriction, basis or QFunction. The object calls `destroy`, if set, before it lets go of its Ceed.
typedef struct {
  void *data;
  void (*destroy)(Ceed ceed, void *data);
} Attachment;

// Implemented in backends/registry.c: the one call from the interface into the backends.
// Parses `resource` and sets the Ceed's `backend`, `policy` and `resource`. Raises errors with no Ceed.
int registry_select(const char *resource, Ceed ceed);
