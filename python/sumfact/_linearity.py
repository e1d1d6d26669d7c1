"""Assembly evaluates a QFunction on unit inputs, which gives its matrix only if it is linear. This tests an operator for that."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._arrays import SCALAR, Array
from ._library import lib
from .vector import Vector

if TYPE_CHECKING:
    from .operators import Operator

# Scaling by a power of two is exact, so only the order of a device's sums differs between two applies of a linear operator.
_FACTOR = -2
_TOLERANCE = float(np.sqrt(np.finfo(SCALAR).eps))
_ADVICE = (
    "Assembly needs a QFunction that is linear in its active inputs: assemble the operator of qf.jacobian(...), "
    "or move a constant term to an operator of its own"
)


def _applied(operator: Operator, values: Array) -> Array:
    u = operator._ceed.asvector(values)
    v = Vector(operator._ceed, operator.shape[0])
    operator.apply(u, v)
    return np.array(v)


def _compare_applies(operator: Operator) -> None:
    values = np.random.default_rng(0).uniform(-1, 1, operator.shape[1]).astype(SCALAR)
    at_zero = _applied(operator, np.zeros_like(values))
    if at_zero.any():
        row = np.flatnonzero(at_zero)[0]
        raise ValueError(f"the operator is not linear: for an input of zero, entry {row} of its output is {at_zero[row]:g}. {_ADVICE}")
    expected = _FACTOR * _applied(operator, values)
    found = _applied(operator, _FACTOR * values)
    if not abs(found - expected).max() <= _TOLERANCE * abs(expected).max():
        raise ValueError(f"the operator is not linear: A({_FACTOR} u) is not {_FACTOR} A(u) for a random u. {_ADVICE}")


def require_linear(operator: Operator) -> None:
    """Raises unless three applies agree with a linear map. Like assembly, it leaves passive outputs as they were."""
    if 0 in operator.shape:
        return
    outputs = [vector for vector in operator._passive_outputs() if vector._get(lib.CeedVectorHasValidArray, "bool")]
    saved = [np.array(vector) for vector in outputs]
    try:
        _compare_applies(operator)
    finally:
        for vector, values in zip(outputs, saved, strict=True):
            vector.set_array(values)
