// Surveys and node maps that are made on the device: of offsets that arrive there, and of long ones.
#include "backends/gpu/device.h"
#include "backends/gpu/fused/maps/node_map.h"
#include "tests/device/device.h"

enum { P = 3, SIZE = P * P, NUM_COMP = 2 };

// Offsets are `spacing` times a node's number. Each element draws its nodes from `reach` around its own place, but for the hub, node 0.
typedef struct {
  const char *name;
  CeedInt     num_elem, spacing, comp_stride, reach;
  bool        has_hub;
} Mesh;

static CeedSize mesh_length(const Mesh *mesh) {
  return (CeedSize)(mesh->num_elem * 4 + mesh->reach) * mesh->spacing + mesh->comp_stride + 1;
}

static CeedInt *offsets_draw(const Mesh *mesh) {
  CeedInt *offsets = test_allocate((size_t)mesh->num_elem * SIZE, sizeof *offsets);

  for (CeedInt i = 0; i < mesh->num_elem * SIZE; i++) {
    const bool is_hub = mesh->has_hub && i % SIZE == 4;

    offsets[i] = is_hub ? 0 : mesh->spacing * (i / SIZE * 4 + test_random_int(1, mesh->reach));
  }
  return offsets;
}

static int restriction_create(Ceed ceed, const Mesh *mesh, CeedSize length, CeedMemType type, const CeedInt *offsets,
                              CeedElemRestriction *restriction) {
  CeedElemRestriction carrier;
  const CeedInt      *array;

  // A long vector lets the carrier take any offset that is not negative.
  CHECK_OK(CeedElemRestrictionCreate(ceed, mesh->num_elem, SIZE, 1, 1, INT32_MAX, CEED_MEM_HOST, CEED_USE_POINTER, offsets, &carrier));
  CHECK_OK(CeedElemRestrictionGetOffsets(carrier, type, &array));
  const int error = CeedElemRestrictionCreate(ceed, mesh->num_elem, SIZE, NUM_COMP, mesh->comp_stride, length, type, CEED_COPY_VALUES,
                                              array, restriction);

  CHECK_OK(CeedElemRestrictionRestoreOffsets(carrier, &array));
  CHECK_OK(CeedElemRestrictionDestroy(&carrier));
  return error;
}

// Interpolates from `in`. A CEED_EVAL_INTERP output makes it a mass operator, and CEED_EVAL_NONE stores the values at the points.
static CeedOperator operator_create(Ceed ceed, CeedElemRestriction in, CeedElemRestriction out, CeedEvalMode out_mode) {
  CeedBasis     basis;
  CeedQFunction qf;
  CeedOperator  op;

  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, NUM_COMP, P, P, CEED_GAUSS, &basis));
  CHECK_OK(CeedQFunctionCreateIdentity(ceed, NUM_COMP, CEED_EVAL_INTERP, out_mode, &qf));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "input", in, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", out, out_mode == CEED_EVAL_NONE ? CEED_BASIS_NONE : basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedBasisDestroy(&basis));
  return op;
}

// Gives the multiplicities, the mass matrix's action on `u` and its diagonal, one after another.
static CeedScalar *results_compute(Ceed ceed, const Mesh *mesh, CeedMemType type, const CeedInt *offsets, CeedScalar *u) {
  const CeedSize      length  = mesh_length(mesh);
  CeedScalar         *results = test_allocate(3 * length, sizeof *results);
  CeedElemRestriction restriction;
  CeedVector          in, out;

  CHECK_OK(restriction_create(ceed, mesh, length, type, offsets, &restriction));
  CeedOperator op = operator_create(ceed, restriction, restriction, CEED_EVAL_INTERP);

  CHECK_OK(CeedVectorCreate(ceed, length, &in));
  CHECK_OK(CeedVectorCreate(ceed, length, &out));
  CHECK_OK(CeedVectorSetArray(in, CEED_MEM_HOST, CEED_COPY_VALUES, u));
  for (int step = 0; step < 3; step++) {
    const CeedScalar *values;

    CHECK_OK(CeedVectorSetValue(out, 7));
    if (step == 0) CHECK_OK(CeedElemRestrictionGetMultiplicity(restriction, out));
    if (step == 1) CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
    if (step == 2) CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
    CHECK_OK(CeedVectorGetArrayRead(out, CEED_MEM_HOST, &values));
    memcpy(results + step * length, values, length * sizeof *values);
    CHECK_OK(CeedVectorRestoreArrayRead(out, &values));
  }
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  return results;
}

