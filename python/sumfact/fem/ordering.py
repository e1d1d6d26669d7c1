"""Puts the cells and vertices that a user gives in an order in which neighbours lie near one another in memory."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._arrays import Array
from .cells import Cell, lattice
from .elements import Family, element_on
from .geometry import Geometry, determinants
from .node_order import ROUND_ORDER, FileCell
from .numbering import number_nodes
from .topology import Block, Topology, distinct

# Bits of each coordinate that place a vertex on the curve. Three coordinates fit 64 bits.
_CURVE_BITS = 21
# Cells that are looked at to tell the two orders of a tensor cell's vertices apart.
_SAMPLE_CELLS = 100


class Ordered(NamedTuple):
    """A mesh in its own order."""

    geometry: Geometry
    # For each cell, its place among those given. For each point that was given, its vertex, or -1.
    original_cells: Array
    vertex_of_point: Array


def _along_curve(points: Array) -> Array:
    """The order of the points along Morton's curve, which visits one half of a box before the other, in each direction in turn."""
    dim = points.shape[1]
    lowest = points.min(axis=0)
    extent = np.ptp(points, axis=0).max() or 1
    steps = ((points - lowest) * ((2**_CURVE_BITS - 1) / extent)).astype(np.int64)
    # Each byte, with its bits moved `dim` places apart.
    spread = sum(((np.arange(256) >> bit) & 1) << (dim * bit) for bit in range(8))
    codes = np.zeros(len(points), np.int64)
    for direction in range(dim):
        for shift in range(0, _CURVE_BITS, 8):
            codes |= np.take(spread, (steps[:, direction] >> shift) & 255) << (dim * shift + direction)
    return np.argsort(codes)


def _count_untangled(cell: Cell, corners: Array) -> int:
    gradients = element_on(cell, Family("Lagrange", 1)).gradients(lattice(cell, 1).points)[:, 0]
    jacobians = np.einsum("cni,jpn->cpij", corners, gradients)
    volumes = determinants(jacobians[:, :1].swapaxes(2, 3) @ jacobians)
    return int(np.count_nonzero((volumes > 0).all(axis=1)))


def _corners(cell: Cell, points: Array, nodes: Array) -> Array:
    """The points at each cell's vertices, in Basix's order."""
    corners = nodes[:, : len(cell.vertices)]
    if cell.is_simplex:
        return corners
    # Files go round a face, and DOLFINx's arrays count a grid. A cell that is read in the wrong order crosses itself.
    round_order = ROUND_ORDER[cell.name]
    sample = points[corners[:_SAMPLE_CELLS]]
    is_straight = nodes.shape[1] == len(cell.vertices)
    is_grid = is_straight and _count_untangled(cell, sample) > _count_untangled(cell, sample[:, round_order])
    return corners if is_grid else corners[:, round_order]


def _curved_points(block: Block, family: Family, given_points: Array, given_vertices: Array) -> Array:
    """The positions of each cell's nodes, from those that were given for it, whose vertices may be in another order."""
    cell = block.cell
    file_cell = FileCell(cell, given_points.shape[1])
    reference_points = element_on(cell, family).rule.points
    if not cell.is_simplex:
        return np.asarray(file_cell.interpolation(reference_points) @ given_points)
    vertex_weights = element_on(cell, Family("Lagrange", 1)).tabulate(reference_points)[0]
    orders = np.argsort(given_vertices, axis=1)
    codes = orders @ len(cell.vertices) ** np.arange(len(cell.vertices))
    positions = np.empty((len(block), len(reference_points), given_points.shape[2]))
    for code in distinct(codes):
        cells = np.flatnonzero(codes == code)
        positions[cells] = file_cell.interpolation(vertex_weights @ cell.vertices[orders[cells[0]]]) @ given_points[cells]
    return positions


def order_mesh(points: Array, cells: dict[Cell, Array]) -> Ordered:
    """Numbers the vertices along a curve through space, and the cells by their lowest vertices."""
    family = Family("Lagrange", max(FileCell(cell, nodes.shape[1]).degree for cell, nodes in cells.items()))
    corners = {cell: _corners(cell, points, nodes) for cell, nodes in cells.items()}
    is_vertex = np.zeros(len(points), bool)
    for cell_corners in corners.values():
        is_vertex[cell_corners] = True
    point_of_vertex = np.flatnonzero(is_vertex)
    point_of_vertex = point_of_vertex[_along_curve(points[point_of_vertex])]
    vertex_of_point = np.full(len(points), -1, np.int32)
    vertex_of_point[point_of_vertex] = np.arange(len(point_of_vertex))

    orders: dict[Block, Array] = {}
    for cell, cell_corners in corners.items():
        vertices = vertex_of_point[cell_corners]
        rising = np.sort(vertices, axis=1)
        order = np.argsort(rising[:, 0].astype(np.int64) * len(point_of_vertex) + rising[:, 1])
        block = Block(cell, (rising if cell.is_simplex else vertices).take(order, axis=0), sum(map(len, orders)))
        orders[block] = order
    topology = Topology(list(orders), len(point_of_vertex))

    num_nodes, nodes = number_nodes(topology, family)
    positions = np.empty((num_nodes, points.shape[1]))
    if family.degree > 1:
        for block, order in orders.items():
            given_vertices = vertex_of_point[corners[block.cell][order]]
            positions[nodes[block]] = _curved_points(block, family, points[cells[block.cell][order]], given_vertices)
    positions[: len(point_of_vertex)] = points[point_of_vertex]
    original_cells = np.concatenate([block.start + order for block, order in orders.items()])
    return Ordered(Geometry(topology, family, nodes, positions), original_cells, vertex_of_point)
