// A level of p-multigrid: the coarse operator and the transfers.
#include <string.h>

#include "interface/assembly/assembly.h"
#include "interface/assembly/scaling.h"
#include "interface/operator/call.h"

// Where the coarse-to-fine element matrix comes from.
typedef enum { TRANSFER_PROJECTION, TRANSFER_TENSOR, TRANSFER_DENSE } TransferKind;

typedef struct {
  CeedOperator        fine;
  CeedVector          multiplicity;
  CeedElemRestriction coarse_restriction;
  CeedBasis           coarse_basis;
  TransferKind        kind;
  const CeedScalar   *matrix;
} LevelRequest;

// All that the making of a level holds a reference to.
typedef struct {
  CeedOperator        coarse, prolongation, restriction;
  CeedElemRestriction fine_restriction;
  CeedBasis           fine_basis, transfer_basis;
  CeedVector          scale;
} Level;

static int coarse_create(const LevelRequest *request, CeedOperator *coarse) {
  CeedOperator fine = request->fine;

  CeedCall(
      (fine->is_at_points ? CeedOperatorCreateAtPoints : CeedOperatorCreate)(fine->object.ceed, fine->qf, fine->dqf, fine->dqfT, coarse));
  if (fine->is_at_points) CeedCall(CeedOperatorAtPointsSetPoints(*coarse, fine->points, fine->coordinates));
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < fine->fields[side].count; i++) {
      CeedOperatorField field     = fine->fields[side].items[i];
      const bool        is_active = field_is_active(field);

      CeedCall(CeedOperatorSetField(*coarse, field->declared->name, is_active ? request->coarse_restriction : field->restriction,
                                    is_active ? request->coarse_basis : field->basis, field->vector));
    }
  }
  CeedCheck((*coarse)->num_points == fine->num_points && (*coarse)->num_elem == fine->num_elem, fine->object.ceed, CEED_ERROR_DIMENSION,
            "The coarse level has %d elements of %d quadrature points, but the fine operator has %d of %d", (*coarse)->num_elem,
            (*coarse)->num_points, fine->num_elem, fine->num_points);
  CeedCall(fields_check_complete(*coarse));
  CeedCall(CeedOperatorSetName(*coarse, fine->name));
  CeedCall(linearization_attach(fine));
  (*coarse)->linearization = fine->linearization;
  fine->linearization->ref_count++;
  return CEED_ERROR_SUCCESS;
}

static int transfer_basis_create(const LevelRequest *request, CeedBasis fine, CeedBasis *basis) {
  Ceed               ceed = request->fine->object.ceed;
  const BasisTables *from = &request->coarse_basis->tables, *to = &fine->tables;

  if (request->kind == TRANSFER_PROJECTION) return CeedBasisCreateProjection(request->coarse_basis, fine, basis);
  CeedCheck(request->matrix, ceed, CEED_ERROR_INCOMPATIBLE, "Prolongation and restriction need the coarse-to-fine matrix, but it is NULL");
  if (request->kind == TRANSFER_DENSE) {
    return CeedBasisCreateH1(ceed, fine->topology, fine->num_comp, from->num_nodes, to->num_nodes, request->matrix, NULL, NULL, NULL,
                             basis);
  }
  CeedCheck(from->is_tensor && to->is_tensor && from->dim == to->dim, ceed, CEED_ERROR_MINOR,
            "A 1D coarse-to-fine matrix needs two tensor bases of the same dimension");
  return CeedBasisCreateTensorH1(ceed, to->dim, fine->num_comp, from->num_nodes_1d, to->num_nodes_1d, request->matrix, NULL, NULL, NULL,
                                 basis);
}

// The multiplicity may come from another Ceed.
static int scale_multiply(CeedOperator fine, CeedVector scale, CeedVector multiplicity) {
  const Ceed        ceed    = object_ceed(scale);
  const CeedMemType side    = ceed->backend->mem_type;
  VectorUpdate      product = {.operation = VECTOR_PRODUCT, .count = scale->length, .step = 1};

  CeedCall(call_check_vector(fine, multiplicity, scale->length, "multiplicity"));
  CeedCall(CeedVectorGetArrayRead(multiplicity, side, &product.y));
  // Nobody else has the scale yet, so it needs no lock.
  int error = mirror_get(ceed, &scale->data, side, ACCESS_UPDATE, &product.w);

  product.x = product.w;
  if (!error && product.count) error = ceed->backend->vector_update(ceed, &product);
  CeedCall(CeedVectorRestoreArrayRead(multiplicity, &product.y));
  return error;
}

