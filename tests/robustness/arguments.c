// Every public function refuses a NULL handle, a NULL output and a negative size, and says which it was.
#include "tests/robustness/arguments.h"

#include "tests/operator/points.h"
#include "tests/operator/scaled.h"

static int num_calls;

void *zeros(void) { return test_allocate(64, sizeof(void *)); }

// The test fails on what is printed, so one run lists every call at fault.
void call_judge(const Objects *objects, const char *function, const char *argument, const char *value, int code) {
  const char *message;

  CHECK_OK(CeedGetErrorMessage(objects->aCeed, &message));
  // An error that has no Ceed stores no message.
  const bool is_named =
      strstr(message, value) || (code == (*value == 'N' ? CEED_ERROR_MINOR : CEED_ERROR_DIMENSION) && strstr(message, "No error message"));

  if (!code || !is_named) printf("%s with %s = %s returned %d: %s\n", function, argument, value, code, message);
  CHECK_OK(CeedResetErrorMessage(objects->aCeed, &message));
  num_calls++;
}

BOX_TEST(null_and_negative_arguments_are_refused_by_every_function) {
  const Box           box = box_of(ceed, 1, 3, 2);
  CeedOperator        op  = box_scaled_mass(&box, 1);
  CeedVector          x   = new_constant(ceed, box.length, 1);
  CeedQFunctionField *fields;
  Objects             objects = {
                  .aCeed = ceed, .aCeedVector = x, .aCeedElemRestriction = box.restriction, .aCeedBasis = box.basis, .aCeedOperator = op};

  objects.aCeedObject    = (CeedObject)x;
  objects.function       = scaled_mass;
  objects.composite      = new_composite(ceed, op, NULL);
  objects.points         = new_points(ceed, 1, (CeedInt[]){1}, 1);
  objects.aCeedQFunction = new_scaled_mass(ceed, test_allocate(1, sizeof(ScaledContext)));
  CHECK_OK(CeedQFunctionGetFields(new_gallery(ceed, "MassApply"), NULL, &fields, NULL, NULL));
  objects.aCeedQFunctionField = fields[0];
  CHECK_OK(CeedOperatorGetContext(op, &objects.aCeedQFunctionContext));
  keep(objects.aCeedQFunctionContext);
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &objects.aCeedContextFieldLabel));
  CHECK_OK(CeedOperatorGetFieldByName(op, "u", &objects.aCeedOperatorField));
  CHECK_OK(CeedOperatorGetOperatorAssemblyData(op, &objects.aCeedOperatorAssemblyData));
  CHECK_OK(SumfactSolverCreate(op, SUMFACT_METHOD_CG, 0, NULL, &objects.aSumfactSolver));
  CHECK_OK(SumfactMultigridCreate(op, 0, NULL, &objects.aSumfactMultigrid));
  keep(objects.aSumfactSolver);
  keep(objects.aSumfactMultigrid);
  num_calls = 0;
  calls_make(&objects);
  CHECK(num_calls > 700);
  CHECK_NEAR(sum(applied(op, x)), 1, TEST_TOLERANCE);
}
