import os
import pty
import sys

import numpy as np
import pytest
import ufl
from scrambled import KINDS, dimension, scrambled
from ufl import curl, div, dot, dx, grad, inner

from sumfact import fem
from sumfact.fem import linear, progress
from sumfact.solvers import ConvergenceError

LEFT = lambda x: np.isclose(x[0], 0)  # noqa: E731
RIGHT = lambda x: np.isclose(x[0], 1)  # noqa: E731


def unknown_and_test(mesh, element):
    space = fem.functionspace(mesh, element)
    return fem.Function(space), ufl.TestFunction(space)


def distance(u, exact):
    return np.sqrt(fem.assemble(inner(u - exact, u - exact) * dx))


def smooth(mesh):
    x = ufl.SpatialCoordinate(mesh)
    return ufl.sin(x[0] + 2 * x[1] - x[len(x) - 1] / 2)


def poisson(mesh, degree, **options):
    """Solves for a known function, with its values on one side and its flux on the others."""
    u, v = unknown_and_test(mesh, ("Lagrange", degree))
    exact = smooth(mesh)
    form = dot(grad(u), grad(v)) * dx + div(grad(exact)) * v * dx - dot(grad(exact), ufl.FacetNormal(mesh)) * v * ufl.ds
    solution = fem.solve(form, u, {LEFT: exact}, **options)
    return distance(u, exact), solution


def stress(u):
    return 2 * ufl.sym(grad(u)) + 1.5 * div(u) * ufl.Identity(len(u))


@pytest.mark.parametrize(("degree", "mesh_degree"), [(1, 1), (2, 2), (3, 1)])
@pytest.mark.parametrize("kind", KINDS)
def test_lagrange_converges_at_its_order(kind, degree, mesh_degree):
    n = 8 if dimension(kind) == 2 else 4 if degree == 1 else 3
    (coarse, _), (fine, solution) = (poisson(scrambled(kind, count, degree=mesh_degree), degree) for count in (n, 2 * n))
    assert np.log2(coarse / fine) == pytest.approx(degree + 1, abs=0.25)
    assert solution.method == "cg with multigrid"
    assert solution.iterations[0] < 25


@pytest.mark.parametrize(("kind", "n"), [("triangle", 4), ("tetrahedron", 2)])
@pytest.mark.parametrize("family", ["N1curl", "RT"])
def test_vector_elements_converge_at_their_order(family, kind, n):
    errors = []
    for count in (n, 2 * n):
        mesh = scrambled(kind, count)
        u, v = unknown_and_test(mesh, (family, 2))
        x = ufl.SpatialCoordinate(mesh)
        exact = ufl.as_vector([ufl.sin(x[1] + (k + 1) * x[0] / 2) for k in range(len(x))])
        derivative = curl if family == "N1curl" else div
        fem.solve((inner(derivative(u - exact), derivative(v)) + inner(u - exact, v)) * dx, u, {"boundary": exact})
        errors.append(distance(u, exact))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.25)


def test_every_resource_solves(ceed):
    u, v = unknown_and_test(fem.unit_square(26, "triangle", ceed), ("Lagrange", 2))
    solution = fem.solve(dot(grad(u), grad(v)) * dx - 2 * v * dx, u, {LEFT: 1})
    assert u([0.5, 0.3]) == pytest.approx(1.75)
    assert solution.reaction(LEFT) == pytest.approx(-2)
    assert solution.method == "cg with multigrid"


def test_iterations_of_a_solid_do_not_grow_with_the_mesh():
    counts = []
    for n in (6, 12):
        u, v = unknown_and_test(fem.unit_cube(n), ("Lagrange", 2, (3,)))
        solution = fem.solve(inner(stress(u), grad(v)) * dx + v[2] * dx, u, {LEFT: 0})
        assert solution.reaction(LEFT) == pytest.approx([0, 0, 1], abs=1e-8)
        counts += solution.iterations
    assert counts[1] <= counts[0] + 6 <= 36


