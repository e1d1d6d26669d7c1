// One worker's share of any pass. A device compiles the passes of each file as a kernel of their own, side by side.
#pragma once

#include "chains.h"
#include "maps.h"
#include "owners.h"
#include "survey.h"

SF_INLINE void sf_survey_pass_work(const SfPass *pass, CeedSize worker) {
  switch (pass->kind) {
    case SF_PASS_BOUNDS: sf_pass_bounds(pass, worker); break;
    case SF_PASS_COUNT: sf_pass_count(pass, worker); break;
    case SF_PASS_CLASSIFY: sf_pass_classify(pass, worker); break;
    case SF_PASS_ALIASES: sf_pass_aliases(pass, worker); break;
    case SF_PASS_MULTIPLICITY: sf_pass_multiplicity(pass, worker); break;
    default: sf_pass_repeats(pass, worker);
  }
}

SF_INLINE void sf_chain_pass_work(const SfPass *pass, CeedSize worker) {
  switch (pass->kind) {
    case SF_PASS_CHAIN: sf_pass_chain(pass, worker); break;
    case SF_PASS_LINK: sf_pass_link(pass, worker); break;
    case SF_PASS_TALLY: sf_pass_tally(pass, worker); break;
    default: sf_pass_place(pass, worker);
  }
}

SF_INLINE void sf_map_pass_work(const SfPass *pass, CeedSize worker) {
  switch (pass->kind) {
    case SF_PASS_UNPACK: sf_pass_unpack(pass, worker); break;
    case SF_PASS_UNUSED:
    case SF_PASS_UNMARKED: sf_pass_unwritten(pass, worker, pass->kind == SF_PASS_UNUSED); break;
    case SF_PASS_FIRST_USERS: sf_pass_first_users(pass, worker); break;
    default: sf_pass_pack(pass, worker, pass->kind == SF_PASS_PACK_PLACES);
  }
}

SF_INLINE void sf_owner_pass_work(const SfPass *pass, CeedSize worker) {
  switch (pass->kind) {
    case SF_PASS_FIRST_ENTRIES: sf_pass_first_entries(pass, worker); break;
    default: sf_pass_owners(pass, worker);
  }
}

SF_INLINE void sf_pass_work(const SfPass *pass, CeedSize worker) {
  switch (sf_pass_file(pass->kind)) {
    case SF_SURVEY_PASSES: sf_survey_pass_work(pass, worker); break;
    case SF_CHAIN_PASSES: sf_chain_pass_work(pass, worker); break;
    case SF_MAP_PASSES: sf_map_pass_work(pass, worker); break;
    default: sf_owner_pass_work(pass, worker);
  }
}
