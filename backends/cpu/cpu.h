// What the parts of the SIMD backend share: its state on a Ceed, its threads, and the members of its table.
#pragma once

#include "backends/cpu/kernels/kernels.h"
#include "interface/core/ceed.h"

#ifdef _OPENMP
#define OPENMP(directive) _Pragma(#directive)
#else
#define OPENMP(directive)
#endif

typedef struct {
  const Kernels *kernels;
  int            num_threads;
  bool           broadcasts_slowly;  // loading a scalar into all lanes may take longer than a multiplication
  void          *blas;
} Cpu;

static inline const Cpu *cpu_get(Ceed ceed) { return ceed->backend_data; }

// Where part `part` of `count` items begins, when they are dealt into `num_parts` contiguous parts.
static inline CeedSize part_begin(CeedSize count, int part, int num_parts) {
  return count / num_parts * part + count % num_parts * part / num_parts;
}

// Calls `work` for each part, on a thread each unless the caller has a team of its own. Returns when all are done.
typedef void PartWork(void *job, int part, int num_parts);
void         parts_run(int num_parts, PartWork *work, void *job);
// The parts worth making of about this many arithmetic operations.
int parts_count(Ceed ceed, CeedSize operations);

int cpu_vector_update(Ceed ceed, const VectorUpdate *update);
int cpu_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm);
int cpu_formula(Ceed ceed, const Formula *formula);
int cpu_scan_cells(Ceed ceed, const CellScan *scan);
int cpu_pass(Ceed ceed, const SfPass *pass);
int cpu_contract(Ceed ceed, const Contraction *contraction);

int  cpu_fuse(const Plan *plan, Task task, FusedRoute *answer);
int  cpu_run(void *route, const Plan *plan, const Bindings *bindings);
void cpu_unfuse(void *route);
// The same for a plan that has points.
int  cpu_points_fuse(const Plan *plan, Task task, FusedRoute *answer);
int  cpu_points_run(void *route, const Bindings *bindings);
void cpu_points_unfuse(void *route);
