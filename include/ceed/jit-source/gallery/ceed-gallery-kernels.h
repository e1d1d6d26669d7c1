/// @file
/// The gallery's arithmetic, for any dimension and number of components. Callers pass both as literals, so the inner loops unroll.
#ifndef CEED_GALLERY_KERNELS_H
#define CEED_GALLERY_KERNELS_H

#include <ceed/types.h>

/// Where entry (j, k) of a symmetric matrix is stored: the diagonal, then 01 in 2D, or 12, 02, 01 in 3D.
CEED_QFUNCTION_HELPER CeedSize CeedGallerySymmetricIndex(CeedInt dim, CeedInt j, CeedInt k) {
  return j == k ? j : dim == 2 ? 2 : 6 - j - k;
}

/// Returns the determinant of the Jacobian at point `i`, and stores its adjugate: row d is det(J) times the gradient of reference
/// coordinate d.
CEED_QFUNCTION_HELPER CeedScalar CeedGalleryAdjugate(CeedInt dim, CeedSize Q, CeedSize i, const CeedScalar *dx, CeedScalar adjugate[3][3]) {
  CeedScalar J[3][3] = {{0}}, det = 0;

  for (CeedInt c = 0; c < dim; c++) {
    for (CeedInt d = 0; d < dim; d++) J[c][d] = dx[(d * dim + c) * Q + i];
  }
  for (CeedInt d = 0; d < dim; d++) {
    for (CeedInt c = 0; c < dim; c++) {
      const CeedInt c1 = (c + 1) % dim, c2 = (c + 2) % dim, d1 = (d + 1) % dim, d2 = (d + 2) % dim;

      adjugate[d][c] = dim == 1 ? 1 : dim == 2 ? (c == d ? J[c1][d1] : -J[c1][d1]) : J[c1][d1] * J[c2][d2] - J[c1][d2] * J[c2][d1];
    }
  }
  for (CeedInt c = 0; c < dim; c++) det += adjugate[0][c] * J[c][0];
  return det;
}

CEED_QFUNCTION_HELPER void CeedGalleryMassBuild(CeedInt dim, CeedSize Q, const CeedScalar *dx, const CeedScalar *w, CeedScalar *qdata) {
  CeedPragmaSIMD for (CeedSize i = 0; i < Q; i++) {
    CeedScalar adjugate[3][3];

    qdata[i] = w[i] * CeedGalleryAdjugate(dim, Q, i, dx, adjugate);
  }
}

CEED_QFUNCTION_HELPER void CeedGalleryPoissonBuild(CeedInt dim, CeedSize Q, const CeedScalar *dx, const CeedScalar *w, CeedScalar *qdata) {
  CeedPragmaSIMD for (CeedSize i = 0; i < Q; i++) {
    CeedScalar       adjugate[3][3];
    const CeedScalar factor = w[i] / CeedGalleryAdjugate(dim, Q, i, dx, adjugate);

    for (CeedInt j = 0; j < dim; j++) {
      for (CeedInt k = 0; k < dim; k++) {
        CeedScalar sum = adjugate[j][0] * adjugate[k][0];

        for (CeedInt c = 1; c < dim; c++) sum += adjugate[j][c] * adjugate[k][c];
        if (j <= k) qdata[CeedGallerySymmetricIndex(dim, j, k) * Q + i] = factor * sum;
      }
    }
  }
}

/// v = G u for each component, with G symmetric of order `dim`. Order 1 is a plain product.
CEED_QFUNCTION_HELPER void CeedGalleryMultiply(CeedInt dim, CeedInt num_comp, CeedSize Q, const CeedScalar *u, const CeedScalar *G,
                                               CeedScalar *v) {
  for (CeedInt c = 0; c < num_comp; c++) {
    CeedPragmaSIMD for (CeedSize i = 0; i < Q; i++) {
      CeedScalar sum[3];

      for (CeedInt j = 0; j < dim; j++) {
        sum[j] = G[CeedGallerySymmetricIndex(dim, j, 0) * Q + i] * u[c * Q + i];
        for (CeedInt k = 1; k < dim; k++) sum[j] += G[CeedGallerySymmetricIndex(dim, j, k) * Q + i] * u[(k * num_comp + c) * Q + i];
      }
      for (CeedInt j = 0; j < dim; j++) v[(j * num_comp + c) * Q + i] = sum[j];
    }
  }
}

#endif
