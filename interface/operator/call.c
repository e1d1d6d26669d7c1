// Binding the vectors of a call, with care for those that share memory.
#include "interface/operator/call.h"

#include <stdlib.h>
#include <string.h>

#include "interface/plan/deferred.h"

// A distinct vector of the call.
typedef struct {
  CeedVector  vector;
  Target      target;    // `overwrite` holds until the first leaf writes it
  CeedScalar *snapshot;  // its values at the start, if the readers must not see the writers' work
  CeedScalar *backup;    // the same, if only a failure would need them
  int         last_reader;
  bool        is_read, is_written, needs_values, needs_snapshot, is_locked;
  bool        is_entangled;  // its array overlaps that of another vector, which the call writes
  bool        was_current[2];
} Operand;

enum { INLINE_OPERANDS = 2 * CEED_FIELD_MAX + 3, MAX_BACKUP_BYTES = 32 << 20 };
// The table that finds operands is at most a quarter full.
enum { PLACES_PER_OPERAND = 4 };

// The addresses of an operand's array. `reach` is the highest end among the extents up to this one, in the order of their starts.
typedef struct {
  uintptr_t start, end, reach;
  Operand  *operand;
} Extent;

typedef struct {
  const Call *call;
  Ceed        ceed;
  int         count, num_places;
  Operand    *operands;
  int        *places;   // a hash table by vector: one more than the index of its operand, or 0
  Extent     *extents;  // room for one of each operand
} Binder;

int call_check_vector(CeedOperator op, CeedVector vector, CeedSize length, const char *role) {
  Ceed ceed = op->object.ceed;

  CeedCheck(vector, ceed, CEED_ERROR_MINOR, "The operator's %s vector is NULL", role);
  CeedCheck(vector->length >= length, ceed, CEED_ERROR_DIMENSION, "The %s vector has length %td%s, but the operator needs %td", role,
            vector->length, object_ceed(vector) ? "" : " (it is a sentinel)", length);
  return operator_check_vector_ceed(op, vector);
}

int target_clear(Ceed ceed, Target *target) {
  if (target->overwrite) CeedCall(array_fill(ceed, target->values, target->length, 0));
  target->overwrite = false;
  return CEED_ERROR_SUCCESS;
}

static bool targets_overlap(const Target *a, const Target *b) {
  const uintptr_t start_a = (uintptr_t)a->values, start_b = (uintptr_t)b->values;

  return start_a < start_b + b->length * sizeof(CeedScalar) && start_b < start_a + a->length * sizeof(CeedScalar);
}

static int target_copy(Ceed ceed, const Target *target, CeedScalar **copy) {
  CeedCall(scratch_take(ceed, target->length, copy));
  return ceed->backend->vector_update(
      ceed, &(VectorUpdate){.operation = VECTOR_COPY, .count = target->length, .step = 1, .x = target->values, .w = *copy});
}

// Finds the operand of a vector, or adds one. A sentinel or NULL has none.
static Operand *binder_operand(Binder *binder, CeedVector vector) {
  if (!object_ceed(vector)) return NULL;
  const uint32_t hash  = (uint32_t)((uint64_t)(uintptr_t)vector * 0x9e3779b97f4a7c15u >> 32);
  int            place = (int)((uint64_t)hash * (uint64_t)binder->num_places >> 32);

  for (; binder->places[place]; place = place + 1 < binder->num_places ? place + 1 : 0) {
    Operand *operand = &binder->operands[binder->places[place] - 1];

    if (operand->vector == vector) return operand;
  }
  binder->operands[binder->count] = (Operand){.vector = vector, .target.length = vector->length, .last_reader = -1};
  binder->places[place]           = ++binder->count;
  return &binder->operands[binder->count - 1];
}

static bool leaf_has_inputs(const Call *call, int leaf) {
  return !call->takes_linearizations || !linearization_is_kept(call->leaves->items[leaf]);
}

// The vectors that a leaf reads, as the plan numbers them and then its coordinates. Returns their number.
static int leaf_inputs(const Call *call, int leaf, CeedVector *vectors) {
  const Plan *plan  = &call->leaves->items[leaf]->lowering->plan;
  const int   count = plan->shape.in.num_vectors;

  if (plan_is_empty(plan)) return 0;
  for (int i = 0; i < count; i++) {
    vectors[i] = plan->in_vectors[i] == CEED_VECTOR_ACTIVE ? call->in : (leaf_has_inputs(call, leaf) ? plan->in_vectors[i] : NULL);
  }
  vectors[count] = plan->coordinates;
  return count + 1;
}