static void mesh_check(Ceed ceed, Ceed oracle, const Mesh *mesh, CeedMemType type) {
  test_note("%s", mesh->name);
  const CeedInt    *offsets  = offsets_draw(mesh);
  CeedScalar       *u        = test_random_array(mesh_length(mesh));
  const CeedScalar *expected = results_compute(oracle, mesh, CEED_MEM_HOST, offsets, u);
  const CeedScalar *actual   = results_compute(ceed, mesh, type, offsets, u);

  for (CeedSize i = 0; i < 3 * mesh_length(mesh); i++) CHECK_NEAR(actual[i], expected[i], TEST_TOLERANCE);
}

static void meshes_check(Ceed ceed) {
  const Ceed oracle   = test_ceed("/cpu/self/ref/serial");
  const Mesh meshes[] = {
      {"interleaved components", 70, 2, 1, 40, false},      {"components apart", 70, 1, 500, 40, false},
      {"components that overlap", 70, 1, 3, 40, false},     {"a few nodes far apart", 70, 1000, 1, 40, false},
      {"the same, overlapping", 70, 1000, 1000, 40, false}, {"a node in every element", 300, 2, 1, 200, true},
  };

  for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++) mesh_check(ceed, oracle, &meshes[i], CEED_MEM_DEVICE);
}

TEST(offsets_in_device_memory_give_the_hosts_results) {
  device_require();
  meshes_check(ceed);
}

TEST(offsets_in_device_memory_are_summed_in_order_and_in_windows) {
  device_require();
  Capabilities  *device = &gpu_of(ceed)->device->capabilities;
  const uint64_t real   = device->global_bytes;

  device->global_bytes          = 16 * sizeof(CeedScalar) * 500;
  ceed->policy.is_deterministic = true;
  meshes_check(ceed);
  device->global_bytes = real;
}

TEST(long_offsets_from_the_host_give_its_results) {
  device_require();
  mesh_check(ceed, test_ceed("/cpu/self"), &(Mesh){"30000 elements", 30000, 2, 1, 2000, false}, CEED_MEM_HOST);
}

// Returns whether the operator was fused.
static bool mass_lower(Ceed ceed, CeedElemRestriction restriction, const char *schedule) {
  CeedOperator               op = operator_create(ceed, restriction, restriction, CEED_EVAL_INTERP);
  const SumfactOperatorInfo *info;

  setenv("SUMFACT_SCHEDULE", schedule, 1);
  const int error = SumfactOperatorGetInfo(op, &info);

  unsetenv("SUMFACT_SCHEDULE");
  CHECK_OK(error);
  const bool is_fused = info->route == SUMFACT_ROUTE_FUSED;

  CHECK_OK(CeedOperatorDestroy(&op));
  return is_fused;
}

static void offsets_check(Ceed ceed, const CeedInt *actual, CeedMemType type, const CeedInt *expected, CeedInt count) {
  CeedInt *copy = test_allocate(count, sizeof *copy);

  CHECK_OK(memory_copy(ceed, copy, CEED_MEM_HOST, actual, type, count * sizeof *copy));
  CHECK(!memcmp(copy, expected, count * sizeof *copy));
}

