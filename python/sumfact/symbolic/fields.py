"""The kinds of field that a Python QFunction reads and writes, each with the shape of the array that it sees."""

import math
import operator
from typing import ClassVar

import numpy as np

from .._arrays import Array
from ..constants import EVAL_CURL, EVAL_DIV, EVAL_GRAD, EVAL_INTERP, EVAL_NONE, EVAL_WEIGHT


class Field:
    """A field of this shape at each point. With no shape it is one number."""

    mode: ClassVar[int]

    def __init__(self, *shape: int) -> None:
        self.shape = tuple(operator.index(extent) for extent in shape)
        self.size = math.prod(self.shape)
        if min(self.shape, default=1) < 1:
            raise ValueError(f"the shape {self.shape} has an extent below 1")

    def components(self) -> Array:
        """For each entry of the array, its component in C."""
        return np.arange(self.size).reshape(self.shape)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(str, self.shape))})"


class _DirectedField(Field):
    def components(self) -> Array:
        """For each entry of the array, its component in C, where the direction is the slowest index."""
        return np.moveaxis(np.arange(self.size).reshape(self.shape[-1:] + self.shape[:-1]), 0, -1) if self.shape else np.array(0)


class Value(Field):
    """Interpolated values: `Value()` for a scalar, `Value(3)` for a vector."""

    mode = EVAL_INTERP


class Grad(_DirectedField):
    """Derivatives in reference coordinates, with the direction last: `Grad(dim)` of a scalar, `Grad(ncomp, dim)` of a vector."""

    mode = EVAL_GRAD


class Div(Field):
    """The divergence, in reference coordinates, of an H(div) field."""

    mode = EVAL_DIV


class Curl(_DirectedField):
    """The curl, in reference coordinates, of an H(curl) field: `Curl(3)`, or `Curl()` in 2D."""

    mode = EVAL_CURL


class Stored(Field):
    """Data that is stored at each point, in C order."""

    mode = EVAL_NONE


class Weight(Field):
    """The quadrature weight."""

    mode = EVAL_WEIGHT

    def __init__(self) -> None:
        super().__init__()
