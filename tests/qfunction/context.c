// Contexts: their data, locks, labels and callback, and what an evaluation sees of them.
#include "tests/qfunction/functions.h"
#include "tests/vector/vectors.h"

static CeedQFunctionContext context_from(Ceed ceed, CeedCopyMode mode, Settings *settings) {
  CeedQFunctionContext ctx;

  CHECK_OK(CeedQFunctionContextCreate(ceed, &ctx));
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, mode, sizeof *settings, settings));
  return ctx;
}

// The function holds the only reference to the context.
static CeedQFunction combine_create(CeedQFunctionContext ctx) {
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateInterior(CeedQFunctionContextReturnCeed(ctx), 1, Combine, Combine_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "pair", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "new pair", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "product", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionSetContext(qf, ctx));
  CHECK_OK(CeedQFunctionContextDestroy(&ctx));
  return qf;
}

// Evaluates at the one point (a, 1). On success, the first output must be `expected`.
static int combine_apply(CeedQFunction qf, CeedScalar a, CeedScalar expected) {
  Ceed       ceed = CeedQFunctionReturnCeed(qf);
  CeedVector in = VECTOR(ceed, a, 1), out[] = {vector_from(ceed, 2, NULL), vector_from(ceed, 1, NULL)};
  const int  error = CeedQFunctionApply(qf, 1, &in, out);

  if (!error) CHECK_VECTOR(out[0], expected, 1);
  DESTROY_VECTORS(in, out[0], out[1]);
  return error;
}

TEST(a_borrowed_block_is_read_anew_with_no_call) {
  for (int is_writable = 0; is_writable < 2; is_writable++) {
    Settings      settings = {.factor = 2};
    CeedQFunction qf       = combine_create(context_from(ceed, CEED_USE_POINTER, &settings));

    CHECK_OK(CeedQFunctionSetContextWritable(qf, is_writable));
    CHECK_OK(combine_apply(qf, 3, 6));
    settings.factor = 5;
    CHECK_OK(combine_apply(qf, 3, 15));
    CHECK_OK(combine_apply(qf, 3, 15));
    settings.factor = 2;
    CHECK_OK(combine_apply(qf, 3, 6));
    CHECK_OK(CeedQFunctionDestroy(&qf));
  }
}

