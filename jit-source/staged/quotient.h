// Division of counts.
#pragma once

// GPUs divide 32-bit numbers several times faster.
SF_INLINE CeedSize sf_quotient(CeedSize n, CeedSize divisor) {
  return (n | divisor) >> 32 ? n / divisor : (CeedSize)((unsigned)n / (unsigned)divisor);
}
