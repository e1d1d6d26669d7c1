// The table of the SIMD backend.
#include "backends/backends.h"
#include "backends/ref/ref.h"

const Backend cpu_backend = {
    .mem_type        = CEED_MEM_HOST,
    .vector_update   = ref_vector_update,
    .vector_norm     = ref_vector_norm,
    .gather          = ref_gather,
    .scatter_add     = ref_scatter_add,
    .orient          = ref_orient,
    .contract        = ref_contract,
    .chebyshev       = ref_chebyshev,
    .qfunction_apply = ref_qfunction_apply,
};
