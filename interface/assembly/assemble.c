// The numeric assemblies: the choice of route for each plain operator, and the call.
#include "interface/assembly/linearize.h"
#include "interface/assembly/repeats.h"
#include "interface/assembly/staged.h"

typedef struct {
  Task     task;
  CeedSize count, starts[OPERATOR_MAX_NESTED + 1];  // the values, and in the matrix the first of each leaf
} Assembly;

static int assemble_leaf(CeedOperator leaf, int index, Bindings *bindings, void *data) {
  Assembly *assembly = data;
  Bindings  own      = *bindings;

  if (assembly->task == TASK_MATRIX) {
    const Target   whole = bindings->out[0];
    const CeedSize start = assembly->starts[index], end = start + leaf_num_entries(leaf);
    const CeedSize next = assembly->starts[index + 1] < assembly->count ? assembly->starts[index + 1] : whole.length;

    // What no leaf writes is zero: the tail of a longer vector, and the entries of operators whose elements hold no point.
    if (whole.overwrite) CeedCall(array_fill(leaf->object.ceed, whole.values, start, 0));
    CeedCall(array_fill(leaf->object.ceed, whole.values + end, next - end, 0));
    own.out[0] = (Target){whole.values + start, end - start, true};
  }
  if (!linearization_is_kept(leaf) && leaf->lowering->is_fused[assembly->task])
    CeedCall(route_run_fused(leaf, assembly->task, &own));
  else
    CeedCall(staged_assemble(leaf, assembly->task, &own));
  if (assembly->task == TASK_MATRIX) return CEED_ERROR_SUCCESS;
  return repeats_add(leaf, assembly->task, &own);
}

static int assemble(CeedOperator op, Task task, CeedVector assembled, bool overwrites, CeedRequest *request) {
  Leaves   all, leaves = {0};
  Assembly assembly = {.task = task};

  CeedCall(assembly_check(op, task, &all, &assembly.count));
  CeedCall(call_check_vector(op, assembled, assembly.count, "assembled"));
  if (object_ceed(assembled)) CeedCall(vector_check_access(assembled, overwrites ? ACCESS_OVERWRITE : ACCESS_UPDATE));
  CeedCall(leaves_make_offers(&all, task));
  for (CeedSize i = 0, start = 0; i < all.count; start += leaf_num_entries(all.items[i++])) {
    CeedOperator leaf = all.items[i];

    if (!leaf_num_entries(leaf) || plan_is_empty(&leaf->lowering->plan)) continue;
    assembly.starts[leaves.count] = start;
    leaves.items[leaves.count++]  = leaf;
    if (linearization_is_kept(leaf)) {
      CeedCall(linearization_update(leaf));
    } else {
      linearization_forget(leaf);
      CeedCall(route_choose(leaf, task));
    }
  }
  assembly.starts[leaves.count] = assembly.count;
  CeedCall(call_run(&(Call){.op                   = op,
                            .leaves               = &leaves,
                            .out                  = assembled,
                            .overwrites_active    = overwrites,
                            .is_assembly          = true,
                            .takes_linearizations = true,
                            .action               = assemble_leaf,
                            .data                 = &assembly}));
  return request_finish(op->object.ceed, request);
}

int CeedOperatorLinearAssembleDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *request) {
  REQUIRE(op, assembled);
  return assemble(op, TASK_DIAGONAL, assembled, true, request);
}

int CeedOperatorLinearAssembleAddDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *request) {
  REQUIRE(op, assembled);
  return assemble(op, TASK_DIAGONAL, assembled, false, request);
}

int CeedOperatorLinearAssemblePointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *request) {
  REQUIRE(op, assembled);
  return assemble(op, TASK_POINT_BLOCKS, assembled, true, request);
}

int CeedOperatorLinearAssembleAddPointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest *request) {
  REQUIRE(op, assembled);
  return assemble(op, TASK_POINT_BLOCKS, assembled, false, request);
}

int CeedOperatorLinearAssemble(CeedOperator op, CeedVector values) {
  REQUIRE(op, values);
  return assemble(op, TASK_MATRIX, values, true, CEED_REQUEST_ORDERED);
}
