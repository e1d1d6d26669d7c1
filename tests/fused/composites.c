// How the routes of a composite and of a split assembly are made and run.
#include <sched.h>

#include "backends/gpu/fused/launch/route.h"
#include "interface/core/relay.h"
#include "interface/operator/lowering.h"
#include "tests/fused/cases.h"
#include "tests/fused/coupled-qf.h"
#include "tests/operator/scaled.h"

enum { NUM_PARTS = 15 };

// Two kinds of part take turns, each with its own factor. There are more of the first than one launch takes.
BOX_TEST(small_parts_with_one_kernel_are_launched_together) {
  const Box    box   = box_of(ceed, 2, 5, 2);
  CeedOperator whole = new_composite(ceed, NULL, NULL), poisson = box_poisson(&box), parts[NUM_PARTS];
  CeedVector   x = new_random(ceed, box.length), expected = applied(box_mass(&box), x);

  for (int i = 0; i < NUM_PARTS; i++) {
    parts[i] = box_scaled_mass(&box, i + 1);
    CHECK_OK(CeedOperatorCompositeAddSub(whole, new_composite(ceed, parts[i], i % 5 ? NULL : poisson)));
  }
  CHECK_OK(CeedVectorAXPBY(expected, NUM_PARTS / 5.0, NUM_PARTS * (NUM_PARTS + 1) / 2.0, applied(poisson, x)));
  for (int round = 0; round < 2; round++) check_values(applied(whole, x), values_of(expected), 1);
  if (!resource_fuses_on_device() || ceed->policy.is_deterministic) return;
  CHECK(((const GpuRoute *)parts[1]->lowering->offers[TASK_APPLY].answer.route)->merging.function);
  CHECK(((const GpuRoute *)poisson->lowering->offers[TASK_APPLY].answer.route)->merging.function);
}

BOX_TEST(small_parts_are_not_tuned_apart) {
  if (!resource_fuses_on_device() || ceed->policy.is_deterministic) SKIP("it needs launches that can be merged");
  const Box    box   = box_of(ceed, 2, 5, 2);
  CeedOperator whole = new_composite(ceed, box_scaled_mass(&box, 1), box_scaled_mass(&box, 2));
  CeedVector   x     = new_constant(ceed, box.length, 1);

  setenv("SUMFACT_TUNE", "1", 1);
  ceed->is_debug = true;
  CeedVector y   = applied(whole, x);

  ceed->is_debug = false;
  unsetenv("SUMFACT_TUNE");
  CHECK(!strstr(test_output(), "Tuning"));
  CHECK_NEAR(sum(y), 3, TEST_TOLERANCE);
}

// The two fields have one restriction each, so what couples them does not count in the diagonal.
BOX_TEST(an_assembly_with_two_active_groups_on_a_side_is_fused) {
  const Box     boxes[]  = {box_of(ceed, 2, 3, 2), box_of(ceed, 2, 3, 2)};
  CeedVector    expected = new_constant(ceed, boxes[0].length, 7), diagonal = new_constant(ceed, boxes[0].length, 7);
  CeedQFunction qf;
  Offer        *offers[MAX_SUB_PLANS];

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, coupled_masses, coupled_masses_loc, &qf));
  keep(qf);
  for (int i = 0; i < 2; i++) {
    CHECK_OK(CeedQFunctionAddInput(qf, i ? "p" : "u", 1, CEED_EVAL_INTERP));
    CHECK_OK(CeedQFunctionAddOutput(qf, i ? "q" : "v", 1, CEED_EVAL_INTERP));
  }
  CHECK_OK(CeedQFunctionAddInput(qf, "w", 1, CEED_EVAL_WEIGHT));
  CeedOperator op = new_operator(ceed, qf);

  for (int i = 0; i < 2; i++) {
    CHECK_OK(CeedOperatorSetField(op, i ? "p" : "u", boxes[i].restriction, boxes[i].basis, CEED_VECTOR_ACTIVE));
    CHECK_OK(CeedOperatorSetField(op, i ? "q" : "v", boxes[i].restriction, boxes[i].basis, CEED_VECTOR_ACTIVE));
  }
  CHECK_OK(CeedOperatorSetField(op, "w", CEED_ELEMRESTRICTION_NONE, boxes[0].basis, CEED_VECTOR_NONE));
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, diagonal, NOW));
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(box_mass(&boxes[0]), expected, NOW));
  // The weights lack the cells' Jacobian, 1 / 36.
  check_values(diagonal, values_of(expected), 36 * (2 + 3));
  CHECK(split_offers(op->lowering->splits[TASK_DIAGONAL], offers) == 2);
  CHECK(!resource_fuses() || (offers[0]->answer.route && offers[1]->answer.route));
}

static const Backend *real_backend;
static int            num_offers, num_failures;

static int failing_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  answer->may_pass = num_offers++ < num_failures;
  return answer->may_pass ? CEED_ERROR_SUCCESS : real_backend->fuse(plan, task, answer);
}

BOX_TEST(a_failure_that_may_pass_is_tried_again_ever_more_rarely) {
  if (!resource_fuses()) SKIP("the resource is staged");
  const Box      box = box_of(ceed, 2, 3, 2);
  CeedOperator   op  = box_mass(&box);
  CeedVector     x   = new_constant(ceed, box.length, 1);
  static Backend failing;

  real_backend  = ceed->backend;
  failing       = *real_backend;
  failing.fuse  = failing_fuse;
  ceed->backend = &failing;
  num_offers    = 0;
  num_failures  = 3;
  for (int use = 1; use <= 20; use++) {
    CHECK_NEAR(sum(applied(op, x)), 1, TEST_TOLERANCE);
    CHECK(num_offers == 1 + (use >= 2) + (use >= 4) + (use >= 8));
    CHECK((op->lowering->offers[TASK_APPLY].answer.route != NULL) == (use >= 8));
  }
  ceed->backend = real_backend;
}

typedef struct {
  atomic_int num_aside;
  int        num_running, num_overlaps, num_done;
} Meeting;

// The first two jobs end only if both are aside at once.
static void meeting_job(void *data, int index) {
  Meeting *meeting = data;

  relay_step_aside();
  meeting->num_aside += index < 2;
  while (meeting->num_aside < 2) sched_yield();
  relay_step_in();
  meeting->num_overlaps += meeting->num_running++;
  sched_yield();
  meeting->num_running--;
  meeting->num_done++;
}

TEST_ONCE(jobs_wait_side_by_side_and_work_in_turn) {
  Meeting   meeting = {0};
  cpu_set_t cpus;

  if (sched_getaffinity(0, sizeof cpus, &cpus) || CPU_COUNT(&cpus) < 2) SKIP("it needs two processors");
  relay_run(50, meeting_job, &meeting);
  CHECK(meeting.num_done == 50 && !meeting.num_overlaps);
}
