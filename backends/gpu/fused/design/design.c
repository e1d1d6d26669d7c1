// Turns the groups of a shape into flows: their ports, their rows, and the contractions that the rows share.
#include "backends/gpu/fused/design/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int basis_first_row(const BasisTables *basis, CeedEvalMode mode) { return basis && mode != CEED_EVAL_INTERP ? basis->interp_rows : 0; }

static bool modes_use_row(unsigned modes, const BasisTables *basis, int row) {
  if (!basis) return row == 0;
  if (row < basis->interp_rows) return modes & CEED_EVAL_INTERP;
  return row < basis->interp_rows + basis->deriv_rows && (modes & ~(unsigned)CEED_EVAL_INTERP);
}

static const GroupShape *flow_group(const Design *design, const Flow *flow) {
  const Shape *shape = design->request->shape;

  return &(flow->is_output ? &shape->out : &shape->in)->groups[flow->group];
}

static const BasisTables *group_basis(const Shape *shape, const GroupShape *group) {
  return group->basis == PLAN_ABSENT ? NULL : shape->bases[group->basis];
}

static const GroupShape *active_input(const Shape *shape) {
  const GroupShape *group = shape->in.groups;

  while (!group->is_active) group++;
  return group;
}

const Flow *design_find_flow(const Design *design, bool is_output, int group) {
  for (int i = 0; i < design->num_flows; i++) {
    if (design->flows[i].is_output == is_output && design->flows[i].group == group) return &design->flows[i];
  }
  return NULL;
}

int flow_first_row(const Design *design, const Flow *flow, CeedEvalMode mode) {
  const int basis_row = basis_first_row(group_basis(design->request->shape, flow_group(design, flow)), mode);
  int       row       = 0;

  while (flow->basis_rows[row][0] != basis_row) row++;
  return row;
}

int flow_pair_row(const Flow *flow, int basis_row, int other_basis_row) {
  const int low = CeedIntMin(basis_row, other_basis_row), high = CeedIntMax(basis_row, other_basis_row);
  int       row = 0;

  while (flow->basis_rows[row][0] != low || flow->basis_rows[row][1] != high) row++;
  return row;
}

static void flow_add_row(Flow *flow, int basis_row, int other_basis_row) {
  flow->basis_rows[flow->num_rows][0]   = basis_row;
  flow->basis_rows[flow->num_rows++][1] = other_basis_row;
}

static void flow_list_rows(const Design *design, Flow *flow, const BasisTables *basis) {
  const unsigned modes = flow_group(design, flow)->modes;
  const int      count = basis ? basis->interp_rows + basis->deriv_rows : 1;

  for (int row = 0; row < count; row++) {
    if (!flow->is_output || !task_is_diagonal(design->request->task)) {
      if (modes_use_row(modes, basis, row)) flow_add_row(flow, row, PLAN_ABSENT);
      continue;
    }
    // The product of two rows is the same in either order, so their two couplings are added first.
    const unsigned input_modes = active_input(design->request->shape)->modes;

    for (int other = row; other < count; other++) {
      if ((modes_use_row(modes, basis, row) && modes_use_row(input_modes, basis, other)) ||
          (modes_use_row(modes, basis, other) && modes_use_row(input_modes, basis, row))) {
        flow_add_row(flow, row, other);
      }
    }
  }
}

static bool group_shares_vector(const Request *request, const GroupShape *group) {
  const SideShape *out = &request->shape->out;

  for (int i = 0; i < out->num_groups && request->task == TASK_APPLY; i++) {
    if (&out->groups[i] != group && out->groups[i].vector == group->vector) return true;
  }
  return false;
}

static Port group_port(const Request *request, const GroupShape *group, bool is_output, bool is_sole) {
  if (request->task == TASK_MATRIX && group->is_active) return is_output ? PORT_MATRIX_COLUMN : PORT_UNIT_VECTOR;
  if (request->shape->restrictions[group->restriction].type != CEED_RESTRICTION_STRIDED) {
    return is_output && request->is_ordered ? PORT_BUFFERED : PORT_OFFSETS;
  }
  if (is_output && (!request->strided[group->restriction].is_injective || !is_sole)) return PORT_STRIDED_SUM;
  return PORT_STRIDED;
}

