// Prints how a group reads or writes its vector.
#include "backends/gpu/fused/points/points.h"
#include "backends/gpu/fused/text/writer.h"

// The last group with the same map, which is an output if any is: the compiler can then keep its entries from the gather to the scatter.
int map_owner(const Design *design, const GroupDesign *group) {
  int owner = design->num_groups - 1;

  for (; &design->groups[owner] != group; owner--) {
    const GroupDesign *other = &design->groups[owner];

    const bool is_alike = group->addressing == ADDRESS_OFFSETS && other->addressing == ADDRESS_OFFSETS && other->kind != GROUP_PROBE;

    if (is_alike && other->restriction == group->restriction && map_order_equal(&other->order, &group->order)) break;
  }
  return owner;
}

Expression map_entry(const Writer *writer, const GroupDesign *group, const char *place) {
  if (group->addressing == ADDRESS_OWNERS)
    return expression("(sf_owners%d + (CeedSize)sf_e * %d)[%s]", group_number(writer, group), group->elem_size, place);
  if (!group_has_map(group)) return expression("0");
  const int map = map_owner(writer->design, group);

  if (group->order.sorted_slots)
    return expression("(sf_map%d + (sf_worker + (CeedSize)1) * %d)[%s]", map, group->order.sorted_slots * group->elem_size, place);
  if (!group->order.is_elem_fastest) return expression("(sf_map%d + (CeedSize)sf_e * %d)[%s]", map, group->elem_size, place);
  return expression("(sf_map%d + (CeedSize)(sf_e & -%d) * %d + (sf_e & %d))[%d * (%s)]", map, MAP_LANES, group->elem_size, MAP_LANES - 1,
                    MAP_LANES, place);
}

// The address of component sf_c of the vector, and for a strided group also of the element's node.
static Expression vector_address(const Writer *writer, const GroupDesign *group, const char *node) {
  const int        number = group_number(writer, group);
  const Expression vector = expression("sf_%c%d", group->is_output ? 'y' : 'x', group->vector);

  if (group->addressing == ADDRESS_POINTS) return expression("%s + (CeedSize)%s * %d + sf_c", vector.text, node, group->num_comp);
  if (!group_is_strided(group)) {
    return group->is_interleaved ? expression("%s + sf_c", vector.text) : expression("%s + sf_c * sf_comp_stride%d", vector.text, number);
  }
  const RestrictionShape *planned          = &writer->design->request->shape->restrictions[group->restriction];
  const bool              has_known_stride = planned->has_unit_node_stride || planned->has_zero_node_stride;
  const Expression        node_stride =
      has_known_stride ? expression("%d", planned->has_unit_node_stride) : expression("sf_node_stride%d", number);
  const Expression elem_stride = planned->has_unit_elem_stride ? expression("1") : expression("sf_elem_stride%d", number);

  return expression("%s + sf_e * %s + sf_c * sf_comp_stride%d + (%s) * %s", vector.text, elem_stride.text, number, node, node_stride.text);
}

// The last arguments of sf_owner_read and sf_owner_write.
static Expression owner_weights(const Writer *writer, const GroupDesign *group) {
  const int        number = group_number(writer, group);
  const Expression start  = group->is_interleaved ? expression("sf_c") : expression("sf_c * sf_comp_stride%d", number);

  return expression("sf_weights%d + %s, %d", number, start.text, writer->design->request->shape->transfer.has_weights);
}

// A value before its orientation.
static Expression vector_value(const Writer *writer, const GroupDesign *group, const char *node, const char *place) {
  if (group->addressing == ADDRESS_UNIT_VECTOR) return expression("(CeedScalar)(sf_column == sf_c * %d + %s)", group->elem_size, node);
  const Expression address = vector_address(writer, group, node);

  if (group->addressing == ADDRESS_OWNERS) {
    return expression("sf_owner_read(%s, %s, %s)", address.text, map_entry(writer, group, place).text, owner_weights(writer, group).text);
  }
  if (group_has_map(group)) return expression("(%s)[sf_offset(%s)]", address.text, map_entry(writer, group, place).text);
  const bool is_constant = writer->design->request->shape->restrictions[group->restriction].has_zero_node_stride;
  const bool streams     = group->kind == GROUP_POINTWISE && writer->design->schedule.streams && !is_constant;

  return expression("%s(%s)", streams ? "sf_entry_load_once" : "*", address.text);
}

static Expression element_turns(const Writer *writer, const GroupDesign *group) {
  return expression("sf_orients%d + (CeedSize)sf_e * %d, %d", group_number(writer, group), 3 * group->elem_size, group->elem_size);
}

