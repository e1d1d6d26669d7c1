// Prints the frame of a fused kernel: its constants, arguments and tables, around the stages and the middle.
#include "backends/gpu/fused/generate/writer.h"

static void print_library(Writer *writer) {
  const Design *design = writer->design;

  print(writer, "#define SF_DENSE_ROWS %d", DENSE_ROWS_AT_ONCE);
  print(writer, "#define SF_IS_ORDERED %d", design->request->is_ordered);
  print(writer, "#include \"jit-source/fused/lines.h\"");
  print(writer, "#include \"jit-source/fused/nodes.h\"");
  if (design->schedule.middle == MIDDLE_TILES) print(writer, "#include \"jit-source/fused/tiles.h\"");
  print_products(writer);
  if (!design->request->is_ordered) return;
  print(writer, "#define SF_SUM_THREADS %d", sum_threads(design->request->capabilities));
  print(writer, "#define SF_SUM_RANKS %d", SUM_RANKS);
  print(writer, "#include \"jit-source/fused/sum.h\"");
}

// As many blocks as leave each thread its registers, but no more than shared memory allows anyway.
static int min_blocks(const Design *design) {
  const Capabilities *device       = design->request->capabilities;
  const int           threads      = ceil_multiple(design->schedule.threads, device->subgroup_width);
  const size_t        shared_bytes = design->shared_size * sizeof(CeedScalar) + 1024;
  const int           by_registers = device->unit_registers / (design->schedule.registers * threads);

  return CeedIntMax(1, CeedIntMin(CeedIntMin(by_registers, 16), (int)(device->unit_shared_bytes / shared_bytes)));
}

static void print_block_range(Writer *writer) {
  const int slots = writer->design->schedule.slots, columns = writer->design->columns;

  print(writer, "const CeedSize sf_start = (CeedSize)sf_block() * %d, sf_rest = (CeedSize)sf_num_elem * %d - sf_start;", slots, columns);
  print(writer, "const int sf_first = (int)(sf_start / %d), sf_first_column = (int)(sf_start %% %d);", columns, columns);
  print(writer, "const int sf_num_live = sf_rest < %d ? (int)sf_rest : %d;", slots, slots);
}

static void print_kernel(Writer *writer, const Generated *generated) {
  const Design *design = writer->design;
  const Shape  *shape  = design->request->shape;

  print_point_function(writer);
  print(writer, "SF_KERNEL(%d, %d) sf_fused(", design->schedule.threads, min_blocks(design));
  for (int i = 0; i < generated->num_arguments; i++) {
    print(writer, "    %s%c", argument_declaration(generated->arguments[i]).text, i + 1 < generated->num_arguments ? ',' : ')');
  }
  print(writer, "{");
  print(writer, "SF_SHARED_ARRAY(sf_shared, %d);", CeedIntMax(1, design->shared_size));
  print_block_range(writer);
  print(writer, "%s(sf_slab, %d) {", design->num_slabs > 1 ? "SF_LOOP" : "SF_FOR", design->num_slabs);
  print_middle_prologue(writer);
  print_input_stages(writer);
  print(writer, "SF_CONTEXT_OPEN(sf_context, sf_context_bytes, %zu);", shape->context_size);
  print_middle(writer);
  if (shape->is_context_writable) print(writer, "SF_CONTEXT_CLOSE(sf_context, sf_context_bytes, %zu);", shape->context_size);
  print_output_stages(writer);
  if (design->num_slabs > 1) print(writer, "sf_barrier();");
  print(writer, "}");
  print(writer, "}");
}

bool generate(const Design *design, Generated *generated) {
  ports_list_arguments(design, generated);
  print_library(&(Writer){.design = design, .text = &generated->library});
  print_kernel(&(Writer){.design = design, .text = &generated->kernels}, generated);
  return !generated->library.has_failed && !generated->kernels.has_failed;
}

void generated_release(Generated *generated) {
  text_release(&generated->library);
  text_release(&generated->kernels);
}
