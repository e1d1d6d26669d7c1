// Runs a compiler that is a program, on files in a private folder. No shell sees the arguments.
#pragma once

#include "backends/jit/fault.h"
#include "backends/jit/text.h"

enum { PROGRAM_PATH_SIZE = 4096 };

// Looks for `name` as exec would. `path` is unspecified if there is no such program.
bool program_find(const char *name, char path[PROGRAM_PATH_SIZE]);
// Appends what tells one version of the program from another, without running it.
void program_identify(const char *path, Text *identity);
// Runs `arguments`, which end with NULL, and appends its output and diagnostics to `log`. An exit status other than 0 is a fault.
bool program_run(const char *const *arguments, Text *log, Fault *fault);

// A temporary folder that only this user can enter.
typedef struct {
  char path[PROGRAM_PATH_SIZE - 64];
} Workspace;

bool workspace_create(Workspace *workspace, Fault *fault);
// Removes the folder and the files in it.
void workspace_remove(const Workspace *workspace);
// Fills in and returns `path`. A name has fewer than 60 bytes.
const char *workspace_path(const Workspace *workspace, const char *name, char path[PROGRAM_PATH_SIZE]);
bool        workspace_write(const Workspace *workspace, const char *name, const void *bytes, size_t length, Fault *fault);
bool        workspace_read(const Workspace *workspace, const char *name, Text *content, Fault *fault);
