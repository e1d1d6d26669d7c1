/// @file
/// The macros of linkage, with those of QFunction sources, which ceed/types.h defines.
#ifndef CEED_MACROS_H
#define CEED_MACROS_H

#include <ceed/types.h>

#ifdef CEED_SKIP_VISIBILITY
#define CEED_VISIBILITY(mode)
#else
#define CEED_VISIBILITY(mode) __attribute__((visibility(#mode)))
#endif

#define CEED_EXTERN SUMFACT_C_LINKAGE CEED_VISIBILITY(default)

#endif
