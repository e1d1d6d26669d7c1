// Prints how a flow reads or writes its vector, and lists the kernel arguments that this takes.
#include "backends/gpu/fused/generate/writer.h"

static bool port_is_strided(const Flow *flow) { return flow->port == PORT_STRIDED || flow->port == PORT_STRIDED_SUM; }

// The last flow with the same map, which is an output if any is: the block then finds the map in its cache when it scatters.
int map_owner(const Design *design, const Flow *flow) {
  int owner = design->num_flows - 1;

  // A compiler that saw one sorted map would keep its entries in registers from the gather to the scatter.
  if (flow->order.sorted_slots) return (int)(flow - design->flows);
  for (; &design->flows[owner] != flow; owner--) {
    const Flow *other = &design->flows[owner];

    if (flow->port == PORT_OFFSETS && other->port == PORT_OFFSETS && other->restriction == flow->restriction &&
        map_order_equal(&other->order, &flow->order)) {
      break;
    }
  }
  return owner;
}

static void arguments_add(Generated *generated, ArgumentKind kind, int index) {
  for (int i = 0; i < generated->num_arguments; i++) {
    if (generated->arguments[i].kind == kind && generated->arguments[i].index == index) return;
  }
  generated->arguments[generated->num_arguments++] = (Argument){kind, index};
}

void ports_list_arguments(const Design *design, Generated *generated) {
  arguments_add(generated, ARGUMENT_NUM_ELEM, 0);
  arguments_add(generated, ARGUMENT_CONTEXT, 0);
  arguments_add(generated, ARGUMENT_CONSTANTS, 0);
  if (design->request->is_ordered) arguments_add(generated, ARGUMENT_FIRST_BLOCK, 0);
  for (int kind = ARGUMENT_PAGES; kind < ARGUMENT_INPUT && design->clears_ahead; kind++) arguments_add(generated, kind, 0);
  for (int i = 0; i < design->num_flows; i++) {
    const Flow *flow = &design->flows[i];

    if (flow->kind == FLOW_PROBE) continue;
    if (flow->port != PORT_UNIT_VECTOR) arguments_add(generated, flow->is_output ? ARGUMENT_OUTPUT : ARGUMENT_INPUT, flow->vector);
    if (flow->orientation != ORIENTATION_NONE) arguments_add(generated, ARGUMENT_ORIENTS, i);
    if (!flow_has_map(flow) && !port_is_strided(flow)) continue;
    if (!flow->is_interleaved || port_is_strided(flow)) arguments_add(generated, ARGUMENT_COMP_STRIDE, i);
    if (port_is_strided(flow))
      arguments_add(generated, ARGUMENT_NODE_STRIDE, i), arguments_add(generated, ARGUMENT_ELEM_STRIDE, i);
    else
      arguments_add(generated, ARGUMENT_MAP, map_owner(design, flow));
    if (flow->port == PORT_BUFFERED) arguments_add(generated, ARGUMENT_BUFFER, i);
    if (flow->is_output) arguments_add(generated, ARGUMENT_OVERWRITE, i);
    if (flow->is_output && design->request->task == TASK_POINT_BLOCKS) arguments_add(generated, ARGUMENT_SCALE, i);
  }
}

