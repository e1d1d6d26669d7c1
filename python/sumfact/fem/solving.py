"""Solving a form, and what can be asked of the solution."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import ufl
from ufl.algorithms import extract_coefficients
from ufl.algorithms.analysis import extract_constants, extract_type

from .._arrays import Array
from .assembly import LinearForm, assemble, checked_form
from .dirichlet import Constraints
from .functions import Constant, Function
from .groups import Where
from .integrals import terms_of, with_fixed_degrees
from .linear import METHODS, LinearSolver
from .lowering import deep_recursion
from .newton import Newton
from .progress import Progress
from .singular import EPSILON, SingularError
from .spaces import functionspace

_DEFAULT_RTOL = max(1e-10, 100 * EPSILON)


class _Problem:
    """A compiled equation. It stays with its form, so that a loop over time steps or loads compiles and sets up once."""

    def __init__(self, lhs: Any, rhs: Any, unknown: Function) -> None:
        self.rhs = rhs
        self.unknown = unknown
        form = lhs - rhs if isinstance(rhs, ufl.Form) else lhs
        _, spaces = checked_form(form)
        if not spaces or any(space != unknown.function_space for space in spaces):
            raise ValueError("the form needs a test function, and that and any trial function must be in the space of the unknown function")
        # With a trial function, the unknown function in the form stands for its values before the solve.
        self.previous = unknown.copy() if len(spaces) == 2 and unknown in form.coefficients() else None
        if len(spaces) == 2:
            form = ufl.replace(form, {form.arguments()[1]: unknown} | ({} if self.previous is None else {unknown: self.previous}))
        self.form = with_fixed_degrees(form, unknown)
        self.residual = LinearForm(self.form)
        self.jacobian = ufl.derivative(self.form, unknown, ufl.TrialFunction(unknown.function_space))
        self._solver: LinearSolver | None = None

    def is_linear(self) -> bool:
        """Whether the derivative is free of the unknown, and so is every condition, whose derivative UFL takes to be zero."""
        expressions = [integrand for term in terms_of(self.jacobian) for integrand in term.integrands]
        for term in terms_of(self.form):
            for integrand in term.integrands:
                expressions += extract_type(integrand, ufl.classes.Condition)
        return not any(self.unknown in extract_coefficients(expression) for expression in expressions)

    def solver(self, constrained: Array, method: str) -> LinearSolver:
        if self._solver is None or self._solver.method != method or not np.array_equal(self._solver.constrained, constrained):
            self._solver = LinearSolver(self.jacobian, constrained, method)
        return self._solver


def _problem(equation: Any, unknown: Function) -> _Problem:
    lhs, rhs = (equation.lhs, equation.rhs) if isinstance(equation, ufl.equation.Equation) else (equation, 0)
    if not isinstance(lhs, ufl.Form) or not (isinstance(rhs, ufl.Form) or rhs == 0):
        raise TypeError("solve takes a form F, or F == 0, or an equation a == L between forms")
    if not isinstance(unknown, Function):
        raise TypeError(f"the unknown must be a fem.Function, which receives the solution, not {type(unknown).__name__}")
    known = lhs._cache.get(__name__)
    if known is None or known.unknown is not unknown or known.rhs is not rhs:
        lhs._cache[__name__] = _Problem(lhs, rhs, unknown)
    problem: _Problem = lhs._cache[__name__]
    return problem


class Solution:
    """What `solve` returns. The values themselves are in the unknown function.

    `method` names the linear solver, `iterations` has its count for each step of Newton's method, and `residuals` the norm of the
    residual at the start and after each step. `seconds` is the time of the linear solves, without their set-up.
    """

    def __init__(self, problem: _Problem, solver: LinearSolver, constraints: Constraints, newton: Newton, rtol: float) -> None:
        self._problem = problem
        self._solver = solver
        self._constraints = constraints
        self._forces = newton.forces
        self._rtol = rtol
        self.method = solver.description
        self.iterations = newton.iterations
        self.residuals = newton.residuals
        self.seconds = newton.seconds

    def __repr__(self) -> str:
        return f"<Solution by {self.method}: iterations {self.iterations}, residual {self.residuals[0]:.1e} to {self.residuals[-1]:.1e}>"

    def reaction(self, where: Where) -> Any:
        """What the Dirichlet condition on a group supplies: the force on a solid, or the heat that flows in.

        It is the form's residual, summed over the fixed unknowns for each component, so the reactions balance the loads exactly.
        """
        return self._constraints.reaction(where, self._forces)

    @deep_recursion()
    def gradient(self, functional: Any, coefficient: Function | Constant) -> Any:
        """The derivative of a functional of the solution with respect to a function's unknowns or a constant's value.

        It takes one linear solve, with the adjoint. The functions and constants must still be as they were in the solve.
        """
        problem = self._problem
        mesh, spaces = checked_form(functional)
        if spaces:
            raise ValueError("the gradient is that of a functional, which has no test or trial function")
        self._check_coefficient(functional, coefficient)
        functional = with_fixed_degrees(functional)
        lagrangian = functional + ufl.replace(problem.form, {problem.form.arguments()[0]: self._adjoint(functional)})
        if isinstance(coefficient, Function):
            return assemble(ufl.derivative(lagrangian, coefficient))
        # UFL differentiates with respect to functions only.
        by_cell = Function(functionspace(mesh, ("DG", 0, coefficient.ufl_shape))).interpolate(coefficient.value)
        derivatives = assemble(ufl.derivative(ufl.replace(lagrangian, {coefficient: by_cell}), by_cell))
        return derivatives.reshape(-1, *coefficient.ufl_shape).sum(axis=0)

    def _check_coefficient(self, functional: Any, coefficient: Any) -> None:
        def holds(expression: Any) -> bool:
            return any(coefficient is found for found in (*extract_coefficients(expression), *extract_constants(expression)))

        if not isinstance(coefficient, Function | Constant) or coefficient is self._problem.unknown:
            raise TypeError("the gradient is taken with respect to a fem.Function or a fem.Constant other than the unknown")
        if any(map(holds, self._constraints.expressions)):
            raise NotImplementedError("the gradient with respect to a coefficient of a Dirichlet value is not supported")
        if not holds(functional) and not holds(self._problem.form):
            raise ValueError("neither the functional nor the form holds that coefficient")

    def _adjoint(self, functional: Any) -> Function:
        unknown = self._problem.unknown
        constrained = self._constraints.unknowns
        rhs = -assemble(ufl.derivative(functional, unknown))
        rhs[constrained] = 0
        with Progress("solving the adjoint problem") as progress:
            solver = self._solver
            if not solver.form.is_symmetric:
                solver = LinearSolver(ufl.adjoint(self._problem.jacobian), constrained, solver.method)
            solver.update()
            return Function(unknown.function_space, solver.solve(rhs, self._rtol, progress))


@deep_recursion()
def solve(
    equation: Any,
    u: Function,
    dirichlet: Mapping[Any, Any] | None = None,
    *,
    method: str = "auto",
    rtol: float = _DEFAULT_RTOL,
    max_steps: int = 50,
) -> Solution:
    """Finds the function `u` for which a form is zero for every test function, or for which `a == L`.

    `dirichlet` maps groups to values: numbers, UFL expressions or functions of x, or a tuple of these with None for a free component.
    A nonlinear form is solved by Newton's method from the values in `u`, in at most `max_steps` steps. `method` is "auto",
    "multigrid", "jacobi" or "direct", and `rtol` is the factor by which the residual must fall. If this raises, `u` is unchanged.
    """
    if method not in METHODS:
        raise ValueError(f"method is {method!r}, and must be one of {', '.join(METHODS)}")
    if not 0 < rtol < 1 or max_steps < 1:
        raise ValueError(f"rtol must be between 0 and 1 and max_steps at least 1, but they are {rtol} and {max_steps}")
    with Progress("solving") as progress:
        progress.detail = "compiling"
        problem = _problem(equation, u)
        constraints = Constraints(u.function_space, {} if dirichlet is None else dirichlet)
        before = u.x.array.copy()
        if problem.previous is not None:
            problem.previous.x.array = before
        solver = problem.solver(constraints.unknowns, method)
        newton = Newton(problem.residual, solver, u.x.array, constraints, progress)
        try:
            if problem.is_linear():
                newton.solve_linear(rtol)
            else:
                newton.solve(rtol, max_steps)
        except BaseException as error:
            u.x.array = before
            if isinstance(error, SingularError) and not problem.is_linear():
                error.add_note(
                    "The form is not linear, so its derivative may be singular only at these values of u: try starting from others."
                )
            raise
    return Solution(problem, solver, constraints, newton, rtol)
