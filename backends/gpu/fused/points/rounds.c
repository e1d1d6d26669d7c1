// Prints the point stage of an operator at points: the loop over the rounds of a block's pieces.
//
// A thread is lane sf_lane of slot sf_own_slot, and its point has the number sf_q. It reads its point's number two rounds ahead, and the
// coordinates one round ahead. Reading the stored data ahead as well costs more in registers than it saves.
#include "backends/gpu/fused/points/launch.h"
#include "backends/gpu/fused/points/points.h"

static int points_dim(const Design *design) {
  const GroupDesign *group = first_basis_group(design);

  return group ? group->dim : 0;
}

void print_pieces_library(Writer *writer) {
  print(writer, "#define SF_FOLD_THREADS %d", sum_threads(writer->design->request->device));
  print(writer, "#define SF_FOLD_TERMS %d", FOLD_TERMS);
  print(writer, "#include \"jit-source/fused/pieces.h\"");
  print_basis_functions(writer);
}

// `round` is an expression.
static void print_round_fetch(Writer *writer, const char *round) {
  const Design *design = writer->design;
  const int     width  = round_points(&design->schedule);
  const int     dim    = points_dim(design);

  print(writer, "// Start to read the thread's next point, and the number of the one after that.");
  print(writer, "sf_q = sf_next_number;");
  print(writer, "if (%d * (%s) + sf_lane < sf_count) {", width, round);
  print(writer, "SF_FOR(sf_d, %d) sf_reference[sf_d] = sf_coordinates[(CeedSize)sf_q * %d + sf_d];", dim, dim);
  print(writer, "}");
  print(writer, "if (%d * (%s + 1) + sf_lane < sf_count) sf_next_number = sf_numbers[%d * (%s + 1)];", width, round, width, round);
}

void print_pieces_prologue(Writer *writer) {
  const Design *design  = writer->design;
  const int     width   = round_points(&design->schedule);
  const int     columns = design->columns;

  print(writer, "// The piece of this thread's slot, which has %d points in a round.", width);
  print(writer, "const int sf_own_slot = (unsigned)sf_thread() / %d, sf_lane = (unsigned)sf_thread() %% %d;", width, width);
  print(writer, "const int sf_last = sf_first + (sf_first_column + sf_num_live - 1) / %d;", columns);
  print(writer, "const int sf_own = sf_own_slot < sf_num_live ? sf_first + (sf_first_column + sf_own_slot) / %d : sf_last;", columns);
  print(writer, "const int sf_count = sf_own_slot < sf_num_live ? sf_pieces[sf_own].sf_count : 0;");
  // A batch starts with a piece that needs the most rounds. The columns of a matrix do not line up with the batches.
  print(writer, "const int sf_num_rounds = (sf_longest_piece(sf_pieces, sf_first, %s) + %d) / %d;", columns > 1 ? "sf_last" : "sf_first",
        width - 1, width);
  print(writer, "const SF_GLOBAL int *sf_numbers = sf_points + sf_pieces[sf_own].sf_first + sf_lane;");
  print(writer, "SF_SHARED CeedScalar *sf_records = sf_shared + %d + %d * sf_own_slot;", design->records.base, design->records.slot_stride);
  print(writer, "int sf_q, sf_next_number = sf_lane < sf_count ? sf_numbers[0] : 0;");
  print(writer, "CeedScalar sf_reference[%d];", CeedIntMax(1, points_dim(design)));
  print_round_fetch(writer, "0");
}

static void print_record_store(Writer *writer, const GroupDesign *group) {
  print(writer, "sf_store(sf_record + %d, 1, %d, sf_v%d);", group->record_start, group->num_rows * group->num_comp,
        group_number(writer, group));
}

static void print_own_point(Writer *writer) {
  print(writer, "if (sf_lane < sf_num_points) {");
  print(writer, "const bool sf_is_live = true;");
  print(writer, "SF_SHARED CeedScalar *sf_record = sf_records + %d * sf_lane;", writer->design->records.point_stride);
  print(writer, "// The 1D functions at the point.");
  print_point_functions(writer);
  print_point_declarations(writer);
  print_groups(writer, false, print_point_evaluation);
  print(writer, "// The QFunction.");
  print_point(writer);
  print_groups(writer, true, print_record_store);
  print(writer, "}");
}

void print_rounds(Writer *writer) {
  const Design *design   = writer->design;
  const int     width    = round_points(&design->schedule);
  bool          has_sums = false;

  for (int i = 0; i < design->num_groups; i++) has_sums |= design->groups[i].is_output && group_has_basis(&design->groups[i]);
  print(writer, "SF_LOOP(sf_round, sf_num_rounds) {");
  print(writer, "const int sf_left = sf_count - %d * sf_round, sf_num_points = sf_left < %d ? sf_left : %d;", width, width, width);
  print_own_point(writer);
  print_round_fetch(writer, "sf_round + 1");
  if (has_sums) print(writer, "sf_barrier();");
  print_groups(writer, true, print_patch_sums);
  if (has_sums) print(writer, "sf_barrier();");
  print(writer, "}");
}

void print_piece_write(Writer *writer, const GroupDesign *group, const char *node, const char *value) {
  print(writer, "sf_buffer%d[((CeedSize)sf_pieces[sf_piece].sf_place * %d + %s) * %d + sf_c] = %s;", group_number(writer, group),
        group->elem_size, node, group->num_comp, value);
}

void print_piece_column_write(Writer *writer, const char *address, const char *value) {
  print(writer, "sf_add_column(%s, sf_pieces[sf_piece].sf_count == sf_points[sf_e + 1] - sf_points[sf_e], %s);", address, value);
}
