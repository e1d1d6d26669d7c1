// The text of an operator's views.
#include "interface/operator/operator.h"

static const char *plural(CeedInt count) { return count > 1 ? "s" : ""; }

static void side_view(CeedOperator op, Side side, int indent, FILE *stream) {
  const FieldList *list = &op->fields[side];

  fprintf(stream, "%*s%d %s field%s:\n", indent, "", list->count, side_name(side), plural(list->count));
  for (CeedInt i = 0; i < list->count; i++) {
    CeedOperatorField field = list->items[i];

    fprintf(stream, "%*s  %s field %d:\n", indent, "", side == SIDE_IN ? "Input" : "Output", i);
    fprintf(stream, "%*s    Name: \"%s\"\n", indent, "", field->declared->name);
    fprintf(stream, "%*s    Size: %d\n", indent, "", field->declared->size);
    fprintf(stream, "%*s    EvalMode: %s\n", indent, "", CeedEvalModes[field->declared->mode]);
    if (field->basis == CEED_BASIS_NONE) fprintf(stream, "%*s    No basis\n", indent, "");
    if (field->vector == CEED_VECTOR_ACTIVE) fprintf(stream, "%*s    Active vector\n", indent, "");
    if (field->vector == CEED_VECTOR_NONE) fprintf(stream, "%*s    No vector\n", indent, "");
  }
}

// Prints what follows the title.
static void body_view(CeedOperator op, bool is_full, int indent, FILE *stream) {
  for (CeedInt i = 0; i < op->num_subs; i++) {
    const char *name = op->subs[i]->name;

    fprintf(stream, "%*sSubOperator %d%s%s%s\n", indent, "", i, name ? " - " : "", name ? name : "", is_full ? ":" : "");
    body_view(op->subs[i], is_full, indent + CEED_TAB_WIDTH, stream);
  }
  if (op->is_composite || !is_full) return;
  if (op->is_at_points)
    fprintf(stream, "%*s%d elements with %d max points each\n", indent, "", op->num_elem, op->points->max_points);
  else
    fprintf(stream, "%*s%d elements with %d quadrature points each\n", indent, "", op->num_elem, op->num_points);
  fprintf(stream, "%*s%d field%s\n", indent, "", op->num_set, plural(op->num_set));
  side_view(op, SIDE_IN, indent, stream);
  side_view(op, SIDE_OUT, indent, stream);
}

static int operator_view(CeedOperator op, bool is_full, FILE *stream) {
  const int   indent = CEED_TAB_WIDTH * op->object.num_view_tabs;
  const char *name   = "";

  CeedCall(CeedOperatorGetName(op, &name));
  fprintf(stream, "%*s%sCeedOperator%s%s%s\n", indent, "", op->is_composite ? "Composite " : "", op->is_at_points ? " AtPoints" : "",
          *name ? " - " : "", name);
  body_view(op, is_full, indent + CEED_TAB_WIDTH, stream);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorView(CeedOperator op, FILE *stream) {
  REQUIRE(op, stream);
  CeedCall(CeedOperatorCheckReady(op));
  return operator_view(op, true, stream);
}

int CeedOperatorViewTerse(CeedOperator op, FILE *stream) {
  Leaves leaves;

  REQUIRE(op, stream);
  CeedCall(operator_leaves(op, &leaves));
  return operator_view(op, false, stream);
}

int CeedOperatorSetNumViewTabs(CeedOperator op, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)op, n); }

int CeedOperatorGetNumViewTabs(CeedOperator op, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)op, n); }
