// The text of CeedBasisView, which clients compare byte for byte.
#include <math.h>
#include <string.h>

#include "interface/basis/basis.h"

static void print_table(CeedBasis basis, FILE *stream, const char *label, CeedInt rows, CeedInt cols, const CeedScalar *values) {
  object_print(basis, stream, "  %s:%*s", label, rows == 1 ? 9 - (int)strlen(label) : 0, "");
  if (rows > 1) fputc('\n', stream);
  for (CeedInt i = 0; i < rows; i++) {
    if (rows > 1) object_print(basis, stream, "    [%d]", i);
    for (CeedInt j = 0; j < cols; j++, values++) fprintf(stream, "\t% 12.8f", fabs(*values) <= 1e-14 ? 0.0 : *values);
    fputc('\n', stream);
  }
}

int basis_view(CeedObject object, FILE *stream) {
  const CeedBasis    basis  = (CeedBasis)object;
  const BasisTables *tables = &basis->tables;
  const CeedInt      P      = tables->is_tensor ? tables->num_nodes_1d : tables->num_nodes;
  const CeedInt      Q      = tables->is_tensor ? tables->num_points_1d : tables->num_points;

  object_print(basis, stream, "CeedBasis in a %s on a %s element\n", CeedFESpaces[tables->space], CeedElemTopologies[basis->topology]);
  object_print(basis, stream, "  P: %d\n", P);
  object_print(basis, stream, "  Q: %d\n", Q);
  object_print(basis, stream, "  dimension: %d\n", tables->dim);
  object_print(basis, stream, "  field components: %d\n", basis->num_comp);
  if (tables->is_tensor) {
    print_table(basis, stream, "qref1d", 1, Q, basis->q_ref);
    print_table(basis, stream, "qweight1d", 1, Q, tables->weights);
    print_table(basis, stream, "interp1d", Q, P, tables->interp);
    print_table(basis, stream, "grad1d", Q, P, tables->deriv);
  } else {
    const char *deriv = tables->space == CEED_FE_SPACE_H1 ? "grad" : tables->space == CEED_FE_SPACE_HDIV ? "div" : "curl";
    print_table(basis, stream, "qref", 1, tables->dim * Q, basis->q_ref);
    print_table(basis, stream, "qweight", 1, Q, tables->weights);
    print_table(basis, stream, "interp", tables->interp_rows * Q, P, tables->interp);
    print_table(basis, stream, deriv, tables->deriv_rows * Q, P, tables->deriv);
  }
  return CEED_ERROR_SUCCESS;
}

int CeedBasisSetNumViewTabs(CeedBasis basis, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)basis, n); }

int CeedBasisGetNumViewTabs(CeedBasis basis, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)basis, n); }

int CeedBasisView(CeedBasis basis, FILE *stream) { return CeedObjectView((CeedObject)basis, stream); }
