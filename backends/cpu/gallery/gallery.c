// The gallery's functions on CeedScalar, and the choice among all their variants.
#include <string.h>

#define SCALAR   DeclaredScalar
#define VARIANTS gallery_variants
#include "backends/cpu/gallery/variants.h"

CeedQFunctionUser gallery_find(const Kernels *kernels, CeedQFunction qf) {
  if (!qf->gallery) return NULL;
  const GalleryVariants *variants = kernels->scalar_bytes == sizeof(CeedScalar) ? gallery_variants : gallery_single_variants;
  while (variants->name && strcmp(variants->name, qf->kernel_name) != 0) variants++;
  if (!strcmp(kernels->name, "avx512")) return variants->avx512;
  return strcmp(kernels->name, "avx2") ? variants->baseline : variants->avx2;
}
