/// @file
/// Single precision. ceed/types.h includes the one of these files that matches the library.
#ifndef CEED_F32_H
#define CEED_F32_H

#define CEED_SCALAR_IS_FP32
#define CEED_SCALAR_TYPE CEED_SCALAR_FP32
#define CEED_EPSILON     6e-08

typedef float CeedScalar;

#endif
