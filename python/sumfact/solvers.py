"""Krylov methods and multigrid, which run on the operator's resource."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import SCALAR, Array, convert, copied
from ._library import Error, ffi, from_c, lib
from ._object import Object, handle_of
from .basis import Basis
from .operators import Operator, _Operator
from .restriction import _Restriction
from .vector import Vector

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["ConvergenceError", "Multigrid", "Result", "Solver", "transfers"]

_METHODS = {"cg": lib.SUMFACT_METHOD_CG, "minres": lib.SUMFACT_METHOD_MINRES, "gmres": lib.SUMFACT_METHOD_GMRES}
_SMOOTHERS = {"diagonal": lib.SUMFACT_SMOOTHER_DIAGONAL, "point_blocks": lib.SUMFACT_SMOOTHER_POINT_BLOCKS}
_PRECISIONS = {"single": lib.CEED_SCALAR_FP32, "double": lib.CEED_SCALAR_FP64}
_DEFAULT_RTOL = 1e-8 if SCALAR == np.float64 else 1e-5


def _choose(name: str, choices: dict[str, int], choice: str) -> int:
    if choice not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {choice!r}")
    return choices[choice]


def _index_array(constrained: Any, length: int) -> Array:
    """Indices, given as such or as a mask."""
    given = np.asarray(sorted(constrained) if isinstance(constrained, set | frozenset) else constrained)
    if given.dtype == bool:
        if given.size != length:
            raise ValueError(f"the mask of constrained unknowns has {given.size} entries, but the operator has {length} unknowns")
        given = np.flatnonzero(given)
    return convert(given, np.int32, "constrained").ravel()


class _SparseArgument:
    """A SciPy matrix as C takes it. `pointer` is valid while this object lives."""

    def __init__(self, matrix: Any, name: str) -> None:
        from scipy.sparse import csr_array

        rows = csr_array(matrix)
        if np.iscomplexobj(rows):
            raise TypeError(f"{name} must be real, not {rows.dtype}")
        self._arrays = [
            ffi.from_buffer("CeedInt[]", convert(rows.indptr, np.int32, f"the row starts of {name}")),
            ffi.from_buffer("CeedInt[]", convert(rows.indices, np.int32, f"the columns of {name}")),
            ffi.from_buffer("CeedScalar[]", np.ascontiguousarray(rows.data, SCALAR)),
        ]
        self.pointer = ffi.new("SumfactSparseMatrix *", [*rows.shape, *self._arrays])


def transfers(parts: Iterable[tuple[_Restriction, _Restriction, Basis]]) -> tuple[Operator, Operator]:
    """The prolongation from a coarse space to a fine one, and its transpose.

    Each part of the mesh gives (fine restriction, coarse restriction, interpolation). The interpolation's nodes are those of a coarse cell,
    and its points are the fine nodes in that cell.
    """
    listed = list(parts)
    if not listed:
        raise ValueError("transfers need at least one part")
    kinds = ("CeedElemRestriction", "CeedElemRestriction", "CeedBasis")
    arrays = [[handle_of(item, kind) for item in items] for kind, items in zip(kinds, zip(*listed, strict=True), strict=True)]
    first = listed[0][0]
    made = ffi.new("CeedOperator[2]")
    first._gate.call(lib.SumfactOperatorCreateTransfers, len(listed), *arrays, made, made + 1)
    return first._adopt(Operator, made[0], listed), first._adopt(Operator, made[1], listed)


class _OnOperator(Object):
    """An object that is made from an operator and its constrained unknowns."""

    def _create_on(self, op: _Operator, constrained: Any, constructor: Any, *arguments: Any) -> None:
        handle_of(op, "CeedOperator")
        op._require_linear()
        self._constrained = _index_array(constrained, op.shape[0])
        indices = ffi.from_buffer("CeedInt[]", self._constrained)
        self._own(op._ceed, op._get(constructor, self._ctype, *arguments, self._constrained.size, indices))
        self._kept = (op,)

    def __str__(self) -> str:
        return repr(self)


class Multigrid(_OnOperator):
    """A V-cycle with Chebyshev smoothing, for an operator that is symmetric positive definite or nearly so.

    `op` is the finest level, and may be a cheaper form of the operator to be solved. `constrained` holds the indices of the unknowns that a
    Dirichlet condition fixes, or a mask. The smoother divides by the "diagonal" or the "point_blocks", and takes `degree` steps on each
    side of the coarse correction. With "single", the cycle runs in single precision where that is safe and the resource can.
    """

    _ctype = "SumfactMultigrid"

    def __init__(
        self, op: _Operator, constrained: Any = (), smoother: str = "diagonal", degree: int = 3, precision: str = "single"
    ) -> None:
        self._create_on(op, constrained, lib.SumfactMultigridCreate)
        self._call(lib.SumfactMultigridSetSmoother, _choose("smoother", _SMOOTHERS, smoother), degree)
        self._call(lib.SumfactMultigridSetPrecision, _choose("precision", _PRECISIONS, precision))

    @property
    def num_levels(self) -> int:
        """The number of levels, with the finest."""
        # Each level keeps one item.
        return len(self._kept)

    def add_basis(self, restriction: _Restriction, basis: Basis) -> None:
        """Adds a level: the coarsest operator on a smaller basis with the same points."""
        self._call(lib.SumfactMultigridAddBasis, handle_of(restriction, "CeedElemRestriction"), handle_of(basis, "CeedBasis"))
        self._kept += (restriction,)

    def add_operator(self, op: _Operator, prolongation: _Operator, restriction: _Operator | None = None) -> None:
        """Adds a level with the caller's operator and transfers. The default restriction is the transpose of the prolongation."""
        optional = ffi.NULL if restriction is None else handle_of(restriction, "CeedOperator")
        self._call(lib.SumfactMultigridAddOperator, handle_of(op, "CeedOperator"), handle_of(prolongation, "CeedOperator"), optional)
        self._kept += ((op, prolongation, restriction),)

    def add_matrices(self, matrix: Any, prolongation: Any, restriction: Any = None) -> None:
        """The same with SciPy's sparse matrices, which are copied."""
        required = [_SparseArgument(matrix, "matrix"), _SparseArgument(prolongation, "prolongation")]
        optional = None if restriction is None else _SparseArgument(restriction, "restriction")
        self._call(lib.SumfactMultigridAddMatrix, required[0].pointer, required[1].pointer, optional.pointer if optional else ffi.NULL)
        self._kept += (None,)

    def add_pyamg(self, hierarchy: Any) -> None:
        """Adds the coarse levels of a PyAMG solver that was set up for `coarsest_matrix()`."""
        for fine, coarse in zip(hierarchy.levels, hierarchy.levels[1:], strict=False):
            self.add_matrices(coarse.A, fine.P, fine.R)

    def truncate(self, num_levels: int) -> None:
        """Removes all but the finest `num_levels` levels."""
        self._call(lib.SumfactMultigridTruncate, num_levels)
        self._kept = self._kept[:num_levels]

    def _get_coarsest(self, matrix: Any) -> Array:
        count, indices = ffi.new("CeedSize *"), ffi.new("const CeedInt **")
        self._call(lib.SumfactMultigridGetCoarsest, matrix, count, indices)
        return copied(indices[0], count[0], np.int32)

    def coarsest_constrained(self) -> Array:
        """The constrained unknowns of the coarsest level: those whose prolongation reaches a constrained one."""
        with self._gate.lock:
            return self._get_coarsest(ffi.NULL)

    def coarsest_matrix(self) -> csr_array:
        """The matrix of the coarsest level. The rows and columns of constrained unknowns hold only the diagonal."""
        from scipy.sparse import csr_array

        slot = ffi.new("const SumfactSparseMatrix **")
        with self._gate.lock:
            self._get_coarsest(slot)
            size = slot[0].num_rows
            starts = copied(slot[0].row_starts, size + 1, np.int32)
            arrays = copied(slot[0].values, int(starts[-1])), copied(slot[0].columns, int(starts[-1]), np.int32), starts
        matrix = csr_array(arrays, shape=(size, size))
        matrix.sort_indices()
        return matrix

    def update(self) -> None:
        """Sets up the smoothers anew, after a change to an operator's passive inputs or context. Sparse levels stay as they are."""
        self._call(lib.SumfactMultigridUpdate)

    def apply(self, b: Vector, x: Vector) -> None:
        """Sets `x` to the result of one cycle on `b`. Constrained entries are ignored in `b`, and are zero in `x`."""
        self._call(lib.SumfactMultigridApply, handle_of(b, "CeedVector"), handle_of(x, "CeedVector"))

    def get_precision(self) -> tuple[str, str]:
        """The precision in which the cycle runs, "single" or "double", and why that is not the one that was asked for."""
        info = self._get(lib.SumfactMultigridGetInfo, "SumfactMultigridInfo *")
        return "single" if info.precision == lib.CEED_SCALAR_FP32 else "double", from_c(info.reason)


