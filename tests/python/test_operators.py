import ctypes
import subprocess
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import applied, line_mass, line_restriction, quadratic_mass_matrix, vector_of
from scipy.sparse.linalg import cg

import sumfact as sf

MASS, U = quadratic_mass_matrix(), np.sin(np.arange(9))


def test_apply_overwrites_and_apply_add_adds(ceed):
    operator, u, v = line_mass(ceed), vector_of(ceed, U), ceed.Vector(9)
    operator.apply(u, v)
    operator.apply_add(u, v)
    assert_allclose(v, 2 * MASS @ U)
    assert operator.get_route()[0] in ("fused", "staged")


def test_scipy_forms_are_the_mass_matrix(ceed):
    operator = line_mass(ceed)
    assert_allclose(operator.to_sparse().toarray(), MASS, atol=1e-15)
    assert_allclose(operator.diagonal(), MASS.diagonal())
    action = operator.as_linear_operator()
    assert_allclose(action @ np.eye(9, dtype=int), MASS, atol=1e-15)
    assert_allclose(action @ (1j * U), 1j * MASS @ U)
    assert_allclose(cg(action, MASS @ U, rtol=1e-13)[0], U, atol=1e-11)


def pointwise(ceed, qf, **vectors):
    """An operator on one line element whose points are its two nodes."""
    operator, basis = ceed.Operator(qf), ceed.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS_LOBATTO)
    restriction = line_restriction(ceed, 1, 2)
    for name, vector in {"u": sf.VECTOR_ACTIVE, "v": sf.VECTOR_ACTIVE, **vectors}.items():
        operator.set_field(name, restriction, basis, vector)
    return operator


of_u = sf.qfunction(inputs={"u": sf.Value()}, outputs={"v": sf.Value()})


@pytest.mark.parametrize("function", [lambda u: 2 * u + 1e-30, lambda u: u**3, lambda u: abs(u), lambda u: np.where(u > 0, u, 2 * u)])
def test_assembly_refuses_what_is_not_linear(host, function):
    operator, composite = pointwise(host, of_u(function).build(host)), host.CompositeOperator()
    composite.add_sub(operator)
    coarse_space = line_restriction(host, 1, 2), host.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS_LOBATTO)
    coarse = operator.multigrid_create(vector_of(host, [1, 1]), *coarse_space)[0]
    calls = [operator.diagonal, operator.to_sparse, operator.linear_assemble_qfunction, composite.to_sparse, coarse.diagonal]
    for call in (*calls, lambda: operator.linear_assemble_diagonal(host.Vector(2)), lambda: operator.linear_assemble(host.Vector(4))):
        with pytest.raises(ValueError, match=r"not linear.*jacobian"):
            call()


def test_assembly_takes_what_is_linear_as_it_stands(ceed):
    @sf.qfunction(inputs={"u": sf.Value()}, outputs={"v": sf.Value(), "kept": sf.Value()})
    def affine(u, source=0.0):
        return 2 * u + source, u + 1

    qf, kept = affine.build(ceed), vector_of(ceed, [7, 8])
    operator = pointwise(ceed, qf, kept=kept)
    assert_allclose(operator.diagonal(), 2)
    assert_allclose(kept, [7, 8])
    qf.set_parameters(source=5)
    with pytest.raises(ValueError, match="entry 0 of its output is 5"):
        operator.diagonal()

    total = ceed.CompositeOperator()
    total.add_sub(pointwise(ceed, qf.jacobian("u"), u=kept, delta_u=sf.VECTOR_ACTIVE, kept=ceed.Vector(2)))
    total.add_sub(pointwise(ceed, qf, u=kept, kept=ceed.Vector(2)))
    assert_allclose(total.to_sparse().toarray(), 2 * np.eye(2))


def test_a_linear_python_qfunction_is_assembled_with_no_apply(host, monkeypatch):
    @sf.qfunction(inputs={"u": sf.Value(), "k": sf.Value()}, outputs={"v": sf.Value()})
    def linear(u, k):
        return np.where(k > 1, u / k, 0) - np.exp(k) * u

    monkeypatch.setattr(sf.operators._Operator, "apply", None)
    assert_allclose(pointwise(host, linear.build(host), k=vector_of(host, [0, 2])).diagonal(), [-1, 0.5 - np.exp(2)])


def test_the_scipy_forms_refuse_an_affine_c_qfunction(host):
    @sf.ffi.callback("CeedQFunctionUser")
    def affine(context, count, inputs, outputs):
        outputs[0][0:count] = [2 * inputs[0][i] + 5 for i in range(count)]
        return 0

    qf = host.QFunction(1, affine, "")
    qf.add_input("u", 1, sf.EVAL_INTERP)
    qf.add_output("v", 1, sf.EVAL_INTERP)
    operator, diagonal = pointwise(host, qf), host.Vector(2)
    for call in (operator.diagonal, operator.to_sparse):
        with pytest.raises(ValueError, match="not linear"):
            call()
    # The calls that libCEED has give what C gives: the outputs for unit inputs.
    operator.linear_assemble_diagonal(diagonal)
    assert_allclose(diagonal, 7)


