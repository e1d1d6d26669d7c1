// The staged executor.
#include "interface/operator/stage.h"

#include <stdlib.h>

#include "interface/operator/call.h"

enum { HOST_CHUNK_BYTES = 256 << 10, DEVICE_CHUNK_BYTES = 96 << 20, ALIGNED_SCALARS = CEED_ALIGN / sizeof(CeedScalar) };

CeedScalar *arena_take(Arena *arena, CeedSize per_element) {
  CeedScalar    *array = arena->block ? arena->block + arena->used : NULL;
  const CeedSize count = per_element * arena->num_elem;

  arena->used += (count + ALIGNED_SCALARS - 1) / ALIGNED_SCALARS * ALIGNED_SCALARS;
  return array;
}

// Runs the work on one chunk. At points it is padded to its own fullest element, so that one crowded cell does not slow the whole mesh.
static int chunk_run(const Plan *plan, const ChunkWork *work, CeedInt first, CeedInt capacity) {
  ElemRange         range = {first, CeedIntMin(capacity, plan->num_elem - first), plan->shape.is_at_points};
  RestrictionArrays points;

  if (plan->points) CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &points));
  for (CeedInt e = first; plan->points && e < first + range.count; e++) {
    range.max_points = CeedIntMax(range.max_points, points.offsets[e + 1] - points.offsets[e]);
  }
  return work->run(work->data, range);
}

int chunks_run(const Plan *plan, const ChunkWork *work) {
  Arena          arena  = {.num_elem = ALIGNED_SCALARS};
  const CeedSize on_top = work->lay_out(work->data, &arena);
  const CeedSize bytes  = ceed_has_device(plan->ceed) ? DEVICE_CHUNK_BYTES : HOST_CHUNK_BYTES;
  const CeedSize fit    = bytes / (CeedSize)sizeof(CeedScalar) / (arena.used / arena.num_elem + on_top + 1);
  int            error  = CEED_ERROR_SUCCESS;

  arena = (Arena){.num_elem = fit < 1 ? 1 : (fit < plan->num_elem ? fit : plan->num_elem)};
  work->lay_out(work->data, &arena);
  CeedCall(scratch_take(plan->ceed, arena.used, &arena.block));
  arena.used = 0;
  work->lay_out(work->data, &arena);
  for (CeedSize first = 0; first < plan->num_elem && !error; first += arena.num_elem) {
    error = chunk_run(plan, work, (CeedInt)first, (CeedInt)arena.num_elem);
  }
  scratch_return(plan->ceed, arena.block);
  return error;
}

int array_fill(Ceed ceed, CeedScalar *array, CeedSize count, CeedScalar value) {
  if (!count) return CEED_ERROR_SUCCESS;
  return ceed->backend->vector_update(ceed, &(VectorUpdate){VECTOR_SET, count, 1, .alpha = value, .w = array});
}

// The evaluation that takes a field from its nodes, in the Ceed's E layout, to the QFunction's array, or back.
static BasisEvaluation stage_evaluation(const Stage *stage, const FieldShape *field, ElemRange range, CeedTransposeMode direction) {
  const Plan *plan  = stage->plan;
  CeedBasis   basis = plan->bases[field->basis];

  return (BasisEvaluation){.num_elem          = range.count,
                           .num_comp          = field->mode == CEED_EVAL_WEIGHT ? 1 : basis->num_comp,
                           .mode              = field->mode,
                           .direction         = direction,
                           .node_layout       = ceed_element_layout(plan->ceed, range.count, basis->tables.num_nodes, basis->num_comp),
                           .point_layout      = stage_layout(plan, range),
                           .coordinates       = stage->coordinates,
                           .coordinate_layout = stage_layout(plan, range),
                           .num_points        = (CeedInt)stage_layout(plan, range).elem};
}

