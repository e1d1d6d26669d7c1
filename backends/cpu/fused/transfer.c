// The pipeline of a multigrid transfer whose fine nodes have owners (interface/plan/owners.h). It reads no scale, and calls no QFunction.
#include "backends/cpu/fused/groups.h"

// The fine nodes are the points of the coarse group's basis, and are moved straight to and from its packs.
void pipeline_build_transfer(Pipeline *pipeline) {
  const Shape         *shape    = &pipeline->plan->shape;
  const bool           prolongs = shape->transfer.fine_side == SIDE_OUT;
  const GroupShape    *fine     = prolongs ? shape->out.groups : shape->in.groups;
  const RestrictionUse fine_use = {prolongs ? TO_NODES : TO_POINTS, fine->restriction, fine->vector, NULL};
  groups_plan(pipeline, false);
  Group coarse = group_describe(pipeline, prolongs ? TO_POINTS : TO_NODES, prolongs ? shape->in.groups : shape->out.groups);
  if (!pipeline_is_sound(pipeline)) return;
  group_start(pipeline, &coarse);
  if (prolongs) {
    group_pass(pipeline, &coarse, 0);
    owners_apply(pipeline, fine->restriction, coarse.values);
    move_append_whole(pipeline, fine_use, coarse.values, shape->num_points);
  } else {
    move_append_whole(pipeline, fine_use, coarse.values, shape->num_points);
    owners_apply(pipeline, fine->restriction, coarse.values);
    group_pass(pipeline, &coarse, 0);
    group_end(pipeline, &coarse);
  }
}
