// A context with a member of every C type that a device can read, each after one that leaves it unaligned.
#include <ceed/types.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum { SHADE_DARK, SHADE_LIGHT } Shade;

typedef struct {
  char                   tag;
  long long              big;
  bool                   flag;
  unsigned long long int seed;
  signed char            tiny;
  long unsigned long     reordered;
  short                  small;
  long double            unread;
  unsigned char          byte;
  size_t                 size;
  float                  ratio;
  const void            *address;
  Shade                  shade;
  long                   wide;
  wchar_t                letter;
  intmax_t               widest;
  uint_least8_t          least;
  int_fast16_t           fast;
  uint16_t               half_word;
  ssize_t                difference;
  CeedScalar             last;
} Everything;

enum { NUM_TYPE_OUTPUTS = 6 };

CEED_QFUNCTION(ReadEverything)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Everything *all = (const Everything *)ctx;
  for (CeedInt i = 0; i < Q; i++) {
    const long double local = in[0][i];
    out[0][0 * Q + i]       = (CeedScalar)(all->tag + all->big + all->flag + all->tiny + all->small + all->byte);
    out[0][1 * Q + i]       = (CeedScalar)(all->reordered + all->size + all->shade + all->wide + all->letter);
    out[0][2 * Q + i]       = (CeedScalar)(all->widest + all->least + all->fast + all->half_word + all->difference);
    // The product wraps round at 64 bits.
    out[0][3 * Q + i] = (CeedScalar)(all->seed * 6364136223846793005ULL >> 48);
    out[0][4 * Q + i] = (CeedScalar)(all->ratio * local + all->last);
    out[0][5 * Q + i] = (CeedScalar)sizeof *all;
  }
  return 0;
}
