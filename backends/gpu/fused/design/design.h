// The design of a fused kernel: where each value lies and who computes it. It is a pure function of a request and a schedule.
//
// A block takes a few elements, each in a slot. It gathers their nodal values into shared memory, contracts them one direction at a
// time, evaluates the QFunction in the point stage, and goes back the same way. Nothing but shared memory lives across a barrier.
//
// The assemblies are the same kernel. A diagonal has the entrywise products of the tables as its output basis, and probes the
// QFunction with unit vectors. A matrix gives a slot to each column of each element, and gathers a unit vector there.
#pragma once

#include "backends/gpu/fused/schedule/schedule.h"

// A diagonal has a row for each pair of a group's rows.
enum { DESIGN_MAX_ROWS = GROUP_MAX_ROWS * (GROUP_MAX_ROWS + 1) / 2 };
// The results that a thread computes together from a dense table in global memory.
enum { DENSE_ROWS_AT_ONCE = 4 };

typedef enum {
  GROUP_POINTWISE,  // no basis: read or written in the point stage
  GROUP_TENSOR,
  GROUP_DENSE,      // one direction, with a table for each row
  GROUP_PROBE,      // the active input of a diagonal
  GROUP_AT_POINTS,  // a tensor basis in FAMILY_PIECES: it has no tables, and its point stage does all its contractions
  GROUP_FACTORED,   // a dense basis whose blocks, the tensor groups before it, do its contractions (see blocks.c)
} GroupKind;

// How a group meets its vector.
typedef enum {
  ADDRESS_STRIDED,        // an output is its vector's only one, and no two of its entries coincide
  ADDRESS_STRIDED_SUM,    // any other strided output: atomic
  ADDRESS_OFFSETS,        // an output is added atomically, or stored where it is the only one to touch a node
  ADDRESS_BUFFERED,       // an output whose shared nodes go to a buffer, for a second kernel to add in order
  ADDRESS_UNIT_VECTOR,    // the active input of a matrix
  ADDRESS_MATRIX_COLUMN,  // its output
  ADDRESS_POINTS,         // a vector at points, by the point's number; an output is its vector's only one
  ADDRESS_PIECE,          // an output of FAMILY_PIECES that goes to a buffer, to be added in order
  ADDRESS_OWNERS,         // the fine side of a transfer, at the entries that own their nodes
  ADDRESS_BLOCK,          // a block of a factored group, which gathers and scatters for it
} Addressing;

// The order of the entries of a node map.
typedef struct {
  int  dim, nodes_1d;
  int  slowest_direction;  // the others keep their order; dim - 1 is the restriction's own
  bool is_elem_fastest;
  // If not 0, the map has blocks of this many elements. Its first lists the order that all take their nodes in.
  int sorted_slots;
} MapOrder;

// Value (array a, component c, slot s, index i) is at base + a * array + c * comp + s * slot + sum of i[d] * direction[d].
typedef struct {
  int base, array, comp, slot, direction[3];
  int points_base;  // from the nodal values to array 0 at the points: 0 where contractions work in place
} SharedLayout;

// The way of one group of fields between its vector and the points.
typedef struct {
  GroupKind          kind;
  Addressing         addressing;
  Orientation        orientation;
  bool               is_output, is_interleaved;
  bool               is_sole;                     // no other group writes its vector
  int                index, vector, restriction;  // as the plan numbers them
  int                elem_size, num_comp;
  int                dim, nodes, points;  // the last two in one direction
  bool               is_shifted;          // every value is read as its difference from the element's first node
  const CompactForm *compact;             // of stored data, or NULL

  // A row is one of the plan's. The output of a diagonal `has_pairs`, whose rows are entrywise products of two.
  int  num_rows;
  Row  rows[DESIGN_MAX_ROWS][2];
  bool has_pairs;
  int  row_tables[DESIGN_MAX_ROWS][3];  // a row's table in each direction

  int         num_tables;
  CeedScalar *tables;  // [table][points][nodes]
  bool        is_identity[DESIGN_MAX_ROWS];
  bool        is_odd[DESIGN_MAX_ROWS];  // mirroring negates the table, if it is split
  bool        is_split;                 // the tables that are no identity are in even-odd form: they act between two butterflies
  bool        is_held;                  // FAMILY_LINES contracts a whole line before or after its points, not a point at a time
  size_t      constants;                // where the tables of a dense or factored group start among the design's constants

  // Rows share their first contractions. After `level` of them, a row is in the array of row leaders[level][row].
  int  directions[3];  // in the order of contraction
  int  leaders[4][DESIGN_MAX_ROWS];
  int  arrays[DESIGN_MAX_ROWS];  // of a leader
  int  num_levels;               // the contractions done in shared memory; the rest are the point stage's
  int  num_arrays;
  bool gathers_lines;

  MapOrder     order;
  SharedLayout layout;
  size_t       deals[3];          // by level: 0, or 1 plus the place among the constants of a table that deals the lines to the threads
  int          slab_planes;       // as in the schedule
  int          first_slab_table;  // the first contraction of a slab has tables of its own, from this one on, which are never split

  // GROUP_AT_POINTS: the first directions, which a thread's patch spans, and where an output's rows start in a record.
  int patch_directions, record_start;

  int num_blocks;  // GROUP_FACTORED
  // A block has fewer than `nodes` nodes in some directions and tables, by these shortfalls. Each of its tables is one or two of the
  // basis's factors, and each of its rows goes to one of the whole group's.
  const FactorBlock *block;
  int                shortfalls[3], table_shortfalls[DESIGN_MAX_ROWS], table_factors[DESIGN_MAX_ROWS][2];
  int                whole_rows[DESIGN_MAX_ROWS];
  CeedScalar         coefficients[DESIGN_MAX_ROWS];
} GroupDesign;

