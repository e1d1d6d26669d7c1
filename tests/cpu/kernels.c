// Every kernel of every instruction set, against the plain loops.
#include <fenv.h>

#include "backends/cpu/cpu.h"
#include "tests/cpu/problem.h"
#include "tests/cpu/qfunctions.h"

enum { NUM_SETS = 3, BOTH = CEED_EVAL_INTERP | CEED_EVAL_GRAD };

static const char *const sets[NUM_SETS] = {"baseline", "avx2", "avx512"};

typedef struct {
  Ceed ref, capped[NUM_SETS];
} Ceeds;

static Ceeds ceeds_create(void) {
  Ceeds ceeds = {.ref = test_ceed("/cpu/self/ref")};
  for (int set = 0; set < NUM_SETS; set++) {
    setenv("SUMFACT_CPU_ISA", sets[set], 1);
    ceeds.capped[set] = test_ceed("/cpu/self");
  }
  unsetenv("SUMFACT_CPU_ISA");
  return ceeds;
}

static void sets_check(const Ceeds *ceeds, Problem problem, Work work) {
  const Result truth = problem_result(ceeds->ref, problem, work);
  for (int set = 0; set < NUM_SETS; set++) {
    test_note("%s, work %d: dim %d, P %d, Q %d, rule %d, %d components, modes %u, turning %d", sets[set], work, problem.dim, problem.P,
              problem.Q, problem.rule, problem.num_comp, problem.modes, problem.turning);
    CeedOperator op = problem_create(ceeds->capped[set], problem);
    operator_fused_info(op);
    results_check_near(operator_result(op, work, 1), truth);
    CHECK_OK(CeedOperatorDestroy(&op));
  }
}

TEST_ONCE(every_tensor_size_matches_plain_loops) {
  const Ceeds ceeds = ceeds_create();
  for (CeedInt dim = 1; dim <= 3; dim++) {
    for (CeedInt Q = 2; Q <= 11; Q++) {
      for (CeedInt P = CeedIntMax(Q - 3, 2); P <= Q + 1; P++) {
        for (unsigned modes = 1; modes <= BOTH; modes++) {
          Problem problem = {dim, P, Q, CEED_GAUSS, 1 + (Q + modes) % 2, 9, modes, .is_blocked = P % 2};
          sets_check(&ceeds, problem, APPLY);
          problem.rule = CEED_GAUSS_LOBATTO;
          if (P == Q) sets_check(&ceeds, problem, APPLY);
        }
      }
    }
  }
}

TEST_ONCE(every_panel_height_and_orientation_matches_plain_loops) {
  const Ceeds ceeds = ceeds_create();
  for (CeedInt P = 1; P <= 26; P++) {
    for (int set = 0; set < NUM_SETS; set++) ((Cpu *)ceeds.capped[set]->backend_data)->broadcasts_slowly = P % 5;
    const unsigned modes = P % 4 ? CEED_EVAL_INTERP | CEED_EVAL_CURL : CEED_EVAL_CURL;
    for (Work work = APPLY; work <= MATRIX; work++) {
      sets_check(&ceeds, (Problem){0, P, 1 + P % 7, .num_comp = 1 + P / 3 % 3, 19, modes, P % 3, .is_shuffled = P % 2}, work);
    }
  }
}

TEST_ONCE(dense_bases_with_tensor_factors_match_plain_loops) {
  const Ceeds        ceeds         = ceeds_create();
  const CeedFESpace  spaces[]      = {CEED_FE_SPACE_H1, CEED_FE_SPACE_HDIV, CEED_FE_SPACE_HCURL};
  const CeedEvalMode derivatives[] = {CEED_EVAL_GRAD, CEED_EVAL_DIV, CEED_EVAL_CURL};
  for (int draw = 0; draw < 54; draw++) {
    const int      dim = 2 + draw / 3 % 2, order = (dim == 2 ? 3 : 1) + draw / 6 % 3, kind = draw / 18;
    const unsigned modes   = (kind != 0 ? CEED_EVAL_INTERP : 0) | (kind != 1 ? derivatives[draw % 3] : 0);
    Problem        problem = {dim, order, order + 1 + draw % 2, .num_comp = 1 + (draw % 5 == 0), 9, modes, (draw + draw / 3) % 3};
    problem.dense_space    = spaces[draw % 3];
    problem.scaling        = draw / 2 % 3;
    for (Work work = APPLY; work <= POINT_BLOCKS; work++) sets_check(&ceeds, problem, work);
  }
}

