// The loops of a contraction, as every backend wants them.
#pragma once

#include "interface/backend.h"

// Sorts the axes by their stride in the result, drops those of length 1, and joins those that are one loop.
void axes_simplify(Contraction *contraction);
