"""Values of what users give for a field, which is a UFL expression, a function of the coordinates, or numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import ufl
from ufl.algorithms import estimate_total_polynomial_degree, extract_coefficients
from ufl.algorithms.analysis import extract_arguments
from ufl.domain import extract_domains

from .._arrays import Array, convert
from .binding import values_at
from .cells import Rule
from .integrals import highest_degree, is_polynomial
from .kernels import value_kernel
from .lowering import Lowering, deep_recursion, expand
from .topology import Patch

if TYPE_CHECKING:
    from .mesh import Mesh

# The degree at which an expression of the coordinates alone is drawn, if it is no polynomial.
_LEAST_SMOOTH_DEGREE = 2


def mesh_of(expressions: list[Any]) -> Mesh:
    """The one mesh on which these expressions live."""
    meshes = {mesh for expression in expressions for mesh in extract_domains(expression)}
    if len(meshes) != 1:
        raise ValueError(f"the expressions must live on one mesh, but they live on {len(meshes)}")
    mesh: Mesh = meshes.pop()
    return mesh


class Expression:
    """A compiled UFL expression."""

    @deep_recursion()
    def __init__(self, mesh: Mesh, expression: Any) -> None:
        if extract_arguments(expression) or expression.ufl_free_indices:
            raise ValueError("an expression with a test function, a trial function or a free index has no value")
        self._mesh = mesh
        expanded = expand(expression)
        self.shape: tuple[int, ...] = expression.ufl_shape
        self.element_degree = highest_degree(extract_coefficients(expanded))
        # The degree at which the expression is written or drawn.
        self.degree = max(self.element_degree, _LEAST_SMOOTH_DEGREE)
        if is_polynomial(expanded):
            self.degree = estimate_total_polynomial_degree(expanded)
        lowering = Lowering(mesh)
        self._kernel = value_kernel("fem_values", [lowering.with_curls(node) for node in lowering.components(expanded)])

    def at(self, patch: Patch, rule: Rule) -> Array:
        """The values at the same reference points of each cell: [cell, point, component]."""
        return values_at(self._mesh, self._kernel, patch, rule)


def _with_rows(components: Any, num_points: int) -> Any:
    """Nested components, such as (x[1], 0), with a row in the place of each number."""
    if isinstance(components, tuple | list):
        return [_with_rows(component, num_points) for component in components]
    return np.full(num_points, components) if np.ndim(components) == 0 else components


def sample(value: Any, points: Array, shape: tuple[int, ...]) -> Array:
    """What numbers or a function of the coordinates give at these points: [point, component]."""
    size = int(np.prod(shape))
    if not callable(value):
        numbers = convert(value, np.float64, "the value")
        if numbers.shape not in ((), shape):
            raise ValueError(f"the value has the shape {numbers.shape}, but the function has the shape {shape}")
        return np.broadcast_to(numbers.ravel(), (len(points), size))
    returned = value(points.T)
    if shape and isinstance(returned, tuple | list):
        returned = _with_rows(returned, len(points))
    numbers = convert(returned, np.float64, "what the function of the coordinates returns")
    if numbers.shape not in ((), (*shape, len(points)), (size, len(points))):
        raise ValueError(
            f"a function of x, which has the shape {points.T.shape}, must return the shape {(*shape, len(points))}, not {numbers.shape}"
        )
    return np.broadcast_to(numbers, (*shape, len(points)) if numbers.ndim == 0 else numbers.shape).reshape(size, -1).T


def as_expression(value: Any) -> Any | None:
    """A value as a UFL expression, if it is one or lists some."""
    if isinstance(value, ufl.core.expr.Expr):
        return value
    if isinstance(value, tuple | list) and any(as_expression(member) is not None for member in value):
        return ufl.as_tensor(value)
    return None