TEST_ONCE(data_with_one_value_for_an_element_matches_plain_loops) {
  const Ceeds ceeds = ceeds_create();
  for (Work work = APPLY; work <= DIAGONAL; work++) {
    sets_check(&ceeds, (Problem){3, 5, 6, CEED_GAUSS, 1, 19, BOTH, .has_uniform_data = true}, work);
    sets_check(&ceeds, (Problem){0, 6, 4, CEED_GAUSS, 1, 19, CEED_EVAL_CURL, .is_blocked = true, .has_uniform_data = true}, work);
  }
}

TEST_ONCE(compact_data_gives_the_bits_of_whole_data) {
  // Data is made compact only from half a MiB on, which takes more elements in single precision.
  enum { MANY_APPLIES = 12, VECTOR_ELEMENTS = 163 * sizeof(double) / sizeof(CeedScalar) };
  const Ceeds   ceeds      = ceeds_create();
  const Problem problems[] = {{3, 3, 6, CEED_GAUSS, 1, 331, CEED_EVAL_GRAD, .has_patterned_data = true},
                              {3, 2, 6, CEED_GAUSS, 4, VECTOR_ELEMENTS, CEED_EVAL_GRAD, .has_patterned_data = true},
                              {0, 4, 35, CEED_GAUSS, 1, 2003, CEED_EVAL_CURL, .has_patterned_data = true}};
  for (int i = 0; i < 3 * (NUM_SETS + 1); i++) {
    test_note("set %d, problem %d", i / 3, i % 3);
    CeedOperator op    = problem_create(i / 3 < NUM_SETS ? ceeds.capped[i / 3] : test_ceed("/cpu/self:threads=3"), problems[i % 3]);
    const Result first = operator_result(op, APPLY, 1);
    for (int run = 0; run < MANY_APPLIES; run++) {
      CHECK(!memcmp(first.values, operator_result(op, APPLY, 1).values, first.length * sizeof *first.values));
    }
    CHECK(operator_fused_info(op)->compact_bytes > 0);
    CHECK_OK(CeedOperatorDestroy(&op));
  }
}

TEST_ONCE(tensor_assembly_matches_plain_loops) {
  const Ceeds ceeds = ceeds_create();
  for (CeedInt dim = 1; dim <= 3; dim++) {
    for (unsigned modes = 1; modes <= BOTH; modes++) {
      for (Work work = DIAGONAL; work <= MATRIX; work++) {
        sets_check(&ceeds, (Problem){dim, 3, 1 + modes, CEED_GAUSS, 2, 11, modes, .is_blocked = dim == 2}, work);
      }
    }
  }
}

TEST_ONCE(oriented_tensor_bases_match_plain_loops) {
  const Ceeds ceeds = ceeds_create();
  for (Work work = APPLY; work <= MATRIX; work++) {
    sets_check(&ceeds, (Problem){3, 3, 5, CEED_GAUSS, 2, 9, BOTH, TRIDIAGONAL, .is_blocked = false}, work);
    sets_check(&ceeds, (Problem){2, 4, 4, CEED_GAUSS_LOBATTO, 3, 9, BOTH, SIGNED, .is_blocked = true}, work);
  }
}

// From the second run on, the batches prefetch such vectors and clear them line by line. Lines that no element reaches are cleared too.
TEST_ONCE(long_vectors_repeat_their_result_with_and_without_threads) {
  Ceed ref = test_ceed("/cpu/self/ref");
  for (int kind = 0; kind < 4; kind++) {
    const Problem problem = {2, 3, 3, CEED_GAUSS, 3, 5001, CEED_EVAL_INTERP, .is_blocked = kind == 3, .band = kind % 2 * 200, .grain = 24};
    for (Work work = APPLY; work <= POINT_BLOCKS; work++) {
      test_note("kind %d, work %d", kind, work);
      CeedOperator op    = problem_create(test_ceed(kind == 1 || kind == 2 ? "/cpu/self:threads=3" : "/cpu/self"), problem);
      const Result first = operator_result(op, work, 1);
      results_check_near(first, problem_result(ref, problem, work));
      for (int run = 0; run < 2; run++)
        CHECK(!memcmp(first.values, operator_result(op, work, 1).values, first.length * sizeof *first.values));
      CHECK_OK(CeedOperatorDestroy(&op));
    }
  }
}

