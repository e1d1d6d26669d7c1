// The numbers behind the default schedules, for one kind of device. They change speed, and never what is legal.
//
// "Values" are scalars at one point, as Sizes counts them, and "line values" are those of a whole line of points. An operator is
// "light" if it has one scalar gradient and little else, "heavy" if its QFunction has many values, and "rich" if many of them come from a
// basis. It is "bare" if it has derivatives and its stored data is read once for an element, or in single precision if it has none.
#pragma once

#include "backends/gpu/runtime/runtime.h"

enum { FIT_REGISTER_STEPS = 7 };

typedef struct {
  int register_steps[FIT_REGISTER_STEPS];  // the caps at which one more block fits a compute unit; the last is all that a thread can have
  int subgroup_width;                      // assumed where the runtime does not say
  int block_threads;                       // the usual size of a block
  int block_shared_kb;                     // a block that takes more leaves too little for others
  int harmless_spill_bytes;                // spilling more is slower than having more registers and fewer blocks
  int tolerated_spill_bytes;               // with every register, spilling no more is still faster than the next schedule

  // Kinds of operator.
  int light_held_values, light_field_values;  // at most
  int heavy_field_values;                     // above this
  int rich_point_values;                      // above this
  int small_points, small_mass_points;        // an element of at most so many, with and without derivatives, is small
  int short_points;                           // with at most so many, a block is over too soon to hide its first loads

  int computing_apart_side;  // with no stored data and at most so many points a side, the output is cleared before the kernel

  // Where each family is fastest: at most these.
  int lines_field_values, lines_per_element;
  int lines_mass_values, lines_mixed_values, lines_vector_values, lines_collocated_vector_values;  // line values
  int lines_rich_values;                                                                           // line values, with two points a side
  int lines_light_values, lines_scalar_values;                                                     // line values
  int elements_points, elements_nodal_values, elements_products, elements_field_values;
  int elements_bare_points, elements_bare_products;
  int tiles_point_values;
  int unfactored_products;  // of the dense bases of an element, before their tensor factors are used

  // FAMILY_LINES.
  int small_block_lines, small_block_slots;     // the lines in a block of small elements, and what its slots are a multiple of
  int line_base_registers, field_registers;     // beside the line's own: in any case, and for each value of a field
  int long_line_points, long_line_registers;    // a line of more points needs so many more
  int unheld_values, unheld_stored_values;      // the values counted as in registers at least, without and with stored data
  int vertex_registers, long_vertex_registers;  // at least, with a basis on the vertices: up to 3 points a side, and beyond
  int preload_values;                           // the most stored values that a thread of a light operator preloads
  int preload_side, preload_registers, long_preload_registers;  // the longest line that takes the first cap, and the two caps
  int light_interpolated_side, light_registers;                 // a longer line that is not collocated does not preload, and has this cap
  int mass_preload_values, mass_base_registers, mass_side_registers;
  int mass_few_registers, mass_many_registers;  // with no derivatives, a need above the first is raised to the second
  int mass_small_field_values;                  // up to this, a thread takes several lines of small elements

  int crowded_registers, crowded_threads;  // with so many registers, small elements take no more threads than this
  int rich_line_registers, rich_preload_values;
  int mass_long_side;  // with fewer points a side, a thread of a scalar with sorted nodes takes two lines
  int mass_double_registers, mass_double_side_registers;  // for those: at least, and for each point of a side
  int mass_sorting_registers;                             // for small elements with sorted nodes

  // FAMILY_POINTS.
  int light_block_lines, max_threads;
  int light_sorting_side;  // from so many points a side on, a light operator sorts its nodes
  int dense_block_points, dense_min_slots;
  int small_threads, slab_threads;
  int plain_field_values, plain_registers;  // a QFunction of at most so many values takes this cap
  int rich_small_slots, rich_small_threads, rich_small_registers;
  int late_preload_values, late_preload_registers;

  // FAMILY_ELEMENTS and FAMILY_TILES.
  int element_base_registers;
  int tile_cached_entries, tile_subgroups;  // with more entries in their tables, so many subgroups share them in one block
  int tile_small_points;                    // with at most so many, neighbouring threads gather neighbouring elements
  int tile_few_values, tile_few_registers;  // up to so many values take this cap, and more take all the registers
} Fit;

const Fit *fit_of(const Capabilities *device);

// What the threads of a block are a multiple of. A CPU's width is only that of its SIMD registers.
static inline int fit_subgroup(const Capabilities *device) {
  return device->is_gpu && device->subgroup_width > 1 ? device->subgroup_width : fit_of(device)->subgroup_width;
}
