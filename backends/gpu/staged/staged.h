// The staged primitives on a device. Their kernels take sizes at run time, so each is compiled once, on first use, for all operators.
#pragma once

#include "backends/gpu/gpu.h"

typedef enum {
  STAGED_UPDATE,
  STAGED_NORM,
  STAGED_CONTRACT,
  STAGED_CHEBYSHEV,
  STAGED_GATHER,
  STAGED_SCATTER,
  STAGED_ORIENT,
  STAGED_SURVEY_PASS,
  STAGED_CHAIN_PASS,
  STAGED_MAP_PASS,
  STAGED_OWNER_PASS,
  STAGED_PAD,
  STAGED_CELLS,
  STAGED_COUNT
} StagedKernel;

// What a Ceed holds for them. Zeroed, it is ready.
typedef struct {
  GpuModule     *modules[STAGED_COUNT];
  RuntimeKernel *kernels[STAGED_COUNT];
  CeedScalar    *partial_norms;
} StagedState;

void staged_release(Ceed ceed);

// The kernel's text, for GpuProgram.kernels.
const char *staged_source(StagedKernel which);
// Runs at least `num_threads` threads.
int staged_launch(Ceed ceed, StagedKernel which, CeedSize num_threads, const KernelArgument *arguments, int num_arguments);
#define STAGED_LAUNCH(ceed, which, num_threads, arguments) \
  staged_launch(ceed, which, num_threads, arguments, (int)(sizeof(arguments) / sizeof *(arguments)))

// The program that evaluates a QFunction at a point in each thread. Its `kernels` are in `text`, which may have failed.
GpuProgram staged_qfunction_program(CeedQFunction qf, size_t context_size, Text *text);

// The members of Backend with these names.
int staged_vector_update(Ceed ceed, const VectorUpdate *update);
int staged_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm);
int staged_gather(CeedElemRestriction restriction, ElemRange range, const CeedScalar *l, Strides layout, CeedScalar *e);
int staged_scatter_add(CeedElemRestriction restriction, ElemRange range, const CeedScalar *e, Strides layout, CeedScalar *l);
int staged_orient(CeedElemRestriction restriction, ElemRange range, CeedSize count, Strides layout, const CeedScalar *in, CeedScalar *out);
int staged_pad(CeedElemRestriction points, ElemRange range, PadValue value, CeedSize num_rows, CeedScalar *rows);
int staged_scan_cells(Ceed ceed, const CellScan *scan);
int staged_pass(Ceed ceed, const SfPass *pass);
int staged_contract(Ceed ceed, const Contraction *contraction);
int staged_chebyshev(Ceed ceed, CeedSize count, CeedInt order, const CeedScalar *x, CeedScalar *values, CeedScalar *slopes);
int staged_qfunction_prepare(CeedQFunction qf, const char **failure);
int staged_qfunction_apply(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);
