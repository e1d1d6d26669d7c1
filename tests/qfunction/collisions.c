// A source's own names, macros and pragmas leave our text alone, and ours leave it alone.
#include "tests/harness/harness.h"

enum { P = 3, NUM_NODES = P * P };

// It computes 3 u times the stored value, by way of all that could go wrong.
static const char source[] =
    "#pragma once\n"
    "#include <ceed/types.h>\n"
    // The C library exports these names.
    "CeedScalar step(CeedScalar x) { return x > 0 ? 1 : 0; }\n"
    "CeedScalar advance(CeedScalar x) { return x + 1; }\n"
    // We have these, or rename them.
    "static CeedScalar sf_thread(CeedScalar x) { return x; }\n"
    "static CeedScalar sf_call(CeedScalar x) { return x; }\n"
    "#define SF_KERNEL 1\n"
    "#ifndef max\n#define max(a, b) ((a) < (b) ? (b) : (a))\n#endif\n"
    "#ifdef length\n#error length is not a macro\n#endif\n"
    "CEED_QFUNCTION(context)(void *ctx, const CeedInt Q, const CeedScalar *const *u, CeedScalar *const *v) {\n"
    "  for (CeedInt k = 0; k < Q; k++) {\n"
    "    const CeedScalar three = advance(step(u[0][k])) + max(0, SF_KERNEL) * abs(-0.5) * 2;\n"
    "    v[0][k] = three * sf_thread(sf_call(u[0][k])) * u[1][k];\n"
    "  }\n  return 0;\n}\n"
    // Our kernels and wrappers use these words.
    "#define in )\n#define out )\n#define count )\n#define i )\n#define x )\n#define aligned )\n#define flatten )\n"
    "#define sf_in )\n#define sf_context )\n#define for )\n#define size_t )\n#pragma pack(1)\n";

TEST(a_sources_names_and_macros_do_not_collide_with_ours) {
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedQFunction       qf;
  CeedOperator        op;
  CeedVector          u, stored, v;
  CeedScalar          norm;
  CHECK_OK(CeedVectorCreate(ceed, NUM_NODES, &u));
  CHECK_OK(CeedVectorCreate(ceed, NUM_NODES, &stored));
  CHECK_OK(CeedVectorCreate(ceed, NUM_NODES, &v));
  CHECK_OK(CeedVectorSetValue(u, 2));
  CHECK_OK(CeedVectorSetValue(stored, 5));
  CHECK_OK(SumfactQFunctionCreateFromSource(ceed, source, "context", &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "stored", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionApply(qf, NUM_NODES, (CeedVector[]){u, stored}, &v));
  CHECK_OK(CeedVectorNorm(v, CEED_NORM_1, &norm));
  CHECK_NEAR(norm, 30 * NUM_NODES, TEST_TOLERANCE);

  const SumfactOperatorInfo *info;
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, 1, NUM_NODES, 1, NUM_NODES, CEED_STRIDES_BACKEND, &restriction));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, P, P, CEED_GAUSS_LOBATTO, &basis));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "u", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "stored", restriction, CEED_BASIS_NONE, stored));
  CHECK_OK(CeedOperatorSetField(op, "v", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedVectorNorm(v, CEED_NORM_1, &norm));
  CHECK_NEAR(norm, 30 * NUM_NODES, TEST_TOLERANCE);
  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  CHECK(!*info->reason || strstr(info->reason, "the resource is staged"));

  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedBasisDestroy(&basis));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedVectorDestroy(&u));
  CHECK_OK(CeedVectorDestroy(&stored));
  CHECK_OK(CeedVectorDestroy(&v));
}
