// Guesses the compact form of stored data from a few elements, and has the backend check it at every value.
#include "interface/plan/compact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interface/plan/plan.h"

enum { NUM_SAMPLES = 16 };
// Less data than this stays in a cache. A form must also save one in so many of an apply's bytes.
enum { MIN_BYTES = 1 << 19, MIN_SAVING = 10 };

typedef struct {
  Ceed                ceed;
  CeedElemRestriction restriction;
  int                 num_points, num_comp, num_samples, num_patterns;
  CeedScalar         *samples;   // [component][sample][point]
  CeedScalar         *patterns;  // the ones, those that are found, and room for a last one of zeros
  CeedInt             pivots[COMPACT_MAX_COMP + 2];
  CompactForm        *form;  // this and the next are the plan's
  CompactArrays      *arrays;
  unsigned           *misfits;  // in the backend's memory
} Search;

bool compact_is_possible(const Plan *plan, int index) {
  const GroupShape         *group       = &plan->shape.in.groups[index];
  const CeedElemRestriction restriction = plan->restrictions[group->restriction];
  const CeedSize            bytes       = (CeedSize)sizeof(CeedScalar) * plan->num_elem * restriction->elem_size * restriction->num_comp;
  // There another kernel may round otherwise, even on the same values.
  const bool keeps_kernel = ceed_has_device(plan->ceed) && plan->ceed->policy.is_deterministic;

  if (!plan->ceed->backend->scan_cells || keeps_kernel || plan->points) return false;
  if (group->is_active || group->basis != PLAN_ABSENT || restriction->type != CEED_RESTRICTION_STRIDED) return false;
  return restriction->strides.node && restriction->elem_size > 1 && restriction->num_comp <= COMPACT_MAX_COMP && bytes >= MIN_BYTES;
}

static CeedSize form_saved_bytes(const Plan *plan, const CompactForm *form) {
  const CeedSize points = plan->shape.num_points, size = sizeof(CeedScalar);
  CeedSize       bytes = 0;

  for (const StoredComponent *comp = form->components; comp < form->components + COMPACT_MAX_COMP; comp++) {
    if (comp->kind != STORED_WHOLE) bytes += size * points;
    if (comp->kind == STORED_BY_CELL) bytes -= size + comp->is_inexact * points;
  }
  return bytes * plan->num_elem;
}

CeedSize compact_saved_bytes(const Plan *plan) {
  CeedSize bytes = 0;

  for (int i = 0; i < plan->shape.in.num_groups; i++) bytes += form_saved_bytes(plan, &plan->shape.compact[i]);
  return bytes;
}

static bool form_is_worthwhile(const Plan *plan, const CompactForm *form) {
  return MIN_SAVING * form_saved_bytes(plan, form) >= plan->bytes_per_apply;
}

static int samples_read(Search *search, const CeedScalar *values) {
  const Ceed     ceed    = search->ceed;
  const Strides *strides = &search->restriction->strides;
  const CeedSize points = search->num_points, size = points * search->num_samples,
                 step = search->restriction->num_elem / search->num_samples;
  Contraction copy    = {.num_axes = 3,
                         .axes     = {{points, 0, strides->node, 1},
                                      {search->num_samples, 0, step * strides->elem, points},
                                      {search->num_comp, 0, strides->comp, size}},
                         .sum      = {.count = 1},
                         .b        = values};

  CeedCall(ALLOCATE(ceed, size * search->num_comp, &search->samples));
  CeedCall(scratch_take(ceed, size * search->num_comp, &copy.out));
  int error = ceed->backend->contract(ceed, &copy);

  if (!error) error = array_read(ceed, copy.out, size * search->num_comp, search->samples);
  scratch_return(ceed, copy.out);
  return error;
}

static bool samples_fit(const Search *search, const CeedScalar *samples, int pattern) {
  const CeedScalar *factors = search->patterns + (size_t)pattern * search->num_points;

  for (int sample = 0; sample < search->num_samples; sample++, samples += search->num_points) {
    for (int q = 0; q < search->num_points; q++) {
      const CeedScalar error = samples[q] - samples[search->pivots[pattern]] * factors[q];

      if (fabs(error) > COMPACT_ROUNDINGS * CEED_EPSILON * fabs(samples[q])) return false;
    }
  }
  return true;
}

// Components share a pattern where they can. A new one is taken from the element with the largest value.
static StoredComponent component_guess(Search *search, const CeedScalar *samples) {
  const int points  = search->num_points;
  int       largest = 0, pattern = 0;

  for (int i = 0; i < search->num_samples * points; i++) {
    if (!isfinite(samples[i])) return (StoredComponent){.kind = STORED_WHOLE};
    if (fabs(samples[i]) > fabs(samples[largest])) largest = i;
  }
  if (samples[largest] == 0) return (StoredComponent){.kind = STORED_ZERO};
  search->pivots[search->num_patterns] = largest % points;
  for (int q = 0; q < points; q++)
    search->patterns[search->num_patterns * points + q] = samples[largest / points * points + q] / samples[largest];
  while (pattern <= search->num_patterns && !samples_fit(search, samples, pattern)) pattern++;
  if (pattern > search->num_patterns) return (StoredComponent){.kind = STORED_WHOLE};
  search->num_patterns += pattern == search->num_patterns;
  return (StoredComponent){.kind = STORED_BY_CELL, .row = (uint8_t)search->form->num_by_cell++, .pattern = (uint8_t)pattern};
}

