// client RESOURCE: a program from outside the tree. It squares numbers with its own QFunction, copies them with the gallery's, and prints
// the size of a scalar and the last result.
#include <ceed.h>

#include "square.h"

// The library has hidden functions of these names.
int object_create(void) { return 0; }
int text_append(void) { return 0; }

int main(int argc, char **argv) {
  CeedScalar    values[] = {1, 2, 3}, largest;
  Ceed          ceed;
  CeedVector    u, v;
  CeedQFunction square, copy;

  if (argc != 2) return 2;
  CeedInit(argv[1], &ceed);
  CeedVectorCreate(ceed, 3, &u);
  CeedVectorCreate(ceed, 3, &v);
  CeedVectorSetArray(u, CEED_MEM_HOST, CEED_COPY_VALUES, values);
  CeedQFunctionCreateInterior(ceed, 1, Square, Square_loc, &square);
  CeedQFunctionAddInput(square, "u", 1, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(square, "v", 1, CEED_EVAL_NONE);
  CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_NONE, CEED_EVAL_NONE, &copy);
  CeedQFunctionApply(square, 3, &u, &v);
  CeedQFunctionApply(copy, 3, &v, &u);
  CeedVectorNorm(u, CEED_NORM_MAX, &largest);
  printf("%zu %g\n", sizeof largest, largest);
  return CeedQFunctionDestroy(&square) || CeedQFunctionDestroy(&copy) || CeedVectorDestroy(&u) || CeedVectorDestroy(&v) ||
         CeedDestroy(&ceed);
}
