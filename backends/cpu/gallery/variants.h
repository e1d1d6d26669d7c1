// Defines the table VARIANTS, of the gallery's functions on arrays of SCALAR.
#pragma once

#include "backends/cpu/gallery/gallery.h"

typedef CeedScalar DeclaredScalar;
#define CeedScalar SCALAR
#include "interface/qfunction/gallery-sources.h"
#undef CeedScalar

#define VARIANT(name, function, ...)                                                                                   \
  static __attribute__((flatten, __VA_ARGS__)) int name(void *context, CeedInt count, const DeclaredScalar *const *in, \
                                                        DeclaredScalar *const *out) {                                  \
    const SCALAR *inputs[]  = {(const SCALAR *)in[0], (const SCALAR *)in[1]};                                          \
    SCALAR       *outputs[] = {(SCALAR *)out[0]};                                                                      \
    return function(context, count, inputs, outputs);                                                                  \
  }

#ifdef __x86_64__
#define VARIANTS_DEFINE(function)                        \
  VARIANT(function##_baseline, function, unused)         \
  VARIANT(function##_avx2, function, target("avx2,fma")) \
  VARIANT(function##_avx512, function, target("avx2,fma,avx512f,avx512vl,avx512dq"))
#define VARIANTS_ENTRY(function) {#function, function##_baseline, function##_avx2, function##_avx512},
#else
#define VARIANTS_DEFINE(function) VARIANT(function##_baseline, function, unused)
#define VARIANTS_ENTRY(function)  {#function, function##_baseline, NULL, NULL},
#endif

GALLERY_FUNCTIONS(VARIANTS_DEFINE)

const GalleryVariants VARIANTS[] = {GALLERY_FUNCTIONS(VARIANTS_ENTRY){0}};
