// A QFunction's source as users save it, through each resource's own compiler.
#include <unistd.h>

#include "tests/jit/files.h"
#include "tests/operator/box.h"

#define FOLDER "d\xC3\xA9j\xC3\xA0 \"vu\" it's"

// A resource that compiles calls this only to compare.
static int Triple(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[0][i] = 3 * in[0][i] * in[1][i];
  return 0;
}

BOX_TEST(a_source_with_every_oddity_is_compiled_and_fused) {
  if (!resource_compiles()) SKIP("the resource reads no source");
  file_write(FOLDER "/real/factor.h", "\xEF\xBB\xBF#pragma once\r\n#include \"triple.h\"\r\n#define FACTOR \\\r\n 3 // \xE2\x88\x87u");

  const char *real =
      file_write(FOLDER "/real/triple.h",
                 "\xEF\xBB\xBF#pragma once\r\n#include <ceed/types.h>\r\n#include \"factor.h\" /* caf\xE9 */\r\n"
                 "CEED_QFUNCTION(Triple)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\r\n"
                 "  for (CeedInt i = 0; i < Q; i++) out[0][i] = FACTOR * in[0][i] * in[1][i];\r\n  return 0;\r\n}");
  const Box                  box = box_of(ceed, 1, 3, 2);
  CeedQFunction              qf;
  const SumfactOperatorInfo *info;

  CHECK(!symlink(real, file_path(FOLDER "/link: a.h")));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, Triple, file_path(FOLDER "/link: a.h:Triple"), &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "qdata", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));

  CeedOperator op = box_operator(&box, qf, CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);

  // The harness makes a source that does not compile an error.
  CHECK_NEAR(sum(applied(op, box_monomial(&box, 2))), 1, TEST_TOLERANCE);
  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  CHECK(info->route == (resource_fuses() ? SUMFACT_ROUTE_FUSED : SUMFACT_ROUTE_STAGED));
}
