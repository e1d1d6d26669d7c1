// Operators in single precision: the backend's fused routes for plans with `is_single`, on copies of the passive inputs and contexts.
//
// An apply locks nothing and its arrays never move, so it can be recorded and replayed.
#pragma once

#include "interface/plan/offer.h"
#include "interface/solver/arrays.h"

// The float copies of passive vectors, which the operators of a multigrid share: a list that starts as NULL.
typedef struct SingleCopy SingleCopy;

// Marks the copies as out of date, so that the next operator to need each converts it again.
void single_copies_expire(SingleCopy *copies);
void single_copies_release(Ceed ceed, SingleCopy **copies);

typedef struct SingleOperator SingleOperator;

// A twin is made in two steps, between which the kernels of many can be compiled at once. If single precision cannot be had, `reason` says
// why; otherwise it is left alone. Release `*single` in either case, and after a failure.
//
// Creates `*single` if it is NULL, and lists the offers that it has not made or that no longer fit `op`, which must outlive it.
int single_lower(Ceed ceed, CeedOperator op, SingleOperator **single, Offers *offers, char reason[REASON_SIZE]);
// Takes the passive inputs and the contexts as they are now.
int  single_bind(Ceed ceed, SingleOperator *single, SingleCopy **copies, char reason[REASON_SIZE]);
void single_release(Ceed ceed, SingleOperator **single);

int single_apply(SingleOperator *single, const float *in, float *out, CeedSize out_length, bool adds);

// Whether a passive input goes through a basis. Rounding can then ruin it, as it does the gradient of coordinates far from the origin.
bool single_interpolates_passive(const SingleOperator *single);
