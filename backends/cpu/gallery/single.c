// The gallery's functions on floats.
#define SCALAR   float
#define VARIANTS gallery_single_variants
#include "backends/cpu/gallery/variants.h"
