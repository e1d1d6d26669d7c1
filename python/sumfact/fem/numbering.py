"""Numbers the nodes of an element over a mesh, so that cells share those of the entities that they share."""

from __future__ import annotations

import math

import numpy as np

from .._arrays import Array
from .cells import grid_indices
from .elements import Family, element_on
from .topology import Block, Topology

# The library's offsets are 32-bit integers.
MAX_UNKNOWNS = 2**31 - 1
# Rows that are filled together, so that they stay in cache while each column is written.
_CHUNK = 4096


def _turned_places(dim: int, count: int) -> Array:
    """For each of `Block.orientations`, where the mesh keeps the `count` nodes inside an edge or a quadrilateral."""
    side = count if dim == 1 else math.isqrt(count)
    places = []
    for orientation in range(2 if dim == 1 else 8):
        indices = grid_indices(side, dim)
        is_reversed = (orientation >> np.arange(dim)) & 1
        indices = np.where(is_reversed, side - 1 - indices, indices)
        if orientation & 4:
            indices = indices[:, ::-1]
        places.append(indices @ side ** np.arange(dim))
    return np.array(places, np.int32)


def _inner_places(block: Block, dim: int, local: int, count: int) -> Array:
    """The place of each of an entity's nodes among those of that entity: [cell, node]."""
    cell = block.cell
    if cell.is_simplex or dim in (0, cell.dim) or count == 1:
        return np.broadcast_to(np.arange(count, dtype=np.int32), (len(block), count))
    places: Array = _turned_places(dim, count)[block.orientations(cell.entities[dim][local])]
    return places


def number_nodes(topology: Topology, family: Family) -> tuple[int, dict[Block, Array]]:
    """The count of nodes, and each block's numbers: [cell, node]. Those of vertices come first, then those of edges, faces and cells."""
    if family == Family("Lagrange", 1):
        return topology.num_vertices, {block: block.vertices for block in topology.blocks}
    elements = {block: element_on(block.cell, family) for block in topology.blocks}
    # For each entity of a cell: its local nodes, its first number in each cell, and the places after that.
    columns: dict[Block, list[tuple[Array, Array, Array]]] = {block: [] for block in topology.blocks}
    total = 0
    for dim in range(topology.dim + 1):
        start = total
        for block, element in elements.items():
            count = element.inner_nodes[dim].shape[1]
            if count == 0:
                continue
            entities = topology.entities(dim)
            if dim == topology.dim:
                # Cells of different kinds hold different counts.
                start = total - block.start * count
                total += len(block) * count
            else:
                total = start + entities.total * count
            if total > MAX_UNKNOWNS:
                raise ValueError(
                    f"{family.name} of degree {family.degree} has more than {MAX_UNKNOWNS} nodes on this mesh, which is the limit"
                )
            for local, nodes in enumerate(element.inner_nodes[dim]):
                firsts = start + count * entities.of_cells[block][local]
                columns[block].append((nodes, firsts, _inner_places(block, dim, local, count)))
    return total, {block: _fill(len(block), element.num_nodes, columns[block]) for block, element in elements.items()}


def _fill(num_cells: int, num_nodes: int, columns: list[tuple[Array, Array, Array]]) -> Array:
    numbers = np.empty((num_cells, num_nodes), np.int32)
    for start in range(0, num_cells, _CHUNK):
        rows = slice(start, start + _CHUNK)
        for nodes, firsts, places in columns:
            numbers[rows, nodes] = firsts[rows, None] + places[rows]
    return numbers
