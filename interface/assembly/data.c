// An operator's active groups, and the settings and life of its assembly caches.
#include <stdlib.h>
#include <string.h>

#include "interface/assembly/assembly.h"
#include "interface/operator/lowering.h"

int linearization_attach(CeedOperator op) {
  if (op->linearization) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(op->object.ceed, 1, &op->linearization));
  op->linearization->ref_count = 1;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorAssemblyDataStrip(CeedOperator op) {
  Leaves leaves;

  REQUIRE(op);
  CeedCall(operator_leaves(op, &leaves));
  for (int i = 0; i < leaves.count; i++) assembly_release(leaves.items[i]);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorSetQFunctionAssemblyReuse(CeedOperator op, bool reuse_assembly_data) {
  Leaves leaves;

  REQUIRE(op);
  CeedCall(operator_leaves(op, &leaves));
  for (int i = 0; i < leaves.count; i++) CeedCall(linearization_attach(leaves.items[i]));
  for (int i = 0; i < leaves.count; i++) {
    leaves.items[i]->linearization->is_reused = reuse_assembly_data;
    leaves.items[i]->linearization->is_stale  = true;
  }
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(CeedOperator op, bool needs_data_update) {
  Leaves leaves;

  REQUIRE(op);
  CeedCall(operator_leaves(op, &leaves));
  for (int i = 0; i < leaves.count; i++) {
    if (leaves.items[i]->linearization) leaves.items[i]->linearization->is_stale = needs_data_update;
  }
  return CEED_ERROR_SUCCESS;
}

static void active_groups_find(const Plan *plan, const SideShape *side, ActiveGroups *active) {
  for (int i = 0; i < side->num_groups; i++) {
    const GroupShape *group = &side->groups[i];

    if (!group->is_active) continue;
    for (const FieldShape *field = side->fields; field < side->fields + side->num_fields; field++) {
      if (field->group == i) active->rows[active->count] += field->num_rows;
    }
    active->groups[active->count]       = i;
    active->restrictions[active->count] = plan->restrictions[group->restriction];
    active->bases[active->count++]      = group->basis == PLAN_ABSENT ? CEED_BASIS_NONE : plan->bases[group->basis];
  }
}

static void assembly_data_release(CeedObject object) {
  CeedOperatorAssemblyData data = (CeedOperatorAssemblyData)object;

  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    for (int j = 0; j < 2; j++) {
      free(data->sides[j].tables[i]);
      object_destroy(&data->scatters[i][j]);
    }
  }
}

static const ObjectKind assembly_data_kind = {.name = "CeedOperatorAssemblyData", .release = assembly_data_release};

int assembly_data_update(CeedOperator op) {
  CeedCall(lowering_update(op));
  if (op->assembly_data) return CEED_ERROR_SUCCESS;
  CeedCall(object_create(op->object.ceed, &assembly_data_kind, sizeof *op->assembly_data, &op->assembly_data));
  op->assembly_data->op = op;
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    active_groups_find(&op->lowering->plan, plan_side(&op->lowering->plan, side), &op->assembly_data->sides[side]);
  }
  return CEED_ERROR_SUCCESS;
}