TEST_ONCE(the_host_function_gets_a_borrowed_block_whatever_its_stated_size) {
  Settings             settings = {.factor = 2, .shift = 1};
  CeedQFunctionContext ctx      = context_from(test_ceed("/cpu/self"), CEED_USE_POINTER, &settings);
  CeedQFunction        qf       = combine_create(ctx);

  for (size_t size = 0; size < 2; size++) {
    CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_USE_POINTER, size, &settings));
    CHECK_OK(combine_apply(qf, 3, 7));
  }
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(what_the_function_and_the_client_write_is_both_kept) {
  Settings             settings = {.factor = 1, .records = true}, *taken;
  CeedQFunctionContext ctx      = context_from(ceed, CEED_USE_POINTER, &settings);
  CeedQFunction        qf       = combine_create(ctx);

  CHECK_OK(combine_apply(qf, 3, 3));
  settings.shift = 10;
  CHECK_OK(combine_apply(qf, 4, 14));
  CHECK_OK(combine_apply(qf, (CeedScalar)0.125, (CeedScalar)10.125));
  settings.factor = 7;
  CHECK_OK(CeedQFunctionContextTakeData(ctx, CEED_MEM_HOST, &taken));
  CHECK(taken == &settings && settings.num_calls == 3 && settings.last == 0.125 && settings.shift == 10 && settings.factor == 7);
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(a_read_only_context_may_be_written_without_fault) {
  CeedQFunction qf = combine_create(context_from(ceed, CEED_COPY_VALUES, &(Settings){.factor = 1, .records = true}));

  CHECK_OK(CeedQFunctionSetContextWritable(qf, false));
  if (resource_is_memcheck())
    CHECK_ERROR(combine_apply(qf, 3, 3), CEED_ERROR_BACKEND, "Context data changed while accessed in read-only mode");
  else
    CHECK_OK(combine_apply(qf, 3, 3));
  CHECK_OK(CeedQFunctionSetContextWritable(qf, true));
  CHECK_OK(combine_apply(qf, 3, 3));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(an_evaluation_takes_the_lock_that_the_flag_names) {
  CeedQFunctionContext ctx = context_from(ceed, CEED_COPY_VALUES, &(Settings){.factor = 2}), got;
  CeedQFunction        qf  = combine_create(ctx);
  Settings            *data;
  bool                 is_writable;

  CHECK_OK(CeedQFunctionIsContextWritable(qf, &is_writable));
  CHECK_OK(CeedQFunctionSetContextWritable(qf, false));
  CHECK_OK(CeedQFunctionGetContextData(qf, CEED_MEM_HOST, &data));
  CHECK(is_writable && data->factor == 2);
  CHECK_OK(combine_apply(qf, 1, 2));
  CHECK_OK(CeedQFunctionSetContextWritable(qf, true));
  CHECK_ERROR(combine_apply(qf, 1, 2), CEED_ERROR_MINOR, "a process has read access");
  CHECK_OK(CeedQFunctionRestoreContextData(qf, &data));
  CHECK_OK(combine_apply(qf, 1, 2));
  CHECK_OK(CeedQFunctionGetContext(qf, &got));
  CHECK_OK(CeedQFunctionSetContext(qf, NULL));
  CHECK_OK(CeedQFunctionGetContextData(qf, CEED_MEM_HOST, &data));
  CHECK(got == ctx && !data);
  CHECK_OK(CeedQFunctionContextDestroy(&got));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(a_context_has_one_writer_or_many_readers) {
  CeedQFunctionContext ctx = context_from(ceed, CEED_COPY_VALUES, &(Settings){0});
  Settings            *first, *second;
  uint64_t             before, during;

  CHECK_OK(CeedQFunctionContextGetState(ctx, &before));
  CHECK_OK(CeedQFunctionContextGetData(ctx, CEED_MEM_HOST, &first));
  CHECK_OK(CeedQFunctionContextGetState(ctx, &during));
  CHECK(during > before && during % 2);
  CHECK_ERROR(CeedQFunctionContextGetDataRead(ctx, CEED_MEM_HOST, &second), CEED_ERROR_MINOR, "already in use");
  CHECK_ERROR(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_COPY_VALUES, 1, "a"), CEED_ERROR_MINOR, "already in use");
  CHECK_ERROR(CeedQFunctionContextTakeData(ctx, CEED_MEM_HOST, NULL), CEED_ERROR_MINOR, "already in use");
  CHECK_ERROR(CeedQFunctionContextDestroy(&ctx), CEED_ERROR_MINOR, "Cannot destroy");
  CHECK_OK(CeedQFunctionContextRestoreData(ctx, &first));
  CHECK_ERROR(CeedQFunctionContextRestoreData(ctx, &first), CEED_ERROR_MINOR, "not granted");
  CHECK_OK(CeedQFunctionContextGetDataRead(ctx, CEED_MEM_HOST, &first));
  CHECK_OK(CeedQFunctionContextGetDataRead(ctx, CEED_MEM_HOST, &second));
  CHECK_OK(CeedQFunctionContextRestoreDataRead(ctx, &second));
  CHECK_ERROR(CeedQFunctionContextGetData(ctx, CEED_MEM_HOST, &second), CEED_ERROR_MINOR,
              "CeedQFunctionContextGetData(): Cannot grant CeedQFunctionContext data access, a process has read access");
  CHECK_OK(CeedQFunctionContextRestoreDataRead(ctx, &first));
  CHECK_ERROR(CeedQFunctionContextRestoreDataRead(ctx, &first), CEED_ERROR_MINOR, "not granted");
  CHECK_OK(CeedQFunctionContextDestroy(&ctx));
}

TEST(copying_data_detaches_a_borrowed_block_and_may_resize) {
  CeedQFunctionContext ctx, copy = NULL;
  int32_t              borrowed = 1, *data;
  bool                 is_valid, is_borrowed;
  size_t               size;
  Ceed                 owner;

  CHECK_OK(CeedQFunctionContextCreate(ceed, &ctx));
  CHECK_OK(CeedQFunctionContextHasValidData(ctx, &is_valid));
  CHECK_OK(CeedQFunctionContextGetContextSize(ctx, &size));
  CHECK(!is_valid && size == 0);
  CHECK_ERROR(CeedQFunctionContextGetData(ctx, CEED_MEM_HOST, &data), CEED_ERROR_BACKEND, "no valid data");
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_USE_POINTER, sizeof borrowed, &borrowed));
  CHECK_ERROR(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_COPY_VALUES, SIZE_MAX, &borrowed), CEED_ERROR_MAJOR, "Out of memory");
  CHECK_OK(CeedQFunctionContextHasBorrowedDataOfType(ctx, CEED_MEM_HOST, &is_borrowed));
  CHECK(is_borrowed);
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_COPY_VALUES, 2 * sizeof borrowed, (int32_t[]){5, 6}));
  CHECK_ERROR(CeedQFunctionContextTakeData(ctx, CEED_MEM_HOST, &data), CEED_ERROR_BACKEND, "No borrowed");
  CHECK_OK(CeedQFunctionContextReferenceCopy(ctx, &copy));
  CHECK_OK(CeedQFunctionContextDestroy(&ctx));
  CHECK_OK(CeedQFunctionContextGetDataRead(copy, CEED_MEM_HOST, &data));
  CHECK_OK(CeedQFunctionContextGetCeed(copy, &owner));
  CHECK(borrowed == 1 && data[1] == 6 && owner == ceed);
  CHECK_OK(CeedDestroy(&owner));
  CHECK_OK(CeedQFunctionContextReference(copy));
  CHECK_OK(CeedQFunctionContextDestroy(&(CeedQFunctionContext){copy}));
  CHECK_OK(CeedQFunctionContextDestroy(&copy));
}