// Raises `*nodes` and `*scratch` to what one element of any field with a basis needs on this side.
static void side_measure(const Stage *stage, const SideShape *side, CeedTransposeMode direction, CeedSize *nodes, CeedSize *scratch) {
  for (const FieldShape *field = side->fields; field < side->fields + side->num_fields; field++) {
    if (field->basis == PLAN_ABSENT || field->group == PLAN_ABSENT) continue;
    if (stage->skips_active && (direction == CEED_TRANSPOSE || side->groups[field->group].is_active)) continue;

    CeedBasis       basis      = stage->plan->bases[field->basis];
    BasisEvaluation evaluation = stage_evaluation(stage, field, (ElemRange){.count = 1}, direction);

    const CeedSize own_nodes   = (CeedSize)basis->tables.num_nodes * basis->num_comp,
                   own_scratch = basis_scratch_per_element(basis, &evaluation);

    if (own_nodes > *nodes) *nodes = own_nodes;
    if (own_scratch > *scratch) *scratch = own_scratch;
  }
}

CeedSize stage_lay_out(Stage *stage, Arena *arena) {
  const Shape   *shape      = &stage->plan->shape;
  const CeedSize num_points = shape->num_points;
  CeedSize       nodes = 0, scratch = 0;

  side_measure(stage, &shape->in, CEED_NOTRANSPOSE, &nodes, &scratch);
  side_measure(stage, &shape->out, CEED_TRANSPOSE, &nodes, &scratch);
  stage->nodes = arena_take(arena, nodes);
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field      = &shape->in.fields[i];
    const bool        is_skipped = stage->skips_active && plan_field_is_active(&shape->in, i);

    stage->storage[i] = arena_take(arena, is_skipped ? 0 : field->size * num_points);
  }
  if (shape->is_at_points) {
    stage->coordinates = arena_take(arena, stage->plan->points->num_comp * num_points);
    stage->mask        = arena_take(arena, num_points);
  }
  return scratch;
}

int stage_load_points(Stage *stage, ElemRange range) {
  const Plan       *plan    = stage->plan;
  const Strides     layout  = stage_layout(plan, range);
  const Backend    *backend = plan->ceed->backend;
  RestrictionArrays points;
  CeedScalar       *mask = stage->mask;

  if (!plan->points) return CEED_ERROR_SUCCESS;
  CeedCall(backend->gather(plan->points, range, stage->bindings->coordinates, layout, stage->coordinates));
  CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &points));
  if (ceed_has_device(plan->ceed)) CeedCall(ALLOCATE(plan->ceed, layout.comp, &mask));
  for (CeedInt e = 0; e < range.count; e++) {
    const CeedInt count = points.offsets[range.first + e + 1] - points.offsets[range.first + e];

    for (CeedInt i = 0; i < layout.elem; i++) mask[e * layout.elem + i] = i < count;
  }
  if (mask == stage->mask) return CEED_ERROR_SUCCESS;

  const int error = memory_copy(plan->ceed, stage->mask, CEED_MEM_DEVICE, mask, CEED_MEM_HOST, layout.comp * sizeof *mask);

  free(mask);
  return error;
}

// Whether a chunk of a strided L-vector is laid out as the QFunction's array already.
static bool is_laid_out(CeedElemRestriction restriction, ElemRange range, Strides layout) {
  const Strides own = restriction->strides;

  return restriction->type == CEED_RESTRICTION_STRIDED && (restriction->elem_size == 1 || own.node == layout.node) &&
         (restriction->num_comp == 1 || own.comp == layout.comp) && (range.count == 1 || own.elem == layout.elem);
}

