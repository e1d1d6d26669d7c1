// Prints the frame of a fused kernel: its constants, arguments and tables, around the stages and the point stage.
#include "backends/gpu/fused/points/points.h"
#include "backends/gpu/fused/text/writer.h"

static void print_library(Writer *writer) {
  const Design *design = writer->design;

  print(writer, "#define SF_DENSE_ROWS %d", DENSE_ROWS_AT_ONCE);
  print(writer, "#define SF_IS_ORDERED %d", design->request->is_ordered);
  print(writer, "#define SF_HAS_FLOAT_ENTRIES %d", design->request->shape->is_single);
  print(writer, "#define SF_HAS_FLOAT_REALS %d", design->real_size != sizeof(CeedScalar));
  print(writer, "#include \"jit-source/fused/lines.h\"");
  print(writer, "#include \"jit-source/fused/nodes.h\"");
  if (design->schedule.family == FAMILY_TILES) print(writer, "#include \"jit-source/fused/tiles.h\"");
  if (design->schedule.family == FAMILY_PIECES) print_pieces_library(writer);
  if (design->clears_ahead) {
    print(writer, "#define SF_PAGE_ENTRIES %d", PAGE_ENTRIES);
    print(writer, "#include \"jit-source/fused/clear.h\"");
  }
  print_products(writer);
  if (!design->request->is_ordered) return;
  print(writer, "#define SF_SUM_THREADS %d", sum_threads(design->request->device));
  print(writer, "#define SF_SUM_ITEMS %d", SUM_ITEMS);
  print(writer, "#define SF_SUM_RANKS %d", SUM_RANKS);
  print(writer, "#include \"jit-source/fused/sum.h\"");
}

// As many blocks as leave each thread its registers, but no more than shared memory allows anyway.
static int min_blocks(const Design *design) {
  const Capabilities *device       = design->request->device;
  const int           threads      = ceil_multiple(design->schedule.threads, device->subgroup_width);
  const size_t        shared_bytes = design_shared_bytes(design) + 1024;
  const int           by_registers = device->unit_registers / (design->schedule.registers * threads);

  return CeedIntMax(1, CeedIntMin(CeedIntMin(by_registers, 16), (int)(device->unit_shared_bytes / shared_bytes)));
}

// Declares sf_worker, which counts the blocks that take elements. A clearer does its work here, and ends.
static void print_block_role(Writer *writer) {
  const Design *design = writer->design;

  if (!design->clears_ahead) {
    print(writer, "const int sf_worker = sf_block()%s;", design->request->is_ordered ? " + sf_first_block" : "");
    return;
  }
  print(writer, "// Some blocks clear the output, and the rest are workers.");
  print(writer, "const int sf_behind = sf_block() - sf_front, sf_round = sf_behind >> sf_shift, sf_worker = sf_behind - sf_round;");
  print(writer, "if (sf_behind < 0 || (sf_behind + 1) >> sf_shift != sf_round) {");
  print(writer, "sf_clear_next_share(%s, %d, (SF_SHARED int *)sf_shared);", clearing_arguments(design).text, design->schedule.threads);
  print(writer, "return;");
  print(writer, "}");
  print(writer, "const int sf_num_needed = sf_first_needed + sf_round;");
  print(writer, "const unsigned sf_flags_seen = sf_clears_peek(sf_flags, sf_num_needed);");
}

static void print_block_range(Writer *writer) {
  const int slots = writer->design->schedule.slots, columns = writer->design->columns;

  print(writer, "// The elements of this block, one in each live slot.");
  print(writer, "const CeedSize sf_start = (CeedSize)sf_worker * %d, sf_rest = (CeedSize)sf_num_elem * %d - sf_start;", slots, columns);
  print(writer, "const int sf_first = (int)(sf_start / %d), sf_first_column = (int)(sf_start %% %d);", columns, columns);
  print(writer, "const int sf_num_live = sf_rest < %d ? (int)sf_rest : %d;", slots, slots);
}

// A block starts by waiting for its map and then for its values. The first wait is shorter if an earlier block has asked.
static void print_map_prefetches(Writer *writer) {
  const Design *design = writer->design;
  const int     slots = design->schedule.slots, lead = 6 * design->request->device->compute_units * slots;

  for (int i = 0; i < design->num_groups && design->schedule.prefetches_maps; i++) {
    const GroupDesign *group = &design->groups[i];

    if (!group_has_map(group) || group->kind == GROUP_PROBE || map_owner(design, group) != i) continue;
    print(writer, "sf_prefetch_map(sf_map%d, %d, sf_first, %d, %d, sf_num_elem);", i, group->elem_size, slots, lead);
  }
}

static void print_legend(Writer *writer) {
  static const char *const kinds[] = {"no basis",
                                      "a tensor basis",
                                      "a dense basis",
                                      "unit vectors that probe the QFunction",
                                      "a tensor basis at points",
                                      "a dense basis whose tensor blocks are the groups just before"};

  for (int i = 0; i < writer->design->num_groups; i++) {
    const GroupDesign *group = &writer->design->groups[i];

    print(writer, "// Group %d: %s vector %d, %d nodes, %d components, %d rows, %s.", i, group->is_output ? "output" : "input",
          group->vector, group->elem_size, group->num_comp, group->num_rows, kinds[group->kind]);
  }
}

static void print_kernel(Writer *writer, const KernelText *text) {
  const Design *design = writer->design;
  const Shape  *shape  = design->request->shape;

  print_point_function(writer);
  print_legend(writer);
  print(writer, "SF_KERNEL(%d, %d) sf_fused(", design->schedule.threads, min_blocks(design));
  for (int i = 0; i < text->num_arguments; i++) {
    print(writer, "    %s%c", argument_declaration(text->arguments[i]).text, i + 1 < text->num_arguments ? ',' : ')');
  }
  print(writer, "{");
  print(writer, "SF_SHARED_ARRAY(sf_memory, %d);", shared_scalars(design));
  print(writer, "SF_SHARED sf_real *sf_shared = (SF_SHARED sf_real *)sf_memory;");
  print_block_role(writer);
  print_block_range(writer);
  print_map_prefetches(writer);
  print_loop_open(writer, "sf_slab", design->num_slabs, LOOP_ROLLED);
  print_point_stage_prologue(writer);
  print_input_stages(writer);
  print(writer, "SF_CONTEXT_OPEN(sf_context, sf_context_bytes, %zu);", shape->context_size);
  print_point_stage(writer);
  if (shape->is_context_writable) print(writer, "SF_CONTEXT_CLOSE(sf_context, sf_context_bytes, %zu);", shape->context_size);
  print_output_stages(writer);
  if (design->num_slabs > 1) print(writer, "sf_barrier();");
  print(writer, "}");
  print(writer, "}");
}

bool kernel_text_print(const Design *design, KernelText *text) {
  arguments_list(design, text);
  print_library(&(Writer){.design = design, .text = &text->library});
  print_kernel(&(Writer){.design = design, .text = &text->kernels}, text);
  return !text->library.has_failed && !text->kernels.has_failed;
}

void kernel_text_release(KernelText *text) {
  text_release(&text->library);
  text_release(&text->kernels);
}
