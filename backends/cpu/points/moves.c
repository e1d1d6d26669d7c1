// Moves values between the vectors and a batch's workspace, and keeps threads from adding to one entry.
#include <string.h>

#include "backends/cpu/points/route.h"
#include "backends/ref/ref.h"
#include "backends/resource.h"

_Static_assert(RESOURCE_MAX_THREADS < UINT16_MAX, "an owner has 16 bits");

// Where a cell's entries are in its vector, apart from orientation.
typedef struct {
  const CeedInt *offsets;  // NULL if strided
  CeedSize       first, node_stride, comp_stride;
  int            num_nodes, num_comp;
} CellEntries;

static CellEntries cell_entries(const PointsRoute *route, const GroupShape *group, CeedInt cell) {
  const CeedElemRestriction restriction = route->plan->restrictions[group->restriction];
  const CeedInt            *offsets     = route->offsets[group->restriction];
  CellEntries               entries     = {.num_nodes = restriction->elem_size, .num_comp = restriction->num_comp};

  if (offsets) {
    entries.offsets     = offsets + (CeedSize)cell * restriction->elem_size;
    entries.comp_stride = restriction->comp_stride;
  } else {
    entries.first       = cell * restriction->strides.elem;
    entries.node_stride = restriction->strides.node;
    entries.comp_stride = restriction->strides.comp;
  }
  return entries;
}

// Of the node's first component.
static inline CeedSize cell_entry(const CellEntries *entries, int node) {
  return entries->offsets ? entries->offsets[node] : entries->first + node * entries->node_stride;
}

// The layout of one lane's nodal values in the workspace.
static Strides lane_layout(const PointsRoute *route, int num_nodes) {
  return (Strides){.node = route->lanes, .comp = (CeedSize)route->lanes * num_nodes};
}

// Claims the free entries of a cell for a part, and returns how many belong to others.
static CeedSize cell_claim(const CellEntries *entries, uint16_t owner, uint16_t *owners) {
  CeedSize num_ghosts = 0;

  for (int node = 0; node < entries->num_nodes; node++) {
    uint16_t *claim = owners + cell_entry(entries, node);

    for (int comp = 0; comp < entries->num_comp; comp++, claim += entries->comp_stride) {
      if (!*claim) *claim = owner;
      num_ghosts += *claim != owner;
    }
  }
  return num_ghosts;
}

static int part_claim(const PointsRoute *route, int index) {
  const SideShape *out  = &route->plan->shape.out;
  Part            *part = &route->parts[index];

  CeedCall(ALLOCATE(route->plan->ceed, part->pieces.count / route->lanes + 1, &part->has_ghosts));
  for (const GroupShape *group = out->groups; group < out->groups + out->num_groups; group++) {
    for (CeedInt i = 0; i < part->pieces.count && route_scatters(route, group); i++) {
      const CellEntries entries    = cell_entries(route, group, part->pieces.items[i].cell);
      const CeedSize    num_ghosts = cell_claim(&entries, (uint16_t)(index + 1), route->owners[route_target(route, group)]);

      part->num_ghosts += num_ghosts;
      part->has_ghosts[i / route->lanes] |= num_ghosts > 0;
    }
  }
  return ALLOCATE(route->plan->ceed, part->num_ghosts, &part->ghosts);
}

int owners_find(PointsRoute *route) {
  const Plan      *plan                    = route->plan;
  const SideShape *out                     = &plan->shape.out;
  CeedSize         lengths[CEED_FIELD_MAX] = {0};

  for (const GroupShape *group = out->groups; group < out->groups + out->num_groups; group++) {
    const CeedSize needed = restriction_needed_length(plan->restrictions[group->restriction]);
    CeedSize      *length = &lengths[route_target(route, group)];

    if (route_scatters(route, group) && needed > *length) *length = needed;
  }
  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    if (lengths[i]) CeedCall(ALLOCATE(plan->ceed, lengths[i], &route->owners[i]));
  }
  for (int index = 0; index < route->num_parts; index++) CeedCall(part_claim(route, index));
  return CEED_ERROR_SUCCESS;
}

// The nodes of the batch's cells, for a restriction with offsets.
static LaneEntries batch_nodes(const PointsBatch *batch, const GroupShape *group) {
  const CeedElemRestriction restriction = batch->route->plan->restrictions[group->restriction];
  LaneEntries nodes = {.count = group->elem_size, .num_comp = group->num_comp, .scale = 1, .comp_stride = restriction->comp_stride};

  for (int lane = 0; lane < batch->route->lanes; lane++) {
    nodes.indices[lane] = batch->route->offsets[group->restriction] + (CeedSize)batch_lane_piece(batch, lane)->cell * nodes.count;
  }
  return nodes;
}

void nodes_gather(const PointsBatch *batch, int index) {
  const PointsRoute        *route       = batch->route;
  const GroupShape         *group       = &route->plan->shape.in.groups[index];
  const CeedElemRestriction restriction = route->plan->restrictions[group->restriction];
  const CeedScalar         *vector      = batch->bindings->in[group->vector];
  CeedScalar               *nodal       = batch_array(batch, route->workspace.nodal[SIDE_IN][index]);

  if (route->offsets[group->restriction] && restriction->orientation == ORIENTATION_NONE) {
    const LaneEntries nodes = batch_nodes(batch, group);

    route->kernels->gather(&nodes, vector, nodal);
    return;
  }
  // The reference primitives cannot fail in this file, since the route has fetched the restrictions' arrays.
  for (int lane = 0; lane < route->lanes; lane++) {
    const ElemRange cell = {.first = batch_lane_piece(batch, lane)->cell, .count = 1};

    ref_gather(restriction, cell, vector, lane_layout(route, restriction->elem_size), nodal + lane);
  }
}

