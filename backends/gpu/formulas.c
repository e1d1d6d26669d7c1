// Builds and launches the kernels of the solvers' formulas.
#include "backends/gpu/formulas.h"

#include "backends/gpu/device.h"
#include "interface/core/relay.h"
#include "jit-source/staged/constants.h"

// A summing formula has at most this many blocks. They fill a large GPU several times, and one block adds up their sums quickly.
enum { MAX_SUMMING_BLOCKS = 4096 };

typedef enum { KIND_PLAIN, KIND_SUMMING, KIND_ROWWISE } FormulaKind;

#define PLAIN(name)   {"sf_formula_" #name, "SF_PLAIN_KERNEL(" #name ")", KIND_PLAIN},
#define SUMMING(name) {"sf_formula_" #name, "SF_SUMMING_KERNEL(" #name ")", KIND_SUMMING},
#define ROWWISE(name) {"sf_formula_" #name, "SF_ROWWISE_KERNEL(" #name ")", KIND_ROWWISE},

static const struct {
  const char *name, *definition;
  FormulaKind kind;
} formulas[FORMULA_COUNT] = {SF_FORMULAS(PLAIN, SUMMING, ROWWISE)};

static GpuProgram program_write(bool is_single, int index, Text *kernels) {
  text_printf(kernels, "#include <jit-source/solver/kernels.h>\n");
  for (int name = index; name < FORMULA_COUNT; name += FORMULA_MODULES) text_printf(kernels, "%s\n", formulas[name].definition);
  return (GpuProgram){.library = is_single ? "typedef float SfReal;\n" : "typedef CeedScalar SfReal;\n", .kernels = kernels->data};
}

// Gets module `index`, and has the others of its precision built beside it.
static int module_build(Ceed ceed, bool is_single, int index, GpuModule **module) {
  GpuProgram programs[FORMULA_MODULES];
  Text       texts[FORMULA_MODULES] = {{0}};
  char       failure[REASON_SIZE]   = "out of memory";
  bool       has_memory             = true;
  int        error                  = CEED_ERROR_SUCCESS;

  for (int i = 0; i < FORMULA_MODULES; i++) {
    programs[i] = program_write(is_single, i, &texts[i]);
    has_memory &= !texts[i].has_failed;
  }
  if (has_memory) {
    relay_step_aside();
    gpu_modules_preload(ceed, programs, FORMULA_MODULES);
    relay_step_in();
    // Another job may have got it meanwhile.
    if (!*module) error = gpu_module_get(ceed, &programs[index], module, failure, NULL);
  }
  for (int i = 0; i < FORMULA_MODULES; i++) text_release(&texts[i]);
  CeedCall(error);
  CeedCheck(*module, ceed, CEED_ERROR_BACKEND, "Cannot build the solvers' kernels: %s", failure);
  return CEED_ERROR_SUCCESS;
}

static int kernel_get(Ceed ceed, const Formula *formula, RuntimeKernel **kernel) {
  FormulaKernels *state  = &gpu_of(ceed)->formulas;
  GpuModule     **module = &state->modules[formula->is_single][formula->name % FORMULA_MODULES];
  RuntimeKernel **known  = &state->kernels[formula->is_single][formula->name];

  if (!*module) CeedCall(module_build(ceed, formula->is_single, (int)(formula->name % FORMULA_MODULES), module));
  if (!*known) CeedCall(gpu_kernel_find(ceed, *module, formulas[formula->name].name, known, NULL));
  *kernel = *known;
  return CEED_ERROR_SUCCESS;
}

// Each block of a summing formula writes its entry of `sums`.
static int formula_launch(Ceed ceed, const Formula *formula, size_t num_blocks, CeedScalar *sums) {
  // A kernel cannot test a pointer, so a held number that is not needed is read from any memory.
  const CeedScalar *spare = gpu_of(ceed)->formulas.block_sums + MAX_SUMMING_BLOCKS;
  const CeedScalar *held[SF_FORMULA_HELD];
  KernelArgument    arguments[1 + SF_FORMULA_SIZES + SF_FORMULA_NUMBERS + SF_FORMULA_HELD + SF_FORMULA_ARRAYS + 1];
  int               count = 0;
  RuntimeKernel    *kernel;

  arguments[count++] = GPU_VALUE(formula->count);
  for (int k = 0; k < SF_FORMULA_SIZES; k++) arguments[count++] = GPU_VALUE(formula->sizes[k]);
  for (int k = 0; k < SF_FORMULA_NUMBERS; k++) arguments[count++] = GPU_VALUE(formula->numbers[k]);
  for (int k = 0; k < SF_FORMULA_HELD; k++) {
    held[k]            = formula->held[k] ? formula->held[k] : spare;
    arguments[count++] = GPU_POINTER(held[k]);
  }
  for (int k = 0; k < SF_FORMULA_ARRAYS; k++) arguments[count++] = GPU_POINTER(formula->arrays[k]);
  arguments[count++] = GPU_POINTER(sums);
  CeedCall(kernel_get(ceed, formula, &kernel));
  return gpu_launch(ceed, kernel,
                    &(Launch){.num_blocks    = num_blocks,
                              .block_threads = SF_STAGED_THREADS,
                              .shared_bytes  = SF_STAGED_THREADS * sizeof(CeedScalar),
                              .arguments     = arguments,
                              .num_arguments = count});
}

int gpu_formula(Ceed ceed, const Formula *formula) {
  CeedScalar      **block_sums  = &gpu_of(ceed)->formulas.block_sums;
  const FormulaKind kind        = formulas[formula->name].kind;
  const CeedSize    num_threads = formula->count * (kind == KIND_ROWWISE ? formula->sizes[0] : 1);
  CeedSize          num_blocks  = (num_threads - 1) / SF_STAGED_THREADS + 1;

  if (!*block_sums) CeedCall(memory_allocate(ceed, CEED_MEM_DEVICE, (MAX_SUMMING_BLOCKS + 1) * sizeof(CeedScalar), block_sums));
  if (kind == KIND_SUMMING && num_blocks > MAX_SUMMING_BLOCKS) num_blocks = MAX_SUMMING_BLOCKS;
  if (!formula->sum) return formula_launch(ceed, formula, num_blocks, *block_sums);
  if (num_blocks == 1) return formula_launch(ceed, formula, 1, formula->sum);

  const Formula total = {FORMULA_add_up, formula->is_single, num_blocks, .arrays = {*block_sums}};

  CeedCall(formula_launch(ceed, formula, num_blocks, *block_sums));
  return formula_launch(ceed, &total, 1, formula->sum);
}

void formulas_release(Ceed ceed) {
  FormulaKernels *state = &gpu_of(ceed)->formulas;

  for (int i = 0; i < 2; i++) {
    for (int j = 0; j < FORMULA_MODULES; j++) gpu_module_release(ceed, state->modules[i][j]);
  }
  memory_release(ceed, CEED_MEM_DEVICE, state->block_sums);
}
