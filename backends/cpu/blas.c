// Finds the matrix products in a contraction, and hands them to OpenBLAS in tiles.
#include "backends/cpu/blas.h"

#ifdef SUMFACT_HAVE_OPENBLAS
#include <cblas.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef SUMFACT_SINGLE_PRECISION
#define GEMM_NAME "cblas_sgemm"
typedef __typeof__(cblas_sgemm) Gemm;
#else
#define GEMM_NAME "cblas_dgemm"
typedef __typeof__(cblas_dgemm) Gemm;
#endif

// OpenBLAS keeps a product of at most TILE^3 multiplications on the caller's thread. Below the two minima, plain loops are as fast.
enum { TILE = 64, MIN_SIDE = 4, MIN_VOLUME = 512 };

// out[row][column] = left[row][s] right[s][column], with the columns of `out` consecutive. In the axes, `a` is left and `b` is right.
typedef struct {
  Gemm *gemm;
  Axis  rows, columns, sum, others[CONTRACTION_MAX_AXES];
  int   num_others;
  bool  add;
} Products;

void *blas_open(void) {
  const char *threads = getenv("OPENBLAS_NUM_THREADS");
  return dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE | (threads && !strcmp(threads, "1") ? 0 : RTLD_NOLOAD));
}

void blas_close(void *blas) {
  if (blas) dlclose(blas);
}

static int tile_size(CeedSize left) { return left < TILE ? (int)left : TILE; }

static void matrices_multiply(const Products *products, const CeedScalar *left, const CeedScalar *right, CeedScalar *out) {
  const Axis rows = products->rows, columns = products->columns, sum = products->sum;
  for (CeedSize i = 0; i < rows.count; i += TILE) {
    for (CeedSize j = 0; j < columns.count; j += TILE) {
      for (CeedSize s = 0; s < sum.count; s += TILE) {
        products->gemm(CblasRowMajor, sum.a == 1 ? CblasNoTrans : CblasTrans, columns.b == 1 ? CblasNoTrans : CblasTrans,
                       tile_size(rows.count - i), tile_size(columns.count - j), tile_size(sum.count - s), 1, left + i * rows.a + s * sum.a,
                       (int)(sum.a == 1 ? rows.a : sum.a), right + s * sum.b + j * columns.b, (int)(columns.b == 1 ? sum.b : columns.b),
                       products->add || s > 0, out + i * rows.out + j, (int)rows.out);
      }
    }
  }
}

static void products_run(const Products *products, int level, const CeedScalar *left, const CeedScalar *right, CeedScalar *out) {
  if (level == products->num_others) {
    matrices_multiply(products, left, right, out);
    return;
  }
  const Axis axis = products->others[level];
  for (CeedSize i = 0; i < axis.count; i++) products_run(products, level + 1, left + i * axis.a, right + i * axis.b, out + i * axis.out);
}

// Whether BLAS can address a matrix with these two axes, when the first is the consecutive one.
static bool layout_fits(CeedSize stride, CeedSize count, CeedSize other_stride) {
  return stride == 1 && other_stride >= count && other_stride <= INT32_MAX;
}

static Axis axis_swap(Axis axis, bool swaps) { return swaps ? (Axis){axis.count, axis.b, axis.a, axis.out} : axis; }

static bool rows_fit(const Products *products, Axis rows) {
  const Axis sum = products->sum;
  return rows.b == 0 && layout_fits(1, products->columns.count, rows.out) &&
         (sum.a == 1 ? layout_fits(sum.a, sum.count, rows.a) : layout_fits(rows.a, rows.count, sum.a));
}

bool blas_contract(void *blas, const Contraction *contraction) {
  int column_axis = -1, row_axis = -1;
  for (int i = 0; i < contraction->num_axes; i++)
    column_axis = contraction->axes[i].out == 1 && contraction->axes[i].count > 1 ? i : column_axis;
  if (!blas || !contraction->a || column_axis < 0) return false;

  const bool swaps    = contraction->axes[column_axis].a != 0;
  Products   products = {
        .columns = axis_swap(contraction->axes[column_axis], swaps), .sum = axis_swap(contraction->sum, swaps), .add = contraction->add};
  const Axis columns = products.columns, sum = products.sum;
  if (columns.a || !(columns.b == 1 ? layout_fits(1, columns.count, sum.b) : layout_fits(sum.b, sum.count, columns.b))) return false;
  for (int i = 0; i < contraction->num_axes; i++) {
    const Axis axis = axis_swap(contraction->axes[i], swaps);
    if (i != column_axis && axis.count > products.rows.count && rows_fit(&products, axis)) products.rows = axis, row_axis = i;
  }
  if (products.rows.count < MIN_SIDE || columns.count < MIN_SIDE || products.rows.count * columns.count * sum.count < MIN_VOLUME)
    return false;
  for (int i = 0; i < contraction->num_axes; i++) {
    if (i != column_axis && i != row_axis) products.others[products.num_others++] = axis_swap(contraction->axes[i], swaps);
  }
  products.gemm = (Gemm *)dlsym(blas, GEMM_NAME);
  if (products.gemm)
    products_run(&products, 0, swaps ? contraction->b : contraction->a, swaps ? contraction->a : contraction->b, contraction->out);
  return products.gemm;
}
#else
void *blas_open(void) { return NULL; }

void blas_close(void *blas) { (void)blas; }

bool blas_contract(void *blas, const Contraction *contraction) {
  (void)blas, (void)contraction;
  return false;
}
#endif
