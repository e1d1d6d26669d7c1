// The gallery's functions as they are compiled for each instruction set and precision.
#include "backends/cpu/gallery/gallery.h"

#include "backends/cpu/cpu.h"
#include "tests/harness/harness.h"

enum { POINTS = 48, MAX_SIZE = 9, LENGTH = POINTS * MAX_SIZE };

// The first input is near the identity as a Jacobian of any dimension, which keeps the divisions harmless.
static void variant_check(const Kernels *kernels, CeedQFunction qf) {
  const CeedInt jacobian_size = qf->num_inputs ? qf->inputs[0]->size : 1, dim = jacobian_size == 9 ? 3 : jacobian_size == 4 ? 2 : 1;
  CeedInt       size      = 3;
  CeedScalar   *inputs[2] = {test_random_array(LENGTH), test_random_array(LENGTH)}, truth[LENGTH] = {0}, result[LENGTH] = {0};
  float         narrow_inputs[2][LENGTH], narrow_result[LENGTH] = {0};
  for (int i = 0; i < LENGTH; i++) inputs[0][i] = inputs[0][i] / 8 + (i / POINTS % (dim + 1) == 0);
  for (int i = 0; i < 2 * LENGTH; i++) narrow_inputs[i / LENGTH][i % LENGTH] = (float)inputs[i / LENGTH][i % LENGTH];

  const CeedScalar *const in[]        = {inputs[0], inputs[1]};
  const CeedScalar *const narrow_in[] = {(const CeedScalar *)narrow_inputs[0], (const CeedScalar *)narrow_inputs[1]};
  CHECK_OK(qf->function(&size, POINTS, in, (CeedScalar *[]){truth}));
  CHECK_OK(gallery_find(kernels, qf)(&size, POINTS, in, (CeedScalar *[]){result}));
  for (int i = 0; i < LENGTH; i++) CHECK_NEAR(result[i], truth[i], TEST_TOLERANCE);
  if (!kernels->single) return;
  CHECK_OK(gallery_find(kernels->single, qf)(&size, POINTS, narrow_in, (CeedScalar *[]){(CeedScalar *)narrow_result}));
  for (int i = 0; i < LENGTH; i++) CHECK_NEAR(narrow_result[i], truth[i], 1e-5);
}

TEST_ONCE(every_variant_of_the_gallery_matches_its_function) {
  for (int set = 0; set < 3; set++) {
    setenv("SUMFACT_CPU_ISA", (const char *[]){"baseline", "avx2", "avx512"}[set], 1);
    Ceed ceed = test_ceed("/cpu/self");
    for (const GalleryVariants *variants = gallery_variants; variants->name; variants++) {
      const char *name = variants->name;
      if (!strcmp(name, "IdentityScalar")) name = "Identity to scalar";
      if (!strcmp(name, "ScaleScalar")) name = "Scale (scalar)";
      test_note("set %d, %s", set, name);
      CeedQFunction qf;
      CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, name, &qf));
      variant_check(cpu_get(ceed)->kernels, qf);
      CHECK_OK(CeedQFunctionDestroy(&qf));
    }
  }
  unsetenv("SUMFACT_CPU_ISA");
}