static int destroyed_shifts;

static int settings_destroy(void *data) {
  destroyed_shifts += ((Settings *)data)->shift;
  return 0;
}

TEST(the_callback_gets_each_block_that_was_not_taken) {
  CeedQFunctionContext                ctx   = context_from(ceed, CEED_COPY_VALUES, &(Settings){.shift = 1});
  Settings                            taken = {.shift = 10}, *owned = calloc(1, sizeof *owned);
  CeedQFunctionContextDataDestroyUser callback;
  CeedMemType                         type;

  destroyed_shifts = 0;
  owned->shift     = 100;
  CHECK_ERROR(CeedQFunctionContextSetDataDestroy(ctx, CEED_MEM_HOST, NULL), CEED_ERROR_MINOR, "'f'");
  CHECK_OK(CeedQFunctionContextSetDataDestroy(ctx, CEED_MEM_HOST, settings_destroy));
  CHECK_OK(CeedQFunctionContextGetDataDestroy(ctx, &type, &callback));
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_USE_POINTER, sizeof taken, &taken));
  CHECK_OK(CeedQFunctionContextTakeData(ctx, CEED_MEM_HOST, NULL));
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_OWN_POINTER, sizeof *owned, owned));
  CHECK(destroyed_shifts == 1 && type == CEED_MEM_HOST && callback == settings_destroy);
  CHECK_OK(CeedQFunctionContextDestroy(&ctx));
  CHECK(destroyed_shifts == 101);
}

// Registers the first three fields that the function reads.
static const CeedContextFieldLabel *labels_register(CeedQFunctionContext ctx) {
  const CeedContextFieldLabel *labels;
  CeedInt                      count;

  CHECK_OK(CeedQFunctionContextRegisterDouble(ctx, "factor", offsetof(Settings, factor), 1, "of a"));
  CHECK_OK(CeedQFunctionContextRegisterInt32(ctx, "counts", offsetof(Settings, shift), 2, "shift and calls"));
  CHECK_OK(CeedQFunctionContextRegisterBoolean(ctx, "negates", offsetof(Settings, negates), 1, NULL));
  CHECK_OK(CeedQFunctionContextGetAllFieldLabels(ctx, &labels, &count));
  CHECK(count == 3);
  return labels;
}

