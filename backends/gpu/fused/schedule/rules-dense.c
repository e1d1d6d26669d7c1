// The default schedules of the two families for dense bases.
#include "backends/gpu/fused/schedule/rules.h"

Schedule schedule_elements(const Facts *facts) {
  const Fit *fit    = facts->fit;
  const int  values = (int)facts->sizes->nodal_values + facts->sizes->field_values;

  return (Schedule){.family                 = FAMILY_ELEMENTS,
                    .threads                = fit->block_threads,
                    .slots                  = fit->block_threads,
                    .registers              = registers_round(fit, fit->element_base_registers + 2 * values),
                    .is_slot_fastest        = true,
                    .is_gather_slot_fastest = true};
}

Schedule schedule_tiles(const Facts *facts) {
  const Fit *fit       = facts->fit;
  const int  subgroups = facts->sizes->dense_entries > fit->tile_cached_entries ? fit->tile_subgroups : 1;
  const bool has_few   = facts->sizes->point_values <= fit->tile_few_values;

  return (Schedule){.family                 = FAMILY_TILES,
                    .threads                = subgroups * TILE_THREADS,
                    .slots                  = subgroups * TILE_ELEMS,
                    .is_gather_slot_fastest = facts->points <= fit->tile_small_points,
                    .registers              = has_few ? fit->tile_few_registers : fit->register_steps[FIT_REGISTER_STEPS - 1]};
}

bool elements_are_fastest(const Facts *facts) {
  const Sizes *sizes    = facts->sizes;
  const Fit   *fit      = facts->fit;
  const int    points   = facts->is_bare ? fit->elements_bare_points : fit->elements_points;
  const int    products = facts->is_bare ? fit->elements_bare_products : fit->elements_products;
  const bool   is_small = facts->points <= points && sizes->nodal_values <= fit->elements_nodal_values;

  return is_small && sizes->dense_products <= products && sizes->field_values <= fit->elements_field_values;
}
