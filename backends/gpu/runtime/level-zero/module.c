// Level Zero's modules and kernels. Source becomes SPIR-V and then native code, and the disk cache keeps both.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/runtime/level-zero/level-zero.h"

struct RuntimeModule {
  ze_module_handle_t handle;  // NULL around a client's kernel
  RuntimeKernel     *kernels;
  pthread_mutex_t    lock;  // of the list, and of each kernel's arguments
  atomic_int         num_holders;
};

static void log_append(ze_module_build_log_handle_t handle, Text *log) {
  size_t bytes = 0;
  char  *text  = ze.zeModuleBuildLogGetString(handle, &bytes, NULL) == ZE_RESULT_SUCCESS ? calloc(bytes + 1, 1) : NULL;
  if (text && ze.zeModuleBuildLogGetString(handle, &bytes, text) == ZE_RESULT_SUCCESS) text_append(log, text, strlen(text));
  free(text);
}

static bool module_create(const RuntimeDevice *device, ze_module_format_t format, const void *code, size_t bytes,
                          ze_module_handle_t *module, Text *log, Fault *fault) {
  const ze_module_desc_t description = {.stype        = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                        .format       = format,
                                        .inputSize    = bytes,
                                        .pInputModule = code,
                                        .pBuildFlags  = device->build_flags};

  ze_module_build_log_handle_t build_log = NULL;
  const bool                   is_ok = ZE_CALL(fault, zeModuleCreate, device->context, device->handle, &description, module, &build_log);
  if (build_log) {
    log_append(build_log, log);
    ze.zeModuleBuildLogDestroy(build_log);
  }
  return is_ok;
}

static bool binary_append(ze_module_handle_t module, Text *binary, Fault *fault) {
  size_t bytes = 0;
  if (!ZE_CALL(fault, zeModuleGetNativeBinary, module, &bytes, NULL)) return false;
  char *room = text_extend(binary, bytes);
  return room ? ZE_CALL(fault, zeModuleGetNativeBinary, module, &bytes, (uint8_t *)room) : fault_no_memory(fault);
}

static bool native_identify(const void *target, Text *identity, Fault *fault) {
  const RuntimeDevice *device = target;
  text_printf(identity, "%s %s\n", device->identity, device->build_flags);
  return spirv_compiler.identify(&device->target, identity, fault);
}

static bool native_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  const RuntimeDevice *device = target;
  Text                 spirv  = {0};
  ze_module_handle_t   module;
  const bool           is_built = jit_build(&spirv_compiler, &device->target, source, &spirv, log, fault) &&
                        module_create(device, ZE_MODULE_FORMAT_IL_SPIRV, spirv.data, spirv.length, &module, log, fault);
  const bool is_ok = is_built && binary_append(module, binary, fault);
  if (is_built) ze.zeModuleDestroy(module);
  text_release(&spirv);
  return is_ok;
}

const Compiler *level_zero_compiler(RuntimeDevice *device, const void **target) {
  static const Compiler compiler = {.name = "level-zero", .identify = native_identify, .compile = native_compile};
  *target                        = device;
  return &compiler;
}

// Returns NULL if memory ran out.
static RuntimeModule *module_wrap(ze_module_handle_t handle) {
  RuntimeModule *module = calloc(1, sizeof *module);
  if (!module) return NULL;
  module->handle = handle;
  pthread_mutex_init(&module->lock, NULL);
  atomic_init(&module->num_holders, 1);
  return module;
}

bool level_zero_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault) {
  ze_module_handle_t handle;
  Text               log = {0};
  Fault              cause;
  const bool         is_ok = module_create(device, ZE_MODULE_FORMAT_NATIVE, binary, bytes, &handle, &log, &cause) ||
                     fault_set(fault, "%s\n%s", cause.text, text_string(&log));
  text_release(&log);
  if (!is_ok) return false;
  if ((*module = module_wrap(handle))) return true;
  ze.zeModuleDestroy(handle);
  return fault_no_memory(fault);
}

void level_zero_hold_module(RuntimeModule *module) { module->num_holders++; }

