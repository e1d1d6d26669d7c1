// Every operator function refuses NULL where it needs a handle or an output.
#include "tests/operator/scaled.h"

// Calls a function once for each 'x' of the pattern, with NULL as that argument.
#define REFUSES(function, pattern, ...)                                         \
  for (size_t at = 0; at < strlen(pattern); at++) {                             \
    test_note("argument %zu of " #function, at + 1);                            \
    if ((pattern)[at] == 'x') CHECK(function(__VA_ARGS__) == CEED_ERROR_MINOR); \
  }
#define BUT(index, value)                           (at == (index) ? 0 : (value))
#define REFUSES_1(function, pattern, a)             REFUSES(function, pattern, BUT(0, a))
#define REFUSES_2(function, pattern, a, b)          REFUSES(function, pattern, BUT(0, a), BUT(1, b))
#define REFUSES_3(function, pattern, a, b, c)       REFUSES(function, pattern, BUT(0, a), BUT(1, b), BUT(2, c))
#define REFUSES_4(function, pattern, a, b, c, d)    REFUSES(function, pattern, BUT(0, a), BUT(1, b), BUT(2, c), BUT(3, d))
#define REFUSES_5(function, pattern, a, b, c, d, e) REFUSES(function, pattern, BUT(0, a), BUT(1, b), BUT(2, c), BUT(3, d), BUT(4, e))
#define REFUSES_7(function, pattern, a, b, c, d, e, f, g) \
  REFUSES(function, pattern, BUT(0, a), BUT(1, b), BUT(2, c), BUT(3, d), BUT(4, e), BUT(5, f), BUT(6, g))
#define REFUSES_8(function, pattern, a, b, c, d, e, f, g, h) \
  REFUSES(function, pattern, BUT(0, a), BUT(1, b), BUT(2, c), BUT(3, d), BUT(4, e), BUT(5, f), BUT(6, g), BUT(7, h))

BOX_TEST(null_handles_and_outputs_are_refused) {
  const Box                box    = box_of(ceed, 1, 3, 2);
  CeedOperator             op     = box_scaled_mass(&box, 1);
  CeedQFunction            qf     = new_gallery(ceed, "MassApply");
  CeedVector               vector = new_constant(ceed, 7, 1);
  void                    *any    = test_allocate(8, sizeof(void *));
  CeedContextFieldLabel    label;
  CeedOperatorField        field;
  CeedOperatorAssemblyData data;

  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &label));
  CHECK_OK(CeedOperatorGetFieldByName(op, "u", &field));
  CHECK_OK(CeedOperatorGetOperatorAssemblyData(op, &data));
  REFUSES_5(CeedOperatorCreate, "xx..x", ceed, qf, qf, qf, any);
  REFUSES_5(CeedOperatorCreateAtPoints, "xx..x", ceed, qf, qf, qf, any);
  REFUSES_2(CeedOperatorCreateComposite, "xx", ceed, any);
  REFUSES_2(CeedOperatorReferenceCopy, "xx", op, any);
  REFUSES_5(CeedOperatorSetField, "xxxxx", op, "u", box.restriction, box.basis, vector);
  REFUSES_5(CeedOperatorGetFields, "x....", op, any, any, any, any);
  REFUSES_3(CeedOperatorAtPointsSetPoints, "xxx", op, box.restriction, vector);
  REFUSES_3(CeedOperatorAtPointsGetPoints, "x..", op, any, any);
  REFUSES_2(CeedOperatorIsAtPoints, "xx", op, any);
  REFUSES_2(CeedOperatorCompositeAddSub, "xx", op, op);
  REFUSES_2(CeedOperatorCompositeGetNumSub, "xx", op, any);
  REFUSES_2(CeedOperatorCompositeGetSubList, "xx", op, any);
  REFUSES_3(CeedOperatorCompositeGetSubByName, "xxx", op, "u", any);
  REFUSES_2(CeedOperatorCompositeSetSequential, "x.", op, true);
  REFUSES_2(CeedOperatorCompositeIsSequential, "xx", op, any);
  REFUSES_1(CeedOperatorCheckReady, "x", op);
  REFUSES_3(CeedOperatorGetActiveVectorLengths, "x..", op, any, any);
  REFUSES_2(CeedOperatorSetQFunctionAssemblyReuse, "x.", op, true);
  REFUSES_2(CeedOperatorSetQFunctionAssemblyDataUpdateNeeded, "x.", op, true);
  REFUSES_4(CeedOperatorLinearAssembleQFunction, "xxx.", op, any, any, NOW);
  REFUSES_4(CeedOperatorLinearAssembleQFunctionBuildOrUpdate, "xxx.", op, any, any, NOW);
  REFUSES_3(CeedOperatorLinearAssembleDiagonal, "xx.", op, vector, NOW);
  REFUSES_3(CeedOperatorLinearAssembleAddDiagonal, "xx.", op, vector, NOW);
  REFUSES_3(CeedOperatorLinearAssemblePointBlockDiagonal, "xx.", op, vector, NOW);
  REFUSES_3(CeedOperatorLinearAssembleAddPointBlockDiagonal, "xx.", op, vector, NOW);
  REFUSES_4(CeedOperatorLinearAssemblePointBlockDiagonalSymbolic, "xxxx", op, any, any, any);
  REFUSES_4(CeedOperatorLinearAssembleSymbolic, "xxxx", op, any, any, any);
  REFUSES_2(CeedOperatorLinearAssembleGetNumEntries, "xx", op, any);
  REFUSES_2(CeedOperatorLinearAssemble, "xx", op, vector);
  REFUSES_4(CeedOperatorCompositeGetMultiplicity, "x..x", op, 0, any, vector);
  REFUSES_7(CeedOperatorMultigridLevelCreate, "x.xxx..", op, vector, box.restriction, box.basis, any, any, any);
  REFUSES_8(CeedOperatorMultigridLevelCreateTensorH1, "x.xx.x..", op, vector, box.restriction, box.basis, any, any, any, any);
  REFUSES_8(CeedOperatorMultigridLevelCreateH1, "x.xx.x..", op, vector, box.restriction, box.basis, any, any, any, any);
  REFUSES_3(CeedOperatorCreateFDMElementInverse, "xx.", op, any, NOW);
  REFUSES_2(CeedOperatorSetName, "x.", op, "u");
  REFUSES_2(CeedOperatorGetName, "xx", op, any);
  REFUSES_2(CeedOperatorSetNumViewTabs, "x.", op, 0);
  REFUSES_2(CeedOperatorGetNumViewTabs, "xx", op, any);
  REFUSES_2(CeedOperatorView, "xx", op, stdout);
  REFUSES_2(CeedOperatorViewTerse, "xx", op, stdout);
  REFUSES_2(CeedOperatorGetCeed, "xx", op, any);
  REFUSES_2(CeedOperatorGetNumElements, "xx", op, any);
  REFUSES_2(CeedOperatorGetNumQuadraturePoints, "xx", op, any);
  REFUSES_2(CeedOperatorGetFlopsEstimate, "xx", op, any);
  REFUSES_2(CeedOperatorGetContext, "xx", op, any);
  REFUSES_3(CeedOperatorGetContextFieldLabel, "xxx", op, "u", any);
  REFUSES_3(CeedOperatorSetContextDouble, "x.x", op, label, any);
  REFUSES_4(CeedOperatorGetContextDoubleRead, "x.xx", op, label, any, any);
  REFUSES_3(CeedOperatorRestoreContextDoubleRead, "x.x", op, label, any);
  REFUSES_3(CeedOperatorSetContextInt32, "x.x", op, label, any);
  REFUSES_4(CeedOperatorGetContextInt32Read, "x.xx", op, label, any, any);
  REFUSES_3(CeedOperatorRestoreContextInt32Read, "x.x", op, label, any);
  REFUSES_3(CeedOperatorSetContextBoolean, "x.x", op, label, any);
  REFUSES_4(CeedOperatorGetContextBooleanRead, "x.xx", op, label, any, any);
  REFUSES_3(CeedOperatorRestoreContextBooleanRead, "x.x", op, label, any);
  REFUSES_4(CeedOperatorApply, "xxx.", op, vector, vector, NOW);
  REFUSES_4(CeedOperatorApplyAdd, "xxx.", op, vector, vector, NOW);
  REFUSES_4(CeedOperatorApplyAddActive, "xxx.", op, vector, vector, NOW);
  REFUSES_1(CeedOperatorAssemblyDataStrip, "x", op);
  REFUSES_1(CeedOperatorDestroy, "x", any);
  REFUSES_3(CeedOperatorGetFieldByName, "xxx", op, "u", any);
  REFUSES_2(CeedOperatorFieldGetName, "xx", field, any);
  REFUSES_2(CeedOperatorFieldGetElemRestriction, "xx", field, any);
  REFUSES_2(CeedOperatorFieldGetBasis, "xx", field, any);
  REFUSES_2(CeedOperatorFieldGetVector, "xx", field, any);
  REFUSES_5(CeedOperatorFieldGetData, "x....", field, any, any, any, any);
  REFUSES_2(CeedOperatorGetOperatorAssemblyData, "xx", op, any);
  REFUSES_7(CeedOperatorAssemblyDataGetBases, "x......", data, any, any, any, any, any, any);
  REFUSES_5(CeedOperatorAssemblyDataGetElemRestrictions, "x....", data, any, any, any, any);
  REFUSES_2(CeedOperatorGetActiveBasis, "xx", op, any);
  REFUSES_3(CeedOperatorGetActiveBases, "x..", op, any, any);
  REFUSES_2(CeedOperatorGetActiveElemRestriction, "xx", op, any);
  REFUSES_3(CeedOperatorGetActiveElemRestrictions, "x..", op, any, any);
  REFUSES_2(CeedOperatorGetNumArgs, "xx", op, any);
  REFUSES_2(CeedOperatorHasTensorBases, "xx", op, any);
  REFUSES_2(CeedOperatorIsImmutable, "xx", op, any);
  REFUSES_2(CeedOperatorIsSetupDone, "xx", op, any);
  REFUSES_2(CeedOperatorGetQFunction, "xx", op, any);
  REFUSES_2(CeedOperatorIsComposite, "xx", op, any);
  REFUSES_1(CeedOperatorReference, "x", op);
  REFUSES_2(SumfactOperatorGetInfo, "xx", op, any);
  CHECK_NEAR(sum(applied(op, vector)), 1, TEST_TOLERANCE);
}
