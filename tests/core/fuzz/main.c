// The libFuzzer entry for resource strings.
#include <stdlib.h>
#include <string.h>

#include "backends/resource.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char           *text = strndup((const char *)data, size), message[REASON_SIZE];
  ResourceRequest request;

  if (resource_parse(text, &request, message)) {
    if (!request.resource && !request.wants_any_gpu) abort();
    if (request.device_id < -1 || request.num_threads < 0 || request.num_threads > RESOURCE_MAX_THREADS) abort();
  } else if (strstr(message, "No suitable backend: ") != message) {
    abort();
  }
  free(text);
  return 0;
}
