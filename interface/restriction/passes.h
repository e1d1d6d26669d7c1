// Running passes (jit-source/passes/) over a restriction with offsets, on the host or on its device, and the arrays that they work in.
#pragma once

#include "interface/restriction/restriction.h"

// The dialect, as far as the passes need it. The host has one worker, so nothing is atomic.
#define SF_INLINE static inline
#define SF_GLOBAL
#define SF_ROLLED

SF_INLINE void sf_count_add(unsigned *count, unsigned value) { *count += value; }
SF_INLINE void sf_count_raise(unsigned *count, unsigned value) { *count = value > *count ? value : *count; }

SF_INLINE unsigned sf_count_exchange(unsigned *count, unsigned value) {
  const unsigned before = *count;

  *count = value;
  return before;
}

SF_INLINE unsigned sf_count_claim(unsigned *count, unsigned value) { return *count ? *count : sf_count_exchange(count, value); }

#include "jit-source/passes/pass.h"

enum { PASSES_MAX_ARRAYS = 13 };

typedef struct {
  Ceed        ceed;
  CeedMemType side;
  SfPass      pass;  // the caller sets what the next pass needs beyond the restriction's own numbers and offsets
  int         num_arrays;
  void       *arrays[PASSES_MAX_ARRAYS];
} Passes;

// Fills in a zeroed record for a restriction that has elements. Its offsets last until it is closed, which is due also after a failure.
int passes_open(CeedElemRestriction restriction, CeedMemType side, Passes *passes);
// Frees the arrays, and returns `error`.
int passes_close(Passes *passes, int error);

// The workers that a pass should have for this many items.
CeedSize passes_workers(const Passes *passes, CeedSize num_items);
int      passes_run(Passes *passes, SfPassKind kind, CeedSize begin, CeedSize end);
// The same with at most `num_workers`, for a pass whose workers have arrays of their own.
int passes_run_with(Passes *passes, SfPassKind kind, CeedSize begin, CeedSize end, CeedSize num_workers);

// Sets the pointer at `pointer` to an array of `count` zeros on the passes' side.
int passes_take(Passes *passes, CeedSize count, void *pointer);
int passes_clear(const Passes *passes, unsigned *array, CeedSize count);
int passes_read(const Passes *passes, unsigned *host, const void *array, CeedSize count);
int passes_write(const Passes *passes, const void *array, const unsigned *host, CeedSize count);
// Hands an array over to an empty mirror.
void passes_keep(Passes *passes, unsigned *array, CeedSize count, Mirror *mirror);
// Hands it over as device memory, to the pointer at `pointer`. Release that also after a failure.
int passes_keep_on_device(Passes *passes, unsigned *array, CeedSize count, void *pointer);
