import numpy as np
import pytest
import skfem
import ufl
from scrambled import KINDS, dimension, scrambled
from skfem.models.elasticity import linear_elasticity
from ufl import curl, div, dot, ds, dx, grad, inner

from sumfact import fem
from sumfact.fem.integrals import terms_of


def arguments(space):
    return ufl.TrialFunction(space), ufl.TestFunction(space)


def random_function(space, seed=0):
    return fem.Function(space, np.random.default_rng(seed).standard_normal(space.num_dofs))


@pytest.mark.parametrize("kind", KINDS)
def test_any_member_of_a_lagrange_space_is_continuous(kind):
    # The divergence theorem fails by the jumps between cells.
    mesh = scrambled(kind, 2, degree=2)
    u = random_function(fem.functionspace(mesh, ("Lagrange", 4)))
    assert fem.assemble(u.dx(0) * dx) == pytest.approx(fem.assemble(u * ufl.FacetNormal(mesh)[0] * ds(degree=12)), abs=1e-11)


@pytest.mark.parametrize("kind", ["triangle", "tetrahedron"])
def test_vector_elements_keep_their_tangential_and_normal_parts(kind):
    mesh = scrambled(kind, 2, degree=2)
    normal = ufl.FacetNormal(mesh)
    edge, face = (random_function(fem.functionspace(mesh, (family, 3))) for family in ("N1curl", "RT"))
    rotation = curl(edge) if kind == "triangle" else curl(edge)[2]
    inside = fem.assemble((rotation + div(face)) * dx(degree=4))
    assert inside == pytest.approx(fem.assemble((normal[0] * edge[1] - normal[1] * edge[0] + dot(face, normal)) * ds(degree=4)), abs=1e-9)


@pytest.mark.parametrize("family", ["N1curl", "RT"])
def test_vector_elements_hold_linear_fields(family):
    mesh = scrambled("tetrahedron", 2)
    matrix = np.arange(9.0).reshape(3, 3) ** 2
    space = fem.functionspace(mesh, (family, 2))
    w = fem.Function(space).interpolate(lambda x: matrix @ x)
    assert w([0.3, 0.4, 0.9]) == pytest.approx(matrix @ [0.3, 0.4, 0.9])
    assert fem.assemble(grad(w)[0, 2] * dx) == pytest.approx(matrix[0, 2])


@pytest.mark.parametrize("kind", KINDS)
def test_functions_have_values_at_any_point(kind):
    mesh = scrambled(kind, 3, degree=2)
    dim = dimension(kind)
    u = fem.Function(fem.functionspace(mesh, ("Lagrange", 2, (2,)))).interpolate(lambda x: (x[0] - 2 * x[1], 3))
    points = np.vstack([np.random.default_rng(0).random((200, dim)), np.zeros(dim), np.ones(dim)])
    assert u(points) == pytest.approx(np.column_stack([points[:, 0] - 2 * points[:, 1], np.full(len(points), 3)]), abs=1e-10)
    with pytest.raises(ValueError, match=r"1 of 2 points are outside the mesh, such as \(1.01, 1.01"):
        u([[0.5] * dim, [1.01] * dim])


def test_a_tensor_is_interpolated_from_rows_and_numbers():
    u = fem.Function(fem.functionspace(fem.unit_square(2), ("DG", 1, (2, 2)))).interpolate(lambda x: [[x[0], 0], [1, x[1]]])
    assert u([0.5, 0.2]) == pytest.approx(np.array([[0.5, 0], [1, 0.2]]))


def test_elasticity_has_the_matrix_of_scikit_fem():
    theirs = skfem.MeshTet().refined()
    basis = skfem.Basis(theirs, skfem.ElementVector(skfem.ElementTetP2()))
    space = fem.functionspace(fem.Mesh(theirs.p.T, theirs.t.T, "tetrahedron"), ("Lagrange", 2, (3,)))
    u, v = arguments(space)
    form = inner(2 * 0.7 * ufl.sym(grad(u)) + 1.3 * div(u) * ufl.Identity(3), grad(v)) * dx
    ours, expected = fem.assemble(form).to_sparse().toarray(), linear_elasticity(1.3, 0.7).assemble(basis).toarray()
    our_order, their_order = (np.lexsort(x.round(9)) for x in (space.tabulate_dof_coordinates().repeat(3, axis=0).T, basis.doflocs))
    assert abs(ours[np.ix_(our_order, our_order)] - expected[np.ix_(their_order, their_order)]).max() < 1e-13


