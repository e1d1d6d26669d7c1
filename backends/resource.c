// The table of resource names, and the parser of resource strings.
#include "backends/resource.h"

#include <string.h>

#define DETERMINISTIC .is_deterministic = true
#define STAGED        .is_deterministic = true, .is_staged = true

#define HOST(kind, blocked, serial, engine, ...)                    \
  {"/cpu/self/" kind "/blocked", blocked, engine, {__VA_ARGS__}}, { \
    "/cpu/self/" kind "/serial", serial, engine, { __VA_ARGS__ }    \
  }
#define DEVICE(name, priority, ...)             \
  {                                             \
    name, priority, ENGINE_GPU, { __VA_ARGS__ } \
  }
#define FAMILY(stem, ...) \
  DEVICE(stem "/gen", 20, __VA_ARGS__), DEVICE(stem "/shared", 25, __VA_ARGS__, DETERMINISTIC), DEVICE(stem "/ref", 40, __VA_ARGS__, STAGED)
#define ALIAS(runtime_name, alias, priority)                                 \
  DEVICE("/gpu/" runtime_name "/" alias, priority, .runtime = runtime_name), \
      DEVICE("/gpu/" runtime_name "/" alias "/det", (priority) + 5, .runtime = runtime_name, DETERMINISTIC)

const Resource resources[] = {
    // /cpu/self selects the name that is true on every processor.
    HOST("opt", 15, 45, ENGINE_CPU, DETERMINISTIC),
    HOST("xsmm", 20, 25, ENGINE_CPU, DETERMINISTIC),
    HOST("avx", 30, 35, ENGINE_CPU, DETERMINISTIC),
    HOST("sve", 30, 35, ENGINE_CPU, DETERMINISTIC),
    HOST("sme", 30, 35, ENGINE_CPU, DETERMINISTIC),
    HOST("gen", 60, 65, ENGINE_CPU, DETERMINISTIC, .recompiles = true),
    HOST("ref", 55, 50, ENGINE_REF, STAGED),
    HOST("memcheck", 110, 100, ENGINE_REF, .is_staged = true, .checks_access = true),
    FAMILY("/gpu/cuda", .runtime = "cuda"),
    ALIAS("cuda", "magma", 120),
    ALIAS("cuda", "cublas", 130),
    FAMILY("/gpu/hip", .runtime = "hip"),
    ALIAS("hip", "magma", 120),
    ALIAS("hip", "hipblas", 130),
    FAMILY("/gpu/level-zero", .runtime = "level-zero"),
    ALIAS("level-zero", "magma", 120),
    FAMILY("/gpu/opencl", .runtime = "opencl"),
    ALIAS("opencl", "magma", 120),
    FAMILY("/gpu/sycl", .runtime = "sycl"),
    FAMILY("/cpu/opencl", .runtime = "opencl", .wants_cpu_device = true),
    DEVICE("/cpu/sycl/shared", 35, .runtime = "sycl", .wants_cpu_device = true, DETERMINISTIC),
    DEVICE("/cpu/sycl/gen", 40, .runtime = "sycl", .wants_cpu_device = true),
    DEVICE("/cpu/sycl/ref", 50, .runtime = "sycl", .wants_cpu_device = true, STAGED),
};
const size_t num_resources = sizeof resources / sizeof *resources;

static bool span_is(const char *span, size_t length, const char *text) { return strlen(text) == length && !strncmp(span, text, length); }

const Resource *resource_find(const char *stem, size_t length) {
  const Resource *best = NULL;

  for (const Resource *resource = resources; length && resource < resources + num_resources; resource++) {
    if (strncmp(resource->name, stem, length) || (resource->name[length] && resource->name[length] != '/')) continue;
    if (!best || resource->priority < best->priority) best = resource;
  }
  return best;
}

// The name that shares the longest start with `text`.
static const Resource *resource_closest(const char *text) {
  const Resource *best        = resources;
  size_t          best_length = 0;

  for (const Resource *resource = resources; resource < resources + num_resources; resource++) {
    size_t length = 0;

    while (text[length] && text[length] == resource->name[length]) length++;
    if (length > best_length || (length == best_length && resource->priority < best->priority)) {
      best        = resource;
      best_length = length;
    }
  }
  return best;
}

static bool number_parse(const char *digits, size_t length, int min, int max, int *number) {
  int64_t value = 0;

  if (strspn(digits, "0123456789") < length) return false;
  for (size_t i = 0; i < length && value <= max; i++) value = 10 * value + (digits[i] - '0');
  if (!length || value < min || value > max) return false;
  *number = (int)value;
  return true;
}

bool resource_parse_threads(const char *value, size_t length, int *num_threads) {
  if (!span_is(value, length, "all")) return number_parse(value, length, 1, RESOURCE_MAX_THREADS, num_threads);
  *num_threads = 0;
  return true;
}

// Returns what is wrong with the option, or NULL.
static const char *option_parse(const char *option, size_t length, ResourceRequest *request) {
  const size_t key_length = strcspn(option, "=:");
  const Engine engine     = request->resource ? request->resource->engine : ENGINE_GPU;

  if (key_length == length) return "it must have the form key=value";
  const char  *value        = option + key_length + 1;
  const size_t value_length = length - key_length - 1;

  if (span_is(option, key_length, "device_id")) {
    if (engine != ENGINE_GPU && !request->wants_any_gpu) return "only device resources take device_id";
    return number_parse(value, value_length, 0, INT_MAX, &request->device_id) ? NULL : "device_id must be a whole number from 0";
  }
  if (!span_is(option, key_length, "threads")) return "the options are device_id and threads";
  if (engine != ENGINE_CPU) return "only /cpu/self, but for its ref and memcheck names, and /auto take threads";
  request->names_threads = true;
  return resource_parse_threads(value, value_length, &request->num_threads) ? NULL : "threads must be 'all' or a number from 1 to 4096";
}

static bool stem_parse(const char *stem, size_t length, ResourceRequest *request) {
  if (length && stem[length - 1] == '/') length--;
  request->wants_any_gpu = span_is(stem, length, "/gpu") || span_is(stem, length, "/auto");
  if (span_is(stem, length, "/gpu")) return true;
  request->resource = request->wants_any_gpu ? resource_find("/cpu/self", strlen("/cpu/self")) : resource_find(stem, length);
  return request->resource;
}

bool resource_parse(const char *text, ResourceRequest *request, char message[REASON_SIZE]) {
  *request = (ResourceRequest){.wants_help = span_is(text, strcspn(text, ":"), "help"), .device_id = -1, .num_threads = 1};
  if (request->wants_help) text += strlen("help") + (text[strlen("help")] == ':');
  if (strnlen(text, CEED_MAX_RESOURCE_LEN + 1) > CEED_MAX_RESOURCE_LEN) {
    snprintf(message, REASON_SIZE, "No suitable backend: %.80s... is longer than %d characters", text, CEED_MAX_RESOURCE_LEN);
    return false;
  }
  size_t length = strcspn(text, ":");

  if (!stem_parse(text, length, request)) {
    snprintf(message, REASON_SIZE, "No suitable backend: %.800s\nClosest match: %s", text, resource_closest(text)->name);
    return false;
  }
  for (const char *option = text + length; *option++; option += length) {
    length              = strcspn(option, ":");
    const char *problem = length ? option_parse(option, length, request) : NULL;

    if (problem) {
      snprintf(message, REASON_SIZE, "No suitable backend: %.400s\nInvalid option '%.*s': %s", text, length < 400 ? (int)length : 400,
               option, problem);
      return false;
    }
  }
  return true;
}
