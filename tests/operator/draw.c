// The shapes of random operators.
#include "tests/operator/model.h"

static bool chance(int percent) { return test_random_int(0, 99) < percent; }

// Mostly small, sometimes anything up to `high`.
static CeedInt skewed(CeedInt low, CeedInt usual, CeedInt high) { return test_random_int(low, chance(75) ? usual : high); }

// The multiplications that the dense evaluation of one element takes.
static double part_cost(const Part *part) {
  double cost = 0;

  for (int side = IN; side <= OUT; side++) {
    for (const Field *field = part->fields[side]; field < part->fields[side] + part->num_fields[side]; field++) {
      const Space *space = field->space;

      cost += (double)part->num_points * (space->kind == BASIS_ABSENT ? 1 : space->num_nodes) * (field_size(field) + 4);
    }
  }
  return cost;
}

static Space *part_add_space(Part *part, BasisKind kind, RestrictionKind map, CeedInt num_comp) {
  Space *space = &part->spaces[part->num_spaces++];

  *space = (Space){
      .map = map, .kind = kind, .is_interleaved = chance(60), .dim = part->dim, .num_comp = num_comp, .num_nodes = part->num_points};
  return space;
}

static void space_set_tensor(Space *space, CeedInt nodes_1d, CeedInt points_1d) {
  space->nodes_1d  = nodes_1d;
  space->points_1d = points_1d;
  space->num_nodes = CeedIntPow(nodes_1d, space->dim);
  if (nodes_1d < 2 || (points_1d < 2 && space->kind == BASIS_LOBATTO)) space->kind = BASIS_TENSOR;
}

static void part_add_field(Part *part, int side, Space *space, CeedEvalMode mode, bool is_active) {
  part->fields[side][part->num_fields[side]++] = (Field){space, mode, is_active};
}

static void mixed_add_space(Part *part, CeedInt points_1d) {
  static const BasisKind kinds[] = {BASIS_TENSOR, BASIS_TENSOR, BASIS_TENSOR, BASIS_GAUSS, BASIS_LOBATTO,
                                    BASIS_ABSENT, BASIS_ABSENT, BASIS_H1,     BASIS_HDIV,  BASIS_HCURL};
  const BasisKind        kind    = kinds[test_random_int(points_1d ? 0 : 5, part->is_at_points || (points_1d && chance(50)) ? 6 : 9)];
  const RestrictionKind  map =
      kind == BASIS_ABSENT && chance(40) ? MAP_BACKEND_STRIDES : (chance(40) ? MAP_OFFSETS : test_random_int(MAP_OFFSETS, MAP_STRIDES));
  Space *space =
      part_add_space(part, kind, kind == BASIS_ABSENT && part->is_at_points ? MAP_POINTS : map, skewed(1, 3, chance(50) ? 6 : 20));

  space->numbering = chance(20) ? NODES_REPEATED : NODES_RANDOM;
  if (!space_is_tensor(space)) {
    space->dim = test_random_int(kind == BASIS_H1 ? 1 : 2, 3);
    if (kind != BASIS_ABSENT) space->num_nodes = skewed(1, 12, 60);
    return;
  }
  if (part->is_at_points) {
    points_1d = test_random_int(1, 6);
  } else if (part->num_points <= MODEL_MAX_1D && chance(15)) {
    space->dim = 1;
    points_1d  = part->num_points;
  }
  space_set_tensor(space, chance(60) ? CeedIntMax(1, points_1d - test_random_int(0, 1)) : skewed(1, 5, MODEL_MAX_1D), points_1d);
}

static void mixed_add_fields(Part *part, int side, bool has_active, bool has_one_active_space) {
  for (int i = 0, count = test_random_int(1, side == IN ? MODEL_MAX_FIELDS : 4); i < count; i++) {
    const bool is_active = has_active && (!i || chance(50));
    Space     *space     = &part->spaces[is_active && has_one_active_space ? 0 : test_random_int(0, part->num_spaces - 1)];

    if (space->kind == BASIS_ABSENT)
      part_add_field(part, side, space, CEED_EVAL_NONE, is_active);
    else if (side == IN && !is_active && chance(25))
      part_add_field(part, side, space, CEED_EVAL_WEIGHT, false);
    else
      part_add_field(part, side, space, chance(50) ? CEED_EVAL_INTERP : space_derivative(space), is_active);
  }

  // The field that is sure to be active need not come first.
  Field      *other = &part->fields[side][test_random_int(0, part->num_fields[side] - 1)];
  const Field first = part->fields[side][0];

  part->fields[side][0] = *other;
  *other                = first;
}

