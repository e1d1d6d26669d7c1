"""The unknowns of the function that takes given values."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arrays import Array
from .expressions import Expression, as_expression, sample
from .geometry import determinants
from .spaces import Part
from .topology import Patch


def _moments(part: Part, patch: Patch, values: Array) -> Array:
    """The unknowns of H(curl) or H(div) cells, [cell, node, 1], from the values at their elements' points."""
    element = part.element(patch.block)
    jacobians = part.mesh._geometry.jacobians(patch, element.rule.points)
    if part.family.name == "N1curl":
        pulled_back = np.einsum("cpij,cpi->cpj", jacobians, values)
    else:
        pulled_back = determinants(jacobians)[..., None] * np.linalg.solve(jacobians, values[..., None])[..., 0]
    by_component = pulled_back.swapaxes(1, 2).reshape(len(patch), -1)
    return np.asarray(by_component @ element.basix.interpolation_matrix.T)[..., None]


def interpolate(part: Part, value: Any, shape: tuple[int, ...], patches: list[Patch], nodes: Array | slice) -> Array:
    """The unknowns of some nodes, [node, component], all of which lie in these patches. `shape` is that of the value."""
    mesh = part.mesh
    expression = as_expression(value)
    if expression is None and part.family.is_nodal:
        points = part.coordinates(patches)[nodes] if callable(value) else np.empty((part.num_nodes, 0))[nodes]
        return sample(value, points, shape)
    if expression is not None and expression.ufl_shape != shape:
        raise ValueError(f"the value has the shape {expression.ufl_shape}, but the function has the shape {shape}")
    compiled = None if expression is None else Expression(mesh, expression)
    unknowns = np.empty((part.num_nodes, int(np.prod(shape)) if part.family.is_nodal else 1))
    for patch in patches:
        rule = part.element(patch.block).rule
        if compiled is None:
            points = mesh._geometry.positions(patch, rule.points)
            values = sample(value, points.reshape(-1, points.shape[2]), shape).reshape(points.shape)
        else:
            values = compiled.at(patch, rule)
        unknowns[patch.rows(part.nodes[patch.block])] = values if part.family.is_nodal else _moments(part, patch, values)
    return unknowns[nodes]
