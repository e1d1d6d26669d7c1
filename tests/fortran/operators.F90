! QFunctions, contexts and operators. The mesh is two elements of length 2, on which the reference weights integrate.

#define INPUTS u1, u2, u3, u4, u5, u6, u7, u8, u9, u10, u11, u12, u13, u14, u15, u16
#define OUTPUTS v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15, v16

subroutine scaled_mass(factors, q, INPUTS, OUTPUTS, ierr)
#include "tests/fortran/common.inc"
  integer q, ierr
  real(rk), dimension(q) :: INPUTS, OUTPUTS
  real(rk) factors(2)

  v1 = factors(1) * factors(2) * u1 * u2
  ierr = 0
end

! Uses the last of its fields, and fails for a negative value.
subroutine last_fields(ctx, q, INPUTS, OUTPUTS, ierr)
#include "tests/fortran/common.inc"
  integer q, ierr
  real(rk), dimension(q) :: INPUTS, OUTPUTS
  real(rk) ctx(*)

  v1 = u1 - u16
  if (any(u16 < 0)) ierr = 7
end

! The context's two factors are 2 and 3.
subroutine mass_qfunction(ceed, ctx, qf)
#include "tests/fortran/common.inc"
  external scaled_mass
  integer ceed, ctx, qf, err

  OK(call ceedqfunctioncontextcreate(ceed, ctx, err))
  OK(call ceedqfunctioncontextsetdata(ctx, host, ceed_copy_values, 2, [real(rk) :: 9, 2, 3], start + 1, err))
  OK(call ceedqfunctioncreateinterior(ceed, 1, scaled_mass, 'tests/fortran/twin.h:ScaledMass'//char(0)//'rest', qf, err))
  OK(call ceedqfunctionsetcontext(qf, ctx, err))
  OK(call ceedqfunctionaddinput(qf, 'u   ', 1, ceed_eval_interp, err))
  OK(call ceedqfunctionaddinput(qf, 'the weight', 1, ceed_eval_weight, err))
  OK(call ceedqfunctionaddoutput(qf, 'v', 1, ceed_eval_interp, err))
end

subroutine qfunctions(ceed)
#include "tests/fortran/common.inc"
  integer ceed, ctx, qf, u, w, v, err
  integer*8 offset
  real(rk) anchor(2)

  call mass_qfunction(ceed, ctx, qf)
  call vector_make(ceed, 2, [real(rk) :: 1, 2], u)
  call vector_make(ceed, 2, [real(rk) :: 3, 5], w)
  OK(call ceedvectorcreate(ceed, 2, v, err))
  OK(call ceedqfunctionapply(qf, 2, u, w, FOURTEEN(ceed_null), v, ceed_null, FOURTEEN(ceed_null), err))
  call vector_finish(v, 2, [real(rk) :: 18, 60])

  OK(call ceedqfunctioncontextgetdata(ctx, host, anchor, offset, err))
  call copy(1, [-1._rk], anchor(offset + 2))
  OK(call ceedqfunctioncontextrestoredata(ctx, anchor, offset, err))
  CHECK(offset == 0)
  REFUSED(call ceedqfunctioncontextsetdata(ctx, host, ceed_copy_values, -1, anchor, start, err), error_dimension)
  OK(call ceedqfunctioncontextdestroy(ctx, err))
  OK(call ceedvectorcreate(ceed, 2, v, err))
  REFUSED(call ceedqfunctionapply(qf, 2, u, ceed_null, FOURTEEN(ceed_null), v, ceed_null, FOURTEEN(ceed_null), err), error_minor)
  OK(call ceedqfunctionapply(qf, 2, u, w, FOURTEEN(0), v, 0, FOURTEEN(0), err))
  call vector_finish(v, 2, [real(rk) :: -6, -20])
  OK(call ceedqfunctiondestroy(qf, err))

  OK(call ceedqfunctioncreateinteriorbyname(ceed, 'MassApply ', qf, err))
  OK(call ceedqfunctionsetcontext(qf, ceed_null, err))
  OK(call ceedvectorcreate(ceed, 2, v, err))
  OK(call ceedqfunctionapply(qf, 2, u, w, FOURTEEN(ceed_null), v, ceed_null, FOURTEEN(ceed_null), err))
  call vector_finish(v, 2, [real(rk) :: 3, 10])
  OK(call ceedqfunctiondestroy(qf, err))
  OK(call ceedvectordestroy(u, err))
  OK(call ceedvectordestroy(w, err))
end

subroutine no_twin(ceed)
#include "tests/fortran/common.inc"
  external last_fields
  integer ceed, qf, u, last, v, i, err

  OK(call ceedqfunctioncreateinterior(ceed, 1, last_fields, '', qf, err))
  do i = 1, 16
    OK(call ceedqfunctionaddinput(qf, char(ichar('a') + i), 1, ceed_eval_none, err))
  end do
  OK(call ceedqfunctionaddoutput(qf, 'v', 1, ceed_eval_none, err))
  call vector_make(ceed, 2, [real(rk) :: 5, 7], u)
  call vector_make(ceed, 2, [real(rk) :: 1, 2], last)
  OK(call ceedvectorcreate(ceed, 2, v, err))
  OK(call ceedqfunctionapply(qf, 2, u, FOURTEEN(u), last, v, ceed_null, FOURTEEN(ceed_null), err))
  call vector_finish(v, 2, [real(rk) :: 4, 5])

  OK(call ceedvectorsetvalue(last, -1._rk, err))
  OK(call ceedvectorcreate(ceed, 2, v, err))
  REFUSED(call ceedqfunctionapply(qf, 2, u, FOURTEEN(u), last, v, ceed_null, FOURTEEN(ceed_null), err), error_backend)
  OK(call ceedqfunctiondestroy(qf, err))
  OK(call ceedvectordestroy(u, err))
  OK(call ceedvectordestroy(last, err))
  OK(call ceedvectordestroy(v, err))
end

! The space of this degree, with three points in an element.
subroutine space(ceed, degree, rstr, basis)
#include "tests/fortran/common.inc"
  integer ceed, degree, rstr, basis, offsets(6), i, e, err

  offsets(:2 * degree + 2) = [((e * degree + i, i = 0, degree), e = 0, 1)]
  OK(call ceedelemrestrictioncreate(ceed, 2, degree + 1, 1, 1, 2 * degree + 1, host, ceed_copy_values, offsets, rstr, err))
  OK(call ceedbasiscreatetensorh1lagrange(ceed, 1, 1, degree + 1, 3, ceed_gauss, basis, err))
end

! Six times the mass matrix.
subroutine mass(ceed, degree, op)
#include "tests/fortran/common.inc"
  integer ceed, degree, op, ctx, qf, rstr, basis, err

  call mass_qfunction(ceed, ctx, qf)
  call space(ceed, degree, rstr, basis)
  OK(call ceedoperatorcreate(ceed, qf, ceed_qfunction_none, ceed_null, op, err))
  OK(call ceedoperatorsetfield(op, 'u', rstr, basis, ceed_vector_active, err))
  OK(call ceedoperatorsetfield(op, 'the weight ', ceed_elemrestriction_none, basis, ceed_vector_none, err))
  OK(call ceedoperatorsetfield(op, 'v', rstr, basis, ceed_vector_active, err))
  OK(call ceedqfunctioncontextdestroy(ctx, err))
  OK(call ceedqfunctiondestroy(qf, err))
  OK(call ceedelemrestrictiondestroy(rstr, err))
  OK(call ceedbasisdestroy(basis, err))
end

! Checks what an operator makes of m values, and destroys it.
subroutine operator_finish(ceed, op, m, values, n, expected)
#include "tests/fortran/common.inc"
  integer ceed, op, m, n, u, v, err
  real(rk) values(m), expected(n)

  call vector_make(ceed, m, values, u)
  OK(call ceedvectorcreate(ceed, n, v, err))
  OK(call ceedoperatorapply(op, u, v, now, err))
  call vector_finish(v, n, expected)
  OK(call ceedvectordestroy(u, err))
  OK(call ceedoperatordestroy(op, err))
end

subroutine operators(ceed)
#include "tests/fortran/common.inc"
  integer ceed, op, twice, inverse, u, v, rstr, qf, request, err

  ! The element matrix is [4 2; 2 4].
  call mass(ceed, 1, op)
  call vector_make(ceed, 3, [real(rk) :: 1, 0, 2], u)
  call vector_make(ceed, 3, [real(rk) :: 1, 1, 1], v)
  request = ceed_null
  OK(call ceedoperatorapplyadd(op, u, v, request, err))
  CHECK(request >= 0)
  OK(call ceedrequestwait(request, err))
  call vector_finish(v, 3, [real(rk) :: 5, 7, 9])
  OK(call ceedvectordestroy(u, err))

  OK(call ceedvectorcreate(ceed, 3, v, err))
  OK(call ceedoperatorlinearassemblediagonal(op, v, now, err))
  call vector_finish(v, 3, [real(rk) :: 4, 8, 4])

  OK(call ceedoperatorcreatefdmelementinverse(op, inverse, now, err))
  call operator_finish(ceed, inverse, 3, [real(rk) :: 6, 0, 0], 3, [real(rk) :: 2, -1, 0])

  OK(call ceedoperatorcreatecomposite(ceed, twice, err))
  OK(call ceedoperatorcompositeaddsub(twice, op, err))
  OK(call ceedoperatorcompositeaddsub(twice, op, err))
  call operator_finish(ceed, twice, 3, [real(rk) :: 1, 0, 2], 3, [real(rk) :: 8, 12, 16])

  ! The assembled QFunction is read back by an operator that has no active input.
  OK(call ceedoperatorlinearassembleqfunction(op, u, rstr, now, err))
  OK(call ceedoperatordestroy(op, err))
  OK(call ceedqfunctioncreateidentity(ceed, 1, ceed_eval_none, ceed_eval_none, qf, err))
  OK(call ceedoperatorcreate(ceed, qf, ceed_null, ceed_null, op, err))
  OK(call ceedoperatorsetfield(op, 'input', rstr, ceed_basis_none, u, err))
  OK(call ceedoperatorsetfield(op, 'output', rstr, ceed_basis_none, ceed_vector_active, err))
  OK(call ceedvectorcreate(ceed, 6, v, err))
  OK(call ceedoperatorapply(op, ceed_null, v, now, err))
  call vector_finish(v, 6, 6 * [5, 8, 5, 5, 8, 5] / 9._rk)
  OK(call ceedoperatordestroy(op, err))
  OK(call ceedqfunctiondestroy(qf, err))
  OK(call ceedelemrestrictiondestroy(rstr, err))
  OK(call ceedvectordestroy(u, err))
end

subroutine multigrid(ceed)
#include "tests/fortran/common.inc"
  integer ceed, fine, ones, rstr, basis, coarse, prolong, restrict, way, err
  real(rk), parameter :: matrix(6) = [1., 0., .5, .5, 0., 1.]

  call mass(ceed, 2, fine)
  call space(ceed, 1, rstr, basis)
  call vector_make(ceed, 5, [real(rk) :: 1, 1, 1, 1, 1], ones)
  do way = 1, 3
    if (way == 1) call ceedoperatormultigridlevelcreate(fine, ones, rstr, basis, coarse, prolong, restrict, err)
    if (way == 2) call ceedoperatormultigridlevelcreatetensorh1(fine, ones, rstr, basis, matrix, coarse, prolong, restrict, err)
    if (way == 3) call ceedoperatormultigridlevelcreateh1(fine, ones, rstr, basis, matrix, coarse, prolong, restrict, err)
    CHECK(err == 0)
    call operator_finish(ceed, coarse, 3, [real(rk) :: 1, 0, 2], 3, [real(rk) :: 4, 6, 8])
    call operator_finish(ceed, prolong, 3, [real(rk) :: 2, 0, 4], 5, [real(rk) :: 2, 1, 0, 2, 4])
    call operator_finish(ceed, restrict, 5, [real(rk) :: 1, 2, 0, 0, 4], 3, [real(rk) :: 2, 1, 4])
  end do
  OK(call ceedoperatormultigridlevelcreate(fine, ceed_null, rstr, basis, coarse, ceed_null, ceed_null, err))
  OK(call ceedoperatordestroy(coarse, err))
  OK(call ceedoperatordestroy(fine, err))
  OK(call ceedvectordestroy(ones, err))
  OK(call ceedelemrestrictiondestroy(rstr, err))
  OK(call ceedbasisdestroy(basis, err))
end

! Makes and destroys many objects, for a thread that may hold no check. `failures` counts the calls and values that were wrong.
subroutine churn(resource, failures)
#include "tests/fortran/common.inc"
  character(*) resource
  external last_fields
  integer, parameter :: count = 200
  integer failures, ceed, qf, vecs(count), i, errors(5)
  real(rk) norm

  errors = 0
  call ceedinit(resource, ceed, failures)
  do i = 1, count
    call ceedvectorcreate(ceed, 1, vecs(i), errors(1))
    call ceedvectorsetvalue(vecs(i), real(vecs(i), rk), errors(2))
    call ceedqfunctioncreateinterior(ceed, 1, last_fields, '', qf, errors(3))
    call ceedqfunctiondestroy(qf, errors(4))
    if (any(errors /= 0)) failures = failures + 1
  end do
  call ceeddestroy(ceed, errors(5))
  do i = 1, count
    call ceedvectornorm(vecs(i), ceed_norm_max, norm, errors(1))
    if (nint(norm) /= vecs(i)) failures = failures + 1
    call ceedvectordestroy(vecs(i), errors(2))
    if (any(errors /= 0)) failures = failures + 1
  end do
end
