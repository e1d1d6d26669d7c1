// The fitted numbers. benchmarks/refit.py measures them again on the device at hand, and rewrites this table.
#include "backends/gpu/fused/schedule/fit.h"

static const Fit h100 = {
    .register_steps        = {64, 72, 80, 96, 128, 168, 255},
    .subgroup_width        = 32,
    .block_threads         = 128,
    .block_shared_kb       = 96,
    .harmless_spill_bytes  = 96,
    .tolerated_spill_bytes = 640,

    .light_held_values  = 4,
    .light_field_values = 16,
    .heavy_field_values = 32,
    .small_points       = 27,
    .small_mass_points  = 64,
    .short_points       = 64,

    .lines_field_values             = 48,
    .lines_per_element              = 256,
    .lines_mass_values              = 27,
    .lines_mixed_values             = 36,
    .lines_vector_values            = 36,
    .lines_collocated_vector_values = 18,
    .lines_light_values             = 18,
    .lines_scalar_values            = 48,
    .elements_points                = 8,
    .elements_nodal_values          = 24,
    .elements_products              = 500,
    .elements_field_values          = 48,
    .tiles_point_values             = 24,
    .unfactored_products            = 2000,

    .small_block_lines       = 64,
    .small_block_slots       = 16,
    .line_base_registers     = 12,
    .field_registers         = 3,
    .long_line_points        = 4,
    .long_line_registers     = 16,
    .unheld_values           = 3,
    .unheld_stored_values    = 9,
    .vertex_registers        = 96,
    .long_vertex_registers   = 128,
    .preload_values          = 60,
    .preload_side            = 7,
    .preload_registers       = 128,
    .long_preload_registers  = 168,
    .light_interpolated_side = 5,
    .light_registers         = 128,
    .mass_preload_values     = 16,
    .mass_base_registers     = 12,
    .mass_side_registers     = 8,
    .mass_few_registers      = 80,
    .mass_many_registers     = 128,
    .mass_small_field_values = 12,

    .light_block_lines      = 64,
    .max_threads            = 320,
    .dense_block_points     = 512,
    .dense_min_slots        = 16,
    .small_threads          = 160,
    .slab_threads           = 160,
    .plain_field_values     = 24,
    .plain_registers        = 64,
    .late_preload_values    = 24,
    .late_preload_registers = 56,

    .element_base_registers = 40,
    .tile_cached_entries    = 16384,
    .tile_subgroups         = 4,
    .tile_few_values        = 9,
    .tile_few_registers     = 168,
};

// No other kind of device has been measured, so all take the H100's numbers. A table for another is chosen here.
const Fit *fit_of(const Capabilities *device) {
  (void)device;
  return &h100;
}
