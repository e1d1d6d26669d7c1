// The OpenCL runtime: the driver's compiler, program binaries and kernels.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/runtime/opencl/opencl.h"

enum { MAX_CONTEXT_DEVICES = 128 };

struct RuntimeKernel {
  RuntimeKernel  *next;
  cl_kernel       handle;
  pthread_mutex_t lock;  // arguments are state of the kernel until it is enqueued
  char            name[];
};

struct RuntimeModule {
  RuntimeDevice *device;
  cl_program     program;  // NULL around a client's kernel
  RuntimeKernel *kernels;
};

static bool driver_identify(const void *target, Text *identity, Fault *fault) {
  static const cl_device_info properties[] = {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
  const RuntimeDevice        *device       = target;
  cl_platform_id              platform     = NULL;
  char                        value[1024]  = "";
  cl_int                      status = opencl.clGetDeviceInfo(device->handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  if (status == CL_SUCCESS) status = opencl.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof value, value, NULL);
  text_printf(identity, "%s\n%s\n", device->options, value);
  for (size_t i = 0; i < sizeof properties / sizeof *properties && status == CL_SUCCESS; i++) {
    status = opencl.clGetDeviceInfo(device->handle, properties[i], sizeof value, value, NULL);
    text_printf(identity, "%s\n", value);
  }
  return opencl_check(status, "identify its compiler", fault);
}

// Appends "file:line" for a line of the source, as its #line directives have it.
static void position_append(const char *source, long line, Text *log) {
  const char *file   = "generated\"";
  long        number = 1;
  for (; line > 1 && source; line--, number++) {
    if (strncmp(source, "#line ", 6) == 0) {
      char *rest;
      number = strtol(source + 6, &rest, 10) - 1;
      if (strncmp(rest, " \"", 2) == 0) file = rest + 2;
    }
    source = strchr(source, '\n');
    if (source) source++;
  }
  text_printf(log, "%.*s:%ld", (int)strcspn(file, "\n\""), file, number);
}

// NVIDIA's compiler ignores #line, and counts the lines of "<kernel>".
static void log_append(const RuntimeDevice *device, cl_program program, const char *source, Text *log) {
  static const char mark[] = "<kernel>:";
  size_t            size   = 0;
  if (opencl.clGetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS || !size) return;
  char *raw = calloc(size + 1, 1), *rest = raw;
  if (raw && opencl.clGetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, size, raw, NULL) == CL_SUCCESS) {
    for (const char *found; (found = strstr(rest, mark));) {
      text_append(log, rest, (size_t)(found - rest));
      position_append(source, strtol(found + strlen(mark), &rest, 10), log);
    }
    text_printf(log, "%s", rest);
  }
  free(raw);
}

// A program has a binary for each device of its context. Only ours has been built, but a driver may list it as the device that it is part
// of.
static cl_int binary_append(cl_program program, cl_device_id device, Text *binary) {
  cl_device_id devices[MAX_CONTEXT_DEVICES] = {0};
  size_t       sizes[MAX_CONTEXT_DEVICES] = {0}, list_bytes = 0;
  char        *places[MAX_CONTEXT_DEVICES] = {0};
  cl_int       status                      = opencl.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &list_bytes);
  const size_t count                       = list_bytes / sizeof(cl_device_id);
  if (status == CL_SUCCESS) status = opencl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
  if (status != CL_SUCCESS) return status;

  // Some drivers write to every place, so each binary gets one, and ours comes first.
  size_t ours = 0, total = 0;
  for (size_t i = 0; i < count; i++) {
    if (sizes[i] && (devices[i] == device || !sizes[ours])) ours = i;
    total += sizes[i];
  }
  const size_t length = binary->length;
  if (!(places[ours] = text_extend(binary, total))) return CL_OUT_OF_HOST_MEMORY;
  char *next = places[ours] + sizes[ours];
  for (size_t i = 0; i < count; i++) {
    if (i == ours) continue;
    places[i] = next;
    next += sizes[i];
  }
  status = opencl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *places, places, NULL);
  text_truncate(binary, length + sizes[ours]);
  return status;
}

static bool driver_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  const RuntimeDevice *device = target;
  cl_int               status;
  cl_program           program = opencl.clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
  if (status == CL_SUCCESS) {
    status = opencl.clBuildProgram(program, 1, &device->handle, device->options, NULL, NULL);
    log_append(device, program, source, log);
    if (status == CL_SUCCESS) status = binary_append(program, device->handle, binary);
    opencl.clReleaseProgram(program);
  }
  return status == CL_BUILD_PROGRAM_FAILURE ? fault_set(fault, "the source does not compile as OpenCL C")
                                            : opencl_check(status, "compile", fault);
}

const Compiler *opencl_compiler(RuntimeDevice *device, const void **target) {
  static const Compiler compiler = {.name = "opencl", .identify = driver_identify, .compile = driver_compile};
  *target                        = device;
  return &compiler;
}

