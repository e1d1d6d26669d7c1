// Small parts of a composite that have the same kernel go in one launch, since a launch takes longer than their work.
//
// The merged kernel is theirs with other parameters: those of several parts, of which each block picks its own.
#pragma once

#include "backends/gpu/fused/build.h"

// What a route keeps for that. It stays zeroed in one that cannot be merged.
typedef struct {
  Text           library, kernels;  // of its own kernel, until the merged one has been tried
  int            capacity;          // the parts that one launch takes
  GpuModule     *module;
  RuntimeKernel *function;
} Merging;

// Takes over the kernel's text, if a launch of so many blocks is worth merging and can be.
void merging_prepare(Kernel *kernel, size_t num_blocks, Merging *merging);
void merging_release(Ceed ceed, Merging *merging);
