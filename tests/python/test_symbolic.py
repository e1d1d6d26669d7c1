"""QFunctions written in Python."""

import math

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from problems import applied, line_restriction, vector_of

import sumfact as sf


def evaluate(qf, inputs, size):
    """Inputs and the result are [component, point]."""
    count = inputs[0].shape[1]
    result = qf._ceed.Vector(size * count)
    qf.apply(count, [vector_of(qf._ceed, values) for values in inputs], [result])
    return np.reshape(result, (size, count))


def of_scalar(function):
    return sf.qfunction(inputs={"x": sf.Value()}, outputs={"y": sf.Value()})(function)


def everything(a):
    x, y = a[0]
    built = sf.tensor([[x, 1], [np.float64(2) * y, 3 + x * y]])
    built += np.eye(2)
    names = "sqrt exp log log1p expm1 log2 log10 sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh square reciprocal"
    return [
        *(getattr(np, name)(x) for name in names.split()),
        *(np.arctan2(x, y), np.hypot(x, y), np.floor(5 * x), np.ceil(5 * y), np.sign(x - y), abs(x - y), x**y, 2**x, x**-1.5, x**3, x**0.3),
        *(np.maximum(x, y), np.minimum(0.5, x), np.clip(x, 0.4, 0.6), np.max(a), a.min(), (x > y) * x, -x / 3),
        *np.where((a[1] > 0.5) & ~(a[0] < 0.4) | (x == y), a[0], -a[1]),
        np.where(x > 0.5, np.sqrt(x - 0.5), y),
        *(np.linalg.det(a), np.trace(a @ a.T), np.linalg.norm(a), np.sum(a * a), a[0] @ a[1], np.dot(a[0], a[1]), np.outer(*a)[0, 1]),
        *np.linalg.solve(built, a[1]),
        *np.cross(np.append(a[0], 1), np.append(a[1], x)),
        *np.exp(np.array([x, y])),
        np.einsum("ij,ji", a, built),
    ]


def test_numpy_code_and_its_derivative_match_numpy(ceed):
    a, change = np.random.default_rng(1).uniform(0.2, 0.8, (2, 4, 12))

    def truth(values):
        with np.errstate(invalid="ignore"):
            return np.array([everything(point.reshape(2, 2)) for point in values.T]).T

    size = len(truth(a))
    qf = sf.qfunction(inputs={"a": sf.Stored(2, 2)}, outputs={"b": sf.Stored(size)})(everything).build(ceed)
    assert_allclose(evaluate(qf, [a], size), truth(a), rtol=1e-12, atol=1e-15)
    differences = (truth(a + 1e-6 * change) - truth(a - 1e-6 * change)) / 2e-6
    assert_allclose(evaluate(qf.jacobian("a"), [a, change], size), differences, rtol=1e-6, atol=1e-8)


def test_sympy_functions_work_and_share_subexpressions(host):
    qf = of_scalar(lambda x: sympy.Max(sympy.erf(x), 0.5) * sympy.erf(x) + sympy.pi * sympy.Matrix([[x, 1], [2, x]]).det()).build(host)
    expected = [max(math.erf(x), 0.5) * math.erf(x) + math.pi * (x * x - 2) for x in (0.1, 2)]
    assert_allclose(evaluate(qf, [np.array([[0.1, 2]])], 1)[0], expected)
    assert qf.source.count("erf(") == 1


def test_derivative_of_a_power_is_finite_at_zero(host):
    jacobian = of_scalar(lambda x, p=3.0: x**2.5 + x**p).build(host).jacobian("x")
    assert_allclose(evaluate(jacobian, [np.array([[0, 1]]), np.ones((1, 2))], 1), [[0, 5.5]])


def root(x):
    return np.sqrt(np.maximum(x, 0))


def derivatives(ceed, functions, points, change):
    """[function, point] for functions of x and y."""
    declare = sf.qfunction(inputs={"a": sf.Stored(2)}, outputs={"b": sf.Stored(len(functions))})
    jacobian = declare(lambda a, p=2.0: [function(*a, p) for function in functions]).build(ceed).jacobian("a")
    state = np.transpose(points)
    return evaluate(jacobian, [state, np.outer(change, np.ones(len(points)))], len(functions))


