"""The solvers' Python face. tests/solver/ checks the methods themselves."""

import numpy as np
import pytest
from problems import applied, line_restriction, vector_of

import sumfact as sf
from sumfact import solvers

IS_DOUBLE = sf.lib.CEED_SCALAR_TYPE == sf.lib.CEED_SCALAR_FP64
ERROR = 1e-6 if IS_DOUBLE else 2e-2
CELLS = 16
SIZE = 2 * CELLS + 1


def line_poisson(ceed, nodes=3):
    """-u'' on [0, 1], with three points in each cell."""
    weights = np.tile(ceed.gauss_quadrature(3)[1] * 2 * CELLS, CELLS)
    restriction, basis = line_restriction(ceed, CELLS, nodes), ceed.BasisTensorH1Lagrange(1, 1, nodes, 3, sf.GAUSS)
    operator = ceed.Operator(ceed.QFunctionByName("Poisson1DApply"))
    operator.set_field("du", restriction, basis, sf.VECTOR_ACTIVE)
    operator.set_field("qdata", ceed.StridedElemRestriction(CELLS, 3, 1, weights.size, [1, 3, 3]), sf.BASIS_NONE, vector_of(ceed, weights))
    operator.set_field("dv", restriction, basis, sf.VECTOR_ACTIVE)
    return operator


def line_transfers(ceed):
    interpolation = ceed.BasisTensorH1Lagrange(1, 1, 2, 3, sf.GAUSS_LOBATTO)
    return solvers.transfers([(line_restriction(ceed, CELLS, 3), line_restriction(ceed, CELLS, 2), interpolation)])


def check_parabola(ceed, solver):
    """u = 1 + x^2 solves -u'' = -2, and lies in the space."""
    exact = 1 + np.linspace(0, 1, SIZE) ** 2
    load = np.where(np.arange(SIZE) % 2, -4 / 3, -2 / 3) / CELLS
    start = np.zeros(SIZE)
    start[[0, -1]] = exact[[0, -1]]
    x = vector_of(ceed, start)
    result = solver.solve(vector_of(ceed, load.astype(np.array(x).dtype)), x)
    np.testing.assert_allclose(np.array(x), exact, atol=ERROR)
    assert result.converged and len(result.residuals) == result.iterations + 1 and result.residual < 1e-4 * result.reference
    return result


@pytest.mark.parametrize("method", ["cg", "minres", "gmres"])
@pytest.mark.parametrize("preconditioner", [None, "jacobi", lambda r, z: z.axpy(2, r)])
def test_each_method_finds_a_parabola(ceed, method, preconditioner):
    check_parabola(ceed, solvers.Solver(line_poisson(ceed), method, [SIZE - 1, 0], preconditioner, restart=SIZE))


def test_levels_come_from_bases_operators_and_pyamg(ceed):
    import pyamg

    operator = line_poisson(ceed)
    multigrid = solvers.Multigrid(operator, np.isin(np.arange(SIZE), [0, SIZE - 1]))
    solver = solvers.Solver(operator, preconditioner=multigrid)
    multigrid.add_basis(line_restriction(ceed, CELLS, 2), ceed.BasisTensorH1Lagrange(1, 1, 2, 3, sf.GAUSS))
    assert check_parabola(ceed, solver).iterations < 10

    multigrid.truncate(1)
    multigrid.add_operator(line_poisson(ceed, 2), *line_transfers(ceed))
    assert list(multigrid.coarsest_constrained()) == [0, CELLS]
    matrix = multigrid.coarsest_matrix()
    np.testing.assert_allclose(matrix.toarray()[:3, :4] / CELLS, [[1, 0, 0, 0], [0, 2, -1, 0], [0, -1, 2, -1]], atol=1e-5)
    hierarchy = pyamg.smoothed_aggregation_solver(matrix.astype(float), max_coarse=3)
    multigrid.add_pyamg(hierarchy)
    multigrid.update()
    assert multigrid.num_levels == 1 + len(hierarchy.levels) > 3
    assert check_parabola(ceed, solver).iterations < 12
    precision, reason = multigrid.get_precision()
    assert precision == "single" or reason

    b, x = vector_of(ceed, np.ones(SIZE)), ceed.Vector(SIZE)
    multigrid.apply(b, x)
    assert x.dot(b) == pytest.approx(np.sum(np.array(x)), rel=1e-5) and x.dot(b) > 0


def test_pyamg_can_start_at_the_finest_level(ceed):
    import pyamg

    operator = line_poisson(ceed)
    multigrid = solvers.Multigrid(operator, [0, SIZE - 1], degree=4)
    multigrid.add_pyamg(pyamg.smoothed_aggregation_solver(multigrid.coarsest_matrix().astype(float), max_coarse=3))
    assert check_parabola(ceed, solvers.Solver(operator, preconditioner=multigrid)).iterations < 12


