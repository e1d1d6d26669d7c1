// Defines the kernel table POINT_KERNELS, for vectors of LANE_BYTES bytes. One file for each instruction set includes it.
#pragma once

#include "backends/cpu/kernels/exchange.h"
#include "backends/cpu/points/kernels.h"

// Reads `count` components that follow each other, from 1 to 4, and passes them.
INLINE void run_gather(const CeedScalar *rows[LANES], int count, CeedSize comp_stride, Lanes *packs, int pack_stride) {
  Lanes quad[4];

  if (count == 1)
    quad[0] = single_load(rows, 0);
  else
    quad_load(rows, count, quad);
  for (int k = 0; k < count; k++) packs[k * pack_stride] = quad[k];
  for (int lane = 0; lane < LANES; lane++) rows[lane] += count * comp_stride;
}

static void entries_gather(const LaneEntries *shared_entries, const CeedScalar *vector, CeedScalar *packs) {
  const LaneEntries entries = *shared_entries;

  for (int i = 0; i < entries.count; i++) {
    const CeedScalar *rows[LANES];

    for (int lane = 0; lane < LANES; lane++) rows[lane] = vector + entries.indices[lane][i] * entries.scale;
    for (int comp = 0, length; comp < entries.num_comp; comp += length) {
      Lanes *out = (Lanes *)packs + comp * entries.count + i;

      length = entries.comp_stride == 1 ? entries.num_comp - comp : 1;
      if (length > 4) length = 4;
      switch (length) {
        case 4: run_gather(rows, 4, 1, out, entries.count); break;
        case 3: run_gather(rows, 3, 1, out, entries.count); break;
        case 2: run_gather(rows, 2, 1, out, entries.count); break;
        default: run_gather(rows, 1, entries.comp_stride, out, entries.count);
      }
    }
  }
}

INLINE void scatter_items(LaneEntries entries, const Lanes *packs, bool adds, CeedScalar *vector) {
  for (int i = 0; i < entries.count; i++, packs++) {
    CeedScalar *rows[LANES];
    int         comp = 0;

    for (int lane = 0; lane < LANES; lane++) rows[lane] = vector + entries.indices[lane][i] * entries.scale;
    for (; entries.comp_stride == 1 && comp + 2 <= entries.num_comp; comp += 2) {
      pair_put(rows, comp, &packs[comp * entries.count], &packs[(comp + 1) * entries.count], adds);
    }
    for (; comp < entries.num_comp; comp++) single_put(rows, comp * entries.comp_stride, &packs[comp * entries.count], adds);
  }
}

static void entries_scatter(const LaneEntries *entries, const CeedScalar *packs, bool adds, CeedScalar *vector) {
  if (adds)
    scatter_items(*entries, (const Lanes *)packs, true, vector);
  else
    scatter_items(*entries, (const Lanes *)packs, false, vector);
}

// The values and slopes of one direction's functions in one round.
typedef struct {
  Lanes *values, *slopes;
  int    stride;
} Line;

INLINE Line factors_line(const Factors1d *factors, int side, int direction, int round) {
  const int rounds = factors->num_rounds;
  Lanes    *values = (Lanes *)factors->rows + 2 * direction * side * rounds + round;

  return (Line){values, values + side * rounds, rounds};
}

INLINE void line_tabulate(Lanes x, const CeedScalar *chebyshev, int order, int side, Line line) {
  const Lanes zero = {0};
  Lanes       values[POINTS_MAX_SIDE];
  Lanes       slopes[POINTS_MAX_SIDE];

  values[0] = zero + 1;
  slopes[0] = zero;
  values[1] = x;
  slopes[1] = zero + 1;
  for (int k = 2; k < order; k++) {
    values[k] = 2 * x * values[k - 1] - values[k - 2];
    slopes[k] = 2 * (values[k - 1] + x * slopes[k - 1]) - slopes[k - 2];
  }
  for (int node = 0; node < side; node++) {
    Lanes value = zero + chebyshev[node];
    Lanes slope = zero;

    for (int k = 1; k < order; k++) {
      value += chebyshev[k * side + node] * values[k];
      slope += chebyshev[k * side + node] * slopes[k];
    }
    line.values[node * line.stride] = value;
    line.slopes[node * line.stride] = slope;
  }
}

