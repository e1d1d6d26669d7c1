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

static void active_groups_find(const Plan *plan, Side side, ActiveGroups *active) {
  const SideShape *shape = plan_side(plan, side);

  for (int i = 0; i < shape->num_groups; i++) {
    const GroupShape *group  = &shape->groups[i];
    Factor           *factor = &active->factors[active->count];

    if (!group->is_active) continue;
    *factor = (Factor){.side        = side,
                       .index       = active->count,
                       .restriction = plan->restrictions[group->restriction],
                       .basis       = group->basis == PLAN_ABSENT ? NULL : plan->bases[group->basis],
                       .num_nodes   = plan->restrictions[group->restriction]->elem_size,
                       .num_comp    = group->num_comp};
    for (const FieldShape *field = shape->fields; field < shape->fields + shape->num_fields; field++) {
      if (field->group != i) continue;
      factor->fields[factor->num_fields++] = *field;
      factor->num_rows += field->num_rows;
    }
    active->restrictions[active->count] = factor->restriction;
    active->bases[active->count++]      = factor->basis ? factor->basis : CEED_BASIS_NONE;
  }
}

static void assembly_data_release(CeedObject object) {
  CeedOperatorAssemblyData data = (CeedOperatorAssemblyData)object;

  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    for (int j = 0; j < 2; j++) {
      mirror_release(object->ceed, &data->sides[j].factors[i].stack);
      object_destroy(&data->scatters[i][j]);
    }
  }
}

static const ObjectKind assembly_data_kind = {.name = "CeedOperatorAssemblyData", .release = assembly_data_release};

int assembly_data_update(CeedOperator op) {
  CeedCall(lowering_update(op));
  if (op->assembly_data) return CEED_ERROR_SUCCESS;
  CeedCall(object_create(op->object.ceed, &assembly_data_kind, sizeof *op->assembly_data, &op->assembly_data));
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) active_groups_find(&op->lowering->plan, side, &op->assembly_data->sides[side]);
  return CEED_ERROR_SUCCESS;
}

int factor_stack(Ceed ceed, Factor *factor) {
  const CeedSize    num_nodes = factor->num_nodes, num_points = factor->basis ? factor->basis->tables.num_points : num_nodes;
  const CeedScalar *matrices[CEED_FIELD_MAX];
  CeedScalar       *stack;

  if (mirror_storage(&factor->stack, CEED_MEM_HOST)) return CEED_ERROR_SUCCESS;
  for (int i = 0; factor->basis && i < factor->num_fields; i++)
    CeedCall(basis_full_table(factor->basis, factor->fields[i].mode, CEED_MEM_HOST, &matrices[i]));
  CeedCall(ALLOCATE(ceed, num_points * factor->num_rows * num_nodes, &stack));
  CeedScalar *line = stack;

  for (CeedSize q = 0; q < num_points; q++) {
    for (int i = 0; i < factor->num_fields; i++) {
      for (CeedSize k = 0; k < factor->fields[i].num_rows; k++, line += num_nodes) {
        if (factor->basis)
          memcpy(line, matrices[i] + (k * num_points + q) * num_nodes, num_nodes * sizeof *line);
        else
          line[q] = 1;
      }
    }
  }
  factor->stack.bytes = (line - stack) * sizeof *stack;
  return mirror_set(ceed, &factor->stack, CEED_MEM_HOST, CEED_OWN_POINTER, stack);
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

int restriction_without_signs(CeedElemRestriction source, CeedElemRestriction *result) {
  return source->orientation == ORIENTATION_NONE ? object_reference_copy(source, result)
                                                 : CeedElemRestrictionCreateUnsignedCopy(source, result);
}

int assembly_scatter(CeedOperator op, int group, Task task, CeedElemRestriction *scatter) {
  CeedElemRestriction  source = op->assembly_data->sides[SIDE_OUT].restrictions[group];
  CeedElemRestriction *kept   = &op->assembly_data->scatters[group][task == TASK_POINT_BLOCKS];

  if (!*kept)
    CeedCall(task == TASK_POINT_BLOCKS ? block_scatter_create(op->object.ceed, source, kept) : restriction_without_signs(source, kept));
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
  ActiveGroups *active = &data->sides[side];

  for (int i = 0; tables && i < active->count; i++) {
    CeedCall(factor_stack(data->object.ceed, &active->factors[i]));
    active->stacks[i] = mirror_storage(&active->factors[i].stack, CEED_MEM_HOST);
  }
  if (count) *count = active->count;
  if (bases) *bases = active->bases;
  if (tables) *tables = active->stacks;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorAssemblyDataGetBases(CeedOperatorAssemblyData data, CeedInt *num_active_bases_in, CeedBasis **active_bases_in,
                                     const CeedScalar ***assembled_bases_in, CeedInt *num_active_bases_out, CeedBasis **active_bases_out,
                                     const CeedScalar ***assembled_bases_out) {
  REQUIRE_ON(NULL, data);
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
