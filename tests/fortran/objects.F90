! Handles, vectors, restrictions and bases.

subroutine properties(ceed, is_deterministic, mem_type)
#include "tests/fortran/common.inc"
  integer ceed, is_deterministic, mem_type, err

  OK(call ceedisdeterministic(ceed, is_deterministic, err))
  OK(call ceedgetpreferredmemtype(ceed, mem_type, err))
end

subroutine handles(ceed)
#include "tests/fortran/common.inc"
  integer ceed, vec, stale, request, err
  integer*8 offset
  real(rk) anchor(2)

  OK(call ceedvectorcreate(ceed, 2, vec, err))
  stale = vec
  OK(call ceedvectordestroy(vec, err))
  CHECK(vec == ceed_null)
  OK(call ceedvectordestroy(vec, err))
  OK(call ceedvectordestroy(ceed_null, err))
  REFUSED(call ceedvectorsetvalue(vec, 1._rk, err), error_minor)

  OK(call ceedvectorcreate(ceed, 2, vec, err))
  REFUSED(call ceedvectorsetvalue(stale, 1._rk, err), error_minor)
  REFUSED(call ceedvectordestroy(stale, err), error_minor)
  REFUSED(call ceedvectorsetvalue(0, 1._rk, err), error_minor)
  REFUSED(call ceedvectorsetvalue(ceed, 1._rk, err), error_minor)
  REFUSED(call ceedvectorsetvalue(ceed_basis_none, 1._rk, err), error_minor)
  REFUSED(call ceedbasisdestroy(vec, err), error_minor)
  request = vec
  REFUSED(call ceedrequestwait(request, err), error_minor)

  ! A refused call leaves the handle as it was.
  stale = vec
  call ceedvectorcreate(ceed, -1, vec, err)
  CHECK(err /= 0 .and. vec == stale)
  OK(call ceedvectorgetarraywrite(vec, host, anchor, offset, err))
  REFUSED(call ceedvectordestroy(vec, err), error_access)
  OK(call ceedvectorrestorearray(vec, anchor, offset, err))
  OK(call ceedvectordestroy(vec, err))
end

subroutine vectors(ceed)
#include "tests/fortran/common.inc"
  integer ceed, vec, err
  integer*8 offset
  real(rk) own(4), anchor(2), norm

  own = [9, 3, -4, 9]
  OK(call ceedvectorcreate(ceed, 2, vec, err))
  OK(call ceedvectorsetarray(vec, host, ceed_use_pointer, own, start + 1, err))
  OK(call ceedvectornorm(vec, ceed_norm_2, norm, err))
  NEAR(norm, 5)
  OK(call ceedvectorsetvalue(vec, 4._rk, err))
  OK(call ceedvectorsyncarray(vec, host, err))
  NEAR(own, ([9, 4, 4, 9]))
  OK(call ceedvectorreciprocal(vec, err))
  OK(call ceedvectortakearray(vec, host, own, offset, err))
  CHECK(offset == 1)
  NEAR(own, ([9., .25, .25, 9.]))

  OK(call ceedvectorgetarraywrite(vec, host, anchor, offset, err))
  call copy(2, own, anchor(offset + 1))
  OK(call ceedvectorrestorearray(vec, anchor, offset, err))
  CHECK(offset == 0)
  OK(call ceedvectorgetarray(vec, host, anchor, offset, err))
  call copy(1, [7._rk], anchor(offset + 2))
  OK(call ceedvectorrestorearray(vec, anchor, offset, err))
  call vector_finish(vec, 2, [real(rk) :: 9, 7])
end

! Checks what a restriction of two elements with two nodes gathers from (1, 2, 3, 4), and destroys it.
subroutine restriction_finish(ceed, rstr, expected)
#include "tests/fortran/common.inc"
  integer ceed, rstr, expected(4), u, ru, request, err

  call vector_make(ceed, 4, [real(rk) :: 1, 2, 3, 4], u)
  OK(call ceedvectorcreate(ceed, 4, ru, err))
  request = 12345
  OK(call ceedelemrestrictionapply(rstr, ceed_notranspose, u, ru, request, err))
  CHECK(request >= 0)
  OK(call ceedrequestwait(request, err))
  call vector_finish(ru, 4, real(expected, rk))
  OK(call ceedvectordestroy(u, err))
  OK(call ceedelemrestrictiondestroy(rstr, err))
end