TEST(a_node_map_takes_the_place_of_the_offsets_and_gives_them_back) {
  device_require();
  const char    *schedules[] = {"is_gather_slot_fastest=0", "is_gather_slot_fastest=1", "sorts_nodes=1"};
  const Mesh     mesh        = {"", 71, 2, 1, 40, false};
  const CeedInt *offsets     = offsets_draw(&mesh);

  if (ceed->policy.is_deterministic || !gpu_capabilities(ceed)->has_atomic_add) SKIP("its node maps have places in a buffer");
  for (int i = 0; i < 3; i++) {
    CeedElemRestriction restriction;

    test_note("%s", schedules[i]);
    CHECK_OK(restriction_create(ceed, &mesh, mesh_length(&mesh), CEED_MEM_DEVICE, offsets, &restriction));
    const bool is_fused = mass_lower(ceed, restriction, schedules[i]);

    CHECK(is_fused == !mirror_storage(&restriction->offsets, CEED_MEM_DEVICE));
    for (int side = 0; side < 2; side++) {
      const CeedMemType type = (side + i) % 2 ? CEED_MEM_DEVICE : CEED_MEM_HOST;
      const CeedInt    *lent;

      CHECK_OK(CeedElemRestrictionGetOffsets(restriction, type, &lent));
      offsets_check(ceed, lent, type, offsets, mesh.num_elem * SIZE);
      CHECK_OK(CeedElemRestrictionRestoreOffsets(restriction, &lent));
    }
    CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  }
}

TEST(offsets_that_a_client_has_seen_on_the_device_stay_where_they_are) {
  device_require();
  const Mesh          mesh    = {"", 71, 2, 1, 40, false};
  const CeedInt      *offsets = offsets_draw(&mesh), *lent;
  CeedElemRestriction restriction;

  CHECK_OK(restriction_create(ceed, &mesh, mesh_length(&mesh), CEED_MEM_DEVICE, offsets, &restriction));
  CHECK_OK(CeedElemRestrictionGetOffsets(restriction, CEED_MEM_DEVICE, &lent));
  mass_lower(ceed, restriction, "");
  CHECK(lent == mirror_storage(&restriction->offsets, CEED_MEM_DEVICE));
  offsets_check(ceed, lent, CEED_MEM_DEVICE, offsets, mesh.num_elem * SIZE);
  CHECK_OK(CeedElemRestrictionRestoreOffsets(restriction, &lent));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
}

TEST(an_operator_that_only_stores_data_makes_no_node_map) {
  device_require();
  const Mesh                 mesh   = {"", 71, 2, 1, 40, false};
  const CeedInt              length = mesh.num_elem * SIZE * NUM_COMP;
  CeedElemRestriction        nodes, points;
  const SumfactOperatorInfo *info;

  CHECK_OK(restriction_create(ceed, &mesh, mesh_length(&mesh), CEED_MEM_DEVICE, offsets_draw(&mesh), &nodes));
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, mesh.num_elem, SIZE, NUM_COMP, length, CEED_STRIDES_BACKEND, &points));
  CeedOperator op = operator_create(ceed, nodes, points, CEED_EVAL_NONE);

  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  if (info->route == SUMFACT_ROUTE_FUSED) CHECK(node_map_newest(nodes)->entries == mirror_storage(&nodes->offsets, CEED_MEM_DEVICE));
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedElemRestrictionDestroy(&points));
  CHECK_OK(CeedElemRestrictionDestroy(&nodes));
}

TEST(an_offset_out_of_range_is_found_on_the_device) {
  device_require();
  const Mesh          mesh    = {"", 30000, 2, 1, 40, false};
  CeedInt            *offsets = offsets_draw(&mesh);
  CeedElemRestriction restriction;

  offsets[100] = (CeedInt)mesh_length(&mesh) - 1;
  CHECK_ERROR(restriction_create(ceed, &mesh, mesh_length(&mesh), CEED_MEM_DEVICE, offsets, &restriction), CEED_ERROR_DIMENSION,
              "node 1 of element 11,");
  offsets[100] = -2;
  CHECK_ERROR(CeedElemRestrictionCreate(ceed, mesh.num_elem, SIZE, 1, 1, INT32_MAX, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction),
              CEED_ERROR_DIMENSION, "offset 100 (-2)");
}
