// Assembly of the QFunction, and its cache.
#include "interface/assembly/linearize.h"

typedef struct {
  Derivative       *derivative;
  const ChunkWork  *consumer;
  Linearization    *cache;  // NULL to evaluate
  const CeedScalar *cached;
  Evaluator         evaluator;
  // 2 num_in - 1 rows, all zero but the middle one: each unit input is a window on them.
  CeedScalar *units;
  CeedSize    units_count;  // the points for which they are in place
  CeedScalar *out[CEED_FIELD_MAX];
} Linearizer;

static CeedSize linearizer_lay_out(void *data, Arena *arena) {
  Linearizer    *linearizer = data;
  Derivative    *derivative = linearizer->derivative;
  const Shape   *shape      = &derivative->stage.plan->shape;
  const CeedSize num_points = arena->num_points;

  derivative->values      = arena_take(arena, num_points * derivative->num_in * derivative->num_out);
  linearizer->units       = arena_take(arena, num_points * (2 * derivative->num_in - 1));
  linearizer->units_count = 0;
  for (int i = 0; i < shape->out.num_fields; i++) {
    linearizer->out[i] = arena_take(arena, shape->out.fields[i].is_active ? 0 : num_points * shape->out.fields[i].size);
  }

  const CeedSize on_top = stage_lay_out(&derivative->stage, arena);

  return on_top + (linearizer->consumer->lay_out ? linearizer->consumer->lay_out(linearizer->consumer->data, arena) : 0);
}

static int linearizer_evaluate(Linearizer *linearizer, ElemRange range) {
  Derivative    *derivative = linearizer->derivative;
  Stage         *stage      = &derivative->stage;
  const Shape   *shape      = &stage->plan->shape;
  const CeedSize count = stage_layout(stage->plan, range).comp, middle = derivative->num_in - 1;

  if (linearizer->units_count != count) {
    CeedCall(array_fill(stage->plan->ceed, linearizer->units, (2 * middle + 1) * count, 0));
    CeedCall(array_fill(stage->plan->ceed, linearizer->units + middle * count, count, 1));
    linearizer->units_count = count;
  }
  CeedCall(stage_load_inputs(stage, range));
  for (CeedSize a = 0; a < derivative->num_in; a++) {
    for (int i = 0; i < shape->in.num_fields; i++) {
      if (shape->in.fields[i].is_active) stage->in[i] = linearizer->units + (middle - a + shape->in.fields[i].first_active) * count;
    }
    for (int i = 0; i < shape->out.num_fields; i++) {
      if (!shape->out.fields[i].is_active) continue;
      linearizer->out[i] = derivative->values + (a * derivative->num_out + shape->out.fields[i].first_active) * count;
    }
    CeedCall(evaluator_run(&linearizer->evaluator, (CeedInt)count, stage->in, linearizer->out));
  }
  return CEED_ERROR_SUCCESS;
}

static int linearizer_chunk(void *data, ElemRange range) {
  Linearizer *linearizer = data;
  Derivative *derivative = linearizer->derivative;
  const Plan *plan       = derivative->stage.plan;

  CeedCall(stage_load_points(&derivative->stage, range));
  if (linearizer->cache) {
    CeedCall(plan->ceed->backend->gather(linearizer->cache->restriction, range, linearizer->cached, stage_layout(plan, range),
                                         derivative->values));
  } else {
    CeedCall(linearizer_evaluate(linearizer, range));
  }
  CeedCall(stage_clear_padding(&derivative->stage, range, (CeedSize)derivative->num_in * derivative->num_out, derivative->values));
  return linearizer->consumer->run(linearizer->consumer->data, range);
}

int linearize_chunks(CeedOperator op, const Bindings *bindings, bool from_cache, Derivative *derivative, const ChunkWork *consumer) {
  const Plan *plan       = &op->lowering->plan;
  Linearizer  linearizer = {.derivative = derivative, .consumer = consumer, .cache = from_cache ? op->linearization : NULL};

  *derivative = (Derivative){.stage   = {.plan = plan, .bindings = bindings, .skips_active = true},
                             .num_in  = (CeedInt)plan->shape.in.active_size,
                             .num_out = (CeedInt)plan->shape.out.active_size};
  if (from_cache)
    CeedCall(CeedVectorGetArrayRead(linearizer.cache->values, plan->ceed->backend->mem_type, &linearizer.cached));
  else
    CeedCall(evaluator_open(plan->qf, &linearizer.evaluator));

  const int error = chunks_run(plan, &(ChunkWork){linearizer_lay_out, linearizer_chunk, &linearizer, consumer->spans, consumer->num_spans});

  if (from_cache)
    CeedVectorRestoreArrayRead(linearizer.cache->values, &linearizer.cached);
  else
    evaluator_close(&linearizer.evaluator);
  return error;
}

// Writes D to the L-vector of a restriction.
typedef struct {
  Derivative          derivative;
  CeedElemRestriction restriction;
  Target             *target;
} Storing;

static int storing_chunk(void *data, ElemRange range) {
  Storing    *storing = data;
  const Plan *plan    = storing->derivative.stage.plan;

  CeedCall(target_clear(plan->ceed, storing->target));
  return plan->ceed->backend->scatter_add(storing->restriction, range, storing->derivative.values, stage_layout(plan, range),
                                          storing->target->values);
}

