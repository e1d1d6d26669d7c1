// The test driver's modules and kernels. Its native code is SPIR-V after a mark; PoCL builds that when a kernel first runs.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/doubles/level-zero/driver.h"
#include "tests/doubles/level-zero/spirv.h"

typedef struct {
  char     mark[4];
  uint32_t max_threads;
} NativeHeader;

typedef struct {
  size_t       spirv_bytes;
  NativeHeader header;
  uint32_t     spirv[];
} Module;

typedef struct {
  char      name[256];
  Module   *module;
  cl_kernel built;
  Signature signature;
  bool      is_set[SIMULATOR_MAX_ARGUMENTS];
  Command   launch;
} Kernel;

// PoCL is slow even to load a program, so each is kept for the modules that have the same SPIR-V.
typedef struct Built {
  struct Built *next;
  cl_program    program;
  size_t        bytes;
  char          spirv[];
} Built;

enum { LOG_SIZE = 128 };

static struct {
  cl_device_id     device;
  cl_context       context;
  cl_command_queue queue;
  Built           *built;
} pocl;

static void pocl_check(cl_int status, const char *step) {
  simulator_require(status == CL_SUCCESS, "PoCL cannot %s: error %d", step, status);
}

static void pocl_open(void) {
  cl_platform_id platform;
  cl_int         status;
  pocl_check(clGetPlatformIDs(1, &platform, NULL), "be found; set OCL_ICD_VENDORS");
  pocl_check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL), "find a device");
  pocl.context = clCreateContext(NULL, 1, &pocl.device, NULL, NULL, &status);
  pocl_check(status, "make a context");
  pocl.queue = clCreateCommandQueueWithProperties(pocl.context, pocl.device, NULL, &status);
  pocl_check(status, "make a queue");
}

