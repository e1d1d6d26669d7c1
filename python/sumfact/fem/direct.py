"""SciPy's sparse factorisation of an operator."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arrays import Array
from .singular import SINGULAR_GAIN, SingularError

# Each pass halves the exponent by which the rows and columns differ in size.
_SCALING_PASSES = 8
# Pivots on the diagonal allow a much sparser order. Zeros there, as in a saddle point, would spoil that order.
_ON_DIAGONAL = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0.001, "options": {"SymmetricMode": True}}
_ADVICE = "a Dirichlet condition may be missing, such as one that fixes the pressure of an enclosed flow at one vertex"


class Factors:
    """The factors of a matrix without its constrained rows and columns."""

    def __init__(self, matrix: Any, constrained: Array) -> None:
        from scipy.sparse.linalg import splu

        self._free = np.setdiff1d(np.arange(matrix.shape[0]), constrained, assume_unique=True)
        scaled = matrix[self._free][:, self._free].tocoo()
        self._row_scale, self._column_scale = _equilibrate(scaled)
        try:
            self._factors = splu(scaled.tocsc(), **(_ON_DIAGONAL if scaled.diagonal().all() else {}))
        except RuntimeError as error:
            if "singular" not in str(error):
                raise
            raise SingularError(f"its matrix has a zero pivot; {_ADVICE}") from None
        # Rounding hides most singular matrices from the factorisation. Inverse iteration finds the least gain.
        probe = np.random.default_rng(0).standard_normal(len(self._free)).astype(scaled.dtype)
        for side in "NT":
            probe = self._factors.solve(probe / np.linalg.norm(probe), side)
        if not np.linalg.norm(probe) * SINGULAR_GAIN < 1:
            raise SingularError(f"its matrix has a condition number of about {np.linalg.norm(probe):.0e}; {_ADVICE}")

    def solve(self, rhs: Array) -> Array:
        """The solution, with zeros at the constrained unknowns."""
        solution = np.zeros_like(rhs)
        solution[self._free] = self._column_scale * self._factors.solve(self._row_scale * rhs[self._free])
        return solution


def _equilibrate(matrix: Any) -> tuple[Array, Array]:
    """Scales a matrix in coordinate form so that each row's and column's largest entry is near 1, whatever the units of the fields."""
    scales = np.ones((2, matrix.shape[0]), matrix.dtype)
    for _ in range(_SCALING_PASSES):
        largest = np.zeros_like(scales)
        for side, indices in enumerate((matrix.row, matrix.col)):
            np.maximum.at(largest[side], indices, abs(matrix.data))
        if not largest.all():
            count = np.count_nonzero(largest == 0, axis=1).max()
            raise SingularError(f"{count} of its {matrix.shape[0]} unknowns are in no equation, or have none of their own")
        factors = 1 / np.sqrt(largest)
        matrix.data *= factors[0, matrix.row] * factors[1, matrix.col]
        scales *= factors
    return scales[0], scales[1]