TEST(labelled_fields_are_set_in_place_and_seen_by_the_function) {
  Settings                     settings = {.factor = 1};
  CeedQFunctionContext         ctx      = context_from(ceed, CEED_USE_POINTER, &settings);
  CeedQFunction                qf       = combine_create(ctx);
  const CeedContextFieldLabel *labels   = labels_register(ctx);
  const double                *factor;
  const int32_t               *counts;
  const bool                  *negates;
  size_t                       n[3];

  CHECK_OK(combine_apply(qf, 2, 2));
  CHECK_OK(CeedQFunctionContextSetDouble(ctx, labels[0], &(double){3}));
  CHECK_OK(CeedQFunctionContextSetInt32(ctx, labels[1], (int32_t[]){1, 8}));
  CHECK_OK(CeedQFunctionContextSetBoolean(ctx, labels[2], &(bool){true}));
  CHECK(settings.factor == 3 && settings.num_calls == 8);
  CHECK_OK(combine_apply(qf, 2, -5));
  CHECK_OK(CeedQFunctionContextGetDoubleRead(ctx, labels[0], &n[0], &factor));
  CHECK_OK(CeedQFunctionContextGetInt32Read(ctx, labels[1], &n[1], &counts));
  CHECK_OK(CeedQFunctionContextGetBooleanRead(ctx, labels[2], &n[2], &negates));
  CHECK(factor == &settings.factor && counts[1] == 8 && *negates && n[0] == 1 && n[1] == 2 && n[2] == 1);
  CHECK_ERROR(CeedQFunctionContextSetDouble(ctx, labels[0], &(double){4}), CEED_ERROR_MINOR, "read access");
  CHECK_OK(CeedQFunctionContextRestoreDoubleRead(ctx, labels[0], &factor));
  CHECK_OK(CeedQFunctionContextRestoreInt32Read(ctx, labels[1], &counts));
  CHECK_OK(CeedQFunctionContextRestoreBooleanRead(ctx, labels[2], &negates));
  CHECK_OK(combine_apply(qf, 2, -5));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(labels_describe_their_fields_and_refuse_misuse) {
  CeedQFunctionContext         ctx    = context_from(ceed, CEED_COPY_VALUES, &(Settings){0});
  const CeedContextFieldLabel *labels = labels_register(ctx);
  CeedContextFieldLabel        label;
  CeedContextFieldType         type;
  const char                  *name, *description;
  size_t                       offset, count;
  CeedInt                      tabs;

  CHECK_OK(CeedQFunctionContextGetFieldLabel(ctx, "counts", &label));
  CHECK_OK(CeedContextFieldLabelGetDescription(label, &name, &offset, &count, &description, &type));
  CHECK(label == labels[1] && !strcmp(name, "counts") && offset == 8 && count == 2 && !strcmp(description, "shift and calls"));
  CHECK(type == CEED_CONTEXT_FIELD_INT32);
  CHECK_ERROR(CeedQFunctionContextSetDouble(ctx, label, &(double){1}), CEED_ERROR_UNSUPPORTED, "registered as int32, not as double");
  CHECK_ERROR(CeedQFunctionContextRegisterDouble(ctx, "counts", 0, 1, ""), CEED_ERROR_UNSUPPORTED, "'counts' is already registered");
  CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_COPY_VALUES, 12, NULL));
  CHECK_ERROR(CeedQFunctionContextSetInt32(ctx, label, (int32_t[]){1, 2}), CEED_ERROR_DIMENSION, "which has 12 bytes");
  CHECK_OK(CeedQFunctionContextGetFieldLabel(ctx, "late", &label));
  CHECK_ERROR(CeedQFunctionContextSetDouble(ctx, label, &(double){1}), CEED_ERROR_UNSUPPORTED, "Invalid field label");
  CHECK_OK(CeedQFunctionContextSetNumViewTabs(ctx, 1));
  CHECK_OK(CeedQFunctionContextGetNumViewTabs(ctx, &tabs));
  CHECK(tabs == 1);
  CHECK_VIEW(CeedQFunctionContextView(ctx, stdout),
             "  CeedQFunctionContext\n    Context Data Size: 12\n    Labeled double field: factor\n    Labeled int32 field: counts\n"
             "    Labeled bool field: negates\n");
  CHECK_OK(CeedQFunctionContextDestroy(&ctx));
}
