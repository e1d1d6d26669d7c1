// The design of a fused kernel: a pure function of an operator's shape, the task and the device's capabilities.
//
// A block takes a few elements, each in a slot. It gathers their nodal values into shared memory, contracts them one direction at a
// time, evaluates the QFunction in the middle, and goes back the same way. Nothing but shared memory lives across a barrier.
//
// The assemblies are the same kernel. A diagonal has the entrywise products of the tables as its output basis, and probes the
// QFunction with unit vectors. A matrix gives a slot to each column of each element, and gathers a unit vector there.
#pragma once

#include "backends/gpu/runtime/runtime.h"
#include "interface/plan/plan.h"

typedef struct {
  bool has_unit_node_stride, has_unit_elem_stride, is_injective;
} StridedTraits;

// Everything that decides the kernel's text.
typedef struct {
  const Shape        *shape;
  Task                task;
  const Capabilities *capabilities;
  bool                is_ordered;         // sums have a fixed order, and use no atomic
  bool                may_clear_ahead;    // an output outgrows the cache, on a device where the kernel can clear it
  StridedTraits       strided[PLAN_MAX];  // by restriction
} Request;

// How the threads of a block share the points.
typedef enum {
  MIDDLE_LINES,     // a thread contracts one line of a tensor element in registers, and evaluates its points
  MIDDLE_ELEMENTS,  // the same for dense bases, so that a line is a whole element
  MIDDLE_POINTS,    // every value at the points is in shared memory, and a thread takes a point at a time: any bases, any QFunction
  MIDDLE_TILES,     // dense bases on the matrix unit: a subgroup multiplies TILE_ELEMS elements by TILE_SIDE points at a time
} Middle;

// When stored data is read into registers: at its point, before all else, or before the barrier that leads to the middle.
typedef enum { PRELOAD_NEVER, PRELOAD_FIRST, PRELOAD_LAST } Preload;

enum { TILE_ELEMS = 16, TILE_SIDE = 8, TILE_THREADS = 32, DENSE_ROWS_AT_ONCE = 4 };

typedef struct {
  Middle  middle;
  int     threads, slots;
  int     registers;               // what a thread may use, which sets how many blocks must fit a compute unit
  int     first_direction;         // of a 3D contraction; the last is 2, or 1 if this is 2
  bool    is_slot_fastest;         // neighbouring threads take neighbouring slots, not neighbouring lines
  bool    is_gather_slot_fastest;  // the same while gathering and scattering
  bool    gathers_lines;           // the first contraction reads the L-vector itself
  bool    sorts_transfers;         // or else: the gather and the scatter take the nodes of a block in the order of the L-vector
  Preload preload;
  bool    prefetches;       // stored data is fetched into the cache before all else
  bool    prefetches_maps;  // and the node maps of a later block
  bool    streams;          // stored data is read so that it leaves the cache first
  bool    pools_factors;    // table entries are read from constant memory, not built from literals
  bool    is_compact;       // loops over passes are never unrolled, and the QFunction is not inlined
  // If not 0, a hexahedron too large for shared memory goes through the whole kernel in slabs of this many planes of points.
  int slab_planes;
} Schedule;

// Values and curls in 3D are 6 rows, and their pairs are 21.
enum { FLOW_MAX_ROWS = 21 };

typedef enum {
  FLOW_POINTWISE,  // no basis: read or written in the middle
  FLOW_TENSOR,
  FLOW_DENSE,  // one direction, with a table for each row
  FLOW_PROBE,  // the active input of a diagonal
} FlowKind;

// How a flow meets its vector.
typedef enum {
  PORT_STRIDED,        // an output is its vector's only one, and no two of its entries coincide
  PORT_STRIDED_SUM,    // any other strided output: atomic
  PORT_OFFSETS,        // an output is added atomically, or stored where it is the only one to touch a node
  PORT_BUFFERED,       // an output whose shared nodes go to a buffer, for a second kernel to add in order
  PORT_UNIT_VECTOR,    // the active input of a matrix
  PORT_MATRIX_COLUMN,  // its output
} Port;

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