Expression argument_declaration(Argument argument) {
  static const char *const stems[] = {
      [ARGUMENT_NUM_ELEM]     = "int sf_num_elem",
      [ARGUMENT_CONTEXT]      = "SF_GLOBAL char *SF_RESTRICT sf_context_bytes",
      [ARGUMENT_CONSTANTS]    = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_constants",
      [ARGUMENT_FIRST_BLOCK]  = "int sf_first_block",
      [ARGUMENT_PAGES]        = "const SF_GLOBAL int *SF_RESTRICT sf_pages",
      [ARGUMENT_LENGTH]       = "CeedSize sf_length",
      [ARGUMENT_FLAGS]        = "SF_GLOBAL unsigned *sf_flags",
      [ARGUMENT_BOUNDS]       = "const SF_GLOBAL int *SF_RESTRICT sf_bounds",
      [ARGUMENT_FRONT]        = "int sf_front",
      [ARGUMENT_SHIFT]        = "int sf_shift",
      [ARGUMENT_FIRST_NEEDED] = "int sf_first_needed",
      [ARGUMENT_INPUT]        = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_x",
      [ARGUMENT_OUTPUT]       = "SF_GLOBAL CeedScalar *SF_RESTRICT sf_y",
      [ARGUMENT_MAP]          = "const SF_GLOBAL int *SF_RESTRICT sf_map",
      [ARGUMENT_ORIENTS]      = "const SF_GLOBAL CeedInt8 *SF_RESTRICT sf_orients",
      [ARGUMENT_BUFFER]       = "SF_GLOBAL CeedScalar *SF_RESTRICT sf_buffer",
      [ARGUMENT_NODE_STRIDE]  = "CeedSize sf_node_stride",
      [ARGUMENT_COMP_STRIDE]  = "CeedSize sf_comp_stride",
      [ARGUMENT_ELEM_STRIDE]  = "CeedSize sf_elem_stride",
      [ARGUMENT_SCALE]        = "int sf_scale",
      [ARGUMENT_OVERWRITE]    = "int sf_overwrite",
  };

  return argument.kind < ARGUMENT_INPUT ? expression("%s", stems[argument.kind]) : expression("%s%d", stems[argument.kind], argument.index);
}

Expression port_entry(const Writer *writer, const Flow *flow, const char *place) {
  if (!flow_has_map(flow)) return expression("0");
  const int map = map_owner(writer->design, flow);

  if (flow->order.sorted_slots)
    return expression("(sf_map%d + (sf_worker + (CeedSize)1) * %d)[%s]", map, flow->order.sorted_slots * flow->elem_size, place);
  if (!flow->order.is_elem_fastest) return expression("(sf_map%d + (CeedSize)sf_e * %d)[%s]", map, flow->elem_size, place);
  return expression("(sf_map%d + (CeedSize)(sf_e & -%d) * %d + (sf_e & %d))[%d * (%s)]", map, MAP_LANES, flow->elem_size, MAP_LANES - 1,
                    MAP_LANES, place);
}

// The address of component sf_c of the vector, and for a strided flow also of the element's node.
static Expression vector_address(const Writer *writer, const Flow *flow, const char *node) {
  const int        number = flow_number(writer, flow);
  const Expression vector = expression("sf_%c%d", flow->is_output ? 'y' : 'x', flow->vector);

  if (!port_is_strided(flow)) {
    return flow->is_interleaved ? expression("%s + sf_c", vector.text) : expression("%s + sf_c * sf_comp_stride%d", vector.text, number);
  }
  const StridedTraits *traits      = &writer->design->request->strided[flow->restriction];
  const Expression     node_stride = traits->has_unit_node_stride ? expression("1") : expression("sf_node_stride%d", number);
  const Expression     elem_stride = traits->has_unit_elem_stride ? expression("1") : expression("sf_elem_stride%d", number);

  return expression("%s + sf_e * %s + sf_c * sf_comp_stride%d + (%s) * %s", vector.text, elem_stride.text, number, node, node_stride.text);
}

// A value before its orientation.
static Expression port_value(const Writer *writer, const Flow *flow, const char *node, const char *place) {
  if (flow->port == PORT_UNIT_VECTOR) return expression("(CeedScalar)(sf_column == sf_c * %d + %s)", flow->elem_size, node);
  const Expression address = vector_address(writer, flow, node);

  if (flow_has_map(flow)) return expression("(%s)[sf_offset(%s)]", address.text, port_entry(writer, flow, place).text);
  return expression("%s(%s)", flow->kind == FLOW_POINTWISE && writer->design->schedule.streams ? "sf_load_once" : "*", address.text);
}

