// The Fortran interface. Most of each test is a Fortran subroutine, which is given a Ceed on the test's resource.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/jit/files.h"
#include "tests/operator/fixture.h"

typedef void Subroutine(const int *ceed);

Subroutine handles_, vectors_, restrictions_, bases_, views_, qfunctions_, no_twin_, operators_, multigrid_;
void       constants_(int *values);
void       properties_(const int *ceed, int *is_deterministic, int *mem_type);
void       churn_(const char *resource, int *failures, size_t length);
void       restriction_finish_(const int *ceed, int *rstr, const int *expected);

// The subroutines that are called from here, to do what gfortran would not.
void ceedinit_(const char *resource, int *ceed, int *err, size_t length);
void ceeddestroy_(int *ceed, int *err);
void ceedvectorcreate_(const int *ceed, const int *length, int *vec, int *err);
void ceedvectorgetarraywrite_(const int *vec, const int *mem_type, void *array, int64_t *offset, int *err);
void ceedvectordestroy_(int *vec, int *err);
void ceedelemrestrictioncreateoriented_(const int *ceed, const int *num_elem, const int *elem_size, const int *num_comp, const int *stride,
                                        const int *l_size, const int *mem_type, const int *copy_mode, const int *offsets,
                                        const void *orients, int *rstr, int *err);

#define BY_REFERENCE(value) (&(int){value})

void check_(const int *condition, const int *line, const char *file, size_t length) {
  if (!*condition) FAIL("the check at %.*s:%d failed", (int)length, file, *line);
}

// Errors reach `err`, as they do for a client that has asked for that. The resource is padded, as a Fortran variable would be.
static void subroutine_run(Subroutine *subroutine) {
  const char *handler = variable_swap("CEED_ERROR_HANDLER", "store");
  char        resource[100];
  int         ceed, err;

  snprintf(resource, sizeof resource, "%-99s", test_resource());
  ceedinit_(resource, &ceed, &err, strlen(resource));
  variable_swap("CEED_ERROR_HANDLER", handler);
  CHECK(!err);
  subroutine(&ceed);
  ceeddestroy_(&ceed, &err);
  CHECK(!err && ceed < 0);
}

TEST_ONCE(the_constants_are_those_of_c) {
  static const int expected[] = {CEED_MEM_HOST,         CEED_MEM_DEVICE,        CEED_SCALAR_FP32,    CEED_SCALAR_FP64,
                                 CEED_COPY_VALUES,      CEED_USE_POINTER,       CEED_OWN_POINTER,    CEED_NORM_1,
                                 CEED_NORM_2,           CEED_NORM_MAX,          CEED_NOTRANSPOSE,    CEED_TRANSPOSE,
                                 CEED_EVAL_NONE,        CEED_EVAL_INTERP,       CEED_EVAL_GRAD,      CEED_EVAL_DIV,
                                 CEED_EVAL_CURL,        CEED_EVAL_WEIGHT,       CEED_GAUSS,          CEED_GAUSS_LOBATTO,
                                 CEED_TOPOLOGY_LINE,    CEED_TOPOLOGY_TRIANGLE, CEED_TOPOLOGY_QUAD,  CEED_TOPOLOGY_TET,
                                 CEED_TOPOLOGY_PYRAMID, CEED_TOPOLOGY_PYRAMID,  CEED_TOPOLOGY_PRISM, CEED_TOPOLOGY_HEX};
  int              values[sizeof expected / sizeof *expected];

  constants_(values);
  CHECK(!memcmp(values, expected, sizeof values));
}

static void properties_check(const int *handle) {
  Ceed        ceed = test_ceed(test_resource());
  CeedMemType type;
  bool        is_deterministic;
  int         answers[2] = {-1, -1};

  properties_(handle, &answers[0], &answers[1]);
  CHECK_OK(CeedIsDeterministic(ceed, &is_deterministic));
  CHECK_OK(CeedGetPreferredMemType(ceed, &type));
  CHECK(answers[0] == is_deterministic && answers[1] == (int)type);
}

TEST(a_ceed_has_the_properties_that_it_has_in_c) { subroutine_run(properties_check); }

