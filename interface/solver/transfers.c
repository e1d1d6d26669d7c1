// The transfers between two spaces, on a mesh of several parts.
#include <sumfact-solvers.h>

#include "interface/assembly/scaling.h"

// What the making of the transfers holds a reference to.
typedef struct {
  CeedVector   shares, counts;  // of the fine unknowns: one over their multiplicity, and that of one part
  CeedOperator sums[2], parts[2];
} Transfers;

static int part_check(Ceed ceed, int part, CeedElemRestriction fine, CeedElemRestriction coarse, CeedBasis interpolation) {
  CeedCheck(object_ceed(fine) && object_ceed(coarse) && object_ceed(interpolation), ceed, CEED_ERROR_MINOR,
            "Part %d of the transfers needs two restrictions and a basis", part);
  CeedCheck(!orientation_mixes_nodes(fine->orientation), ceed, CEED_ERROR_UNSUPPORTED,
            "Prolongation and restriction are not defined for a curl-oriented fine restriction");
  return CEED_ERROR_SUCCESS;
}

static int shares_make(Ceed ceed, CeedInt num_parts, const CeedElemRestriction *fine, Transfers *transfers) {
  CeedCall(CeedVectorCreate(ceed, fine[0]->l_size, &transfers->shares));
  CeedCall(CeedVectorCreate(ceed, fine[0]->l_size, &transfers->counts));
  CeedCall(CeedElemRestrictionGetMultiplicity(fine[0], transfers->shares));
  for (CeedInt i = 1; i < num_parts; i++) {
    CeedCall(CeedElemRestrictionGetMultiplicity(fine[i], transfers->counts));
    CeedCall(CeedVectorAXPY(transfers->shares, 1, transfers->counts));
  }
  return CeedVectorReciprocal(transfers->shares);
}

static int transfers_build(CeedInt num_parts, const CeedElemRestriction *fine, const CeedElemRestriction *coarse,
                           const CeedBasis *interpolation, Transfers *transfers) {
  Ceed ceed = object_ceed(fine[0]);

  for (CeedInt i = 0; i < num_parts; i++) CeedCall(part_check(ceed, i, fine[i], coarse[i], interpolation[i]));
  CeedCall(shares_make(ceed, num_parts, fine, transfers));
  for (int k = 0; k < 2; k++) CeedCall(CeedOperatorCreateComposite(ceed, &transfers->sums[k]));
  for (CeedInt i = 0; i < num_parts; i++) {
    CeedCall(transfers_create((ScalingSide){coarse[i], interpolation[i]}, fine[i], transfers->shares, &transfers->parts[0],
                              &transfers->parts[1]));
    for (int k = 0; k < 2; k++) {
      CeedCall(CeedOperatorCompositeAddSub(transfers->sums[k], transfers->parts[k]));
      object_destroy(&transfers->parts[k]);
    }
  }
  return CEED_ERROR_SUCCESS;
}

int SumfactOperatorCreateTransfers(CeedInt num_parts, const CeedElemRestriction *fine, const CeedElemRestriction *coarse,
                                   const CeedBasis *interpolation, CeedOperator *prolongation, CeedOperator *restriction) {
  Ceed      ceed      = fine && num_parts > 0 ? object_ceed(fine[0]) : NULL;
  Transfers transfers = {0};

  REQUIRE_ON(ceed, fine, coarse, interpolation, prolongation, restriction);
  CeedCheck(num_parts > 0, ceed, CEED_ERROR_DIMENSION, "Transfers need at least one part, not %d", num_parts);
  const int error = transfers_build(num_parts, fine, coarse, interpolation, &transfers);

  object_destroy(&transfers.shares);
  object_destroy(&transfers.counts);
  for (int k = 0; k < 2; k++) object_destroy(&transfers.parts[k]);
  object_deliver(transfers.sums[0], error, prolongation);
  return object_deliver(transfers.sums[1], error, restriction);
}
