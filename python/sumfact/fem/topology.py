"""The vertices, edges and faces of a mesh: their numbers, and how each cell sees them."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
        self._keys: dict[int, Array] = {}
        cells = {block: np.arange(block.start, block.start + len(block), dtype=np.int32)[None] for block in blocks}
        vertices = {block: block.vertices.T for block in blocks}
        self._entities = {0: Entities(num_vertices, vertices), self.dim: Entities(self.num_cells, cells)}

    def entities(self, dim: int) -> Entities:
        """The vertices, edges, faces or cells."""
        if dim not in self._entities:
            keys = {block: self._keys_of_cells(block, dim) for block in self.blocks}
            self._keys[dim] = distinct(np.concatenate([block_keys.ravel() for block_keys in keys.values()]))
            numbers = {block: np.searchsorted(self._keys[dim], keys[block]).astype(np.int32) for block in self.blocks}
            self._entities[dim] = Entities(len(self._keys[dim]), numbers)
        return self._entities[dim]

    def _key(self, major: Array, vertex: Array) -> Array:
        return major.astype(np.int64) * self.num_vertices + vertex

    def _keys_of_cells(self, block: Block, dim: int) -> Array:
        cell = block.cell
        if not cell.is_simplex:
            return np.array([self._keys_of_vertices(block.vertices[:, corners]) for corners in cell.entities[dim]])
        # The vertices are in order, so each entity is one of the dimension below and a last vertex.
        lower = self.entities(dim - 1).of_cells[block]
        lower_corners = cell.entities[dim - 1].tolist()
        return np.array(
            [self._key(lower[lower_corners.index(first)], block.vertices[:, last]) for *first, last in cell.entities[dim].tolist()]
        )

    def _keys_of_vertices(self, vertices: Array) -> Array:
        """One number that identifies the edge, triangle or quadrilateral in each row."""
        if vertices.shape[1] == 4:
            # A diagonal identifies a face. In the order of a grid, opposite corners have places that add up to 3.
            rows = np.arange(len(vertices))
            lowest = vertices.argmin(axis=1)
            return self._key(vertices[rows, lowest], vertices[rows, 3 - lowest])
        ordered = np.sort(vertices, axis=1)
        return self._key(self.find(vertices.shape[1] - 2, ordered[:, :-1]), ordered[:, -1])

    def find(self, dim: int, vertices: Array) -> Array:
        """The number of the vertex, edge or face with each row's vertices, or -1 where the mesh has none."""
        if dim == 0:
            return vertices[:, 0]
        last = self.entities(dim).total - 1
        keys = self._keys_of_vertices(vertices)
        places = np.minimum(np.searchsorted(self._keys[dim], keys), last)
        return np.where((self._keys[dim][places] == keys) & (vertices.min(axis=1) >= 0), places, -1)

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
