// Resource strings: names, prefixes, options and help.
#include <pthread.h>

#include "backends/resource.h"
#include "tests/harness/harness.h"

static const char *selected(const char *text) {
  ResourceRequest request;
  char            message[REASON_SIZE];

  if (!resource_parse(text, &request, message)) FAIL("'%s' is refused: %s", text, message);
  return request.resource->name;
}

static const char *refusal(const char *text) {
  static char     message[REASON_SIZE];
  ResourceRequest request;

  if (resource_parse(text, &request, message)) FAIL("'%s' is accepted", text);
  CHECK_CONTAINS(message, "No suitable backend: ");
  return message;
}

TEST_ONCE(a_full_name_selects_itself) {
  static const char *const hard_coded[] = {"/cpu/self/ref/serial", "/cpu/self/ref/blocked", "/cpu/self/xsmm/blocked",
                                           "/cpu/self/avx/serial", "/gpu/cuda/magma",       "/gpu/hip/magma/det",
                                           "/gpu/sycl/shared",     "/cpu/sycl/ref"};

  for (size_t i = 0; i < sizeof hard_coded / sizeof *hard_coded; i++) CHECK(!strcmp(selected(hard_coded[i]), hard_coded[i]));
  for (size_t i = 0; i < num_resources; i++) CHECK(selected(resources[i].name) == resources[i].name);
}

TEST_ONCE(a_prefix_selects_its_best_name) {
  static const char *const pairs[][2] = {
      {"/cpu/self", "/cpu/self/opt/blocked"},
      {"/cpu/self/", "/cpu/self/opt/blocked"},
      {"/cpu/self/ref", "/cpu/self/ref/serial"},
      {"/cpu/self/gen", "/cpu/self/gen/blocked"},
      {"/gpu/cuda", "/gpu/cuda/gen"},
      {"/gpu/hip:device_id=3", "/gpu/hip/gen"},
      {"/cpu/sycl", "/cpu/sycl/shared"},
      {"help:/cpu/opencl", "/cpu/opencl/gen"},
      {"/cpu/self/memcheck", "/cpu/self/memcheck/serial"},
  };

  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) CHECK_CONTAINS(selected(pairs[i][0]), pairs[i][1]);
}

TEST_ONCE(an_unknown_name_is_refused_with_the_closest_match) {
  char too_long[2 * CEED_MAX_RESOURCE_LEN] = "/cpu/self";
  Ceed ceed;

  CHECK_CONTAINS(refusal("/cpu/self/ref/seriak"), "/cpu/self/ref/seriak\nClosest match: /cpu/self/ref/serial");
  CHECK_CONTAINS(refusal("/gpu/cud"), "Closest match: /gpu/cuda/gen");
  refusal("");
  refusal("/");
  refusal("cpu/self");
  refusal("/cpu/self/ref/serial/more");
  memset(too_long + strlen(too_long), ':', CEED_MAX_RESOURCE_LEN);
  CHECK_CONTAINS(refusal(too_long), "longer than 1024");
  CHECK_ERROR(CeedInit("/cpu/sele", &ceed), CEED_ERROR_MAJOR, "");
  CHECK(!ceed);
}

TEST_ONCE(options_are_read_and_checked) {
  ResourceRequest request;
  char            message[REASON_SIZE];

  CHECK(resource_parse("/cpu/self", &request, message) && request.num_threads == 1 && request.device_id == -1);
  CHECK(resource_parse("/cpu/self/gen:threads=12", &request, message) && request.num_threads == 12);
  CHECK(resource_parse("/auto:threads=all:device_id=2", &request, message) && request.num_threads == 0 && request.device_id == 2);
  CHECK_CONTAINS(refusal("/cpu/self:threads=0"), "'threads=0': threads must be");
  CHECK_CONTAINS(refusal("/cpu/self:threads=2x"), "threads must be");
  CHECK_CONTAINS(refusal("/cpu/self:threads"), "key=value");
  CHECK_CONTAINS(refusal("/cpu/self:device_id=0"), "only device resources");
  CHECK_CONTAINS(refusal("/gpu/cuda:threads=2"), "only /cpu/self");
  CHECK_CONTAINS(refusal("/gpu/cuda:device=1"), "the options are");
  CHECK_CONTAINS(refusal("/gpu/cuda:device_id=-1"), "whole number");
  CHECK_CONTAINS(refusal("/gpu/cuda:device_id=99999999999999999999999"), "whole number");
}

