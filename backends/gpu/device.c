// The GPU backend's table, and a Ceed's hold on its device.
#include "backends/gpu/device.h"

#include <stdlib.h>

#include "backends/backends.h"
#include "backends/gpu/discovery/discovery.h"
#include "backends/gpu/queue/queue.h"

static bool queue_open(GpuCeed *gpu, Fault *fault) {
  const Runtime *runtime = gpu->device->runtime;
  if (!runtime->open_queue(gpu->device->handle, &gpu->queue, fault)) return false;
  if (!gpu->client_handles.queue || runtime->set_stream(gpu->queue, gpu->client_handles.queue, fault)) return true;
  runtime->close_queue(gpu->queue);
  return false;
}

static int gpu_open(Ceed ceed) {
  Fault    fault;
  GpuCeed *gpu;
  CeedCall(ALLOCATE(ceed, 1, &gpu));
  if (ceed->policy.native) gpu->client_handles = *(const NativeHandles *)ceed->policy.native;
  gpu->device = device_select(&ceed->policy, &fault);
  if (!gpu->device || !queue_open(gpu, &fault)) {
    if (gpu->device) device_release(gpu->device);
    free(gpu);
    return gpu_raise(ceed, &fault);
  }
  ceed->backend_data = gpu;
  CeedDebug(ceed, "Device: %s, through %s", gpu->device->capabilities.name, gpu->device->runtime->name);
  return CEED_ERROR_SUCCESS;
}

static void gpu_close(Ceed ceed) {
  GpuCeed       *gpu     = gpu_of(ceed);
  const Runtime *runtime = gpu->device->runtime;
  staged_release(ceed);
  formulas_release(ceed);
  capture_close(ceed);
  runtime->close_queue(gpu->queue);
  device_release(gpu->device);
  if (gpu->owns_client_handles) runtime->destroy_handles(&gpu->client_handles);
  free(gpu);
}

const Capabilities *gpu_capabilities(Ceed ceed) { return &gpu_of(ceed)->device->capabilities; }

const Backend gpu_backend = {
    .mem_type          = CEED_MEM_DEVICE,
    .open              = gpu_open,
    .close             = gpu_close,
    .allocate          = gpu_allocate,
    .release           = gpu_release,
    .copy              = gpu_copy,
    .wait              = gpu_wait,
    .set_stream        = gpu_set_stream,
    .shares_queue      = gpu_shares_queue,
    .is_captured       = gpu_is_captured,
    .repeat            = gpu_repeat,
    .recording_release = gpu_recording_release,
    .vector_update     = staged_vector_update,
    .vector_norm       = staged_vector_norm,
    .formula           = gpu_formula,
    .gather            = staged_gather,
    .scatter_add       = staged_scatter_add,
    .orient            = staged_orient,
    .pass              = staged_pass,
    .pad               = staged_pad,
    .scan_cells        = staged_scan_cells,
    .contract          = staged_contract,
    .chebyshev         = staged_chebyshev,
    .qfunction_prepare = staged_qfunction_prepare,
    .qfunction_apply   = staged_qfunction_apply,
    .fuse              = gpu_fuse,
    .tune              = gpu_tune,
    .run               = gpu_run,
    .run_together      = gpu_run_together,
    .fuses_single      = true,
    .unfuse            = gpu_unfuse,
};
