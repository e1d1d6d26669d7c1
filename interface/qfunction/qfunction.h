// QFunctions: the user's pointwise function, its source, its fields and its context.
#pragma once

#include "interface/core/mirror.h"

struct CeedQFunctionField_private {
  char        *name;
  CeedInt      size;
  CeedEvalMode mode;
};

typedef struct GalleryEntry GalleryEntry;

struct CeedQFunction_private {
  struct CeedObject_private object;
  CeedQFunctionUser         function;
  CeedInt                   vector_length;
  char                     *source_file;   // as given, without ":name"; "" if there is none. In the gallery, the embedded file's name
  char                     *kernel_name;   // the text after the last colon, or ""
  const char               *gallery_name;  // NULL for a user's function
  CeedInt                   num_inputs, num_outputs;
  CeedQFunctionField        inputs[CEED_FIELD_MAX], outputs[CEED_FIELD_MAX];
  CeedQFunctionContext      context;
  CeedSize                  flops;
  bool                      is_context_writable, is_frozen, is_identity;
  void                     *user_kernel;       // the vendor's handle, from SumfactQFunctionSetNativeKernel or libCEED's two like it
  unsigned                  num_user_kernels;  // ever set by the first, since a new kernel may have the address of an old one
  Attachment                attachment;
  char                     *source_path;  // where CeedQFunctionGetSourcePath found the file
  const GalleryEntry       *gallery;      // NULL for a user's function
  char                     *source_text;  // the source itself, if it was given in place of a file
  void                     *library;      // holds `function`, if that was compiled from the text
  bool                      has_warned;   // of the host route
};

static inline const char *qfunction_name(CeedQFunction qf) { return qf->gallery_name ? qf->gallery_name : qf->kernel_name; }

// Raises an error for NULL and for CEED_QFUNCTION_NONE.
int qfunction_check_real(CeedQFunction qf);

// The size in bytes of the function's context data; 0 if it has none.
size_t qfunction_context_size(CeedQFunction qf);

// Gives a function that has no context one with a copy of these bytes.
int qfunction_create_context(CeedQFunction qf, size_t size, void *data);

// Raises an error if a gallery function that comes with no fields lacks a field or the context that it reads.
int gallery_check_complete(CeedQFunction qf);

// The function of a QFunction that was given none, as one that only devices run may be. It fails.
int qfunction_absent(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);
// Raises an error unless `result`, which the function returned, is 0.
int qfunction_check_status(CeedQFunction qf, int result);
// Calls the host function, and raises an error if that returns one. Wherever it is called, `in` and `out` have CEED_FIELD_MAX entries.
int qfunction_call(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);

// A function that is ready to evaluate, with its context locked.
typedef struct {
  CeedQFunction qf;
  void         *context;      // on the host if `host_reason` is set, else in the backend's memory
  const char   *host_reason;  // why a device runs the host function on copied data, or NULL
} Evaluator;

// Compiles the function if the backend needs that, and says why it must run on the host instead (warning once), or NULL.
int qfunction_prepare(CeedQFunction qf, const char **host_reason);
// Prepares the function and locks its context. If this succeeds, evaluator_close must follow.
int evaluator_open(CeedQFunction qf, Evaluator *evaluator);
// As Backend.qfunction_apply: the arrays are in the backend's memory on either route. A count that is no multiple of the function's
// vector length is padded.
int  evaluator_run(const Evaluator *evaluator, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);
void evaluator_close(Evaluator *evaluator);
