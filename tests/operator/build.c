// The numbers of a random operator, and the library's objects for it.
#include "tests/operator/mixing.h"
#include "tests/operator/model.h"

void *model_allocate(Model *model, size_t count, size_t unit) {
  void *block = calloc(count + 1, unit);

  CHECK(block && model->num_blocks < (int)(sizeof model->blocks / sizeof *model->blocks));
  return model->blocks[model->num_blocks++] = block;
}

CeedScalar *model_random(Model *model, CeedSize count, CeedScalar scale) {
  CeedScalar *values = model_allocate(model, count, sizeof *values);

  for (CeedSize i = 0; i < count; i++) values[i] = scale * test_random();
  return values;
}

// Moves a random choice of `count` of the items to the front.
static void shuffle(CeedInt *items, CeedInt total, CeedInt count) {
  for (CeedInt i = 0; i < count; i++) {
    const CeedInt j = test_random_int(i, total - 1), item = items[j];

    items[j] = items[i];
    items[i] = item;
  }
}

static bool space_is_lattice(const Space *space) { return space->numbering >= NODES_LATTICE; }

// Draws the strides, and the least length of the L-vector.
static void space_measure(const Part *part, Space *space) {
  const CeedInt counts[3] = {space->num_nodes, space->num_comp, part->num_elem};
  CeedInt       order[3]  = {0, 1, 2};

  space->length = (CeedSize)counts[0] * counts[1] * counts[2];
  if (space->map == MAP_POINTS) {
    space->length = (CeedSize)part->total_points * space->num_comp;
  } else if (space->map == MAP_STRIDES) {
    if (test_random_int(0, 2)) shuffle(order, 3, 3);
    space->length = 1;
    for (int i = 0; i < 3; i++) {
      space->strides[order[i]] = (CeedInt)(space->length += !test_random_int(0, 7));
      space->length *= CeedIntMax(1, counts[order[i]]);
    }
  } else if (space_is_lattice(space)) {
    space->length = space->num_comp;
    for (int d = 0; d < part->dim; d++) space->length *= part->cells[d] * (space->nodes_1d - 1) + 1;
  } else if (space->map != MAP_BACKEND_STRIDES) {
    space->length = (CeedSize)space->num_comp * test_random_int(space->num_nodes, space->num_nodes * (part->num_elem + 1));
  }
}

// Numbers the nodes of a lattice in its own order, or as first met with those inside the elements after all the others.
static void lattice_number(Model *model, const Part *part, Space *space) {
  const CeedInt count = part->num_elem * space->num_nodes, degree = space->nodes_1d - 1;
  CeedInt      *numbers = model_allocate(model, space->length, sizeof *numbers), next = 0;

  for (int pass = 0; pass < 2; pass++) {
    for (CeedInt i = 0; i < count; i++) {
      CeedInt site = 0, stride = 1, elem = i / space->num_nodes, node = i % space->num_nodes;
      bool    is_inside = true;

      for (int d = 0; d < part->dim; elem /= part->cells[d++], node /= space->nodes_1d) {
        site += stride * (elem % part->cells[d] * degree + node % space->nodes_1d);
        stride *= part->cells[d] * degree + 1;
        is_inside &= node % space->nodes_1d % degree != 0;
      }
      if (is_inside != pass) continue;
      if (!numbers[site]) numbers[site] = ++next;
      space->offsets[i] = space->numbering == NODES_LATTICE ? site : numbers[site] - 1;
    }
  }
}

