// A random operator evaluated from its definition: point by point, with full rows of each basis matrix, and no call to the library.
#include "tests/operator/mixing.h"
#include "tests/operator/model.h"

CeedEvalMode space_derivative(const Space *space) {
  return space->kind == BASIS_HDIV ? CEED_EVAL_DIV : (space->kind == BASIS_HCURL ? CEED_EVAL_CURL : CEED_EVAL_GRAD);
}

CeedInt space_rows(const Space *space, CeedEvalMode mode) {
  if (mode == CEED_EVAL_INTERP) return space->kind >= BASIS_HDIV ? space->dim : 1;
  return mode == CEED_EVAL_GRAD || (mode == CEED_EVAL_CURL && space->dim == 3) ? space->dim : 1;
}

CeedInt field_size(const Field *field) {
  return field->mode == CEED_EVAL_WEIGHT ? 1 : space_rows(field->space, field->mode) * field->space->num_comp;
}

bool part_is_active(const Part *part, int side, const Space *space) {
  for (int i = 0; i < part->num_fields[side]; i++) {
    if (part->fields[side][i].is_active && (!space || part->fields[side][i].space == space)) return true;
  }
  return false;
}

CeedInt part_points(const Part *part, CeedInt elem) {
  return part->is_at_points ? part->point_offsets[elem + 1] - part->point_offsets[elem] : part->num_points;
}

static CeedInt point_number(const Part *part, CeedInt elem, CeedInt point) {
  return part->point_offsets[part->point_offsets[elem] + point];
}

CeedSize space_entry(const Part *part, const Space *space, CeedInt elem, CeedInt node, CeedInt comp) {
  if (space->map == MAP_POINTS) return point_number(part, elem, node) * space->num_comp + comp;
  if (space->offsets) return space->offsets[elem * space->num_nodes + node] + comp * space->comp_stride;
  return node * space->strides[0] + comp * space->strides[1] + elem * space->strides[2];
}

// The coefficient of node `node + shift` of the L-vector in node `node` of the E-vector.
static double space_orientation(const Space *space, CeedInt elem, CeedInt node, int shift) {
  const CeedInt at = elem * space->num_nodes + node;

  if (!space->offsets) return !shift;
  if (node + shift < 0 || node + shift >= space->num_nodes) return 0;
  return (space->flips[at] ? -1 : 1) * space->tridiagonal[3 * at + 1 + shift];
}

// The polynomial that is 1 at abscissa `index` and 0 at the others, or its slope.
static double cardinal(const Space *space, CeedInt index, double x, bool is_slope) {
  double value = 1, slope = 0;

  for (CeedInt j = 0; j < space->points_1d; j++) {
    const double gap = (double)space->abscissae[index] - space->abscissae[j];

    if (j == index) continue;
    slope = (slope * (x - space->abscissae[j]) + value) / gap;
    value *= (x - space->abscissae[j]) / gap;
  }
  return is_slope ? slope : value;
}

// One point of one element, and for each field its element values as [component][node] and its basis rows as [k][node].
typedef struct {
  const Part *part;
  CeedInt     elem, point;
  double     *nodal[2][MODEL_MAX_FIELDS], *rows[2][MODEL_MAX_FIELDS];
} Site;

static double site_entry_1d(const Site *site, const Space *space, int direction, bool is_slope, CeedInt node) {
  const Part *part  = site->part;
  double      entry = 0;

  if (!part->is_at_points) {
    return (is_slope ? space->deriv
                     : space->interp)[site->point / CeedIntPow(space->points_1d, direction) % space->points_1d * space->nodes_1d + node];
  }
  for (CeedInt q = 0; q < space->points_1d; q++) {
    const double x = part->coordinates[point_number(part, site->elem, site->point) * part->dim + direction];

    entry += cardinal(space, q, x, is_slope) * space->interp[q * space->nodes_1d + node];
  }
  return entry;
}

static void site_fill_rows(const Site *site, const Field *field, double *row) {
  const Space *space = field->space;

  for (CeedInt k = 0; k < space_rows(space, field->mode); k++, row += space->num_nodes) {
    if (!space_is_tensor(space)) {
      const CeedScalar *table = field->mode == CEED_EVAL_INTERP ? space->interp : space->deriv;

      for (CeedInt n = 0; n < space->num_nodes; n++) row[n] = table[(k * site->part->num_points + site->point) * space->num_nodes + n];
      continue;
    }
    row[0] = 1;
    for (CeedInt d = 0, size = 1; d < space->dim; d++, size *= space->nodes_1d) {
      for (CeedInt node = space->nodes_1d - 1; node >= 0; node--) {
        const double entry = site_entry_1d(site, space, d, field->mode == CEED_EVAL_GRAD && d == k, node);

        for (CeedInt n = 0; n < size; n++) row[node * size + n] = entry * row[n];
      }
    }
  }
}

