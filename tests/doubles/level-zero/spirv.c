// The few instructions of SPIR-V that describe a kernel's arguments and group size, and those that a GPU would refuse or get wrong.
#include "tests/doubles/level-zero/spirv.h"

#include <string.h>

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, MODE_LOCAL_SIZE = 17, CAPABILITY_FLOAT64 = 10, SCOPE_DEVICE = 1 };
enum {
  OP_ENTRY_POINT        = 15,
  OP_EXECUTION_MODE     = 16,
  OP_CAPABILITY         = 17,
  OP_TYPE_INT           = 21,
  OP_TYPE_FLOAT         = 22,
  OP_TYPE_POINTER       = 32,
  OP_CONSTANT           = 43,
  OP_FUNCTION           = 54,
  OP_FUNCTION_PARAMETER = 55,
  OP_ATOMIC_EXCHANGE    = 229,  // the first and the last that read and write
  OP_ATOMIC_XOR         = 242,
};

static uint32_t        opcode(const uint32_t *at) { return *at & 0xffff; }
static const uint32_t *instruction_next(const uint32_t *at) {
  simulator_require(*at >> 16, "a SPIR-V instruction has no length");
  return at + (*at >> 16);
}

bool spirv_is_module(const void *bytes, size_t length) {
  return length > HEADER_WORDS * sizeof(uint32_t) && length % sizeof(uint32_t) == 0 &&
         memcmp(bytes, &(uint32_t){MAGIC}, sizeof(uint32_t)) == 0;
}

static Parameter parameter_read(const uint32_t *at, const uint32_t *end, uint32_t type) {
  for (; at < end; at = instruction_next(at)) {
    if (opcode(at) == OP_TYPE_POINTER && at[1] == type) return (Parameter){sizeof(void *), true};
    if ((opcode(at) == OP_TYPE_INT || opcode(at) == OP_TYPE_FLOAT) && at[1] == type) return (Parameter){(int)at[2] / 8, false};
  }
  simulator_require(false, "a kernel's parameter is neither a number nor a pointer");
  return (Parameter){0};
}

bool spirv_read_signature(const uint32_t *words, size_t count, const char *name, Signature *signature) {
  const uint32_t *const begin = words + HEADER_WORDS, *const end = words + count;
  uint32_t kernel = 0, function = 0;
  for (const uint32_t *at = begin; at < end; at = instruction_next(at)) {
    if (opcode(at) == OP_ENTRY_POINT && strcmp((const char *)&at[3], name) == 0) kernel = at[2];
    if (opcode(at) == OP_EXECUTION_MODE && at[1] == kernel && at[2] == MODE_LOCAL_SIZE) signature->required_threads = at[3];
    if (opcode(at) == OP_FUNCTION) function = at[2];
    if (opcode(at) == OP_FUNCTION_PARAMETER && function == kernel) {
      simulator_require(signature->num_parameters < SIMULATOR_MAX_ARGUMENTS, "%s has too many parameters", name);
      signature->parameters[signature->num_parameters++] = parameter_read(begin, end, at[1]);
    }
  }
  return kernel;
}

static uint32_t constant_read(const uint32_t *at, const uint32_t *end, uint32_t id) {
  while (at < end && !(opcode(at) == OP_CONSTANT && at[2] == id)) at = instruction_next(at);
  simulator_require(at < end, "the scope of an atomic instruction is no constant");
  return at[3];
}

const char *spirv_find_fault(const uint32_t *words, size_t count, bool has_fp64) {
  const uint32_t *const begin = words + HEADER_WORDS, *const end = words + count;
  for (const uint32_t *at = begin; at < end; at = instruction_next(at)) {
    if (opcode(at) == OP_CAPABILITY && at[1] == CAPABILITY_FLOAT64 && !has_fp64) return "double is not supported on this device";
    const bool is_atomic = opcode(at) >= OP_ATOMIC_EXCHANGE && opcode(at) <= OP_ATOMIC_XOR;
    if (is_atomic && constant_read(begin, end, at[4]) > SCOPE_DEVICE) return "an atomic instruction has less than the device's scope";
  }
  return NULL;
}
