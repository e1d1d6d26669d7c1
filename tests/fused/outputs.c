// What changes when an output outgrows the cache, or the buffer of its ordered sum. Most tests here shrink the device instead.
#include "backends/gpu/device.h"
#include "tests/fused/cases.h"

static Capabilities *capabilities_of(Ceed ceed) {
  if (!resource_fuses_on_device()) SKIP("it is about fused device kernels");
  return &gpu_of(ceed)->device->capabilities;
}

static void windows_check(Ceed ceed, const Case *c, Result result) {
  Capabilities  *device = capabilities_of(ceed);
  const uint64_t real   = device->global_bytes;

  device->global_bytes          = 16 * sizeof(CeedScalar) * 4000;
  ceed->policy.is_deterministic = true;
  result_check(ceed, c, result, NULL);
  device->global_bytes = real;
  CHECK(last_route.window_blocks && 2 * last_route.window_blocks < last_route.launch.num_blocks);
}

TEST(an_ordered_sum_too_large_for_its_buffer_goes_in_windows) {
  const Case scalar = {"MassApply", 3, 1, 1, 4, 5, CEED_GAUSS, .num_elem = 203},
             vector = {"Vector3Poisson2DApply", 2, 3, 3, 5, 6, CEED_GAUSS, .is_blocked = true, .num_elem = 203};

  windows_check(ceed, &scalar, ACTION);
  windows_check(ceed, &scalar, ADDED_ACTION);
  windows_check(ceed, &vector, DIAGONAL);
  windows_check(ceed, &vector, POINT_BLOCKS);
}

// The HIP double runs one block after another, so a page that is cleared too late spoils the result there.
TEST(an_output_larger_than_the_cache_is_cleared_by_its_kernel) {
  Capabilities      *device    = capabilities_of(ceed);
  const Capabilities real      = *device;
  const char        *simulator = getenv("SIMULATOR");

  if (!real.blocks_can_wait && (!simulator || strcmp(simulator, "hip") != 0)) SKIP("it needs blocks that can wait for each other");
  if (ceed->policy.is_deterministic) SKIP("it needs atomic sums");
  // Elements that leap come to the last pages early, so that more clearers must go in front.
  for (int kind = 0; kind < 3; kind++) {
    const Case c = {"Vector3MassApply", 3, 3, 1, 4, 5, CEED_GAUSS, .is_blocked = kind > 0, .num_elem = 1501, .leap = kind == 2 ? 6 : 0};

    device->blocks_can_wait = true;
    device->cache_bytes     = 1024;
    device->compute_units   = 1;
    action_check(ceed, &c, NULL);
    // With the last block first, no clearer has started when a worker needs it.
    setenv("SIMULATOR_REVERSES_BLOCKS", "1", 1);
    result_check(ceed, &c, ACTION, NULL);
    setenv("SUMFACT_SCHEDULE", "waits_late=1,clears_apart=0", 1);
    result_check(ceed, &c, ACTION, NULL);
    unsetenv("SIMULATOR_REVERSES_BLOCKS");
    result_check(ceed, &c, DIAGONAL, NULL);
    unsetenv("SUMFACT_SCHEDULE");
    *device = real;
    CHECK(kind == 2 ? last_route.clearers.first_needed > 4 : last_route.clearers.count > 2 * last_route.clearers.front);
  }
}

TEST_ONCE(more_clearers_than_a_worker_can_watch_vouch_for_each_other) {
  const Ceed ceed = test_ceed("/gpu/cuda");

  if (!gpu_of(ceed)->device->capabilities.blocks_can_wait) SKIP("it needs blocks that can wait for each other");
  result_check(ceed, &(Case){"Vector3MassApply", 3, 3, 1, 4, 5, CEED_GAUSS, .num_elem = 150000}, ACTION, NULL);
  CHECK(last_route.clearers.count > 1024);
}

TEST(a_variable_switches_the_clearers_off) {
  Capabilities      *device = capabilities_of(ceed);
  const Capabilities real   = *device;

  device->blocks_can_wait = true;
  device->cache_bytes     = 1024;
  setenv("SUMFACT_CLEAR_IN_KERNEL", "0", 1);
  result_check(ceed, &(Case){"Vector3MassApply", 3, 3, 1, 4, 5, CEED_GAUSS, .num_elem = 301}, ACTION, "lines");
  unsetenv("SUMFACT_CLEAR_IN_KERNEL");
  *device = real;
  CHECK(last_route.function && !last_route.clearers.count);
}