static void mixed_draw_part(Part *part, double budget) {
  do {
    *part = (Part){.dim = test_random_int(1, 3), .is_at_points = chance(12)};

    const CeedInt points_1d            = part->is_at_points || chance(80) ? skewed(1, 5, MODEL_MAX_1D) : 0;
    const bool    has_one_active_space = chance(55);

    part->num_points = points_1d && !part->is_at_points ? CeedIntPow(points_1d, part->dim) : skewed(1, 9, part->is_at_points ? 400 : 50);
    for (int i = test_random_int(1, MODEL_MAX_SPACES); i > 0; i--) mixed_add_space(part, points_1d);
    for (int side = IN; side <= OUT; side++) mixed_add_fields(part, side, chance(93), has_one_active_space);
  } while (part_cost(part) > budget);
  part->num_elem = chance(12) ? test_random_int(0, 1) : skewed(2, 21, 300);
  part->num_elem = (CeedInt)fmin(part->num_elem, budget / part_cost(part));
}

void model_draw_mixed(Model *model) {
  model->is_composite = chance(25);
  model->is_nested    = model->is_composite && chance(30);
  model->num_parts    = model->is_composite ? test_random_int(1, MODEL_MAX_PARTS) : 1;
  for (int i = 0; i < model->num_parts; i++) mixed_draw_part(&model->parts[i], chance(2) ? 2e8 : 3e6);
}

static void mesh_add_tensor_space(Part *part) {
  const CeedInt nodes_1d   = skewed(2, 4, part->dim == 3 ? 9 : 17);
  const bool    is_lobatto = chance(30);
  const CeedInt points_1d  = nodes_1d + (is_lobatto ? 0 : test_random_int(0, 1));
  Space        *space = part_add_space(part, is_lobatto ? BASIS_LOBATTO : BASIS_GAUSS, MAP_OFFSETS, chance(55) ? 1 : (chance(85) ? 3 : 5));

  part->num_points = CeedIntPow(points_1d, part->dim);
  space->numbering = chance(50) ? NODES_LATTICE : NODES_INTERIOR_LAST;
  space_set_tensor(space, nodes_1d, points_1d);
}

static void mesh_add_dense_space(Part *part) {
  const BasisKind       kind  = chance(50) ? BASIS_H1 : test_random_int(BASIS_HDIV, BASIS_HCURL);
  const RestrictionKind map   = kind == BASIS_H1 ? MAP_OFFSETS : (kind == BASIS_HDIV || chance(40) ? MAP_ORIENTED : MAP_CURL);
  Space                *space = part_add_space(part, kind, map, kind == BASIS_H1 && chance(35) ? 3 : 1);

  space->num_nodes = chance(50) ? test_random_int(3, 20) : skewed(21, 84, 200);
  part->num_points = test_random_int(1 + space->num_nodes / 3, CeedIntMin(200, 2 * space->num_nodes));
}

// Geometry from the vertices, as a set-up operator reads it.
static void mesh_add_geometry(Part *part, const Space *solution) {
  Space *space = part_add_space(part, space_is_tensor(solution) ? solution->kind : BASIS_H1, MAP_OFFSETS, part->dim);

  space->numbering = solution->numbering;
  space->num_nodes = part->dim + 1;
  if (space_is_tensor(solution)) space_set_tensor(space, 2, solution->points_1d);
  part_add_field(part, IN, space, CEED_EVAL_GRAD, false);
  part_add_field(part, IN, space, CEED_EVAL_WEIGHT, false);
}

// Values, derivatives or both of the first space, on each side.
static void mesh_add_active_fields(Part *part, int modes) {
  for (int side = IN; side <= OUT; side++) {
    if (modes & 1) part_add_field(part, side, part->spaces, CEED_EVAL_INTERP, true);
    if (modes & 2) part_add_field(part, side, part->spaces, space_derivative(part->spaces), true);
  }
}

// A lattice of about `target` cells.
static void mesh_draw_cells(Part *part, double target) {
  part->num_elem = 1;
  for (int d = 0; d < part->dim; d++) {
    const CeedInt side = (CeedInt)ceil(pow(target / part->num_elem, 1. / (part->dim - d)));

    part->cells[d] = d + 1 < part->dim ? test_random_int((side + 1) / 2, side) : side;
    part->num_elem *= part->cells[d];
  }
}