static int leaf_outputs(const Call *call, int leaf, CeedVector *vectors) {
  const Plan *plan = &call->leaves->items[leaf]->lowering->plan;

  vectors[0] = call->out;
  if (call->is_assembly) return 1;
  for (int i = 0; i < plan->shape.out.num_vectors; i++) {
    vectors[i] = plan->out_vectors[i] == CEED_VECTOR_ACTIVE ? call->out : plan->out_vectors[i];
  }
  return plan->shape.out.num_vectors;
}

static void operand_add_writer(Operand *operand, const Call *call, int leaf) {
  if (!operand || operand->is_written) return;
  operand->is_written       = true;
  operand->target.overwrite = operand->vector == call->out ? call->overwrites_active : call->overwrites_passive;
  // Zeroing comes before all evaluation, but for a leaf that would otherwise destroy its own input.
  operand->needs_values = !operand->target.overwrite || operand->last_reader == leaf;
}

// Lists the vectors, and what the call does with each.
static void binder_list(Binder *binder) {
  const Call *call = binder->call;
  CeedVector  vectors[CEED_FIELD_MAX + 1];

  for (int leaf = 0; leaf < call->leaves->count; leaf++) {
    for (int i = 0, count = leaf_inputs(call, leaf, vectors); i < count; i++) {
      Operand *operand = binder_operand(binder, vectors[i]);

      if (!operand) continue;
      operand->is_read     = true;
      operand->last_reader = leaf;
    }
    for (int i = 0, count = leaf_outputs(call, leaf, vectors); i < count; i++)
      operand_add_writer(binder_operand(binder, vectors[i]), call, leaf);
  }
  operand_add_writer(binder_operand(binder, call->out), call, call->leaves->count);
  for (Operand *operand = binder->operands; operand < binder->operands + binder->count; operand++) {
    const bool is_in = operand->vector == call->in, is_out = operand->vector == call->out;

    // Passive vectors carry results from leaf to leaf. The arguments do so only in a sequential composite.
    operand->needs_snapshot = operand->is_read && operand->is_written && (call->op->is_sequential ? is_in && is_out : is_in || is_out);
    operand->needs_values |= operand->needs_snapshot;
  }
}

static Access operand_access(const Operand *operand) {
  if (!operand->is_written) return ACCESS_READ;
  return operand->needs_values ? ACCESS_UPDATE : ACCESS_OVERWRITE;
}

static int operand_lock(Operand *operand, CeedMemType type) {
  for (int side = 0; side < 2; side++) operand->was_current[side] = operand->vector->data.sides[side].is_current;
  switch (operand_access(operand)) {
    case ACCESS_READ: CeedCall(CeedVectorGetArrayRead(operand->vector, type, (const CeedScalar **)&operand->target.values)); break;
    case ACCESS_UPDATE: CeedCall(CeedVectorGetArray(operand->vector, type, &operand->target.values)); break;
    case ACCESS_OVERWRITE: CeedCall(CeedVectorGetArrayWrite(operand->vector, type, &operand->target.values)); break;
  }
  operand->is_locked = true;
  return CEED_ERROR_SUCCESS;
}

// Empty for a vector that has no array yet, which can then overlap nothing.
static Extent operand_extent(const Binder *binder, Operand *operand) {
  const uintptr_t start = (uintptr_t)mirror_storage(&operand->vector->data, binder->ceed->backend->mem_type);

  return (Extent){start, start ? start + operand->target.length * sizeof(CeedScalar) : 0, .operand = operand};
}

static int extent_compare(const void *left, const void *right) {
  const Extent *a = left, *b = right;

  return (a->start > b->start) - (a->start < b->start);
}

// Whether an extent overlaps any of these sorted ones.
static bool extents_overlap(const Extent *extents, int count, Extent extent) {
  int below = 0;  // ends as the number that start before `extent` ends

  while (below < count) {
    const int middle = (below + count) / 2;

    if (extents[middle].start < extent.end)
      below = middle + 1;
    else
      count = middle;
  }
  return below && extents[below - 1].reach > extent.start;
}

