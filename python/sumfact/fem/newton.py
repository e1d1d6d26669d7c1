"""Newton's method with a line search, of which a linear problem needs one step."""

from __future__ import annotations

import math

import numpy as np

from .._arrays import Array
from ..solvers import ConvergenceError, Result
from .assembly import LinearForm
from .dirichlet import Constraints
from .linear import LinearSolver
from .progress import Progress
from .singular import EPSILON

# The loosest tolerance of a step's linear solve.
_LOOSEST_STEP = 1e-4
# A linear problem takes a further step if some rows are so much stiffer than the others that the first served only those.
_MOST_LINEAR_STEPS = 3
_SHORTEST_STEP = 2.0**-20
# Armijo's rule: a step must bring this share of the fall that the derivative predicts.
_SUFFICIENT_FALL = 1e-4


def _norm(values: Array) -> float:
    with np.errstate(over="ignore"):
        return float(np.linalg.norm(values))


class Newton:
    """One solve, which changes `unknowns` in place. It records the norm of each residual and the iterations of each step."""

    def __init__(self, residual: LinearForm, solver: LinearSolver, unknowns: Array, constraints: Constraints, progress: Progress) -> None:
        self._residual = residual
        self._solver = solver
        self._unknowns = unknowns
        self._constraints = constraints
        self._progress = progress
        self.residuals: list[float] = []
        self.iterations: list[int] = []
        self.seconds = 0.0
        # The last residual at the constrained unknowns.
        self.forces = np.empty(0)

    def _gap(self) -> Array:
        """What the constrained unknowns still lack of their values."""
        return np.asarray(self._constraints.values.astype(self._unknowns.dtype) - self._unknowns[self._constraints.unknowns])

    def _rhs(self) -> Array:
        """The right-hand side of a step. It includes the effect of closing the gap, so that the interior follows the boundary."""
        fixed = self._constraints.unknowns
        values = self._residual.evaluate()
        self.forces = values[fixed]
        if (gap := self._gap()).any():
            lift = np.zeros_like(values)
            lift[fixed] = gap
            values += self._solver.multiply(lift)
        values[fixed] = 0
        return np.negative(values, out=values)

    def _start(self) -> Array:
        self._solver.update()
        rhs = self._rhs()
        self.residuals.append(_norm(rhs))
        if not math.isfinite(self.residuals[0]):
            raise FloatingPointError(
                "the form is not finite at the start: check its functions and constants, and the unknown's first values"
            )
        return rhs

    def _direction(self, rhs: Array, rtol: float) -> Array:
        step = self._solver.solve(rhs, rtol, self._progress)
        self.iterations.append(self._solver.iterations)
        self.seconds += self._solver.seconds
        return step

    def solve_linear(self, rtol: float) -> None:
        """Solves a linear problem, whatever the first values."""
        self._unknowns[:] = 0
        self._unknowns[self._constraints.unknowns] = self._constraints.values
        rhs = self._start()
        for _ in range(_MOST_LINEAR_STEPS):
            self._unknowns += self._direction(rhs, rtol)
            rhs = self._rhs()
            self.residuals.append(_norm(rhs))
            if self._solver.is_negligible(rhs, self._unknowns, rtol):
                return

    def solve(self, rtol: float, max_steps: int) -> None:
        """Takes steps until the residual has fallen by `rtol`, or only rounding errors are left."""
        rhs = self._start()
        # Changes are measured against the solution. If that is zero, they are measured against this.
        least_size = rtol * abs(self._unknowns).max()
        while self.residuals[-1] > 0 or self._gap().any():
            if len(self.iterations) == max_steps:
                raise self._failure("max_iterations", f"it took {max_steps} steps")
            self._progress.text = f"Newton step {len(self.iterations) + 1}, residual {self.residuals[-1]:.1e}"
            if self.iterations:
                self._solver.update()
            step = self._direction(rhs, self._step_tolerance(rtol))
            step[self._constraints.unknowns] = self._gap()
            sizes = np.maximum(abs(self._unknowns), least_size)
            longest_change = abs(step).max()
            is_tiny = longest_change <= math.sqrt(EPSILON) * sizes.max()
            rhs = self._search_line(step, is_tiny)
            self.residuals.append(_norm(rhs))

            has_fallen = self.residuals[-1] <= rtol * self.residuals[0]
            # A residual that was huge at first has fallen that far long before the end, so what is left must be small in itself too.
            has_settled = longest_change <= math.sqrt(rtol) * sizes.max() and self._solver.is_negligible(rhs, sizes, rtol)
            has_stalled = is_tiny and self.residuals[-1] > self.residuals[-2] / 2
            if ((has_fallen and has_settled) or has_stalled) and not self._gap().any():
                return

    def _step_tolerance(self, rtol: float) -> float:
        """The solves tighten as the residual falls, which keeps the convergence quadratic, but not far beyond what the goal needs."""
        fall = self.residuals[-1] / (self.residuals[0] or 1)
        fall_to_goal = rtol / max(fall, rtol)
        return min(_LOOSEST_STEP, max(fall, fall_to_goal / 10))

    def _search_line(self, step: Array, is_tiny: bool) -> Array:
        """Moves along the step, halving it until that is progress. Returns the next right-hand side."""
        start = self._unknowns.copy()
        length = 1.0
        while length >= _SHORTEST_STEP:
            self._unknowns[:] = start + length * step
            if length == 1:
                self._unknowns[self._constraints.unknowns] = self._constraints.values
            rhs = self._rhs()
            if math.isfinite(_norm(rhs)) and (is_tiny or self._is_progress(rhs, step, length)):
                return rhs
            length /= 2
        raise self._failure("stagnated", "no step along its direction brings it nearer")

    def _is_progress(self, rhs: Array, step: Array, length: float) -> bool:
        if _norm(rhs) <= (1 - _SUFFICIENT_FALL * length) * self.residuals[-1]:
            return True
        # A good step can raise the residual, as when a slender solid turns. Deuflhard's test asks that the next step be shorter.
        return _norm(self._solver.solve(rhs, _LOOSEST_STEP, self._progress)) <= (1 - length / 2) * _norm(step)

    def _failure(self, reason: str, cause: str) -> ConvergenceError:
        message = (
            f"Newton's method did not converge: {cause}, and the residual went from {self.residuals[0]:.2e} to {self.residuals[-1]:.2e}. "
            "Start nearer the solution, or apply the load in several solves"
        )
        return ConvergenceError(Result(reason, message, len(self.iterations), np.array(self.residuals), self.residuals[0]))
