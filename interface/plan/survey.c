// Makes the parts of a restriction's survey.
#include "interface/plan/survey.h"

#include <stdlib.h>

// Nodes get their bins from a hash table if they span more than this many times the entries that they reach.
enum { MAX_SPREAD = 8 };
// A device's thread sorts the entries of a node in quadratic time, where the host takes linear time.
enum { MAX_DEVICE_CHAIN = 256 };
// The workers' own hash tables stay in a device's cache.
enum { MAX_OWN_KEYS = 1 << 22 };

typedef struct {
  bool    has_sharing, has_repeats;
  Sharing sharing;
  Repeats repeats;
  Runs    runs;
} Survey;

static void survey_destroy(Ceed ceed, void *data) {
  Survey *survey = data;

  mirror_release(ceed, &survey->sharing.keys);
  mirror_release(ceed, &survey->sharing.classes);
  free(survey->repeats.elements);
  free(survey->runs.nodes);
  free(survey);
}

static int survey_get(CeedElemRestriction restriction, Survey **survey) {
  Attachment *attachment = &restriction_owner(restriction)->survey;

  *survey = attachment->data;
  if (*survey) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(object_ceed(restriction), 1, survey));
  *attachment = (Attachment){*survey, survey_destroy};
  return CEED_ERROR_SUCCESS;
}

// The least b, above 0, for which 2^b is at least `count`.
static int bits_for(CeedSize count) {
  int bits = 1;

  while ((CeedSize)1 << bits < count) bits++;
  return bits;
}

static int sharing_find(CeedElemRestriction restriction, Passes *passes, Sharing *sharing) {
  const CeedElemRestriction owner = restriction_owner(restriction);
  SfPass                   *pass  = &passes->pass;
  unsigned                  results[SF_NUM_RESULTS];

  CeedCall(passes_open(restriction, restriction_side(restriction), passes));
  const CeedSize span     = (CeedSize)owner->highest_offset - owner->lowest_offset + 1;
  const CeedSize count    = owner->end_position - owner->first_position;
  const int      num_comp = restriction->type == CEED_RESTRICTION_POINTS ? 1 : restriction->num_comp;  // that an offset counts

  pass->lowest             = owner->lowest_offset;
  pass->hash_bits          = span > MAX_SPREAD * count * num_comp ? bits_for(2 * count) : 0;
  pass->num_bins           = pass->hash_bits ? (CeedSize)1 << pass->hash_bits : span;
  const CeedSize num_words = (pass->num_bins + SF_BINS_PER_WORD - 1) / SF_BINS_PER_WORD;

  if (pass->hash_bits) CeedCall(passes_take(passes, pass->num_bins, &pass->keys));
  CeedCall(passes_take(passes, num_words, &pass->classes));
  CeedCall(passes_take(passes, num_words * SF_BINS_PER_WORD, &pass->bins));
  CeedCall(passes_take(passes, SF_NUM_RESULTS, &pass->results));
  CeedCall(passes_run(passes, SF_PASS_COUNT, owner->first_position, owner->end_position));
  CeedCall(passes_run(passes, SF_PASS_CLASSIFY, 0, num_words));
  if (num_comp > 1) CeedCall(passes_run(passes, SF_PASS_ALIASES, 0, pass->num_bins));
  CeedCall(passes_read(passes, results, pass->results, SF_NUM_RESULTS));

  *sharing = (Sharing){results[SF_MOST_ENTRIES], results[SF_NUM_UNSHARED], results[SF_HAS_ALIASES], .num_bins = pass->num_bins,
                       .hash_bits = pass->hash_bits};
  if (pass->hash_bits) passes_keep(passes, pass->keys, pass->num_bins, &sharing->keys);
  passes_keep(passes, pass->classes, num_words, &sharing->classes);
  return CEED_ERROR_SUCCESS;
}

int survey_sharing(CeedElemRestriction restriction, const Sharing **sharing) {
  Survey *survey;
  Passes  passes = {0};

  CeedCall(survey_get(restriction, &survey));
  if (!survey->has_sharing) CeedCall(passes_close(&passes, sharing_find(restriction, &passes, &survey->sharing)));
  survey->has_sharing = true;
  *sharing            = &survey->sharing;
  return CEED_ERROR_SUCCESS;
}

static int nodes_open(CeedElemRestriction restriction, Sharing *sharing, CeedMemType side, Passes *passes) {
  CeedCall(passes_open(restriction, side, passes));
  passes->pass.lowest    = restriction_owner(restriction)->lowest_offset;
  passes->pass.hash_bits = sharing->hash_bits;
  passes->pass.num_bins  = sharing->num_bins;
  CeedCall(mirror_get(passes->ceed, &sharing->keys, side, ACCESS_READ, &passes->pass.keys));
  return mirror_get(passes->ceed, &sharing->classes, side, ACCESS_READ, &passes->pass.classes);
}

int survey_open_passes(CeedElemRestriction restriction, bool sorts_chains, Passes *passes, const Sharing **sharing) {
  CeedCall(survey_sharing(restriction, sharing));
  const bool needs_host = sorts_chains && (*sharing)->most_entries > MAX_DEVICE_CHAIN;

  return nodes_open(restriction, (Sharing *)*sharing, needs_host ? CEED_MEM_HOST : restriction_side(restriction), passes);
}

