// Legal extremes, which must give the right answer on every resource.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/operator/scaled.h"

static CeedOperator identity_through_points(const Box *box) {
  CeedOperator  op;
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateIdentity(box->ceed, box->num_comp, CEED_EVAL_INTERP, CEED_EVAL_INTERP, &qf));
  op = new_operator(box->ceed, keep(qf));
  CHECK_OK(CeedOperatorSetField(op, "input", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  return op;
}

// The shape functions sum to 1, so a constant component c becomes c at each point, and the result's entries sum to c times the points.
BOX_TEST(twenty_components_stay_apart) {
  enum { NUM_COMP = 20 };
  const Box   box            = box_build((Box){.ceed = ceed, .dim = 3, .cells = 2, .degree = 2, .points_1d = 4, .num_comp = NUM_COMP});
  CeedScalar *values         = test_allocate(box.length, sizeof *values);
  double      sums[NUM_COMP] = {0};

  for (CeedInt i = 0; i < box.length; i++) values[i] = i % NUM_COMP;
  values = values_of(applied(identity_through_points(&box), new_vector(ceed, box.length, values)));
  for (CeedInt i = 0; i < box.length; i++) sums[i % NUM_COMP] += values[i];
  for (int c = 0; c < NUM_COMP; c++) CHECK_NEAR(sums[c], c * box.num_elem * box.num_points, TEST_TOLERANCE);
}

// Degree 0 puts every cell on the one node of the mesh, whose mass is the volume.
BOX_TEST(one_node_and_one_point_integrate_a_constant) {
  const Box    box  = box_build((Box){.ceed = ceed, .dim = 3, .cells = 2, .degree = 0, .points_1d = 1, .num_comp = 1});
  CeedOperator mass = box_mass(&box);
  CeedVector   y    = applied(mass, new_constant(ceed, 1, 3));

  CHECK_NEAR(sum(y), 3, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(mass, y, NOW));
  CHECK_NEAR(sum(y), 1, TEST_TOLERANCE);
}

BOX_TEST(one_point_under_many_nodes_integrates_a_constant_gradient) {
  const Box  box = box_build((Box){.ceed = ceed, .dim = 2, .cells = 1, .degree = 3, .points_1d = 1, .num_comp = 1});
  CeedVector x   = box_monomial(&box, 1);

  CHECK_NEAR(dot(x, applied(box_poisson(&box), x)), 1, TEST_TOLERANCE);
}

BOX_TEST(no_elements_assemble_and_coarsen_to_nothing) {
  const Box    fine = box_of(ceed, 1, 0, 2), coarse = box_build((Box){.ceed = ceed, .dim = 1, .degree = 1, .points_1d = 4, .num_comp = 1});
  CeedOperator mass = box_mass(&fine), levels[3];
  CeedVector   ones = new_constant(ceed, 1, 1), y = new_constant(ceed, 1, 7), empty = new_vector(ceed, 0, NULL);
  CeedSize     count;
  CeedInt     *rows, *cols;

  CHECK_OK(CeedOperatorLinearAssembleDiagonal(mass, y, NOW));
  CHECK(sum(y) == 0);
  CHECK_OK(CeedOperatorLinearAssembleSymbolic(mass, &count, &rows, &cols));
  free(rows);
  free(cols);
  CHECK(count == 0);
  CHECK_OK(CeedOperatorLinearAssemble(mass, empty));
  CHECK_OK(CeedOperatorMultigridLevelCreate(mass, ones, coarse.restriction, coarse.basis, &levels[0], &levels[1], &levels[2]));
  for (int i = 0; i < 3; i++) CHECK(sum(applied(keep(levels[i]), ones)) == 0);
}

// The Ceed is among the objects. While the operator and its vectors are there, it must work with whatever else has gone.
TEST(objects_may_be_destroyed_in_any_order) {
  for (int round = 0; round < (resource_compiles() && !resource_is_device() ? 3 : 40); round++) {
    Ceed own;

    test_note("order %d", round);
    num_kept = 0;
    CHECK_OK(CeedInit(test_resource(), &own));

    const Box    box = box_of(keep(own), 1, 3, 2);
    CeedOperator op  = new_composite(own, box_scaled_mass(&box, 2), NULL);
    CeedVector   x = new_constant(own, box.length, 1), y = applied(op, x);
    bool         is_usable = true;

    while (num_kept) {
      CeedObject *chosen = &kept_objects[test_random_int(0, num_kept - 1)];

      is_usable &= *chosen != (CeedObject)op && *chosen != (CeedObject)x && *chosen != (CeedObject)y;
      CHECK_OK(CeedObjectDestroy(chosen));
      *chosen = kept_objects[--num_kept];
      if (!is_usable) continue;
      CHECK_OK(CeedOperatorApply(op, x, y, NOW));
      CHECK_NEAR(sum(y), 2, TEST_TOLERANCE);
    }
  }
}

// The environment as it was at the start, since an OpenCL loader cuts OCL_ICD_FILENAMES at its colons in place.
static char **first_environment;

__attribute__((constructor)) static void environment_save(void) {
  size_t count = 0;

  while (environ[count]) count++;
  first_environment = calloc(count + 1, sizeof *first_environment);
  for (size_t i = 0; i < count && first_environment; i++) first_environment[i] = strdup(environ[i]);
}

// Only a new process has a first CeedInit.
TEST(eight_threads_make_the_first_call_at_once) {
  char  path[PATH_MAX];
  pid_t child;
  int   status;

  snprintf(path, sizeof path, "%s/tests/first-init", test_build_folder());
  CHECK(!posix_spawn(&child, path, NULL, NULL, (char *[]){path, (char *)test_resource(), NULL}, first_environment));
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}