void level_zero_unload_module(RuntimeModule *module) {
  if (--module->num_holders) return;
  for (RuntimeKernel *kernel = module->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    if (module->handle) ze.zeKernelDestroy(kernel->handle);
    free(kernel);
  }
  if (module->handle) ze.zeModuleDestroy(module->handle);
  pthread_mutex_destroy(&module->lock);
  free(module);
}

// Fills in `properties`. Returns NULL on failure.
static RuntimeKernel *kernel_add(RuntimeModule *module, ze_kernel_handle_t handle, const char *name, ze_kernel_properties_t *properties,
                                 Fault *fault) {
  *properties = (ze_kernel_properties_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  if (!ZE_CALL(fault, zeKernelGetProperties, handle, properties)) return NULL;
  const size_t   name_size = strlen(name) + 1;
  RuntimeKernel *kernel    = calloc(1, sizeof *kernel + name_size);
  if (!kernel) {
    fault_no_memory(fault);
    return NULL;
  }
  const int max_threads = (int)(properties->maxSubgroupSize * properties->maxNumSubgroups);
  memcpy(kernel->name, name, name_size);
  kernel->usage =
      (KernelUsage){.registers = -1, .spilled_bytes = (int)properties->spillMemSize, .max_block_threads = max_threads ? max_threads : -1};
  kernel->handle         = handle;
  kernel->module         = module;
  kernel->next           = module->kernels;
  return module->kernels = kernel;
}

// Returns NULL on failure.
static RuntimeKernel *kernel_create(RuntimeModule *module, const char *name, Fault *fault) {
  const ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
  ze_kernel_handle_t     handle;
  ze_kernel_properties_t properties;
  if (!ZE_CALL(fault, zeKernelCreate, module->handle, &description, &handle)) return NULL;
  RuntimeKernel *kernel = kernel_add(module, handle, name, &properties, fault);
  if (!kernel) ze.zeKernelDestroy(handle);
  return kernel;
}

bool level_zero_adopt_kernel(RuntimeDevice *device, void *handle, Launch *launch, RuntimeModule **result, RuntimeKernel **kernel,
                             Fault *fault) {
  (void)device;
  ze_kernel_properties_t properties;
  RuntimeModule         *module = module_wrap(NULL);
  if (!module) return fault_no_memory(fault);
  *kernel          = kernel_add(module, handle, "", &properties, fault);
  const bool is_ok = *kernel && launch_fit(launch, (int)properties.numKernelArgs, (int)properties.requiredGroupSizeX,
                                           (*kernel)->usage.max_block_threads, fault);
  if (is_ok)
    *result = module;
  else
    level_zero_unload_module(module);
  return is_ok;
}

bool level_zero_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault) {
  pthread_mutex_lock(&module->lock);
  RuntimeKernel *found = module->kernels;
  while (found && strcmp(found->name, name) != 0) found = found->next;
  if (!found) found = kernel_create(module, name, fault);
  pthread_mutex_unlock(&module->lock);
  if (!found) return false;
  *kernel = found;
  *usage  = found->usage;
  return true;
}

bool level_zero_append_kernel(ze_command_list_handle_t list, RuntimeKernel *kernel, const Launch *launch, Fault *fault) {
  if (launch->num_blocks > UINT32_MAX) return fault_set(fault, "a grid of %zu groups is more than Level Zero takes", launch->num_blocks);
  const ze_group_count_t groups = {(uint32_t)launch->num_blocks, 1, 1};
  pthread_mutex_lock(&kernel->module->lock);
  bool is_ok = ZE_CALL(fault, zeKernelSetGroupSize, kernel->handle, (uint32_t)launch->block_threads, 1, 1);
  for (int i = 0; is_ok && i < launch->num_arguments; i++) {
    const KernelArgument *argument = &launch->arguments[i];
    const bool            is_null  = argument->is_pointer && !*(void *const *)argument->value;
    is_ok = ZE_CALL(fault, zeKernelSetArgumentValue, kernel->handle, (uint32_t)i, argument->size, is_null ? NULL : argument->value);
  }
  is_ok = is_ok && ZE_CALL(fault, zeCommandListAppendLaunchKernel, list, kernel->handle, &groups, NULL, 0, NULL);
  pthread_mutex_unlock(&kernel->module->lock);
  return is_ok;
}
