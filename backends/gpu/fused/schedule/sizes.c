// Measures an operator's shape, and holds it against the limits of the fused route.
#include "backends/gpu/fused/schedule/sizes.h"

#include <string.h>

// Past these a kernel would take too long to compile, or its tables too much memory; no element fits shared memory beyond the third.
enum { MAX_SIDE = 24, MAX_POINT_VALUES = 512, MAX_ELEMENT_VALUES = 1 << 15, MAX_DENSE_ENTRIES = 1 << 24 };

// The rows that a kernel computes for so many of a group's. A diagonal's are counted as if both sides had the same fields.
static int kernel_rows(const Request *request, const GroupShape *group, Side side, int rows) {
  if (!group->is_active || !task_is_diagonal(request->task)) return rows;
  return side == SIDE_OUT ? rows * (rows + 1) / 2 : 0;
}

// Gives the rows of all blocks together, and the sizes of a tensor basis like the largest block.
static int factors_measure(const Request *request, const GroupShape *group, Side side, BasisTables *basis) {
  const TensorFactors *factors = basis->factors;
  int                  rows    = 0;

  basis->is_tensor     = true;
  basis->num_points_1d = factors->num_points_1d;
  basis->num_nodes_1d  = HELD_NODES;
  for (const FactorBlock *block = factors->blocks; block < factors->blocks + factors->num_blocks; block++) {
    rows += kernel_rows(request, group, side, block_rows(request->shape, group, block));
    for (int direction = 0; direction < basis->dim; direction++)
      basis->num_nodes_1d = CeedIntMax(basis->num_nodes_1d, block->sizes[direction]);
  }
  return rows;
}

static void sizes_add_stored(Sizes *sizes, const RestrictionShape *restriction, const CompactForm *form) {
  const bool is_compact = form && form->is_compact;
  const int  whole      = is_compact ? form->num_whole : restriction->num_comp;

  if (is_compact) sizes->cell_values += form->num_by_cell;
  *(restriction->has_zero_node_stride ? &sizes->cell_values : &sizes->stored_values) += whole;
  sizes->is_elem_fastest |= restriction->has_unit_elem_stride && whole;
}

static void sizes_add_basis(Sizes *sizes, const BasisTables *basis) {
  const bool is_first = !sizes->has_tensor && !sizes->has_dense;
  const bool agrees   = basis->is_tensor && (is_first || basis->dim == sizes->dim);

  sizes->dim       = agrees ? basis->dim : 0;
  sizes->points_1d = agrees ? basis->num_points_1d : 0;
  sizes->has_dense |= !basis->is_tensor;
  if (!basis->is_tensor) return;
  sizes->is_collocated = basis->is_collocated && (sizes->is_collocated || !sizes->has_tensor);
  sizes->has_tensor    = true;
  sizes->has_inner_nodes |= basis->num_nodes_1d > 2;
  sizes->max_side = CeedIntMax(sizes->max_side, CeedIntMax(basis->num_nodes_1d, basis->num_points_1d));
}

static void sizes_add_side(Sizes *sizes, const Request *request, Side side) {
  const Shape      *shape        = request->shape;
  const SideShape  *groups       = shape_side(shape, side);
  const BasisTables identity     = {.num_nodes = shape->num_points, .num_points = shape->num_points};
  int               point_values = 0, held_values = 0;

  for (const GroupShape *group = groups->groups; group < groups->groups + groups->num_groups; group++) {
    const RestrictionShape *restriction = &shape->restrictions[group->restriction];
    const bool              mixes_nodes = orientation_mixes_nodes(restriction->orientation);

    if (side == SIDE_OUT && !group->is_active && request->task != TASK_APPLY) continue;
    if (group->basis == PLAN_ABSENT && !(side == SIDE_OUT && mixes_nodes)) {
      sizes_add_stored(sizes, restriction, side == SIDE_IN ? &shape->compact[group - groups->groups] : NULL);
      continue;
    }
    BasisTables        tables      = group->basis == PLAN_ABSENT ? identity : *shape->bases[group->basis];
    const BasisTables *basis       = &tables;
    const bool         is_factored = request->uses_factors && tables.factors;
    const int      rows = is_factored ? factors_measure(request, group, side, &tables) : kernel_rows(request, group, side, group->num_rows);
    const bool     is_blocks = request->task == TASK_POINT_BLOCKS && side == SIDE_OUT;
    const int      comps     = restriction->num_comp * (is_blocks ? restriction->num_comp : 1);
    const CeedSize entries   = basis->is_tensor ? 0 : (CeedSize)rows * basis->num_points * basis->num_nodes;

    if (!rows) continue;
    sizes_add_basis(sizes, basis);
    sizes->has_factors |= is_factored;
    sizes->mixes_nodes |= mixes_nodes;
    sizes->has_derivatives |= group->num_rows > group->num_value_rows;
    sizes->num_comp = CeedIntMax(sizes->num_comp, comps);
    sizes->nodal_values += (CeedSize)comps * basis->num_nodes;
    sizes->dense_entries += entries;
    sizes->dense_products += comps * entries;
    point_values += rows * comps;
    held_values += basis->is_tensor && basis_is_held(basis) ? rows * comps : 0;
  }
  sizes->point_values = CeedIntMax(sizes->point_values, point_values);
  sizes->held_values  = CeedIntMax(sizes->held_values, held_values);
}

static bool limit_holds(CeedSize count, CeedSize limit, const char *what, char reason[REASON_SIZE]) {
  if (count > limit) snprintf(reason, REASON_SIZE, "it has %td %s, and a fused kernel takes %td", count, what, limit);
  return count <= limit;
}

bool sizes_measure(const Request *request, Sizes *sizes, char reason[REASON_SIZE]) {
  const Shape   *shape  = request->shape;
  const CeedSize values = shape->in.size + shape->out.size;

  if (!limit_holds(values, MAX_POINT_VALUES, "values at a point", reason)) return false;
  if (!shape->is_at_points && !limit_holds(shape->num_points, MAX_ELEMENT_VALUES, "points in an element", reason)) return false;
  // The padding too is part of a tuning record's key.
  memset(sizes, 0, sizeof *sizes);
  sizes->field_values = (int)values;
  sizes_add_side(sizes, request, SIDE_IN);
  sizes_add_side(sizes, request, SIDE_OUT);
  return limit_holds(sizes->point_values, MAX_POINT_VALUES, "values at a point", reason) &&
         limit_holds(sizes->max_side, MAX_SIDE, "nodes or points in a direction", reason) &&
         limit_holds(sizes->nodal_values, MAX_ELEMENT_VALUES, "nodal values in an element", reason) &&
         limit_holds(sizes->dense_entries, MAX_DENSE_ENTRIES, "entries in dense basis matrices", reason);
}
