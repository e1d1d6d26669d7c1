// The OpenCL runtime: the driver's compiler, program binaries and kernels.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/runtime/opencl/opencl.h"

struct RuntimeKernel {
  RuntimeKernel  *next;
  cl_kernel       handle;
  pthread_mutex_t lock;  // arguments are state of the kernel until it is enqueued
  char            name[];
};

struct RuntimeModule {
  RuntimeDevice *device;
  cl_program     program;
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

static cl_int binary_append(cl_program program, Text *binary) {
  size_t       size   = 0;
  const cl_int status = opencl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  if (status != CL_SUCCESS) return status;
  char *room = text_extend(binary, size);
  return room ? opencl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof room, &room, NULL) : CL_OUT_OF_HOST_MEMORY;
}

static bool driver_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  const RuntimeDevice *device = target;
  cl_int               status;
  cl_program           program = opencl.clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
  if (status == CL_SUCCESS) {
    status = opencl.clBuildProgram(program, 1, &device->handle, device->options, NULL, NULL);
    log_append(device, program, source, log);
    if (status == CL_SUCCESS) status = binary_append(program, binary);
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
    opencl.clReleaseKernel(kernel->handle);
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

static RuntimeKernel *kernel_create(RuntimeModule *module, const char *name, Fault *fault) {
  RuntimeKernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
  cl_int         status = CL_OUT_OF_HOST_MEMORY;
  if (kernel) kernel->handle = opencl.clCreateKernel(module->program, name, &status);
  if (!opencl_check(status, "find a kernel", fault) || !kernel) {
    free(kernel);
    return NULL;
  }
  memcpy(kernel->name, name, strlen(name) + 1);
  pthread_mutex_init(&kernel->lock, NULL);
  kernel->next           = module->kernels;
  return module->kernels = kernel;
}

bool opencl_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **result, KernelUsage *usage, Fault *fault) {
  RuntimeKernel *kernel = module->kernels;
  while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
  if (!kernel && !(kernel = kernel_create(module, name, fault))) return false;
  // NVIDIA's driver gives 256 as the limit of every kernel, also of one that was built for a larger block and runs with it.
  size_t limit = 0, required[3] = {0};
  opencl.clGetKernelWorkGroupInfo(kernel->handle, module->device->handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
  opencl.clGetKernelWorkGroupInfo(kernel->handle, module->device->handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                                  NULL);
  if (required[0] > limit && strstr(module->device->options, "SF_HAS_PTX")) limit = required[0];
  *usage  = (KernelUsage){.registers = -1, .spilled_bytes = -1, .max_block_threads = limit ? (int)limit : -1};
  *result = kernel;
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