def test_an_operator_agrees_with_its_action_and_its_functional():
    mesh = scrambled("mixed", 2)
    space = fem.functionspace(mesh, [("Lagrange", 2, (2,)), ("DG", 1)])
    k, x = random_function(fem.functionspace(mesh, ("Lagrange", 1))), ufl.SpatialCoordinate(mesh)

    def form(first, second):
        (u, p), (v, q) = ufl.split(first), ufl.split(second)
        return (k * inner(grad(u), grad(v)) + x[0] * p * div(v) + 2 * u[1] * q) * dx(degree=3)

    w, z = random_function(space, 1), random_function(space, 2)
    operator = fem.assemble(form(*arguments(space)))
    action = fem.assemble(form(w, ufl.TestFunction(space)))
    assert operator.as_linear_operator() @ w.x.array == pytest.approx(action, abs=1e-12)
    assert operator.to_sparse() @ w.x.array == pytest.approx(action, abs=1e-12)
    assert z.x.array @ action == pytest.approx(fem.assemble(form(w, z)))


def test_constants_and_functions_change_and_an_operator_keeps_its_values(ceed):
    mesh = fem.unit_square(2, "triangle", ceed)
    space = fem.functionspace(mesh, ("Lagrange", 1))
    u, v = arguments(space)
    scale, k = fem.Constant(mesh, (1, 2)), fem.Function(space).interpolate(1)
    mass, total = scale[1] * k * u * v * dx, scale[1] * k * dx
    first = fem.assemble(mass)
    assert fem.assemble(total) == pytest.approx(2)
    scale.value = (1, 3)
    k.x.array[:] = 5
    assert fem.assemble(total) == pytest.approx(15)
    assert (first.to_sparse().sum(), fem.assemble(mass).to_sparse().sum()) == pytest.approx((2, 15))
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        scale.value = 1


def test_stored_data_is_the_least_that_serves():
    def stored(kind, element, integrand):
        kernels = terms_of(integrand(*arguments(fem.functionspace(fem.unit_cube(1, kind), element))) * dx)[0].bilinear
        return kernels.setup.outputs[0].size, kernels.is_pointwise, kernels.is_symmetric

    assert stored("tetrahedron", ("Lagrange", 2), lambda u, v: inner(grad(u), grad(v))) == (6, False, True)
    assert stored("hexahedron", ("Lagrange", 2, (3,)), lambda u, v: inner(grad(u), grad(v))) == (6, True, True)
    assert stored("hexahedron", ("Lagrange", 2, (3,)), lambda u, v: inner(ufl.sym(grad(u)), grad(v)) + div(u) * div(v)) == (10, True, True)
    assert stored("tetrahedron", ("N1curl", 2), lambda u, v: inner(curl(u), curl(v))) == (6, False, True)
    assert stored("tetrahedron", ("Lagrange", 1), lambda u, v: u.dx(0) * v) == (3, False, False)


def test_functions_and_conditions_have_numpys_values():
    mesh = fem.unit_square(3, "quadrilateral")
    x, y = ufl.SpatialCoordinate(mesh)
    space = fem.functionspace(mesh, ("Lagrange", 1, (7,)))
    choice = ufl.conditional(ufl.Or(ufl.And(x > 0.5, ufl.Not(y <= 0.5)), ufl.eq(x, 0)), 1, 2)
    values = [
        ufl.sin(x) * ufl.cos(y) + ufl.tan(x) + ufl.exp(y) / ufl.sqrt(1 + x),
        ufl.asin(x / 2) + ufl.acos(y / 2) + ufl.atan(x) + ufl.atan2(y, 1 + x),
        ufl.sinh(x) + ufl.cosh(y) * ufl.tanh(x) + ufl.ln(1 + y),
        (1 + x) ** -2.5 + (1 + y) ** x + (x - 2) ** 3,
        ufl.max_value(x, y) - 2 * ufl.min_value(x, y) + abs(x - 0.5) * ufl.sign(y - 0.5),
        choice,
        ufl.CellDiameter(mesh) + div(grad(x**3 * y)),
    ]
    x, y = space.tabulate_dof_coordinates().T
    expected = [
        np.sin(x) * np.cos(y) + np.tan(x) + np.exp(y) / np.sqrt(1 + x),
        np.arcsin(x / 2) + np.arccos(y / 2) + np.arctan(x) + np.arctan2(y, 1 + x),
        np.sinh(x) + np.cosh(y) * np.tanh(x) + np.log(1 + y),
        (1 + x) ** -2.5 + (1 + y) ** x + (x - 2) ** 3,
        np.maximum(x, y) - 2 * np.minimum(x, y) + abs(x - 0.5) * np.sign(y - 0.5),
        np.where((x > 0.5) & (y > 0.5) | (x == 0), 1, 2),
        np.sqrt(2) / 3 + 6 * x * y,
    ]
    assert fem.Function(space).interpolate(values).x.array == pytest.approx(np.column_stack(expected).ravel(), abs=1e-13)