static void binder_find_overlaps(const Binder *binder) {
  Operand *const end     = binder->operands + binder->count;
  Extent        *written = binder->extents;
  int            count   = 0;

  for (Operand *operand = binder->operands; operand < end; operand++) {
    written[count] = operand_extent(binder, operand);
    count += operand->is_written && written[count].start < written[count].end;
  }
  if (count > 1) qsort(written, count, sizeof *written, extent_compare);
  for (int i = 0; i < count; i++) {
    const uintptr_t reach = i ? written[i - 1].reach : 0;

    written[i].reach                 = reach > written[i].end ? reach : written[i].end;
    written[i].operand->is_entangled = reach > written[i].start || (i + 1 < count && written[i + 1].start < written[i].end);
  }
  for (Operand *operand = binder->operands; operand < end; operand++) {
    if (!operand->is_written) operand->is_entangled = extents_overlap(written, count, operand_extent(binder, operand));
  }
}

// Locks a vector whose values the call needs, and sets them aside if a writer would spoil them.
static int operand_lock_values(const Binder *binder, Operand *operand) {
  CeedCall(operand_lock(operand, binder->ceed->backend->mem_type));
  if (!operand->is_read || !operand->target.length || !(operand->needs_snapshot || operand->is_entangled)) return CEED_ERROR_SUCCESS;
  CeedCall(target_copy(binder->ceed, &operand->target, &operand->snapshot));
  if (operand->is_written) return CEED_ERROR_SUCCESS;
  // The array is about to change, which a read lock forbids.
  operand->is_locked = false;
  return CeedVectorRestoreArrayRead(operand->vector, (const CeedScalar **)&operand->target.values);
}

// The vectors to overwrite come last, since a memcheck resource fills those with NaN.
static int binder_lock(Binder *binder) {
  Operand *const end = binder->operands + binder->count;

  for (Operand *operand = binder->operands; operand < end; operand++) {
    if (operand_access(operand) != ACCESS_OVERWRITE) CeedCall(operand_lock_values(binder, operand));
  }
  for (Operand *operand = binder->operands; operand < end; operand++) {
    if (operand_access(operand) == ACCESS_OVERWRITE) CeedCall(operand_lock(operand, binder->ceed->backend->mem_type));
  }
  for (Operand *operand = binder->operands; operand < end; operand++) {
    if (operand->target.overwrite && operand->is_entangled) CeedCall(target_clear(binder->ceed, &operand->target));
  }
  return CEED_ERROR_SUCCESS;
}

static bool *leaf_has_worked(const Call *call, int leaf) { return &call->leaves->items[leaf]->lowering->has_worked[call->is_assembly]; }

// Mistakes show, and memory is taken, when an operator is first used. So until it has worked, its outputs are copied first; a copy at every
// call would cost several percent. Other threads of the caller's may be adding to the same array, whose work must not be undone.
static int binder_back_up(Binder *binder) {
  const CeedMemType type      = binder->ceed->backend->mem_type;
  bool              is_proven = true;
  size_t            room      = MAX_BACKUP_BYTES;

  for (int leaf = 0; leaf < binder->call->leaves->count; leaf++) is_proven &= *leaf_has_worked(binder->call, leaf);
  if (is_proven || caller_is_parallel()) return CEED_ERROR_SUCCESS;
  // Captured work does not run now, so there is nothing to undo.
  if (ceed_is_captured(binder->ceed)) return CEED_ERROR_SUCCESS;
  for (Operand *operand = binder->operands; operand < binder->operands + binder->count; operand++) {
    const Mirror *data = &operand->vector->data;

    if (!operand->is_written || operand->needs_snapshot || !data->sides[type].is_current || !data->bytes || data->bytes > room) continue;
    room -= data->bytes;
    CeedCall(target_copy(binder->ceed, &(Target){mirror_storage(data, type), operand->target.length, false}, &operand->backup));
  }
  return CEED_ERROR_SUCCESS;
}

static int binder_bind(Binder *binder) {
  const Call *call = binder->call;

  binder_list(binder);
  binder_find_overlaps(binder);
  for (int i = 0; i < binder->count; i++) CeedCall(vector_check_access(binder->operands[i].vector, operand_access(&binder->operands[i])));
  for (int leaf = 0; leaf < call->leaves->count; leaf++) {
    const Plan *plan = &call->leaves->items[leaf]->lowering->plan;

    if (!plan->qf->context || plan_is_empty(plan) || !leaf_has_inputs(call, leaf)) continue;
    CeedCall(context_check_access(plan->qf->context, plan->qf->is_context_writable ? ACCESS_UPDATE : ACCESS_READ));
  }
  CeedCall(binder_back_up(binder));
  return binder_lock(binder);
}