Expression node_flip(const Writer *writer, const GroupDesign *group, const char *node) {
  return expression("sf_orients%d[(CeedSize)sf_e * %d + %s]", group_number(writer, group), group->elem_size, node);
}

// A scatter has applied the signs itself, which it reads together with its node map.
static Expression node_sign(const Writer *writer, const GroupDesign *group, const char *node) {
  if (group->orientation != ORIENTATION_SIGNS || (group->is_output && group_has_basis(group))) return expression("%s", "");
  return expression("(%s ? -1 : 1) * ", node_flip(writer, group, node).text);
}

void print_vector_read(Writer *writer, const GroupDesign *group, const char *node, const char *place, const char *value) {
  if (!orientation_mixes_nodes(group->orientation)) {
    print(writer, "%s = %s%s;", value, node_sign(writer, group, node).text, vector_value(writer, group, node, place).text);
    if (group->is_shifted) print(writer, "%s -= %s;", value, vector_value(writer, group, "0", "0").text);
    return;
  }
  print(writer, "%s = 0;", value);
  print(writer, "SF_FOR(sf_side, 3) {");
  print(writer, "const int sf_factor = sf_turn(%s, %s, sf_side - 1, %d);", element_turns(writer, group).text, node,
        group->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL);
  print(writer, "const int sf_other = sf_clamp(%s + sf_side - 1, %d);", node, group->elem_size);
  print(writer, "const sf_entry sf_term = %s;", vector_value(writer, group, "sf_other", "sf_other").text);
  print(writer, "%s += sf_factor * (sf_factor ? sf_term : 0);", value);
  print(writer, "}");
}

Expression orientation_column(const Writer *writer, const GroupDesign *group, const char *node) {
  return expression("sf_turns_back(%s, %s, %d)", element_turns(writer, group).text, node,
                    group->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL);
}

// Entries run by element, input component, output component, output node and input node.
static Expression column_address(const Writer *writer, const GroupDesign *group, const char *node) {
  const GroupDesign *input = writer->design->groups;

  while (input->addressing != ADDRESS_UNIT_VECTOR) input++;
  return expression("sf_y0 + ((((CeedSize)sf_e * %d + sf_column / %d) * %d + sf_c) * %d + %s) * %d + sf_column %% %d", input->num_comp,
                    input->elem_size, group->num_comp, group->elem_size, node, input->elem_size, input->elem_size);
}

void print_vector_write(Writer *writer, const GroupDesign *group, const char *node, const char *entry, const char *value) {
  const int        number   = group_number(writer, group);
  const Expression oriented = expression("%s%s", node_sign(writer, group, node).text, value), address = vector_address(writer, group, node);
  const Expression scale = writer->design->request->task == TASK_POINT_BLOCKS ? expression("sf_scale%d", number) : expression("1");
  // Every slab reaches every node, each time through the same thread.
  const char      *is_first = group->slab_planes ? "sf_slab == 0" : "true";
  const Expression stores   = expression("sf_overwrite%d && %s", number, is_first);

  if (group->addressing == ADDRESS_PIECE) {
    print_piece_write(writer, group, node, oriented.text);
  } else if (group->addressing == ADDRESS_MATRIX_COLUMN && group->kind == GROUP_AT_POINTS) {
    print_piece_column_write(writer, column_address(writer, group, node).text, oriented.text);
  } else if (group->addressing == ADDRESS_MATRIX_COLUMN) {
    print(writer, "sf_put(%s, %s, %s);", column_address(writer, group, node).text, is_first, oriented.text);
  } else if (group->addressing == ADDRESS_STRIDED || group->addressing == ADDRESS_POINTS) {
    print(writer, "sf_put(%s, %s, %s);", address.text, stores.text, oriented.text);
  } else if (group->addressing == ADDRESS_OWNERS) {
    print(writer, "sf_owner_write(%s, %s, %s, %s, %s);", address.text, entry, stores.text, value, owner_weights(writer, group).text);
  } else if (group->addressing == ADDRESS_STRIDED_SUM) {
    print(writer, "sf_entry_add(%s, %s);", address.text, oriented.text);
  } else if (group->addressing == ADDRESS_OFFSETS) {
    print(writer, "sf_add_node(%s, %s, %s, %s, %s);", address.text, entry, scale.text, stores.text, oriented.text);
  } else {
    print(writer, "sf_buffer_node(%s, sf_buffer%d + sf_c, %d, %s, %s, %s, %s, %s);", address.text, number, group->num_comp, entry,
          scale.text, stores.text, is_first, oriented.text);
  }
}
