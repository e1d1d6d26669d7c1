"""Chooses how to solve a linear system, and keeps what it has set up for as long as the matrix stays the same."""

from __future__ import annotations

import dataclasses
import time
from typing import Any, NamedTuple

import numpy as np

from .. import solvers
from .._arrays import SCALAR, Array
from ..constants import EVAL_GRAD
from .assembly import BilinearForm
from .direct import Factors
from .multigrid import Hierarchy, UnsuitableError
from .progress import Progress
from .singular import EPSILON, SingularError

METHODS = ("auto", "multigrid", "jacobi", "direct")
# The most unknowns that "auto" factorises, by the dimension of the mesh. On Stokes flow with three fifths as many, SciPy takes 11 s
# and up to 1 GB.
_DIRECT_LIMITS = {2: 150_000, 3: 35_000}
_MAX_ITERATIONS = {"multigrid": 500, "jacobi": 50_000}
_GMRES_RESTART = 50
# Random vectors that estimate a row's size, to about a third.
_NUM_PROBES = 16
# The rows' own units and the solver's norm differ by a modest factor, and a row's rounding error is that of its many terms.
_MARGIN = 20
# The huge solution of a singular problem has huge rounding errors too, so the residual must also have fallen by this much.
_LEAST_FALL = 1e-4


class _Attempt(NamedTuple):
    method: str
    krylov: str = ""

    def __str__(self) -> str:
        return f"{self.krylov} with {self.method}" if self.krylov else self.method