@pytest.mark.parametrize("kind", ["triangle", "quadrilateral"])
def test_second_derivatives_are_exact_on_curved_cells(kind):
    mesh = scrambled(kind, 2, degree=2)
    u = fem.Function(fem.functionspace(mesh, ("Lagrange", 4))).interpolate(lambda x: x[0] ** 2 + 3 * x[0] * x[1])
    assert fem.assemble((div(grad(u)) + u.dx(0).dx(1)) * dx) == pytest.approx(5)


def test_derivatives_are_finite_where_the_true_ones_are():
    space = fem.functionspace(fem.unit_square(2), ("Lagrange", 1, (2,)))
    u, v = fem.Function(space), ufl.TestFunction(space)
    length = ufl.sqrt(inner(grad(u), grad(u)))
    guarded_root = ufl.conditional(u[0] > 1, ufl.sqrt(u[0] - 1), 0) + ufl.sqrt(ufl.max_value(u[1] - 1, 0))
    far_out = 1 / (1 + ufl.exp(1000 - u[0])) + ufl.tanh(u[1] + 1000)
    form = (length * inner(grad(u), grad(v)) + (guarded_root + far_out) * v[0] + dot(u, v)) * dx
    jacobian = ufl.derivative(form + ufl.derivative(length**3 * dx, u, v), u)
    assert fem.assemble(jacobian).to_sparse().sum() == pytest.approx(2)


def test_a_zero_form_and_a_long_sum_are_forms_too():
    mesh = fem.unit_square(2)
    space = fem.functionspace(mesh, ("Lagrange", 1))
    u, v = arguments(space)
    other = ufl.TrialFunction(fem.functionspace(mesh, ("DG", 0)))
    assert not fem.assemble(ufl.derivative(v * dx, fem.Function(space), u)).to_sparse().toarray().any()
    assert fem.assemble(other * v * dx).shape == (9, 8)
    x = ufl.SpatialCoordinate(mesh)[0]
    assert fem.assemble(sum((x + k) * x for k in range(300)) * dx) == pytest.approx(100 + 299 * 75)


def test_what_is_not_supported_is_named():
    mesh = fem.unit_square(2, "quadrilateral")
    space = fem.functionspace(mesh, ("Lagrange", 1))
    u, v = arguments(space)
    w = fem.Function(space)
    forms = [
        (ufl.jump(u) * ufl.jump(v) * ufl.dS, NotImplementedError, r"interior facet integrals \(dS\)"),
        (v * ufl.dP, NotImplementedError, "vertex integrals"),
        (ufl.bessel_J(1, w) * dx, NotImplementedError, "BesselJ"),
        (ufl.cell_avg(w) * dx, NotImplementedError, "CellAvg"),
        (ufl.Circumradius(mesh) * dx, NotImplementedError, "Circumradius"),
        (ufl.derivative(w * dx, ufl.SpatialCoordinate(mesh), ufl.as_vector([v, v])), NotImplementedError, "coordinates"),
        (v * dx(scheme="vertex"), NotImplementedError, "'vertex'"),
        (v * dx(degree=1000), ValueError, "1000, and must be from 0 to 64"),
        (ufl.FacetNormal(mesh)[0] * v * dx, ValueError, "only in an integral over ds"),
        (u * v * dx - v * dx, ValueError, "must be linear"),
        (v * v * dx, ValueError, "must be linear"),
        (ufl.Coefficient(space) * dx, TypeError, "fem.Function"),
        (ufl.Constant(mesh) * v * dx, TypeError, "fem.Constant"),
        (w * fem.unit_square(1).dx, ValueError, "different meshes"),
        (w, TypeError, "expected a UFL form"),
    ]
    for form, kind, cause in forms:
        with pytest.raises(kind, match=cause):
            fem.assemble(form)
    for element, cause in (
        (("N1curl", 1), "not supported on quadrilaterals"),
        (("Lagrange", 0), "no element"),
        (("S", 2), "not supported"),
    ):
        with pytest.raises(ValueError, match=cause):
            fem.functionspace(mesh, element)
