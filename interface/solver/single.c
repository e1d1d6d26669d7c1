// Single-precision twins of operators.
#include "interface/solver/single.h"

#include <stdlib.h>
#include <string.h>

#include "interface/operator/lowering.h"

struct SingleCopy {
  SingleCopy *next;
  CeedVector  vector;
  float      *values;
  bool        is_current;
};

typedef struct {
  Plan     plan;
  Offer    offer;
  Bindings bindings;  // with the passive inputs and the context
} SingleLeaf;

// The plain operators that have elements.
struct SingleOperator {
  int        count;
  SingleLeaf leaves[];
};

void single_copies_expire(SingleCopy *copies) {
  for (SingleCopy *copy = copies; copy; copy = copy->next) copy->is_current = false;
}

void single_copies_release(Ceed ceed, SingleCopy **copies) {
  for (SingleCopy *copy; (copy = *copies); free(copy)) {
    *copies = copy->next;
    array_release(ceed, &copy->values);
    object_destroy(&copy->vector);
  }
}

static int copy_convert(Ceed ceed, SingleCopy *copy) {
  const CeedScalar *source;

  CeedCall(array_provide(ceed, copy->vector->length, sizeof(float), &copy->values));
  CeedCall(CeedVectorGetArrayRead(copy->vector, ceed->backend->mem_type, &source));
  const int error = formula_run(ceed, (Formula){FORMULA_narrow, true, copy->vector->length, .arrays = {copy->values, source}});

  CeedVectorRestoreArrayRead(copy->vector, &source);
  copy->is_current = !error;
  return error;
}

static int copy_get(Ceed ceed, SingleCopy **copies, CeedVector vector, const CeedScalar **values) {
  SingleCopy **link = copies;

  while (*link && (*link)->vector != vector) link = &(*link)->next;
  if (!*link) {
    CeedCall(ALLOCATE(ceed, 1, link));
    (*link)->vector = object_reference(vector);
  }
  if (!(*link)->is_current) CeedCall(copy_convert(ceed, *link));
  *values = (const void *)(*link)->values;
  return CEED_ERROR_SUCCESS;
}

static int leaf_copy_context(Ceed ceed, SingleLeaf *leaf) {
  CeedQFunctionContext context = leaf->plan.qf->context;
  const size_t         bytes   = leaf->plan.shape.context_size;
  void                *data;

  if (!bytes) return CEED_ERROR_SUCCESS;
  // A whole number of scalars, as a context's own storage is.
  CeedCall(array_provide(ceed, (CeedSize)((bytes - 1) / sizeof(CeedScalar) + 1), sizeof(CeedScalar), &leaf->bindings.context));
  CeedCall(CeedQFunctionContextGetDataRead(context, ceed->backend->mem_type, &data));
  const int error = array_copy(ceed, leaf->bindings.context, data, bytes);

  CeedQFunctionContextRestoreDataRead(context, &data);
  return error;
}

static int leaf_bind(Ceed ceed, SingleCopy **copies, SingleLeaf *leaf) {
  const Shape *shape = &leaf->plan.shape;

  for (int i = 0; i < shape->in.num_groups; i++) {
    const GroupShape *group    = &shape->in.groups[i];
    const bool        is_spare = shape->compact[i].is_compact && !shape->compact[i].num_whole;

    if (!group->is_active && !is_spare)
      CeedCall(copy_get(ceed, copies, leaf->plan.in_vectors[group->vector], &leaf->bindings.in[group->vector]));
  }
  return leaf_copy_context(ceed, leaf);
}

// Why the backend is not even asked, or NULL.
static const char *plan_obstacle(const Plan *plan) {
  if (plan->ceed->policy.is_staged || !plan->ceed->backend->fuses_single) return "the resource has no route in single precision";
  if (plan->shape.is_at_points) return "an operator is at points";
  if (plan->shape.out.num_vectors != 1 || plan->out_vectors[0] != CEED_VECTOR_ACTIVE) return "an operator has a passive output";
  return NULL;
}

// Lists the plain operators that have elements, with current plans.
static int leaves_lower(CeedOperator op, Leaves *leaves) {
  int count = 0;

  CeedCall(operator_ready_leaves(op, leaves));
  for (int i = 0; i < leaves->count; i++) {
    CeedCall(lowering_update(leaves->items[i]));
    if (!plan_is_empty(&leaves->items[i]->lowering->plan)) leaves->items[count++] = leaves->items[i];
  }
  leaves->count = count;
  return CEED_ERROR_SUCCESS;
}

static void leaf_release_compact(SingleLeaf *leaf) {
  for (int i = 0; i < leaf->plan.shape.in.num_groups; i++) compact_release(&leaf->plan, i);
}