def test_derivatives_are_finite_at_the_zero_of_a_root(ceed):
    slopes = [
        (lambda x, y, p: np.hypot(x, y) * x, 0),
        (lambda x, y, p: (1 + np.linalg.norm(sf.tensor([x, y]))) * y, 3),
        (lambda x, y, p: np.hypot(x, y) ** (p - 2) * x, 2),
        (lambda x, y, p: np.hypot(x, y) ** (p - 1.75) * x, 0),
        (lambda x, y, p: (x * x + y * y) ** 0.1 * x, 0),
        (lambda x, y, p: np.cos(np.hypot(x, y)), 0),
        (lambda x, y, p: np.sqrt(abs(x)) * x, 0),
        (lambda x, y, p: x * root(x), 0),
        (lambda x, y, p: (1 + root(x)) * y, 3),
        (lambda x, y, p: root(x - 1), 0),
        (lambda x, y, p: root(x) ** 3, 0),
        (lambda x, y, p: root(x) * root(x) * root(x), 0),
        (lambda x, y, p: (root(x) / 7) ** 3, 0),
        (lambda x, y, p: np.sqrt(x) ** 2, 2),
        (lambda x, y, p: np.sqrt(x) ** p, 2),
        (lambda x, y, p: x ** (2 + y), 0),
        (lambda x, y, p: np.arccos(np.clip(x + 2, -1, 1)), 0),
        (lambda x, y, p: x * np.arctan2(y, x), 0),
    ]
    functions, expected = zip(*slopes, strict=True)
    assert_allclose(derivatives(ceed, functions, [(0, 0)], (2, 3))[:, 0], expected, atol=0)
    # The squares underflow here.
    assert_allclose(derivatives(ceed, functions[:2], [(1e-170, 1e-170)], (2, 3))[:, 0], expected[:2], atol=1e-100)


def test_derivatives_are_finite_where_an_exponential_overflows(ceed):
    functions = [
        lambda x, y, p: 1 / (1 + np.exp(-x)),
        lambda x, y, p: 1 / (1 + y * np.exp(x)) ** 2,
        lambda x, y, p: (1 + np.exp(x)) ** -p,
        lambda x, y, p: 1 / np.sqrt(1 + 10**x),
        lambda x, y, p: 1 / np.cosh(x) ** 2,
        lambda x, y, p: np.exp(-np.exp(x)),
        lambda x, y, p: np.tanh(np.exp(x)),
        lambda x, y, p: np.arctan(np.sinh(x)),
    ]
    # At 708 only the exponential's change overflows.
    points = [(sign * x, 1) for x in (400, 708, 800, 1e6) for sign in (1, -1)]
    assert_allclose(derivatives(ceed, functions, points, (1000, 0)), 0, atol=1e-100)
    assert_allclose(derivatives(ceed, [lambda x, y, p: np.exp(x) / (1 + np.exp(x))], [(400, 0)], (1, 0)), 0, atol=1e-15)

    points = np.random.default_rng(1).uniform(0.2, 2, (5, 2))
    differences = [[(f(*point + 1e-6, 2) - f(*point - 1e-6, 2)) / 2e-6 for point in points] for f in functions]
    assert_allclose(derivatives(ceed, functions, points, (1, 1)), differences, rtol=1e-6, atol=1e-9)


def test_a_guard_never_stands_for_a_slope_that_is_not_zero(host):
    functions = [
        lambda x, y, p: np.sqrt(x),
        lambda x, y, p: np.sqrt(x) * np.sin(np.sqrt(x)),
        lambda x, y, p: np.cos(np.sqrt(x)),
        lambda x, y, p: np.arccos(1 - x) ** 2,
        lambda x, y, p: 1 / (1 + 1 / x),
    ]
    assert not np.isfinite(derivatives(host, functions, [(0, 0)], (1, 1))).any()


def test_gradient_of_a_vector_is_component_by_direction(host):
    @sf.qfunction(inputs={"du": sf.Grad(3, 2)}, outputs={"kept": sf.Stored(3, 2)})
    def keep(du):
        return du

    matrix, corners = np.random.default_rng(1).random((3, 2)), np.array([[0, 1, 0], [0, 0, 1]])
    basis = host.BasisSimplexLagrange(sf.TRIANGLE, 3, 1, 0)
    operator = host.Operator(keep.build(host))
    operator.set_field("du", host.ElemRestriction(1, 3, 3, 3, 9, [0, 1, 2]), basis, sf.VECTOR_ACTIVE)
    operator.set_field("kept", host.StridedElemRestriction(1, 1, 6, 6), sf.BASIS_NONE, sf.VECTOR_ACTIVE)
    assert_allclose(applied(operator, matrix @ corners).reshape(3, 2), matrix)


def test_parameters_change_with_no_compilation(ceed, tmp_path, monkeypatch):
    @sf.qfunction(inputs={"u": sf.Value(), "w": sf.Weight()}, outputs={"v": sf.Value()})
    def density(u, w, scale=1.0, terms=(0, 1)):
        return scale * w * (terms[0] + terms[1] * u)

    qf, basis = density.build(ceed, scale=2), ceed.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS)
    operator = ceed.Operator(qf)
    operator.set_field("w", sf.ELEMRESTRICTION_NONE, basis, sf.VECTOR_NONE)
    for name in "uv":
        operator.set_field(name, line_restriction(ceed, 1, 2), basis, sf.VECTOR_ACTIVE)
    assert applied(operator, [1, 1]).sum() == pytest.approx(4)
    monkeypatch.setenv("SUMFACT_DUMP_DIR", str(tmp_path))
    qf.set_parameters(terms=[3, 4])
    operator.set_context_field("scale", 5)
    assert applied(operator, [1, 1]).sum() == pytest.approx(70)
    assert operator.get_context_field("scale") == 5
    assert not list(tmp_path.iterdir())
    with pytest.raises(TypeError, match="no parameter 'scal'; it has scale, terms"):
        qf.set_parameters(scal=1)
    with pytest.raises(ValueError, match=r"shape \(2,\), not \(\)"):
        qf.set_parameters(terms=1)