static int form_guess(Search *search) {
  const size_t points = search->num_points;

  CeedCall(ALLOCATE(search->ceed, (search->num_comp + 2) * points, &search->patterns));
  for (size_t q = 0; q < points; q++) search->patterns[q] = 1;
  search->num_patterns = 1;
  for (int comp = 0; comp < search->num_comp; comp++) {
    search->form->components[comp] = component_guess(search, search->samples + comp * points * search->num_samples);
  }
  memset(search->patterns + search->num_patterns * points, 0, points * sizeof *search->patterns);
  search->pivots[search->num_patterns] = 0;
  return CEED_ERROR_SUCCESS;
}

static int arrays_create(Search *search) {
  const Ceed     ceed                   = search->ceed;
  const CeedInt  num_elem               = search->restriction->num_elem;
  const size_t   rows                   = CeedIntMax(1, search->form->num_by_cell);
  const unsigned none[COMPACT_MAX_COMP] = {MISFIT_NONE};

  CeedCall(array_provide(ceed, rows * num_elem, sizeof(CeedScalar), &search->arrays->cells));
  if (!ceed_has_device(ceed))
    CeedCall(array_provide(ceed, rows, compact_row_bytes(num_elem, search->num_points), &search->arrays->corrections));
  CeedCall(
      array_upload(ceed, search->patterns, search->num_patterns + 1, sizeof(CeedScalar) * search->num_points, &search->arrays->patterns));
  return array_upload(ceed, none, COMPACT_MAX_COMP, sizeof *none, &search->misfits);
}

static int component_scan(const Search *search, const CeedScalar *values, int index) {
  const CeedElemRestriction restriction = search->restriction;
  const StoredComponent    *comp        = &search->form->components[index];
  const int                 pattern     = comp->kind == STORED_ZERO ? search->num_patterns : comp->pattern;
  CellScan                  scan        = {.values       = values + index * restriction->strides.comp,
                                           .elem_stride  = restriction->strides.elem,
                                           .point_stride = restriction->strides.node,
                                           .num_elem     = restriction->num_elem,
                                           .num_points   = search->num_points,
                                           .pattern      = search->arrays->patterns + (size_t)pattern * search->num_points,
                                           .pivot        = search->pivots[pattern],
                                           .misfit       = search->misfits + index};

  if (comp->kind == STORED_BY_CELL) scan.cells = search->arrays->cells + (size_t)comp->row * scan.num_elem;
  if (scan.cells && search->arrays->corrections)
    scan.corrections = search->arrays->corrections + comp->row * compact_row_bytes(scan.num_elem, scan.num_points);
  return search->ceed->backend->scan_cells(search->ceed, &scan);
}

// A component that does not fit everywhere stays whole.
static int form_check(Search *search, const CeedScalar *values) {
  CompactForm *form = search->form;
  unsigned     misfits[COMPACT_MAX_COMP];

  CeedCall(arrays_create(search));
  for (int i = 0; i < search->num_comp; i++) {
    if (form->components[i].kind != STORED_WHOLE) CeedCall(component_scan(search, values, i));
  }
  CeedCall(memory_copy(search->ceed, misfits, CEED_MEM_HOST, search->misfits, search->ceed->backend->mem_type, sizeof misfits));
  form->num_by_cell = 0;
  for (int i = 0; i < search->num_comp; i++) {
    StoredComponent *comp = &form->components[i];

    if (misfits[i] == MISFIT_TOO_LARGE) *comp = (StoredComponent){.kind = STORED_WHOLE};
    comp->is_inexact = misfits[i] == MISFIT_ROUNDING;
    form->num_whole += comp->kind == STORED_WHOLE;
    form->num_by_cell += comp->kind == STORED_BY_CELL;
  }
  return CEED_ERROR_SUCCESS;
}

static int search_run(const Plan *plan, Search *search, const CeedScalar *values) {
  CeedCall(samples_read(search, values));
  CeedCall(form_guess(search));
  if (!form_is_worthwhile(plan, search->form)) return CEED_ERROR_SUCCESS;
  CeedCall(form_check(search, values));
  search->form->is_compact = form_is_worthwhile(plan, search->form);
  return CEED_ERROR_SUCCESS;
}

int compact_find(Plan *plan, int group, const CeedScalar *values) {
  const CeedElemRestriction restriction = plan->restrictions[plan->shape.in.groups[group].restriction];
  Search                    search      = {.ceed        = plan->ceed,
                                           .restriction = restriction,
                                           .num_points  = restriction->elem_size,
                                           .num_comp    = restriction->num_comp,
                                           .num_samples = CeedIntMin(NUM_SAMPLES, restriction->num_elem),
                                           .form        = &plan->shape.compact[group],
                                           .arrays      = &plan->compact[group]};

  compact_release(plan, group);
  const int error = search_run(plan, &search, values);

  if (!search.form->is_compact) compact_release(plan, group);
  array_release(plan->ceed, &search.misfits);
  free(search.samples);
  free(search.patterns);
  return error;
}

void compact_release(Plan *plan, int group) {
  array_release(plan->ceed, &plan->compact[group].cells);
  array_release(plan->ceed, &plan->compact[group].patterns);
  array_release(plan->ceed, &plan->compact[group].corrections);
  plan->shape.compact[group] = (CompactForm){0};
}
