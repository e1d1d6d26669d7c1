// A context's life, its data and its locks.
#include "interface/qfunction/context.h"

#include <stdlib.h>
#include <string.h>

static bool context_has_writer(CeedQFunctionContext ctx) { return ctx->state % 2; }

static bool context_is_valid(CeedQFunctionContext ctx) { return ctx->is_set && mirror_is_valid(&ctx->data); }

// Puts into `host` what a device wrote since `shadow` was taken, except where the client wrote too. The fields' bounds are unknown: eight
// bytes count as one value, unless the two parties changed different halves of them.
static void block_merge(unsigned char *host, const unsigned char *shadow, const unsigned char *device, size_t bytes) {
  enum { HALF = 4, WORD = 8 };

  for (size_t word = 0; word < bytes; word += WORD) {
    const size_t end       = word + WORD < bytes ? word + WORD : bytes;
    unsigned     by_client = 0, by_device = 0;

    for (size_t i = word; i < end; i++) {
      by_client |= (unsigned)(host[i] != shadow[i]) << (i - word) / HALF;
      by_device |= (unsigned)(device[i] != shadow[i]) << (i - word) / HALF;
    }
    for (size_t i = word; i < end && !(by_client & by_device); i++) {
      if (device[i] != shadow[i]) host[i] = device[i];
    }
  }
}

// Clients change a borrowed host block with no call to say so. If that has happened, the host side becomes the only current one.
static int context_notice_changes(CeedQFunctionContext ctx) {
  MirrorSide  *host = &ctx->data.sides[CEED_MEM_HOST], *device = &ctx->data.sides[CEED_MEM_DEVICE];
  const size_t bytes = ctx->data.bytes;

  if (!ctx->is_shadowed || !device->is_current || !memcmp(host->borrowed, ctx->shadow, bytes)) return CEED_ERROR_SUCCESS;
  if (!host->is_current) {
    unsigned char *written = ctx->shadow + bytes;

    CeedCall(memory_copy(ctx->object.ceed, written, CEED_MEM_HOST, mirror_storage(&ctx->data, CEED_MEM_DEVICE), CEED_MEM_DEVICE, bytes));
    block_merge(host->borrowed, ctx->shadow, written, bytes);
  }
  host->is_current   = true;
  device->is_current = false;
  return CEED_ERROR_SUCCESS;
}

static int context_get(CeedQFunctionContext ctx, CeedMemType type, Access access, void *data) {
  const MirrorSide *host = &ctx->data.sides[CEED_MEM_HOST], *device = &ctx->data.sides[CEED_MEM_DEVICE];

  CeedCall(context_notice_changes(ctx));
  const bool was_current = type == CEED_MEM_HOST ? host->is_current : device->is_current;

  CeedCall(mirror_get(ctx->object.ceed, &ctx->data, type, access, data));
  // A client may state a size that is too small, even zero, and the host function must still get its block.
  if (!ctx->data.bytes && type == CEED_MEM_HOST) memcpy(data, &host->borrowed, sizeof host->borrowed);
  if (ctx->shadow && host->borrowed && !was_current) {
    memcpy(ctx->shadow, host->borrowed, ctx->data.bytes);
    ctx->is_shadowed = true;
  }
  return CEED_ERROR_SUCCESS;
}

static int context_call_destroy(CeedQFunctionContext ctx) {
  void *data;

  if (!ctx->destroy || !context_is_valid(ctx) || ctx->is_taken) return CEED_ERROR_SUCCESS;
  CeedCall(context_get(ctx, ctx->destroy_type, ACCESS_READ, &data));
  const int result = ctx->destroy(data);

  CeedCheck(!result, ctx->object.ceed, CEED_ERROR_BACKEND, "The context's destroy callback returned %d", result);
  return CEED_ERROR_SUCCESS;
}

static int context_view(CeedObject object, FILE *stream) { return CeedQFunctionContextView((CeedQFunctionContext)object, stream); }

static int context_check_unused(CeedObject object) {
  CeedCheck(!context_has_writer((CeedQFunctionContext)object), object->ceed, CEED_ERROR_MINOR,
            "Cannot destroy CeedQFunctionContext, the access lock is in use");
  return CEED_ERROR_SUCCESS;
}

static void context_release(CeedObject object) {
  CeedQFunctionContext ctx = (CeedQFunctionContext)object;

  context_call_destroy(ctx);
  mirror_release(object->ceed, &ctx->data);
  free(ctx->shadow);
  labels_release(&ctx->labels);
}

static const ObjectKind context_kind = {
    .name = "CeedQFunctionContext", .view = context_view, .check_unused = context_check_unused, .release = context_release};