TEST_ONCE(the_environment_caps_the_instruction_set) {
  const Ceeds ceeds = ceeds_create();
  for (int set = 0; set < NUM_SETS; set++) {
    CeedOperator op     = problem_create(ceeds.capped[set], (Problem){2, 2, 3, .num_comp = 1, 4, CEED_EVAL_INTERP});
    const char  *kernel = operator_fused_info(op)->kernel;
    int          level  = 0;
    while (level <= set && strcmp(kernel, sets[level]) != 0) level++;
    CHECK(level <= set);
    CHECK_OK(CeedOperatorDestroy(&op));
  }
}

TEST_ONCE(an_unknown_instruction_set_is_refused) {
  Ceed ceed = NULL;
  setenv("SUMFACT_CPU_ISA", "mmx", 1);
  setenv("CEED_ERROR_HANDLER", "return", 1);
  const int error = CeedInit("/cpu/self", &ceed);
  unsetenv("SUMFACT_CPU_ISA");
  test_output();
  CHECK(error == CEED_ERROR_MINOR && !ceed);
}

static int MixInSevens(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  return Q % 7 ? 1 : Mix(ctx, Q, in, out);
}

TEST_ONCE(the_vector_length_is_kept) {
  const Problem problem = {3, 2, 3, .num_comp = 1, 5, BOTH, .function = MixInSevens, "", .vector_length = 7};
  results_check_near(problem_result(test_ceed("/cpu/self"), problem, APPLY), problem_result(test_ceed("/cpu/self/ref"), problem, APPLY));
}

// Stops unless its input is a whole number from 1 to 3, as a function that indexes a table with it needs.
static int Lookup(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) {
    if (in[0][i] != 1 && in[0][i] != 2 && in[0][i] != 3) return 1;
    out[0][i] = in[0][i];
  }
  return 0;
}

TEST_ONCE(spare_lanes_hold_a_real_element_and_ones_stay_exact) {
  Ceed                ceed      = test_ceed("/cpu/self");
  const CeedScalar    ones[5]   = {1, 1, 1, 1, 1};
  CeedScalar          labels[3] = {1, 2, 3}, sums[3];
  CeedBasis           basis;
  CeedElemRestriction restriction;
  CeedQFunction       qf;
  CeedOperator        op;
  CeedVector          in, out;
  CHECK_OK(CeedBasisCreateTensorH1(ceed, 3, 1, 1, 5, ones, ones, ones, ones, &basis));
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, 3, 1, 1, 3, CEED_STRIDES_BACKEND, &restriction));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, Lookup, "", &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "u", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "v", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedVectorCreate(ceed, 3, &in));
  CHECK_OK(CeedVectorSetArray(in, CEED_MEM_HOST, CEED_USE_POINTER, labels));
  CHECK_OK(CeedVectorCreate(ceed, 3, &out));
  CHECK_OK(CeedVectorSetArray(out, CEED_MEM_HOST, CEED_USE_POINTER, sums));
  CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
  operator_fused_info(op);
  for (int e = 0; e < 3; e++) CHECK(sums[e] == 125 * labels[e]);
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedBasisDestroy(&basis));
}

// Linear in its first field, and singular where the stored data is zero.
static int Divide(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < ((const Mixing *)ctx)->sizes[0] * Q; i++) out[0][i] = in[0][i] / in[1][i % Q];
  return 0;
}

TEST_ONCE(spare_lanes_raise_no_floating_point_exception) {
  const Ceeds   ceeds      = ceeds_create();
  const Problem problems[] = {
      {3, 5, 6, CEED_GAUSS, 3, 1, CEED_EVAL_GRAD, .function = Divide, ""},
      {2, 3, 3, CEED_GAUSS, 1, 17, CEED_EVAL_INTERP, SIGNED, .function = Divide, ""},
      {0, 7, 5, CEED_GAUSS, 1, 3, CEED_EVAL_CURL, TRIDIAGONAL, .function = Divide, ""},
  };
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
    for (Work work = APPLY; work <= (i ? MATRIX : DIAGONAL); work++) {
      for (int set = 0; set < NUM_SETS; set++) {
        test_note("%s, problem %zu, work %d", sets[set], i, work);
        CeedOperator op = problem_create(ceeds.capped[set], problems[i]);
        feclearexcept(FE_ALL_EXCEPT);
        const Result result = operator_result(op, work, 1);
        CHECK(!fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
        results_check_near(result, problem_result(ceeds.ref, problems[i], work));
        CHECK_OK(CeedOperatorDestroy(&op));
      }
    }
  }
}
