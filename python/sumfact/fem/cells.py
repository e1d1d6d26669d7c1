"""The reference cells, which are Basix's, and the sets of points on them."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import basix
import numpy as np

from .._arrays import Array
from ..constants import HEX, QUAD, TET, TRIANGLE

_TOPOLOGIES = {"triangle": TRIANGLE, "quadrilateral": QUAD, "tetrahedron": TET, "hexahedron": HEX}
# Xiao and Gimbutas's rules have the fewest points among those with positive weights. Basix has them up to these degrees.
_HIGHEST_COMPACT_RULE = {basix.CellType.triangle: 30, basix.CellType.tetrahedron: 15}


@dataclass(frozen=True, eq=False)
class Rule:
    """Points of a reference cell, [point, direction], with weights. If they are a tensor product, `line` is its factor."""

    points: Array
    weights: Array
    line: Rule | None = None


def _quadrature(cell_type: basix.CellType, degree: int) -> Rule:
    is_compact = degree <= _HIGHEST_COMPACT_RULE.get(cell_type, -1)
    kind = basix.QuadratureType.xiao_gimbutas if is_compact else basix.QuadratureType.gauss_jacobi
    points, weights = basix.make_quadrature(cell_type, max(degree, 1), kind)
    return Rule(np.asarray(points), np.asarray(weights))


def grid_indices(count: int, dim: int) -> Array:
    """The indices of a grid with `count` points a side, [point, direction], with the first direction running fastest."""
    return np.indices((count,) * dim).reshape(dim, -1)[::-1].T


class Cell:
    """A reference cell. Its *entities* are its vertices, edges and faces, and itself. Its *facets* are those one dimension below it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.type = basix.CellType[name]
        self.topology = _TOPOLOGIES[name]
        self.vertices = np.asarray(basix.geometry(self.type))
        self.dim: int = self.vertices.shape[1]
        self.is_simplex = len(self.vertices) == self.dim + 1
        # The vertices of each entity, by dimension: [entity, vertex].
        self.entities = [np.array(entities) for entities in basix.topology(self.type)]
        self.facets = self.entities[-2]
        self.facet_normals = basix.cell.facet_outward_normals(self.type)
        self.facet_jacobians = basix.cell.facet_jacobians(self.type)
        self.facet_type = basix.cell.sub_entity_type(self.type, self.dim - 1, 0)

    def product(self, line: Rule) -> Rule:
        """The tensor product of a rule on the interval."""
        indices = grid_indices(len(line.points), self.dim)
        return Rule(line.points[indices, 0], line.weights[indices].prod(axis=1), line)

    def on_facet(self, facet: int, points: Array) -> Array:
        """The places in this cell of points of the reference facet."""
        placed: Array = self.vertices[self.facets[facet, 0]] + points @ self.facet_jacobians[facet].T
        return placed

    def distance_outside(self, points: Array) -> Array:
        """How far each point lies outside, in reference coordinates. It is negative inside."""
        beyond = points.sum(axis=1) if self.is_simplex else points.max(axis=1)
        distance: Array = np.maximum(-points.min(axis=1), beyond - 1)
        return distance


@functools.cache
def cell_named(name: str) -> Cell:
    """The one object for each kind of cell."""
    if name not in _TOPOLOGIES:
        raise ValueError(f"cells of the kind {name!r} are not supported; the kinds are {', '.join(_TOPOLOGIES)}")
    return Cell(name)


@functools.cache
def quadrature(cell: Cell, degree: int, facet: int | None = None) -> Rule:
    """A rule on a cell or on one of its facets that is exact to this degree, which on a tensor cell counts in each direction."""
    if facet is not None:
        rule = _quadrature(cell.facet_type, degree)
        return Rule(cell.on_facet(facet, rule.points), rule.weights)
    if cell.is_simplex:
        return _quadrature(cell.type, degree)
    return cell.product(_quadrature(basix.CellType.interval, degree))


@functools.cache
def lattice(cell: Cell, degree: int) -> Rule:
    """Equally spaced points with `degree` steps along an edge, with the first direction running fastest."""
    if not cell.is_simplex:
        return cell.product(Rule(np.linspace(0, 1, degree + 1)[:, None], np.ones(degree + 1)))
    indices = grid_indices(degree + 1, cell.dim)
    indices = indices[indices.sum(axis=1) <= degree]
    return Rule(indices / degree, np.ones(len(indices)))
