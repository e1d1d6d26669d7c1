// Finds the owners of a multigrid transfer, if it can have any.
#include "interface/plan/owners.h"

#include <math.h>
#include <stdlib.h>

#include "interface/plan/survey.h"
#include "interface/vector/vector.h"

// Entries of the interpolation matrix that differ by fewer roundings of its largest are the same factor.
enum { FACTOR_ROUNDINGS = 64, MAX_MATRIX_ENTRIES = 1 << 22 };

typedef struct {
  CeedScalar value;
  CeedInt    index;
} Factor;

// What the search holds.
typedef struct {
  Factor    *factors;
  unsigned  *hashes;  // of the entries of the basis's own table: odd, or 0 for a zero
  unsigned  *terms;   // as sf_sum_hash takes them
  Passes     passes;
  CeedVector misfits;
} Search;

static int factor_compare(const void *left, const void *right) {
  const Factor *a = left, *b = right;

  return (a->value > b->value) - (a->value < b->value);
}

static int factors_hash(Ceed ceed, const BasisTables *basis, Search *search) {
  const CeedInt count = basis->is_tensor ? basis->num_points_1d * basis->num_nodes_1d : basis->num_points * basis->num_nodes;
  unsigned      hash  = 1;

  CeedCall(ALLOCATE(ceed, count, &search->factors));
  CeedCall(ALLOCATE(ceed, count, &search->hashes));
  Factor *const factors = search->factors;

  for (CeedInt i = 0; i < count; i++) factors[i] = (Factor){basis->interp[i], i};
  qsort(factors, count, sizeof *factors, factor_compare);
  const CeedScalar tolerance = FACTOR_ROUNDINGS * CEED_EPSILON * fmax(-factors[0].value, factors[count - 1].value);
  CeedScalar       first     = -INFINITY;  // of the factors with this hash

  for (const Factor *factor = factors; factor < factors + count; factor++) {
    if (!(factor->value - first <= tolerance)) {
      first = factor->value;
      hash  = sf_hash(hash + (hash >> 13), 32) | 1;
    }
    search->hashes[factor->index] = fabs(factor->value) <= tolerance ? 0 : hash;
  }
  return CEED_ERROR_SUCCESS;
}

// A product of odd numbers is odd, and the same in any order.
static unsigned term_hash(const BasisTables *basis, const unsigned *hashes, CeedInt point, CeedInt node) {
  unsigned hash = 1;

  if (!basis->is_tensor) return hashes[point * basis->num_nodes + node];
  for (CeedInt d = 0; d < basis->dim; d++, point /= basis->num_points_1d, node /= basis->num_nodes_1d) {
    hash *= hashes[point % basis->num_points_1d * basis->num_nodes_1d + node % basis->num_nodes_1d];
  }
  return hash;
}

static int terms_write(Ceed ceed, const BasisTables *basis, Search *search) {
  unsigned end = basis->num_points + 1;

  CeedCall(factors_hash(ceed, basis, search));
  CeedCall(ALLOCATE(ceed, end + 2 * (size_t)basis->num_points * basis->num_nodes, &search->terms));
  search->terms[0] = end;
  for (CeedInt point = 0; point < basis->num_points; point++) {
    for (CeedInt node = 0; node < basis->num_nodes; node++) {
      const unsigned hash = term_hash(basis, search->hashes, point, node);

      if (!hash) continue;
      search->terms[end++] = node;
      search->terms[end++] = hash;
    }
    search->terms[point + 1] = end;
  }
  CeedCall(passes_take(&search->passes, end, &search->passes.pass.table));
  return passes_write(&search->passes, search->passes.pass.table, search->terms, end);
}

static int weights_find(CeedElemRestriction fine, CeedVector scale, Search *search, Owners *owners) {
  CeedScalar misfit;

  CeedCall(CeedElemRestrictionCreateVector(fine, &search->misfits, NULL));
  CeedCall(CeedElemRestrictionCreateVector(fine, &owners->weights, NULL));
  CeedCall(CeedElemRestrictionGetMultiplicity(fine, owners->weights));
  // A count over itself is 1 at a node, and stays 0 where the vector has none.
  CeedCall(CeedVectorCopy(owners->weights, search->misfits));
  CeedCall(CeedVectorReciprocal(search->misfits));
  CeedCall(CeedVectorPointwiseMult(search->misfits, search->misfits, owners->weights));
  CeedCall(CeedVectorPointwiseMult(owners->weights, owners->weights, scale));
  CeedCall(CeedVectorAXPY(search->misfits, -1, owners->weights));
  CeedCall(CeedVectorNorm(search->misfits, CEED_NORM_MAX, &misfit));
  owners->scale_state = scale->state;
  return misfit <= FACTOR_ROUNDINGS * CEED_EPSILON ? CeedVectorDestroy(&owners->weights) : CEED_ERROR_SUCCESS;
}