// Returns `error`, or else the first that unlocking raises.
static int binder_unbind(Binder *binder, int error) {
  const bool has_failed = error;

  for (Operand *operand = binder->operands; operand < binder->operands + binder->count; operand++) {
    scratch_return(binder->ceed, operand->snapshot);
    scratch_return(binder->ceed, operand->backup);
    if (!operand->is_locked) continue;

    const int restored = operand->is_written ? CeedVectorRestoreArray(operand->vector, &operand->target.values)
                                             : CeedVectorRestoreArrayRead(operand->vector, (const CeedScalar **)&operand->target.values);

    if (!error) error = restored;
    // After a failure, a vector that had no values has none, and one whose values are safe on the host gets them back.
    if (has_failed && operand->is_written && (operand->was_current[CEED_MEM_HOST] || !operand->was_current[CEED_MEM_DEVICE])) {
      operand->vector->data.sides[CEED_MEM_HOST].is_current   = operand->was_current[CEED_MEM_HOST];
      operand->vector->data.sides[CEED_MEM_DEVICE].is_current = false;
    }
  }
  return error;
}

// The arrays of one leaf. `copies` stand in for those that overlap one of its targets.
typedef struct {
  Bindings    bindings;
  int         num_outputs, num_copies;
  Operand    *outputs[CEED_FIELD_MAX];
  CeedScalar *copies[2 * CEED_FIELD_MAX + 1];
} LeafArrays;

static bool leaf_writes(const LeafArrays *arrays, int num_outputs, const Operand *operand) {
  for (int i = 0; i < num_outputs; i++) {
    if (arrays->outputs[i] && targets_overlap(&arrays->outputs[i]->target, &operand->target)) return true;
  }
  return false;
}

static int leaf_bind_input(Ceed ceed, LeafArrays *arrays, Operand *operand, const CeedScalar **values) {
  *values = NULL;
  if (!operand) return CEED_ERROR_SUCCESS;
  *values = operand->snapshot ? operand->snapshot : operand->target.values;
  if (operand->snapshot || !operand->is_written) return CEED_ERROR_SUCCESS;

  const bool is_own_output = leaf_writes(arrays, arrays->num_outputs, operand);

  if (!is_own_output || !operand->needs_values) CeedCall(target_clear(ceed, &operand->target));
  if (is_own_output) {
    CeedScalar **copy = &arrays->copies[arrays->num_copies++];

    CeedCall(target_copy(ceed, &operand->target, copy));
    *values = *copy;
  }
  return CEED_ERROR_SUCCESS;
}

static int leaf_bind(Binder *binder, int leaf, LeafArrays *arrays) {
  Bindings  *bindings = &arrays->bindings;
  CeedVector vectors[CEED_FIELD_MAX + 1];

  arrays->num_outputs = leaf_outputs(binder->call, leaf, vectors);
  for (int i = 0; i < arrays->num_outputs; i++) arrays->outputs[i] = binder_operand(binder, vectors[i]);
  for (int i = 0, count = leaf_inputs(binder->call, leaf, vectors); i < count; i++) {
    CeedCall(leaf_bind_input(binder->ceed, arrays, binder_operand(binder, vectors[i]),
                             i + 1 < count ? &bindings->in[i] : &bindings->coordinates));
  }
  for (int i = 0; i < arrays->num_outputs; i++) {
    Operand *operand = arrays->outputs[i];

    if (!operand) continue;
    bindings->out[i] = operand->target;
    if (leaf_writes(arrays, i, operand)) {
      CeedScalar **copy = &arrays->copies[arrays->num_copies++];

      CeedCall(scratch_take(binder->ceed, operand->target.length, copy));
      bindings->out[i] = (Target){*copy, operand->target.length, true};
    }
  }
  return CEED_ERROR_SUCCESS;
}

// Marks the leaf's targets as written, and adds in those that went to a copy.
static int leaf_finish(Ceed ceed, const LeafArrays *arrays) {
  for (int i = 0; i < arrays->num_outputs; i++) {
    Operand      *operand = arrays->outputs[i];
    const Target *written = &arrays->bindings.out[i];

    if (!operand) continue;
    operand->target.overwrite = false;
    if (written->values == operand->target.values) continue;

    const VectorUpdate sum = {VECTOR_AXPBY, written->length, 1, .alpha = 1, .beta = 1, .x = written->values, .w = operand->target.values};

    CeedCall(ceed->backend->vector_update(ceed, &sum));
  }
  return CEED_ERROR_SUCCESS;
}

