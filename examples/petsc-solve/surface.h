/// @file
/// The pointwise functions on faces: fluxes, tractions, convection and pressure. Devices compile this file at run time.
#ifndef PETSC_SOLVE_SURFACE_H
#define PETSC_SOLVE_SURFACE_H

#include "qfunctions.h"

// A face's constants: a load for each unit of area, and a heat transfer coefficient or a pressure. A pressure has the sign that makes it
// push along the cross product of the face's tangents.
enum { FACE_LOAD, FACE_COEFFICIENT = FACE_LOAD + 3, FACE_SIZE };

// The inputs that all these functions start with, and then the one of their own.
enum { IN_FACE_DX, IN_FACE_WEIGHT, IN_FACE_CONSTANTS, IN_FACE_U };

// What `Pressure` leaves for `PressureTangent`: the deformed tangents, times the pressure and the weight.
enum { PRESSURE_STATE_SIZE = 2 * 3 };

CEED_QFUNCTION_HELPER CeedScalar cross_entry(const CeedScalar a[3], const CeedScalar b[3], CeedInt c) {
  return a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

// Adds the derivatives of a field along a face, or along an edge in 2D, to the tangents.
CEED_QFUNCTION_HELPER void tangents_add(CeedInt dim, CeedInt num_comp, CeedInt Q, const CeedScalar *field, CeedScalar tangents[2][3]) {
  for (CeedInt d = 0; d < dim - 1; d++)
    for (CeedInt c = 0; c < num_comp; c++) tangents[d][c] += field[(d * num_comp + c) * Q];
}

// A point's share of the face's area, or in 2D of the edge's length.
CEED_QFUNCTION_HELPER CeedScalar point_area(CeedInt dim, CeedInt Q, CeedInt i, const CeedScalar *const *in) {
  CeedScalar tangents[2][3] = {{0}}, square = 0;

  tangents_add(dim, 3, Q, in[IN_FACE_DX] + i, tangents);
  for (CeedInt c = 0; c < 3; c++) {
    const CeedScalar entry = dim == 2 ? tangents[0][c] : cross_entry(tangents[0], tangents[1], c);

    square += entry * entry;
  }
  return in[IN_FACE_WEIGHT][i] * sqrt(square);
}

CEED_QFUNCTION(FaceLoad)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model model = *(const Model *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar area = point_area(model.dim, Q, i, in);

    for (CeedInt c = 0; c < model.num_comp; c++) out[0][c * Q + i] = area * in[IN_FACE_CONSTANTS][(FACE_LOAD + c) * Q + i];
  }
  return 0;
}

// The part of h (u - ambient) that depends on u. The other part is a load.
CEED_QFUNCTION(Convection)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model model = *(const Model *)ctx;

  for (CeedInt i = 0; i < Q; i++)
    out[0][i] = point_area(model.dim, Q, i, in) * in[IN_FACE_CONSTANTS][FACE_COEFFICIENT * Q + i] * in[IN_FACE_U][i];
  return 0;
}

// The force of a pressure on the face as the displacement has moved it. In 2D the second tangent is the z axis.
CEED_QFUNCTION(Pressure)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedInt dim = ((const Model *)ctx)->dim;

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar scale          = in[IN_FACE_WEIGHT][i] * in[IN_FACE_CONSTANTS][FACE_COEFFICIENT * Q + i];
    CeedScalar       tangents[2][3] = {{0}};

    if (dim == 2) tangents[1][2] = 1;
    tangents_add(dim, 3, Q, in[IN_FACE_DX] + i, tangents);
    tangents_add(dim, dim, Q, in[IN_FACE_U] + i, tangents);
    for (CeedInt c = 0; c < dim; c++) out[0][c * Q + i] = scale * cross_entry(tangents[0], tangents[1], c);
    for (CeedInt k = 0; k < PRESSURE_STATE_SIZE; k++) out[1][k * Q + i] = scale * tangents[k / 3][k % 3];
  }
  return 0;
}

// Minus the change of that force, from the change of the displacement's derivatives and from the state.
CEED_QFUNCTION(PressureTangent)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedInt dim = ((const Model *)ctx)->dim;

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar state[2][3], change[2][3] = {{0}};

    tangents_add(dim, dim, Q, in[0] + i, change);
    for (CeedInt k = 0; k < PRESSURE_STATE_SIZE; k++) state[k / 3][k % 3] = in[1][k * Q + i];
    for (CeedInt c = 0; c < dim; c++) out[0][c * Q + i] = -cross_entry(change[0], state[1], c) - cross_entry(state[0], change[1], c);
  }
  return 0;
}

#endif
