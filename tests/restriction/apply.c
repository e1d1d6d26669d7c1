// Every kind of restriction, plain and blocked, against its definition entry by entry.
#include "tests/vector/samples.h"

typedef enum { AS_GIVEN, UNSIGNED, UNORIENTED } Copy;

typedef struct {
  CeedRestrictionType type;
  CeedInt             num_elem, P, num_comp, lanes, comp_stride, strides[3];
  CeedSize            l_size;
  CeedInt            *offsets;
  bool               *orients;
  CeedInt8           *triples;
} Mesh;

static Mesh mesh_random(CeedRestrictionType type, CeedInt num_elem, CeedInt P, CeedInt num_comp, CeedInt lanes) {
  const CeedInt nodes = num_elem * P, num_l_nodes = nodes / 2 + 3;
  const bool    is_interleaved = test_random_int(0, 1);
  Mesh          mesh = {type, num_elem, P, num_comp, lanes, is_interleaved ? 1 : num_l_nodes, .l_size = (CeedSize)num_l_nodes * num_comp};
  mesh.offsets       = test_allocate(nodes, sizeof(CeedInt));
  mesh.orients       = test_allocate(nodes, sizeof(bool));
  mesh.triples       = test_allocate(nodes, 3);
  for (CeedInt i = 0; i < nodes; i++) {
    mesh.offsets[i] = test_random_int(0, num_l_nodes - 1) * (is_interleaved ? num_comp : 1);
    mesh.orients[i] = test_random_int(0, 1);
    for (int k = 0; k < 3; k++) mesh.triples[3 * i + k] = (CeedInt8)test_random_int(-2, 2);
  }
  if (type == CEED_RESTRICTION_STRIDED) {
    // Neighbouring elements share a node.
    memcpy(mesh.strides, (CeedInt[]){num_comp, 1, (P - 1) * num_comp}, sizeof mesh.strides);
    mesh.l_size = (CeedSize)nodes * num_comp + 2;
  }
  return mesh;
}

static int mesh_restrict(Ceed ceed, Mesh m, CeedElemRestriction *r) {
  const CeedMemType  host = CEED_MEM_HOST;
  const CeedCopyMode mode = CEED_USE_POINTER;
  const CeedInt      ne = m.num_elem, P = m.P, nc = m.num_comp, B = m.lanes, stride = m.comp_stride;
  switch (m.type) {
    case CEED_RESTRICTION_STANDARD:
      return B > 1 ? CeedElemRestrictionCreateBlocked(ceed, ne, P, B, nc, stride, m.l_size, host, mode, m.offsets, r)
                   : CeedElemRestrictionCreate(ceed, ne, P, nc, stride, m.l_size, host, mode, m.offsets, r);
    case CEED_RESTRICTION_ORIENTED:
      return B > 1 ? CeedElemRestrictionCreateBlockedOriented(ceed, ne, P, B, nc, stride, m.l_size, host, mode, m.offsets, m.orients, r)
                   : CeedElemRestrictionCreateOriented(ceed, ne, P, nc, stride, m.l_size, host, mode, m.offsets, m.orients, r);
    case CEED_RESTRICTION_CURL_ORIENTED:
      return B > 1 ? CeedElemRestrictionCreateBlockedCurlOriented(ceed, ne, P, B, nc, stride, m.l_size, host, mode, m.offsets, m.triples, r)
                   : CeedElemRestrictionCreateCurlOriented(ceed, ne, P, nc, stride, m.l_size, host, mode, m.offsets, m.triples, r);
    default:
      return B > 1 ? CeedElemRestrictionCreateBlockedStrided(ceed, ne, P, B, nc, m.l_size, m.strides, r)
                   : CeedElemRestrictionCreateStrided(ceed, ne, P, nc, m.l_size, m.strides, r);
  }
}

// Entry (n, c, e) of E u, which also adds `value` times that row of E into `sum`.
static CeedScalar mesh_row(Mesh m, Copy copy, CeedInt n, CeedInt c, CeedInt e, const CeedScalar *u, CeedScalar value, CeedScalar *sum) {
  CeedScalar result = 0;
  for (CeedInt k = CeedIntMax(n - 1, 0); k <= n + 1 && k < m.P; k++) {
    int weight = k == n;
    if (m.type == CEED_RESTRICTION_ORIENTED && copy == AS_GIVEN && m.orients[e * m.P + n]) weight = -weight;
    if (m.type == CEED_RESTRICTION_CURL_ORIENTED && copy != UNORIENTED) weight = (int)m.triples[3 * (e * m.P + n) + k - n + 1];
    if (copy == UNSIGNED) weight = abs(weight);
    const CeedInt at = m.type == CEED_RESTRICTION_STRIDED ? k * m.strides[0] + c * m.strides[1] + e * m.strides[2]
                                                          : m.offsets[e * m.P + k] + c * m.comp_stride;
    result += (CeedScalar)weight * u[at];
    sum[at] += (CeedScalar)weight * value;
  }
  return result;
}