INLINE void tabulate_sized(const CeedScalar *coordinates, const CeedScalar *chebyshev, int order, int side, const Factors1d *factors) {
  static const CeedScalar one = 1;

  for (int direction = 0; direction < 3; direction++) {
    for (int round = 0; round < factors->num_rounds; round++) {
      const Line line = factors_line(factors, side, direction, round);

      if (direction < factors->dim)
        line_tabulate(((const Lanes *)coordinates)[direction * factors->num_rounds + round], chebyshev, order, side, line);
      else
        line_tabulate((Lanes){0}, &one, 1, 1, line);
    }
  }
}

// The nodes of a component, and what is taken of them. Where these are constants, the loops unroll.
typedef struct {
  int  counts[3];
  bool has_slopes;
} Grid;

INLINE void evaluate_round(const Factors1d *factors, const Component *component, Grid grid, int round) {
  const Line   x     = factors_line(factors, grid.counts[0], 0, round);
  const Line   y     = factors_line(factors, grid.counts[0], 1, round);
  const Line   z     = factors_line(factors, grid.counts[0], 2, round);
  const Lanes *nodal = (const Lanes *)component->nodal;
  Lanes        value = {0}, slopes[3] = {0};

  for (int k = 0; k < grid.counts[2]; k++) {
    Lanes plane = {0}, plane_dx = {0}, plane_dy = {0};

    for (int j = 0; j < grid.counts[1]; j++, nodal += grid.counts[0]) {
      Lanes line    = x.values[0] * nodal[0];
      Lanes line_dx = x.slopes[0] * nodal[0];

      for (int i = 1; i < grid.counts[0]; i++) {
        line += x.values[i * x.stride] * nodal[i];
        line_dx += x.slopes[i * x.stride] * nodal[i];
      }
      plane += y.values[j * y.stride] * line;
      plane_dx += y.values[j * y.stride] * line_dx;
      plane_dy += y.slopes[j * y.stride] * line;
    }
    value += z.values[k * z.stride] * plane;
    slopes[0] += z.values[k * z.stride] * plane_dx;
    slopes[1] += z.values[k * z.stride] * plane_dy;
    slopes[2] += z.slopes[k * z.stride] * plane;
  }
  if (component->values) ((Lanes *)component->values)[round] = value;
  for (int d = 0; d < factors->dim && grid.has_slopes; d++) ((Lanes *)component->slopes)[d * component->slope_stride + round] = slopes[d];
}

INLINE void integrate_round(const Factors1d *factors, const Component *component, Grid grid, int round) {
  const Line x     = factors_line(factors, grid.counts[0], 0, round);
  const Line y     = factors_line(factors, grid.counts[0], 1, round);
  const Line z     = factors_line(factors, grid.counts[0], 2, round);
  Lanes     *nodal = (Lanes *)component->nodal;
  Lanes      value = {0}, slopes[3] = {0};
  // Copies, which stay in registers while the nodes are written.
  Lanes x_values[POINTS_MAX_SIDE], x_slopes[POINTS_MAX_SIDE];

  if (component->values) value = ((const Lanes *)component->values)[round];
  for (int d = 0; d < 3 && grid.has_slopes; d++) {
    if (d < factors->dim) slopes[d] = ((const Lanes *)component->slopes)[d * component->slope_stride + round];
  }
  for (int i = 0; i < grid.counts[0]; i++) {
    x_values[i] = x.values[i * x.stride];
    x_slopes[i] = x.slopes[i * x.stride];
  }
  for (int k = 0; k < grid.counts[2]; k++) {
    const Lanes plane_dx = z.values[k * z.stride] * slopes[0];
    const Lanes plane_dy = z.values[k * z.stride] * slopes[1];
    Lanes       plane    = z.values[k * z.stride] * value;

    if (grid.has_slopes) plane += z.slopes[k * z.stride] * slopes[2];
    for (int j = 0; j < grid.counts[1]; j++, nodal += grid.counts[0]) {
      const Lanes line_dx = y.values[j * y.stride] * plane_dx;
      Lanes       line    = y.values[j * y.stride] * plane;

      if (grid.has_slopes) line += y.slopes[j * y.stride] * plane_dy;
      for (int i = 0; i < grid.counts[0]; i++) {
        const Lanes sum = nodal[i] + x_values[i] * line;

        nodal[i] = grid.has_slopes ? sum + x_slopes[i] * line_dx : sum;
      }
    }
  }
}

