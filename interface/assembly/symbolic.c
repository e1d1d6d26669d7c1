// What an assembly needs of an operator, how many values it has, and their rows and columns.
#include <stdlib.h>

#include "interface/assembly/linearize.h"

static CeedSize groups_elem_size(const ActiveGroups *groups) {
  CeedSize size = 0;

  for (int i = 0; i < groups->count; i++) size += (CeedSize)groups->restrictions[i]->elem_size * groups->restrictions[i]->num_comp;
  return size;
}

static bool leaf_count_entries(CeedOperator leaf, CeedSize *count) {
  const ActiveGroups *sides = leaf->assembly_data->sides;

  return !__builtin_mul_overflow(leaf->num_elem * groups_elem_size(&sides[SIDE_IN]), groups_elem_size(&sides[SIDE_OUT]), count);
}

CeedSize leaf_num_entries(CeedOperator leaf) {
  CeedSize count;

  leaf_count_entries(leaf, &count);
  return count;
}

static int diagonal_check(CeedOperator leaf) {
  const ActiveGroups *in = &leaf->assembly_data->sides[SIDE_IN], *out = &leaf->assembly_data->sides[SIDE_OUT];

  for (int j = 0; j < out->count; j++) {
    bool shares_basis = false, shares_restriction = false;

    for (int i = 0; i < in->count; i++) {
      shares_basis |= in->bases[i] == out->bases[j];
      shares_restriction |= in->restrictions[i] == out->restrictions[j];
    }
    CeedCheck(shares_restriction || !shares_basis, leaf->object.ceed, CEED_ERROR_UNSUPPORTED,
              "Cannot assemble the diagonal: active inputs and outputs that share a basis must share one restriction object");
  }
  return CEED_ERROR_SUCCESS;
}

// `*model` is the restriction of the leaves before, or NULL.
static int point_blocks_check(CeedOperator leaf, CeedElemRestriction *model) {
  Ceed                ceed        = leaf->object.ceed;
  const ActiveGroups *sides       = leaf->assembly_data->sides;
  CeedElemRestriction restriction = sides[SIDE_IN].restrictions[0];

  CeedCheck(!leaf->is_at_points, ceed, CEED_ERROR_UNSUPPORTED, "Point blocks are not defined for an operator at points");
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (int i = 0; i < sides[side].count; i++) {
      CeedCheck(sides[side].restrictions[i] == restriction, ceed, CEED_ERROR_UNSUPPORTED,
                "Point blocks need all active fields to share one restriction");
    }
  }
  CeedCheck(restriction->type != CEED_RESTRICTION_STRIDED, ceed, CEED_ERROR_UNSUPPORTED,
            "Point blocks need a restriction with offsets, not strides");
  if (!*model) *model = restriction;
  CeedCheck(
      restriction->num_comp == (*model)->num_comp && (restriction->num_comp == 1 || restriction->comp_stride == (*model)->comp_stride),
      ceed, CEED_ERROR_INCOMPATIBLE,
      "Point blocks need the same components in all sub-operators, not %d with stride %d and %d with stride %d", (*model)->num_comp,
      (*model)->comp_stride, restriction->num_comp, restriction->comp_stride);

  const CeedSize length = restriction->l_size * restriction->num_comp,
                 last   = point_block_start(restriction, restriction_owner(restriction)->highest_offset);

  CeedCheck(!leaf->num_elem || (last + (CeedSize)restriction->num_comp * restriction->num_comp <= length && last <= INT32_MAX), ceed,
            CEED_ERROR_DIMENSION, "The point block of offset %d starts at %td, too far for a CeedInt or for a vector of length %td",
            restriction_owner(restriction)->highest_offset, last, length);
  return CEED_ERROR_SUCCESS;
}

