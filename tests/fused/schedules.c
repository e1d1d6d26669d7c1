// Every legal schedule gives the same result: drawn ones against the dense oracle, and those that are forced or tuned.
#include "backends/gpu/fused/tune/tune.h"
#include "interface/operator/lowering.h"
#include "tests/fused/cases.h"
#include "tests/operator/fixture.h"
#include "tests/operator/model.h"

enum { WALK_STEPS = 8 };

static const Case hexahedra = {"Poisson3DApply", 3, 1, 6, 3, 3, CEED_GAUSS, .num_elem = 40};

// A random walk from the default of a GPU with this width, which sometimes ends in slabs. Returns false if the operator is not fused.
static bool schedule_draw(CeedOperator op, Task task, int subgroup_width, Schedule *schedule) {
  const Capabilities *real   = gpu_capabilities(op->object.ceed);
  Capabilities        device = *real;
  Leaves              leaves;
  Sizes               sizes;
  Schedule            near[MAX_NEIGHBOURS];
  char                reason[REASON_SIZE];

  CHECK_OK(operator_leaves(op, &leaves));
  CHECK_OK(lowering_update(leaves.items[0]));
  device.is_gpu         = true;
  device.subgroup_width = subgroup_width;
  const Request request = {.shape = &leaves.items[0]->lowering->plan.shape, .task = task, .device = &device};

  if (request.shape->is_at_points || !sizes_measure(&request, &sizes, reason)) return false;
  schedules_default(&request, &sizes, near);
  *schedule = near[0];
  CHECK(schedule->threads % subgroup_width == 0 || schedule->threads == device.max_block_threads);
  for (int step = 0; step < WALK_STEPS; step++) {
    const int count = schedules_near(&request, &sizes, schedule, near);

    CHECK(count > 0);
    *schedule = near[test_random_int(0, test_random_int(0, 3) ? count - 1 : 0)];
  }
  schedule->is_compact = !real->is_gpu;
  Schedule slabs       = *schedule;

  slabs.family          = FAMILY_POINTS;
  slabs.slab_planes     = test_random_int(1, 6);
  slabs.first_direction = 2;
  slabs.preload         = PRELOAD_NEVER;
  if (test_random_int(0, 1) && schedule_is_legal(&request, &sizes, &slabs, reason)) *schedule = slabs;
  return true;
}

static void vector_check(CeedVector vector, CeedSize length, const CeedScalar *expected) {
  CeedScalar *values = test_allocate(length + 1, sizeof *values), scale = 1;

  vector_read(vector, values);
  for (CeedSize i = 0; i < length; i++) scale = fmax(scale, fabs(expected[i]));
  for (CeedSize i = 0; i < length; i++) CHECK_NEAR(values[i] / scale, expected[i] / scale, 10 * TEST_TOLERANCE);
}

// Returns whether the drawn schedule ran. It may ask for more shared memory than the device has.
static bool drawn_schedule_check(Ceed ceed, int seed) {
  Model     *model   = test_allocate(1, sizeof *model);
  const bool is_mesh = seed % 2;
  const Task task    = is_mesh && seed % 8 == 1 ? TASK_DIAGONAL : TASK_APPLY;
  Schedule   schedule;
  Leaves     leaves;

  test_seed(seed);
  (is_mesh ? model_draw_mesh : model_draw_mixed)(model);
  model_build(ceed, model);
  CeedOperator   op         = model_operator(ceed, model, false);
  const CeedSize lengths[2] = {model->lengths[IN] < 0 ? 1 : model->lengths[IN], model->lengths[OUT] < 0 ? 1 : model->lengths[OUT]};
  CeedScalar    *x = model_random(model, lengths[IN], 1), *expected = model_allocate(model, lengths[OUT], sizeof *expected);
  CeedVector     in = vector_of(ceed, lengths[IN], x), out = vector_of(ceed, lengths[OUT], NULL);
  bool           has_run = schedule_draw(op, task, 16 << seed % 3, &schedule);

  if (has_run) {
    test_note("seed %d, %s", seed, schedule_spell(&schedule).text);
    setenv("SUMFACT_SCHEDULE", schedule_spell(&schedule).text, 1);
    CHECK_OK(task == TASK_APPLY ? CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE)
                                : CeedOperatorLinearAssembleDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
    unsetenv("SUMFACT_SCHEDULE");
    if (task == TASK_APPLY)
      oracle_apply(model, x, expected);
    else
      oracle_diagonal(model, false, expected);
    vector_check(out, lengths[OUT], expected);
    CHECK_OK(operator_leaves(op, &leaves));
    const GpuRoute *route = leaves.items[0]->lowering->offers[task].answer.route;

    has_run = route && !strcmp(schedule_spell(&route->schedule).text, schedule_spell(&schedule).text);
  }
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
  model_destroy(model);
  return has_run;
}

