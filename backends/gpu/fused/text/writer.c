// Prints lines, loops over work items, and addresses.
#include "backends/gpu/fused/text/writer.h"

#include <string.h>

static const char *const index_names[INDEX_COUNT] = {"sf_i0", "sf_i1", "sf_i2", "sf_c", "sf_slot"};

Expression expression(const char *format, ...) {
  Expression result;
  va_list    arguments;

  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

void print(Writer *writer, const char *format, ...) {
  va_list arguments;

  if (format[0] == '}') writer->depth--;
  text_printf(writer->text, "%*s", 2 * writer->depth, "");
  va_start(arguments, format);
  text_vprintf(writer->text, format, arguments);
  va_end(arguments);
  text_append(writer->text, "\n", 1);
  if (format[strlen(format) - 1] == '{') writer->depth++;
}

void print_loop_open(Writer *writer, const char *index, int count, LoopKind kind) {
  if (count > 1) {
    print(writer, "%s(%s, %d) {", kind == LOOP_ROLLED ? "SF_LOOP" : "SF_FOR", index, count);
    return;
  }
  print(writer, "{");
  print(writer, "const int %s = 0;", index);
}

int items_passes(const Design *design, const Items *items) { return ceil_div(items->total, design->schedule.threads); }

void print_items_open(Writer *writer, const Items *items, LoopKind kind) {
  print_chunk_open(writer, items, kind, items_passes(writer->design, items));
}

// From sf_number, the thread's turn, declares sf_rank, its place in a block of the group's map, and the item there.
static void print_sorted_item(Writer *writer, const GroupDesign *group) {
  const int step = group->is_interleaved ? group->num_comp : 1;

  print(writer, "const int sf_rank = sf_number / %d %% %d;", step, group->order.sorted_slots * group->elem_size);
  print(writer, "const unsigned sf_item = sf_number + %d * (sf_map%d[sf_rank] - sf_rank);", step, map_owner(writer->design, group));
}

void print_chunk_open(Writer *writer, const Items *items, LoopKind kind, int chunk) {
  const int        threads = writer->design->schedule.threads, passes = items_passes(writer->design, items);
  const Expression pass = chunk < passes ? expression("(%d * sf_chunk + sf_pass)", chunk) : expression("sf_pass");
  const Expression item = expression("%s * %d + sf_thread()", pass.text, threads);
  // The first test settles all but the last passes of an unrolled loop.
  const Expression exists = expression("%s < %d || %s < %d", pass.text, items->total / threads, item.text, items->total);
  const char      *number = items->sorted ? "sf_number" : "sf_item";
  int              stride = 1;

  print_loop_open(writer, "sf_pass", chunk, kind);
  if (kind == LOOP_CLAMPED) {
    print(writer, "{");
    print(writer, "const unsigned %s = %s ? %s : %d;", number, exists.text, item.text, items->total - 1);
  } else {
    print(writer, "if (%s) {", exists.text);
    print(writer, "const unsigned %s = %s;", number, item.text);
  }
  if (items->sorted) print_sorted_item(writer, items->sorted);
  if (items->is_deal_held)
    print(writer, "const int sf_dealt = sf_deals%zu[sf_pass];", items->deal);
  else if (items->deal)
    print(writer, "const int sf_dealt = ((const SF_GLOBAL int *)(sf_constants + %zu))[sf_item];", items->deal - 1);
  for (int i = 0; i < items->num_indices && !items->deal; stride *= items->counts[i++]) {
    const char *name = index_names[items->indices[i]];

    if (items->counts[i] == 1)
      print(writer, "const int %s = 0;", name);
    else if (stride * items->counts[i] == items->total)
      print(writer, "const int %s = sf_item / %d;", name, stride);
    else
      print(writer, "const int %s = sf_item / %d %% %d;", name, stride, items->counts[i]);
  }
}

void print_items_close(Writer *writer) {
  print(writer, "}");
  print(writer, "}");
}

void print_element(Writer *writer) {
  const int columns = writer->design->columns;

  print(writer, "const bool sf_is_live = sf_slot < sf_num_live;");
  print(writer, "const unsigned sf_place = sf_first_column + (sf_is_live ? sf_slot : 0);");
  if (writer->design->schedule.family != FAMILY_PIECES) {
    print(writer, "const int sf_e = sf_first + sf_place / %d, sf_column = sf_place %% %d;", columns, columns);
    return;
  }
  print(writer, "const int sf_piece = sf_first + sf_place / %d, sf_column = sf_place %% %d;", columns, columns);
  print(writer, "const int sf_e = sf_pieces[sf_piece].sf_cell;");
}

Expression shared_address(const GroupDesign *group, const Items *items, int array) {
  Expression address = expression("sf_shared + %d", group->layout.base + array * group->layout.array);

  if (items->deal) return expression("%s + sf_dealt", address.text);
  for (int i = 0; i < items->num_indices; i++) {
    address = expression("%s + %d * %s", address.text, items_stride(&group->layout, items->indices[i]), index_names[items->indices[i]]);
  }
  return address;
}

Expression flat_index(const Items *items, int side) {
  Expression sum = expression("0");

  for (int i = 0; i < items->num_indices; i++) {
    const int index = items->indices[i];

    if (index < INDEX_COMP) sum = expression("%s + %d * %s", sum.text, CeedIntPow(side, index), index_names[index]);
  }
  return sum;
}