int assembly_check(CeedOperator op, Task task, Leaves *leaves, CeedSize *count) {
  Ceed                ceed    = op->object.ceed;
  const CeedSize     *lengths = leaves->lengths;
  CeedSize            total   = 0;
  CeedElemRestriction model   = NULL;

  CeedCall(operator_ready_leaves(op, leaves));
  CeedCheck(task == TASK_MATRIX || lengths[SIDE_IN] == lengths[SIDE_OUT], ceed, CEED_ERROR_DIMENSION,
            "Only a square operator has a diagonal, but the active input has length %td and the output %td", lengths[SIDE_IN],
            lengths[SIDE_OUT]);
  CeedCheck(lengths[SIDE_IN] >= 0 && lengths[SIDE_OUT] >= 0, ceed, CEED_ERROR_INCOMPLETE,
            "Cannot assemble an operator without active inputs and outputs");
  for (int i = 0; i < leaves->count; i++) {
    CeedOperator leaf = leaves->items[i];
    CeedSize     own;

    CeedCall(assembly_data_update(leaf));
    CeedCheck(leaf_count_entries(leaf, &own) && !__builtin_add_overflow(total, own, &total), ceed, CEED_ERROR_DIMENSION,
              "The matrix has more entries than a CeedSize can count");
    if (!leaf->assembly_data->sides[SIDE_IN].count || !leaf->assembly_data->sides[SIDE_OUT].count) continue;
    CeedCall(linearization_check_points(leaf));
    if (task == TASK_DIAGONAL) CeedCall(diagonal_check(leaf));
    if (task == TASK_POINT_BLOCKS) CeedCall(point_blocks_check(leaf, &model));
  }
  *count = task == TASK_MATRIX ? total : lengths[SIDE_IN] * (model ? model->num_comp : 1);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorLinearAssembleGetNumEntries(CeedOperator op, CeedSize *num_entries) {
  Leaves leaves;

  REQUIRE(op, num_entries);
  return assembly_check(op, TASK_MATRIX, &leaves, num_entries);
}

typedef struct {
  CeedInt *rows, *cols;
} Coordinates;

// Lists the entries of a pair of groups, and moves `next` past them.
static int pair_list(CeedElemRestriction in, CeedElemRestriction out, Coordinates *next) {
  RestrictionArrays in_arrays, out_arrays;

  CeedCall(restriction_arrays(in, CEED_MEM_HOST, &in_arrays));
  CeedCall(restriction_arrays(out, CEED_MEM_HOST, &out_arrays));
  for (CeedInt e = 0; e < in->num_elem; e++) {
    for (CeedSize block = 0; block < (CeedSize)in->num_comp * out->num_comp; block++) {
      const CeedInt *cols = next->cols;

      for (CeedInt j = 0; j < in->elem_size; j++)
        next->cols[j] = (CeedInt)restriction_entry(in, in_arrays.offsets, e, j, block / out->num_comp);
      for (CeedInt i = 0; i < out->elem_size; i++) {
        const CeedInt row = (CeedInt)restriction_entry(out, out_arrays.offsets, e, i, block % out->num_comp);

        for (CeedInt j = 0, count = in->elem_size; j < count; j++) {
          *next->rows++ = row;
          *next->cols++ = cols[j];
        }
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int point_blocks_list(CeedElemRestriction restriction, Coordinates all) {
  const CeedInt     num_comp = restriction->num_comp;
  RestrictionArrays arrays;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  for (CeedSize i = 0; i < (CeedSize)restriction->num_elem * restriction->elem_size; i++) {
    const CeedSize start = point_block_start(restriction, arrays.offsets[i]);

    for (CeedInt j = 0; j < num_comp * num_comp; j++) {
      all.rows[start + j] = arrays.offsets[i] + j / num_comp * restriction->comp_stride;
      all.cols[start + j] = arrays.offsets[i] + j % num_comp * restriction->comp_stride;
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int leaves_list(const Leaves *leaves, Task task, Coordinates next) {
  for (int leaf = 0; leaf < leaves->count; leaf++) {
    const ActiveGroups *in  = &leaves->items[leaf]->assembly_data->sides[SIDE_IN],
                       *out = &leaves->items[leaf]->assembly_data->sides[SIDE_OUT];

    if (!leaf_num_entries(leaves->items[leaf])) continue;
    if (task == TASK_POINT_BLOCKS) CeedCall(point_blocks_list(in->restrictions[0], next));
    for (int i = 0; i < in->count && task == TASK_MATRIX; i++) {
      for (int j = 0; j < out->count; j++) CeedCall(pair_list(in->restrictions[i], out->restrictions[j], &next));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int symbolic(CeedOperator op, Task task, CeedSize *num_entries, CeedInt **rows, CeedInt **cols) {
  Ceed        ceed = op->object.ceed;
  Leaves      leaves;
  CeedSize    count;
  Coordinates all = {NULL, NULL};

  CeedCall(assembly_check(op, task, &leaves, &count));
  const CeedSize num_rows = leaves.lengths[SIDE_OUT], num_cols = leaves.lengths[SIDE_IN];

  CeedCheck(num_rows - 1 <= INT32_MAX && num_cols - 1 <= INT32_MAX, ceed, CEED_ERROR_DIMENSION,
            "The indices of a %td by %td matrix do not fit a CeedInt", num_rows, num_cols);

  int error = ALLOCATE(ceed, count, &all.rows);

  if (!error) error = ALLOCATE(ceed, count, &all.cols);
  if (!error) error = leaves_list(&leaves, task, all);
  if (error) {
    free(all.rows);
    free(all.cols);
    return error;
  }
  *num_entries = count;
  *rows        = all.rows;
  *cols        = all.cols;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorLinearAssembleSymbolic(CeedOperator op, CeedSize *num_entries, CeedInt **rows, CeedInt **cols) {
  REQUIRE(op, num_entries, rows, cols);
  return symbolic(op, TASK_MATRIX, num_entries, rows, cols);
}

int CeedOperatorLinearAssemblePointBlockDiagonalSymbolic(CeedOperator op, CeedSize *num_entries, CeedInt **rows, CeedInt **cols) {
  REQUIRE(op, num_entries, rows, cols);
  return symbolic(op, TASK_POINT_BLOCKS, num_entries, rows, cols);
}
