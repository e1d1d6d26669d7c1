// Estimates of the flops of an assembly, which describe no kernel.
#include "interface/assembly/assembly.h"

// What one point adds to B_out^T D B_in for two active fields.
static double pair_point_flops(CeedOperatorField in, CeedOperatorField out, Task task) {
  const double comps_in = in->restriction->num_comp, comps_out = out->restriction->num_comp;
  const double nodes_in = in->restriction->elem_size, nodes_out = out->restriction->elem_size;
  const double rows_in = in->declared->size / comps_in, rows_out = out->declared->size / comps_out;

  // For each pair of components: the product B_out^T D, and its product with B_in.
  if (task == TASK_MATRIX) return comps_in * comps_out * 2 * nodes_out * rows_in * (rows_out + nodes_in);
  if (in->restriction != out->restriction) return 0;
  // The same, with each node paired with itself alone.
  const double num_pairs = task == TASK_DIAGONAL ? comps_in : comps_in * comps_out;

  return num_pairs * 2 * nodes_out * rows_in * (rows_out + 1);
}

// The QFunction is evaluated once for each value of its active inputs.
static double leaf_point_flops(CeedOperator op, Task task) {
  const FieldList *inputs = &op->fields[SIDE_IN], *outputs = &op->fields[SIDE_OUT];
  double           flops = 0;

  for (CeedInt i = 0; i < inputs->count; i++) {
    if (!field_is_active(inputs->items[i])) continue;
    flops += (double)inputs->items[i]->declared->size * (double)op->qf->flops;
    for (CeedInt j = 0; j < outputs->count; j++) {
      if (field_is_active(outputs->items[j])) flops += pair_point_flops(inputs->items[i], outputs->items[j], task);
    }
  }
  return flops;
}

static int assembly_estimate(CeedOperator op, Task task, CeedSize *flops) {
  Leaves   leaves;
  CeedSize num_values;
  double   total = 0;

  REQUIRE(op, flops);
  CeedCall(assembly_check(op, task, &leaves, &num_values));
  for (int i = 0; i < leaves.count; i++) {
    CeedOperator leaf = leaves.items[i];

    if (!leaf_num_entries(leaf)) continue;
    CeedCall(leaf_check_estimate(leaf));
    total += (double)leaf->num_elem * estimate_num_points(leaf) * leaf_point_flops(leaf, task);
  }
  CeedCheck(total < (double)PTRDIFF_MAX, op->object.ceed, CEED_ERROR_DIMENSION, "The assembly's %g flops do not fit a CeedSize", total);
  *flops = (CeedSize)total;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorLinearAssembleGetFlopsEstimate(CeedOperator op, CeedSize *flops) { return assembly_estimate(op, TASK_MATRIX, flops); }

int CeedOperatorLinearAssembleDiagonalGetFlopsEstimate(CeedOperator op, CeedSize *flops) {
  return assembly_estimate(op, TASK_DIAGONAL, flops);
}

int CeedOperatorLinearAssemblePointBlockDiagonalGetFlopsEstimate(CeedOperator op, CeedSize *flops) {
  return assembly_estimate(op, TASK_POINT_BLOCKS, flops);
}
