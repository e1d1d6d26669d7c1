// Watches the stored data of an operator from apply to apply, and runs it in compact form once it has stayed the same for a while.
#pragma once

#include "interface/plan/offer.h"

typedef struct Steady Steady;

// Leaves `*steady` NULL if the plan has no data that could be compact. The plan outlives the record.
int  steady_create(const Plan *plan, Steady **steady);
void steady_destroy(Steady *steady);

// Says that many applies will follow with the data as it is, so that the next need not wait to see them. Takes NULL.
void steady_hurry(Steady *steady);
// Comes before each apply of a fused plan, with its vectors locked. It may search the data and compile.
int steady_update(Steady *steady, const Bindings *bindings);
// The offer of the compact plan, if that has a route and holds for the vectors as they are now; or else NULL. Takes NULL.
Offer *steady_offer(Steady *steady);
