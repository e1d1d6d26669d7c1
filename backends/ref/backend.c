// The reference backend's table, and its QFunction call with the check of the memcheck resources.
#include <string.h>

#include "backends/backends.h"
#include "backends/ref/formulas/formulas.h"
#include "backends/ref/ref.h"
#include "interface/qfunction/qfunction.h"

// In every byte of a scalar this makes a NaN that arithmetic does not produce, since functions may write NaN on purpose.
enum { UNWRITTEN_BYTE = 0xff };

static int outputs_check_written(CeedQFunction qf, CeedInt count, CeedScalar *const *out) {
  unsigned char unwritten[sizeof(CeedScalar)];

  memset(unwritten, UNWRITTEN_BYTE, sizeof unwritten);
  for (CeedInt f = 0; f < qf->num_outputs; f++) {
    for (CeedSize i = 0; i < (CeedSize)qf->outputs[f]->size * count; i++) {
      CeedCheck(memcmp((const unsigned char *)&out[f][i], unwritten, sizeof unwritten), qf->object.ceed, CEED_ERROR_BACKEND,
                "QFunction '%s' did not write component %" CeedSize_FMT " of output '%s' at point %" CeedSize_FMT " of %" CeedInt_FMT,
                qfunction_name(qf), i / count, qf->outputs[f]->name, i % count, count);
    }
  }
  return CEED_ERROR_SUCCESS;
}

int ref_qfunction_apply(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  if (!qf->object.ceed->policy.checks_access) return qfunction_call(qf, context, count, in, out);
  for (CeedInt f = 0; f < qf->num_outputs; f++) {
    const size_t bytes = sizeof(CeedScalar) * qf->outputs[f]->size * count;

    // An empty output has no array.
    if (bytes) memset(out[f], UNWRITTEN_BYTE, bytes);
  }
  CeedCall(qfunction_call(qf, context, count, in, out));
  return outputs_check_written(qf, count, out);
}

const Backend ref_backend = {
    .mem_type        = CEED_MEM_HOST,
    .vector_update   = ref_vector_update,
    .vector_norm     = ref_vector_norm,
    .formula         = ref_formula,
    .gather          = ref_gather,
    .scatter_add     = ref_scatter_add,
    .orient          = ref_orient,
    .pad             = ref_pad,
    .contract        = ref_contract,
    .chebyshev       = ref_chebyshev,
    .qfunction_apply = ref_qfunction_apply,
};
