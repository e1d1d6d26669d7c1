// The model of shared memory's banks.
#pragma once

#include "backends/gpu/fused/design/design.h"

// The strides with the fewest conflicts for their size.
SharedLayout layout_search(const Design *design, const GroupDesign *group);
// Sets `group->deals` for the contractions that its layout leaves with many conflicts, and adds their tables to the constants.
void group_deal(Design *design, GroupDesign *group);
