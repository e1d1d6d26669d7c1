// Prints what happens at one point: the pointwise reads, the call of the QFunction or its probing for a diagonal, and the writes.
#include "backends/gpu/fused/generate/writer.h"

// A diagonal's probes are unrolled, and then share their common work, up to this many.
enum { MAX_UNROLLED_PROBES = 12 };

static int flow_size(const Flow *flow) { return flow->num_rows * flow->num_comp; }

static bool flow_is_preloaded(const Design *design, const Flow *flow) {
  return design->schedule.preload && flow->kind == FLOW_POINTWISE && !flow->is_output && flow->port != PORT_UNIT_VECTOR;
}

void print_point_declarations(Writer *writer) {
  for (int i = 0; i < writer->design->num_flows; i++) {
    const Flow *flow = &writer->design->flows[i];

    print(writer, "CeedScalar sf_%c%d[%d];", flow->is_output ? 'v' : 'u', i, flow_size(flow));
    if (flow->is_output) print(writer, "sf_clear(%d, sf_v%d);", flow_size(flow), i);
  }
}

static void print_pointwise_read(Writer *writer, const Flow *flow, const char *array) {
  print(writer, "SF_FOR(sf_c, %d) {", flow->num_comp);
  print_port_read(writer, flow, "sf_q", "sf_q", expression("%s[sf_c]", array).text);
  print(writer, "}");
}

void print_preload_declarations(Writer *writer, int passes, int length) {
  for (int i = 0; i < writer->design->num_flows; i++) {
    const Flow *flow = &writer->design->flows[i];

    if (flow_is_preloaded(writer->design, flow)) print(writer, "CeedScalar sf_stored%d[%d][%d][%d];", i, passes, length, flow->num_comp);
  }
}

void print_point_preload(Writer *writer) {
  for (int i = 0; i < writer->design->num_flows; i++) {
    const Flow *flow = &writer->design->flows[i];

    if (flow_is_preloaded(writer->design, flow)) print_pointwise_read(writer, flow, expression("sf_stored%d[sf_pass][sf_k]", i).text);
  }
}

// Declares the QFunction's arguments. Input fields point into their flows' values; each output field has an array of its own.
static void print_fields(Writer *writer) {
  const Design *design = writer->design;
  const Shape  *shape  = design->request->shape;

  print(writer, "const CeedScalar *sf_in[%d];", CeedIntMax(1, shape->in.num_fields));
  for (int i = 0; i < shape->in.num_fields; i++) {
    const FieldShape *field = &shape->in.fields[i];

    if (field->mode == CEED_EVAL_WEIGHT) {
      print(writer, "const CeedScalar sf_weight%d = sf_constants[%zu + sf_q];", i, design->weights[i]);
      print(writer, "sf_in[%d] = &sf_weight%d;", i, i);
    } else {
      const Flow *flow = design_find_flow(design, false, field->group);

      print(writer, "sf_in[%d] = sf_u%d + %d;", i, flow_number(writer, flow), flow_first_row(design, flow, field->mode) * flow->num_comp);
    }
  }
  print(writer, "CeedScalar *sf_out[%d];", CeedIntMax(1, shape->out.num_fields));
  for (int i = 0; i < shape->out.num_fields; i++) {
    print(writer, "CeedScalar sf_field%d[%d];", i, shape->out.fields[i].size);
    print(writer, "sf_out[%d] = sf_field%d;", i, i);
  }
}

// PoCL's compile time doubles with each branch between two barriers, so a few inlined copies of a branching QFunction never finish.
void print_point_function(Writer *writer) {
  if (!writer->design->schedule.is_compact) return;
  print(writer, "SF_OUTLINE void sf_point(void *context, const CeedScalar *const *in, CeedScalar *const *out) {");
  print(writer, "SF_QFUNCTION(context, 1, in, out);");
  print(writer, "}");
}

static void print_call(Writer *writer) {
  print(writer, "%s",
        writer->design->schedule.is_compact ? "sf_point(sf_context, sf_in, sf_out);" : "SF_QFUNCTION(sf_context, 1, sf_in, sf_out);");
}

