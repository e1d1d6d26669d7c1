// Work that a device repeats from a recording.
#include "interface/core/ceed.h"
#include "tests/vendors/vendors.h"

enum { LENGTH = 100, NUM_REPEATS = 6 };

// y = 2 x, and then total += y.
typedef struct {
  Ceed       ceed;
  CeedVector x, y, total;
  bool       takes_norm;
  int        num_calls;
  Recording *recording;
} Step;

static int step_work(void *data) {
  Step      *step = data;
  CeedScalar norm;
  step->num_calls++;
  CeedCall(CeedVectorSetValue(step->y, 0));
  CeedCall(CeedVectorAXPY(step->y, 2, step->x));
  CeedCall(CeedVectorAXPY(step->total, 1, step->y));
  return step->takes_norm ? CeedVectorNorm(step->y, CEED_NORM_1, &norm) : CEED_ERROR_SUCCESS;
}

static int step_repeat(void *data) {
  Step *step = data;
  return step->ceed->backend->repeat(step->ceed, &step->recording, step_work, step);
}

static int step_repeat_twice(void *data) {
  CeedCall(step_repeat(data));
  return step_repeat(data);
}

static CeedVector vector_on_device(Ceed ceed, CeedScalar value) {
  CeedVector vector;
  CHECK_OK(CeedVectorCreate(ceed, LENGTH, &vector));
  CHECK_OK(CeedVectorSetValue(vector, value));
  CHECK_OK(CeedVectorSyncArray(vector, CEED_MEM_DEVICE));
  return vector;
}

static Step step_create(Ceed ceed) {
  if (!ceed->backend->repeat) SKIP("it is about device resources");
  return (Step){.ceed = ceed, .x = vector_on_device(ceed, 1), .y = vector_on_device(ceed, 0), .total = vector_on_device(ceed, 0)};
}

static void step_finish(Step *step, CeedScalar total) {
  CeedScalar norm;
  CHECK_OK(CeedVectorNorm(step->total, CEED_NORM_1, &norm));
  CHECK_NEAR(norm, total * LENGTH, 0);
  step->ceed->backend->recording_release(step->ceed, step->recording);
  CHECK_OK(CeedVectorDestroy(&step->x));
  CHECK_OK(CeedVectorDestroy(&step->y));
  CHECK_OK(CeedVectorDestroy(&step->total));
}

TEST(recorded_work_is_repeated_on_new_values_without_the_host) {
  Step step = step_create(ceed);
  for (int i = 1; i <= NUM_REPEATS; i++) {
    CHECK_OK(CeedVectorSetValue(step.x, i));
    CHECK_OK(step_repeat(&step));
  }
  CHECK(step.num_calls == 1);
  step_finish(&step, NUM_REPEATS * (NUM_REPEATS + 1));
}

TEST(repeated_work_becomes_a_graph_where_the_runtime_has_them) {
  const SimulatorControl *simulator = simulator_find();
  if (!simulator || !strstr(test_resource(), "hip")) SKIP("it is about the HIP double");
  Step step = step_create(ceed);
  for (int i = 0; i < NUM_REPEATS; i++) CHECK_OK(step_repeat(&step));
  const long num_launches = simulator->num_graph_launches;
  CHECK_OK(step_repeat(&step));
  CHECK(simulator->num_graph_launches == num_launches + 1);
  step_finish(&step, 2 * (NUM_REPEATS + 1));
}

TEST(work_that_needs_the_host_is_not_replayed) {
  Step step       = step_create(ceed);
  step.takes_norm = true;
  for (int i = 0; i < NUM_REPEATS; i++) CHECK_OK(step_repeat(&step));
  CHECK(step.num_calls == NUM_REPEATS);
  step_finish(&step, 2 * NUM_REPEATS);
}

TEST(work_is_recorded_again_after_memory_is_freed) {
  Step step = step_create(ceed);
  for (int i = 0; i < NUM_REPEATS; i++) CHECK_OK(step_repeat(&step));
  CHECK_OK(CeedVectorDestroy(&step.y));
  step.y = vector_on_device(ceed, 0);
  for (int i = 0; i < NUM_REPEATS; i++) CHECK_OK(step_repeat(&step));
  CHECK(step.num_calls == 2);
  step_finish(&step, 4 * NUM_REPEATS);
}

TEST(recordings_nest) {
  Step       step  = step_create(ceed);
  Recording *outer = NULL;
  for (int i = 0; i < NUM_REPEATS; i++) CHECK_OK(ceed->backend->repeat(ceed, &outer, step_repeat_twice, &step));
  CHECK(step.num_calls == 1);
  ceed->backend->recording_release(ceed, outer);
  step_finish(&step, 4 * NUM_REPEATS);
}