// Checks the whole restriction, or one block if `block` is not negative.
static void check_apply(Ceed ceed, Mesh m, Copy copy, CeedElemRestriction rstr, CeedInt block) {
  const CeedInt B = m.lanes, num_blocks = block < 0 ? (m.num_elem + B - 1) / B : 1, first = CeedIntMax(block, 0) * B;
  const CeedInt e_size    = num_blocks * B * m.P * m.num_comp;
  CeedInt       layout[3] = {1, m.P, 0};
  if (block < 0) CHECK_OK(CeedElemRestrictionGetELayout(rstr, layout));

  CeedScalar *u = test_random_array(m.l_size), *w = test_random_array(e_size);
  CeedVector  l = vector_from(ceed, m.l_size, u), gathered = vector_from(ceed, e_size, NULL), e = vector_from(ceed, e_size, w);
  CeedScalar *sum = vector_values(l);
  CHECK_OK(block < 0 ? CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, gathered, CEED_REQUEST_IMMEDIATE)
                     : CeedElemRestrictionApplyBlock(rstr, block, CEED_NOTRANSPOSE, l, gathered, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(block < 0 ? CeedElemRestrictionApply(rstr, CEED_TRANSPOSE, e, l, CEED_REQUEST_ORDERED)
                     : CeedElemRestrictionApplyBlock(rstr, block, CEED_TRANSPOSE, e, l, CEED_REQUEST_ORDERED));

  const CeedScalar *got = vector_values(gathered), *added = vector_values(l);
  const double      slack = m.type == CEED_RESTRICTION_CURL_ORIENTED ? TEST_TOLERANCE : 0;
  for (CeedInt i = 0; i < e_size; i++) {
    const CeedInt n = i % m.P, c = i / m.P % m.num_comp, j = i / m.P / m.num_comp, elem = CeedIntMin(first + j, m.num_elem - 1);
    const CeedInt at = (n * layout[0] + c * layout[1] + j / B * layout[2]) * B + j % B;
    CHECK_NEAR(got[at], mesh_row(m, copy, n, c, elem, u, elem == first + j ? w[at] : 0, sum), slack);
  }
  for (CeedSize i = 0; i < m.l_size; i++) CHECK_NEAR(added[i], sum[i], TEST_TOLERANCE);
  DESTROY_VECTORS(l, gathered, e);
}

TEST(every_kind_gathers_and_adds_as_defined) {
  const CeedInt sizes[][4] = {{1, 1, 1, 1}, {7, 4, 3, 1}, {7, 4, 3, 3}, {8, 3, 1, 4}, {2, 5, 2, 8}, {3, 2, 20, 1}};
  for (CeedRestrictionType type = CEED_RESTRICTION_STANDARD; type <= CEED_RESTRICTION_STRIDED; type++) {
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
      test_note("type %d, sizes %zu", type, i);
      const Mesh          mesh = mesh_random(type, sizes[i][0], sizes[i][1], sizes[i][2], sizes[i][3]);
      CeedElemRestriction rstr;
      CHECK_OK(mesh_restrict(ceed, mesh, &rstr));
      for (CeedInt block = -1; block * mesh.lanes < mesh.num_elem; block++) check_apply(ceed, mesh, AS_GIVEN, rstr, block);
      CHECK_OK(CeedElemRestrictionDestroy(&rstr));
    }
  }
}

