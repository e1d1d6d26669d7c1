// Building a scaling operator from the gallery.
#include "interface/assembly/scaling.h"

#include "interface/assembly/assembly.h"

static CeedEvalMode side_mode(ScalingSide side) { return side.basis == CEED_BASIS_NONE ? CEED_EVAL_NONE : CEED_EVAL_INTERP; }

static int function_create(Ceed ceed, ScalingSide in, ScalingSide out, CeedInt scale_size, CeedQFunction *qf) {
  CeedInt size = in.restriction->num_comp;

  CeedCall(CeedQFunctionCreateInteriorByName(ceed, scale_size == 1 ? "Scale (scalar)" : "Scale", qf));
  CeedCall(qfunction_create_context(*qf, sizeof size, &size));
  CeedCall(CeedQFunctionSetContextWritable(*qf, false));
  CeedCall(CeedQFunctionSetUserFlopsEstimate(*qf, size));
  CeedCall(CeedQFunctionAddInput(*qf, "input", size, side_mode(in)));
  CeedCall(CeedQFunctionAddInput(*qf, "scale", scale_size, CEED_EVAL_NONE));
  return CeedQFunctionAddOutput(*qf, "output", size, side_mode(out));
}

int scaling_create(Ceed ceed, ScalingSide in, ScalingSide out, CeedElemRestriction scale_restriction, CeedVector scale, CeedOperator *op) {
  CeedQFunction qf    = NULL;
  int           error = function_create(ceed, in, out, scale_restriction->num_comp, &qf);

  if (!error) error = CeedOperatorCreate(ceed, qf, NULL, NULL, op);
  object_destroy(&qf);
  CeedCall(error);
  CeedCall(CeedOperatorSetField(*op, "input", in.restriction, in.basis, CEED_VECTOR_ACTIVE));
  CeedCall(CeedOperatorSetField(*op, "scale", scale_restriction, CEED_BASIS_NONE, scale));
  return CeedOperatorSetField(*op, "output", out.restriction, out.basis, CEED_VECTOR_ACTIVE);
}

static void owners_share(Owners *owners, CeedOperator *op) {
  if (!owners || !op) return;
  (*op)->owners = owners;
  owners->ref_count++;
}

int transfers_create(ScalingSide coarse, CeedElemRestriction fine, CeedVector scale, CeedOperator *prolongation,
                     CeedOperator *restriction) {
  const ScalingSide   nodes         = {fine, CEED_BASIS_NONE};
  CeedElemRestriction without_signs = NULL;
  Owners             *owners        = NULL;
  const Ceed          ceed          = object_ceed(fine);
  int                 error         = restriction_without_signs(fine, &without_signs);

  if (!error && prolongation) error = scaling_create(ceed, coarse, nodes, without_signs, scale, prolongation);
  if (!error && restriction) error = scaling_create(ceed, nodes, coarse, without_signs, scale, restriction);
  if (!error) error = fields_check_complete(prolongation ? *prolongation : *restriction);
  if (!error) error = owners_create(fine, coarse.restriction, coarse.basis, scale, &owners);
  owners_share(owners, prolongation);
  owners_share(owners, restriction);
  owners_release(ceed, &owners);
  object_destroy(&without_signs);
  return error;
}
