// Makes and runs the sub-plans of an assembly.
#include "interface/plan/split.h"

#include <stdlib.h>

// Indices of an input group and an output group.
typedef struct {
  int in, out;
} GroupPair;

typedef struct {
  Plan  plan;
  Offer offer;
} SubPlan;

struct Split {
  const Plan         *whole;
  CeedVector          zeros;
  CeedElemRestriction blanks[CEED_FIELD_MAX];  // by active input field: gives every point the first entries of `zeros`
  int                 count;
  SubPlan             subs[];
};

// Lists the pairs in the order of the matrix's entries, and returns their number.
static int pairs_list(const Shape *shape, Task task, GroupPair pairs[CEED_FIELD_MAX * CEED_FIELD_MAX]) {
  int count = 0;

  for (int i = 0; i < shape->in.num_groups; i++) {
    for (int j = 0; j < shape->out.num_groups; j++) {
      const GroupShape *in = &shape->in.groups[i], *out = &shape->out.groups[j];
      const bool        is_needed = task == TASK_MATRIX || in->restriction == out->restriction;

      if (in->is_active && out->is_active && is_needed) pairs[count++] = (GroupPair){i, j};
    }
  }
  return count;
}

bool plan_may_fuse_assembly(const Plan *plan, Task task) {
  const Shape *shape = &plan->shape;
  GroupPair    pairs[CEED_FIELD_MAX * CEED_FIELD_MAX];
  const int    count = pairs_list(shape, task, pairs);

  if (!count || count > MAX_SUB_PLANS) return false;
  for (int i = 0; i < count && task != TASK_MATRIX; i++) {
    if (shape->in.groups[pairs[i].in].basis != shape->out.groups[pairs[i].out].basis) return false;
  }
  return true;
}

static void sub_plan_lower(const Split *split, const BoundField *const fields[2], GroupPair pair, Plan *plan) {
  const Plan                       *whole = split->whole;
  const SideShape                  *in = &whole->shape.in, *out = &whole->shape.out;
  BoundField                        inputs[CEED_FIELD_MAX], outputs[CEED_FIELD_MAX];
  struct CeedQFunctionField_private plain[CEED_FIELD_MAX];

  for (int i = 0; i < in->num_fields; i++) {
    inputs[i] = fields[SIDE_IN][i];
    if (!in->fields[i].is_active || in->fields[i].group == pair.in) continue;
    // At points there are no strided fields without a basis, so the zeros are nodal values.
    inputs[i].vector = split->zeros;
    if (whole->points) continue;
    plain[i]      = *inputs[i].declared;
    plain[i].mode = CEED_EVAL_NONE;
    inputs[i]     = (BoundField){&plain[i], split->blanks[i], CEED_BASIS_NONE, split->zeros};
  }
  // An assembly writes no passive output, so any vector will do.
  for (int i = 0; i < out->num_fields; i++) {
    outputs[i] = fields[SIDE_OUT][i];
    if (out->fields[i].group != pair.out) outputs[i].vector = split->zeros;
  }
  plan->ceed             = whole->ceed;
  plan->num_elem         = whole->num_elem;
  plan->qf               = whole->qf;
  plan->points           = whole->points;
  plan->coordinates      = whole->coordinates;
  plan->shape.num_points = whole->shape.num_points;
  plan_lower(plan, inputs, outputs);
}

static int blanks_create(Split *split) {
  const Plan      *whole  = split->whole;
  const SideShape *in     = &whole->shape.in;
  const CeedSize   length = whole->points ? whole->restrictions[in->groups[in->first_active_group].restriction]->l_size : in->active_size;

  CeedCall(CeedVectorCreate(whole->ceed, length, &split->zeros));
  CeedCall(CeedVectorSetValue(split->zeros, 0));
  for (int i = 0; i < in->num_fields; i++) {
    if (!in->fields[i].is_active || whole->points) continue;
    const CeedSize l_size = (CeedSize)whole->num_elem * whole->shape.num_points * in->fields[i].size;

    CeedCall(CeedElemRestrictionCreateStrided(whole->ceed, whole->num_elem, whole->shape.num_points, in->fields[i].size, l_size,
                                              (CeedInt[]){0, 1, 0}, &split->blanks[i]));
  }
  return CEED_ERROR_SUCCESS;
}

int split_create(const Plan *plan, const BoundField *const fields[2], Task task, Split **result) {
  GroupPair pairs[CEED_FIELD_MAX * CEED_FIELD_MAX];
  const int count = pairs_list(&plan->shape, task, pairs);
  Split    *split;

  CeedCall(host_allocate(plan->ceed, 1, sizeof *split + count * sizeof *split->subs, &split));
  split->whole    = plan;
  const int error = blanks_create(split);

  if (error) {
    split_destroy(split);
    return error;
  }
  for (; split->count < count; split->count++) {
    SubPlan *sub = &split->subs[split->count];

    sub_plan_lower(split, fields, pairs[split->count], &sub->plan);
    sub->offer = (Offer){.plan = &sub->plan, .task = task};
  }
  *result = split;
  return CEED_ERROR_SUCCESS;
}

void split_destroy(Split *split) {
  if (!split) return;
  for (int i = 0; i < split->count; i++) offer_release(&split->subs[i].offer);
  for (int i = 0; i < CEED_FIELD_MAX; i++) object_destroy(&split->blanks[i]);
  object_destroy(&split->zeros);
  free(split);
}

int split_offers(Split *split, Offer *offers[MAX_SUB_PLANS]) {
  for (int i = 0; i < split->count; i++) offers[i] = &split->subs[i].offer;
  return split->count;
}

// The entries of an element in the side's one active group.
static CeedSize active_entries(const SideShape *side) {
  return (CeedSize)side->groups[side->first_active_group].elem_size * side->groups[side->first_active_group].num_comp;
}

static int subs_run(Split *split, const Bindings *whole, const CeedScalar *zeros) {
  Target target = whole->out[0];

  for (SubPlan *sub = split->subs; sub < split->subs + split->count; sub++) {
    const Shape *shape     = &sub->plan.shape;
    const bool   is_matrix = sub->offer.task == TASK_MATRIX;

    if (is_matrix) target.length = sub->plan.num_elem * active_entries(&shape->in) * active_entries(&shape->out);
    Bindings bindings = {.out = {target}, .coordinates = whole->coordinates};

    for (int i = 0; i < shape->in.num_vectors; i++) {
      bindings.in[i] = zeros;
      for (int j = 0; j < split->whole->shape.in.num_vectors; j++) {
        if (split->whole->in_vectors[j] == sub->plan.in_vectors[i]) bindings.in[i] = whole->in[j];
      }
    }
    CeedCall(offer_run(&sub->offer, &bindings));
    if (is_matrix)
      target.values += target.length;
    else
      target.overwrite = false;
  }
  return CEED_ERROR_SUCCESS;
}

int split_run(Split *split, const Bindings *bindings) {
  const CeedScalar *zeros;

  CeedCall(CeedVectorGetArrayRead(split->zeros, split->whole->ceed->backend->mem_type, &zeros));
  const int error = subs_run(split, bindings, zeros);

  CeedVectorRestoreArrayRead(split->zeros, &zeros);
  return error;
}
