// The part of the dialect that every vendor spells alike. It follows the fixed-width integer types.
#pragma once

#define CEED_RUNNING_JIT_PASS 1

// A device calls a QFunction for one point at a time.
#define CEED_Q_VLA 1
#define CeedPragmaSIMD
#define CEED_QFUNCTION(name) SF_INLINE int name

#include <ceed/types.h>

#define SF_FOR(i, n)   _Pragma("unroll") for (int i = 0; i < (n); i++)
#define SF_LOOP(i, n)  _Pragma("unroll 1") for (int i = 0; i < (n); i++)
#define SF_PAIRS(i, n) _Pragma("unroll 2") for (int i = 0; i < (n); i++)