static int stage_load_group(Stage *stage, int index, ElemRange range) {
  const Plan         *plan        = stage->plan;
  const SideShape    *side        = &plan->shape.in;
  const GroupShape   *group       = &side->groups[index];
  CeedElemRestriction restriction = plan->restrictions[group->restriction];
  const CeedScalar   *values      = stage->bindings->in[group->vector];
  bool                has_nodes   = false;

  for (int i = 0; i < side->num_fields; i++) {
    const FieldShape *field = &side->fields[i];

    if (field->group != index) continue;
    stage->in[i] = stage->storage[i];
    if (group->basis != PLAN_ABSENT) {
      const BasisEvaluation evaluation = stage_evaluation(stage, field, range, CEED_NOTRANSPOSE);

      if (!has_nodes) CeedCall(plan->ceed->backend->gather(restriction, range, values, evaluation.node_layout, stage->nodes));
      has_nodes = true;
      CeedCall(basis_evaluate(plan->bases[group->basis], &evaluation, stage->nodes, stage->storage[i]));
    } else if (is_laid_out(restriction, range, stage_layout(plan, range))) {
      stage->in[i] = values + range.first * restriction->strides.elem;
    } else {
      CeedCall(plan->ceed->backend->gather(restriction, range, values, stage_layout(plan, range), stage->storage[i]));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int stage_load_weights(Stage *stage, int index, ElemRange range) {
  const Plan       *plan  = stage->plan;
  const FieldShape *field = &plan->shape.in.fields[index];

  stage->in[index] = stage->storage[index];
  if (plan->points) return array_fill(plan->ceed, stage->storage[index], stage_layout(plan, range).comp, 1);

  const BasisEvaluation evaluation = stage_evaluation(stage, field, range, CEED_NOTRANSPOSE);

  return basis_evaluate(plan->bases[field->basis], &evaluation, NULL, stage->storage[index]);
}

int stage_load_inputs(Stage *stage, ElemRange range) {
  const SideShape *side  = &stage->plan->shape.in;
  const CeedSize   count = stage_layout(stage->plan, range).comp;

  for (int i = 0; i < side->num_groups; i++) {
    if (!stage->skips_active || !side->groups[i].is_active) CeedCall(stage_load_group(stage, i, range));
  }
  for (int i = 0; i < side->num_fields && stage->weighted_count < count; i++) {
    if (side->fields[i].mode == CEED_EVAL_WEIGHT) CeedCall(stage_load_weights(stage, i, range));
  }
  if (stage->weighted_count < count) stage->weighted_count = count;
  return CEED_ERROR_SUCCESS;
}

// An apply: the inputs, and the QFunction's outputs on the same chunk.
typedef struct {
  Stage       stage;
  Evaluator   evaluator;
  Target     *targets;
  CeedScalar *out[CEED_FIELD_MAX];
  bool        is_direct[CEED_FIELD_MAX];  // by field: the QFunction writes straight to the vector
} StagedApply;

static CeedSize apply_lay_out(void *data, Arena *arena) {
  StagedApply *apply = data;
  const Shape *shape = &apply->stage.plan->shape;

  for (int i = 0; i < shape->out.num_fields; i++)
    apply->out[i] = arena_take(arena, (CeedSize)shape->out.fields[i].size * shape->num_points);
  return stage_lay_out(&apply->stage, arena);
}

// Whether an output field alone fills a vector that is to be overwritten, in the QFunction's layout in every chunk.
static bool apply_can_store(const StagedApply *apply, int index, ElemRange first) {
  const Plan         *plan        = apply->stage.plan;
  const SideShape    *side        = &plan->shape.out;
  const GroupShape   *group       = &side->groups[side->fields[index].group];
  CeedElemRestriction restriction = plan->restrictions[group->restriction];
  const Target       *target      = &apply->targets[group->vector];
  const ElemRange     last        = {.count = (plan->num_elem - 1) % first.count + 1};

  for (int i = 0; i < side->num_fields; i++) {
    if (i != index && side->groups[side->fields[i].group].vector == group->vector) return false;
  }
  return group->basis == PLAN_ABSENT && target->overwrite && is_laid_out(restriction, first, stage_layout(plan, first)) &&
         is_laid_out(restriction, last, stage_layout(plan, last)) &&
         (first.count == plan->num_elem || restriction->strides.elem == (CeedSize)restriction->elem_size * restriction->num_comp) &&
         target->length == (CeedSize)plan->num_elem * restriction->elem_size * restriction->num_comp;
}

// Zeroes the padding of a field, which a transposed basis would sum with the real points.
static int apply_mask(const StagedApply *apply, int index, ElemRange range) {
  const Plan    *plan  = apply->stage.plan;
  const CeedSize count = stage_layout(plan, range).comp;

  if (!plan->points || plan->points->min_points == plan->points->max_points) return CEED_ERROR_SUCCESS;
  for (CeedInt j = 0; j < plan->shape.out.fields[index].size; j++) {
    CeedScalar *row = apply->out[index] + j * count;

    CeedCall(plan->ceed->backend->vector_update(plan->ceed,
                                                &(VectorUpdate){VECTOR_PRODUCT, count, 1, .x = apply->stage.mask, .y = row, .w = row}));
  }
  return CEED_ERROR_SUCCESS;
}

static int apply_store_group(StagedApply *apply, int index, ElemRange range) {
  const Plan         *plan        = apply->stage.plan;
  const Backend      *backend     = plan->ceed->backend;
  const SideShape    *side        = &plan->shape.out;
  const GroupShape   *group       = &side->groups[index];
  CeedElemRestriction restriction = plan->restrictions[group->restriction];
  Target             *target      = &apply->targets[group->vector];
  BasisEvaluation     evaluation;
  bool                has_nodes = false;

  for (int i = 0; i < side->num_fields; i++) {
    if (side->fields[i].group != index || apply->is_direct[i]) continue;
    CeedCall(target_clear(plan->ceed, target));
    if (group->basis == PLAN_ABSENT) {
      CeedCall(backend->scatter_add(restriction, range, apply->out[i], stage_layout(plan, range), target->values));
      continue;
    }
    evaluation     = stage_evaluation(&apply->stage, &side->fields[i], range, CEED_TRANSPOSE);
    evaluation.add = has_nodes;
    has_nodes      = true;
    CeedCall(apply_mask(apply, i, range));
    CeedCall(basis_evaluate(plan->bases[group->basis], &evaluation, apply->out[i], apply->stage.nodes));
  }
  return has_nodes ? backend->scatter_add(restriction, range, apply->stage.nodes, evaluation.node_layout, target->values)
                   : CEED_ERROR_SUCCESS;
}

static int apply_chunk(void *data, ElemRange range) {
  StagedApply     *apply = data;
  const Plan      *plan  = apply->stage.plan;
  const SideShape *side  = &plan->shape.out;

  for (int i = 0; i < side->num_fields; i++) {
    const GroupShape *group = &side->groups[side->fields[i].group];

    if (!range.first) apply->is_direct[i] = apply_can_store(apply, i, range);
    if (!apply->is_direct[i]) continue;
    apply->out[i] = apply->targets[group->vector].values + range.first * plan->restrictions[group->restriction]->strides.elem;
  }
  CeedCall(stage_load_points(&apply->stage, range));
  CeedCall(stage_load_inputs(&apply->stage, range));
  CeedCall(evaluator_run(&apply->evaluator, (CeedInt)stage_layout(plan, range).comp, apply->stage.in, apply->out));
  for (int i = 0; i < side->num_groups; i++) CeedCall(apply_store_group(apply, i, range));
  return CEED_ERROR_SUCCESS;
}

int stage_apply(const Plan *plan, Bindings *bindings) {
  StagedApply apply = {.stage = {.plan = plan, .bindings = bindings}, .targets = bindings->out};

  CeedCall(evaluator_open(plan->qf, &apply.evaluator));

  const int error = chunks_run(plan, &(ChunkWork){apply_lay_out, apply_chunk, &apply});

  evaluator_close(&apply.evaluator);
  return error;
}