int CeedQFunctionContextCreate(Ceed ceed, CeedQFunctionContext *ctx) {
  REQUIRE(ceed, ctx);
  return object_create(ceed, &context_kind, sizeof **ctx, ctx);
}

int CeedQFunctionContextDestroy(CeedQFunctionContext *ctx) { return object_destroy(ctx); }

int CeedQFunctionContextReference(CeedQFunctionContext ctx) {
  REQUIRE(ctx);
  object_reference(ctx);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextReferenceCopy(CeedQFunctionContext ctx, CeedQFunctionContext *ctx_copy) {
  return object_reference_copy(ctx, ctx_copy);
}

int CeedQFunctionContextGetCeed(CeedQFunctionContext ctx, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)ctx, ceed); }

Ceed CeedQFunctionContextReturnCeed(CeedQFunctionContext ctx) { return object_ceed(ctx); }

int CeedQFunctionContextGetContextSize(CeedQFunctionContext ctx, size_t *ctx_size) {
  REQUIRE(ctx, ctx_size);
  *ctx_size = ctx->data.bytes;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextGetState(CeedQFunctionContext ctx, uint64_t *state) {
  REQUIRE(ctx, state);
  *state = ctx->state;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextHasValidData(CeedQFunctionContext ctx, bool *has_valid_data) {
  REQUIRE(ctx, has_valid_data);
  *has_valid_data = context_is_valid(ctx);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextHasBorrowedDataOfType(CeedQFunctionContext ctx, CeedMemType mem, bool *has_borrowed_data_of_type) {
  REQUIRE(ctx, has_borrowed_data_of_type);
  *has_borrowed_data_of_type = mirror_is_borrowed(&ctx->data, mem);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextSetDataDestroy(CeedQFunctionContext ctx, CeedMemType f_mem_type, CeedQFunctionContextDataDestroyUser f) {
  REQUIRE(ctx);
  CeedCheck(f, ctx->object.ceed, CEED_ERROR_MINOR, "Argument 'f' must not be NULL");
  CeedCall(memory_check_type(ctx->object.ceed, f_mem_type, "provide"));
  ctx->destroy      = f;
  ctx->destroy_type = f_mem_type;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextGetDataDestroy(CeedQFunctionContext ctx, CeedMemType *f_mem_type, CeedQFunctionContextDataDestroyUser *f) {
  REQUIRE(ctx);
  if (f_mem_type) *f_mem_type = ctx->destroy_type;
  if (f) *f = ctx->destroy;
  return CEED_ERROR_SUCCESS;
}

// Clients match the name of the public function in these messages.
static int context_check_locks(CeedQFunctionContext ctx, bool allows_readers, const char *function) {
  const char *holder = context_has_writer(ctx)               ? "the access lock is already in use"
                       : !allows_readers && ctx->num_readers ? "a process has read access"
                                                             : NULL;

  if (!holder) return CEED_ERROR_SUCCESS;
  CeedErrorImpl(ctx->object.ceed, __FILE__, __LINE__, function, CEED_ERROR_MINOR, "Cannot grant CeedQFunctionContext data access, %s",
                holder);
  return CEED_ERROR_MINOR;
}

int context_check_access(CeedQFunctionContext ctx, Access access) {
  const bool is_read = access == ACCESS_READ;

  CeedCall(context_check_locks(ctx, is_read, is_read ? "CeedQFunctionContextGetDataRead" : "CeedQFunctionContextGetData"));
  CeedCheck(context_is_valid(ctx), ctx->object.ceed, CEED_ERROR_BACKEND,
            "CeedQFunctionContext has no valid data to get: set it with CeedQFunctionContextSetData");
  return CEED_ERROR_SUCCESS;
}

// Moves `fresh`, which holds the new data on side `type`, into the context.
static void context_replace_data(CeedQFunctionContext ctx, CeedMemType type, Mirror fresh) {
  MirrorSide *old = &ctx->data.sides[type];

  // The client may hand back the block that it got from this context.
  if (old->owned && old->owned == mirror_storage(&fresh, type)) {
    fresh.sides[type].owned = old->owned;
    old->owned              = NULL;
  }
  if (fresh.bytes == ctx->data.bytes) {
    const CeedMemType other = type == CEED_MEM_HOST ? CEED_MEM_DEVICE : CEED_MEM_HOST;

    fresh.sides[other].owned     = ctx->data.sides[other].owned;
    fresh.sides[other].borrowed  = ctx->destroy ? NULL : ctx->data.sides[other].borrowed;
    ctx->data.sides[other].owned = NULL;
  }
  mirror_release(ctx->object.ceed, &ctx->data);
  ctx->data        = fresh;
  ctx->is_set      = true;
  ctx->is_taken    = false;
  ctx->is_shadowed = false;
  ctx->state += 2;
  if (ctx->object.ceed->policy.checks_access) ctx->seal = mirror_checksum(&ctx->data);
}

int CeedQFunctionContextSetData(CeedQFunctionContext ctx, CeedMemType mem, CeedCopyMode mode, size_t size, void *data) {
  Mirror         fresh  = {.bytes = size};
  unsigned char *shadow = NULL;

  REQUIRE(ctx);
  Ceed ceed = ctx->object.ceed;

  CeedCall(context_check_locks(ctx, true, __func__));
  int error = mirror_set(ceed, &fresh, mem, mode, data);

  if (!error && ceed_has_device(ceed) && mirror_is_borrowed(&fresh, CEED_MEM_HOST)) error = host_allocate(ceed, size, 2, &shadow);
  if (!error) error = context_call_destroy(ctx);
  if (error) {
    if (mode == CEED_COPY_VALUES) mirror_release(ceed, &fresh);
    free(shadow);
    return error;
  }
  context_replace_data(ctx, mem, fresh);
  if (mem == CEED_MEM_HOST) {
    free(ctx->shadow);
    ctx->shadow = shadow;
  }
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextTakeData(CeedQFunctionContext ctx, CeedMemType mem, void *data) {
  REQUIRE(ctx);
  CeedCall(context_check_locks(ctx, true, __func__));
  CeedCheck(context_is_valid(ctx), ctx->object.ceed, CEED_ERROR_BACKEND, "CeedQFunctionContext has no valid data to take");
  CeedCall(context_notice_changes(ctx));
  CeedCall(mirror_take(ctx->object.ceed, &ctx->data, mem, data));
  ctx->is_taken = true;
  if (mem == CEED_MEM_HOST) ctx->is_shadowed = false;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextGetData(CeedQFunctionContext ctx, CeedMemType mem, void *data) {
  REQUIRE(ctx, data);
  CeedCall(context_check_access(ctx, ACCESS_UPDATE));
  CeedCall(context_get(ctx, mem, ACCESS_UPDATE, data));
  ctx->state++;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextGetDataRead(CeedQFunctionContext ctx, CeedMemType mem, void *data) {
  REQUIRE(ctx, data);
  CeedCall(context_check_access(ctx, ACCESS_READ));
  CeedCall(context_get(ctx, mem, ACCESS_READ, data));
  if (!ctx->num_readers++ && ctx->object.ceed->policy.checks_access) ctx->seal = mirror_checksum(&ctx->data);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextRestoreData(CeedQFunctionContext ctx, void *data) {
  REQUIRE(ctx, data);
  CeedCheck(context_has_writer(ctx), ctx->object.ceed, CEED_ERROR_MINOR,
            "Cannot restore CeedQFunctionContext data access, access was not granted");
  ctx->state++;
  memcpy(data, &(void *){NULL}, sizeof(void *));
  return CEED_ERROR_SUCCESS;
}

int context_check_unchanged(CeedQFunctionContext ctx) {
  if (!ctx->object.ceed->policy.checks_access || !ctx->num_readers) return CEED_ERROR_SUCCESS;
  const uint64_t seal = ctx->seal;

  ctx->seal = mirror_checksum(&ctx->data);
  CeedCheck(ctx->seal == seal, ctx->object.ceed, CEED_ERROR_BACKEND, "Context data changed while accessed in read-only mode");
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextRestoreDataRead(CeedQFunctionContext ctx, void *data) {
  REQUIRE(ctx, data);
  CeedCheck(ctx->num_readers, ctx->object.ceed, CEED_ERROR_MINOR,
            "Cannot restore CeedQFunctionContext data read access, access was not granted");
  const int error = context_check_unchanged(ctx);

  ctx->num_readers--;
  memcpy(data, &(void *){NULL}, sizeof(void *));
  return error;
}

int CeedQFunctionContextSetNumViewTabs(CeedQFunctionContext ctx, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)ctx, n); }

int CeedQFunctionContextGetNumViewTabs(CeedQFunctionContext ctx, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)ctx, n); }

int CeedQFunctionContextView(CeedQFunctionContext ctx, FILE *stream) {
  REQUIRE(ctx, stream);
  object_print(ctx, stream, "CeedQFunctionContext\n");
  object_print(ctx, stream, "  Context Data Size: %zu\n", ctx->data.bytes);
  for (CeedInt i = 0; i < ctx->labels.count; i++) {
    object_print(ctx, stream, "  Labeled %s field: %s\n", CeedContextFieldTypes[ctx->labels.items[i]->type], ctx->labels.items[i]->name);
  }
  return CEED_ERROR_SUCCESS;
}