// Orders two rows by their tables in the first `levels` directions.
static int rows_compare(const Flow *flow, int row, int other, int levels) {
  for (int level = 0; level < levels; level++) {
    const int difference = flow_table(flow, level, row) - flow_table(flow, level, other);

    if (difference) return difference;
  }
  return 0;
}

// The leader is the row with the fewest derivatives, since it stays in its parent's array, where an identity costs nothing.
static void flow_share_contractions(Flow *flow) {
  for (int level = 0; level <= flow->dim; level++) {
    for (int row = 0; row < flow->num_rows; row++) {
      int leader = row;

      for (int other = 0; other < flow->num_rows; other++) {
        if (!rows_compare(flow, row, other, level) && rows_compare(flow, other, leader, flow->dim) < 0) leader = other;
      }
      flow->leaders[level][row] = leader;
    }
    for (int row = 0; row < flow->num_rows && level <= flow->num_levels; row++) {
      if (flow_leads(flow, level, row) && (level == 0 || !flow_leads(flow, level - 1, row))) flow->arrays[row] = flow->num_arrays++;
    }
  }
}

static void flow_choose_directions(const Schedule *schedule, Flow *flow) {
  for (int level = 0; level < flow->dim; level++) flow->directions[level] = level;
  if (flow->dim == 3 && schedule->first_direction) {
    flow->directions[0] = schedule->first_direction;
    flow->directions[1] = 0;
    flow->directions[2] = 3 - schedule->first_direction;
  }
  flow->num_levels = schedule->middle == MIDDLE_POINTS ? flow->dim : flow->dim - 1;
  if (schedule->sorts_transfers && flow_has_map(flow) && !orientation_mixes_nodes(flow->orientation)) {
    flow->order = (MapOrder){.dim = 1, .nodes_1d = flow->elem_size, .sorted_slots = schedule->slots};
    return;
  }
  flow->gathers_lines         = schedule->gathers_lines && flow->dim > 1 && !orientation_mixes_nodes(flow->orientation);
  flow->order.is_elem_fastest = schedule->is_gather_slot_fastest;
  if (flow->gathers_lines && flow->directions[0] != flow->dim - 1 && !schedule->is_gather_slot_fastest) {
    flow->order = (MapOrder){.dim = flow->dim, .nodes_1d = flow->nodes, .slowest_direction = flow->directions[0]};
  }
}

static bool flow_create(Design *design, bool is_output, int group_index) {
  const Request          *request     = design->request;
  const Schedule         *schedule    = &design->schedule;
  Flow                   *flow        = &design->flows[design->num_flows++];
  const GroupShape       *group       = &(is_output ? &request->shape->out : &request->shape->in)->groups[group_index];
  const RestrictionShape *restriction = &request->shape->restrictions[group->restriction];
  const BasisTables      *basis       = group_basis(request->shape, group);
  const bool              is_sole     = !is_output || !group_shares_vector(request, group);

  *flow = (Flow){.kind           = basis ? FLOW_DENSE : FLOW_POINTWISE,
                 .port           = group_port(request, group, is_output, is_sole),
                 .is_sole        = is_sole,
                 .orientation    = restriction->orientation,
                 .is_output      = is_output,
                 .is_interleaved = restriction->is_interleaved,
                 .group          = group_index,
                 .vector         = is_output && request->task != TASK_APPLY ? 0 : group->vector,
                 .restriction    = group->restriction,
                 .elem_size      = restriction->elem_size,
                 .num_comp       = restriction->num_comp,
                 .dim            = 1,
                 .nodes          = restriction->elem_size,
                 .points         = request->shape->num_points,
                 .order          = {.dim = 1, .nodes_1d = restriction->elem_size, .is_elem_fastest = schedule->is_slot_fastest}};
  flow_list_rows(design, flow, basis);
  if (flow->port == PORT_UNIT_VECTOR || flow->port == PORT_MATRIX_COLUMN) flow->is_interleaved = false;
  if (flow->port == PORT_UNIT_VECTOR) design->columns = flow->elem_size * flow->num_comp;
  if (task_is_diagonal(request->task) && group->is_active) {
    if (!is_output) flow->kind = FLOW_PROBE;
    flow->orientation = orientation_mixes_nodes(flow->orientation) ? ORIENTATION_UNSIGNED_TRIDIAGONAL : ORIENTATION_NONE;
    if (is_output && request->task == TASK_POINT_BLOCKS) flow->num_comp *= flow->num_comp, flow->is_interleaved = true;
  }
  // Adding back through a tridiagonal orientation needs the neighbours' values, so they pass through shared memory and an identity.
  if (flow->kind == FLOW_POINTWISE && is_output && orientation_mixes_nodes(flow->orientation)) flow->kind = FLOW_DENSE;
  if (!flow_has_basis(flow)) return true;
  if (basis && basis->is_tensor) {
    flow->kind        = FLOW_TENSOR;
    flow->dim         = basis->dim;
    flow->nodes       = basis->num_nodes_1d;
    flow->points      = basis->num_points_1d;
    flow->slab_planes = schedule->slab_planes;
    if (flow->slab_planes) design->num_slabs = ceil_div(flow->points, flow->slab_planes);
  }
  flow_choose_directions(schedule, flow);
  if (!flow_build_tables(design, flow, basis)) return false;
  flow_share_contractions(flow);
  return true;
}

