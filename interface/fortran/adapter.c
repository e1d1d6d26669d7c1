// C functions that call Fortran QFunctions.
//
// Every route calls a QFunction through a plain pointer, with the client's own context, so nothing can tell a shared adapter which
// subroutine is meant. Instead there is a fixed set of adapters, each of which is given to one subroutine for good.
#include "interface/fortran/adapter.h"

// The adapters are numbered by octal constants, from 0000 to 0777.
// clang-format off
#define EACH_OF_8(X, high)  X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_OF_64(X, high) EACH_OF_8(X, high##0) EACH_OF_8(X, high##1) EACH_OF_8(X, high##2) EACH_OF_8(X, high##3) \
                            EACH_OF_8(X, high##4) EACH_OF_8(X, high##5) EACH_OF_8(X, high##6) EACH_OF_8(X, high##7)
#define EACH_ADAPTER(X)     EACH_OF_64(X, 00) EACH_OF_64(X, 01) EACH_OF_64(X, 02) EACH_OF_64(X, 03) \
                            EACH_OF_64(X, 04) EACH_OF_64(X, 05) EACH_OF_64(X, 06) EACH_OF_64(X, 07)
// clang-format on

enum { NUM_ADAPTERS = 8 * 8 * 8 };

// An entry is written once, under the mutex, before its adapter is given out.
static FortranQFunction *subroutines[NUM_ADAPTERS];
static pthread_mutex_t   mutex = PTHREAD_MUTEX_INITIALIZER;

#define INPUT(i)  in[i]
#define OUTPUT(i) out[i]

// Not inlined, so that each adapter is a single jump.
__attribute__((noinline)) static int subroutine_call(void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out,
                                                     int number) {
  int status = 0;

  subroutines[number](context, &count, EACH_FIELD(INPUT), EACH_FIELD(OUTPUT), &status);
  return status;
}

#define DEFINE_ADAPTER(number)                                                                                           \
  static int adapter_##number(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) { \
    return subroutine_call(context, count, in, out, number);                                                             \
  }
EACH_ADAPTER(DEFINE_ADAPTER)

#define NAME_ADAPTER(number) adapter_##number,
static const CeedQFunctionUser adapters[NUM_ADAPTERS] = {EACH_ADAPTER(NAME_ADAPTER)};

int adapter_get(Ceed ceed, FortranQFunction *subroutine, CeedQFunctionUser *function) {
  int number = 0;

  pthread_mutex_lock(&mutex);
  while (number < NUM_ADAPTERS && subroutines[number] && subroutines[number] != subroutine) number++;
  if (number < NUM_ADAPTERS && !subroutines[number]) subroutines[number] = subroutine;
  pthread_mutex_unlock(&mutex);
  CeedCheck(number < NUM_ADAPTERS, ceed, CEED_ERROR_UNSUPPORTED, "A program may use %d different Fortran subroutines as QFunctions",
            NUM_ADAPTERS);
  *function = adapters[number];
  return CEED_ERROR_SUCCESS;
}