static int search_run(CeedElemRestriction fine, CeedElemRestriction coarse, CeedBasis basis, Search *search, Owners **owners) {
  Passes           *passes = &search->passes;
  SfPass           *pass   = &passes->pass;
  const Sharing    *sharing;
  RestrictionArrays arrays;
  unsigned          results[SF_NUM_RESULTS];

  CeedCall(survey_open_passes(fine, false, passes, &sharing));
  if (sharing->components_alias) return CEED_ERROR_SUCCESS;
  CeedCall(restriction_arrays(coarse, passes->side, &arrays));
  pass->work = (unsigned *)arrays.offsets;
  pass->size = coarse->elem_size;
  CeedCall(terms_write(passes->ceed, &basis->tables, search));
  CeedCall(passes_take(passes, pass->num_bins, &pass->bins));
  CeedCall(passes_take(passes, pass->num_entries, &pass->out));
  CeedCall(passes_take(passes, SF_NUM_RESULTS, &pass->results));
  CeedCall(passes_run(passes, SF_PASS_FIRST_ENTRIES, 0, pass->num_entries));
  CeedCall(passes_run(passes, SF_PASS_OWNERS, 0, pass->num_entries));
  CeedCall(passes_read(passes, results, pass->results, SF_NUM_RESULTS));
  if (results[SF_DISAGREES]) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(passes->ceed, 1, owners));
  (*owners)->ref_count    = 1;
  (*owners)->cover_vector = (CeedSize)results[SF_NUM_OWNERS] * fine->num_comp == fine->l_size;
  passes_keep(passes, pass->out, pass->num_entries, &(*owners)->offsets);
  return CEED_ERROR_SUCCESS;
}

static bool has_plain_offsets(CeedElemRestriction restriction) {
  const bool has_offsets = restriction->type != CEED_RESTRICTION_STRIDED && restriction->type != CEED_RESTRICTION_POINTS;

  return has_offsets && restriction->orientation == ORIENTATION_NONE;
}

int owners_create(CeedElemRestriction fine, CeedElemRestriction coarse, CeedBasis basis, CeedVector scale, Owners **owners) {
  const Ceed     ceed        = object_ceed(fine);
  const CeedSize num_entries = (CeedSize)fine->num_elem * fine->elem_size;
  const bool     is_fused    = ceed->backend->fuse && !ceed->policy.is_staged && object_ceed(scale) == ceed;
  const bool     is_bounded =
      num_entries > 0 && num_entries < UINT32_MAX && (CeedSize)fine->elem_size * coarse->elem_size <= MAX_MATRIX_ENTRIES;
  Search search = {0};

  if (!is_fused || !is_bounded || !has_plain_offsets(fine) || !has_plain_offsets(coarse)) return CEED_ERROR_SUCCESS;
  int error = passes_close(&search.passes, search_run(fine, coarse, basis, &search, owners));

  if (!error && *owners) error = weights_find(fine, scale, &search, *owners);
  if (error) owners_release(ceed, owners);
  object_destroy(&search.misfits);
  free(search.factors);
  free(search.hashes);
  free(search.terms);
  return error;
}

void owners_release(Ceed ceed, Owners **owners) {
  if (*owners && !--(*owners)->ref_count) {
    mirror_release(ceed, &(*owners)->offsets);
    object_destroy(&(*owners)->weights);
    free(*owners);
  }
  *owners = NULL;
}

bool owners_hold(const Plan *plan, const Owners *owners) {
  const GroupShape *scale = &plan->shape.in.groups[TRANSFER_SCALE_GROUP];

  return plan->in_vectors[scale->vector]->state == owners->scale_state;
}

int plan_add_owners(Plan *plan, Owners *owners) {
  const CeedMemType side  = plan->ceed->backend->mem_type;
  Shape            *shape = &plan->shape;

  if (!owners_hold(plan, owners)) return CEED_ERROR_SUCCESS;
  CeedCall(mirror_get(plan->ceed, &owners->offsets, side, ACCESS_READ, &plan->owners));
  if (owners->weights) CeedCall(mirror_get(plan->ceed, &owners->weights->data, side, ACCESS_READ, &plan->owner_weights));
  shape->transfer = (TransferShape){.has_owners   = true,
                                    .has_weights  = owners->weights,
                                    .cover_vector = owners->cover_vector,
                                    .fine_side    = shape->in.groups[0].basis == PLAN_ABSENT ? SIDE_IN : SIDE_OUT};
  if (!owners->weights)
    plan->bytes_per_apply -= (CeedSize)sizeof(CeedScalar) * plan->restrictions[shape->in.groups[TRANSFER_SCALE_GROUP].restriction]->l_size;
  return CEED_ERROR_SUCCESS;
}