static bool flow_is_finite(const Flow *flow) {
  for (size_t i = 0; i < (size_t)flow->num_tables * flow->points * flow->nodes; i++) {
    if (!isfinite(flow->tables[i])) return false;
  }
  return true;
}

// The wait for the clearers takes a subgroup, and stands before the barrier of the one scatter. With two nodes a side, the
// blocks are so many and the output so small that the flags cost more than they save.
static bool design_can_clear_ahead(const Design *design) {
  const Flow *last = &design->flows[design->num_flows - 1];

  if (!design->request->may_clear_ahead || design->request->task == TASK_POINT_BLOCKS || design->schedule.threads < 32) return false;
  return design->num_flows > 1 && !last[-1].is_output && last->is_output && last->port == PORT_OFFSETS && last->kind == FLOW_TENSOR &&
         last->nodes > 2;
}

static bool decline(char reason[REASON_SIZE], const char *text) {
  snprintf(reason, REASON_SIZE, "%s", text);
  return false;
}

bool design_create(const Request *request, const Schedule *schedule, Design *design, char reason[REASON_SIZE]) {
  const Shape *shape      = request->shape;
  bool         has_memory = true;

  memset(design, 0, sizeof *design);
  design->request  = request;
  design->schedule = *schedule;
  design->columns = design->num_slabs = 1;
  for (int group = 0; group < shape->in.num_groups && has_memory; group++) has_memory = flow_create(design, false, group);
  for (int group = 0; group < shape->out.num_groups && has_memory; group++) {
    if (request->task == TASK_APPLY || shape->out.groups[group].is_active) has_memory = flow_create(design, true, group);
  }
  design->has_failed = !has_memory || !design_pack_constants(design);
  if (design->has_failed) return false;
  for (int i = 0; i < design->num_flows; i++) {
    if (!flow_is_finite(&design->flows[i])) return decline(reason, "a basis matrix has an entry that is not finite");
    if (design->flows[i].port == PORT_STRIDED_SUM && request->is_ordered) {
      return decline(reason, "a strided output overlaps itself or shares its vector, and its sum must have a fixed order");
    }
  }
  design->clears_ahead = design_can_clear_ahead(design);
  design_lay_out(design);
  design->has_failed = design->constants.has_failed;
  if (design->has_failed) return false;
  if (design->shared_size * sizeof(CeedScalar) <= request->capabilities->max_shared_bytes) return true;
  snprintf(reason, REASON_SIZE, "a block of %d elements needs %zu bytes of shared memory, and the device has %zu", schedule->slots,
           design->shared_size * sizeof(CeedScalar), request->capabilities->max_shared_bytes);
  return false;
}

void design_release(Design *design) {
  for (int i = 0; i < design->num_flows; i++) free(design->flows[i].tables);
  text_release(&design->constants);
  design->num_flows = 0;
}
