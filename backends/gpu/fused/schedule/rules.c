// What the rules of all families share.
#include "backends/gpu/fused/schedule/rules.h"

Facts facts_gather(const Request *request, const Sizes *sizes) {
  const Capabilities *device          = request->device;
  const Fit          *fit             = fit_of(device);
  const int           points          = request->shape->num_points;
  const bool          is_one_gradient = sizes->has_derivatives && sizes->num_comp == 1 && sizes->held_values <= fit->light_held_values;

  return (Facts){.request  = request,
                 .sizes    = sizes,
                 .fit      = fit,
                 .subgroup = fit_subgroup(device),
                 .points   = points,
                 .is_light = is_one_gradient && sizes->field_values <= fit->light_field_values,
                 .is_heavy = sizes->field_values > fit->heavy_field_values,
                 .is_small = points <= (sizes->has_derivatives ? fit->small_points : fit->small_mass_points),
                 .is_short = points <= fit->short_points,
                 .is_rich  = sizes->point_values > fit->rich_point_values,
                 .is_bare  = sizes->has_derivatives && !sizes->stored_values && (sizes->cell_values || request->shape->is_single)};
}

// No more slots than fit, with an eighth for padding, in as much shared memory as still leaves room for other blocks.
int slots_limit(const Facts *facts, int slots) {
  const Sizes *sizes  = facts->sizes;
  const size_t values = (size_t)facts->points * sizes->point_values * 9 / 8 + (sizes->dim ? 1 : sizes->nodal_values + 1);
  const int    bytes  = CeedIntMin((int)facts->request->device->max_shared_bytes, facts->fit->block_shared_kb * 1024);

  return CeedIntMax(1, CeedIntMin(slots, (int)(bytes / sizeof(CeedScalar) / values)));
}

int registers_round(const Fit *fit, int count) {
  int step = 0;

  while (step + 1 < FIT_REGISTER_STEPS && fit->register_steps[step] < count) step++;
  return fit->register_steps[step];
}

// What every tensor schedule shares. Where an element has few nodes, those of neighbouring elements lie closer than its own.
Schedule schedule_tensor(const Facts *facts, Family family) {
  const Sizes *sizes = facts->sizes;
  // These have few subgroups in flight, and wait for memory without using all of its bandwidth.
  const bool hides_little = facts->is_short || sizes->field_values > facts->fit->plain_field_values || !sizes->stored_values;
  // With no stored data at all, memory is not the limit, and for short lines waiting for clearers costs more than it saves.
  const bool computes     = sizes->has_derivatives && !sizes->stored_values && !sizes->cell_values && !facts->request->shape->is_single;
  const bool clears_apart = facts->request->task != TASK_APPLY || (computes && sizes->points_1d <= facts->fit->computing_apart_side);
  const bool waits        = sizes->has_derivatives && !facts->is_light && !sizes->has_factors && hides_little;

  return (Schedule){.family                 = family,
                    .first_direction        = 1,
                    .is_slot_fastest        = sizes->is_elem_fastest || (facts->is_small && !sizes->stored_values),
                    .is_gather_slot_fastest = facts->is_small && !sizes->has_factors,
                    .gathers_lines          = sizes->dim == 3,
                    .prefetches_maps        = waits,
                    .clears_apart           = clears_apart,
                    .streams                = !facts->is_small || sizes->has_inner_nodes,
                    .pools_entries          = sizes->num_comp > 1 || sizes->has_factors || !sizes->has_derivatives};
}
