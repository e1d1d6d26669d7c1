// What the HIP double and a module that it has compiled know of each other. Valid as C and as C++.
#pragma once

typedef struct {
  unsigned x, y, z;
} Index;

// A module exports one of these as `hip_grid`, and the double fills it in.
typedef struct {
  Index thread, block, num_threads, num_blocks;
  void (*barrier)(void);
  char *shared_begin, *shared_end;  // filled in by the module
} Grid;

// A module exports one of these for each kernel, as NAME_entry.
typedef struct {
  void (*call)(const void *arguments);  // whole words of 8 bytes for each
  int        max_threads;
  int        num_parameters;
  const int *sizes;  // negative for a pointer
} KernelEntry;