def test_dirichlet_values_may_leave_components_free():
    mesh = scrambled("mixed", 3)
    u, v = unknown_and_test(mesh, ("Lagrange", 2, (2,)))
    bottom = lambda x: np.isclose(x[1], 0)  # noqa: E731
    stretch = fem.Constant(mesh, 0)
    form = inner(stress(u), grad(v)) * dx
    for number, value in ((0.1, 0.1), (0.2, stretch), (0.3, lambda x: 0.3 * x[0])):
        stretch.value = number
        solution = fem.solve(form == 0, u, {LEFT: (0, None), bottom: (None, 0), RIGHT: (value, None)})
        assert u([1, 1]) == pytest.approx(stretch.value * np.array([1, -3 / 7]))
        assert solution.reaction(RIGHT) == pytest.approx([stretch.value * 20 / 7, 0], abs=1e-9)
        assert solution.reaction("boundary") == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("term", "method"),
    [
        (lambda u, v: -dot(grad(u), grad(v)), "cg with multigrid"),
        (lambda u, v: dot(grad(u), grad(v)) + 5 * u.dx(0) * v, "gmres with multigrid"),
        (lambda u, v: dot(grad(u), grad(v)) - 900 * u * v, "direct"),
        (lambda u, v: 1e-20 * u * v, "cg with jacobi"),
    ],
)
def test_each_kind_of_operator_gets_a_method_that_solves_it(term, method):
    mesh = fem.unit_square(8)
    u, v = unknown_and_test(mesh, ("Lagrange", 2))
    exact = u.copy().interpolate(lambda x: np.cos(3 * x[0]) + x[1])
    solution = fem.solve(term(ufl.TrialFunction(u.function_space), v) * dx == term(exact, v) * dx, u, {"boundary": exact})
    assert solution.method == method
    assert u.x.array == pytest.approx(exact.x.array, abs=1e-8)


@pytest.mark.parametrize("cubic", [0, 1e-9])
def test_a_stiff_penalty_does_not_hide_the_other_rows(cubic):
    mesh = fem.unit_square(30)
    u, v = unknown_and_test(mesh, ("Lagrange", 2))
    form = (dot(grad(u), grad(v)) + (cubic * (u - 300) ** 3 - 2) * v) * dx + 1e12 * (u - 300) * v * mesh.ds(LEFT)
    fem.solve(form, u.interpolate(299), rtol=1e-9)
    assert u([1, 0.5]) == pytest.approx(301, abs=1e-6)


def test_a_solve_may_end_at_the_rounding_error():
    mesh = fem.box((0, 0), (300, 1), (100, 1), "quadrilateral")
    u, v = unknown_and_test(mesh, ("Lagrange", 2, (2,)))
    form = inner(ufl.sym(grad(u)), grad(v)) * dx - v[1] * mesh.ds(lambda x: x[0] == 300)
    fem.solve(form, u, {LEFT: 0}, method="multigrid", rtol=1e-14)
    assert u([300, 0.5])[1] == pytest.approx(4 * 300**3, rel=1e-3)


@pytest.mark.parametrize("kind", ["triangle", "tetrahedron", "hexahedron"])
def test_a_predicate_fixes_the_nodes_where_it_holds(kind):
    mesh = (fem.unit_square if kind == "triangle" else fem.unit_cube)(4, kind)
    space = fem.functionspace(mesh, ("Lagrange", 4))
    x = space.tabulate_dof_coordinates().T.round(12)
    middle, half = (lambda x: np.isclose(x[0], 0.5)), (lambda x: x[0] > 0.499)
    for predicate in (middle, half, lambda x: LEFT(x) | (x.min(axis=0) == 1), lambda x: LEFT(x) | middle(x)):
        assert space.locate_dofs(predicate).tolist() == np.flatnonzero(predicate(x)).tolist()
    is_on_boundary = ((x == 0) | (x == 1)).any(axis=0)
    assert space.locate_dofs(mesh.ds(half)).tolist() == np.flatnonzero(half(x) & is_on_boundary).tolist()
    assert space.locate_dofs(mesh.dx(half)).tolist() == np.flatnonzero(half(x)).tolist()


def test_a_condition_may_hold_inside_the_mesh():
    mesh = fem.unit_square(4)
    u, v = unknown_and_test(mesh, ("Lagrange", 2))
    wall = mesh.ds(lambda x: x[0] < 0.1)
    for inside in (lambda x: np.isclose(x[0], 0.5), lambda x: x[0] > 0.499):
        solution = fem.solve(dot(grad(u), grad(v)) * dx, u, {wall: 0, inside: 1})
        assert (solution.reaction(wall), solution.reaction(inside), u([0.7, 0.3])) == pytest.approx((-2, 2, 1))