static cl_program program_get(const Module *module) {
  for (const Built *built = pocl.built; built; built = built->next) {
    if (built->bytes == module->spirv_bytes && memcmp(built->spirv, module->spirv, built->bytes) == 0) return built->program;
  }
  char   log[4096] = "";
  cl_int status;
  Built *built = malloc(sizeof *built + module->spirv_bytes);
  simulator_require(built, "out of host memory");
  *built = (Built){pocl.built, clCreateProgramWithIL(pocl.context, module->spirv, module->spirv_bytes, &status), module->spirv_bytes};
  memcpy(built->spirv, module->spirv, built->bytes);
  pocl_check(status, "read the SPIR-V");
  status = clBuildProgram(built->program, 1, &pocl.device, "", NULL, NULL);
  if (status) clGetProgramBuildInfo(built->program, pocl.device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
  simulator_require(status == CL_SUCCESS, "PoCL cannot build a module: error %d\n%s", status, log);
  pocl.built = built;
  return built->program;
}

static void kernel_build(Kernel *kernel) {
  cl_int   status;
  cl_ulong shared_bytes;
  if (!pocl.queue) pocl_open();
  kernel->built = clCreateKernel(program_get(kernel->module), kernel->name, &status);
  pocl_check(status, "find the kernel");
  pocl_check(clGetKernelWorkGroupInfo(kernel->built, pocl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared_bytes, &shared_bytes, NULL),
             "size the local memory");
  simulator_require(shared_bytes <= DRIVER_SHARED_BYTES, "%s takes %lu bytes of local memory", kernel->name, (unsigned long)shared_bytes);
}

static void kernel_run(const Command *command) {
  Kernel *kernel = command->object;
  if (!kernel->built) kernel_build(kernel);
  for (int i = 0; i < command->num_arguments; i++) {
    const Parameter parameter = kernel->signature.parameters[i];
    pocl_check(parameter.is_pointer ? clSetKernelArgSVMPointer(kernel->built, (cl_uint)i, (void *)(uintptr_t)command->arguments[i])
                                    : clSetKernelArg(kernel->built, (cl_uint)i, (size_t)parameter.size, &command->arguments[i]),
               "set an argument");
  }
  const size_t threads = (size_t)command->threads, total = command->count * threads;
  cl_event     event;
  pocl_check(clEnqueueNDRangeKernel(pocl.queue, kernel->built, 1, NULL, &total, &threads, 0, NULL, &event), "launch");
  pocl_check(clWaitForEvents(1, &event), "run a kernel");
  clReleaseEvent(event);
}

ze_result_t kernel_launch(Queue *list, ze_kernel_handle_t handle, const ze_group_count_t *groups) {
  Kernel *kernel = handle_check(handle, "kernel");
  simulator_require(handle_owner(kernel->module) == handle_owner(list), "%s is from another context", kernel->name);
  simulator_require(kernel->launch.threads, "%s has no group size", kernel->name);
  simulator_require(groups->groupCountX && groups->groupCountY == 1 && groups->groupCountZ == 1, "a grid is empty or not a line");
  for (int i = 0; i < kernel->signature.num_parameters; i++) simulator_require(kernel->is_set[i], "%s lacks argument %d", kernel->name, i);
  kernel->launch.count = groups->groupCountX;
  queue_launch(list, &kernel->launch, kernel->signature.parameters);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t module_create(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *description,
                                 ze_module_handle_t *handle, ze_module_build_log_handle_t *log) {
  DRIVER_ENTER();
  REQUIRE_TYPE(description, MODULE_DESC);
  const uint8_t *spirv  = description->pInputModule;
  size_t         bytes  = description->inputSize;
  NativeHeader   header = {"GPU", SIMULATOR_MAX_THREADS};
  if (log) *log = handle_create("build log", LOG_SIZE, NULL);
  if (description->format == ZE_MODULE_FORMAT_NATIVE) {
    if (bytes < sizeof header || memcmp(spirv, header.mark, sizeof header.mark) != 0) return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    memcpy(&header, spirv, sizeof header);
    spirv += sizeof header;
    bytes -= sizeof header;
  } else {
    simulator_control.num_translations++;
    if (description->pBuildFlags && strstr(description->pBuildFlags, "-ze-opt-large-register-file")) header.max_threads /= 2;
  }
  const char *fault = device_kind(device) == 'b' || !spirv_is_module(spirv, bytes) ? "the simulated compiler refuses this module" : NULL;
  if (!fault) fault = spirv_find_fault((const uint32_t *)spirv, bytes / sizeof(uint32_t), device_kind(device) != 'f');
  if (fault) {
    if (log) snprintf((char *)*log, LOG_SIZE, "error: %s", fault);
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  }
  Module *module      = handle_create("module", sizeof *module + bytes, handle_check(context, "context"));
  module->spirv_bytes = bytes;
  module->header      = header;
  memcpy(module->spirv, spirv, bytes);
  simulator_control.num_modules++;
  *handle = (ze_module_handle_t)module;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t module_destroy(ze_module_handle_t handle) {
  SIMULATOR_LOCK();
  handle_destroy(handle, "module");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t module_get_binary(ze_module_handle_t handle, size_t *bytes, uint8_t *binary) {
  DRIVER_ENTER();
  const Module *module = handle_check(handle, "module");
  *bytes               = sizeof module->header + module->spirv_bytes;
  if (!binary) return ZE_RESULT_SUCCESS;
  memcpy(binary, &module->header, sizeof module->header);
  memcpy(binary + sizeof module->header, module->spirv, module->spirv_bytes);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t log_get(ze_module_build_log_handle_t handle, size_t *bytes, char *text) {
  SIMULATOR_LOCK();
  const char *log = handle_check(handle, "build log");
  if (text) snprintf(text, *bytes, "%s", log);
  *bytes = strlen(log) + 1;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t log_destroy(ze_module_build_log_handle_t log) {
  SIMULATOR_LOCK();
  handle_destroy(log, "build log");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_create(ze_module_handle_t module_handle, const ze_kernel_desc_t *description, ze_kernel_handle_t *handle) {
  DRIVER_ENTER();
  REQUIRE_TYPE(description, KERNEL_DESC);
  Module   *module    = handle_check(module_handle, "module");
  Signature signature = {0};
  if (!spirv_read_signature(module->spirv, module->spirv_bytes / sizeof *module->spirv, description->pKernelName, &signature)) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  }
  Kernel *kernel = handle_create("kernel", sizeof *kernel, module);
  snprintf(kernel->name, sizeof kernel->name, "%s", description->pKernelName);
  kernel->module    = module;
  kernel->signature = signature;
  kernel->launch    = (Command){.run = kernel_run, .object = kernel, .num_arguments = signature.num_parameters};
  *handle           = (ze_kernel_handle_t)kernel;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_destroy(ze_kernel_handle_t handle) {
  SIMULATOR_LOCK();
  const Kernel *kernel = handle_check(handle, "kernel");
  if (kernel->built) clReleaseKernel(kernel->built);
  handle_destroy(handle, "kernel");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_get_properties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties) {
  DRIVER_ENTER();
  REQUIRE_TYPE(properties, KERNEL_PROPERTIES);
  const Kernel *kernel           = handle_check(handle, "kernel");
  properties->numKernelArgs      = (uint32_t)kernel->signature.num_parameters;
  properties->requiredGroupSizeX = kernel->signature.required_threads;
  properties->maxSubgroupSize    = 16;
  properties->maxNumSubgroups    = kernel->module->header.max_threads / 16;
  properties->spillMemSize       = 0;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  DRIVER_ENTER();
  Kernel        *kernel   = handle_check(handle, "kernel");
  const uint32_t required = kernel->signature.required_threads;
  if (!x || y != 1 || z != 1 || x > kernel->module->header.max_threads || (required && x != required)) {
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  }
  kernel->launch.threads = (int)x;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_set_argument(ze_kernel_handle_t handle, uint32_t index, size_t bytes, const void *value) {
  SIMULATOR_LOCK();
  Kernel *kernel = handle_check(handle, "kernel");
  if (index >= (uint32_t)kernel->signature.num_parameters) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  if (bytes != (size_t)kernel->signature.parameters[index].size) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  kernel->launch.arguments[index] = 0;
  kernel->is_set[index]           = true;
  if (value) memcpy(&kernel->launch.arguments[index], value, bytes);
  return ZE_RESULT_SUCCESS;
}

DRIVER_TABLE(Module, module, .pfnCreate = module_create, .pfnDestroy = module_destroy, .pfnGetNativeBinary = module_get_binary)
DRIVER_TABLE(ModuleBuildLog, module_build_log, .pfnGetString = log_get, .pfnDestroy = log_destroy)
DRIVER_TABLE(Kernel, kernel, .pfnCreate = kernel_create, .pfnDestroy = kernel_destroy, .pfnGetProperties = kernel_get_properties,
             .pfnSetGroupSize = kernel_set_group_size, .pfnSetArgumentValue = kernel_set_argument)
