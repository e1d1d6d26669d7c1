// The kernel cache on disk: a file for each key, with a checksum, published by rename and evicted by age.
#include "backends/jit/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".sumfact"

enum { DEFAULT_LIMIT_MB = 1024, MAX_ENTRY_BYTES = 1 << 28, NAME_SIZE = 128, KEY_LENGTH = sizeof(Digest) - 1 };

// An entry is a checksum of the key and of all that follows, the length of the binary, the binary, and the log.
void cache_entry_encode(Digest key, const Text *binary, const Text *log, Text *entry) {
  const uint64_t binary_length = binary->length;
  text_extend(entry, KEY_LENGTH);
  text_append(entry, &binary_length, sizeof binary_length);
  text_append(entry, binary->data, binary->length);
  text_append(entry, log->data, log->length);
  if (entry->has_failed) return;
  const Digest checksum = digest_pair(key, digest_bytes(entry->data + KEY_LENGTH, entry->length - KEY_LENGTH));
  memcpy(entry->data, checksum.hex, KEY_LENGTH);
}

bool cache_entry_decode(Digest key, const char *entry, size_t length, Text *binary, Text *log) {
  uint64_t     binary_length;
  const size_t header = KEY_LENGTH + sizeof binary_length;
  if (length < header) return false;
  memcpy(&binary_length, entry + KEY_LENGTH, sizeof binary_length);
  const Digest checksum = digest_pair(key, digest_bytes(entry + KEY_LENGTH, length - KEY_LENGTH));
  if (binary_length > length - header || memcmp(checksum.hex, entry, KEY_LENGTH) != 0) return false;
  text_append(binary, entry + header, binary_length);
  text_append(log, entry + header + binary_length, length - header - binary_length);
  return true;
}

static uint64_t limit_get(void) {
  const char  *setting   = getenv("SUMFACT_CACHE_MB");
  char        *end       = NULL;
  const double megabytes = setting ? strtod(setting, &end) : 0;
  const bool   is_valid  = setting && end != setting && !*end && megabytes >= 0 && megabytes < 1e12;
  return (uint64_t)((is_valid ? megabytes : DEFAULT_LIMIT_MB) * (1 << 20));
}

static bool folder_name(char path[CACHE_PATH_SIZE], Fault *fault) {
  static const char *const places[][2] = {
      {"SUMFACT_CACHE_DIR", ""}, {"CEED_CACHE_BASE_DIR", "/sumfact"}, {"XDG_CACHE_HOME", "/sumfact"}, {"HOME", "/.cache/sumfact"}};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *base = secure_getenv(places[i][0]);
    if (!base || !*base) continue;
    if (snprintf(path, CACHE_PATH_SIZE, "%s%s", base, places[i][1]) < CACHE_PATH_SIZE) return true;
    return fault_set(fault, "%s is longer than %d bytes", places[i][0], CACHE_PATH_SIZE - 1);
  }
  return fault_set(fault, "none of SUMFACT_CACHE_DIR, CEED_CACHE_BASE_DIR, XDG_CACHE_HOME and HOME is set");
}

static void folder_create(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  mkdir(path, 0700);
}