class LinearSolver:
    """Solves with a bilinear form's operator, on the unknowns that are not constrained."""

    def __init__(self, form: Any, constrained: Array, method: str) -> None:
        self.constrained = constrained
        self.method = method
        self._ufl_form = form
        self._sign = 1
        self._load()
        self._attempts = self._plan()
        # What the last solve used.
        self.description = "no method"
        self.iterations = 0
        self.seconds = 0.0

    def _load(self) -> None:
        self.form = BilinearForm(self._ufl_form if self._sign > 0 else -self._ufl_form)
        self._ceed = self.form.spaces[0].mesh.ceed
        self._operator = self.form.operator()
        self._hierarchy: Hierarchy | None = None
        self._forget()

    def _forget(self) -> None:
        self._diagonal: Array | None = None
        # For each attempt, its factors or its Krylov solver's preconditioner.
        self._prepared: dict[_Attempt, Any] = {}

    def update(self) -> None:
        """Follows the form's functions and constants."""
        if self.form.refresh():
            self._forget()

    def _plan(self) -> list[_Attempt]:
        space = self.form.spaces[0]
        modes = {field.mode for kernels in self.form.terms.values() for field in kernels.apply.outputs}
        definite, general = ("cg", "minres") if self.form.is_symmetric else ("gmres", "gmres")
        if self.method == "multigrid" and not space._is_lagrange():
            raise ValueError("multigrid needs a Lagrange space that is not mixed")
        if self.method != "auto":
            return [_Attempt(self.method, {"multigrid": definite, "jacobi": general, "direct": ""}[self.method])]
        is_small = space.num_dofs - len(self.constrained) <= _DIRECT_LIMITS[space.mesh.topological_dimension]
        last_resort = _Attempt("direct") if is_small else _Attempt("jacobi", general)
        if space._is_lagrange() and EVAL_GRAD in modes:
            return [_Attempt("multigrid", definite), last_resort]
        if len(space._parts) == 1 and space._parts[0].family.is_nodal and self.form.is_symmetric:
            return [_Attempt("jacobi", definite), last_resort]
        return [last_resort]

    def multiply(self, values: Array) -> Array:
        """The product with the whole operator."""
        product = np.empty_like(values)
        vector = self._ceed.asvector(product)
        self._operator.apply(self._ceed.asvector(values), vector)
        vector.sync_array()
        return product if self._sign > 0 else -product

    def _free_diagonal(self) -> Array:
        """The diagonal, with zeros at the constrained unknowns. An operator with a negative one is replaced by its negative."""
        if self._diagonal is None:
            diagonal = np.empty(self.form.spaces[0].num_dofs, SCALAR)
            vector = self._ceed.asvector(diagonal)
            self._operator.linear_assemble_diagonal(vector)
            vector.sync_array()
            diagonal[self.constrained] = 0
            if not np.isfinite(diagonal.sum()):
                raise FloatingPointError("the matrix is not finite: the form's derivative has no value with these functions and constants")
            if diagonal.max() <= 0 and diagonal.min() < 0:
                self._sign = -self._sign
                self._load()
                diagonal = -diagonal
            self._diagonal = diagonal
        return self._diagonal

    def is_negligible(self, residual: Array, unknowns: Array, rtol: float) -> bool:
        """Whether a residual is small in each row's own units. A norm hears only the stiffest rows, such as those of a penalty."""
        diagonal = self._free_diagonal()
        corrections = np.divide(residual, diagonal, out=np.zeros_like(residual), where=diagonal != 0)
        return bool(np.linalg.norm(corrections) <= _MARGIN * max(rtol, EPSILON) * np.linalg.norm(unknowns))

    def _scaling(self) -> Array:
        """A positive diagonal. Where the operator's is zero, as for a pressure, it estimates that of the Schur complement."""
        scaling = abs(self._free_diagonal())
        is_missing = scaling == 0
        is_missing[self.constrained] = False
        if is_missing.any():
            weights = 1 / np.sqrt(np.where(scaling > 0, scaling, np.inf))
            generator = np.random.default_rng(0)
            for _ in range(_NUM_PROBES):
                probe = weights * generator.standard_normal(len(weights)).astype(SCALAR)
                scaling[is_missing] += self.multiply(probe)[is_missing] ** 2 / _NUM_PROBES
        return np.where(scaling > 0, scaling, 1)

    def _prepare(self, attempt: _Attempt) -> Any:
        """An attempt's factors or preconditioner."""
        diagonal = self._free_diagonal()
        is_positive = np.count_nonzero(diagonal > 0) == len(diagonal) - len(self.constrained)
        if not is_positive and (attempt.method == "multigrid" or attempt.krylov == "cg"):
            raise UnsuitableError("the diagonal is not positive")
        if attempt.method == "direct":
            return Factors(self._operator.to_sparse(), self.constrained)
        if attempt.method == "jacobi":
            return self._ceed.asvector(self._scaling())
        self._hierarchy = self._hierarchy or Hierarchy(self.form, self._operator, self.constrained)
        return self._hierarchy.set_up()

    def solve(self, rhs: Array, rtol: float, progress: Progress) -> Array:
        """The solution for a right-hand side that is zero at the constrained unknowns, as the solution is."""
        if not self.form.terms:
            raise SingularError("the form does not depend on the unknown function")
        self.iterations = 0
        self.seconds = 0.0
        if len(self.constrained) == len(rhs):
            return np.zeros_like(rhs)
        failures: dict[_Attempt, Exception] = {}
        for attempt in self._attempts:
            try:
                return self._solve_by(attempt, rhs, rtol, progress)
            except (UnsuitableError, solvers.ConvergenceError) as error:
                failures[attempt] = error
        message = ". ".join(f"{attempt} failed: {error}" for attempt, error in failures.items())
        message += ". The problem may be singular; method='direct' would tell, if there is memory for it"
        last_failure = failures[self._attempts[-1]]
        if isinstance(last_failure, solvers.ConvergenceError):
            raise solvers.ConvergenceError(dataclasses.replace(last_failure.result, message=message))
        raise ValueError(message)

    def _solve_by(self, attempt: _Attempt, rhs: Array, rtol: float, progress: Progress) -> Array:
        if attempt not in self._prepared:
            progress.detail = f"setting up {attempt}"
            self._prepared[attempt] = self._prepare(attempt)
        self.description = str(attempt)
        signed_rhs = rhs if self._sign > 0 else -rhs
        start = time.perf_counter()
        if attempt.method == "direct":
            solution: Array = self._prepared[attempt].solve(signed_rhs)
        else:
            solution = self._iterate(attempt, signed_rhs, rtol, progress)
        self.seconds = time.perf_counter() - start
        return solution

    def _iterate(self, attempt: _Attempt, rhs: Array, rtol: float, progress: Progress) -> Array:
        def monitor(iteration: int, residual: float) -> None:
            progress.detail = f"{attempt}, iteration {iteration}, residual {residual:.1e}"

        solver = solvers.Solver(
            self._operator,
            method=attempt.krylov,
            constrained=self.constrained,
            preconditioner=self._prepared[attempt],
            rtol=rtol,
            max_iterations=_MAX_ITERATIONS[attempt.method],
            restart=_GMRES_RESTART,
            monitor=monitor,
        )
        solution = np.empty_like(rhs)
        vector = self._ceed.asvector(solution)
        vector.set_value(0)
        result = solver.solve(self._ceed.asvector(rhs), vector, check=False)
        vector.sync_array()
        self.iterations = result.iterations
        if not result.converged and not self._is_at_rounding(result, rhs, solution):
            raise solvers.ConvergenceError(result)
        return solution

    def _is_at_rounding(self, result: solvers.Result, rhs: Array, solution: Array) -> bool:
        """Whether a solve got as far as the precision allows, which for a slender solid may be short of the tolerance."""
        if result.reason != "stagnated" or result.residual > _LEAST_FALL * result.reference:
            return False
        return self.is_negligible(rhs - self._sign * self.multiply(solution), solution, EPSILON)