static int leaf_find_compact(SingleLeaf *leaf, int group) {
  CeedVector        vector = leaf->plan.in_vectors[leaf->plan.shape.in.groups[group].vector];
  const CeedScalar *values;

  CeedCall(CeedVectorGetArrayRead(vector, leaf->plan.ceed->backend->mem_type, &values));
  const int error = compact_find(&leaf->plan, group, values);

  CeedVectorRestoreArrayRead(vector, &values);
  return error;
}

// Takes the operator's plan and the form of its stored data as they are now. The route stays if it was made for the same shape.
static int leaf_lower(Ceed ceed, const Plan *plan, SingleLeaf *leaf) {
  Plan old;

  memcpy(&old, &leaf->plan, sizeof old);
  leaf_release_compact(leaf);
  memcpy(&leaf->plan, plan, sizeof *plan);
  leaf->plan.shape.is_single = true;
  for (int i = 0; i < plan->shape.in.num_groups; i++) {
    if (compact_is_possible(&leaf->plan, i)) CeedCall(leaf_find_compact(leaf, i));
  }
  if (!memcmp((const char *)&old.shape, (const char *)&leaf->plan.shape, sizeof old.shape)) return CEED_ERROR_SUCCESS;
  leaf->offer.plan = &old;
  offer_release(&leaf->offer);
  leaf->offer = (Offer){.plan = &leaf->plan, .task = TASK_APPLY};
  array_release(ceed, &leaf->bindings.context);
  return CEED_ERROR_SUCCESS;
}

int single_lower(Ceed ceed, CeedOperator op, SingleOperator **single, Offers *offers, char reason[REASON_SIZE]) {
  Leaves leaves;

  CeedCall(leaves_lower(op, &leaves));
  const char *obstacle = leaves.count ? NULL : "an operator has no elements";

  for (int i = 0; i < leaves.count && !obstacle; i++) obstacle = plan_obstacle(&leaves.items[i]->lowering->plan);
  if (obstacle) {
    snprintf(reason, REASON_SIZE, "%s", obstacle);
    return CEED_ERROR_SUCCESS;
  }
  if (*single && (*single)->count != leaves.count) single_release(ceed, single);
  if (!*single) CeedCall(host_allocate(ceed, 1, sizeof **single + leaves.count * sizeof(SingleLeaf), single));
  (*single)->count = leaves.count;
  for (int i = 0; i < leaves.count; i++) {
    CeedCall(leaf_lower(ceed, &leaves.items[i]->lowering->plan, &(*single)->leaves[i]));
    offers_add(offers, &(*single)->leaves[i].offer);
  }
  return CEED_ERROR_SUCCESS;
}

int single_bind(Ceed ceed, SingleOperator *single, SingleCopy **copies, char reason[REASON_SIZE]) {
  for (SingleLeaf *leaf = single->leaves; leaf < single->leaves + single->count; leaf++) {
    CeedCall(offer_update(&leaf->offer));
    if (!leaf->offer.answer.route) {
      snprintf(reason, REASON_SIZE, "%s", leaf->offer.answer.reason);
      break;
    }
    CeedCall(leaf_bind(ceed, copies, leaf));
  }
  return CEED_ERROR_SUCCESS;
}

void single_release(Ceed ceed, SingleOperator **single) {
  for (int i = 0; *single && i < (*single)->count; i++) {
    SingleLeaf *leaf = &(*single)->leaves[i];

    offer_release(&leaf->offer);
    leaf_release_compact(leaf);
    array_release(ceed, &leaf->bindings.context);
  }
  free(*single);
  *single = NULL;
}

int single_apply(SingleOperator *single, const float *in, float *out, CeedSize out_length, bool adds) {
  for (SingleLeaf *leaf = single->leaves; leaf < single->leaves + single->count; leaf++) {
    const Backend *backend  = leaf->plan.ceed->backend;
    FusedRoute    *answer   = &leaf->offer.answer;
    Bindings       bindings = leaf->bindings;

    for (int i = 0; i < leaf->plan.shape.in.num_vectors; i++) {
      if (leaf->plan.in_vectors[i] == CEED_VECTOR_ACTIVE) bindings.in[i] = (const void *)in;
    }
    bindings.out[0] = (Target){(void *)out, out_length, .overwrite = !adds && leaf == single->leaves};
    if (answer->is_tuning_due) CeedCall(backend->tune(&leaf->plan, &bindings, answer));
    CeedCall(backend->run(answer->route, &leaf->plan, &bindings));
  }
  return CEED_ERROR_SUCCESS;
}

bool single_interpolates_passive(const SingleOperator *single) {
  for (int i = 0; i < single->count; i++) {
    const SideShape *side = &single->leaves[i].plan.shape.in;

    for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
      if (!group->is_active && group->basis != PLAN_ABSENT) return true;
    }
  }
  return false;
}
