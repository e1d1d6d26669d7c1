// Reads a kernel's signature from a SPIR-V module.
#pragma once

#include "tests/doubles/simulator.h"

typedef struct {
  uint32_t  required_threads;  // 0 if any number will do
  int       num_parameters;
  Parameter parameters[SIMULATOR_MAX_ARGUMENTS];
} Signature;

bool spirv_is_module(const void *bytes, size_t length);
// Returns false if the module has no such kernel.
bool spirv_read_signature(const uint32_t *words, size_t count, const char *name, Signature *signature);
// What is wrong with the module, or NULL.
const char *spirv_find_fault(const uint32_t *words, size_t count, bool has_fp64);
