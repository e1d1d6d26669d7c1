// The work items of a stage: which slot, component and line each thread takes. The generator prints this numbering, and the layout
// pads shared memory to suit it.
#pragma once

#include "backends/gpu/fused/design/design.h"

// Values 0 to 2 are the directions.
enum { INDEX_COMP = 3, INDEX_SLOT, INDEX_COUNT };

// Item numbers are mixed-radix, with the first index fastest.
typedef struct {
  int num_indices, indices[INDEX_COUNT], counts[INDEX_COUNT];
  int total;
  // If set, threads take the items in another order: that of the group's sorted map, or of a table of addresses as in GroupDesign.deals.
  const GroupDesign *sorted;
  size_t             deal;
  bool               is_deal_held;  // a thread has its entries of that table in sf_deals<deal>
} Items;

// The lines that contraction number `level` takes, for each component.
Items items_of_contraction(const Design *design, const GroupDesign *group, int level);
// What the gather or the scatter takes: those of the first contraction if it gathers lines, else single nodes.
Items items_of_gather(const Design *design, const GroupDesign *group);
// What the point stage takes, lines or points, as this group numbers them. With no group: the slot, and all the rest as direction 0.
Items items_of_point_stage(const Design *design, const GroupDesign *group);

// The stride of an index in shared memory.
int items_stride(const SharedLayout *layout, int index);
// The points that one item of the point stage takes.
int point_item_length(const Design *design);
// The points of an element that are in shared memory at a time.
int slab_points(const Design *design);
// The first group with a basis, or NULL.
const GroupDesign *first_basis_group(const Design *design);