static int storing_leaf(CeedOperator leaf, int index, Bindings *bindings, void *data) {
  Storing storing = {.restriction = data, .target = &bindings->out[0]};

  (void)index;
  return linearize_chunks(leaf, bindings, false, &storing.derivative, &(ChunkWork){.run = storing_chunk, .data = &storing});
}

static int pair_fill(CeedOperator op, CeedVector values, CeedElemRestriction restriction) {
  Leaves      leaves;
  const char *host_reason;

  CeedCall(operator_leaves(op, &leaves));
  if (!plan_is_empty(&op->lowering->plan)) CeedCall(qfunction_prepare(op->qf, &host_reason));
  op->is_setup_done = true;
  return call_run(&(Call){.op                = op,
                          .leaves            = &leaves,
                          .out               = values,
                          .overwrites_active = true,
                          .is_assembly       = true,
                          .action            = storing_leaf,
                          .data              = restriction});
}

static int pair_create_restriction(const Plan *plan, CeedElemRestriction *restriction) {
  const Shape   *shape    = &plan->shape;
  const CeedSize num_comp = shape->in.active_size * shape->out.active_size;

  CeedCheck(num_comp, plan->ceed, CEED_ERROR_BACKEND, "Cannot assemble a QFunction without active inputs and outputs");
  CeedCheck(num_comp <= INT32_MAX, plan->ceed, CEED_ERROR_DIMENSION, "The assembled QFunction would have %td components", num_comp);
  if (plan->points) {
    RestrictionArrays arrays;

    CeedCall(restriction_arrays(plan->points, CEED_MEM_HOST, &arrays));
    return CeedElemRestrictionCreateAtPoints(plan->ceed, plan->num_elem, plan->points->num_points, (CeedInt)num_comp,
                                             plan->points->num_points * num_comp, CEED_MEM_HOST, CEED_COPY_VALUES, arrays.offsets,
                                             restriction);
  }

  // Clients index the vector with the E layout, which backend strides need not follow.
  const Strides layout = ceed_element_layout(plan->ceed, plan->num_elem, shape->num_points, (CeedInt)num_comp);

  CeedCheck(layout.comp <= INT32_MAX && layout.elem <= INT32_MAX, plan->ceed, CEED_ERROR_DIMENSION,
            "The strides %td and %td of the assembled QFunction do not fit a CeedInt", layout.comp, layout.elem);
  return CeedElemRestrictionCreateStrided(plan->ceed, plan->num_elem, shape->num_points, (CeedInt)num_comp,
                                          num_comp * plan->num_elem * shape->num_points,
                                          (CeedInt[]){(CeedInt)layout.node, (CeedInt)layout.comp, (CeedInt)layout.elem}, restriction);
}

// Makes and fills a new pair. The outputs are left alone on failure.
static int pair_create(CeedOperator op, CeedVector *values, CeedElemRestriction *restriction) {
  CeedVector          new_values      = NULL;
  CeedElemRestriction new_restriction = NULL;
  int                 error           = pair_create_restriction(&op->lowering->plan, &new_restriction);

  if (!error) error = CeedVectorCreate(op->object.ceed, new_restriction->l_size, &new_values);
  if (!error) error = pair_fill(op, new_values, new_restriction);
  object_deliver(new_values, error, values);
  return object_deliver(new_restriction, error, restriction);
}

int linearization_create(CeedOperator op, CeedVector *values, CeedElemRestriction *restriction) {
  CeedCall(fields_check_complete(op));
  CeedCall(lowering_update(op));
  return pair_create(op, values, restriction);
}

int linearization_update(CeedOperator op) {
  Linearization *cache = op->linearization;

  if (!cache->values) {
    CeedCall(pair_create(op, &cache->values, &cache->restriction));
  } else if (cache->is_stale || !cache->is_reused) {
    CeedCall(pair_fill(op, cache->values, cache->restriction));
  }
  cache->is_stale = false;
  return CEED_ERROR_SUCCESS;
}

int linearization_check_points(CeedOperator op) {
  for (Side side = SIDE_IN; side <= SIDE_OUT && op->is_at_points; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      CeedCheck(!field_is_active(field) || field->basis != CEED_BASIS_NONE, op->object.ceed, CEED_ERROR_UNSUPPORTED,
                "Cannot assemble an operator at points whose active field \"%s\" has no basis", field->declared->name);
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int linearization_check(CeedOperator op) {
  CeedCall(operator_require_plain(op, CEED_ERROR_UNSUPPORTED, "assemble the QFunction of"));
  CeedCall(fields_check_complete(op));
  CeedCall(linearization_check_points(op));
  return lowering_update(op);
}

int CeedOperatorLinearAssembleQFunction(CeedOperator op, CeedVector *assembled, CeedElemRestriction *rstr, CeedRequest *request) {
  REQUIRE(op, assembled, rstr);
  CeedCall(linearization_check(op));
  CeedCall(pair_create(op, assembled, rstr));
  return request_finish(op->object.ceed, request);
}

int CeedOperatorLinearAssembleQFunctionBuildOrUpdate(CeedOperator op, CeedVector *assembled, CeedElemRestriction *rstr,
                                                     CeedRequest *request) {
  REQUIRE(op, assembled, rstr);
  CeedCall(linearization_check(op));
  CeedCall(linearization_attach(op));
  CeedCall(linearization_update(op));
  if (!*assembled) *rstr = NULL;
  CeedCall(object_reference_copy(op->linearization->values, assembled));
  CeedCall(object_reference_copy(op->linearization->restriction, rstr));
  return request_finish(op->object.ceed, request);
}
