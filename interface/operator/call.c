// Binding the vectors of a call, with care for those that share memory.
#include "interface/operator/call.h"

#include <stdlib.h>

#include "interface/operator/stage.h"
#include "interface/qfunction/context.h"

// A distinct vector of the call.
typedef struct {
  CeedVector  vector;
  Target      target;    // `overwrite` holds until the first leaf writes it
  CeedScalar *snapshot;  // its values at the start, if the readers must not see the writers' work
  CeedScalar *backup;    // the same, if only a failure would need them
  int         last_reader;
  bool        is_read, is_written, needs_values, needs_snapshot, is_locked;
  bool        was_current[2];
} Slot;

enum { INLINE_SLOTS = 2 * CEED_FIELD_MAX + 3, MAX_BACKUP_BYTES = 32 << 20 };

typedef struct {
  const Call *call;
  Ceed        ceed;
  int         count;
  Slot       *slots;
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

// Finds the slot of a vector, or adds one. A sentinel or NULL has none.
static Slot *binder_slot(Binder *binder, CeedVector vector) {
  if (!object_ceed(vector)) return NULL;
  for (int i = 0; i < binder->count; i++) {
    if (binder->slots[i].vector == vector) return &binder->slots[i];
  }
  binder->slots[binder->count] = (Slot){.vector = vector, .target.length = vector->length, .last_reader = -1};
  return &binder->slots[binder->count++];
}

static bool leaf_has_inputs(const Call *call, int leaf) { return !call->skips_inputs || !call->skips_inputs[leaf]; }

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

static void slot_add_writer(Slot *slot, const Call *call, int leaf) {
  if (!slot || slot->is_written) return;
  slot->is_written       = true;
  slot->target.overwrite = slot->vector == call->out ? call->overwrites_active : call->overwrites_passive;
  // Zeroing comes before all evaluation, but for a leaf that would otherwise destroy its own input.
  slot->needs_values = !slot->target.overwrite || slot->last_reader == leaf;
}

// Lists the vectors, and what the call does with each.
static void binder_survey(Binder *binder) {
  const Call *call = binder->call;
  CeedVector  vectors[CEED_FIELD_MAX + 1];

  for (int leaf = 0; leaf < call->leaves->count; leaf++) {
    for (int i = 0, count = leaf_inputs(call, leaf, vectors); i < count; i++) {
      Slot *slot = binder_slot(binder, vectors[i]);

      if (!slot) continue;
      slot->is_read     = true;
      slot->last_reader = leaf;
    }
    for (int i = 0, count = leaf_outputs(call, leaf, vectors); i < count; i++) slot_add_writer(binder_slot(binder, vectors[i]), call, leaf);
  }
  slot_add_writer(binder_slot(binder, call->out), call, call->leaves->count);
  for (Slot *slot = binder->slots; slot < binder->slots + binder->count; slot++) {
    const bool is_in = slot->vector == call->in, is_out = slot->vector == call->out;

    // Passive vectors carry results from leaf to leaf. The arguments do so only in a sequential composite.
    slot->needs_snapshot = slot->is_read && slot->is_written && (call->op->is_sequential ? is_in && is_out : is_in || is_out);
    slot->needs_values |= slot->needs_snapshot;
  }
}

static Access slot_access(const Slot *slot) {
  if (!slot->is_written) return ACCESS_READ;
  return slot->needs_values ? ACCESS_UPDATE : ACCESS_OVERWRITE;
}

static int slot_lock(Slot *slot, CeedMemType type) {
  for (int side = 0; side < 2; side++) slot->was_current[side] = slot->vector->data.sides[side].is_current;
  switch (slot_access(slot)) {
    case ACCESS_READ: CeedCall(CeedVectorGetArrayRead(slot->vector, type, (const CeedScalar **)&slot->target.values)); break;
    case ACCESS_UPDATE: CeedCall(CeedVectorGetArray(slot->vector, type, &slot->target.values)); break;
    case ACCESS_OVERWRITE: CeedCall(CeedVectorGetArrayWrite(slot->vector, type, &slot->target.values)); break;
  }
  slot->is_locked = true;
  return CEED_ERROR_SUCCESS;
}

// Whether a slot's array overlaps that of another vector which the call writes. The other need not be locked yet.
static bool slot_is_entangled(const Binder *binder, const Slot *slot) {
  for (const Slot *other = binder->slots; other < binder->slots + binder->count; other++) {
    const MirrorSide *side    = &other->vector->data.sides[binder->ceed->backend->mem_type];
    const Target      storage = {side->borrowed ? side->borrowed : side->owned, other->target.length, false};

    if (other != slot && other->is_written && storage.values && targets_overlap(&slot->target, &storage)) return true;
  }
  return false;
}

// Locks a vector whose values the call needs, and sets them aside if a writer would spoil them.
static int slot_lock_values(const Binder *binder, Slot *slot) {
  CeedCall(slot_lock(slot, binder->ceed->backend->mem_type));
  if (!slot->is_read || !slot->target.length || !(slot->needs_snapshot || slot_is_entangled(binder, slot))) return CEED_ERROR_SUCCESS;
  CeedCall(target_copy(binder->ceed, &slot->target, &slot->snapshot));
  if (slot->is_written) return CEED_ERROR_SUCCESS;
  // The array is about to change, which a read lock forbids.
  slot->is_locked = false;
  return CeedVectorRestoreArrayRead(slot->vector, (const CeedScalar **)&slot->target.values);
}

// The vectors to overwrite come last, since a memcheck resource fills those with NaN.
static int binder_lock(Binder *binder) {
  Slot *const end = binder->slots + binder->count;

  for (Slot *slot = binder->slots; slot < end; slot++) {
    if (slot_access(slot) != ACCESS_OVERWRITE) CeedCall(slot_lock_values(binder, slot));
  }
  for (Slot *slot = binder->slots; slot < end; slot++) {
    if (slot_access(slot) == ACCESS_OVERWRITE) CeedCall(slot_lock(slot, binder->ceed->backend->mem_type));
  }
  for (Slot *slot = binder->slots; slot < end; slot++) {
    if (slot->target.overwrite && slot_is_entangled(binder, slot)) CeedCall(target_clear(binder->ceed, &slot->target));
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
  if (ceed_has_device(binder->ceed) && binder->ceed->backend->is_captured(binder->ceed)) return CEED_ERROR_SUCCESS;
  for (Slot *slot = binder->slots; slot < binder->slots + binder->count; slot++) {
    const Mirror *data = &slot->vector->data;

    if (!slot->is_written || slot->needs_snapshot || !data->sides[type].is_current || !data->bytes || data->bytes > room) continue;
    room -= data->bytes;
    CeedCall(target_copy(binder->ceed, &(Target){mirror_storage(data, type), slot->target.length, false}, &slot->backup));
  }
  return CEED_ERROR_SUCCESS;
}

static int binder_bind(Binder *binder) {
  const Call *call = binder->call;

  binder_survey(binder);
  for (int i = 0; i < binder->count; i++) CeedCall(vector_check_access(binder->slots[i].vector, slot_access(&binder->slots[i])));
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

  for (Slot *slot = binder->slots; slot < binder->slots + binder->count; slot++) {
    scratch_return(binder->ceed, slot->snapshot);
    scratch_return(binder->ceed, slot->backup);
    if (!slot->is_locked) continue;

    const int restored = slot->is_written ? CeedVectorRestoreArray(slot->vector, &slot->target.values)
                                          : CeedVectorRestoreArrayRead(slot->vector, (const CeedScalar **)&slot->target.values);

    if (!error) error = restored;
    // After a failure, a vector that had no values has none, and one whose values are safe on the host gets them back.
    if (has_failed && slot->is_written && (slot->was_current[CEED_MEM_HOST] || !slot->was_current[CEED_MEM_DEVICE])) {
      slot->vector->data.sides[CEED_MEM_HOST].is_current   = slot->was_current[CEED_MEM_HOST];
      slot->vector->data.sides[CEED_MEM_DEVICE].is_current = false;
    }
  }
  return error;
}

// The arrays of one leaf. `copies` stand in for those that overlap one of its targets.
typedef struct {
  Bindings    bindings;
  int         num_outputs, num_copies;
  Slot       *outputs[CEED_FIELD_MAX];
  CeedScalar *copies[2 * CEED_FIELD_MAX + 1];
} LeafArrays;

static bool leaf_writes(const LeafArrays *arrays, int num_outputs, const Slot *slot) {
  for (int i = 0; i < num_outputs; i++) {
    if (arrays->outputs[i] && targets_overlap(&arrays->outputs[i]->target, &slot->target)) return true;
  }
  return false;
}

static CeedScalar **leaf_add_copy(LeafArrays *arrays) {
  arrays->copies[arrays->num_copies] = NULL;
  return &arrays->copies[arrays->num_copies++];
}

static int leaf_bind_input(Ceed ceed, LeafArrays *arrays, Slot *slot, const CeedScalar **values) {
  *values = NULL;
  if (!slot) return CEED_ERROR_SUCCESS;
  *values = slot->snapshot ? slot->snapshot : slot->target.values;
  if (slot->snapshot || !slot->is_written) return CEED_ERROR_SUCCESS;

  const bool is_own_output = leaf_writes(arrays, arrays->num_outputs, slot);

  if (!is_own_output || !slot->needs_values) CeedCall(target_clear(ceed, &slot->target));
  if (is_own_output) {
    CeedScalar **copy = leaf_add_copy(arrays);

    CeedCall(target_copy(ceed, &slot->target, copy));
    *values = *copy;
  }
  return CEED_ERROR_SUCCESS;
}

static int leaf_bind(Binder *binder, int leaf, LeafArrays *arrays) {
  Bindings  *bindings = &arrays->bindings;
  CeedVector vectors[CEED_FIELD_MAX + 1];

  arrays->num_outputs = leaf_outputs(binder->call, leaf, vectors);
  for (int i = 0; i < arrays->num_outputs; i++) arrays->outputs[i] = binder_slot(binder, vectors[i]);
  for (int i = 0, count = leaf_inputs(binder->call, leaf, vectors); i < count; i++) {
    CeedCall(
        leaf_bind_input(binder->ceed, arrays, binder_slot(binder, vectors[i]), i + 1 < count ? &bindings->in[i] : &bindings->coordinates));
  }
  for (int i = 0; i < arrays->num_outputs; i++) {
    Slot *slot = arrays->outputs[i];

    if (!slot) continue;
    bindings->out[i] = slot->target;
    if (leaf_writes(arrays, i, slot)) {
      CeedScalar **copy = leaf_add_copy(arrays);

      CeedCall(scratch_take(binder->ceed, slot->target.length, copy));
      bindings->out[i] = (Target){*copy, slot->target.length, true};
    }
  }
  return CEED_ERROR_SUCCESS;
}

// Marks the leaf's targets as written, and adds in those that went to a copy.
static int leaf_finish(Ceed ceed, const LeafArrays *arrays) {
  for (int i = 0; i < arrays->num_outputs; i++) {
    Slot         *slot    = arrays->outputs[i];
    const Target *written = &arrays->bindings.out[i];

    if (!slot) continue;
    slot->target.overwrite = false;
    if (written->values == slot->target.values) continue;

    const VectorUpdate sum = {VECTOR_AXPBY, written->length, 1, .alpha = 1, .beta = 1, .x = written->values, .w = slot->target.values};

    CeedCall(ceed->backend->vector_update(ceed, &sum));
  }
  return CEED_ERROR_SUCCESS;
}

static int leaf_run(Binder *binder, int leaf) {
  const Call *call = binder->call;
  LeafArrays  arrays;

  arrays.bindings   = (Bindings){0};
  arrays.num_copies = 0;

  int error = leaf_bind(binder, leaf, &arrays);

  if (!error) error = call->action(call->leaves->items[leaf], leaf, &arrays.bindings, call->data);
  if (!error) error = leaf_finish(binder->ceed, &arrays);
  for (int i = 0; i < arrays.num_copies; i++) scratch_return(binder->ceed, arrays.copies[i]);
  return error;
}

static int binder_run(Binder *binder) {
  const Leaves *leaves = binder->call->leaves;

  for (int leaf = 0; leaf < leaves->count; leaf++) {
    if (!plan_is_empty(&leaves->items[leaf]->lowering->plan)) CeedCall(leaf_run(binder, leaf));
  }
  for (int i = 0; i < binder->count; i++) CeedCall(target_clear(binder->ceed, &binder->slots[i].target));
  return CEED_ERROR_SUCCESS;
}

// After a failed run, gives the outputs that were copied their values back, so that the call can be repeated.
static void binder_roll_back(const Binder *binder) {
  const CeedMemType type = binder->ceed->backend->mem_type;

  for (const Slot *slot = binder->slots; slot < binder->slots + binder->count; slot++) {
    const CeedScalar *before = slot->snapshot ? slot->snapshot : slot->backup;

    if (!before || !slot->is_written) continue;
    if (memory_copy(binder->ceed, slot->target.values, type, before, type, slot->target.length * sizeof(CeedScalar))) return;
  }
}

int call_run(const Call *call) {
  Slot   inline_slots[INLINE_SLOTS];
  Binder binder = {call, call->op->object.ceed, 0, inline_slots};
  int    bound  = 2;

  for (int leaf = 0; leaf < call->leaves->count; leaf++) {
    const Shape *shape = &call->leaves->items[leaf]->lowering->plan.shape;

    bound += shape->in.num_vectors + shape->out.num_vectors + shape->is_at_points;
  }
  if (bound > INLINE_SLOTS) CeedCall(ALLOCATE(binder.ceed, bound, &binder.slots));

  int error = binder_bind(&binder);

  if (!error && (error = binder_run(&binder))) binder_roll_back(&binder);
  error = binder_unbind(&binder, error);
  for (int leaf = 0; leaf < call->leaves->count; leaf++) *leaf_has_worked(call, leaf) = !error;
  if (binder.slots != inline_slots) free(binder.slots);
  return error;
}
