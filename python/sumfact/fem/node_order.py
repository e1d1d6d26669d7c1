"""Where the nodes of a cell lie, in the orders of Gmsh's and VTK's files."""

from __future__ import annotations

import math
from typing import NamedTuple

import basix
import numpy as np

from .._arrays import Array
from .cells import Cell, cell_named, grid_indices, lattice


class Convention(NamedTuple):
    """A file lists a cell's vertices, then the nodes inside each of these edges and faces, and then the rest.

    The edges and faces are given by their vertices, in the file's own numbering.
    """

    edges: list[tuple[int, int]]
    faces: list[tuple[int, ...]]


# Files go round a quadrilateral, where Basix counts its vertices as a grid. These lists turn either order into the other.
ROUND_ORDER = {"quadrilateral": [0, 1, 3, 2], "hexahedron": [0, 1, 3, 2, 4, 5, 7, 6]}

_GMSH = {
    "triangle": Convention([(0, 1), (1, 2), (2, 0)], []),
    "quadrilateral": Convention([(0, 1), (1, 2), (2, 3), (3, 0)], []),
    "tetrahedron": Convention([(0, 1), (1, 2), (2, 0), (3, 0), (3, 2), (3, 1)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (3, 1, 2)]),
    "hexahedron": Convention(
        [(0, 1), (0, 3), (0, 4), (1, 2), (1, 5), (2, 3), (2, 6), (3, 7), (4, 5), (4, 7), (5, 6), (6, 7)],
        [(0, 3, 2, 1), (0, 1, 5, 4), (0, 4, 7, 3), (1, 2, 6, 5), (2, 3, 7, 6), (4, 5, 6, 7)],
    ),
}
_VTK = {
    "triangle": _GMSH["triangle"],
    "quadrilateral": Convention([(0, 1), (1, 2), (3, 2), (0, 3)], []),
    "tetrahedron": Convention([(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)], [(0, 1, 3), (2, 3, 1), (0, 3, 2), (0, 2, 1)]),
    "hexahedron": Convention(
        [(0, 1), (1, 2), (3, 2), (0, 3), (4, 5), (5, 6), (7, 6), (4, 7), (0, 4), (1, 5), (2, 6), (3, 7)],
        [(0, 3, 7, 4), (1, 2, 6, 5), (0, 1, 5, 4), (3, 2, 6, 7), (0, 1, 2, 3), (4, 5, 6, 7)],
    ),
}
# meshio marks its VTU files with a version in which a Lagrange hexahedron has its last two edges the other way round.
_VTK_LAGRANGE = _VTK | {"hexahedron": _VTK["hexahedron"]._replace(edges=[*_VTK["hexahedron"].edges[:10], (3, 7), (2, 6)])}

# The cells of degree 2 that have nodes on their edges only, with their counts of nodes.
_SERENDIPITY = {"quadrilateral": 8, "hexahedron": 20}
_MAX_DEGREE = 10


def _inner_nodes(cell: Cell, degree: int, conventions: dict[str, Convention]) -> Array:
    """They are ordered as a smaller cell of the same kind, except that VTK lists those of a tensor cell as a grid."""
    inner_degree = degree - (cell.dim + 1 if cell.is_simplex else 2)
    if inner_degree < 0:
        return np.empty((0, cell.dim), int)
    if cell.is_simplex or conventions is _GMSH:
        return 1 + _nodes(cell, inner_degree, conventions)
    return 1 + grid_indices(inner_degree + 1, cell.dim)


def _nodes(cell: Cell, degree: int, conventions: dict[str, Convention]) -> Array:
    """The nodes' coordinates, in steps of 1 / degree."""
    if degree == 0:
        return np.zeros((1, cell.dim), int)
    corners = cell.vertices[ROUND_ORDER.get(cell.name, slice(None))].astype(int)
    convention = conventions[cell.name]
    nodes = [degree * corners]
    for start, end in convention.edges:
        nodes.append(degree * corners[start] + np.outer(np.arange(1, degree), corners[end] - corners[start]))
    for face in convention.faces:
        axes = corners[[face[1], face[-1]]] - corners[face[0]]
        nodes.append(degree * corners[face[0]] + _inner_nodes(cell_named(cell.facet_type.name), degree, conventions) @ axes)
    nodes.append(_inner_nodes(cell, degree, conventions))
    return np.concatenate(nodes)


def vtk_order(cell: Cell, degree: int, is_mirrored: bool) -> Array:
    """For each node of VTK's Lagrange cell, its place in `lattice`. A mirrored cell has its first two directions exchanged."""
    places = np.empty((degree + 1,) * cell.dim, int)
    steps = np.rint(degree * lattice(cell, degree).points).astype(int)
    places[tuple(steps.T)] = np.arange(len(steps))
    if is_mirrored:
        places = places.swapaxes(0, 1)
    order: Array = places[tuple(_nodes(cell, degree, _VTK_LAGRANGE).T)]
    return order


class FileCell:
    """A cell with its nodes as meshio orders them: as VTK does up to degree 2, and as Gmsh does above."""

    def __init__(self, cell: Cell, num_nodes: int) -> None:
        counts = {_count_nodes(cell, degree): degree for degree in range(1, _MAX_DEGREE + 1)}
        is_serendipity = _SERENDIPITY.get(cell.name) == num_nodes
        if num_nodes not in counts and not is_serendipity:
            raise ValueError(f"a {cell.name} cannot have {num_nodes} nodes: degrees 1 to {_MAX_DEGREE} have {', '.join(map(str, counts))}")
        self.degree = 2 if is_serendipity else counts[num_nodes]
        family = basix.ElementFamily.serendipity if is_serendipity else basix.ElementFamily.P
        self._span = basix.create_element(
            family,
            cell.type,
            self.degree,
            basix.LagrangeVariant.legendre,
            basix.DPCVariant.legendre if is_serendipity else basix.DPCVariant.unset,
            discontinuous=True,
        )
        self._nodes = _nodes(cell, self.degree, _VTK if self.degree <= 2 else _GMSH)[:num_nodes] / self.degree

    def interpolation(self, points: Array) -> Array:
        """The matrix that takes values at the nodes to values at these reference points: [point, node]."""
        at_nodes, at_points = (self._span.tabulate(0, np.ascontiguousarray(x))[0, :, :, 0] for x in (self._nodes, points))
        return np.linalg.solve(at_nodes.T, at_points.T).T


def _count_nodes(cell: Cell, degree: int) -> int:
    return math.comb(degree + cell.dim, cell.dim) if cell.is_simplex else int((degree + 1) ** cell.dim)
