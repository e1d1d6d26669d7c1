// The marks on idioms: where they go, and where they must not.
#include "backends/jit/idioms.h"

#include "tests/harness/harness.h"

// With `expected` NULL, the source must come back unchanged.
static void check_marks(const char *source, const char *expected) {
  Text marked = {0};
  idioms_mark(source, &marked);
  char *copy = memcpy(test_allocate(marked.length + 1, 1), marked.data, marked.length);
  text_release(&marked);
  if (strcmp(copy, expected ? expected : source) != 0) FAIL("got %s", copy);
}

TEST_ONCE(constants_are_marked_and_functions_are_not) {
  check_marks("extern \"C\" {\nstatic const double t[sizeof(int)] = {1};\n}",
              "extern \"C\" {\nSF_TABLE static const double t[sizeof(int)] = {1};\n}");
  check_marks("const char *const t[2 * 1] = {0};", "SF_TABLE const char *SF_TABLE const t[2 * 1] = {0};");
  check_marks("int f(int a[static 3]) { static const int t = 1; }", "int f(int a[SF_ARRAY_STATIC 3]) { SF_LOCAL_STATIC const int t = 1; }");
  check_marks("static const double *f(void) { const int a = 1; static int calls = 0; } // const int b = 2;\n#define C const int c = 3;",
              NULL);
  check_marks("#if A\nint f(int a) {\n#else\nint f() {\n#endif\n}\nconst int b = 1;",
              "#if A\nint f(int a) {\n#else\nint f() {\n#endif\n}\nSF_TABLE const int b = 1;");
}

TEST_ONCE(a_struct_gets_a_type_name_only_if_it_is_used_as_in_cpp) {
  check_marks("struct S { int a; }; S *s;", "SF_STRUCT_NAME(S) struct S { int a; }; S *s;");
  check_marks("typedef struct S *S; struct S { int a; }; S s;", NULL);
}

TEST_ONCE(a_compound_literal_is_told_from_a_block) {
  check_marks("T f() { return(T){1}; }", "T f() { return SF_LITERAL(T){1}; }");
  check_marks("T &operator=(T t) { if (a) {} x = (T)y; return [=](T u) {}; } bool operator==(T t) {}", NULL);
}

TEST_ONCE(only_a_void_pointer_is_converted) {
  check_marks("int f(void *c) { S *s = c; }", "int f(void *c) { S *s = SF_FROM_VOID(c); }");
  check_marks("int f(void *c) { auto *s = c; bool b = c; { int c; n = c; } } int g(int c) { n = c; }", NULL);
}

TEST_ONCE(an_extent_is_replaced_only_while_it_is_the_number_of_points) {
  check_marks("CEED_QFUNCTION(f)(void *c, int Q, T in) { u = in + 2 * Q; T(*v)[Q]; }",
              "CEED_QFUNCTION(f)(void *c, int Q, T in) { u = in + 2 * Q; T(*v)[CEED_Q_VLA]; }");
  check_marks("CEED_QFUNCTION(f)(void *c, int Q, T in) { { int Q = 3; a[Q]; } }", NULL);
  check_marks("CEED_QFUNCTION(f)(void *c, int Q, T in) { Q *= 2; a[Q]; }", NULL);
  check_marks("CEED_QFUNCTION(f)(void *c, int Q, T in) { while (Q--) a[Q]; }", NULL);
  check_marks("int helper(void *c, int Q, T in) { a[Q]; }", NULL);
}
