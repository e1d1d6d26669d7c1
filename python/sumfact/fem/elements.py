"""Basix's elements on one reference cell, and the library's bases for them."""

from __future__ import annotations

import functools
from typing import NamedTuple

import basix
import basix.ufl
import numpy as np

from .._arrays import SCALAR, Array
from ..basis import Basis, BasisH1, BasisHcurl, BasisHdiv, BasisTensorH1
from ..ceed import Ceed
from .cells import Cell, Rule

# A table's entry this near a whole number is made whole, so that nodes lie exactly on their facets, and the library can leave
# out zeros and identities.
_ROUNDING = 1e-14


class Family(NamedTuple):
    """An element, whatever the cell: its name is "Lagrange", "DG", "N1curl" or "RT"."""

    name: str
    degree: int

    @property
    def is_nodal(self) -> bool:
        """Whether each unknown is the value at a point."""
        return self.name in ("Lagrange", "DG")


def _tidy(table: Array) -> Array:
    whole = np.round(table)
    return np.where(abs(table - whole) < _ROUNDING, whole, table)


def _scalars(*tables: Array) -> list[Array]:
    return [table.astype(SCALAR) for table in tables]


def _first_direction_fastest(points: Array) -> Array:
    return np.lexsort(points.round(12).T)


class Element:
    """A family on a cell. Its basis functions are called *nodes*. On a tensor cell they are in the order of a grid."""

    def __init__(self, cell: Cell, family: Family) -> None:
        self.cell = cell
        self.family = family
        self.basix = basix.ufl.element(family.name, cell.name, family.degree).basix_element
        self.num_nodes: int = self.basix.dim
        points = np.asarray(self.basix.points)
        if cell.is_simplex:
            self._order = np.arange(self.num_nodes)
            # The points whose values determine a function.
            self.rule = Rule(points, np.ones(len(points)))
        else:
            self._order = _first_direction_fastest(points)
            self._line = basix.ufl.element(family.name, "interval", family.degree).basix_element
            line_points = np.sort(self._line.points, axis=0)
            self.rule = cell.product(Rule(line_points, np.ones(len(line_points))))
        place = np.argsort(self._order)
        # The nodes inside each entity, and those inside it or on its border, by dimension: [entity, node].
        self.inner_nodes = [place[np.array(nodes, int)] for nodes in self.basix.entity_dofs]
        self.closure_nodes = [place[np.array(nodes, int)] for nodes in self.basix.entity_closure_dofs]

    def tabulate(self, points: Array, directions: tuple[int, ...] = ()) -> Array:
        """The nodes' values, differentiated once in each of these directions: [component, point, node]."""
        orders = [directions.count(direction) for direction in range(self.cell.dim)]
        tables = self.basix.tabulate(len(directions), np.ascontiguousarray(points, float))
        return _tidy(np.moveaxis(tables[basix.index(*orders)][:, self._order], 2, 0))

    def gradients(self, points: Array, directions: tuple[int, ...] = ()) -> Array:
        """The reference gradient of what `tabulate` gives: [direction, component, point, node]."""
        return np.array([self.tabulate(points, (*directions, direction)) for direction in range(self.cell.dim)])

    def lattice_order(self) -> Array:
        """The Lagrange node that corresponds to each point of `lattice`."""
        if not self.cell.is_simplex:
            return np.arange(self.num_nodes)
        even = basix.create_element(basix.ElementFamily.P, self.cell.type, self.family.degree, basix.LagrangeVariant.equispaced)
        return _first_direction_fastest(np.asarray(even.points))

    def basis(self, ceed: Ceed, rule: Rule, num_components: int, directions: tuple[int, ...] = ()) -> Basis:
        """The library's basis of the nodes, differentiated in these directions, at the points of a rule."""
        if rule.line is not None and not directions:
            return self._tensor_basis(ceed, rule.line, num_components)
        sizes = (self.cell.topology, num_components, self.num_nodes, len(rule.points))
        gradients = self.gradients(rule.points, directions)
        kind: type[BasisH1 | BasisHdiv | BasisHcurl]
        if self.family.name == "RT":
            kind, derivatives = BasisHdiv, np.trace(gradients)
        elif self.family.name == "N1curl":
            kind, derivatives = BasisHcurl, np.array([gradients[i, j] - gradients[j, i] for i, j in curl_pairs(self.cell.dim)])
        else:
            kind, derivatives = BasisH1, gradients[:, 0]
        return kind(ceed, *sizes, *_scalars(self.tabulate(rule.points, directions), derivatives, rule.points.T, rule.weights))

    def _tensor_basis(self, ceed: Ceed, line: Rule, num_components: int) -> Basis:
        order = _first_direction_fastest(np.asarray(self._line.points))
        values, derivatives = _tidy(self._line.tabulate(1, line.points)[:, :, order, 0])
        sizes = (self.cell.dim, num_components, len(order), len(line.points))
        return BasisTensorH1(ceed, *sizes, *_scalars(values, derivatives, line.points, line.weights))


def curl_pairs(dim: int) -> list[tuple[int, int]]:
    """For each entry of a curl, the direction and the component of the derivative that it adds. It subtracts the reverse."""
    return [(1, 2), (2, 0), (0, 1)] if dim == 3 else [(0, 1)]


@functools.cache
def element_on(cell: Cell, family: Family) -> Element:
    """The one object for each family on each cell."""
    return Element(cell, family)