subroutine restrictions(ceed)
#include "tests/fortran/common.inc"
  integer ceed, rstr, u, v, layout(3), err
  integer, parameter :: offsets(4) = [0, 1, 1, 3], copied = ceed_copy_values
  integer*1, parameter :: mixes(12) = [integer(1) :: 0, 1, 1, 0, -1, 0, 0, 2, 0, 1, 0, 0]
  logical*1, parameter :: flips(4) = [.false., .true., .true., .false.]

  OK(call ceedelemrestrictioncreate(ceed, 2, 2, 1, 1, 4, host, copied, offsets, rstr, err))
  OK(call ceedelemrestrictiongetelayout(rstr, layout, err))
  CHECK(layout(1) == 1 .and. layout(3) == 2)
  OK(call ceedvectorcreate(ceed, 4, v, err))
  OK(call ceedelemrestrictiongetmultiplicity(rstr, v, err))
  call vector_finish(v, 4, [real(rk) :: 1, 2, 0, 1])
  call vector_make(ceed, 4, [real(rk) :: 1, 2, 3, 4], u)
  OK(call ceedvectorcreate(ceed, 2, v, err))
  OK(call ceedelemrestrictionapplyblock(rstr, 1, ceed_notranspose, u, v, ceed_request_ordered, err))
  call vector_finish(v, 2, [real(rk) :: 2, 4])
  OK(call ceedvectordestroy(u, err))
  call restriction_finish(ceed, rstr, [1, 2, 2, 4])

  OK(call ceedelemrestrictioncreateoriented(ceed, 2, 2, 1, 1, 4, host, copied, offsets, flips, rstr, err))
  call restriction_finish(ceed, rstr, [1, -2, -2, 4])
  OK(call ceedelemrestrictioncreatecurloriented(ceed, 2, 2, 1, 1, 4, host, copied, offsets, mixes, rstr, err))
  call restriction_finish(ceed, rstr, [3, -2, 4, 2])
  OK(call ceedelemrestrictioncreatestrided(ceed, 2, 2, 1, 4, [2, 4, 1], rstr, err))
  call restriction_finish(ceed, rstr, [1, 3, 2, 4])

  OK(call ceedelemrestrictioncreateblocked(ceed, 2, 2, 2, 1, 1, 4, host, copied, [0, 1, 2, 0], rstr, err))
  call restriction_finish(ceed, rstr, [1, 3, 2, 1])
  OK(call ceedelemrestrictioncreateblockedoriented(ceed, 2, 2, 2, 1, 1, 4, host, copied, [0, 1, 2, 0], flips, rstr, err))
  call restriction_finish(ceed, rstr, [1, -3, -2, 1])
  OK(call ceedelemrestrictioncreateblockedcurloriented(ceed, 2, 2, 2, 1, 1, 4, host, copied, offsets, mixes, rstr, err))
  call restriction_finish(ceed, rstr, [3, 4, -2, 2])
  OK(call ceedelemrestrictioncreateblockedstrided(ceed, 2, 2, 2, 1, 4, [ceed_strides_backend], rstr, err))
  call restriction_finish(ceed, rstr, [1, 3, 2, 4])
  REFUSED(call ceedelemrestrictioncreate(ceed, 2, 2, 1, 1, 3, host, copied, offsets, rstr, err), error_dimension)
end

! Checks a basis's derivative of the nodal values (1, 4) at its one point, and destroys it.
subroutine basis_finish(ceed, basis, eval_mode, expected)
#include "tests/fortran/common.inc"
  integer ceed, basis, eval_mode, expected, u, v, err

  call vector_make(ceed, 2, [real(rk) :: 1, 4], u)
  OK(call ceedvectorcreate(ceed, 1, v, err))
  OK(call ceedbasisapply(basis, 1, ceed_notranspose, eval_mode, u, v, err))
  call vector_finish(v, 1, [real(rk) :: expected])
  OK(call ceedvectorcreate(ceed, 1, v, err))
  OK(call ceedbasisapply(basis, 1, ceed_notranspose, ceed_eval_weight, ceed_vector_none, v, err))
  call vector_finish(v, 1, [2._rk])
  OK(call ceedvectordestroy(u, err))
  OK(call ceedbasisdestroy(basis, err))
end

