// Applying operators and matrices to raw arrays.
#include "interface/solver/map.h"

#include "interface/operator/lowering.h"

static int map_list_leaves(CeedOperator op, const char *role, Leaves *leaves) {
  CeedCall(operator_ready_leaves(op, leaves));
  CeedCheck(leaves->lengths[SIDE_IN] >= 0 && leaves->lengths[SIDE_OUT] >= 0, op->object.ceed, CEED_ERROR_INCOMPLETE,
            "The %s must have an active input and an active output", role);
  return CEED_ERROR_SUCCESS;
}

int operator_square_length(CeedOperator op, const char *role, CeedSize *length) {
  Leaves leaves;

  CeedCall(map_list_leaves(op, role, &leaves));
  CeedCheck(leaves.lengths[SIDE_IN] == leaves.lengths[SIDE_OUT], op->object.ceed, CEED_ERROR_DIMENSION,
            "The %s must be square, but its input has length %td and its output %td", role, leaves.lengths[SIDE_IN],
            leaves.lengths[SIDE_OUT]);
  *length = leaves.lengths[SIDE_IN];
  return CEED_ERROR_SUCCESS;
}

int map_create(Ceed ceed, CeedOperator op, CeedSize num_rows, CeedSize num_columns, const char *role, LinearMap *map) {
  Leaves leaves;

  CeedCheck(ceeds_work_together(ceed, op->object.ceed), ceed, CEED_ERROR_INCOMPATIBLE, "The %s belongs to %s, and cannot be used on %s",
            role, op->object.ceed->resource, ceed->resource);
  CeedCall(map_list_leaves(op, role, &leaves));
  CeedCheck(leaves.lengths[SIDE_OUT] == num_rows && leaves.lengths[SIDE_IN] == num_columns, ceed, CEED_ERROR_DIMENSION,
            "The %s is %td by %td, but must be %td by %td", role, leaves.lengths[SIDE_OUT], leaves.lengths[SIDE_IN], num_rows, num_columns);
  // Once an operator has a plan, its fields cannot change, and so neither can its lengths.
  for (int i = 0; i < leaves.count; i++) CeedCall(lowering_update(leaves.items[i]));
  map->op = object_reference(op);
  CeedCall(CeedVectorCreate(ceed, num_columns, &map->in));
  return CeedVectorCreate(ceed, num_rows, &map->out);
}

void map_release(Ceed ceed, LinearMap *map) {
  single_release(ceed, &map->single);
  sparse_release(ceed, &map->matrix);
  object_destroy(&map->op);
  object_destroy(&map->in);
  object_destroy(&map->out);
}

int map_expect_repeats(const LinearMap *map) {
  Leaves leaves;

  CeedCall(operator_leaves(map->op, &leaves));
  for (int i = 0; i < leaves.count; i++) {
    if (leaves.items[i]->lowering) steady_hurry(leaves.items[i]->lowering->steady);
  }
  return CEED_ERROR_SUCCESS;
}

int map_apply(Ceed ceed, const LinearMap *map, bool is_single, const void *in, void *out, bool adds) {
  if (sparse_exists(&map->matrix)) {
    Formula product = {adds ? FORMULA_multiply_add : FORMULA_multiply, is_single, .arrays[4] = out};

    sparse_bind(&map->matrix, in, &product);
    return formula_run(ceed, product);
  }
  if (is_single) return single_apply(map->single, in, out, map->out->length, adds);
  CeedCall(CeedVectorSetArray(map->in, ceed->backend->mem_type, CEED_USE_POINTER, (void *)in));
  CeedCall(CeedVectorSetArray(map->out, ceed->backend->mem_type, CEED_USE_POINTER, out));
  return (adds ? CeedOperatorApplyAddActive : CeedOperatorApply)(map->op, map->in, map->out, CEED_REQUEST_ORDERED);
}
