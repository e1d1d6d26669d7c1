// Lists and declares the arguments of a fused kernel.
#include "backends/gpu/fused/text/writer.h"

static void arguments_add(KernelText *text, ArgumentKind kind, int index) {
  for (int i = 0; i < text->num_arguments; i++) {
    if (text->arguments[i].kind == kind && text->arguments[i].index == index) return;
  }
  text->arguments[text->num_arguments++] = (Argument){kind, index};
}

void arguments_list(const Design *design, KernelText *text) {
  arguments_add(text, ARGUMENT_NUM_ELEM, 0);
  arguments_add(text, ARGUMENT_CONTEXT, 0);
  arguments_add(text, ARGUMENT_CONSTANTS, 0);
  if (design->request->is_ordered) arguments_add(text, ARGUMENT_FIRST_BLOCK, 0);
  for (int kind = ARGUMENT_PIECES; kind <= ARGUMENT_COORDINATES && design->request->shape->is_at_points; kind++)
    arguments_add(text, kind, 0);
  for (int kind = ARGUMENT_PAGES; kind < ARGUMENT_INPUT && design->clears_ahead; kind++) arguments_add(text, kind, 0);
  for (int i = 0; i < design->num_groups; i++) {
    const GroupDesign *group = &design->groups[i];

    if (group->kind == GROUP_PROBE || group->block) continue;
    if (group->addressing != ADDRESS_UNIT_VECTOR) arguments_add(text, group->is_output ? ARGUMENT_OUTPUT : ARGUMENT_INPUT, group->vector);
    if (group->orientation != ORIENTATION_NONE) arguments_add(text, ARGUMENT_ORIENTS, i);
    if (group->addressing == ADDRESS_PIECE) arguments_add(text, ARGUMENT_BUFFER, i);
    if (group->addressing == ADDRESS_POINTS && group->is_output) arguments_add(text, ARGUMENT_OVERWRITE, i);
    if (group->compact) {
      arguments_add(text, ARGUMENT_CELLS, i);
      arguments_add(text, ARGUMENT_PATTERNS, i);
    }
    if (!group_has_map(group) && !group_is_strided(group) && group->addressing != ADDRESS_OWNERS) continue;
    if (!group->is_interleaved || group_is_strided(group)) arguments_add(text, ARGUMENT_COMP_STRIDE, i);
    if (group_is_strided(group)) {
      arguments_add(text, ARGUMENT_NODE_STRIDE, i);
      arguments_add(text, ARGUMENT_ELEM_STRIDE, i);
    } else if (group->addressing == ADDRESS_OWNERS) {
      arguments_add(text, ARGUMENT_OWNERS, i);
      arguments_add(text, ARGUMENT_WEIGHTS, i);
    } else {
      arguments_add(text, ARGUMENT_MAP, map_owner(design, group));
    }
    if (group->addressing == ADDRESS_BUFFERED) arguments_add(text, ARGUMENT_BUFFER, i);
    if (group->is_output) arguments_add(text, ARGUMENT_OVERWRITE, i);
    if (group->is_output && design->request->task == TASK_POINT_BLOCKS) arguments_add(text, ARGUMENT_SCALE, i);
  }
}

Expression argument_declaration(Argument argument) {
  static const char *const stems[] = {
      [ARGUMENT_NUM_ELEM]     = "int sf_num_elem",
      [ARGUMENT_CONTEXT]      = "SF_GLOBAL char *SF_RESTRICT sf_context_bytes",
      [ARGUMENT_CONSTANTS]    = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_constants",
      [ARGUMENT_FIRST_BLOCK]  = "int sf_first_block",
      [ARGUMENT_PIECES]       = "const SF_GLOBAL sf_piece_record *SF_RESTRICT sf_pieces",
      [ARGUMENT_POINTS]       = "const SF_GLOBAL int *SF_RESTRICT sf_points",
      [ARGUMENT_COORDINATES]  = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_coordinates",
      [ARGUMENT_PAGES]        = "const SF_GLOBAL int *SF_RESTRICT sf_pages",
      [ARGUMENT_LENGTH]       = "CeedSize sf_length",
      [ARGUMENT_FLAGS]        = "SF_GLOBAL unsigned *sf_flags",
      [ARGUMENT_BOUNDS]       = "const SF_GLOBAL int *SF_RESTRICT sf_bounds",
      [ARGUMENT_NUM_SHARES]   = "int sf_num_shares",
      [ARGUMENT_FRONT]        = "int sf_front",
      [ARGUMENT_SHIFT]        = "int sf_shift",
      [ARGUMENT_FIRST_NEEDED] = "int sf_first_needed",
      [ARGUMENT_INPUT]        = "const SF_GLOBAL sf_entry *SF_RESTRICT sf_x",
      [ARGUMENT_OUTPUT]       = "SF_GLOBAL sf_entry *SF_RESTRICT sf_y",
      [ARGUMENT_MAP]          = "const SF_GLOBAL int *SF_RESTRICT sf_map",
      [ARGUMENT_OWNERS]       = "const SF_GLOBAL int *SF_RESTRICT sf_owners",
      [ARGUMENT_WEIGHTS]      = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_weights",
      [ARGUMENT_CELLS]        = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_cells",
      [ARGUMENT_PATTERNS]     = "const SF_GLOBAL CeedScalar *SF_RESTRICT sf_patterns",
      [ARGUMENT_ORIENTS]      = "const SF_GLOBAL CeedInt8 *SF_RESTRICT sf_orients",
      [ARGUMENT_BUFFER]       = "SF_GLOBAL sf_entry *SF_RESTRICT sf_buffer",
      [ARGUMENT_NODE_STRIDE]  = "CeedSize sf_node_stride",
      [ARGUMENT_COMP_STRIDE]  = "CeedSize sf_comp_stride",
      [ARGUMENT_ELEM_STRIDE]  = "CeedSize sf_elem_stride",
      [ARGUMENT_SCALE]        = "int sf_scale",
      [ARGUMENT_OVERWRITE]    = "int sf_overwrite",
  };

  return argument.kind < ARGUMENT_INPUT ? expression("%s", stems[argument.kind]) : expression("%s%d", stems[argument.kind], argument.index);
}

Expression clearing_arguments(const Design *design) {
  return expression("sf_y%d, sf_length, sf_pages, sf_bounds, sf_flags, sf_num_shares", design->groups[design->num_groups - 1].vector);
}