def stokes(viscosity=1.0):
    mesh = fem.unit_square(6)
    w, test = unknown_and_test(mesh, [("Lagrange", 2, (2,)), ("Lagrange", 1)])
    (u, p), (v, q) = ufl.split(w), ufl.split(test)
    form = (fem.Constant(mesh, viscosity) * inner(grad(u), grad(v)) - p * div(v) - q * div(u)) * dx
    return form, w, {"boundary": (lambda x: (x[1] * (1 - x[1]), 0), None)}


@pytest.mark.parametrize(("limit", "method"), [(1000, "direct"), (100, "minres with jacobi")])
@pytest.mark.parametrize("viscosity", [1, 1e4])
def test_a_saddle_point_is_solved_whether_small_or_large(limit, method, viscosity, monkeypatch):
    monkeypatch.setitem(linear._DIRECT_LIMITS, 2, limit)
    form, w, walls = stokes(viscosity)
    solution = fem.solve(form, w, walls | {lambda x: (x[0] == 1) & (x[1] == 0): (None, 0)})
    assert solution.method == method
    assert w([0.25, 0.5]) / [1, 1, viscosity] == pytest.approx([0.25, 0, 1.5], abs=1e-6)
    assert w.sub(1)([0.25, 0.5]) == w([0.25, 0.5])[2]


def test_mixed_poisson_takes_its_values_from_the_form():
    mesh = scrambled("triangle", 3)
    w, test = unknown_and_test(mesh, [("RT", 2), ("DG", 1)])
    (flux, u), (tau, v) = ufl.split(w), ufl.split(test)
    x = ufl.SpatialCoordinate(mesh)
    form = (dot(flux, tau) + u * div(tau) + div(flux) * v) * dx - (x[0] + 2 * x[1]) * dot(tau, ufl.FacetNormal(mesh)) * ufl.ds
    fem.solve(form, w, {LEFT: ((1, 2), None)})
    assert w([0.3, 0.6]) == pytest.approx([1, 2, 1.5])


def test_the_unknown_on_the_right_stands_for_its_earlier_values():
    u, v = unknown_and_test(fem.unit_square(2), ("DG", 1))
    rate = fem.Constant(u.function_space.mesh, 2)
    equation = rate * ufl.TrialFunction(u.function_space) * v * dx == (u + 1) * v * dx
    for rate.value, expected in ((2, 0.5), (2, 0.75), (7, 0.25)):
        fem.solve(equation, u)
        assert u.x.array == pytest.approx(expected)


def test_newton_converges_quadratically_and_stays_converged():
    mesh = scrambled("quadrilateral", 6)
    u, v = unknown_and_test(mesh, ("Lagrange", 3))
    exact = smooth(mesh)

    def flux(w):
        return (1 + ufl.sqrt(dot(grad(w), grad(w)))) * grad(w)

    form = dot(flux(u) - flux(exact), grad(v)) * dx
    solution = fem.solve(form, u, {"boundary": exact})
    assert distance(u, exact) < 1e-5
    assert len(solution.iterations) <= 7
    assert solution.residuals[-1] < 1e-10 * solution.residuals[0]
    assert len(fem.solve(form, u, {"boundary": exact}).iterations) <= 3


@pytest.mark.parametrize(
    ("function", "start", "root"), [(ufl.atan, 10, 0), (lambda u: u**2 - 1, 1e9, 1), (ufl.ln, 50, 1), (lambda u: ufl.exp(u) - 1, 30, 0)]
)
def test_newton_reaches_the_root_from_far_away(function, start, root):
    u, v = unknown_and_test(fem.unit_square(1), ("DG", 0))
    fem.solve(function(u.interpolate(start)) * v * dx, u)
    assert u.x.array == pytest.approx(root, abs=1e-7)


def test_a_jump_in_the_unknown_is_not_taken_for_a_linear_form():
    u, v = unknown_and_test(fem.unit_square(1), ("DG", 0))
    fem.solve((u - ufl.conditional(u > 0.5, 0.8, 1)) * v * dx, u)
    assert u.x.array == pytest.approx(0.8)