static void print_action(Writer *writer) {
  const Design    *design = writer->design;
  const SideShape *out    = &design->request->shape->out;

  print_call(writer);
  for (int i = 0; i < out->num_fields; i++) {
    const Flow *flow = design_find_flow(design, true, out->fields[i].group);

    if (!flow) continue;
    print(writer, "sf_add(%d, sf_field%d, sf_v%d + %d);", out->fields[i].size, i, flow_number(writer, flow),
          flow_first_row(design, flow, out->fields[i].mode) * flow->num_comp);
  }
}

// Adds the response of one output field to a probe of component sf_probe in one row. An index that depends on sf_probe would take the
// arrays out of registers when that loop is rolled, so the probed component is picked by comparison.
static void print_response(Writer *writer, const Flow *probe, int probed_row, int field_index) {
  const Design     *design = writer->design;
  const Shape      *shape  = design->request->shape;
  const FieldShape *field  = &shape->out.fields[field_index];
  const Flow       *flow   = design_find_flow(design, true, field->group);
  const int         comps  = probe->num_comp;

  if (!flow) return;
  const int first = basis_first_row(field->basis == PLAN_ABSENT ? NULL : shape->bases[field->basis], field->mode);

  for (int k = 0; k < field->size / comps; k++) {
    const Expression sums = expression("(sf_v%d + %d)", flow_number(writer, flow),
                                       flow_pair_row(flow, first + k, probe->basis_rows[probed_row][0]) * flow->num_comp);

    if (design->request->task == TASK_DIAGONAL) {
      print(writer, "SF_FOR(sf_c, %d) if (sf_c == sf_probe) %s[sf_c] += sf_field%d[%d + sf_c];", comps, sums.text, field_index, k * comps);
    } else {
      print(writer, "SF_FOR(sf_c, %d) if (sf_c %% %d == sf_probe) %s[sf_c] += sf_field%d[%d + sf_c / %d];", comps * comps, comps, sums.text,
            field_index, k * comps, comps);
    }
  }
}

static void print_probes(Writer *writer, const Flow *probe) {
  const int size = flow_size(probe);

  print(writer, "%s(sf_probe, %d) {", size <= MAX_UNROLLED_PROBES ? "SF_FOR" : "SF_LOOP", probe->num_comp);
  for (int row = 0; row < probe->num_rows; row++) {
    print(writer, "SF_FOR(sf_j, %d) sf_u%d[sf_j] = sf_j == %d + sf_probe;", size, flow_number(writer, probe), row * probe->num_comp);
    print_call(writer);
    for (int i = 0; i < writer->design->request->shape->out.num_fields; i++) print_response(writer, probe, row, i);
  }
  print(writer, "}");
}

void print_point(Writer *writer) {
  const Design *design = writer->design;
  const Flow   *probe  = NULL;

  for (int i = 0; i < design->num_flows; i++) {
    const Flow *flow = &design->flows[i];

    if (flow->kind == FLOW_PROBE) probe = flow;
    if (flow->kind != FLOW_POINTWISE || flow->is_output) continue;
    if (flow_is_preloaded(design, flow))
      print(writer, "sf_copy(%d, sf_stored%d[sf_pass][sf_k], sf_u%d);", flow->num_comp, i, i);
    else
      print_pointwise_read(writer, flow, expression("sf_u%d", i).text);
  }
  print_fields(writer);
  if (probe)
    print_probes(writer, probe);
  else
    print_action(writer);
  for (int i = 0; i < design->num_flows; i++) {
    const Flow *flow = &design->flows[i];

    if (flow->kind != FLOW_POINTWISE || !flow->is_output) continue;
    print(writer, "if (sf_is_live) SF_FOR(sf_c, %d) {", flow->num_comp);
    print_port_write(writer, flow, "sf_q", port_entry(writer, flow, "sf_q").text, expression("sf_v%d[sf_c]", i).text);
    print(writer, "}");
  }
}
