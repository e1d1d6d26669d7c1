"""The vertices, edges and faces of a mesh: their numbers, and how each cell sees them."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from .._arrays import Array
from .cells import Cell

_CHUNK_CELLS = 4096


@dataclass(frozen=True, eq=False)
class Block:
    """The cells of one kind. The first has the number `start` in the mesh.

    A simplex lists its vertices in rising order. So neighbours agree on the direction of every edge and face that they share, and no
    element needs to be turned.
    """

    cell: Cell
    vertices: Array
    start: int

    def __len__(self) -> int:
        return len(self.vertices)

    def orientations(self, corners: Array) -> Array:
        """How each cell sees the edge or quadrilateral with these local vertices, compared with the mesh.

        The mesh starts an entity at its lowest vertex, and runs a quadrilateral's first axis to the lower neighbour of that. Bits 0
        and 1 say that the cell's first or second axis is reversed, and bit 2 that the axes are exchanged.
        """
        vertices = self.vertices[:, corners]
        origin: Array = vertices.argmin(axis=1)
        if len(corners) < 4:
            return origin
        cells = np.arange(len(self))
        is_exchanged: Array = vertices[cells, origin ^ 1] > vertices[cells, origin ^ 2]
        return np.where(is_exchanged, origin + 4, origin)


@dataclass(frozen=True, eq=False)
class Patch:
    """Some cells of a block, or with None all of them. With `facet`, it stands for the facet of that local number in each."""

    block: Block
    cells: Array | None = None
    facet: int | None = None

    def __len__(self) -> int:
        return len(self.block if self.cells is None else self.cells)

    def rows(self, array: Array) -> Array:
        """This patch's rows of an array that has one for each cell of the block."""
        return array if self.cells is None else array[self.cells]

    def chunks(self) -> Iterator[Patch]:
        """The patch in pieces, for work whose intermediate arrays would be large."""
        cells = self.rows(np.arange(len(self.block)))
        for start in range(0, len(cells), _CHUNK_CELLS):
            yield Patch(self.block, cells[start : start + _CHUNK_CELLS], self.facet)


class Holder(NamedTuple):
    """Cells in each of which the entity of this dimension and local number belongs to a group."""

    patch: Patch
    dim: int
    local: int

    def vertices(self) -> Array:
        """The entity's vertices in each cell."""
        return self.patch.rows(self.patch.block.vertices)[:, self.patch.block.cell.entities[self.dim][self.local]]


class Entities(NamedTuple):
    """The entities of one dimension. `of_cells` has their numbers for each block: [local entity, cell]."""

    total: int
    of_cells: dict[Block, Array]


def distinct(values: Array) -> Array:
    """The sorted values, each once. On long arrays of integers, `numpy.unique` takes several times as long."""
    ordered = np.sort(values, axis=None)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


class Topology:
    """Numbers the entities of a dimension when they are first needed, in the order of their lowest vertices."""

    def __init__(self, blocks: list[Block], num_vertices: int) -> None:
        self.blocks = blocks
        self.dim = blocks[0].cell.dim
        self.num_vertices = num_vertices
        self.num_cells = sum(map(len, blocks))
        self.whole = [Patch(block) for block in blocks]
        # For edges and faces, a sparse table from each entity's two identifying numbers to its own number plus 1.
        self._tables: dict[int, Any] = {}
        cells = {block: np.arange(block.start, block.start + len(block), dtype=np.int32)[None] for block in blocks}
        vertices = {block: block.vertices.T for block in blocks}
        self._entities = {0: Entities(num_vertices, vertices), self.dim: Entities(self.num_cells, cells)}

    def entities(self, dim: int) -> Entities:
        """The vertices, edges, faces or cells."""
        if dim not in self._entities:
            pairs = [self._pairs_of_cells(block, dim, corners) for block in self.blocks for corners in block.cell.entities[dim]]
            rows, columns = (np.concatenate(side) for side in zip(*pairs, strict=True))
            # SciPy sorts the pairs by counting, and looks one up within its row: three times as fast as sorting and searching keys.
            shape = (max(rows.max() + 1, self.num_vertices), self.num_vertices)
            table = coo_array((np.ones(len(rows), bool), (rows, columns)), shape=shape).tocsr()
            table.data = np.arange(1, table.nnz + 1, dtype=np.int32)
            self._tables[dim] = table
            ends = np.cumsum([len(block) * len(block.cell.entities[dim]) for block in self.blocks])
            numbers = np.split(table[rows, columns] - 1, ends[:-1])
            of_cells = {block: block_numbers.reshape(-1, len(block)) for block, block_numbers in zip(self.blocks, numbers, strict=True)}
            self._entities[dim] = Entities(table.nnz, of_cells)
        return self._entities[dim]

    def _pairs_of_cells(self, block: Block, dim: int, corners: Array) -> tuple[Array, Array]:
        """`_pairs` for the entity with these local vertices in each cell."""
        if not block.cell.is_simplex:
            return self._pairs(block.vertices[:, corners])
        # The vertices are in order, and the entities of the dimension below have their numbers.
        lower = block.cell.entities[dim - 1].tolist().index(corners[:-1].tolist())
        return self.entities(dim - 1).of_cells[block][lower], block.vertices[:, corners[-1]]

    def _pairs(self, vertices: Array) -> tuple[Array, Array]:
        """Two numbers that identify the entity in each row.

        For a quadrilateral they are the ends of a diagonal. For an edge or a triangle, they are the entity without its highest vertex,
        and that vertex.
        """
        if vertices.shape[1] == 4:
            # In the order of a grid, opposite corners have places that add up to 3.
            rows = np.arange(len(vertices))
            lowest = vertices.argmin(axis=1)
            return vertices[rows, lowest], vertices[rows, 3 - lowest]
        ordered = np.sort(vertices, axis=1)
        return self.find(vertices.shape[1] - 2, ordered[:, :-1]), ordered[:, -1]

    def find(self, dim: int, vertices: Array) -> Array:
        """The number of the vertex, edge or face with each row's vertices, or -1 where the mesh has none."""
        if dim == 0:
            return vertices[:, 0]
        self.entities(dim)
        table = self._tables[dim]
        rows, columns = self._pairs(vertices)
        is_known = (rows >= 0) & (rows < table.shape[0])
        return np.where(is_known, table[rows * is_known, columns] - 1, -1)

    @functools.cached_property
    def cells_at_facets(self) -> Array:
        """How many cells have each facet."""
        facets = self.entities(self.dim - 1)
        counts = np.zeros(facets.total, np.int32)
        for numbers in facets.of_cells.values():
            counts += np.bincount(numbers.ravel(), minlength=facets.total)
        return counts

    def holders(self, dim: int, numbers: Array) -> list[Holder]:
        """Where the cells have these entities."""
        entities = self.entities(dim)
        is_chosen = np.zeros(entities.total, bool)
        is_chosen[numbers] = True
        found = []
        for block in self.blocks:
            for local, of_cells in enumerate(entities.of_cells[block]):
                cells = np.flatnonzero(is_chosen[of_cells])
                if len(cells):
                    found.append(Holder(Patch(block, cells, local if dim == self.dim - 1 else None), dim, local))
        return found
