// The text of CeedBasisView, which clients compare byte for byte.
#include <math.h>
#include <string.h>

#include "interface/basis/basis.h"

static void print_table(FILE *stream, int indent, const char *label, CeedInt rows, CeedInt cols, const CeedScalar *values) {
  fprintf(stream, "%*s  %s:", indent, "", label);
  if (rows == 1) fprintf(stream, "%*s", 9 - (int)strlen(label), "");
  for (CeedInt i = 0; i < rows; i++) {
    if (rows > 1) fprintf(stream, "\n%*s    [%d]", indent, "", i);
    for (CeedInt j = 0; j < cols; j++, values++) fprintf(stream, "\t% 12.8f", fabs(*values) <= 1e-14 ? 0.0 : *values);
  }
  fputc('\n', stream);
}

int basis_view(CeedObject object, FILE *stream) {
  const CeedBasis    basis  = (CeedBasis)object;
  const BasisTables *tables = &basis->tables;
  const int          indent = CEED_TAB_WIDTH * object->num_view_tabs;
  const CeedInt      P      = tables->is_tensor ? tables->num_nodes_1d : tables->num_nodes;
  const CeedInt      Q      = tables->is_tensor ? tables->num_points_1d : tables->num_points;

  fprintf(stream, "%*sCeedBasis in a %s on a %s element\n", indent, "", CeedFESpaces[tables->space], CeedElemTopologies[basis->topology]);
  fprintf(stream, "%*s  P: %d\n%*s  Q: %d\n", indent, "", P, indent, "", Q);
  fprintf(stream, "%*s  dimension: %d\n%*s  field components: %d\n", indent, "", tables->dim, indent, "", basis->num_comp);
  if (tables->is_tensor) {
    print_table(stream, indent, "qref1d", 1, Q, basis->q_ref);
    print_table(stream, indent, "qweight1d", 1, Q, tables->weights);
    print_table(stream, indent, "interp1d", Q, P, tables->interp);
    print_table(stream, indent, "grad1d", Q, P, tables->deriv);
  } else {
    const char *deriv = tables->space == CEED_FE_SPACE_H1 ? "grad" : tables->space == CEED_FE_SPACE_HDIV ? "div" : "curl";
    print_table(stream, indent, "qref", 1, tables->dim * Q, basis->q_ref);
    print_table(stream, indent, "qweight", 1, Q, tables->weights);
    print_table(stream, indent, "interp", tables->interp_rows * Q, P, tables->interp);
    print_table(stream, indent, deriv, tables->deriv_rows * Q, P, tables->deriv);
  }
  return CEED_ERROR_SUCCESS;
}

int CeedBasisSetNumViewTabs(CeedBasis basis, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)basis, n); }

int CeedBasisGetNumViewTabs(CeedBasis basis, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)basis, n); }

int CeedBasisView(CeedBasis basis, FILE *stream) { return CeedObjectView((CeedObject)basis, stream); }