void opencl_unload_module(RuntimeModule *module) {
  for (RuntimeKernel *kernel = module->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    if (module->program) opencl.clReleaseKernel(kernel->handle);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel);
  }
  if (module->program) opencl.clReleaseProgram(module->program);
  free(module);
}

bool opencl_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **result, Fault *fault) {
  RuntimeModule *module = calloc(1, sizeof *module);
  if (!module) return fault_no_memory(fault);
  const unsigned char *start = binary;
  cl_int               status;
  module->device  = device;
  module->program = opencl.clCreateProgramWithBinary(device->context, 1, &device->handle, &bytes, &start, NULL, &status);
  if (status == CL_SUCCESS) status = opencl.clBuildProgram(module->program, 1, &device->handle, device->options, NULL, NULL);
  if (status == CL_SUCCESS)
    *result = module;
  else
    opencl_unload_module(module);
  return opencl_check(status, "load a program", fault);
}

// Returns NULL if memory ran out.
static RuntimeKernel *kernel_add(RuntimeModule *module, cl_kernel handle, const char *name) {
  RuntimeKernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
  if (!kernel) return NULL;
  memcpy(kernel->name, name, strlen(name) + 1);
  pthread_mutex_init(&kernel->lock, NULL);
  kernel->handle         = handle;
  kernel->next           = module->kernels;
  return module->kernels = kernel;
}

// 0 where the kernel or the driver does not say.
typedef struct {
  size_t most, required;
} BlockThreads;

static BlockThreads block_threads_get(const RuntimeDevice *device, cl_kernel kernel) {
  size_t most = 0, required[3] = {0};
  opencl.clGetKernelWorkGroupInfo(kernel, device->handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
  opencl.clGetKernelWorkGroupInfo(kernel, device->handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
  // NVIDIA's driver gives 256 as the limit of every kernel, also of one that was built for a larger block and runs with it.
  if (required[0] > most && strstr(device->options, "SF_HAS_PTX")) most = required[0];
  return (BlockThreads){most, required[0]};
}

bool opencl_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **result, KernelUsage *usage, Fault *fault) {
  RuntimeKernel *kernel = module->kernels;
  while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
  if (!kernel) {
    cl_int    status;
    cl_kernel handle = opencl.clCreateKernel(module->program, name, &status);
    if (!opencl_check(status, "find a kernel", fault)) return false;
    if (!(kernel = kernel_add(module, handle, name))) {
      opencl.clReleaseKernel(handle);
      return fault_no_memory(fault);
    }
  }
  const size_t most = block_threads_get(module->device, kernel->handle).most;
  *usage            = (KernelUsage){.registers = -1, .spilled_bytes = -1, .max_block_threads = most ? (int)most : -1};
  *result           = kernel;
  return true;
}

bool opencl_adopt_kernel(RuntimeDevice *device, void *handle, Launch *launch, RuntimeModule **result, RuntimeKernel **kernel,
                         Fault *fault) {
  cl_context context       = NULL;
  cl_uint    num_arguments = 0;
  cl_int     status        = opencl.clGetKernelInfo(handle, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
  if (status == CL_SUCCESS) status = opencl.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof num_arguments, &num_arguments, NULL);
  if (!opencl_check(status, "read the kernel's properties", fault)) return false;
  if (context != device->context) return fault_set(fault, "the OpenCL kernel belongs to another context than the Ceed's");
  const BlockThreads threads = block_threads_get(device, handle);
  if (!launch_fit(launch, (int)num_arguments, (int)threads.required, (int)threads.most, fault)) return false;

  RuntimeModule *module = calloc(1, sizeof *module);
  if (!module || !(*kernel = kernel_add(module, handle, ""))) {
    free(module);
    return fault_no_memory(fault);
  }
  module->device = device;
  *result        = module;
  return true;
}

bool opencl_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault) {
  const size_t local = (size_t)launch->block_threads, global = launch->num_blocks * local;
  cl_int       status = CL_SUCCESS;
  pthread_mutex_lock(&kernel->lock);
  for (int i = 0; i < launch->num_arguments && status == CL_SUCCESS; i++) {
    const KernelArgument *argument = &launch->arguments[i];
    void *const           pointer  = argument->is_pointer ? *(void *const *)argument->value : NULL;
    status                         = argument->is_pointer
                                         ? opencl.clSetKernelArgSVMPointer(kernel->handle, (cl_uint)i, pointer ? pointer : queue->device->placeholder)
                                         : opencl.clSetKernelArg(kernel->handle, (cl_uint)i, argument->size, argument->value);
  }
  if (status == CL_SUCCESS) status = opencl.clEnqueueNDRangeKernel(queue->handle, kernel->handle, 1, NULL, &global, &local, 0, NULL, NULL);
  pthread_mutex_unlock(&kernel->lock);
  return opencl_check(status, "launch a kernel", fault);
}