// The way of one group of fields between its vector and the points. A row is one of the values that a component has at a point.
typedef struct {
  FlowKind    kind;
  Port        port;
  Orientation orientation;
  bool        is_output, is_interleaved;
  bool        is_sole;  // no other flow writes its vector
  int         group, vector, restriction;
  int         elem_size, num_comp;
  int         dim, nodes, points;  // the last two in one direction

  int num_rows;
  int basis_rows[FLOW_MAX_ROWS][2];  // the rows of the basis that a row stands for, values before derivatives; two in a diagonal
  int factors[FLOW_MAX_ROWS][3];     // a row's table in each direction

  int         num_tables;
  CeedScalar *tables;  // [table][points][nodes]
  bool        is_identity[FLOW_MAX_ROWS];
  bool        is_split;   // the tables that are no identity are in even-odd form: they act between two butterflies
  bool        is_held;    // MIDDLE_LINES contracts a whole line before or after its points, not a point at a time
  size_t      constants;  // where a dense flow's tables start among the design's constants

  // Rows share their first contractions. After `level` of them, a row is in the array of row leaders[level][row].
  int  directions[3];  // in the order of contraction
  int  leaders[4][FLOW_MAX_ROWS];
  int  arrays[FLOW_MAX_ROWS];  // of a leader
  int  num_levels;             // the contractions done in shared memory; the rest are the middle's
  int  num_arrays;
  bool gathers_lines;

  MapOrder     order;
  SharedLayout layout;
  size_t       deals[3];          // by level: 0, or 1 plus the place among the constants of a table of the contraction's lines
  int          slab_planes;       // as in the schedule
  int          first_slab_table;  // the first contraction of a slab has tables of its own, from this one on, which are never split
} Flow;

typedef struct {
  const Request *request;
  Schedule       schedule;
  int            num_flows;
  Flow           flows[PLAN_MAX];          // inputs first
  int            columns;                  // slots that an element takes: more than 1 for a matrix
  int            shared_size;              // in scalars
  Text           constants;                // scalars in global memory: weights, tables too large to be literals, and Flow.deals
  size_t         weights[CEED_FIELD_MAX];  // where the weights of an input field start among them
  bool           has_failed;               // memory ran out
  int            num_slabs;
  bool           clears_ahead;  // some blocks may clear the last flow's vector, as in clearers.h
} Design;

// Designs the kernel for a schedule. Returns false if memory ran out, or with a `reason` if there is none. Release it either way.
bool design_create(const Request *request, const Schedule *schedule, Design *design, char reason[REASON_SIZE]);
void design_release(Design *design);

// The flow of a group, or NULL if the task leaves the group out.
const Flow *design_find_flow(const Design *design, bool is_output, int group);
// The flow's first row for fields of this mode.
int flow_first_row(const Design *design, const Flow *flow, CeedEvalMode mode);
// The row of a diagonal's output that takes the coupling of these two rows of the basis.
int flow_pair_row(const Flow *flow, int basis_row, int other_basis_row);
// The first row of a basis for fields of this mode; `basis` is NULL for none.
int basis_first_row(const BasisTables *basis, CeedEvalMode mode);

static inline bool flow_has_basis(const Flow *flow) { return flow->kind == FLOW_TENSOR || flow->kind == FLOW_DENSE; }
static inline bool flow_has_map(const Flow *flow) { return flow->port == PORT_OFFSETS || flow->port == PORT_BUFFERED; }
static inline bool flow_leads(const Flow *flow, int level, int row) { return flow->leaders[level][row] == row; }
static inline int  flow_table(const Flow *flow, int level, int row) { return flow->factors[row][flow->directions[level]]; }
static inline int  ceil_div(int a, int b) { return (a + b - 1) / b; }
static inline int  ceil_multiple(int a, int b) { return ceil_div(a, b) * b; }

// The points in one direction that are in shared memory at a time.
static inline int flow_points(const Flow *flow, int direction) {
  return flow->slab_planes && direction == 2 ? flow->slab_planes : flow->points;
}
static inline bool flow_table_is_split(const Flow *flow, int table) {
  return flow->is_split && !flow->is_identity[table] && table < flow->first_slab_table;
}

static inline bool task_is_diagonal(Task task) { return task == TASK_DIAGONAL || task == TASK_POINT_BLOCKS; }

// A line of two nodes, as the vertices of a mesh have, takes fewer registers than its points would.
static inline bool basis_is_held(const BasisTables *basis) { return basis->num_nodes_1d > 2 || basis->num_points_1d <= 2; }

static inline bool map_order_equal(const MapOrder *a, const MapOrder *b) {
  return a->dim == b->dim && a->nodes_1d == b->nodes_1d && a->slowest_direction == b->slowest_direction &&
         a->is_elem_fastest == b->is_elem_fastest && a->sorted_slots == b->sorted_slots;
}

// Parts of design_create. Those that return false have run out of memory.
bool flow_build_tables(const Design *design, Flow *flow, const BasisTables *basis);
bool design_pack_constants(Design *design);
void design_lay_out(Design *design);