static void entry_add_atomically(CeedScalar *entry, CeedScalar value) { CeedPragmaAtomic entry[0] += value; }

static void cell_scatter(PointsBatch *batch, const CellEntries *entries, const CeedScalar *nodal, int target) {
  const Strides   layout = lane_layout(batch->route, entries->num_nodes);
  const uint16_t *owners = batch->route->owners[target];
  CeedScalar     *vector = batch->bindings->out[target].values;
  const int       owner  = batch->part + 1;

  for (int comp = 0; comp < entries->num_comp; comp++, nodal += layout.comp) {
    for (int node = 0; node < entries->num_nodes; node++) {
      const CeedSize   entry = cell_entry(entries, node) + comp * entries->comp_stride;
      const CeedScalar value = nodal[node * layout.node];

      if (batch->is_atomic)
        entry_add_atomically(vector + entry, value);
      else if (!owners || owners[entry] == owner)
        vector[entry] += value;
      else
        *batch->next_ghost++ = (Ghost){vector + entry, value};
    }
  }
}

void nodes_scatter(PointsBatch *batch, int index) {
  const PointsRoute        *route       = batch->route;
  const GroupShape         *group       = &route->plan->shape.out.groups[index];
  const CeedElemRestriction restriction = route->plan->restrictions[group->restriction];
  CeedScalar               *turned      = batch_array(batch, route->workspace.turned);
  // Signs cancel on a diagonal.
  const bool        is_turned    = restriction->orientation != ORIENTATION_NONE && route->task == TASK_APPLY;
  const bool        adds_plainly = batch->num_pieces == route->lanes && !batch->has_ghosts && !batch->is_atomic;
  const CeedScalar *sums         = batch_array(batch, route->workspace.nodal[SIDE_OUT][index]);

  if (route->offsets[group->restriction] && !is_turned && adds_plainly) {
    const LaneEntries nodes = batch_nodes(batch, group);

    route->kernels->scatter(&nodes, sums, true, batch->bindings->out[route_target(route, group)].values);
    return;
  }
  for (int lane = 0; lane < batch->num_pieces; lane++) {
    const ElemRange   cell    = {.first = batch->pieces[lane].cell, .count = 1};
    const CellEntries entries = cell_entries(route, group, cell.first);
    const CeedScalar *nodal   = sums + lane;

    if (is_turned) ref_orient(restriction, cell, entries.num_comp, lane_layout(route, entries.num_nodes), nodal, turned);
    cell_scatter(batch, &entries, is_turned ? turned : nodal, route_target(route, group));
  }
}

static LaneEntries slab_points(const PointsBatch *batch, int num_comp) {
  LaneEntries points = {.count = batch->num_rounds, .num_comp = num_comp, .scale = num_comp, .comp_stride = 1};

  memcpy(points.indices, batch->numbers, sizeof points.indices);
  return points;
}

void points_load(const PointsBatch *batch, const CeedScalar *vector, int num_comp, CeedScalar *rows) {
  const LaneEntries points = slab_points(batch, num_comp);

  batch->route->kernels->gather(&points, vector, rows);
}

static void point_store(const PointsBatch *batch, const CeedScalar *values, int num_comp, bool stores, CeedScalar *entries) {
  const CeedSize stride = batch_row_size(batch);

  for (int comp = 0; comp < num_comp; comp++) {
    if (stores)
      entries[comp] = values[comp * stride];
    else if (batch->is_atomic)
      entry_add_atomically(entries + comp, values[comp * stride]);
    else
      entries[comp] += values[comp * stride];
  }
}

void points_store(const PointsBatch *batch, int index) {
  const PointsRoute *route    = batch->route;
  const GroupShape  *group    = &route->plan->shape.out.groups[index];
  const int          num_comp = group->num_comp;
  const CeedScalar  *rows     = batch_array(batch, route->workspace.rows[SIDE_OUT][index]);
  CeedScalar        *vector   = batch->bindings->out[group->vector].values;

  if (!batch->has_padding && !batch->is_atomic) {
    const LaneEntries points = slab_points(batch, num_comp);

    route->kernels->scatter(&points, rows, !batch->stores[group->vector], vector);
    return;
  }
  for (int lane = 0; lane < batch->num_pieces; lane++) {
    const int num_real = CeedIntMin(batch->num_rounds, batch->pieces[lane].count - batch->first_round);

    for (int round = 0; round < num_real; round++) {
      const int at = round * route->lanes + lane;

      point_store(batch, rows + at, num_comp, batch->stores[group->vector], vector + (CeedSize)batch->numbers[lane][round] * num_comp);
    }
  }
}

// A cell's entries run by input component, output component, output node and input node.
void matrices_add(const PointsBatch *batch) {
  const PointsRoute *route   = batch->route;
  const Shape       *shape   = &route->plan->shape;
  const GroupShape  *in      = &shape->in.groups[shape->in.first_active_group];
  const GroupShape  *out     = &shape->out.groups[shape->out.first_active_group];
  const CeedSize     height  = (CeedSize)out->num_comp * out->elem_size;
  const CeedSize     stride  = height * route->lanes;
  const CeedScalar  *columns = batch_array(batch, route->workspace.nodal[SIDE_OUT][shape->out.first_active_group]);

  for (int lane = 0; lane < batch->num_pieces; lane++) {
    CeedScalar *entry = batch->bindings->out[0].values + batch->pieces[lane].cell * height * in->num_comp * in->elem_size;

    for (CeedSize comp = 0; comp < in->num_comp; comp++) {
      for (CeedSize row = 0; row < height; row++) {
        const CeedScalar *values = columns + comp * in->elem_size * stride + row * route->lanes + lane;

        for (int node = 0; node < in->elem_size; node++) *entry++ += values[node * stride];
      }
    }
  }
}