static void space_fill_offsets(Model *model, const Part *part, Space *space) {
  const CeedInt count = part->num_elem * space->num_nodes, total = (CeedInt)(space->length / space->num_comp);
  CeedInt      *nodes = model_allocate(model, total, sizeof *nodes);

  space->comp_stride = space->is_interleaved ? 1 : total;
  space->offsets     = model_allocate(model, count, sizeof *space->offsets);
  space->flips       = model_allocate(model, count, sizeof *space->flips);
  space->tridiagonal = model_allocate(model, 3 * count, sizeof *space->tridiagonal);
  for (CeedInt i = 0; i < total; i++) nodes[i] = i;
  if (space_is_lattice(space)) lattice_number(model, part, space);
  for (CeedInt i = 0; i < count && !space_is_lattice(space); i++) {
    const CeedInt node = i % space->num_nodes;

    if (!node) shuffle(nodes, total, space->num_nodes);
    space->offsets[i] = nodes[space->numbering == NODES_REPEATED && !test_random_int(0, 3) ? test_random_int(0, node) : node];
  }
  for (CeedInt i = 0; i < count; i++) {
    if (space->is_interleaved) space->offsets[i] *= space->num_comp;
    space->flips[i] = space->map == MAP_ORIENTED && test_random_int(0, 1);
    for (int j = 0; j < 3; j++) space->tridiagonal[3 * i + j] = (CeedInt8)(space->map == MAP_CURL ? test_random_int(-2, 2) : j == 1);
  }
}

static void space_build_restriction(Ceed ceed, Model *model, const Part *part, Space *space) {
  const CeedInt        elems = part->num_elem, nodes = space->num_nodes, comps = space->num_comp;
  CeedElemRestriction *made = &space->restriction;

  if (space->map <= MAP_CURL) space_fill_offsets(model, part, space);
  if (space->map == MAP_OFFSETS) {
    CHECK_OK(CeedElemRestrictionCreate(ceed, elems, nodes, comps, space->comp_stride, space->length, CEED_MEM_HOST, CEED_COPY_VALUES,
                                       space->offsets, made));
  } else if (space->map == MAP_ORIENTED) {
    CHECK_OK(CeedElemRestrictionCreateOriented(ceed, elems, nodes, comps, space->comp_stride, space->length, CEED_MEM_HOST,
                                               CEED_USE_POINTER, space->offsets, space->flips, made));
  } else if (space->map == MAP_CURL) {
    CHECK_OK(CeedElemRestrictionCreateCurlOriented(ceed, elems, nodes, comps, space->comp_stride, space->length, CEED_MEM_HOST,
                                                   CEED_COPY_VALUES, space->offsets, space->tridiagonal, made));
  } else if (space->map == MAP_POINTS) {
    CHECK_OK(CeedElemRestrictionCreateAtPoints(ceed, elems, part->total_points, comps, space->length, CEED_MEM_HOST, CEED_COPY_VALUES,
                                               part->point_offsets, made));
  } else {
    CHECK_OK(CeedElemRestrictionCreateStrided(ceed, elems, nodes, comps, space->length, space->strides, made));
    if (space->map == MAP_BACKEND_STRIDES) CHECK_OK(CeedElemRestrictionGetLLayout(*made, space->strides));
  }
}

static void space_build_tensor_basis(Ceed ceed, Model *model, Space *space) {
  const CeedInt nodes = space->nodes_1d, points = space->points_1d;

  if (space->kind == BASIS_TENSOR) {
    space->interp    = model_random(model, nodes * points, 1.7 / sqrt(nodes));
    space->deriv     = model_random(model, nodes * points, 1.7 / sqrt(nodes));
    space->weights   = model_random(model, points, 1);
    space->abscissae = model_allocate(model, points, sizeof *space->abscissae);
    for (CeedInt i = 0; i < points; i++) space->abscissae[i] = -cos(acos(-1) * (i + 0.4) / points);
    CHECK_OK(CeedBasisCreateTensorH1(ceed, space->dim, space->num_comp, nodes, points, space->interp, space->deriv, space->abscissae,
                                     space->weights, &space->basis));
    return;
  }
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, space->dim, space->num_comp, nodes, points,
                                           space->kind == BASIS_GAUSS ? CEED_GAUSS : CEED_GAUSS_LOBATTO, &space->basis));
  CHECK_OK(CeedBasisGetInterp1D(space->basis, (const CeedScalar **)&space->interp));
  CHECK_OK(CeedBasisGetGrad1D(space->basis, (const CeedScalar **)&space->deriv));
  CHECK_OK(CeedBasisGetQWeights(space->basis, (const CeedScalar **)&space->weights));
  CHECK_OK(CeedBasisGetQRef(space->basis, (const CeedScalar **)&space->abscissae));
}