void model_draw_mesh(Model *model) {
  Part      *part      = &model->parts[0];
  const bool is_tensor = chance(65);
  const int  modes     = test_random_int(1, 3);

  model->num_parts = 1;
  part->dim        = chance(60) ? 3 : test_random_int(is_tensor ? 1 : 2, 2);
  if (is_tensor)
    mesh_add_tensor_space(part);
  else
    mesh_add_dense_space(part);
  mesh_add_active_fields(part, modes);
  if (chance(25)) {
    mesh_add_geometry(part, part->spaces);
  } else {
    const RestrictionKind map = chance(80) ? MAP_BACKEND_STRIDES : MAP_STRIDES;

    part_add_field(part, IN, part_add_space(part, BASIS_ABSENT, map, skewed(1, 6, 24)), CEED_EVAL_NONE, false);
  }
  if (chance(15))
    part_add_field(part, OUT, part_add_space(part, BASIS_ABSENT, MAP_BACKEND_STRIDES, skewed(1, 6, 19)), CEED_EVAL_NONE, false);
  mesh_draw_cells(part, fmax(3, fmin(skewed(5, 150, 1500), 1e7 / part_cost(part))));
}

void model_draw_particles(Model *model) {
  Part *part = &model->parts[0];

  model->num_parts   = 1;
  part->dim          = chance(50) ? 3 : test_random_int(1, 2);
  part->is_at_points = true;
  part->spread       = test_random_int(SPREAD_RANDOM, SPREAD_EVEN);
  part->num_points   = part->spread == SPREAD_CROWDED ? test_random_int(100, 3000) : skewed(1, 12, 150);

  const CeedInt nodes_1d = skewed(2, 4, 7);
  Space        *solution =
      part_add_space(part, BASIS_GAUSS, chance(70) ? MAP_OFFSETS : test_random_int(MAP_ORIENTED, MAP_STRIDES), skewed(1, 3, 5));
  Space *density = part_add_space(part, BASIS_GAUSS, MAP_BACKEND_STRIDES, 1);

  space_set_tensor(solution, nodes_1d, nodes_1d + test_random_int(0, 1));
  space_set_tensor(density, 2, 2);
  solution->numbering = solution->map > MAP_CURL ? NODES_RANDOM : test_random_int(NODES_REPEATED, NODES_INTERIOR_LAST);
  mesh_add_active_fields(part, test_random_int(1, 3));
  part_add_field(part, IN, density, CEED_EVAL_INTERP, false);
  part_add_field(part, IN, part_add_space(part, BASIS_ABSENT, MAP_POINTS, skewed(1, 6, 24)), CEED_EVAL_NONE, false);
  if (chance(30)) part_add_field(part, OUT, part_add_space(part, BASIS_ABSENT, MAP_POINTS, skewed(1, 6, 19)), CEED_EVAL_NONE, false);
  mesh_draw_cells(part, fmax(3, fmin(skewed(5, 60, 400), 3e6 / part_cost(part))));
}

void model_note(const Model *model, const char *step) {
  static const char *const maps[]       = {"offsets", "oriented", "curl", "backend strides", "strides", "points"};
  static const char *const kinds[]      = {"none", "Gauss", "Lobatto", "tensor", "H1", "Hdiv", "Hcurl"};
  static const char *const numberings[] = {"", " repeated", " lattice", " interior-last"};
  static const char *const modes[]      = {
           "none", "interp", "grad", [CEED_EVAL_DIV] = "div", [CEED_EVAL_CURL] = "curl", [CEED_EVAL_WEIGHT] = "weight"};
  char  text[4096];
  char *end = text;

  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    end += sprintf(end, "\n  %d elements, Q %d%s:", part->num_elem, part->num_points, part->is_at_points ? " at points" : "");
    for (int i = 0; i < part->num_spaces; i++) {
      const Space *space = &part->spaces[i];

      end += sprintf(end, " s%d(%s %dD P %d nc %d%s, %s%s)", i, kinds[space->kind], space->dim, space->num_nodes, space->num_comp,
                     space->is_interleaved ? "" : " blocked", maps[space->map], numberings[space->numbering]);
    }
    for (int side = IN; side <= OUT; side++) {
      end += sprintf(end, side == IN ? " in" : "; out");
      for (const Field *field = part->fields[side]; field < part->fields[side] + part->num_fields[side]; field++) {
        end += sprintf(end, " %s%s(s%d)", field->is_active ? "*" : "", modes[field->mode], (int)(field->space - part->spaces));
      }
    }
  }
  test_note("SUMFACT_TEST_SEED=%llu, %s%s", (unsigned long long)model->seed, step, text);
}