// Makes the transfers' basis, and their scale 1 / (U^T U multiplicity).
static int transfers_prepare(const LevelRequest *request, Level *level) {
  Ceed ceed = request->fine->object.ceed;

  CeedCheck(request->multiplicity, ceed, CEED_ERROR_INCOMPATIBLE,
            "Prolongation and restriction need the fine multiplicity, but it is NULL");
  CeedCall(CeedOperatorGetActiveElemRestriction(request->fine, &level->fine_restriction));
  CeedCall(CeedOperatorGetActiveBasis(request->fine, &level->fine_basis));
  CeedCheck(level->fine_basis != CEED_BASIS_NONE, ceed, CEED_ERROR_INCOMPATIBLE, "Prolongation and restriction need an active basis");
  CeedCheck(level->fine_restriction->type != CEED_RESTRICTION_CURL_ORIENTED, ceed, CEED_ERROR_UNSUPPORTED,
            "Prolongation and restriction are not defined for a curl-oriented fine restriction");
  CeedCall(transfer_basis_create(request, level->fine_basis, &level->transfer_basis));
  CeedCall(CeedElemRestrictionCreateVector(level->fine_restriction, &level->scale, NULL));
  CeedCall(CeedElemRestrictionGetMultiplicity(level->fine_restriction, level->scale));
  CeedCall(scale_multiply(request->fine, level->scale, request->multiplicity));
  return CeedVectorReciprocal(level->scale);
}

static int transfer_name(CeedOperator fine, const char *role, CeedOperator *transfer) {
  if (!fine->name) return CeedOperatorSetName(*transfer, role);

  const size_t size = strlen(role) + strlen(fine->name) + sizeof " for ";

  CeedCall(ALLOCATE(fine->object.ceed, size, &(*transfer)->name));
  snprintf((*transfer)->name, size, "%s for %s", role, fine->name);
  return CEED_ERROR_SUCCESS;
}

static int level_build(const LevelRequest *request, bool prolongs, bool restricts, Level *level) {
  CeedCall(coarse_create(request, &level->coarse));
  if (!prolongs && !restricts) return CEED_ERROR_SUCCESS;
  CeedCall(transfers_prepare(request, level));
  CeedCall(transfers_create((ScalingSide){request->coarse_restriction, level->transfer_basis}, level->fine_restriction, level->scale,
                            prolongs ? &level->prolongation : NULL, restricts ? &level->restriction : NULL));
  if (prolongs) CeedCall(transfer_name(request->fine, "prolongation", &level->prolongation));
  if (restricts) CeedCall(transfer_name(request->fine, "restriction", &level->restriction));
  return CEED_ERROR_SUCCESS;
}

static int level_create(const LevelRequest *request, CeedOperator *coarse, CeedOperator *prolongation, CeedOperator *restriction) {
  Level level = {0};

  CeedCall(operator_require_plain(request->fine, CEED_ERROR_UNSUPPORTED, "make a multigrid level from"));
  CeedCall(fields_check_complete(request->fine));

  const int   error  = level_build(request, prolongation, restriction, &level);
  void *const held[] = {&level.coarse,     &level.prolongation,   &level.restriction, &level.fine_restriction,
                        &level.fine_basis, &level.transfer_basis, &level.scale};

  if (!error) *coarse = object_reference(level.coarse);
  if (!error && prolongation) *prolongation = object_reference(level.prolongation);
  if (!error && restriction) *restriction = object_reference(level.restriction);
  for (size_t i = 0; i < sizeof held / sizeof *held; i++) object_destroy(held[i]);
  return error;
}

int CeedOperatorMultigridLevelCreate(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse, CeedBasis basis_coarse,
                                     CeedOperator *op_coarse, CeedOperator *op_prolong, CeedOperator *op_restrict) {
  REQUIRE(op_fine, rstr_coarse, basis_coarse, op_coarse);
  return level_create(&(LevelRequest){op_fine, p_mult_fine, rstr_coarse, basis_coarse, TRANSFER_PROJECTION, NULL}, op_coarse, op_prolong,
                      op_restrict);
}

int CeedOperatorMultigridLevelCreateTensorH1(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                             CeedBasis basis_coarse, const CeedScalar *interp_c_to_f, CeedOperator *op_coarse,
                                             CeedOperator *op_prolong, CeedOperator *op_restrict) {
  REQUIRE(op_fine, rstr_coarse, basis_coarse, op_coarse);
  return level_create(&(LevelRequest){op_fine, p_mult_fine, rstr_coarse, basis_coarse, TRANSFER_TENSOR, interp_c_to_f}, op_coarse,
                      op_prolong, op_restrict);
}

int CeedOperatorMultigridLevelCreateH1(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                       CeedBasis basis_coarse, const CeedScalar *interp_c_to_f, CeedOperator *op_coarse,
                                       CeedOperator *op_prolong, CeedOperator *op_restrict) {
  REQUIRE(op_fine, rstr_coarse, basis_coarse, op_coarse);
  return level_create(&(LevelRequest){op_fine, p_mult_fine, rstr_coarse, basis_coarse, TRANSFER_DENSE, interp_c_to_f}, op_coarse,
                      op_prolong, op_restrict);
}
