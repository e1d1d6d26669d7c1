// Runs a compiler behind the disk cache, and reports what it did.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/jit/cache.h"
#include "backends/jit/jit.h"

static bool is_debugging(void) { return getenv("CEED_DEBUG") || getenv("DEBUG") || getenv("DBG"); }

static void source_dump(const Compiler *compiler, Digest key, const char *flat) {
  const char *folder = secure_getenv("SUMFACT_DUMP_DIR");
  char        path[CACHE_PATH_SIZE];
  if (!folder || !*folder || snprintf(path, sizeof path, "%s/%.12s.%s", folder, key.hex, compiler->name) >= (int)sizeof path) return;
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

bool jit_build(const Compiler *compiler, const void *target, const char *flat, Text *binary, Text *log, Fault *fault) {
  return jit_build_digested(compiler, target, flat, digest_bytes(flat, strlen(flat)), binary, log, fault);
}

bool jit_build_digested(const Compiler *compiler, const void *target, const char *flat, Digest digest, Text *binary, Text *log,
                        Fault *fault) {
  Digest key;
  if (!key_compute(compiler, target, digest, &key, fault)) return false;
  source_dump(compiler, key, flat);
  const bool is_cached = cache_load(key, binary, log);
  if (!is_cached && !compiler->compile(target, flat, binary, log, fault)) {
    fault->may_pass |= !source_is_to_blame(log, fault);
    return false;
  }
  if (binary->has_failed || log->has_failed) return fault_no_memory(fault);

  Fault      refusal;
  const bool is_kept = is_cached || cache_store(key, binary, log, &refusal);
  if (is_debugging()) {
    printf("Module %.12s (%s): %s\n", key.hex, compiler->name, is_cached ? "loaded from the cache" : "compiled");
    if (!is_kept) printf("Module %.12s is not kept on disk: %s\n", key.hex, refusal.text);
  }
  return true;
}