static void space_build_dense_basis(Ceed ceed, Model *model, const Part *part, Space *space) {
  static const CeedElemTopology topologies[] = {CEED_TOPOLOGY_LINE, CEED_TOPOLOGY_TRIANGLE, CEED_TOPOLOGY_TET};
  const CeedSize size = (CeedSize)part->num_points * space->num_nodes, count = size * space_rows(space, space_derivative(space));

  space->interp  = model_random(model, size * space_rows(space, CEED_EVAL_INTERP), 1.7 / sqrt(space->num_nodes));
  space->deriv   = model_random(model, count, 1.7 / sqrt(space->num_nodes));
  space->weights = model_random(model, part->num_points, 1);
  // Real tables hold exact zeros and ones, which kernels may treat specially.
  for (CeedSize i = 0; i < count; i++) {
    if (!test_random_int(0, 5)) space->deriv[i] = test_random_int(0, 9) ? 0 : 2 * test_random_int(0, 1) - 1;
  }
  CHECK_OK((space->kind == BASIS_H1 ? CeedBasisCreateH1 : (space->kind == BASIS_HDIV ? CeedBasisCreateHdiv : CeedBasisCreateHcurl))(
      ceed, topologies[space->dim - 1], space->num_comp, space->num_nodes, part->num_points, space->interp, space->deriv, NULL,
      space->weights, &space->basis));
}

// Zeroes the values that no cell with points reaches, as a density projected from particles has them.
static void space_zero_empty_cells(Model *model, const Part *part, const Space *space, CeedScalar *values) {
  bool *is_reached = model_allocate(model, space->length, sizeof *is_reached);

  for (CeedInt e = 0; e < part->num_elem; e++) {
    for (CeedInt i = 0; i < space->num_nodes * space->num_comp && part_points(part, e); i++) {
      is_reached[space_entry(part, space, e, i / space->num_comp, i % space->num_comp)] = true;
    }
  }
  for (CeedSize i = 0; i < space->length; i++) values[i] *= is_reached[i];
}

static void space_build(Ceed ceed, Model *model, const Part *part, Space *space) {
  space_build_restriction(ceed, model, part, space);
  if (space->kind == BASIS_ABSENT)
    space->basis = CEED_BASIS_NONE;
  else if (space_is_tensor(space))
    space_build_tensor_basis(ceed, model, space);
  else
    space_build_dense_basis(ceed, model, part, space);
  for (int side = IN; side <= OUT; side++) {
    for (const Field *field = part->fields[side]; field < part->fields[side] + part->num_fields[side]; field++) {
      if (field->space != space || field->is_active || field->mode == CEED_EVAL_WEIGHT || space->vectors[side]) continue;

      const CeedSize length = space->length + (test_random_int(0, 3) ? 0 : 3);

      space->passive[side] = model_random(model, length, side == IN);
      if (side == IN && space->map != MAP_POINTS) space_zero_empty_cells(model, part, space, space->passive[IN]);
      CHECK_OK(CeedVectorCreate(ceed, length, &space->vectors[side]));
      if (side == IN) CHECK_OK(CeedVectorSetArray(space->vectors[side], CEED_MEM_HOST, CEED_COPY_VALUES, space->passive[side]));
    }
  }
}

