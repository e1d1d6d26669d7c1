! Vectors from and to Fortran arrays.

subroutine vector_make(ceed, n, values, vec)
#include "tests/fortran/common.inc"
  integer ceed, n, vec, err
  real(rk) values(n)

  OK(call ceedvectorcreate(ceed, n, vec, err))
  OK(call ceedvectorsetarray(vec, host, ceed_copy_values, values, start, err))
end

! Checks a vector's values, and destroys it.
subroutine vector_finish(vec, n, expected)
#include "tests/fortran/common.inc"
  integer vec, n, err
  integer*8 offset
  real(rk) expected(n), anchor(2), values(n)

  OK(call ceedvectorgetarrayread(vec, host, anchor, offset, err))
  call copy(n, anchor(offset + 1), values)
  OK(call ceedvectorrestorearrayread(vec, anchor, offset, err))
  CHECK(offset == 0)
  NEAR(values, expected)
  OK(call ceedvectordestroy(vec, err))
end

subroutine copy(n, from, to)
#include "tests/fortran/common.inc"
  integer n
  real(rk) from(n), to(n)

  to = from
end