// A factored group's constants are a scale for each node, and then its home: its address in slot 0 times this, plus its block.
enum { HOME_BLOCKS = 4 };

// The 1D functions of a basis at a point. A record holds them as [direction][kind][node], from direction `first_recorded` on.
typedef struct {
  int num_kinds;  // values, and then slopes; 0 if no group has the basis
  int first_recorded, start;
} BasisFunctions;

// In FAMILY_PIECES, each thread leaves a record of its point in shared memory.
typedef struct {
  int            base, slot_stride, point_stride;
  BasisFunctions functions[PLAN_MAX];  // by basis
} Records;

typedef struct {
  const Request *request;
  Schedule       schedule;
  int            num_groups;
  GroupDesign    groups[PLAN_MAX];         // inputs first
  int            columns;                  // slots that an element takes: more than 1 for a matrix
  int            shared_size;              // in reals
  Text           constants;                // scalars in global memory: weights, tables too large to be literals, and the deals
  size_t         weights[CEED_FIELD_MAX];  // where the weights of an input field start among them
  const char    *refusal;                  // why there can be no kernel, or NULL
  bool           has_failed;               // memory ran out
  int            real_size;                // in bytes: of the numbers in shared memory and in tables
  int            num_slabs;
  bool           clears_ahead;  // some blocks may clear the last group's vector, as in launch/clearers.h
  bool           holds_deals;   // the threads read their entries of the deals at the start, and keep them in registers
  Records        records;
} Design;

// Designs the kernel for a legal schedule. Returns false if memory ran out, or with a `reason` if there is none. Release it either way.
bool design_create(const Request *request, const Schedule *schedule, Design *design, char reason[REASON_SIZE]);
void design_release(Design *design);

// The design of one of the plan's groups, or NULL if the task leaves the group out.
const GroupDesign *design_find_group(const Design *design, Side side, int index);
// The row of a diagonal's output that is the product of these two, or `num_rows` if it has none.
int group_find_pair(const GroupDesign *group, Row row, Row other);

static inline bool group_has_basis(const GroupDesign *group) { return group->kind != GROUP_POINTWISE && group->kind != GROUP_PROBE; }
static inline bool group_has_map(const GroupDesign *group) {
  return group->addressing == ADDRESS_OFFSETS || group->addressing == ADDRESS_BUFFERED;
}
static inline bool group_is_strided(const GroupDesign *group) {
  return group->addressing == ADDRESS_STRIDED || group->addressing == ADDRESS_STRIDED_SUM;
}
static inline bool group_leads(const GroupDesign *group, int level, int row) { return group->leaders[level][row] == row; }
static inline int  group_table(const GroupDesign *group, int level, int row) { return group->row_tables[row][group->directions[level]]; }

// How many of a row's factors in a direction are derivatives.
static inline int group_row_derivatives(const GroupDesign *group, int row, int direction) {
  return row_differentiates(group->rows[row][0], direction) + row_differentiates(group->rows[row][1], direction);
}

static inline const GroupDesign *whole_block(const GroupDesign *whole, int number) { return whole - whole->num_blocks + number; }

// The nodes in a direction, and those along contraction `level`.
static inline int group_nodes(const GroupDesign *group, int direction) { return group->nodes - group->shortfalls[direction]; }
static inline int line_nodes(const GroupDesign *group, int level) { return group_nodes(group, group->directions[level]); }
static inline int table_nodes(const GroupDesign *group, int table) { return group->nodes - group->table_shortfalls[table]; }

// The points in one direction that are in shared memory at a time.
static inline int group_points(const GroupDesign *group, int direction) {
  return group->slab_planes && direction == 2 ? group->slab_planes : group->points;
}
static inline bool group_table_is_split(const GroupDesign *group, int table) {
  return group->is_split && !group->is_identity[table] && table < group->first_slab_table;
}

static inline bool map_order_equal(const MapOrder *a, const MapOrder *b) {
  const bool has_same_nodes = a->dim == b->dim && a->nodes_1d == b->nodes_1d && a->slowest_direction == b->slowest_direction;

  return has_same_nodes && a->is_elem_fastest == b->is_elem_fastest && a->sorted_slots == b->sorted_slots;
}

static inline size_t design_shared_bytes(const Design *design) { return (size_t)design->real_size * design->shared_size; }

// Whether the group has a deal at this level that no earlier group has.
bool group_has_own_deal(const Design *design, const GroupDesign *group, int level);

// Parts of design_create. Those that return false have run out of memory.
bool group_build_tables(const Design *design, GroupDesign *group, const BasisTables *basis);
void group_split_tables(GroupDesign *group, bool is_symmetric);
bool block_build_tables(GroupDesign *block, const TensorFactors *factors);
void whole_place_nodes(Design *design, GroupDesign *whole);
bool design_pack_constants(Design *design);
void design_lay_out(Design *design);
// Returns false for a block with no row, or with more tables than a group can have.
bool block_list_rows(const GroupDesign *whole, GroupDesign *block);