static CeedInt cell_draw_count(const Part *part, bool is_full) {
  if (is_full) return part->num_points;
  switch (part->spread) {
    case SPREAD_SPARSE: return test_random_int(0, 2) ? 0 : test_random_int(1, part->num_points);
    case SPREAD_CROWDED: return test_random_int(0, 3);
    case SPREAD_EVEN: return part->num_points;
    default: return test_random_int(0, part->num_points);
  }
}

static void part_fill_points(Model *model, Part *part) {
  const CeedInt head    = part->num_elem + 1;
  const CeedInt full    = part->spread == SPREAD_RANDOM ? -1 : test_random_int(0, part->num_elem - 1);
  CeedInt      *offsets = model_allocate(model, head + (size_t)part->num_elem * part->num_points, sizeof *offsets);

  offsets[0] = head;
  for (CeedInt e = 0; e < part->num_elem; e++) offsets[e + 1] = offsets[e] + cell_draw_count(part, e == full);
  part->total_points = offsets[part->num_elem] - head;
  for (CeedInt i = 0; i < part->total_points; i++) offsets[head + i] = i;
  if (test_random_int(0, 2)) shuffle(offsets + head, part->total_points, part->total_points);
  part->point_offsets = offsets;
  part->coordinates   = model_random(model, (CeedSize)part->total_points * part->dim, 1);
}

void model_build(Ceed ceed, Model *model) {
  CeedSize length = 0;

  for (Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    if (part->is_at_points) part_fill_points(model, part);
    for (Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
      space_measure(part, space);
      if ((part_is_active(part, IN, space) || part_is_active(part, OUT, space)) && space->length > length) length = space->length;
    }
  }

  // The output is longer than the input if no space serves both.
  CeedSize lengths[2] = {length + (test_random_int(0, 3) ? 0 : 5), length + 7};

  for (Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    for (Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
      if (part_is_active(part, IN, space) && part_is_active(part, OUT, space)) lengths[OUT] = lengths[IN];
    }
  }
  model->lengths[IN] = model->lengths[OUT] = -1;
  for (Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    for (Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
      for (int side = IN; side <= OUT; side++) {
        if (part_is_active(part, side, space)) space->length = model->lengths[side] = lengths[side];
      }
      space_build(ceed, model, part, space);
    }
  }
}

// Lists the fields of a side, and returns their number. A transpose swaps the active ones, and has no passive output.
static int part_list_fields(const Part *part, int side, bool is_transposed, const Field **fields) {
  int count = 0;

  for (int from = IN; from <= OUT; from++) {
    for (const Field *field = part->fields[from]; field < part->fields[from] + part->num_fields[from]; field++) {
      if (!is_transposed ? from == side : (field->is_active ? from != side : from == IN && side == IN)) fields[count++] = field;
    }
  }
  return count;
}

static void part_set_points(Ceed ceed, const Part *part, CeedOperator op) {
  const CeedSize      length = (CeedSize)part->total_points * part->dim;
  CeedElemRestriction points;
  CeedVector          coordinates;

  CHECK_OK(CeedElemRestrictionCreateAtPoints(ceed, part->num_elem, part->total_points, part->dim, length, CEED_MEM_HOST, CEED_USE_POINTER,
                                             part->point_offsets, &points));
  CHECK_OK(CeedVectorCreate(ceed, length, &coordinates));
  CHECK_OK(CeedVectorSetArray(coordinates, CEED_MEM_HOST, CEED_USE_POINTER, part->coordinates));
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, points, coordinates));
  CHECK_OK(CeedElemRestrictionDestroy(&points));
  CHECK_OK(CeedVectorDestroy(&coordinates));
}

// Random values are not zero, but derivatives and the rows of a tridiagonal orientation can be.
static bool field_is_divisor(const Field *field) {
  const bool has_values = field->mode == CEED_EVAL_NONE || field->mode == CEED_EVAL_INTERP;

  return !field->is_active && has_values && field->space->map != MAP_CURL;
}

