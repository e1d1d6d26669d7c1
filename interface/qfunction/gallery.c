// The built-in QFunctions.
#include <string.h>

#include "interface/qfunction/gallery-sources.h"
#include "interface/qfunction/qfunction.h"

typedef struct {
  const char  *name;
  CeedInt      size;
  CeedEvalMode mode;
} GalleryField;

struct GalleryEntry {
  const char       *name, *source;
  CeedQFunctionUser function;
  CeedSize          flops;
  CeedInt           num_inputs;
  GalleryField      inputs[2], output;  // unnamed if the client adds them
  bool              reads_size;         // from its context
};

#define SOURCE(file, kernel) .source = "ceed/jit-source/gallery/ceed-" file ".h:" #kernel, .function = kernel

#define BUILD(kernel, file, dim, stored, cost)                                                                                        \
  {                                                                                                                                   \
    .name = #kernel, SOURCE(file, kernel), .flops = (cost), .num_inputs = 2,                                                          \
    .inputs = {{"dx", (dim) * (dim), CEED_EVAL_GRAD}, {"weights", 1, CEED_EVAL_WEIGHT}}, .output = {"qdata", stored, CEED_EVAL_NONE}, \
  }
#define APPLY(kernel, file, in, out, mode, size, stored, cost)                                    \
  {                                                                                               \
    .name = #kernel, SOURCE(file, kernel), .flops = (cost), .num_inputs = 2,                      \
    .inputs = {{in, size, mode}, {"qdata", stored, CEED_EVAL_NONE}}, .output = {out, size, mode}, \
  }
#define MASS(kernel, file, size, cost)            APPLY(kernel, file, "u", "v", CEED_EVAL_INTERP, size, 1, cost)
#define POISSON(kernel, file, size, stored, cost) APPLY(kernel, file, "du", "dv", CEED_EVAL_GRAD, size, stored, cost)

static const GalleryEntry gallery[] = {
    BUILD(Mass1DBuild, "mass1dbuild", 1, 1, 1),
    BUILD(Mass2DBuild, "mass2dbuild", 2, 1, 4),
    BUILD(Mass3DBuild, "mass3dbuild", 3, 1, 15),
    BUILD(Poisson1DBuild, "poisson1dbuild", 1, 1, 1),
    BUILD(Poisson2DBuild, "poisson2dbuild", 2, 3, 17),
    BUILD(Poisson3DBuild, "poisson3dbuild", 3, 6, 69),
    MASS(MassApply, "massapply", 1, 1),
    MASS(Vector3MassApply, "vectormassapply", 3, 3),
    POISSON(Poisson1DApply, "poisson1dapply", 1, 1, 1),
    POISSON(Poisson2DApply, "poisson2dapply", 2, 3, 6),
    POISSON(Poisson3DApply, "poisson3dapply", 3, 6, 15),
    POISSON(Vector3Poisson1DApply, "vectorpoisson1dapply", 3, 1, 3),
    POISSON(Vector3Poisson2DApply, "vectorpoisson2dapply", 6, 3, 18),
    POISSON(Vector3Poisson3DApply, "vectorpoisson3dapply", 9, 6, 45),
    {.name = "Identity", SOURCE("identity", Identity), .flops = 0, .num_inputs = 1, .reads_size = true},
    {.name = "Identity to scalar", SOURCE("identity-to-scalar", IdentityScalar), .flops = 0, .num_inputs = 1},
    {.name = "Scale", SOURCE("scale", Scale), .flops = -1, .num_inputs = 2, .reads_size = true},
    {.name = "Scale (scalar)", SOURCE("scale-scalar", ScaleScalar), .flops = -1, .num_inputs = 2, .reads_size = true},
};

int gallery_check_complete(CeedQFunction qf) {
  const GalleryEntry *entry = qf->gallery;

  if (!entry) return CEED_ERROR_SUCCESS;
  CeedCheck(qf->num_inputs >= entry->num_inputs && qf->num_outputs, qf->object.ceed, CEED_ERROR_INCOMPLETE,
            "Gallery QFunction '%s' needs %" CeedInt_FMT " input fields and 1 output field, but has %" CeedInt_FMT " and %" CeedInt_FMT,
            entry->name, entry->num_inputs, qf->num_inputs, qf->num_outputs);
  CeedCheck(!entry->reads_size || qfunction_context_size(qf) >= sizeof(CeedInt), qf->object.ceed, CEED_ERROR_INCOMPLETE,
            "Gallery QFunction '%s' needs a context that holds its size as a CeedInt", entry->name);
  return CEED_ERROR_SUCCESS;
}

static int gallery_complete(CeedQFunction qf, const GalleryEntry *entry, CeedInt identity_size) {
  qf->gallery      = entry;
  qf->gallery_name = entry->name;
  qf->flops        = entry->flops;
  if (entry->function == Identity) {
    CeedCall(qfunction_create_context(qf, sizeof identity_size, &identity_size));
    CeedCall(CeedQFunctionContextRegisterInt32(qf->context, "size", 0, 1, "number of components copied"));
  }
  if (!entry->output.name) return CEED_ERROR_SUCCESS;
  for (const GalleryField *input = entry->inputs; input < entry->inputs + entry->num_inputs; input++) {
    CeedCall(CeedQFunctionAddInput(qf, input->name, input->size, input->mode));
  }
  return CeedQFunctionAddOutput(qf, entry->output.name, entry->output.size, entry->output.mode);
}

static int gallery_create(Ceed ceed, const char *name, CeedInt identity_size, CeedQFunction *qf) {
  const GalleryEntry *entry = gallery, *end = gallery + sizeof gallery / sizeof *gallery;

  while (entry < end && strcmp(entry->name, name)) entry++;
  CeedCheck(entry < end, ceed, CEED_ERROR_UNSUPPORTED, "No suitable gallery CeedQFunction: '%s'", name);
  CeedCall(CeedQFunctionCreateInterior(ceed, 1, entry->function, entry->source, qf));
  const int error = gallery_complete(*qf, entry, identity_size);

  if (error) object_destroy(qf);
  return error;
}

int CeedQFunctionCreateInteriorByName(Ceed ceed, const char *name, CeedQFunction *qf) {
  REQUIRE(ceed, name, qf);
  return gallery_create(ceed, name, 1, qf);
}

int CeedQFunctionCreateIdentity(Ceed ceed, CeedInt size, CeedEvalMode in_mode, CeedEvalMode out_mode, CeedQFunction *qf) {
  REQUIRE(ceed, qf);
  CeedCall(gallery_create(ceed, "Identity", size, qf));
  (*qf)->is_identity = true;
  int error          = CeedQFunctionAddInput(*qf, "input", size, in_mode);

  if (!error) error = CeedQFunctionAddOutput(*qf, "output", size, out_mode);
  if (error) object_destroy(qf);
  return error;
}

int CeedQFunctionRegisterAll(void) { return CEED_ERROR_SUCCESS; }