def test_composite_sums_its_terms(host):
    composite, diagonal = host.CompositeOperator(), host.Vector(9)
    composite.add_sub(line_mass(host))
    composite.add_sub(line_mass(host, points=3))
    composite.name("two masses")
    composite.linear_assemble_point_block_diagonal(diagonal)
    composite.linear_assemble_add_point_block_diagonal(diagonal)
    composite.linear_assemble_add_diagonal(diagonal)
    assert_allclose(diagonal, 6 * MASS.diagonal())
    assert_allclose(applied(composite, U), 2 * MASS @ U)
    assert "two masses" in str(composite)


def test_linearised_qfunction_holds_the_weights(host):
    values, layout = line_mass(host).linear_assemble_qfunction()
    assert values.norm(sf.NORM_1) == pytest.approx(1)
    assert list(layout.get_l_layout()) == [1, 4, 4]


@pytest.mark.parametrize("method", ["multigrid_create", "multigrid_create_tensor_h1", "multigrid_create_h1"])
def test_coarse_level_is_the_galerkin_product(host, method):
    interp = () if method == "multigrid_create" else ([[1, 0], [0.5, 0.5], [0, 1]],)
    coarse_space = line_restriction(host, 4, 2), host.BasisTensorH1Lagrange(1, 1, 2, 4, sf.GAUSS)
    levels = getattr(line_mass(host), method)(vector_of(host, np.ones(9)), *coarse_space, *interp)
    coarse, prolong, restrict = (level.as_linear_operator() @ np.eye(level.shape[1]) for level in levels)
    assert_allclose(prolong @ np.arange(5), np.arange(9) / 2, atol=1e-14)
    assert_allclose(coarse, restrict @ MASS @ prolong, atol=1e-14)


def test_operator_at_points_interpolates(host):
    points = host.AtPointsElemRestriction(2, 3, 1, 3, [3, 5, 6, 2, 0, 1])
    operator = host.AtPointsOperator(host.IdentityQFunction(1, sf.EVAL_INTERP, sf.EVAL_NONE), points, vector_of(host, [0.5, 0, -0.5]))
    operator.set_field("input", line_restriction(host, 2, 2), host.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS), sf.VECTOR_ACTIVE)
    operator.set_field("output", points, sf.BASIS_NONE, sf.VECTOR_ACTIVE)
    assert_allclose(applied(operator, [0, 4, 8]), [3, 6, 1])


def test_mistakes_raise_and_leave_the_operator_usable(host):
    with pytest.raises(sf.Error, match="field"):
        host.Operator(host.QFunctionByName("MassApply")).check()
    operator = line_mass(host)
    with pytest.raises(TypeError, match=r"expected a CeedVector, not ndarray.*asvector"):
        operator.apply(U, host.Vector(9))
    with pytest.raises(sf.Error, match="9"):
        operator.apply(vector_of(host, U), host.Vector(8))
    assert_allclose(applied(operator, U), MASS @ U)


def test_threads_may_share_an_operator(host):
    operator, totals = line_mass(host, num_elements=3000), {}

    def work(value):
        totals[value] = [applied(operator, np.full(6001, value)).sum() for _ in range(20)]

    threads = [threading.Thread(target=work, args=(value,)) for value in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for value in range(4):
        assert_allclose(totals[value], value)


def test_other_threads_run_during_an_apply(host, tmp_path):
    """The QFunction returns only once Python has answered it, which a held GIL would prevent."""
    source = """#include <unistd.h>
        int meet(volatile double *c) { c[0] = 1; for (int i = 0; i < 20000 && !c[1]; i++) usleep(1000); return !c[1]; }"""
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "meet.so"], input=source.encode(), check=True)
    qf, context, flags = host.QFunction(1, ctypes.CDLL(tmp_path / "meet.so").meet, ""), host.QFunctionContext(), np.zeros(2)
    context.set_data(flags, cmode=sf.USE_POINTER)
    qf.set_context(context)
    qf.add_input("u", 1, sf.EVAL_NONE)
    qf.add_output("v", 1, sf.EVAL_NONE)
    operator, results = host.Operator(qf), []
    for name in "uv":
        operator.set_field(name, host.StridedElemRestriction(1, 1, 1, 1), sf.BASIS_NONE, sf.VECTOR_ACTIVE)
    thread = threading.Thread(target=lambda: results.append(applied(operator, [0])))
    thread.start()
    while thread.is_alive():
        flags[1] = flags[0]
        thread.join(0.001)
    assert len(results) == 1
