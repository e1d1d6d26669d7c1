// Offering a plan to its backend's fused route, alone or beside others, and running the route that comes of it.
#pragma once

#include "interface/plan/plan.h"

// One task of a plan. It starts as zeros, but for `plan` and `task`.
typedef struct {
  const Plan *plan;
  Task        task;
  FusedRoute  answer;
  int         num_offers;
  CeedSize    num_uses;     // since the last offer
  bool        is_reported;  // the answer has been printed for CEED_DEBUG
} Offer;

// Comes before each use. It makes the offer the first time, and again, ever more rarely, while the answer rests on a failure that may pass.
int offer_update(Offer *offer);
// Runs the answer's route, with the context locked.
int  offer_run(Offer *offer, Bindings *bindings);
void offer_release(Offer *offer);

enum { MAX_OFFERS = 64 };

// Offers whose kernels are to be compiled side by side. Set `count` to 0, add them, and make them. Nothing here fails: an offer that meets
// an error is left to offer_update.
typedef struct {
  int    count;
  Offer *items[MAX_OFFERS];
} Offers;

// Leaves out an offer that has been made. A full list is made at once.
void offers_add(Offers *offers, Offer *offer);
void offers_make(Offers *offers);