// SUMFACT_TEST_SEED is the first seed, and SUMFACT_TEST_CASES their number.
TEST(drawn_schedules_with_subgroups_of_16_32_and_64_agree_with_the_oracle) {
  const char *seed_text = getenv("SUMFACT_TEST_SEED"), *cases_text = getenv("SUMFACT_TEST_CASES");
  const int   first = seed_text ? atoi(seed_text) : 1, cases = cases_text ? atoi(cases_text) : 12;
  int         num_run = 0;

  if (!resource_fuses_on_device()) SKIP("it is about fused device kernels");
  for (int seed = first; seed < first + cases; seed++) num_run += drawn_schedule_check(ceed, seed);
  CHECK(2 * num_run >= cases);
}

TEST(a_forced_schedule_is_taken_where_it_is_legal) {
  if (!resource_fuses_on_device()) SKIP("it is about fused device kernels");
  setenv("SUMFACT_SCHEDULE", "family=points,threads=48,slots=3", 1);
  result_check(ceed, &hexahedra, ACTION, "points");
  CHECK(last_route.launch.block_threads == 48 && last_route.schedule.slots == 3);
  setenv("SUMFACT_SCHEDULE", "family=elements", 1);
  result_check(ceed, &hexahedra, ACTION, "lines");
  unsetenv("SUMFACT_SCHEDULE");
}

TEST(a_misspelt_schedule_is_an_error_that_names_the_setting) {
  const char *const          mistakes[] = {"thread=64", "threads=many", "threads", "preload=3", "family=planes", "slots=-1"};
  const SumfactOperatorInfo *info;

  if (!resource_fuses_on_device()) SKIP("it is about fused device kernels");
  CeedOperator op = case_operator(ceed, &hexahedra);

  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    setenv("SUMFACT_SCHEDULE", mistakes[i], 1);
    CHECK_ERROR(SumfactOperatorGetInfo(op, &info), CEED_ERROR_MINOR, mistakes[i]);
  }
  setenv("SUMFACT_SCHEDULE", "family=tiles", 1);
  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  unsetenv("SUMFACT_SCHEDULE");
  CHECK_CONTAINS(info->reason, "SUMFACT_SCHEDULE does not apply: tiles need");
  CHECK_OK(CeedOperatorDestroy(&op));
}

// Runs a case with SUMFACT_TUNE set, and gives what the library says of it.
static const char *tuned_run(Ceed ceed, const Case *c, const char *setting) {
  setenv("SUMFACT_TUNE", setting, 1);
  ceed->is_debug = true;
  result_check(ceed, c, ADDED_ACTION, NULL);
  ceed->is_debug = false;
  unsetenv("SUMFACT_TUNE");
  return test_output();
}

// Tuning compiles dozens of kernels, so it runs on one resource. The added action shows that it leaves the output alone.
TEST(tuning_keeps_the_result_and_is_remembered) {
  if (strcmp(test_resource(), "/cpu/opencl") != 0) SKIP("it runs on /cpu/opencl alone");

  const Case  segments = {"MassApply", 1, 1, 1, 2, 2, CEED_GAUSS, .num_elem = 9};
  const char *cache    = getenv("SUMFACT_CACHE_DIR");
  char       *former   = cache ? strcpy(test_allocate(strlen(cache) + 1, 1), cache) : NULL;

  setenv("SUMFACT_CACHE_DIR", test_folder(), 1);
  ceed->policy.is_deterministic = true;
  CHECK(!strstr(tuned_run(ceed, &segments, "1"), "Tuning"));
  ceed->policy.is_deterministic = false;
  CHECK(!strstr(tuned_run(ceed, &segments, ""), "Tuning"));
  const ScheduleText by_default = schedule_spell(&last_route.schedule);
  const char        *log        = tuned_run(ceed, &segments, "1");

  CHECK_CONTAINS(log, "ms with the default");
  CHECK(!strstr(log, "Tuning: inf"));
  const ScheduleText winner = schedule_spell(&last_route.schedule);

  CHECK(!strstr(tuned_run(ceed, &segments, "1"), "Tuning"));
  CHECK_CONTAINS(tuned_run(ceed, &segments, ""), winner.text);
  CHECK_CONTAINS(tuned_run(ceed, &segments, "0"), by_default.text);
  CHECK_OK(former ? setenv("SUMFACT_CACHE_DIR", former, 1) : unsetenv("SUMFACT_CACHE_DIR"));
}
