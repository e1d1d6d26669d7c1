// A random operator as plain arrays: drawn by draw.c, handed to the library by build.c, and evaluated densely by oracle.c.
#pragma once

#include "tests/harness/harness.h"

enum { MODEL_MAX_SPACES = 4, MODEL_MAX_FIELDS = 6, MODEL_MAX_PARTS = 3, MODEL_MAX_1D = 18, IN = 0, OUT = 1 };

typedef enum { MAP_OFFSETS, MAP_ORIENTED, MAP_CURL, MAP_BACKEND_STRIDES, MAP_STRIDES, MAP_POINTS } RestrictionKind;
typedef enum { BASIS_ABSENT, BASIS_GAUSS, BASIS_LOBATTO, BASIS_TENSOR, BASIS_H1, BASIS_HDIV, BASIS_HCURL } BasisKind;
typedef enum { NODES_RANDOM, NODES_REPEATED, NODES_LATTICE, NODES_INTERIOR_LAST } Numbering;
// How many points the cells have: any number up to the most, the same with most cells empty, a few but in one cell, or all the most.
typedef enum { SPREAD_RANDOM, SPREAD_SPARSE, SPREAD_CROWDED, SPREAD_EVEN } Spread;

// A restriction with a basis.
typedef struct {
  RestrictionKind map;
  BasisKind       kind;
  Numbering       numbering;
  bool            is_interleaved;
  CeedInt         dim, num_comp, num_nodes, nodes_1d, points_1d;

  CeedSize    length;
  CeedInt     comp_stride, strides[3], *offsets;
  bool       *flips;
  CeedInt8   *tridiagonal;
  CeedScalar *interp, *deriv, *weights, *abscissae;
  CeedScalar *passive[2];  // the values of its passive input, and the expected sum in its passive output

  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedVector          vectors[2];
} Space;

typedef struct {
  Space       *space;
  CeedEvalMode mode;
  bool         is_active;
} Field;

// A plain operator.
typedef struct {
  CeedInt num_elem, num_points, dim, cells[3];  // a lattice has these cells in each direction
  int     num_spaces, num_fields[2];
  Space   spaces[MODEL_MAX_SPACES];
  Field   fields[2][MODEL_MAX_FIELDS];

  bool        is_at_points;
  Spread      spread;
  CeedInt     total_points, *point_offsets;
  CeedScalar *coordinates;
} Part;

typedef struct {
  uint64_t seed;
  int      num_parts;
  bool     is_composite, is_nested;
  Part     parts[MODEL_MAX_PARTS];
  CeedSize lengths[2];  // of the active vectors, or -1
  int      num_blocks;
  void    *blocks[512];
} Model;

// Any mix of fields, restrictions and bases.
void model_draw_mixed(Model *model);
// What finite-element codes bring: one active space on a mesh, with stored data or geometry.
void model_draw_mesh(Model *model);
// What particle codes bring: a mesh's space at points, with data at the points and a density that is zero in the empty cells.
void model_draw_particles(Model *model);
// Fills in the arrays, and makes the restrictions, bases and passive vectors.
void model_build(Ceed ceed, Model *model);
// The operator, or its transpose without the passive outputs.
CeedOperator model_operator(Ceed ceed, const Model *model, bool is_transposed);
void         model_note(const Model *model, const char *step);
void         model_destroy(Model *model);

// Zeroed memory, and random values, that live as long as the model.
void       *model_allocate(Model *model, size_t count, size_t unit);
CeedScalar *model_random(Model *model, CeedSize count, CeedScalar scale);

static inline bool space_is_tensor(const Space *space) { return space->kind >= BASIS_GAUSS && space->kind <= BASIS_TENSOR; }
CeedEvalMode       space_derivative(const Space *space);
// K of a mode.
CeedInt  space_rows(const Space *space, CeedEvalMode mode);
CeedSize space_entry(const Part *part, const Space *space, CeedInt elem, CeedInt node, CeedInt comp);
CeedInt  part_points(const Part *part, CeedInt elem);
CeedInt  field_size(const Field *field);
bool     part_is_active(const Part *part, int side, const Space *space);

// y += A x, and adds to each space's expected passive output.
void oracle_apply(const Model *model, const CeedScalar *x, CeedScalar *y);
// Adds the diagonal, or the point blocks.
void oracle_diagonal(const Model *model, bool is_blocks, CeedScalar *diagonal);
