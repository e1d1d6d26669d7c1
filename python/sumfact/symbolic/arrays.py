"""The arrays that a traced function computes with. They answer NumPy's functions, and need SymPy only once a function is traced."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from .._arrays import Array

# The Tape of the function that this thread is tracing.
current_tape: ContextVar[Any] = ContextVar("current_tape")


class TraceError(TypeError):
    """A Python QFunction did something that cannot be turned into C. The message says how to write it."""


def _plain(value: Any) -> Any:
    """NumPy's own form of traced values."""
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, Traced):
        return np.asarray(value)
    return value


def _traced(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_traced, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.view(Tensor) if value.ndim else value[()]
    return value


def tensor(entries: Any) -> Any:
    """An array of these entries, traced or not, on which `numpy.linalg`, `numpy.where` and comparisons work."""
    array = np.array(entries, object)
    return array.astype(float) if all(isinstance(entry, int | float) for entry in array.flat) and not is_tracing() else _traced(array)


def is_tracing() -> bool:
    """Whether this thread is tracing a function."""
    return current_tape.get(None) is not None


def _square(matrix: Any) -> Array:
    square = np.asarray(matrix, object)
    if square.ndim != 2 or square.shape[0] != square.shape[1] or len(square) > 6:
        raise TraceError(f"det, inv and solve take one square matrix of at most 6 rows, not the shape {square.shape}")
    return square


def _cofactor(matrix: Array, row: int, column: int) -> Any:
    minor = _det(np.delete(np.delete(matrix, row, 0), column, 1)) if len(matrix) > 1 else 1
    return -minor if (row + column) % 2 else minor


def _det(a: Any) -> Any:
    matrix = _square(a)
    return sum(matrix[0, column] * _cofactor(matrix, 0, column) for column in range(len(matrix)))


def _inv(a: Any) -> Any:
    matrix = _square(a)
    scale, span = 1 / _det(matrix), range(len(matrix))
    return np.array([[_cofactor(matrix, column, row) * scale for column in span] for row in span], object)


def _norm(x: Any, ord: None = None, axis: Any = None) -> Any:
    if ord is not None:
        raise TraceError("numpy.linalg.norm can be traced with its default `ord` only")
    return np.sqrt(np.sum(_traced(x * x), axis))


def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    from .scalars import select

    return np.frompyfunc(select, 3, 1)(condition, if_true, if_false)


_REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    np.linalg.det: _det,
    np.linalg.inv: _inv,
    np.linalg.solve: lambda a, b: _inv(a) @ b,
    np.linalg.norm: _norm,
    np.where: _where,
}


class Traced:
    """Makes NumPy's functions work on traced numbers and arrays."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        from .scalars import OPERATIONS, operation

        if ufunc.__name__ in OPERATIONS:
            ufunc = np.frompyfunc(operation(ufunc.__name__), ufunc.nin, 1, identity=ufunc.identity)
        elif ufunc.signature is None:
            raise TraceError(f"numpy.{ufunc.__name__} cannot be traced: write it with {', '.join(OPERATIONS)}")
        if "out" in options:
            if any(target.dtype != object for target in options["out"]):
                raise TraceError("an array of floats cannot hold traced values: write `a = a + b`, or start from `sumfact.tensor(a)`")
            options["out"] = _plain(options["out"])
        return _traced(getattr(ufunc, method)(*_plain(inputs), **options))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function in _REPLACEMENTS:
            return _traced(_REPLACEMENTS[function](*_plain(arguments), **options))
        if function in (np.max, np.min, np.clip, np.any, np.all):
            return getattr(np.asarray(arguments[0], object).view(Tensor), function.__name__)(*arguments[1:], **options)
        return _traced(function(*_plain(arguments), **options))


class Tensor(Traced, np.ndarray):  # type: ignore[type-arg, misc, unused-ignore]
    """An array of traced numbers."""