static bool is_private(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

// All access goes through the descriptor that was checked, so the folder cannot be swapped afterwards.
// A folder that does not exist and need not is no fault, and gives -1.
static bool folder_open(bool must_exist, int *folder, Fault *fault) {
  char path[CACHE_PATH_SIZE];
  if (!folder_name(path, fault)) return false;
  if (must_exist) folder_create(path);
  *folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (*folder < 0) return (errno == ENOENT && !must_exist) || fault_set(fault, "cannot open the folder %s: %s", path, strerror(errno));
  if (is_private(*folder)) return true;
  close(*folder);
  return fault_set(fault, "other users can write to the folder %s", path);
}

typedef struct {
  char     name[NAME_SIZE];
  uint64_t bytes;
  double   last_use;
} CacheFile;

// Lists entries, and the drafts that killed writers left, as an array of CacheFile.
static bool folder_list(int folder, Text *files, Fault *fault) {
  const int descriptor = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR      *listing    = descriptor < 0 ? NULL : fdopendir(descriptor);
  if (!listing) {
    fault_set(fault, "cannot list the cache: %s", strerror(errno));
    if (descriptor >= 0) close(descriptor);
    return false;
  }
  for (const struct dirent *item; (item = readdir(listing));) {
    const char *name = item->d_name;
    struct stat status;
    if (strspn(name, "0123456789abcdef") != KEY_LENGTH || strncmp(name + KEY_LENGTH, ENTRY_SUFFIX, strlen(ENTRY_SUFFIX)) != 0) continue;
    if (strlen(name) >= NAME_SIZE || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    CacheFile file = {.bytes = (uint64_t)status.st_size, .last_use = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
    memcpy(file.name, name, strlen(name));
    text_append(files, &file, sizeof file);
  }
  closedir(listing);
  return !files->has_failed || fault_set(fault, "out of memory while listing the cache");
}

static int file_compare_newest_first(const void *left, const void *right) {
  const double a = ((const CacheFile *)left)->last_use, b = ((const CacheFile *)right)->last_use;
  return (a < b) - (a > b);
}

// Keeps the most recently used files that fit in fewer than `limit` bytes, and counts them.
static bool folder_trim(int folder, uint64_t limit, CacheStatus *kept, Fault *fault) {
  Text         list  = {0};
  bool         is_ok = folder_list(folder, &list, fault);
  CacheFile   *files = (CacheFile *)list.data;
  const size_t count = list.length / sizeof *files;
  if (count) qsort(files, count, sizeof *files, file_compare_newest_first);
  for (size_t i = 0; i < count; i++) {
    if (kept->bytes + files[i].bytes < limit) {
      kept->num_entries++;
      kept->bytes += files[i].bytes;
    } else if (unlinkat(folder, files[i].name, 0) != 0 && errno != ENOENT) {
      is_ok = fault_set(fault, "cannot remove %s from the cache: %s", files[i].name, strerror(errno));
    }
  }
  text_release(&list);
  return is_ok;
}

static bool cache_trim(uint64_t limit, CacheStatus *kept, Fault *fault) {
  int folder = -1;
  if (!folder_open(false, &folder, fault)) return false;
  if (folder < 0) return true;
  const bool is_ok = folder_trim(folder, limit, kept, fault);
  close(folder);
  return is_ok;
}

bool cache_get_status(CacheStatus *status, Fault *fault) {
  *status = (CacheStatus){.limit_bytes = limit_get()};
  return folder_name(status->folder, fault) && cache_trim(UINT64_MAX, status, fault);
}

bool cache_clear(Fault *fault) { return cache_trim(0, &(CacheStatus){0}, fault); }

bool cache_load(Digest key, Text *binary, Text *log) {
  int  folder = -1;
  char name[NAME_SIZE];
  if (!limit_get() || !folder_open(false, &folder, &(Fault){0}) || folder < 0) return false;
  snprintf(name, sizeof name, "%s" ENTRY_SUFFIX, key.hex);
  const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  close(folder);
  if (file < 0) return false;
  Text       entry = {0};
  const bool is_hit =
      is_private(file) && text_read(&entry, file, MAX_ENTRY_BYTES) && cache_entry_decode(key, entry.data, entry.length, binary, log);
  if (is_hit) futimens(file, NULL);
  text_release(&entry);
  close(file);
  return is_hit;
}

static bool file_write(int file, const Text *content) {
  for (size_t at = 0; at < content->length;) {
    const ssize_t count = write(file, content->data + at, content->length - at);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) at += (size_t)count;
  }
  return true;
}

// No fsync: an entry that a crash leaves incomplete fails its checksum.
static bool entry_publish(int folder, Digest key, const Text *entry, Fault *fault) {
  static atomic_uint num_drafts;
  char               name[NAME_SIZE], draft[NAME_SIZE];
  struct timespec    now;
  timespec_get(&now, TIME_UTC);
  snprintf(name, sizeof name, "%s" ENTRY_SUFFIX, key.hex);
  snprintf(draft, sizeof draft, "%s" ENTRY_SUFFIX ".%d.%u.%ld", key.hex, (int)getpid(), num_drafts++, now.tv_nsec);
  const int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return fault_set(fault, "cannot write to the cache: %s", strerror(errno));
  const bool is_written = file_write(file, entry);
  if (close(file) == 0 && is_written && renameat(folder, draft, folder, name) == 0) return true;
  fault_set(fault, "cannot write to the cache: %s", strerror(errno));
  unlinkat(folder, draft, 0);
  return false;
}

bool cache_store(Digest key, const Text *binary, const Text *log, Fault *fault) {
  int            folder = -1;
  const uint64_t limit  = limit_get();
  if (!limit) return fault_set(fault, "SUMFACT_CACHE_MB is 0");
  if (!folder_open(true, &folder, fault)) return false;
  Text entry = {0};
  cache_entry_encode(key, binary, log, &entry);
  const bool is_ok = entry.has_failed ? fault_no_memory(fault) : entry_publish(folder, key, &entry, fault);
  folder_trim(folder, limit, &(CacheStatus){0}, &(Fault){0});
  text_release(&entry);
  close(folder);
  return is_ok;
}