TEST(stale_and_wrong_handles_are_refused) { subroutine_run(handles_); }

TEST_ONCE(a_wrong_handle_is_named_in_the_message) {
  int status;

  fflush(NULL);
  const pid_t child = fork();

  if (!child) {
    setenv("CEED_ERROR_HANDLER", "exit", 1);
    ceedvectordestroy_(BY_REFERENCE(-77), &status);
    _exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) != 0);
  CHECK_CONTAINS(test_output(), "ceedvectordestroy_(): Argument 'vec' is -77, the handle of no CeedVector");
}

TEST(arrays_travel_with_offsets) { subroutine_run(vectors_); }

static void misaligned_array_check(const int *ceed) {
  CeedScalar array[2];
  int64_t    offset;
  int        vec, err;

  ceedvectorcreate_(ceed, BY_REFERENCE(1), &vec, &err);
  ceedvectorgetarraywrite_(&vec, BY_REFERENCE(CEED_MEM_HOST), (char *)array + sizeof *array / 2, &offset, &err);
  CHECK(err == CEED_ERROR_MINOR);
  ceedvectordestroy_(&vec, &err);
  CHECK(!err);
}

TEST(an_array_that_no_offset_can_serve_is_refused) { subroutine_run(misaligned_array_check); }

TEST(restrictions_of_every_kind_gather) { subroutine_run(restrictions_); }

static void *copy_of(const void *array, size_t bytes) { return memcpy(malloc(bytes), array, bytes); }

static void other_logicals_check(const int *ceed) {
  static const int         offsets[] = {0, 1, 1, 3};
  static const signed char orients[] = {0, -1, -1, 0};
  int                      rstr, err;

  ceedelemrestrictioncreateoriented_(ceed, BY_REFERENCE(2), BY_REFERENCE(2), BY_REFERENCE(1), BY_REFERENCE(1), BY_REFERENCE(4),
                                     BY_REFERENCE(CEED_MEM_HOST), BY_REFERENCE(CEED_OWN_POINTER), copy_of(offsets, sizeof offsets),
                                     copy_of(orients, sizeof orients), &rstr, &err);
  CHECK(!err);
  restriction_finish_(ceed, &rstr, (int[]){1, -2, -2, 4});
}

TEST(a_true_value_may_have_every_bit_set) { subroutine_run(other_logicals_check); }

TEST(bases_of_every_kind_differentiate) { subroutine_run(bases_); }

TEST(a_qfunction_gets_its_fields_and_its_context) { subroutine_run(qfunctions_); }

TEST(a_qfunction_with_no_twin_runs_on_the_host) {
  const char *strictness = variable_swap("CEED_JIT_ERROR_ON_FAILURE", NULL);

  subroutine_run(no_twin_);
  variable_swap("CEED_JIT_ERROR_ON_FAILURE", strictness);
  if (resource_is_device()) CHECK_CONTAINS(test_output(), "runs on the host");
}

TEST(operators_apply_and_assemble) { subroutine_run(operators_); }

TEST(multigrid_levels_transfer) { subroutine_run(multigrid_); }

TEST(views_go_to_standard_output) {
  static const char *const phrases[] = {"  Ceed\n",
                                        "\n  CeedVector length 1\n      0.50000000\n",
                                        "\n  CeedElemRestriction from (1, 1)",
                                        "\n  CeedBasis in a H^1 space",
                                        "\n  CeedQFunctionContext\n",
                                        "\n  Gallery CeedQFunction - Identity",
                                        "\n  Composite CeedOperator -  two words\n"};

  subroutine_run(views_);
  const char *output = test_output();

  for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++) CHECK_CONTAINS(output, phrases[i]);
}

static void *thread_churn(void *failures) {
  churn_("/cpu/self", failures, strlen("/cpu/self"));
  return NULL;
}

TEST_ONCE(threads_make_and_destroy_handles_at_once) {
  enum { NUM_THREADS = 8 };
  pthread_t threads[NUM_THREADS];
  int       failures[NUM_THREADS];

  for (int i = 0; i < NUM_THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, thread_churn, &failures[i]));
  for (int i = 0; i < NUM_THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < NUM_THREADS; i++) CHECK(!failures[i]);
}