def test_a_failed_solve_says_why_and_leaves_the_function():
    mesh = fem.unit_square(1)
    u, v = unknown_and_test(mesh, ("DG", 0))
    u.interpolate(3)
    with pytest.raises(ConvergenceError, match="Newton's method did not converge"):
        fem.solve((u**2 + 1) * v * dx, u)
    with pytest.raises(FloatingPointError, match="not finite at the start"):
        fem.solve(ufl.ln(-u) * v * dx, u)
    assert u.x.array.tolist() == [3, 3]


@pytest.mark.parametrize("method", ["auto", "direct"])
def test_singular_problems_are_named(method):
    def refused(form, u, conditions, cause):
        with pytest.raises(ValueError, match=f"singular.*{cause if method == 'auto' else ''}"):
            fem.solve(form, u, conditions, method=method)

    mesh = fem.unit_square(8)
    u, v = unknown_and_test(mesh, ("Lagrange", 2))
    refused(dot(grad(u), grad(v)) * dx - 2 * v * dx, u, {}, "any constant can be added")
    refused(v * dx, u, {}, "does not depend on the unknown")
    refused(dot(grad(u), grad(v)) * mesh.dx(lambda x: x[0] < 0.5), u, {LEFT: 1}, "in no equation")
    u, v = unknown_and_test(mesh, ("Lagrange", 2, (2,)))
    refused(inner(stress(u), grad(v)) * dx, u, {LEFT: (0, None)}, "move rigidly in 1 way")
    refused(inner(stress(u), grad(v)) * dx, u, {lambda x: x[0] + x[1] == 0: 0}, "move rigidly in 1 way")
    refused(*stokes(), "fixes the pressure")
    apart = fem.Mesh([[0, 0], [1, 0], [0, 1], [5, 0], [6, 0], [5, 1]], [[0, 1, 2], [3, 4, 5]], "triangle")
    u, v = unknown_and_test(apart, ("Lagrange", 2))
    refused(dot(grad(u), grad(v)) * dx, u, {LEFT: 1}, r"body that contains \(5, 0\)")


def test_bad_conditions_are_named():
    u, v = unknown_and_test(fem.unit_square(2), ("Lagrange", 1, (2,)))
    cases = [
        ({"left": 0}, "no group 'left'.*'boundary'"),
        ({LEFT: (1, 2, 3)}, r"shape \(3,\), but the function has the shape \(2,\)"),
        ({LEFT: (1, None, None)}, "3 components, but the function has 2"),
        ({LEFT: lambda x: x[0]}, r"must return the shape \(2, 3\)"),
        ({LEFT: np.nan}, "not finite"),
    ]
    for conditions, cause in cases:
        with pytest.raises(ValueError, match=cause):
            fem.solve(inner(stress(u), grad(v)) * dx, u, conditions)
    with pytest.raises(ValueError, match="needs 2 entries"):
        fem.solve(*stokes()[:2], {"boundary": 0})


def test_the_adjoint_gradient_is_that_of_differences():
    mesh = scrambled("triangle", 3)
    u, v = unknown_and_test(mesh, ("Lagrange", 2))
    k, wind = fem.Function(fem.functionspace(mesh, ("Lagrange", 1))).interpolate(lambda x: 1 + x[0]), fem.Constant(mesh, (1, 2))
    form = (k * (1 + u**2) * dot(grad(u), grad(v)) + dot(wind, grad(u)) * v - v) * dx
    functional = (u**2 + k * u) * dx
    solution = fem.solve(form, u, {LEFT: 1})
    gradients = [solution.gradient(functional, coefficient) for coefficient in (k, wind)]
    for values, gradient in zip((k.x.array, wind.value), gradients, strict=True):
        step = 1e-4 * np.random.default_rng(0).standard_normal(len(values))
        results = []
        for change in (step, -2 * step):
            values += change
            fem.solve(form, u, {LEFT: 1})
            results.append(fem.assemble(functional))
        values += step
        assert (results[0] - results[1]) / 2 == pytest.approx(gradient @ step, rel=1e-5)
    with pytest.raises(NotImplementedError, match="Dirichlet"):
        fem.solve(form, u, {LEFT: k}).gradient(functional, k)


def test_long_work_shows_progress_on_a_terminal_only(monkeypatch, capfd):
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    poisson(scrambled("triangle", 2), 1)
    assert capfd.readouterr() == ("", "")
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stream, open(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr(sys, "stderr", stream)
        poisson(scrambled("triangle", 2), 1)
        os.set_blocking(screen, False)
        assert b"0 s: solving" in shown.read(4096)