TEST(a_large_blocked_restriction_goes_through_in_chunks) {
  const Mesh          mesh = mesh_random(CEED_RESTRICTION_STANDARD, 1003, 27, 10, 8);
  CeedElemRestriction rstr;
  CHECK_OK(mesh_restrict(ceed, mesh, &rstr));
  check_apply(ceed, mesh, AS_GIVEN, rstr, -1);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(copies_drop_signs_or_orientation_and_outlive_the_original) {
  for (CeedRestrictionType type = CEED_RESTRICTION_STANDARD; type <= CEED_RESTRICTION_STRIDED; type++) {
    const Mesh          mesh = mesh_random(type, 5, 4, 2, type % 2 ? 1 : 2);
    CeedElemRestriction rstr, no_signs, no_orientation, neither;
    CHECK_OK(mesh_restrict(ceed, mesh, &rstr));
    CHECK_OK(CeedElemRestrictionCreateUnsignedCopy(rstr, &no_signs));
    CHECK_OK(CeedElemRestrictionCreateUnorientedCopy(rstr, &no_orientation));
    CHECK_OK(CeedElemRestrictionCreateUnsignedCopy(no_orientation, &neither));
    CHECK_OK(CeedElemRestrictionDestroy(&rstr));
    check_apply(ceed, mesh, UNSIGNED, no_signs, -1);
    check_apply(ceed, mesh, UNORIENTED, no_orientation, -1);
    CHECK_OK(CeedElemRestrictionDestroy(&no_orientation));
    check_apply(ceed, mesh, UNORIENTED, neither, -1);
    CHECK_GET(CeedRestrictionType, type, CeedElemRestrictionGetType, neither);
    CHECK_OK(CeedElemRestrictionDestroy(&no_signs));
    CHECK_OK(CeedElemRestrictionDestroy(&neither));
  }
}

TEST(backend_strides_follow_the_reported_layout) {
  for (CeedInt num_elem = 3; num_elem <= 64; num_elem += 61) {
    Mesh                mesh = {CEED_RESTRICTION_STRIDED, num_elem, 4, 3, 1, .l_size = (CeedSize)num_elem * 12};
    CeedElemRestriction rstr;
    CHECK_OK(CeedElemRestrictionCreateStrided(ceed, num_elem, 4, 3, mesh.l_size, CEED_STRIDES_BACKEND, &rstr));
    CHECK_GET(bool, true, CeedElemRestrictionHasBackendStrides, rstr);
    CHECK_OK(CeedElemRestrictionGetStrides(rstr, mesh.strides));
    CHECK(!mesh.strides[0] && !mesh.strides[1] && !mesh.strides[2]);
    CHECK_OK(CeedElemRestrictionGetLLayout(rstr, mesh.strides));
    check_apply(ceed, mesh, AS_GIVEN, rstr, -1);
    CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  }
}

TEST(multiplicity_counts_every_use_whatever_its_sign) {
  CeedElemRestriction rstr;
  CeedVector          mult;
  CHECK_OK(CeedElemRestrictionCreateOriented(ceed, 3, 2, 1, 0, 5, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){0, 1, 1, 3, 1, 1},
                                             (bool[]){0, 1, 0, 1, 1, 0}, &rstr));
  CHECK_OK(CeedElemRestrictionCreateVector(rstr, &mult, NULL));
  CHECK_OK(CeedElemRestrictionGetMultiplicity(rstr, mult));
  CHECK_VECTOR(mult, 1, 4, 0, 1, 0);
  DESTROY_VECTORS(mult);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(longer_vectors_keep_their_tails_and_a_request_completes) {
  CeedElemRestriction rstr;
  CeedVector          l = VECTOR(ceed, 1, 2, 3), e = VECTOR(ceed, 7, 7, 7);
  CeedRequest         request = (CeedRequest)&rstr;
  CHECK_OK(CeedElemRestrictionCreate(ceed, 1, 2, 1, 1, 2, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){1, 0}, &rstr));
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, e, &request));
  CHECK_OK(CeedRequestWait(&request));
  CHECK_VECTOR(e, 2, 1, 7);
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_TRANSPOSE, e, l, CEED_REQUEST_IMMEDIATE));
  CHECK_VECTOR(l, 2, 4, 3);
  DESTROY_VECTORS(l, e);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(no_elements_give_no_multiplicity) {
  CeedElemRestriction rstr;
  CeedVector          l, e;
  CHECK_OK(CeedElemRestrictionCreateBlocked(ceed, 0, 2, 4, 1, 1, 2, CEED_MEM_HOST, CEED_USE_POINTER, NULL, &rstr));
  CHECK_OK(CeedElemRestrictionCreateVector(rstr, &l, &e));
  CHECK_GET(CeedSize, 0, CeedVectorGetLength, e);
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, e, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedElemRestrictionGetMultiplicity(rstr, l));
  CHECK_VECTOR(l, 0, 0);
  DESTROY_VECTORS(l, e);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(a_node_stride_of_zero_gives_all_nodes_the_entries_of_their_element) {
  Mesh                mesh = {CEED_RESTRICTION_STRIDED, 5, 4, 3, 1, .strides = {0, 1, 3}, .l_size = 15};
  CeedElemRestriction rstr;
  CHECK_OK(mesh_restrict(ceed, mesh, &rstr));
  check_apply(ceed, mesh, AS_GIVEN, rstr, -1);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}