static CeedQFunction function_create(Ceed ceed, const int counts[2], const Field *fields[2][2 * MODEL_MAX_FIELDS], bool is_transposed) {
  MixingContext        data = {.num_inputs = counts[IN], .num_outputs = counts[OUT], .is_transposed = is_transposed};
  CeedQFunctionContext context;
  CeedQFunction        qf;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, mixing, mixing_loc, &qf));
  for (int side = IN; side <= OUT; side++) {
    for (int i = 0; i < counts[side]; i++) {
      const Field *field  = fields[side][i];
      const char   name[] = {"io"[side], (char)('a' + i), 0};

      (side == IN ? data.input_sizes : data.output_sizes)[i]         = field_size(field);
      (side == IN ? data.input_is_active : data.output_is_active)[i] = field->is_active;
      if (side == IN) data.input_is_divisor[i] = field_is_divisor(field);
      CHECK_OK((side == IN ? CeedQFunctionAddInput : CeedQFunctionAddOutput)(qf, name, field_size(field), field->mode));
    }
  }
  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof data, &data));
  CHECK_OK(CeedQFunctionSetContext(qf, context));
  CHECK_OK(CeedQFunctionSetContextWritable(qf, test_random_int(0, 1)));
  CHECK_OK(CeedQFunctionContextDestroy(&context));
  return qf;
}

static CeedOperator part_operator(Ceed ceed, const Part *part, bool is_transposed) {
  const Field *fields[2][2 * MODEL_MAX_FIELDS];
  const int    counts[2] = {part_list_fields(part, IN, is_transposed, fields[IN]), part_list_fields(part, OUT, is_transposed, fields[OUT])};
  CeedQFunction qf       = function_create(ceed, counts, fields, is_transposed);
  CeedOperator  op;

  CHECK_OK((part->is_at_points ? CeedOperatorCreateAtPoints : CeedOperatorCreate)(ceed, qf, NULL, CEED_QFUNCTION_NONE, &op));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  for (int side = OUT; side >= IN; side--) {
    for (int i = 0; i < counts[side]; i++) {
      const Space *space  = fields[side][i]->space;
      const char   name[] = {"io"[side], (char)('a' + i), 0};

      if (fields[side][i]->mode == CEED_EVAL_WEIGHT)
        CHECK_OK(CeedOperatorSetField(op, name, CEED_ELEMRESTRICTION_NONE, space->basis, CEED_VECTOR_NONE));
      else
        CHECK_OK(CeedOperatorSetField(op, name, space->restriction, space->basis,
                                      fields[side][i]->is_active ? CEED_VECTOR_ACTIVE : space->vectors[side]));
    }
  }
  if (part->is_at_points) part_set_points(ceed, part, op);
  return op;
}

CeedOperator model_operator(Ceed ceed, const Model *model, bool is_transposed) {
  CeedOperator whole = NULL;

  if (!model->is_composite) return part_operator(ceed, model->parts, is_transposed);
  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    CeedOperator sub = part_operator(ceed, part, is_transposed), inner = whole;

    if (!whole || model->is_nested) {
      CHECK_OK(CeedOperatorCreateComposite(ceed, &whole));
      if (inner) CHECK_OK(CeedOperatorCompositeAddSub(whole, inner));
      CHECK_OK(CeedOperatorDestroy(&inner));
    }
    CHECK_OK(CeedOperatorCompositeAddSub(whole, sub));
    CHECK_OK(CeedOperatorDestroy(&sub));
  }
  return whole;
}

void model_destroy(Model *model) {
  for (Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    for (Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
      CHECK_OK(CeedElemRestrictionDestroy(&space->restriction));
      CHECK_OK(CeedBasisDestroy(&space->basis));
      for (int side = IN; side <= OUT; side++) CHECK_OK(CeedVectorDestroy(&space->vectors[side]));
    }
  }
  for (int i = 0; i < model->num_blocks; i++) free(model->blocks[i]);
}
