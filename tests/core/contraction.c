// Each backend's contraction and Chebyshev polynomials, against their definitions.
#include "interface/core/ceed.h"
#include "tests/harness/harness.h"

enum { MAX_FACTOR = 2048 };

// The output is dense in a random order of the axes. The factors' strides are 0, 1 or 2, or repeat the output's so that loops can merge.
static CeedSize contraction_randomise(Contraction *c) {
  const bool is_mergeable = test_random_int(0, 1);
  CeedSize   size         = 1;

  c->num_axes = test_random_int(0, 4);
  c->sum      = (Axis){.count = test_random_int(1, 4), .a = test_random_int(0, 3), .b = test_random_int(0, 3)};
  c->add      = test_random_int(0, 1);
  for (int i = 0; i < c->num_axes; i++) {
    const int  place = test_random_int(0, i);
    const Axis axis  = {.count = test_random_int(1, i == 1 ? 70 : 3),
                        .a     = test_random_int(0, 2) * !is_mergeable,
                        .b     = is_mergeable ? size : test_random_int(0, 2),
                        .out   = size};

    c->axes[i]     = c->axes[place];
    c->axes[place] = axis;
    size *= axis.count;
  }
  return size;
}

static CeedScalar contraction_entry(const Contraction *c, CeedSize entry) {
  CeedSize   a = 0, b = 0;
  CeedScalar sum = 0;

  for (const Axis *axis = c->axes; axis < c->axes + c->num_axes; axis++) {
    a += entry / axis->out % axis->count * axis->a;
    b += entry / axis->out % axis->count * axis->b;
  }
  for (CeedSize s = 0; s < c->sum.count; s++) sum += (c->a ? c->a[a + s * c->sum.a] : 1) * c->b[b + s * c->sum.b];
  return sum;
}

// A copy in the backend's memory.
static CeedScalar *copy_upload(Ceed ceed, const CeedScalar *values, CeedSize count) {
  CeedScalar *array = NULL;

  CHECK_OK(array_upload(ceed, values, count, sizeof *array, &array));
  return array;
}

// Also releases the array.
static void copy_download(Ceed ceed, CeedScalar *array, CeedSize count, CeedScalar *values) {
  CHECK_OK(array_read(ceed, array, count, values));
  array_release(ceed, &array);
}

TEST(random_contractions_of_whole_numbers_are_exact) {
  CeedScalar *a = test_allocate(MAX_FACTOR, sizeof *a), *b = test_allocate(MAX_FACTOR, sizeof *b),
             *out = test_allocate(MAX_FACTOR, sizeof *out);

  for (int i = 0; i < MAX_FACTOR; i++) a[i] = test_random_int(-9, 9), b[i] = test_random_int(-9, 9);
  CeedScalar *a_copy = copy_upload(ceed, a, MAX_FACTOR), *b_copy = copy_upload(ceed, b, MAX_FACTOR);

  for (int trial = 0; trial < 500; trial++) {
    Contraction    c    = {.a = trial % 4 ? a : NULL, .b = b};
    const CeedSize size = contraction_randomise(&c);
    Contraction    copy = c;

    test_note("trial %d", trial);
    for (CeedSize i = 0; i <= size; i++) out[i] = 1000;
    copy.a   = c.a ? a_copy : NULL;
    copy.b   = b_copy;
    copy.out = copy_upload(ceed, out, size + 1);
    CHECK_OK(ceed->backend->contract(ceed, &copy));
    copy_download(ceed, copy.out, size + 1, out);
    for (CeedSize i = 0; i < size; i++) CHECK(out[i] == contraction_entry(&c, i) + (c.add ? 1000 : 0));
    CHECK(out[size] == 1000);
  }
  memory_release(ceed, ceed->backend->mem_type, a_copy);
  memory_release(ceed, ceed->backend->mem_type, b_copy);
}

TEST(chebyshev_polynomials_are_cosines) {
  enum { ORDER = 7, COUNT = 2, SIZE = ORDER * COUNT };
  const double angles[COUNT]         = {0.4, 2.5};
  CeedScalar   all[COUNT + 2 * SIZE] = {cos(angles[0]), cos(angles[1])}, *values = all + COUNT, *slopes = values + SIZE;
  CeedScalar  *copy = copy_upload(ceed, all, COUNT + 2 * SIZE);

  CHECK_OK(ceed->backend->chebyshev(ceed, COUNT, ORDER, copy, copy + COUNT, copy + COUNT + SIZE));
  copy_download(ceed, copy, COUNT + 2 * SIZE, all);
  for (int k = 0; k < ORDER; k++) {
    for (int i = 0; i < COUNT; i++) {
      CHECK_NEAR(values[k * COUNT + i], cos(k * angles[i]), TEST_TOLERANCE);
      CHECK_NEAR(slopes[k * COUNT + i], k * sin(k * angles[i]) / sin(angles[i]), TEST_TOLERANCE);
    }
  }
}