@dataclass(frozen=True)
class Result:
    """How a solve ended.

    `reason` is "converged", "max_iterations", "stagnated", "not_finite", "indefinite_operator", "indefinite_preconditioner", "singular" or
    "cancelled". `residuals` has the norm at the start and after each iteration, and `reference` that with the free unknowns at zero.
    """

    reason: str
    message: str
    iterations: int
    residuals: Array
    reference: float

    @property
    def converged(self) -> bool:
        """Whether b - A x, computed afresh, meets the tolerance."""
        return self.reason == "converged"

    @property
    def residual(self) -> float:
        """The last residual."""
        return float(self.residuals[-1])


class ConvergenceError(Error):
    """A solve ended without converging. `result` says how."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.result,)


def _callback(ctype: str, function: Callable[..., Any], raised: list[BaseException]) -> Any:
    """A C function that returns 1 if the Python function returns something true, or raises. What it raises goes into the list."""

    def note(_kind: Any, exception: BaseException, _traceback: Any) -> None:
        raised.append(exception)

    return ffi.callback(ctype, lambda _data, *arguments: bool(function(*arguments)), error=1, onerror=note)


class Solver(_OnOperator):
    """Solves A x = b by "cg", "minres" or flexible "gmres", until the residual is `rtol` times its reference, or `atol`.

    `constrained` is as for Multigrid, and by default is that of the multigrid. The preconditioner is None, "jacobi", a Vector to divide
    by, a Multigrid, or a function (r, z) that sets the Vector z. `monitor(iteration, residual)` cancels the solve by returning True.
    """

    _ctype = "SumfactSolver"

    def __init__(
        self,
        op: _Operator,
        method: str = "cg",
        constrained: Any = None,
        preconditioner: str | Vector | Multigrid | Callable[[Vector, Vector], Any] | None = None,
        rtol: float = _DEFAULT_RTOL,
        atol: float = 0,
        max_iterations: int = 1000,
        restart: int = 30,
        monitor: Callable[[int, float], Any] | None = None,
    ) -> None:
        if constrained is None:
            constrained = preconditioner._constrained if isinstance(preconditioner, Multigrid) else ()
        self._create_on(op, constrained, lib.SumfactSolverCreate, _choose("method", _METHODS, method))
        self._op = op
        self._raised: list[BaseException] = []
        self._jacobi: Vector | None = None
        self._call(lib.SumfactSolverSetTolerances, rtol, atol, max_iterations)
        self._call(lib.SumfactSolverSetRestart, restart)
        self._set_preconditioner(preconditioner)
        # There is always a monitor, since only Python code can see Ctrl-C.
        self._monitor = _callback("SumfactMonitor", monitor or (lambda _iteration, _residual: False), self._raised)
        self._call(lib.SumfactSolverSetMonitor, self._monitor, ffi.NULL)

    def _set_preconditioner(self, preconditioner: Any) -> None:
        if isinstance(preconditioner, str) and preconditioner == "jacobi":
            preconditioner = self._jacobi = Vector(self._ceed, self._op.shape[0])
        if isinstance(preconditioner, Vector):
            self._call(lib.SumfactSolverSetDiagonal, preconditioner._handle)
        elif isinstance(preconditioner, Multigrid):
            self._call(lib.SumfactSolverSetMultigrid, preconditioner._handle)
        elif callable(preconditioner):
            preconditioner = self._wrap_preconditioner(preconditioner)
            self._call(lib.SumfactSolverSetPreconditioner, preconditioner, ffi.NULL)
        elif preconditioner is not None:
            raise TypeError(f'the preconditioner must be None, "jacobi", a Vector, a Multigrid or a function, not {preconditioner!r}')
        self._kept += (preconditioner,)

    def _wrap_preconditioner(self, function: Callable[[Vector, Vector], Any]) -> Any:
        # It must not refer to the solver, which would then wait for the cycle collector.
        op = self._op

        def precondition(*handles: Any) -> None:
            for handle in handles:
                lib.CeedVectorReference(handle)
            function(*(op._adopt(Vector, handle) for handle in handles))

        return _callback("SumfactPreconditioner", precondition, self._raised)

    def solve(self, b: Vector, x: Vector, check: bool = True) -> Result:
        """Solves for the free unknowns. `x` holds the first guess there, and the values of the constrained unknowns, which it keeps.

        With `check`, any end but convergence raises ConvergenceError.
        """
        with self._gate.lock:
            if self._jacobi is not None:
                self._op.linear_assemble_diagonal(self._jacobi)
            try:
                record = self._get(lib.SumfactSolverSolve, "SumfactSolverResult *", handle_of(b, "CeedVector"), handle_of(x, "CeedVector"))
            finally:
                if self._raised:
                    raise self._raised.pop()
            result = Result(
                reason=ffi.string(ffi.cast("SumfactStop", record.stop)).removeprefix("SUMFACT_STOP_").lower(),
                message=from_c(record.message),
                iterations=record.iterations,
                residuals=copied(record.residuals, record.iterations + 1),
                reference=record.reference,
            )
        if check and not result.converged:
            raise ConvergenceError(result)
        return result
