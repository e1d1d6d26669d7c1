// The formulas of a multigrid cycle.
//
// A level keeps its solution x, its defect s = A x - b and the last step d that it added to x. An operator that adds A d to the defect
// keeps that current, with no vector to clear and none to subtract. A smoothing step is
//
//   new d = numbers[0] d - numbers[1] D^-1 s,    x += numbers[2] d + new d.
//
// D^-1 is 0 at constrained unknowns. For point blocks of sizes[0] components that lie sizes[1] apart, its entry k * count + i couples
// unknown i to the component k places after its own, cyclically. So in either case its first `count` entries are its diagonal.
#pragma once

// D^-1, D: inverts the positive entries, and zeroes and counts the others.
SF_SUMMING(invert) {
  const SfReal entry = SF_REALS(1)[i];

  SF_REALS(0)[i] = entry > 0 ? 1 / entry : 0;
  return entry > 0 ? 0 : 1;
}

// The component of unknown i. Division by a literal is several times faster, and most blocks are a solid's.
SF_INLINE int sf_component(const SfFormula *formula, CeedSize i) {
  const uint32_t index = (uint32_t)i, size = (uint32_t)formula->sizes[0], stride = (uint32_t)formula->sizes[1];

  if (stride > 1) return (int)(index / stride);
  return (int)(size == 3 ? index % 3 : index % size);
}

// Solves the equations of `size` rows, each with its right-hand side at its end, by Gauss-Jordan elimination. A definite matrix needs no
// pivoting; for any other the result is false.
SF_INLINE bool sf_solve_small(int size, SfReal rows[SF_MAX_BLOCK_SIZE][SF_MAX_BLOCK_SIZE + 1]) {
  for (int k = 0; k < size; k++) {
    const SfReal pivot = rows[k][k];

    if (!(pivot > 0)) return false;
    for (int c = k; c <= size; c++) rows[k][c] /= pivot;
    for (int r = 0; r < size; r++) {
      const SfReal factor = r == k ? 0 : rows[r][k];

      for (int c = k; c <= size; c++) rows[r][c] -= factor * rows[k][c];
    }
  }
  return true;
}

// D^-1, the point blocks in their public layout, and a mask that is 0 at constrained unknowns: the same for blocks.
SF_SUMMING(invert_blocks) {
  const int               size   = (int)formula->sizes[0];
  const int               own    = sf_component(formula, i);
  const CeedSize          stride = formula->sizes[1];
  const CeedSize          first  = i - own * stride;
  const SF_GLOBAL SfReal *block  = SF_REALS(1) + first * size * (stride == 1 ? 1 : size);
  const SF_GLOBAL SfReal *mask   = SF_REALS(2) + first;
  SfReal                  rows[SF_MAX_BLOCK_SIZE][SF_MAX_BLOCK_SIZE + 1];

  // A row of the inverse solves the transposed block, in which the identity stands for the constrained components.
  for (int r = 0; r < size; r++) {
    for (int c = 0; c < size; c++) {
      const bool is_free = mask[r * stride] != 0 && mask[c * stride] != 0;

      rows[r][c] = is_free ? block[c * size + r] : (SfReal)(r == c);
    }
    rows[r][size] = r == own;
  }
  const bool is_inverted = mask[own * stride] != 0 && sf_solve_small(size, rows);

  for (int k = 0; k < size; k++) SF_REALS(0)[k * formula->count + i] = is_inverted ? rows[(own + k) % size][size] : 0;
  return is_inverted ? 0 : 1;
}

// Entry i of D^-1 s, for point blocks.
SF_INLINE SfReal sf_divide_by_block(const SfFormula *formula, CeedSize i) {
  const int size = (int)formula->sizes[0];
  const int own  = sf_component(formula, i);
  SfReal    sum  = 0;

  for (int k = 0; k < size; k++) {
    const int shift = own + k < size ? k : k - size;

    sum += SF_REALS(SF_INVERSE)[k * formula->count + i] * SF_REALS(SF_DEFECT)[i + shift * formula->sizes[1]];
  }
  return sum;
}

// The step from x = 0. `quotient` is the entry of D^-1 s.
SF_INLINE void sf_step_first(const SfFormula *formula, CeedSize i, SfReal quotient) {
  const SfReal step = -SF_NUMBER(1) * quotient;

  SF_REALS(SF_STEP)[i]     = step;
  SF_REALS(SF_SOLUTION)[i] = step;
}