static int table_fill(const SideShape *side, const ActiveGroups *active, int group, CeedSize num_points, CeedScalar *table) {
  const CeedSize num_nodes = active->restrictions[group]->elem_size;
  CeedSize       row       = 0;

  for (const FieldShape *field = side->fields; field < side->fields + side->num_fields; field++) {
    const CeedScalar *matrix = NULL;  // for the identity

    if (field->group != active->groups[group]) continue;
    if (field->mode != CEED_EVAL_NONE) CeedCall(basis_full_table(active->bases[group], field->mode, CEED_MEM_HOST, &matrix));
    for (CeedSize k = 0; k < field->num_rows; k++, row++) {
      for (CeedSize q = 0; q < num_points; q++) {
        CeedScalar *line = table + (q * active->rows[group] + row) * num_nodes;

        if (matrix)
          memcpy(line, matrix + (k * num_points + q) * num_nodes, num_nodes * sizeof *line);
        else
          line[q] = 1;
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}

int assembly_table(CeedOperator op, Side side, int group, const CeedScalar **table) {
  ActiveGroups *active = &op->assembly_data->sides[side];

  if (!active->tables[group]) {
    const Plan    *plan       = &op->lowering->plan;
    const CeedSize num_nodes  = active->restrictions[group]->elem_size;
    const CeedSize num_points = active->bases[group] == CEED_BASIS_NONE ? num_nodes : active->bases[group]->tables.num_points;
    CeedScalar    *filled;

    CeedCall(ALLOCATE(plan->ceed, num_points * active->rows[group] * num_nodes, &filled));

    const int error = table_fill(plan_side(plan, side), active, group, num_points, filled);

    if (error) {
      free(filled);
      return error;
    }
    active->tables[group] = filled;
  }
  *table = active->tables[group];
  return CEED_ERROR_SUCCESS;
}

static int block_scatter_create(Ceed ceed, CeedElemRestriction source, CeedElemRestriction *scatter) {
  const CeedSize      count = (CeedSize)source->num_elem * source->elem_size, l_size = source->l_size * source->num_comp;
  const CeedInt       num_comp = source->num_comp * source->num_comp;
  RestrictionArrays   arrays;
  CeedInt            *offsets;
  CeedElemRestriction oriented = NULL;
  int                 error;

  CeedCall(restriction_arrays(source, CEED_MEM_HOST, &arrays));
  CeedCall(ALLOCATE(ceed, count, &offsets));
  for (CeedSize i = 0; i < count; i++) offsets[i] = (CeedInt)point_block_start(source, arrays.offsets[i]);
  if (orientation_mixes_nodes(source->orientation)) {
    error = CeedElemRestrictionCreateCurlOriented(ceed, source->num_elem, source->elem_size, num_comp, 1, l_size, CEED_MEM_HOST,
                                                  CEED_COPY_VALUES, offsets, arrays.orients, &oriented);
    if (!error) error = CeedElemRestrictionCreateUnsignedCopy(oriented, scatter);
  } else {
    error = CeedElemRestrictionCreate(ceed, source->num_elem, source->elem_size, num_comp, 1, l_size, CEED_MEM_HOST, CEED_COPY_VALUES,
                                      offsets, scatter);
  }
  object_destroy(&oriented);
  free(offsets);
  return error;
}

static int scatter_create(Ceed ceed, CeedElemRestriction source, Task task, CeedElemRestriction *scatter) {
  if (task == TASK_POINT_BLOCKS) return block_scatter_create(ceed, source, scatter);
  if (source->orientation != ORIENTATION_NONE) return CeedElemRestrictionCreateUnsignedCopy(source, scatter);
  return object_reference_copy(source, scatter);
}

int assembly_scatter(CeedOperator op, int group, Task task, CeedElemRestriction *scatter) {
  CeedElemRestriction *kept = &op->assembly_data->scatters[group][task == TASK_POINT_BLOCKS];

  if (!*kept) CeedCall(scatter_create(op->object.ceed, op->assembly_data->sides[SIDE_OUT].restrictions[group], task, kept));
  *scatter = *kept;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetOperatorAssemblyData(CeedOperator op, CeedOperatorAssemblyData *data) {
  REQUIRE(op, data);
  CeedCall(operator_require_plain(op, CEED_ERROR_INCOMPATIBLE, "get the assembly data of"));
  CeedCall(fields_check_complete(op));
  CeedCall(assembly_data_update(op));
  *data = op->assembly_data;
  return CEED_ERROR_SUCCESS;
}

static int side_get_bases(CeedOperatorAssemblyData data, Side side, CeedInt *count, CeedBasis **bases, const CeedScalar ***tables) {
  ActiveGroups     *active = &data->sides[side];
  const CeedScalar *table;

  for (int i = 0; tables && i < active->count; i++) CeedCall(assembly_table(data->op, side, i, &table));
  if (count) *count = active->count;
  if (bases) *bases = active->bases;
  if (tables) *tables = (const CeedScalar **)active->tables;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorAssemblyDataGetBases(CeedOperatorAssemblyData data, CeedInt *num_active_bases_in, CeedBasis **active_bases_in,
                                     const CeedScalar ***assembled_bases_in, CeedInt *num_active_bases_out, CeedBasis **active_bases_out,
                                     const CeedScalar ***assembled_bases_out) {
  REQUIRE_ON(NULL, data);
  CeedCall(lowering_update(data->op));
  CeedCall(side_get_bases(data, SIDE_IN, num_active_bases_in, active_bases_in, assembled_bases_in));
  return side_get_bases(data, SIDE_OUT, num_active_bases_out, active_bases_out, assembled_bases_out);
}

int CeedOperatorAssemblyDataGetElemRestrictions(CeedOperatorAssemblyData data, CeedInt *num_active_elem_rstrs_in,
                                                CeedElemRestriction **active_elem_rstrs_in, CeedInt *num_active_elem_rstrs_out,
                                                CeedElemRestriction **active_elem_rstrs_out) {
  REQUIRE_ON(NULL, data);
  if (num_active_elem_rstrs_in) *num_active_elem_rstrs_in = data->sides[SIDE_IN].count;
  if (active_elem_rstrs_in) *active_elem_rstrs_in = data->sides[SIDE_IN].restrictions;
  if (num_active_elem_rstrs_out) *num_active_elem_rstrs_out = data->sides[SIDE_OUT].count;
  if (active_elem_rstrs_out) *active_elem_rstrs_out = data->sides[SIDE_OUT].restrictions;
  return CEED_ERROR_SUCCESS;
}
