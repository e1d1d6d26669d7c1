/// @file
/// Numbers the nodes of a space and places them.
#include "examples/solve/space.h"

#include <stdlib.h>

#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

Space space_create(Ceed ceed, Mesh mesh, CeedInt degree, CeedInt num_comp) {
  Space  space        = {.ceed = ceed, .mesh = mesh, .degree = degree, .num_comp = num_comp, .nodes = {1, 1, 1}, .num_nodes = 1};
  double num_unknowns = num_comp;

  for (CeedInt d = 0; d < mesh.dim; d++) num_unknowns *= (double)mesh.cells[d] * degree + 1;
  if (num_unknowns > INT32_MAX) fail("%.3g unknowns are too many for 32-bit offsets", num_unknowns);
  for (CeedInt d = 0; d < mesh.dim; d++) {
    space.nodes[d] = mesh.cells[d] * degree + 1;
    space.num_nodes *= space.nodes[d];
  }
  space.length  = space.num_nodes * num_comp;
  space.lobatto = allocate(degree + 1, sizeof *space.lobatto);
  CeedLobattoQuadrature(degree + 1, space.lobatto, NULL);
  space.restriction = space_create_restriction(&space, degree);
  return space;
}

void space_destroy(Space *space) {
  free(space->lobatto);
  CeedElemRestrictionDestroy(&space->restriction);
}

CeedElemRestriction space_create_restriction(const Space *space, CeedInt span) {
  const CeedSize      step = space->num_comp, row = step * space->nodes[0], plane = row * space->nodes[1];
  CeedInt             count[3] = {1, 1, 1}, size[3] = {1, 1, 1};
  CeedElemRestriction restriction;

  for (CeedInt d = 0; d < space->mesh.dim; d++) {
    count[d] = (space->nodes[d] - 1) / span;
    size[d]  = span + 1;
  }
  const CeedInt num_patches = count[0] * count[1] * count[2], patch_size = size[0] * size[1] * size[2];
  CeedInt      *offsets = allocate((size_t)num_patches * patch_size, sizeof *offsets);
  CeedInt      *pattern = allocate(patch_size, sizeof *pattern);  // the offsets of the first patch

  for (CeedInt n = 0; n < patch_size; n++)
    pattern[n] = (CeedInt)(n % size[0] * step + n / size[0] % size[1] * row + n / size[0] / size[1] * plane);
  SHARED_LOOP((CeedSize)num_patches * patch_size)
  for (CeedInt e = 0; e < num_patches; e++) {
    const CeedInt corner = (CeedInt)(span * (e % count[0] * step + e / count[0] % count[1] * row + e / count[0] / count[1] * plane));
    CeedInt      *patch  = offsets + (CeedSize)e * patch_size;

    for (CeedInt n = 0; n < patch_size; n++) patch[n] = corner + pattern[n];
  }
  free(pattern);
  CeedElemRestrictionCreate(space->ceed, num_patches, patch_size, space->num_comp, 1, space->length, CEED_MEM_HOST, CEED_OWN_POINTER,
                            offsets, &restriction);
  return restriction;
}

CeedBasis space_create_basis(const Space *space, CeedInt num_points_1d, CeedQuadMode rule) {
  CeedBasis basis;

  CeedBasisCreateTensorH1Lagrange(space->ceed, space->mesh.dim, space->num_comp, space->degree + 1, num_points_1d, rule, &basis);
  return basis;
}

CeedVector space_create_vector(const Space *space) {
  CeedVector vector;

  CeedVectorCreate(space->ceed, space->length, &vector);
  CeedVectorSetValue(vector, 0);
  return vector;
}

static bool space_is_inner(const Space *space, CeedInt d, CeedSize i) { return d >= space->mesh.dim || (i > 0 && i < space->nodes[d] - 1); }

CeedInt *space_list_boundary(const Space *space, CeedSize *count) {
  const CeedInt row_size  = space->nodes[0];
  CeedSize      num_inner = 1;

  for (CeedInt d = 0; d < space->mesh.dim; d++) num_inner *= space->nodes[d] - 2;
  *count            = (space->num_nodes - num_inner) * space->num_comp;
  CeedInt *unknowns = allocate(*count, sizeof *unknowns), *next = unknowns;

  for (CeedSize row = 0; row < space->num_nodes / row_size; row++) {
    const bool     is_inner = space_is_inner(space, 1, row % space->nodes[1]) && space_is_inner(space, 2, row / space->nodes[1]);
    const CeedSize step     = is_inner ? row_size - 1 : 1;

    for (CeedSize node = row * row_size; node < (row + 1) * row_size; node += step)
      for (CeedInt c = 0; c < space->num_comp; c++) *next++ = (CeedInt)node * space->num_comp + c;
  }
  return unknowns;
}

void space_locate_in_cube(const Space *space, CeedSize node, CeedScalar t[3]) {
  CeedInt rest = (CeedInt)node;

  for (CeedInt d = 0; d < 3; rest /= space->nodes[d++]) {
    const CeedInt i = rest % space->nodes[d], cell = i / space->degree;

    t[d] = (cell + (space->lobatto[i % space->degree] + 1) / 2) / space->mesh.cells[d];
  }
}

void space_locate(const Space *space, CeedSize node, CeedScalar x[3]) {
  CeedScalar t[3];

  space_locate_in_cube(space, node, t);
  cube_map((CubeMap){space->mesh.kershaw, space->mesh.dim}, t, x);
}