INLINE void sweep_grid(const Factors1d *shared_factors, const Component *shared_component, Grid grid, bool is_transposed) {
  // A store to a pack could otherwise change these, for all that the compiler knows.
  const Factors1d factors   = *shared_factors;
  const Component component = *shared_component;

  for (int round = 0; round < factors.num_rounds; round++) {
    if (is_transposed)
      integrate_round(&factors, &component, grid, round);
    else
      evaluate_round(&factors, &component, grid, round);
  }
}

INLINE void sweep_sized(const Factors1d *factors, const Component *component, int side, bool is_transposed) {
  const int rows   = factors->dim > 1 ? side : 1;
  const int planes = factors->dim > 2 ? side : 1;

  if (component->slopes && factors->dim == 3)
    sweep_grid(factors, component, (Grid){{side, side, side}, true}, is_transposed);
  else if (component->slopes)
    sweep_grid(factors, component, (Grid){{side, rows, 1}, true}, is_transposed);
  else
    sweep_grid(factors, component, (Grid){{side, rows, planes}, false}, is_transposed);
}

INLINE void sweep(const Factors1d *factors, const Component *component, bool is_transposed) {
  switch (factors->side) {
    case 2: sweep_sized(factors, component, 2, is_transposed); break;
    case 3: sweep_sized(factors, component, 3, is_transposed); break;
    case 4: sweep_sized(factors, component, 4, is_transposed); break;
    case 5: sweep_sized(factors, component, 5, is_transposed); break;
    case 6: sweep_sized(factors, component, 6, is_transposed); break;
    default: sweep_sized(factors, component, factors->side, is_transposed);
  }
}

static void points_tabulate(const CeedScalar *coordinates, const CeedScalar *chebyshev, int order, const Factors1d *factors) {
  switch (order == factors->side ? order : 0) {
    case 2: tabulate_sized(coordinates, chebyshev, 2, 2, factors); break;
    case 3: tabulate_sized(coordinates, chebyshev, 3, 3, factors); break;
    case 4: tabulate_sized(coordinates, chebyshev, 4, 4, factors); break;
    default: tabulate_sized(coordinates, chebyshev, order, factors->side, factors);
  }
}

static void points_evaluate(const Factors1d *factors, const Component *component) { sweep(factors, component, false); }

static void points_integrate(const Factors1d *factors, const Component *component) { sweep(factors, component, true); }

static void rows_multiply(const CeedScalar *rows, const CeedScalar *factor, int count, int num_rounds, bool adds, CeedScalar *out) {
  const Lanes *from = (const Lanes *)rows;
  Lanes       *to   = (Lanes *)out;

  for (int row = 0; row < count; row++, from += num_rounds, to += num_rounds) {
    for (int round = 0; round < num_rounds; round++) {
      const Lanes product = from[round] * ((const Lanes *)factor)[round];

      to[round] = adds ? to[round] + product : product;
    }
  }
}

const PointKernels POINT_KERNELS = {entries_gather, entries_scatter, points_tabulate, points_evaluate, points_integrate, rows_multiply};