static void site_move(Site *site, CeedInt point) {
  site->point = point;
  for (int side = IN; side <= OUT; side++) {
    for (int i = 0; i < site->part->num_fields[side]; i++) {
      const Field *field = &site->part->fields[side][i];

      if (field->mode != CEED_EVAL_NONE && field->mode != CEED_EVAL_WEIGHT) site_fill_rows(site, field, site->rows[side][i]);
    }
  }
}

// Gathers an input's element values from `l`, or adds an output's to it and clears them.
static void site_restrict(const Site *site, int side, int index, CeedScalar *l) {
  const Space  *space = site->part->fields[side][index].space;
  const CeedInt nodes = space->map == MAP_POINTS ? part_points(site->part, site->elem) : space->num_nodes;

  for (CeedInt c = 0; c < space->num_comp; c++) {
    for (CeedInt n = 0; n < nodes; n++) {
      double *value = &site->nodal[side][index][c * space->num_nodes + n], sum = 0;

      for (int shift = -1; shift <= 1; shift++) {
        const double coefficient = space_orientation(space, site->elem, n, shift);

        if (coefficient == 0) continue;
        if (side == IN)
          sum += coefficient * l[space_entry(site->part, space, site->elem, n + shift, c)];
        else
          l[space_entry(site->part, space, site->elem, n + shift, c)] += coefficient * *value;
      }
      *value = sum;
    }
  }
}

static void site_gather(Site *site, CeedInt elem, const CeedScalar *x) {
  site->elem = elem;
  for (int i = 0; i < site->part->num_fields[IN]; i++) {
    const Field      *field = &site->part->fields[IN][i];
    const CeedScalar *l     = field->is_active ? x : field->space->passive[IN];

    if (l && field->mode != CEED_EVAL_WEIGHT) site_restrict(site, IN, i, (CeedScalar *)l);
  }
}

static double site_input(const Site *site, int index, CeedInt component) {
  const Field  *field = &site->part->fields[IN][index];
  const Space  *space = field->space;
  const double *nodal = site->nodal[IN][index] + component % space->num_comp * space->num_nodes;
  const double *row   = site->rows[IN][index] + component / space->num_comp * space->num_nodes;
  double        value = field->mode == CEED_EVAL_WEIGHT;

  if (field->mode == CEED_EVAL_NONE) return nodal[site->point];
  if (field->mode != CEED_EVAL_WEIGHT) {
    for (CeedInt n = 0; n < space->num_nodes; n++) value += row[n] * nodal[n];
  } else if (!space_is_tensor(space)) {
    value = space->weights[site->point];
  } else if (!site->part->is_at_points) {
    for (CeedInt d = 0, rest = site->point; d < space->dim; d++, rest /= space->points_1d) value *= space->weights[rest % space->points_1d];
  }
  return value;
}

static void site_add_output(const Site *site, int index, CeedInt component, double value) {
  const Field  *field = &site->part->fields[OUT][index];
  const Space  *space = field->space;
  double       *nodal = site->nodal[OUT][index] + component % space->num_comp * space->num_nodes;
  const double *row   = site->rows[OUT][index] + component / space->num_comp * space->num_nodes;

  if (field->mode == CEED_EVAL_NONE) nodal[site->point] += value;
  for (CeedInt n = 0; n < space->num_nodes && field->mode != CEED_EVAL_NONE; n++) nodal[n] += row[n] * value;
}

// The sum of the active or the passive inputs, weighted by a sequence of mixing.h.
static double site_sum(const Site *site, bool is_active, CeedInt sequence) {
  double sum = 0;

  for (int i = 0, at = 0; i < site->part->num_fields[IN]; i++) {
    const Field *field = &site->part->fields[IN][i];

    for (CeedInt j = 0; j < field_size(field) && field->is_active == is_active; j++)
      sum += mixing_term(sequence, at++) * site_input(site, i, j);
  }
  return sum;
}

static Site site_create(const Part *part) {
  Site site = {.part = part};

  for (int side = IN; side <= OUT; side++) {
    for (int i = 0; i < part->num_fields[side]; i++) {
      const Space *space = part->fields[side][i].space;

      site.rows[side][i] = calloc((size_t)(3 + space->num_comp) * space->num_nodes, sizeof(double));
      CHECK(site.rows[side][i]);
      site.nodal[side][i] = site.rows[side][i] + 3 * space->num_nodes;
    }
  }
  return site;
}

static void site_destroy(Site *site) {
  for (int side = IN; side <= OUT; side++) {
    for (int i = 0; i < site->part->num_fields[side]; i++) free(site->rows[side][i]);
  }
}

