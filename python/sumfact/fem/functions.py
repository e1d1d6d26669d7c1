"""Functions and constants: UFL's coefficients, with values."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
import ufl

from .._arrays import SCALAR, Array, convert
from ..constants import USE_POINTER
from ..vector import Vector
from .interpolation import interpolate
from .probing import values_in_cells
from .spaces import FunctionSpace

if TYPE_CHECKING:
    from .mesh import Mesh


class Unknowns:
    """Holds a function's unknowns as `array`. That is always the same array: an assignment to it copies."""

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def array(self) -> Array:
        """The unknowns, on the host."""
        return self._array

    @array.setter
    def array(self, values: Any) -> None:
        self._array[:] = values


class Function(ufl.Coefficient):  # type: ignore[misc]
    """A member of a function space, which starts as zero. Its unknowns are the NumPy array `x.array`."""

    def __init__(self, function_space: FunctionSpace, x: Array | None = None) -> None:
        """With `x`, the function keeps its unknowns in that array."""
        if not isinstance(function_space, FunctionSpace):
            raise TypeError(f"a Function needs a space from fem.functionspace, not {type(function_space).__name__}")
        size = function_space.num_dofs
        if x is not None and not (isinstance(x, np.ndarray) and x.shape == (size,) and x.dtype == SCALAR and x.flags.c_contiguous):
            raise ValueError(f"x is used in place, so it must be a contiguous array of {size} {SCALAR} values: or assign to u.x.array")
        super().__init__(function_space)
        self.function_space = function_space
        self._unknowns = Unknowns(np.zeros(size, SCALAR) if x is None else x)

    @property
    def x(self) -> Unknowns:
        """The unknowns."""
        return self._unknowns

    def copy(self) -> Function:
        """A new function with the same values."""
        return Function(self.function_space, self.x.array.copy())

    def sub(self, index: int) -> Function:
        """One element's part of a function in a mixed space. It shares this function's unknowns. In a form, use `ufl.split`."""
        parts = self.function_space._parts
        if len(parts) == 1:
            raise ValueError("only a function in a mixed space has parts: a component of another is u[index]")
        part = parts[index]
        return Function(FunctionSpace(part.mesh, part.ufl_element), self.x.array[part.start : part.stop])

    def split(self) -> tuple[Function, ...]:
        """Every `sub`."""
        return tuple(self.sub(index) for index in range(len(self.function_space._parts)))

    def interpolate(self, value: Any) -> Function:
        """Takes the values of a UFL expression, of numbers, or of a function of x, whose rows are the coordinates. Returns self."""
        part, *others = self.function_space._parts
        if others:
            raise ValueError("a function in a mixed space is interpolated part by part, as in w.sub(0).interpolate(value)")
        if isinstance(value, Function) and value.function_space == self.function_space:
            self.x.array = value.x.array
        else:
            self.x.array = interpolate(part, value, part.shape, part.mesh._topology.whole, slice(None)).ravel()
        return self

    def __call__(self, points: Any) -> Any:
        """The value at one point, or the values at the points in the rows of an array."""
        if isinstance(points, str):
            # UFL's u("+") picks a side of a facet.
            return super().__call__(points)
        mesh = self.function_space.mesh
        given = convert(points, np.float64, "points")
        if given.shape[-1:] != (mesh.geometric_dimension,) or not np.isfinite(given).all():
            raise ValueError(f"each point must be a row of {mesh.geometric_dimension} finite coordinates, but the shape is {given.shape}")
        located = mesh._locator.locate(given.reshape(-1, mesh.geometric_dimension))
        values = np.hstack([values_in_cells(part, self.x.array, *located) for part in self.function_space._parts])
        return values.reshape(given.shape[:-1] + self.ufl_shape)[()]

    @functools.cached_property
    def _vector(self) -> Vector:
        return self.function_space.mesh.ceed.asvector(self.x.array)

    def _publish(self) -> None:
        """The user may have written to the array, so a device has to fetch it again."""
        self._vector.set_array(self.x.array, cmode=USE_POINTER)


class Constant(ufl.Constant):  # type: ignore[misc]
    """A number or an array whose `value` can change with no compilation."""

    def __init__(self, mesh: Mesh, value: Any) -> None:
        self._value = convert(value, np.float64, "a Constant's value").copy()
        super().__init__(mesh, self._value.shape)

    @property
    def value(self) -> Array:
        """The value, as an array."""
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        given = convert(value, np.float64, "a Constant's value")
        if given.shape != self._value.shape:
            raise ValueError(f"the Constant has the shape {self._value.shape}, and cannot take a value of the shape {given.shape}")
        self._value[...] = given

    def __float__(self) -> float:
        return float(self._value)
