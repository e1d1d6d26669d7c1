// Runs a compiler behind the disk cache, and reports what it did.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/jit/cache.h"
#include "backends/jit/jit.h"

static bool is_debugging(void) { return getenv("CEED_DEBUG") || getenv("DEBUG") || getenv("DBG"); }

static void source_dump(const char *folder, const Compiler *compiler, Digest key, const char *flat) {
  char path[CACHE_PATH_SIZE];
  if (snprintf(path, sizeof path, "%s/%.12s.%s", folder, key.hex, compiler->name) >= (int)sizeof path) return;
  mkdir(folder, 0777);
  FILE *file = fopen(path, "we");
  if (!file) {
    fprintf(stderr, "Sumfact: cannot write %s, as SUMFACT_DUMP_DIR asks: %m\n", path);
    return;
  }
  fputs(flat, file);
  fclose(file);
}

static bool key_compute(const Compiler *compiler, const void *target, Digest source, Digest *key, Fault *fault) {
  Text identity = {0};
  text_printf(&identity, "%s\n", compiler->name);
  const bool is_ok = compiler->identify(target, &identity, fault) && (!identity.has_failed || fault_no_memory(fault));
  *key             = digest_pair(digest_bytes(identity.data, identity.length), source);
  text_release(&identity);
  return is_ok;
}

// A compiler has one status for every failure, so its words decide. One that found no error has not judged the source.
static bool source_is_to_blame(const Text *log, const Fault *fault) {
  const char *diagnostics = text_string(log);
  return strstr(diagnostics, "error") && !message_blames_machine(diagnostics) && !message_blames_machine(fault->text);
}

static bool text_copy(const void *data, Text *flat, Fault *fault) {
  text_append(flat, data, strlen(data));
  return !flat->has_failed || fault_no_memory(fault);
}

bool jit_build(const Compiler *compiler, const void *target, const char *flat, Text *binary, Text *log, Fault *fault) {
  return jit_build_lazily(compiler, target, &(LazySource){digest_bytes(flat, strlen(flat)), text_copy, flat}, binary, log, fault);
}

bool jit_build_lazily(const Compiler *compiler, const void *target, const LazySource *source, Text *binary, Text *log, Fault *fault) {
  const char *dump_folder = secure_getenv("SUMFACT_DUMP_DIR");
  const bool  dumps       = dump_folder && *dump_folder;
  Digest      key;
  Text        flat = {0};
  if (!key_compute(compiler, target, source->digest, &key, fault)) return false;
  const bool is_cached = cache_load(key, binary, log);
  bool       is_ok     = (is_cached && !dumps) || source->write(source->data, &flat, fault);
  if (is_ok && dumps) source_dump(dump_folder, compiler, key, text_string(&flat));
  if (is_ok && !is_cached) {
    is_ok = compiler->compile(target, text_string(&flat), binary, log, fault);
    if (!is_ok) fault->may_pass |= !source_is_to_blame(log, fault);
  }
  text_release(&flat);
  if (!is_ok) return false;
  if (binary->has_failed || log->has_failed) return fault_no_memory(fault);

  Fault      refusal;
  const bool is_kept = is_cached || cache_store(key, binary, log, &refusal);
  if (is_debugging()) {
    printf("Module %.12s (%s): %s\n", key.hex, compiler->name, is_cached ? "loaded from the cache" : "compiled");
    if (!is_kept) printf("Module %.12s is not kept on disk: %s\n", key.hex, refusal.text);
  }
  return true;
}
