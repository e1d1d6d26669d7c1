// A schedule says how a fused kernel divides its work. Every legal schedule computes the same thing, at its own speed.
//
// Three things are kept apart: which schedules are legal (legal.c), which is the default (defaults.c, by the rules of rules.h and the
// numbers of fit.c), and which is measured to be fastest (tune/).
#pragma once

#include "backends/gpu/fused/schedule/sizes.h"

// How the threads of a block share the points.
typedef enum {
  FAMILY_LINES,     // a thread contracts one line of a tensor element in registers, and evaluates its points
  FAMILY_ELEMENTS,  // the same for dense bases, so that a line is a whole element
  FAMILY_POINTS,    // every value at the points is in shared memory, and a thread takes a point at a time: any bases, any QFunction
  FAMILY_TILES,     // dense bases on the matrix unit: a subgroup multiplies TILE_ELEMS elements by TILE_SIDE points at a time
  FAMILY_PIECES,    // the one family of operators at points: see points/points.h
  FAMILY_COUNT,
} Family;

// When stored data is read into registers: at its point, before all else, or before the barrier that leads to the point stage.
typedef enum { PRELOAD_NEVER, PRELOAD_FIRST, PRELOAD_LAST } Preload;

enum { TILE_ELEMS = 16, TILE_SIDE = 8, TILE_THREADS = 32 };

typedef struct {
  Family  family;
  int     threads;
  int     slots;                   // the elements that a block takes
  int     registers;               // what a thread may use, which sets how many blocks must fit a compute unit
  int     first_direction;         // of a 3D contraction; the last is 2, or 1 if this is 2
  bool    is_slot_fastest;         // neighbouring threads take neighbouring slots, not neighbouring lines
  bool    is_gather_slot_fastest;  // the same while gathering and scattering
  bool    gathers_lines;           // the first contraction reads the L-vector itself
  bool    sorts_nodes;             // or else: the gather and the scatter take the nodes of a block in the order of the L-vector
  Preload preload;
  bool    prefetches;       // stored data is fetched into the cache before all else
  bool    prefetches_maps;  // and the node maps of a later block
  bool    streams;          // stored data is read so that it leaves the cache first
  bool    pools_entries;    // table entries are read from constant memory, not built from literals
  bool    clears_apart;     // a large output is cleared before the kernel, and not by some of its blocks
  bool    waits_late;       // a block waits for those that clear just before its scatter, and not after its point stage
  bool    is_compact;       // loops over passes are never unrolled, and the QFunction is not inlined
  // If not 0, a hexahedron too large for shared memory goes through the whole kernel in slabs of this many planes of points.
  int slab_planes;
} Schedule;

// legal.c
// Whether the generator can print this schedule for this device. Only the design can tell whether it fits shared memory.
bool schedule_is_legal(const Request *request, const Sizes *sizes, const Schedule *schedule, char reason[REASON_SIZE]);

// defaults.c
enum { MAX_DEFAULT_SCHEDULES = 8 };

// Lists the schedules to try, the fastest first and the least demanding last. Returns their number.
int schedules_default(const Request *request, const Sizes *sizes, Schedule schedules[MAX_DEFAULT_SCHEDULES]);
// The default within one family, which need not be legal.
Schedule schedule_of_family(const Request *request, const Sizes *sizes, Family family);
// Gives the threads enough more registers for what a kernel spills. Returns false if there are no more.
bool schedule_relax(const Request *request, int spilled_bytes, Schedule *schedule);

// names.c numbers the members. The family comes first, and those that pick one of a few ways come last.
enum { SCHEDULE_FIRST_CHOICE = 5, SCHEDULE_MEMBERS = 18 };

typedef struct {
  char text[512];
} ScheduleText;

int schedule_get(const Schedule *schedule, int member);
// Returns false for a value that the member cannot have.
bool         schedule_set(Schedule *schedule, int member, long value);
ScheduleText schedule_spell(const Schedule *schedule);
// Sets the members that the text names.
bool schedule_parse(const char *text, Schedule *schedule, char reason[REASON_SIZE]);

static inline const char *family_name(Family family) { return (const char *[]){"lines", "elements", "points", "tiles", "pieces"}[family]; }