subroutine bases(ceed)
#include "tests/fortran/common.inc"
  integer ceed, basis, count, err
  integer*8 offset
  real(rk), parameter :: interp(4) = .5, slopes(2) = [-1, 1], point(2) = 0, weight(1) = 2, root = sqrt(1 / 3._rk)
  real(rk) anchor(2), table(4), points(3), weights(3)

  OK(call ceedbasiscreatetensorh1(ceed, 1, 1, 2, 1, interp, slopes, point, weight, basis, err))
  call basis_finish(ceed, basis, ceed_eval_grad, 3)
  OK(call ceedbasiscreateh1(ceed, ceed_line, 1, 2, 1, interp, slopes, point, weight, basis, err))
  call basis_finish(ceed, basis, ceed_eval_grad, 3)
  OK(call ceedbasiscreatehdiv(ceed, ceed_triangle, 1, 2, 1, interp, slopes, point, weight, basis, err))
  call basis_finish(ceed, basis, ceed_eval_div, 3)
  OK(call ceedbasiscreatehcurl(ceed, ceed_triangle, 1, 2, 1, interp, slopes, point, weight, basis, err))
  call basis_finish(ceed, basis, ceed_eval_curl, 3)

  OK(call ceedbasiscreatetensorh1lagrange(ceed, 2, 1, 2, 3, ceed_gauss, basis, err))
  OK(call ceedbasisgetnumnodes(basis, count, err))
  CHECK(count == 4)
  OK(call ceedbasisgetnumquadraturepoints(basis, count, err))
  CHECK(count == 9)
  OK(call ceedbasisdestroy(basis, err))

  OK(call ceedbasiscreatetensorh1lagrange(ceed, 1, 1, 2, 2, ceed_gauss, basis, err))
  OK(call ceedbasisgetqref(basis, anchor, offset, err))
  call copy(2, anchor(offset + 1), table)
  NEAR(table(1:2), root * slopes)
  OK(call ceedbasisgetinterp1d(basis, anchor, offset, err))
  call copy(4, anchor(offset + 1), table)
  NEAR(table, ([1 + root, 1 - root, 1 - root, 1 + root] / 2))
  OK(call ceedbasisgetgrad1d(basis, anchor, offset, err))
  call copy(4, anchor(offset + 1), table)
  NEAR(table, ([slopes, slopes] / 2))
  OK(call ceedbasisgetcollocatedgrad(basis, table, err))
  NEAR(table, ([slopes, slopes] / (2 * root)))
  OK(call ceedbasisdestroy(basis, err))

  OK(call ceedgaussquadrature(3, points, weights, err))
  NEAR(weights, ([5, 8, 5] / 9._rk))
  OK(call ceedlobattoquadrature(3, points, weights, err))
  NEAR(points, ([-1, 0, 1]))
end

! Prints one object of each kind, each indented by a tab.
subroutine views(ceed)
#include "tests/fortran/common.inc"
  integer ceed, vec, rstr, basis, ctx, qf, op, err

  call vector_make(ceed, 1, [.5_rk], vec)
  OK(call ceedelemrestrictioncreatestrided(ceed, 1, 1, 1, 1, [ceed_strides_backend], rstr, err))
  OK(call ceedbasiscreatetensorh1lagrange(ceed, 1, 1, 2, 2, ceed_gauss, basis, err))
  OK(call ceedqfunctioncontextcreate(ceed, ctx, err))
  OK(call ceedqfunctioncreateidentity(ceed, 1, ceed_eval_none, ceed_eval_none, qf, err))
  OK(call ceedoperatorcreatecomposite(ceed, op, err))
  OK(call ceedoperatorsetname(op, ' two words  ', err))

  OK(call ceedsetnumviewtabs(ceed, 1, err))
  OK(call ceedview(ceed, err))
  OK(call ceedvectorsetnumviewtabs(vec, 1, err))
  OK(call ceedvectorview(vec, err))
  OK(call ceedelemrestrictionsetnumviewtabs(rstr, 1, err))
  OK(call ceedelemrestrictionview(rstr, err))
  OK(call ceedbasissetnumviewtabs(basis, 1, err))
  OK(call ceedbasisview(basis, err))
  OK(call ceedqfunctioncontextsetnumviewtabs(ctx, 1, err))
  OK(call ceedqfunctioncontextview(ctx, err))
  OK(call ceedqfunctionsetnumviewtabs(qf, 1, err))
  OK(call ceedqfunctionview(qf, err))
  OK(call ceedoperatorsetnumviewtabs(op, 1, err))
  OK(call ceedoperatorview(op, err))

  OK(call ceedvectordestroy(vec, err))
  OK(call ceedelemrestrictiondestroy(rstr, err))
  OK(call ceedbasisdestroy(basis, err))
  OK(call ceedqfunctioncontextdestroy(ctx, err))
  OK(call ceedqfunctiondestroy(qf, err))
  OK(call ceedoperatordestroy(op, err))
end
