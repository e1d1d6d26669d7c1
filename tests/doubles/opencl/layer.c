// A layer for the OpenCL loader, which takes it from OPENCL_LAYERS. It makes PoCL's CPU pass for the device that SIMULATOR_DEVICES names:
// `a` is an accelerator, as Intel's FPGA emulator is, `f` lacks FP64, and `t` has a part for each compute unit.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *below;

static bool device_is(const char *kind) {
  const char *devices = getenv("SIMULATOR_DEVICES");
  return devices && strcmp(devices, kind) == 0;
}

static bool is_part(cl_device_id device) {
  cl_device_id parent = NULL;
  below->clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
  return parent;
}

static cl_int device_describe(cl_device_id device, cl_device_info which, size_t room, void *value, size_t *bytes) {
  const cl_int status = below->clGetDeviceInfo(device, which, room, value, bytes);
  if (status != CL_SUCCESS || !value) return status;
  if (which == CL_DEVICE_TYPE && device_is("a")) *(cl_device_type *)value = CL_DEVICE_TYPE_ACCELERATOR;
  if (which == CL_DEVICE_DOUBLE_FP_CONFIG && device_is("f")) *(cl_device_fp_config *)value = 0;
  if (which == CL_DEVICE_PARTITION_AFFINITY_DOMAIN && device_is("t") && !is_part(device)) {
    *(cl_device_affinity_domain *)value = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  }
  if (which == CL_DEVICE_NAME && is_part(device)) memcpy(value, "part", sizeof "part");
  return status;
}

static cl_int device_split(cl_device_id device, const cl_device_partition_property *way, cl_uint room, cl_device_id *parts,
                           cl_uint *count) {
  static const cl_device_partition_property by_units[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  return below->clCreateSubDevices(device, *way == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ? by_units : way, room, parts, count);
}

static cl_int program_build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            void (*notify)(cl_program, void *), void *data) {
  if (device_is("f") && !strstr(options, "-cl-single-precision-constant")) return CL_BUILD_PROGRAM_FAILURE;
  return below->clBuildProgram(program, count, devices, options, notify, data);
}

cl_int clGetLayerInfo(cl_layer_info which, size_t room, void *value, size_t *bytes) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (which != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &version, sizeof version);
  if (bytes) *bytes = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target, cl_uint *num_given, const cl_icd_dispatch **layer) {
  static const cl_icd_dispatch entries = {
      .clGetDeviceInfo = device_describe, .clCreateSubDevices = device_split, .clBuildProgram = program_build};
  if (num_entries < sizeof entries / sizeof(void *)) return CL_INVALID_VALUE;
  below      = target;
  *layer     = &entries;
  *num_given = sizeof entries / sizeof(void *);
  return CL_SUCCESS;
}