static bool leaf_only_adds(const LeafArrays *arrays) {
  for (int i = 0; i < arrays->num_outputs; i++) {
    if (arrays->bindings.out[i].overwrite) return false;
  }
  return true;
}

// `deferred` is NULL if the leaves have to run in order.
static int leaf_run(Binder *binder, int leaf, Deferred *deferred) {
  const Call *call   = binder->call;
  LeafArrays  arrays = {0};
  int         error  = leaf_bind(binder, leaf, &arrays);

  if (!error && deferred) {
    error                    = deferred_make_way(deferred, &call->leaves->items[leaf]->lowering->plan);
    arrays.bindings.deferred = leaf_only_adds(&arrays) ? deferred : NULL;
    arrays.bindings.is_part  = true;
  }
  if (!error) error = call->action(call->leaves->items[leaf], leaf, &arrays.bindings, call->data);
  if (!error) error = leaf_finish(binder->ceed, &arrays);
  for (int i = 0; i < arrays.num_copies; i++) scratch_return(binder->ceed, arrays.copies[i]);
  return error;
}

// Whether the order of the leaves decides nothing but which is the first to write a vector.
static bool leaves_are_independent(const Binder *binder) {
  for (const Operand *operand = binder->operands; operand < binder->operands + binder->count; operand++) {
    if (operand->is_entangled || (operand->is_read && operand->is_written)) return false;
  }
  return !binder->call->op->is_sequential;
}

static int binder_run(Binder *binder) {
  const Leaves *leaves    = binder->call->leaves;
  const bool    is_sum    = leaves->count > 1 && !binder->call->is_assembly;
  const bool    may_defer = is_sum && binder->ceed->backend->run_together && leaves_are_independent(binder);
  Deferred      deferred;

  deferred.count = 0;
  for (int leaf = 0; leaf < leaves->count; leaf++) {
    if (!plan_is_empty(&leaves->items[leaf]->lowering->plan)) CeedCall(leaf_run(binder, leaf, may_defer ? &deferred : NULL));
  }
  CeedCall(deferred_finish(&deferred));
  for (int i = 0; i < binder->count; i++) CeedCall(target_clear(binder->ceed, &binder->operands[i].target));
  return CEED_ERROR_SUCCESS;
}

// After a failed run, gives the outputs that were copied their values back, so that the call can be repeated.
static void binder_roll_back(const Binder *binder) {
  for (const Operand *operand = binder->operands; operand < binder->operands + binder->count; operand++) {
    const CeedScalar *before = operand->snapshot ? operand->snapshot : operand->backup;

    if (!before || !operand->is_written) continue;
    if (array_copy(binder->ceed, operand->target.values, before, operand->target.length * sizeof(CeedScalar))) return;
  }
}

// The most vectors that a call can have.
static int call_bound(const Call *call) {
  int bound = 2;

  for (int leaf = 0; leaf < call->leaves->count; leaf++) {
    const Shape *shape      = &call->leaves->items[leaf]->lowering->plan.shape;
    const int    num_active = (shape->in.num_active_groups > 0) + (shape->out.num_active_groups > 0);

    bound += shape->in.num_vectors + shape->out.num_vectors - num_active + shape->is_at_points;
  }
  return bound;
}

static int binder_call(Binder *binder) {
  int error = binder_bind(binder);

  if (!error && (error = binder_run(binder))) binder_roll_back(binder);
  error = binder_unbind(binder, error);
  for (int leaf = 0; leaf < binder->call->leaves->count; leaf++) *leaf_has_worked(binder->call, leaf) = !error;
  return error;
}

int call_run(const Call *call) {
  const int bound  = call_bound(call);
  Binder    binder = {.call = call, .ceed = call->op->object.ceed, .num_places = PLACES_PER_OPERAND * bound};

  if (bound <= INLINE_OPERANDS) {
    Operand operands[INLINE_OPERANDS];
    Extent  extents[INLINE_OPERANDS];
    int     places[PLACES_PER_OPERAND * INLINE_OPERANDS];

    binder.operands = operands;
    binder.extents  = extents;
    binder.places   = memset(places, 0, binder.num_places * sizeof *places);
    return binder_call(&binder);
  }
  int error = ALLOCATE(binder.ceed, bound, &binder.operands);

  if (!error) error = ALLOCATE(binder.ceed, bound, &binder.extents);
  if (!error) error = ALLOCATE(binder.ceed, binder.num_places, &binder.places);
  if (!error) error = binder_call(&binder);
  free(binder.operands);
  free(binder.extents);
  free(binder.places);
  return error;
}
