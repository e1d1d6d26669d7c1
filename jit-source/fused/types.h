// The numbers of a fused kernel. The QFunction always takes CeedScalar.
#pragma once

// An entry of a vector.
#if SF_HAS_FLOAT_ENTRIES
typedef float sf_entry;
#define sf_entry_add       sf_atomic_add_float
#define sf_entry_load_once sf_load_once_float
#else
typedef CeedScalar sf_entry;
#define sf_entry_add       sf_atomic_add
#define sf_entry_load_once sf_load_once
#endif

// What tables and contractions are in.
#if SF_HAS_FLOAT_REALS
typedef float sf_real;
#else
typedef CeedScalar sf_real;
#endif