TEST_ONCE(random_strings_are_parsed_or_refused) {
  static const char *const pieces[]     = {"/cpu", "/self",     "/gpu",        "/auto", "/cuda", "/ref",       "/",  ":",   "=",
                                           "help", ":threads=", ":device_id=", "all",   "7",     "2147483648", "%s", "\xff"};
  int                      num_accepted = 0;

  for (int trial = 0; trial < 20000; trial++) {
    char            text[128] = "", message[REASON_SIZE];
    ResourceRequest request;

    for (int n = test_random_int(0, 6); n > 0; n--) strcat(text, pieces[test_random_int(0, sizeof pieces / sizeof *pieces - 1)]);
    if (!resource_parse(text, &request, message)) {
      CHECK_CONTAINS(message, "No suitable backend: ");
      continue;
    }
    CHECK((request.resource || request.wants_any_gpu) && request.device_id >= -1 && request.num_threads >= 0);
    num_accepted++;
  }
  CHECK(num_accepted > 100);
}

TEST_ONCE(every_listed_resource_starts_and_reports_its_name) {
  size_t   count;
  char   **names;
  CeedInt *priorities;

  CHECK_OK(CeedRegisterAll());
  CHECK_OK(CeedRegistryGetList(&count, &names, &priorities));
  CHECK(count >= 14);
  for (size_t i = 0; i < count; i++) {
    const char *name    = names[i], *reported;
    const bool  is_host = !strncmp(name, "/cpu/self", strlen("/cpu/self"));
    Ceed        ceed;
    CeedMemType type;
    bool        is_deterministic;

    test_note("%s", name);
    CHECK_OK(CeedInit(name, &ceed));
    CHECK_OK(CeedGetResource(ceed, &reported));
    CHECK_OK(CeedGetPreferredMemType(ceed, &type));
    CHECK_OK(CeedIsDeterministic(ceed, &is_deterministic));
    CHECK_OK(CeedDestroy(&ceed));
    CHECK(!strcmp(reported, name) && priorities[i] > 0);
    CHECK(type == (name[1] == 'g' ? CEED_MEM_DEVICE : CEED_MEM_HOST));
    CHECK(is_deterministic ==
          (is_host ? !strstr(name, "memcheck") : strstr(name, "/shared") || strstr(name, "/ref") || strstr(name, "/det")));
  }
  free(names);
  free(priorities);
}

TEST_ONCE(help_lists_the_resources_and_goes_on) {
  const char *name;

  CHECK_OK(CeedGetResource(test_ceed("help:/cpu/self/ref"), &name));
  CHECK(!strcmp(name, "/cpu/self/ref/serial"));
  const char *help = test_output();

  CHECK_CONTAINS(help, "libCEED version: 1.0.0");
  CHECK_CONTAINS(help, "\nAvailable backend resources:\n  /cpu/self/");
  CHECK_CONTAINS(help, "\n  /cpu/self/ref/blocked\n");
}

TEST_ONCE(auto_takes_the_gpu_if_there_is_one) {
  const char *chosen, *expected = "/cpu/self/opt/blocked";
  Ceed        gpu;

  if (!CeedInit("/gpu", &gpu)) CHECK_OK(CeedGetResource(gpu, &expected));
  CHECK_OK(CeedGetResource(test_ceed("/auto"), &chosen));
  CHECK(!strcmp(chosen, expected));
  CHECK_OK(CeedDestroy(&gpu));
}

TEST_ONCE(outside_backends_are_refused) { CHECK_ERROR(CeedRegister("/cpu/mine", NULL, 1), CEED_ERROR_UNSUPPORTED, ""); }

static void *thread_sum(void *result) {
  Ceed       ceed;
  CeedVector x;

  if (CeedInit(test_resource(), &ceed)) return NULL;
  CeedVectorCreate(ceed, 100, &x);
  CeedDestroy(&ceed);
  CeedVectorSetValue(x, -2);
  CeedVectorNorm(x, CEED_NORM_1, result);
  CeedVectorDestroy(&x);
  return NULL;
}

TEST(eight_threads_start_a_ceed_each) {
  pthread_t  threads[8];
  CeedScalar sums[8] = {0};

  for (int i = 0; i < 8; i++) CHECK(!pthread_create(&threads[i], NULL, thread_sum, &sums[i]));
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < 8; i++) CHECK(sums[i] == 200);
}
