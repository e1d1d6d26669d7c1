// The staged executor.
#include "interface/operator/stage.h"

#include "interface/operator/call.h"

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
static void side_measure(const Stage *stage, const SideShape *side, CeedTransposeMode direction, CeedInt num_points, CeedSize *nodes,
                         CeedSize *scratch) {
  for (const FieldShape *field = side->fields; field < side->fields + side->num_fields; field++) {
    if (field->basis == PLAN_ABSENT || field->group == PLAN_ABSENT) continue;
    if (stage->skips_active && (direction == CEED_TRANSPOSE || field->is_active)) continue;

    CeedBasis       basis      = stage->plan->bases[field->basis];
    BasisEvaluation evaluation = stage_evaluation(stage, field, (ElemRange){.count = 1, .max_points = num_points}, direction);

    const CeedSize own_nodes   = (CeedSize)basis->tables.num_nodes * basis->num_comp,
                   own_scratch = basis_scratch_per_element(basis, &evaluation);

    if (own_nodes > *nodes) *nodes = own_nodes;
    if (own_scratch > *scratch) *scratch = own_scratch;
  }
}

CeedSize stage_lay_out(Stage *stage, Arena *arena) {
  const Shape   *shape      = &stage->plan->shape;
  const CeedSize num_points = arena->num_points;
  CeedSize       nodes = 0, scratch = 0;

  side_measure(stage, &shape->in, CEED_NOTRANSPOSE, arena->num_points, &nodes, &scratch);
  side_measure(stage, &shape->out, CEED_TRANSPOSE, arena->num_points, &nodes, &scratch);
  stage->nodes = arena_take(arena, nodes);
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field      = &shape->in.fields[i];
    const bool        is_skipped = stage->skips_active && field->is_active;

    stage->storage[i] = arena_take(arena, is_skipped ? 0 : field->size * num_points);
  }
  if (shape->is_at_points) stage->coordinates = arena_take(arena, stage->plan->points->num_comp * num_points);
  stage->weighted_count = 0;
  return scratch;
}

// A gather pads a cell with its last point. An empty cell has none, so all its fields take the chunk's first point instead.
static int stage_fill_empty_cells(const Stage *stage, ElemRange range, CeedSize num_rows, CeedScalar *rows) {
  const Plan *plan = stage->plan;

  if (!plan->points || stage->min_points > 0 || !num_rows) return CEED_ERROR_SUCCESS;
  return plan->ceed->backend->pad(plan->points, range, PAD_FIRST_POINT, num_rows, rows);
}

int stage_clear_padding(const Stage *stage, ElemRange range, CeedSize num_rows, CeedScalar *rows) {
  const Plan *plan = stage->plan;

  if (!plan->points || stage->min_points == range.max_points || !num_rows) return CEED_ERROR_SUCCESS;
  return plan->ceed->backend->pad(plan->points, range, PAD_ZERO, num_rows, rows);
}

int stage_load_points(Stage *stage, ElemRange range) {
  const Plan       *plan = stage->plan;
  RestrictionArrays points;

  if (!plan->points) return CEED_ERROR_SUCCESS;
  CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &points));
  stage->min_points = range.max_points;
  for (CeedInt e = range.first; e < range.first + range.count; e++) {
    stage->min_points = CeedIntMin(stage->min_points, points.offsets[e + 1] - points.offsets[e]);
  }
  CeedCall(plan->ceed->backend->gather(plan->points, range, stage->bindings->coordinates, stage_layout(plan, range), stage->coordinates));
  // Zeros are multiplied by the polynomials at the padding, so those must be finite whatever another cell's coordinates are.
  return stage->min_points ? CEED_ERROR_SUCCESS : stage_clear_padding(stage, range, plan->points->num_comp, stage->coordinates);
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
    CeedCall(stage_fill_empty_cells(stage, range, field->size, stage->storage[i]));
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
    apply->out[i] = arena_take(arena, (CeedSize)shape->out.fields[i].size * arena->num_points);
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
    CeedCall(stage_clear_padding(&apply->stage, range, side->fields[i].size, apply->out[i]));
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

  const int error = chunks_run(plan, &(ChunkWork){apply_lay_out, apply_chunk, .data = &apply});

  evaluator_close(&apply.evaluator);
  return error;
}
