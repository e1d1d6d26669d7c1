// The element-wise approximate inverse by fast diagonalisation.
#include <math.h>
#include <stdlib.h>

#include "interface/assembly/scaling.h"

// All that the making of an inverse holds.
typedef struct {
  CeedBasis           basis, modal_basis;
  CeedElemRestriction restriction, assembled_restriction, scale_restriction;
  CeedVector          assembled, scale;
  CeedScalar         *eigenvalues;  // then room for four 1D matrices
  CeedOperator        inverse;
} Inversion;

// Makes the basis that takes nodal values to the generalised eigenmodes of the 1D Laplacian and mass matrices.
static int modes_create(Ceed ceed, Inversion *inversion) {
  const BasisTables *tables = &inversion->basis->tables;
  const CeedSize     n      = tables->num_nodes_1d;

  CeedCall(ALLOCATE(ceed, n + 4 * n * n, &inversion->eigenvalues));

  CeedScalar *mass = inversion->eigenvalues + n, *laplacian = mass + n * n, *vectors = laplacian + n * n, *transposed = vectors + n * n;

  for (CeedSize i = 0; i < n; i++) {
    for (CeedSize j = 0; j < n; j++) {
      for (CeedSize q = 0; q < tables->num_points_1d; q++) {
        mass[i * n + j] += tables->interp[q * n + i] * tables->interp[q * n + j] * tables->weights[q];
        laplacian[i * n + j] += tables->deriv[q * n + i] * tables->deriv[q * n + j] * tables->weights[q];
      }
    }
    laplacian[i * n + i] += tables->dim == 3 ? (CeedScalar)1e-6 : (CeedScalar)1e-4;
  }
  CeedCall(CeedSimultaneousDiagonalization(ceed, laplacian, mass, vectors, inversion->eigenvalues, (CeedInt)n));
  for (CeedSize i = 0; i < n * n; i++) transposed[i] = vectors[i % n * n + i / n];
  return CeedBasisCreateTensorH1(ceed, tables->dim, inversion->basis->num_comp, (CeedInt)n, (CeedInt)n, transposed, NULL, NULL, NULL,
                                 &inversion->modal_basis);
}

// The mean of an element's assembled entries above `threshold`, without the reference weights.
static CeedScalar element_coefficient(const Inversion *inversion, const CeedScalar *assembled, CeedInt elem, CeedScalar threshold) {
  const BasisTables  *tables      = &inversion->basis->tables;
  CeedElemRestriction restriction = inversion->assembled_restriction;
  const Strides       strides     = restriction->strides;
  CeedScalar          sum         = 0;
  CeedSize            count       = 0;

  for (CeedInt q = 0; q < tables->num_points; q++) {
    const CeedScalar weight = tables_weight(tables, q);

    for (CeedInt c = 0; c < restriction->num_comp; c++) {
      const CeedScalar entry = assembled[q * strides.node + c * strides.comp + elem * strides.elem];

      if (fabs(entry) <= threshold) continue;
      sum += entry / weight;
      count++;
    }
  }
  return count ? sum / (CeedScalar)count : 1;
}

// The eigenvalue of a mode of the reference element, for active inputs of these evaluation modes.
static CeedScalar mode_eigenvalue(const Inversion *inversion, unsigned modes, CeedInt index) {
  const BasisTables *tables = &inversion->basis->tables;
  const CeedScalar   least  = (CeedScalar)tables->num_nodes * CEED_EPSILON;
  CeedScalar         value  = modes & CEED_EVAL_INTERP ? 1 : 0;

  for (CeedInt d = 0; d < tables->dim && modes & CEED_EVAL_GRAD; d++, index /= tables->num_nodes_1d) {
    value += inversion->eigenvalues[index % tables->num_nodes_1d];
  }
  return fabs(value) < least ? least : value;
}

static int scale_fill(CeedOperator op, const Inversion *inversion) {
  const Strides     strides = inversion->scale_restriction->strides;
  unsigned          modes   = 0;
  CeedScalar        largest, *scale;
  const CeedScalar *assembled;

  for (CeedInt i = 0; i < op->fields[SIDE_IN].count; i++) {
    if (field_is_active(op->fields[SIDE_IN].items[i])) modes |= op->fields[SIDE_IN].items[i]->declared->mode;
  }
  CeedCall(CeedVectorNorm(inversion->assembled, CEED_NORM_MAX, &largest));
  CeedCall(CeedVectorGetArrayWrite(inversion->scale, CEED_MEM_HOST, &scale));

  int error = CeedVectorGetArrayRead(inversion->assembled, CEED_MEM_HOST, &assembled);

  for (CeedInt e = 0; e < op->num_elem && !error; e++) {
    const CeedScalar coefficient = element_coefficient(inversion, assembled, e, 100 * CEED_EPSILON * largest);

    for (CeedInt n = 0; n < inversion->basis->tables.num_nodes; n++) {
      scale[n * strides.node + e * strides.elem] = 1 / (coefficient * mode_eigenvalue(inversion, modes, n));
    }
  }
  if (!error) error = CeedVectorRestoreArrayRead(inversion->assembled, &assembled);
  CeedVectorRestoreArray(inversion->scale, &scale);
  return error;
}

static int inversion_build(CeedOperator op, Inversion *inversion) {
  Ceed ceed = op->object.ceed;

  CeedCall(CeedOperatorGetActiveBasis(op, &inversion->basis));
  CeedCall(CeedOperatorGetActiveElemRestriction(op, &inversion->restriction));
  CeedCheck(inversion->basis->tables.is_tensor && !op->is_at_points, ceed, CEED_ERROR_UNSUPPORTED,
            "The FDM inverse is defined only for an active tensor basis at its quadrature points");
  CeedCall(modes_create(ceed, inversion));
  CeedCall(
      CeedOperatorLinearAssembleQFunctionBuildOrUpdate(op, &inversion->assembled, &inversion->assembled_restriction, CEED_REQUEST_ORDERED));

  const CeedInt     nodes = inversion->basis->tables.num_nodes;
  const CeedSize    count = (CeedSize)op->num_elem * nodes;
  const ScalingSide side  = {inversion->restriction, inversion->modal_basis};

  CeedCall(CeedElemRestrictionCreateStrided(ceed, op->num_elem, nodes, 1, count, CEED_STRIDES_BACKEND, &inversion->scale_restriction));
  CeedCall(CeedVectorCreate(ceed, count, &inversion->scale));
  CeedCall(scale_fill(op, inversion));
  return scaling_create(ceed, side, side, inversion->scale_restriction, inversion->scale, &inversion->inverse);
}

int CeedOperatorCreateFDMElementInverse(CeedOperator op, CeedOperator *fdm_inv, CeedRequest *request) {
  Inversion inversion = {0};

  REQUIRE(op, fdm_inv);
  CeedCall(operator_require_plain(op, CEED_ERROR_UNSUPPORTED, "make the FDM inverse of"));

  int         error  = inversion_build(op, &inversion);
  void *const held[] = {
      &inversion.basis,     &inversion.modal_basis, &inversion.restriction, &inversion.assembled_restriction, &inversion.scale_restriction,
      &inversion.assembled, &inversion.scale};

  if (!error) error = request_finish(op->object.ceed, request);
  for (size_t i = 0; i < sizeof held / sizeof *held; i++) object_destroy(held[i]);
  free(inversion.eigenvalues);
  return object_deliver(inversion.inverse, error, fdm_inv);
}