@sf.qfunction(inputs={"du": sf.Grad(3, 3), "dx": sf.Grad(3, 3), "w": sf.Weight()}, outputs={"dv": sf.Grad(3, 3)})
def neo_hookean(du, dx, w, mu=1.0, lam=2.0):
    F = np.eye(3) + du @ np.linalg.inv(dx)
    stress = mu * F + (lam * np.log(np.linalg.det(F)) - mu) * np.linalg.inv(F).T
    return w * np.linalg.det(dx) * stress @ np.linalg.inv(dx).T


def test_neo_hookean_jacobian_matches_finite_differences(ceed):
    corners = np.mgrid[:2, :2, :2][::-1].reshape(24)
    moves, u, change = np.random.default_rng(1).uniform(-0.1, 0.1, (3, 24))
    restriction, basis = ceed.ElemRestriction(1, 8, 3, 8, 24, range(8)), ceed.BasisTensorH1Lagrange(3, 3, 2, 2, sf.GAUSS)

    def make_operator(qf, **vectors):
        operator = ceed.Operator(qf)
        operator.set_field("w", sf.ELEMRESTRICTION_NONE, basis, sf.VECTOR_NONE)
        for name, vector in {"dx": vector_of(ceed, corners + moves), "dv": sf.VECTOR_ACTIVE, **vectors}.items():
            operator.set_field(name, restriction, basis, vector)
        return operator

    qf = neo_hookean.build(ceed)
    residual = make_operator(qf, du=sf.VECTOR_ACTIVE)
    jacobian = make_operator(qf.jacobian("du"), du=vector_of(ceed, u), delta_du=sf.VECTOR_ACTIVE)
    assert "?" not in qf.jacobian("du").source, "a function with no root or exponential needs no guard"
    qf.set_parameters(lam=7)
    differences = (applied(residual, u + 1e-5 * change) - applied(residual, u - 1e-5 * change)) / 2e-5
    assert_allclose(applied(jacobian, change), differences, atol=1e-7)
    assert_allclose(applied(residual, np.zeros(24)), 0, atol=1e-14)


def store_in_floats(x):
    floats = np.zeros(1)
    floats[0] = x
    return floats


def add_to_floats(x):
    floats = np.zeros(1)
    floats += x
    return floats


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x if x > 0 else -x, "numpy.where"),
        (lambda x: 1 if x == 0 else x, "numpy.where"),
        (lambda x: max(x, 0), "numpy.maximum"),
        (lambda x: math.sqrt(x), "numpy.sqrt"),
        (lambda x: [1, 2][x], "cannot be an index"),
        (store_in_floats, "sumfact.tensor"),
        (add_to_floats, "sumfact.tensor"),
        (lambda x: np.linalg.det(np.array([[x]])), "sumfact.tensor"),
        (lambda x: np.linalg.eigvalsh(sf.tensor([[x]])), "det, inv, solve and norm"),
        (lambda x: np.isnan(x), "numpy.isnan cannot be traced"),
        (lambda x: sympy.zeta(x), "zeta has no C form"),
        (lambda x: x * sympy.Symbol("k"), "k is no field or parameter"),
        (lambda x: x * 1j, "real numbers"),
        (lambda x: x + np.inf, "finite"),
        (lambda x: [x, x], r"shape \(2,\)"),
        (lambda x: None, "must return its outputs"),
    ],
)
def test_what_cannot_be_traced_says_how_to_write_it(host, function, advice):
    with pytest.raises(sf.TraceError, match=advice):
        of_scalar(function).build(host)


def test_declarations_are_checked(host):
    with pytest.raises(TypeError, match="no argument for the input 'x'"):
        of_scalar(lambda u: u)
    with pytest.raises(TypeError, match=r"'k' .* parameter with a default"):
        of_scalar(lambda x, k: x)
    with pytest.raises(TypeError, match="must be a field"):
        sf.qfunction(inputs={"x": sf.Value}, outputs={})(lambda x: x)
    with pytest.raises(ValueError, match="among x"):
        of_scalar(lambda x: x).build(host).jacobian("y")


def test_names_never_reach_the_c_source(host):
    def größe(int, ctx=2.0):
        return {'a "b" */': int * ctx}

    qf = sf.qfunction(inputs={"int": sf.Value()}, outputs={'a "b" */': sf.Value()})(größe).build(host)
    assert evaluate(qf, [np.array([[4]])], 1) == 8