static Expression element_turns(const Writer *writer, const Flow *flow) {
  return expression("sf_orients%d + (CeedSize)sf_e * %d, %d", flow_number(writer, flow), 3 * flow->elem_size, flow->elem_size);
}

static Expression node_sign(const Writer *writer, const Flow *flow, const char *node) {
  if (flow->orientation != ORIENTATION_SIGNS) return expression("%s", "");
  return expression("(sf_orients%d[(CeedSize)sf_e * %d + %s] ? -1 : 1) * ", flow_number(writer, flow), flow->elem_size, node);
}

void print_port_read(Writer *writer, const Flow *flow, const char *node, const char *place, const char *value) {
  if (!orientation_mixes_nodes(flow->orientation)) {
    print(writer, "%s = %s%s;", value, node_sign(writer, flow, node).text, port_value(writer, flow, node, place).text);
    return;
  }
  print(writer, "%s = 0;", value);
  print(writer, "SF_FOR(sf_side, 3) {");
  print(writer, "const int sf_factor = sf_turn(%s, %s, sf_side - 1, %d);", element_turns(writer, flow).text, node,
        flow->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL);
  print(writer, "const int sf_other = sf_clamp(%s + sf_side - 1, %d);", node, flow->elem_size);
  print(writer, "const CeedScalar sf_term = %s;", port_value(writer, flow, "sf_other", "sf_other").text);
  print(writer, "%s += sf_factor * (sf_factor ? sf_term : 0);", value);
  print(writer, "}");
}

Expression port_turns_back(const Writer *writer, const Flow *flow, const char *node) {
  return expression("sf_turns_back(%s, %s, %d)", element_turns(writer, flow).text, node,
                    flow->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL);
}

// Entries run by element, input component, output component, output node and input node.
static Expression column_address(const Writer *writer, const Flow *flow, const char *node) {
  const Flow *input = writer->design->flows;

  while (input->port != PORT_UNIT_VECTOR) input++;
  return expression("sf_y0 + ((((CeedSize)sf_e * %d + sf_column / %d) * %d + sf_c) * %d + %s) * %d + sf_column %% %d", input->num_comp,
                    input->elem_size, flow->num_comp, flow->elem_size, node, input->elem_size, input->elem_size);
}

void print_port_write(Writer *writer, const Flow *flow, const char *node, const char *entry, const char *value) {
  const int        number   = flow_number(writer, flow);
  const Expression oriented = expression("%s%s", node_sign(writer, flow, node).text, value), address = vector_address(writer, flow, node);
  const Expression scale = writer->design->request->task == TASK_POINT_BLOCKS ? expression("sf_scale%d", number) : expression("1");
  // Every slab reaches every node, each time through the same thread.
  const char      *is_first = flow->slab_planes ? "sf_slab == 0" : "true";
  const Expression stores   = expression("sf_overwrite%d && %s", number, is_first);

  if (flow->port == PORT_MATRIX_COLUMN) {
    print(writer, "sf_put(%s, %s, %s);", column_address(writer, flow, node).text, is_first, oriented.text);
  } else if (flow->port == PORT_STRIDED) {
    print(writer, "sf_put(%s, %s, %s);", address.text, stores.text, oriented.text);
  } else if (flow->port == PORT_STRIDED_SUM) {
    print(writer, "sf_atomic_add(%s, %s);", address.text, oriented.text);
  } else if (flow->port == PORT_OFFSETS) {
    print(writer, "sf_add_node(%s, %s, %s, %s, %s);", address.text, entry, scale.text, stores.text, oriented.text);
  } else {
    print(writer, "sf_buffer_node(%s, sf_buffer%d + sf_c, %d, %s, %s, %s, %s, %s);", address.text, number, flow->num_comp, entry,
          scale.text, stores.text, is_first, oriented.text);
  }
}