def test_the_transpose_of_the_prolongation_is_the_restriction(ceed):
    prolongation, restriction = line_transfers(ceed)
    values = np.arange(SIZE) ** 2
    np.testing.assert_allclose(applied(prolongation.transpose(), values), applied(restriction, values), rtol=1e-5)


def test_the_transpose_of_an_interpolation_to_points_deposits(ceed):
    """Two cells of degree 1, with two points in the first and one in the second."""
    points = ceed.AtPointsElemRestriction(2, 3, 1, 3, [3, 5, 6, 0, 1, 2])
    operator = ceed.AtPointsOperator(ceed.IdentityQFunction(1, sf.EVAL_INTERP, sf.EVAL_NONE), points, vector_of(ceed, [-0.5, 0, 0.5]))
    operator.set_field("input", line_restriction(ceed, 2, 2), ceed.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS), sf.VECTOR_ACTIVE)
    operator.set_field("output", points, sf.BASIS_NONE, sf.VECTOR_ACTIVE)
    np.testing.assert_allclose(applied(operator.transpose(), [4, 2, 8]), [4, 4, 6], rtol=1e-5)


def test_an_update_follows_stored_data_into_and_out_of_its_compact_form(host):
    cells = 20000
    random = np.random.default_rng(0)
    weights = np.tile(host.gauss_quadrature(4)[1], cells)
    data = vector_of(host, weights)
    restriction, basis = line_restriction(host, cells, 3), host.BasisTensorH1Lagrange(1, 1, 3, 4, sf.GAUSS)
    operator = host.Operator(host.QFunctionByName("MassApply"))
    operator.set_field("u", restriction, basis, sf.VECTOR_ACTIVE)
    operator.set_field("qdata", host.StridedElemRestriction(cells, 4, 1, weights.size, [1, 4, 4]), sf.BASIS_NONE, data)
    operator.set_field("v", restriction, basis, sf.VECTOR_ACTIVE)
    multigrid = solvers.Multigrid(operator)
    multigrid.add_basis(line_restriction(host, cells, 2), host.BasisTensorH1Lagrange(1, 1, 2, 4, sf.GAUSS))
    x = host.Vector(2 * cells + 1)
    for factors in (1, np.repeat(random.integers(1, 99, cells), 4), random.integers(1000, 2000, weights.size), 1 / 64):
        data.set_array(weights * np.asarray(factors, weights.dtype))
        multigrid.update()
        multigrid.apply(vector_of(host, applied(operator, np.ones(len(x)))), x)
        np.testing.assert_allclose(np.array(x), 1, atol=0.1)


def test_a_failure_raises_unless_it_is_asked_for(host):
    solver = solvers.Solver(line_poisson(host), constrained={0, SIZE - 1}, max_iterations=2)
    with pytest.raises(solvers.ConvergenceError, match="did not converge: after 2 iterations") as raised:
        check_parabola(host, solver)
    assert raised.value.result.reason == "max_iterations"
    assert solver.solve(vector_of(host, np.full(SIZE, np.nan)), vector_of(host, np.zeros(SIZE)), check=False).reason == "not_finite"


@pytest.mark.parametrize("role", ["monitor", "preconditioner"])
def test_an_exception_in_a_callback_ends_the_solve_and_is_raised(host, role):
    failures = [KeyboardInterrupt()]

    def callback(first, second):
        if failures:
            raise failures.pop()
        if role == "preconditioner":
            second.copy_from(first)

    solver = solvers.Solver(line_poisson(host), constrained=[0, SIZE - 1], **{role: callback})
    with pytest.raises(KeyboardInterrupt):
        check_parabola(host, solver)
    check_parabola(host, solver)


def test_a_monitor_cancels(host):
    solver = solvers.Solver(line_poisson(host), constrained=[0], monitor=lambda iteration, residual: iteration == 4)
    result = solver.solve(vector_of(host, np.ones(SIZE)), vector_of(host, np.zeros(SIZE)), check=False)
    assert (result.reason, result.iterations) == ("cancelled", 4)


def test_mistakes_are_named(host):
    operator = line_poisson(host)
    with pytest.raises(ValueError, match="one of 'cg', 'minres', 'gmres', not 'bicg'"):
        solvers.Solver(operator, "bicg")
    with pytest.raises(TypeError, match="not 'ilu'"):
        solvers.Solver(operator, preconditioner="ilu")
    with pytest.raises(ValueError, match="mask of constrained unknowns has 2 entries"):
        solvers.Multigrid(operator, [True, False])
    with pytest.raises(ValueError, match="would become 0"):
        solvers.Multigrid(operator, [0.5])
    with pytest.raises(sf.Error, match="prolongation is 3 by 2, but must be 33 by 2"):
        solvers.Multigrid(operator).add_matrices(np.eye(2), np.ones((3, 2)))