static int counts_write(CeedElemRestriction restriction, Passes *passes, CeedScalar *counts) {
  const Sharing *sharing;

  CeedCall(survey_sharing(restriction, &sharing));
  CeedCall(nodes_open(restriction, (Sharing *)sharing, object_ceed(restriction)->backend->mem_type, passes));
  CeedCall(passes_take(passes, sharing->num_bins, &passes->pass.bins));
  CeedCall(passes_run(passes, SF_PASS_COUNT, 0, passes->pass.num_entries));
  passes->pass.out = (unsigned *)counts;
  return passes_run(passes, SF_PASS_MULTIPLICITY, 0, sharing->num_bins);
}

int survey_write_counts(CeedElemRestriction restriction, CeedScalar *counts) {
  Passes passes = {0};

  return passes_close(&passes, counts_write(restriction, &passes, counts));
}

// Sets the elements' flags in `repeats->elements`, unless none repeats.
static int repeats_flag(CeedElemRestriction restriction, Passes *passes, Repeats *repeats) {
  SfPass  *pass = &passes->pass;
  unsigned results[SF_NUM_RESULTS];

  CeedCall(passes_open(restriction, restriction_side(restriction), passes));
  // In a table that is at most a quarter full, most keys are at their first place.
  pass->size                 = bits_for(4 * (CeedSize)restriction->elem_size);
  const CeedSize num_workers = passes_workers(passes, CeedIntMin(restriction->num_elem, (CeedInt)((CeedSize)MAX_OWN_KEYS >> pass->size)));

  CeedCall(passes_take(passes, num_workers << pass->size, &pass->work));
  CeedCall(passes_take(passes, restriction->num_elem, &pass->out));
  CeedCall(passes_take(passes, SF_NUM_RESULTS, &pass->results));
  CeedCall(passes_run_with(passes, SF_PASS_REPEATS, 0, restriction->num_elem, num_workers));
  CeedCall(passes_read(passes, results, pass->results, SF_NUM_RESULTS));
  if (!results[SF_HAS_REPEATS]) return CEED_ERROR_SUCCESS;
  if (!repeats->elements) CeedCall(ALLOCATE(passes->ceed, restriction->num_elem, &repeats->elements));
  return passes_read(passes, (unsigned *)repeats->elements, pass->out, restriction->num_elem);
}

static int repeats_find(CeedElemRestriction restriction, Repeats *repeats) {
  const bool is_strided = restriction->type == CEED_RESTRICTION_STRIDED;
  Passes     passes     = {0};

  // Strided elements are all alike.
  if (is_strided && !restriction_strided_span_of(restriction, 1)) {
    CeedCall(ALLOCATE(object_ceed(restriction), restriction->num_elem, &repeats->elements));
  }
  if (!is_strided) CeedCall(passes_close(&passes, repeats_flag(restriction, &passes, repeats)));
  for (CeedInt elem = 0; repeats->elements && elem < restriction->num_elem; elem++) {
    if (is_strided || repeats->elements[elem]) repeats->elements[repeats->count++] = elem;
  }
  return CEED_ERROR_SUCCESS;
}

int survey_repeats(CeedElemRestriction restriction, const Repeats **repeats) {
  Survey *survey;

  CeedCall(survey_get(restriction, &survey));
  if (!survey->has_repeats) CeedCall(repeats_find(restriction, &survey->repeats));
  survey->has_repeats = true;
  *repeats            = &survey->repeats;
  return CEED_ERROR_SUCCESS;
}

// While the nodes are sorted, `place` holds their offsets in the first element.
static int run_node_compare(const void *left, const void *right) {
  const RunNode *a = left, *b = right;

  return a->place != b->place ? (a->place > b->place) - (a->place < b->place) : a->node - b->node;
}

// Neighbours in the first element's part of the vector stay in one run if they are neighbours in every element.
static int runs_find(CeedElemRestriction restriction, Runs *runs) {
  const int         size = restriction->elem_size;
  RestrictionArrays arrays;
  RunNode          *nodes;

  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  CeedCall(ALLOCATE(object_ceed(restriction), size, &nodes));
  *runs = (Runs){.count = 1, .step = restriction->comp_stride == 1 ? restriction->num_comp : 1, .nodes = nodes};
  for (int i = 0; i < size; i++) nodes[i] = (RunNode){.node = i, .place = arrays.offsets[i]};
  qsort(nodes, size, sizeof *nodes, run_node_compare);
  // At first `run` says whether one starts at the node.
  for (CeedSize elem = 0; elem < restriction->num_elem && runs->count < size; elem++) {
    const CeedInt *offsets = arrays.offsets + elem * size;

    for (int i = 1; i < size; i++) {
      if (nodes[i].run || offsets[nodes[i].node] - offsets[nodes[i - 1].node] == runs->step) continue;
      nodes[i].run = 1;
      runs->count++;
    }
  }
  nodes[0].place = 0;
  for (int i = 1; i < size; i++) {
    nodes[i].place = nodes[i].run ? 0 : nodes[i - 1].place + 1;
    nodes[i].run += nodes[i - 1].run;
  }
  return CEED_ERROR_SUCCESS;
}

int survey_runs(CeedElemRestriction restriction, const Runs **runs) {
  Survey *survey;

  CeedCall(survey_get(restriction, &survey));
  if (!survey->runs.nodes) CeedCall(runs_find(restriction, &survey->runs));
  *runs = &survey->runs;
  return CEED_ERROR_SUCCESS;
}
