// Finds and runs programs, and keeps their files.
#include "backends/jit/program.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 1 << 30 };

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PROGRAM_PATH_SIZE]) {
  if (strchr(name, '/')) return snprintf(path, PROGRAM_PATH_SIZE, "%s", name) < PROGRAM_PATH_SIZE && is_program(path);
  const char *folders = secure_getenv("PATH");
  for (const char *at = folders ? folders : "/usr/bin:/bin"; *at; at += *at == ':') {
    const int length = (int)strcspn(at, ":");
    if (length && snprintf(path, PROGRAM_PATH_SIZE, "%.*s/%s", length, at, name) < PROGRAM_PATH_SIZE && is_program(path)) return true;
    at += length;
  }
  return false;
}

void program_identify(const char *path, Text *identity) {
  struct stat status = {0};
  stat(path, &status);
  text_printf(identity, "%s %lld %lld\n", path, (long long)status.st_size, (long long)status.st_mtime);
}

// Returns 0 or an errno.
static int child_start(const char *const *arguments, int output, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int                        error = posix_spawn_file_actions_init(&actions);
  if (error) return error;
  error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (!error) error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error) error = posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

bool program_run(const char *const *arguments, Text *log, Fault *fault) {
  int   ends[2];
  pid_t child;
  if (pipe2(ends, O_CLOEXEC) != 0) return fault_set(fault, "cannot run %s: %s", arguments[0], strerror(errno));
  const int error = child_start(arguments, ends[1], &child);
  close(ends[1]);
  if (!error) text_read(log, ends[0], MAX_OUTPUT_BYTES);
  close(ends[0]);
  if (error) return fault_set(fault, "cannot run %s: %s", arguments[0], strerror(error));

  // A client that ignores SIGCHLD leaves no status. Then the caller finds out from the missing output.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) return fault_set(fault, "%s was ended by signal %d", arguments[0], WTERMSIG(status));
  return WEXITSTATUS(status) == 0 || fault_set(fault, "%s failed with status %d", arguments[0], WEXITSTATUS(status));
}

bool workspace_create(Workspace *workspace, Fault *fault) {
  const char *parent = secure_getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  errno           = ENAMETOOLONG;
  const bool fits = snprintf(workspace->path, sizeof workspace->path, "%s/sumfact-XXXXXX", parent) < (int)sizeof workspace->path;
  if (fits && mkdtemp(workspace->path)) return true;
  fault_set(fault, "cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
  fault->may_pass = true;
  return false;
}

void workspace_remove(const Workspace *workspace) {
  DIR *folder = opendir(workspace->path);
  if (folder) {
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
  }
  rmdir(workspace->path);
}

const char *workspace_path(const Workspace *workspace, const char *name, char path[PROGRAM_PATH_SIZE]) {
  snprintf(path, PROGRAM_PATH_SIZE, "%s/%.60s", workspace->path, name);
  return path;
}

bool workspace_write(const Workspace *workspace, const char *name, const void *bytes, size_t length, Fault *fault) {
  char       path[PROGRAM_PATH_SIZE];
  FILE      *file       = fopen(workspace_path(workspace, name, path), "we");
  const bool is_written = file && fwrite(bytes, 1, length, file) == length;
  const bool is_closed  = file && fclose(file) == 0;
  if (is_written && is_closed) return true;
  fault_set(fault, "cannot write %s: %s", path, strerror(errno));
  fault->may_pass = true;
  return false;
}

bool workspace_read(const Workspace *workspace, const char *name, Text *content, Fault *fault) {
  char       path[PROGRAM_PATH_SIZE];
  const int  file = open(workspace_path(workspace, name, path), O_RDONLY | O_CLOEXEC);
  const bool is_read =
      (file >= 0 && text_read(content, file, MAX_OUTPUT_BYTES)) || fault_set(fault, "cannot read %s: %s", path, strerror(errno));
  if (file >= 0) close(file);
  return is_read;
}
