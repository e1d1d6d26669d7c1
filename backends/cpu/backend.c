// The table of the SIMD backend, and its choice of instruction set and threads.
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "backends/backends.h"
#include "backends/cpu/blas.h"
#include "backends/cpu/cpu.h"
#include "backends/ref/ref.h"
#include "backends/resource.h"
#include "interface/plan/plan.h"

// Waking a team costs about as much as this many operations on one core.
enum { MIN_SHARED_OPERATIONS = 1 << 15 };

// The widest kernels that the processor runs, up to the ones that SUMFACT_CPU_ISA names.
static int kernels_choose(Ceed ceed, const Kernels **kernels) {
  static const char *const names[] = {"baseline", "avx2", "avx512"};
  const char              *cap     = getenv("SUMFACT_CPU_ISA");
  int                      level   = 2;
  while (cap && *cap && level >= 0 && strcmp(cap, names[level]) != 0) level--;
  CeedCheck(level >= 0, ceed, CEED_ERROR_MINOR, "SUMFACT_CPU_ISA is '%s', and must be baseline, avx2 or avx512", cap);

  *kernels = &baseline_kernels;
#ifdef __x86_64__
  if (level < 1 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return CEED_ERROR_SUCCESS;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  *kernels              = level == 2 && has_avx512 ? &avx512_kernels : &avx2_kernels;
#endif
  return CEED_ERROR_SUCCESS;
}

#ifdef _OPENMP
// A child has none of its parent's threads, and GNU OpenMP would wait for them for ever. So they end before a fork, and each process
// starts its own when it next needs them.
static void threads_end(void) { omp_pause_resource_all(omp_pause_soft); }
static void forks_prepare(void) { pthread_atfork(threads_end, NULL, NULL); }
#endif

static int threads_choose(const Policy *policy) {
#ifdef _OPENMP
  static pthread_once_t once  = PTHREAD_ONCE_INIT;
  const int             count = CeedIntMin(policy->num_threads ? policy->num_threads : omp_get_max_threads(), RESOURCE_MAX_THREADS);
  if (count > 1) pthread_once(&once, forks_prepare);
  return count;
#else
  (void)policy;
  return 1;
#endif
}

// Ice Lake loads one scalar into all lanes in a cycle, and Sapphire Rapids two. The newer core is told by an instruction that came with it,
// SERIALIZE.
static bool broadcasts_are_slow(void) {
#ifdef __x86_64__
  enum { FEATURES_LEAF = 7, SERIALIZE_BIT = 1 << 14 };
  unsigned a, b, c, d;
  return !__get_cpuid_count(FEATURES_LEAF, 0, &a, &b, &c, &d) || !(d & SERIALIZE_BIT);
#else
  return false;
#endif
}

static int cpu_open(Ceed ceed) {
  const Kernels *kernels;
  Cpu           *cpu;
  CeedCall(kernels_choose(ceed, &kernels));
  CeedCall(ALLOCATE(ceed, 1, &cpu));
  *cpu = (Cpu){
      .kernels = kernels, .num_threads = threads_choose(&ceed->policy), .broadcasts_slowly = broadcasts_are_slow(), .blas = blas_open()};
  ceed->backend_data = cpu;
  return CEED_ERROR_SUCCESS;
}

static void cpu_close(Ceed ceed) {
  blas_close(cpu_get(ceed)->blas);
  free(ceed->backend_data);
}

void parts_run(int num_parts, PartWork *work, void *job) {
  if (num_parts == 1 || caller_is_parallel()) {
    for (int part = 0; part < num_parts; part++) work(job, part, num_parts);
    return;
  }
  OPENMP(omp parallel for num_threads(num_parts) schedule(static))
  for (int part = 0; part < num_parts; part++) work(job, part, num_parts);
}

int parts_count(Ceed ceed, CeedSize operations) {
  const int num_threads = cpu_get(ceed)->num_threads;
  // All or one: OpenMP ends the threads that a smaller team leaves out, and the next apply would have to start them again.
  return operations >= MIN_SHARED_OPERATIONS ? num_threads : 1;
}

// Operators at points have a route of their own.
static int route_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  return (plan->points ? cpu_points_fuse : cpu_fuse)(plan, task, answer);
}

static int route_run(void *route, const Plan *plan, const Bindings *bindings) {
  return plan->points ? cpu_points_run(route, bindings) : cpu_run(route, plan, bindings);
}

static void route_unfuse(void *route, const Plan *plan) { (plan->points ? cpu_points_unfuse : cpu_unfuse)(route); }

const Backend cpu_backend = {
    .mem_type        = CEED_MEM_HOST,
    .open            = cpu_open,
    .close           = cpu_close,
    .vector_update   = cpu_vector_update,
    .vector_norm     = cpu_vector_norm,
    .formula         = cpu_formula,
    .gather          = ref_gather,
    .scatter_add     = ref_scatter_add,
    .orient          = ref_orient,
    .pad             = ref_pad,
    .pass            = cpu_pass,
    .contract        = cpu_contract,
    .chebyshev       = ref_chebyshev,
    .qfunction_apply = ref_qfunction_apply,
    .fuse            = route_fuse,
    .run             = route_run,
    .unfuse          = route_unfuse,
    .scan_cells      = cpu_scan_cells,
    .fuses_single    = true,
};
