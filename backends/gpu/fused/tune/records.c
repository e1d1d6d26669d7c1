// Tuning records, which are entries of the kernel cache.
#include <math.h>

#include "backends/gpu/fused/tune/tune.h"
#include "backends/jit/cache.h"

// A record of another version is a miss.
enum { RECORD_VERSION = 1 };

// Meshes share a record if their counts of elements have the same nearest power of four.
static Digest record_key(const Plan *plan, const Request *request, const Sizes *sizes) {
  const Shape *shape = request->shape;
  Text         text  = {0};

  text_printf(&text, "tuning %d\n%s\n%s\n", RECORD_VERSION, request->device->platform, request->device->name);
  text_printf(&text, "%s\n%ld\n", plan->qf->kernel_name, lround(log2(plan->num_elem) / 2));
  text_printf(&text, "%d %d %zu %d %d\n", request->task, request->is_ordered, sizeof(CeedScalar), shape->is_single,
              shape->is_at_points ? 0 : shape->num_points);
  text_append(&text, sizes, sizeof *sizes);
  const Digest key = digest_bytes(text.data, text.length);

  text_release(&text);
  return key;
}

bool record_load(const Plan *plan, const Request *request, const Sizes *sizes, Schedule *schedule) {
  Text       text = {0}, log = {0};
  char       reason[REASON_SIZE];
  const bool is_found = cache_load(record_key(plan, request, sizes), &text, &log);
  const bool is_read  = is_found && schedule_parse(text_string(&text), schedule, reason);

  text_release(&text);
  text_release(&log);
  return is_read && schedule_is_legal(request, sizes, schedule, reason);
}

void record_store(const Plan *plan, const Request *request, const Sizes *sizes, const Schedule *schedule) {
  Text  text = {0};
  Fault fault;

  text_printf(&text, "%s", schedule_spell(schedule).text);
  if (!cache_store(record_key(plan, request, sizes), &text, &(Text){0}, &fault))
    CeedDebug(plan->ceed, "Tuning is not kept: %s", fault.text);
  text_release(&text);
}