static void site_apply(const Site *site) {
  const double t = site_sum(site, false, 4), first = site_sum(site, true, 1), second = site_sum(site, true, 3);
  CeedInt      counts[2] = {0, 0};

  for (int i = 0; i < site->part->num_fields[OUT]; i++) {
    const Field *field = &site->part->fields[OUT][i];

    for (CeedInt j = 0; j < field_size(field); j++) {
      const CeedInt b = counts[field->is_active]++;

      site_add_output(site, i, j, (mixing_term(0, b) + t) * first + mixing_term(2, b) * second + (field->is_active ? 0 : t));
    }
  }
}

void oracle_apply(const Model *model, const CeedScalar *x, CeedScalar *y) {
  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    Site site = site_create(part);

    for (CeedInt elem = 0; elem < part->num_elem; elem++) {
      site_gather(&site, elem, x);
      for (CeedInt point = 0; point < part_points(part, elem); point++) {
        site_move(&site, point);
        site_apply(&site);
      }
      for (int i = 0; i < part->num_fields[OUT]; i++) {
        site_restrict(&site, OUT, i, part->fields[OUT][i].is_active ? y : part->fields[OUT][i].space->passive[OUT]);
      }
    }
    site_destroy(&site);
  }
}

// The active fields of a space on one side, evaluated for one unit nodal value, and summed with the weights `shift` + a sequence.
static double site_unit_sum(const Site *site, int side, const Space *space, CeedInt node, CeedInt comp, CeedInt sequence, double shift) {
  double sum = 0;

  for (int i = 0, at = 0; i < site->part->num_fields[side]; i++) {
    const Field *field = &site->part->fields[side][i];

    if (!field->is_active) continue;
    for (CeedInt k = 0; k < space_rows(space, field->mode) && field->space == space; k++) {
      const double entry = field->mode == CEED_EVAL_NONE ? node == site->point : site->rows[side][i][k * space->num_nodes + node];

      sum += entry * (shift + mixing_term(sequence, at + k * space->num_comp + comp));
    }
    at += field_size(field);
  }
  return sum;
}

// Adds this point's share of the element matrix's entries between two nodes with the same offset.
static void site_add_coupling(const Site *site, const Space *space, double t, const CeedInt nodes[2], bool is_blocks,
                              CeedScalar *diagonal) {
  const CeedInt comps = space->num_comp;
  const double  sign  = space->map == MAP_ORIENTED
                            ? space_orientation(space, site->elem, nodes[IN], 0) * space_orientation(space, site->elem, nodes[OUT], 0)
                            : 1;

  for (CeedInt out = 0; out < comps; out++) {
    for (CeedInt in = is_blocks ? 0 : out; in < (is_blocks ? comps : out + 1); in++) {
      const double entry = site_unit_sum(site, OUT, space, nodes[OUT], out, 0, t) * site_unit_sum(site, IN, space, nodes[IN], in, 1, 0) +
                           site_unit_sum(site, OUT, space, nodes[OUT], out, 2, 0) * site_unit_sum(site, IN, space, nodes[IN], in, 3, 0);

      for (int shift = -1; shift <= 1; shift++) {
        const double weight = fabs(space_orientation(space, site->elem, nodes[OUT], shift));

        if (weight == 0) continue;

        const CeedSize at = space_entry(site->part, space, site->elem, nodes[OUT] + shift, is_blocks ? 0 : out);

        diagonal[is_blocks ? at * comps * (space->comp_stride == 1 ? 1 : comps) + out * comps + in : at] += sign * weight * entry;
      }
    }
  }
}

static void site_add_diagonal(const Site *site, const Space *space, bool is_blocks, CeedScalar *diagonal) {
  const double   t       = site_sum(site, false, 4);
  const bool     folds   = space->numbering == NODES_REPEATED && space->map <= MAP_ORIENTED;
  const CeedInt *offsets = folds ? space->offsets + site->elem * space->num_nodes : NULL;

  for (CeedInt out = 0; out < space->num_nodes; out++) {
    if (space->kind == BASIS_ABSENT && out != site->point) continue;
    for (CeedInt in = folds ? 0 : out; in < (folds ? space->num_nodes : out + 1); in++) {
      if (!folds || offsets[in] == offsets[out]) site_add_coupling(site, space, t, (CeedInt[]){in, out}, is_blocks, diagonal);
    }
  }
}

void oracle_diagonal(const Model *model, bool is_blocks, CeedScalar *diagonal) {
  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    Site site = site_create(part);

    for (CeedInt elem = 0; elem < part->num_elem; elem++) {
      site_gather(&site, elem, NULL);
      for (CeedInt point = 0; point < part_points(part, elem); point++) {
        site_move(&site, point);
        for (const Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
          if (part_is_active(part, IN, space) && part_is_active(part, OUT, space)) site_add_diagonal(&site, space, is_blocks, diagonal);
        }
      }
    }
    site_destroy(&site);
  }
}
