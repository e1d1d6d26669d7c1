// Resource strings: the names that exist, and what a string asks for. Nothing here touches a device or a Ceed.
#pragma once

#include "interface/backend.h"

typedef enum { ENGINE_REF, ENGINE_CPU, ENGINE_GPU } Engine;

typedef struct {
  const char *name;
  CeedInt     priority;  // lower wins
  Engine      engine;
  Policy      policy;  // without the options
} Resource;

extern const Resource resources[];
extern const size_t   num_resources;

enum { RESOURCE_MAX_THREADS = 4096 };

typedef struct {
  bool            wants_help;
  bool            wants_any_gpu;  // /gpu and /auto
  const Resource *resource;       // with `wants_any_gpu`, what to run if there is none: NULL for /gpu
  int             device_id;      // -1 if not given
  int             num_threads;    // 1 if not given, 0 for all
  bool            names_threads;
} ResourceRequest;

// Parses `[help:]stem[:key=value...]`. If the text is at fault, the result is false and `message` says why; `wants_help` is set even then.
bool resource_parse(const char *text, ResourceRequest *request, char message[REASON_SIZE]);
// Parses the value of the option `threads`, and returns whether it is valid.
bool resource_parse_threads(const char *value, size_t length, int *num_threads);
// The best of the names that start with these whole words, or NULL.
const Resource *resource_find(const char *stem, size_t length);