// Any later step: gives the new d and x.
SF_INLINE void sf_step_next(const SfFormula *formula, CeedSize i, SfReal quotient, SfReal *step, SfReal *solution) {
  const SfReal old = SF_REALS(SF_OLD_STEP)[i];

  *step     = SF_NUMBER(0) * old - SF_NUMBER(1) * quotient;
  *solution = SF_REALS(SF_SOLUTION)[i] + SF_NUMBER(2) * old + *step;
}

SF_INLINE void sf_step_store(const SfFormula *formula, CeedSize i, SfReal quotient) {
  SfReal step, solution;

  sf_step_next(formula, i, quotient, &step, &solution);
  SF_REALS(SF_STEP)[i]     = step;
  SF_REALS(SF_SOLUTION)[i] = solution;
}

SF_PLAIN(smooth_first) { sf_step_first(formula, i, SF_REALS(SF_INVERSE)[i] * SF_REALS(SF_DEFECT)[i]); }
SF_PLAIN(smooth_next) { sf_step_store(formula, i, SF_REALS(SF_INVERSE)[i] * SF_REALS(SF_DEFECT)[i]); }
SF_PLAIN(smooth_first_blocks) { sf_step_first(formula, i, sf_divide_by_block(formula, i)); }
SF_PLAIN(smooth_next_blocks) { sf_step_store(formula, i, sf_divide_by_block(formula, i)); }

// A step that leaves x for the next one to bring up to date, which spares it a third of its traffic.
SF_PLAIN(smooth_lightly) {
  SF_REALS(SF_STEP)[i] = SF_NUMBER(0) * SF_REALS(SF_OLD_STEP)[i] - SF_NUMBER(1) * SF_REALS(SF_INVERSE)[i] * SF_REALS(SF_DEFECT)[i];
}

// On a sparse level, s += A d and the step are one formula. Other rows read the old d, so the new one goes to another array.
SF_ROWWISE(smooth_rows) {
  const SfReal defect = SF_REALS(SF_DEFECT)[i] + product;

  sf_step_store(formula, i, SF_REALS(SF_INVERSE)[i] * defect);
  SF_REALS(SF_DEFECT)[i] = defect;
}

// The cycle works on b / unit, which keeps its numbers in the range of a float. held[0] is the sum of |b|, and held[1] what it should be.
SF_INLINE CeedScalar sf_unit(const SfFormula *formula) { return (formula->held[0] > 0 ? formula->held[0] : 1) / formula->held[1]; }

SF_INLINE SfReal sf_defect_enter(const SfFormula *formula, CeedSize i) {
  return (SfReal)(SF_SCALARS(SF_OUTER_LOAD)[i] * (-1 / sf_unit(formula)));
}

// Stores an entry of the caller's x, and returns its product with b.
SF_INLINE CeedScalar sf_solution_leave(const SfFormula *formula, CeedSize i, SfReal inverse, SfReal solution) {
  const SfReal     masked = inverse == 0 ? 0 : solution;
  const CeedScalar outer  = masked * sf_unit(formula);
  const CeedScalar load   = SF_SCALARS(SF_OUTER_LOAD)[i];

  SF_SCALARS(SF_OUTER_SOLUTION)[i] = outer;
  return outer * load;
}

SF_PLAIN(enter) { SF_REALS(SF_DEFECT)[i] = sf_defect_enter(formula, i); }
SF_SUMMING(leave) { return sf_solution_leave(formula, i, SF_REALS(SF_INVERSE)[i], SF_REALS(SF_SOLUTION)[i]); }

// Sums b M b for a symmetric cycle M, before its second smoother has run. With x and s as the first smoother left them, and the coarse
// correction in d, that is x (b - s) - s d: the first term is the share of both smoothers, and the second that of the coarser levels.
SF_SUMMING(measure) {
  const CeedScalar defect = SF_REALS(SF_DEFECT)[i] * sf_unit(formula);

  return (SF_REALS(SF_SOLUTION)[i] * (SF_SCALARS(SF_OUTER_LOAD)[i] - defect) - defect * SF_REALS(SF_STEP)[i]) * sf_unit(formula);
}

// `enter` and `smooth_first` in one formula.
SF_PLAIN(smooth_enter) {
  const SfReal inverse = SF_REALS(SF_INVERSE)[i];
  const SfReal defect  = sf_defect_enter(formula, i);

  SF_REALS(SF_DEFECT)[i] = defect;
  sf_step_first(formula, i, inverse * defect);
}

// `smooth_next` and `leave` in one formula.
SF_SUMMING(smooth_leave) {
  const SfReal inverse = SF_REALS(SF_INVERSE)[i];
  SfReal       step, solution;

  sf_step_next(formula, i, inverse * SF_REALS(SF_DEFECT)[i], &step, &solution);
  return sf_solution_leave(formula, i, inverse, solution);
}
