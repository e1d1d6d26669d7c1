"""The shapes of a mesh's cells: the map from each reference cell, and the check that no cell is tangled."""

from __future__ import annotations

import numpy as np

from .._arrays import Array
from .cells import lattice
from .elements import Family, element_on
from .topology import Block, Patch, Topology

# A cell is flat if its volume is below this share of the product of its edges, which is about the rounding error of the volume.
_FLATNESS = 1e-13


def describe_point(point: Array) -> str:
    """A point, for a message."""
    return f"({', '.join(f'{coordinate:.6g}' for coordinate in point)})"


def determinants(jacobians: Array) -> Array:
    """The determinants of matrices of 2 or 3 rows, in the last two axes. LAPACK takes much longer for each."""
    m = np.moveaxis(jacobians, (-2, -1), (0, 1))
    if len(m) == 2:
        return np.asarray(m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0])
    return np.asarray(sum(m[0, i] * (m[1, j] * m[2, k] - m[1, k] * m[2, j]) for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1))))


class Geometry:
    """Positions as a Lagrange function: `points` holds them, and `nodes` has each block's places in it. The vertices come first."""

    def __init__(self, topology: Topology, family: Family, nodes: dict[Block, Array], points: Array) -> None:
        self.topology = topology
        self.family = family
        self.nodes = nodes
        self.points = points
        self.vertices = points[: topology.num_vertices]

    def is_affine(self, block: Block) -> bool:
        """Whether the Jacobian is sure to be constant in each cell."""
        return block.cell.is_simplex and self.family.degree == 1

    def cell_points(self, patch: Patch) -> Array:
        """The positions of each cell's nodes: [cell, node, direction]."""
        return self.points.take(patch.rows(self.nodes[patch.block]), axis=0)

    def positions(self, patch: Patch, points: Array) -> Array:
        """Where the same reference points lie in each cell: [cell, point, direction]."""
        values = element_on(patch.block.cell, self.family).tabulate(points)[0]
        return np.tensordot(self.cell_points(patch), values, (1, 1)).swapaxes(1, 2)

    def jacobians(self, patch: Patch, points: Array) -> Array:
        """The map's derivative at the same reference points in each cell: [cell, point, direction, reference direction]."""
        gradients = element_on(patch.block.cell, self.family).gradients(points)[:, 0]
        return np.tensordot(self.cell_points(patch), gradients, (1, 2)).transpose(0, 3, 1, 2)

    def centres(self) -> Array:
        """The mean of each cell's vertices."""
        return np.concatenate(
            [sum(self.vertices[column] for column in block.vertices.T) / len(block.vertices.T) for block in self.topology.blocks]
        )

    def diameters(self) -> Array:
        """The largest distance between two vertices of each cell."""
        diameters = []
        for whole in self.topology.whole:
            for chunk in whole.chunks():
                corners = self.vertices[chunk.rows(whole.block.vertices)]
                diameters.append(np.linalg.norm(corners[:, None] - corners[:, :, None], axis=3).max(axis=(1, 2)))
        return np.concatenate(diameters)

    def describe_extent(self) -> str:
        """The bounding box, for a message."""
        return f"{describe_point(self.points.min(axis=0))} to {describe_point(self.points.max(axis=0))}"

    def _signed_volumes(self, jacobians: Array) -> Array:
        if jacobians.shape[-2] == jacobians.shape[-1]:
            return determinants(jacobians)
        # On a surface in space, the sign compares the normal with its mean in the cell.
        normals = np.cross(jacobians[..., 0], jacobians[..., 1])
        agreement = np.sum(normals * normals.mean(axis=1, keepdims=True), axis=2)
        return np.asarray(np.sign(agreement) * np.linalg.norm(normals, axis=2))

    def windings(self, block: Block) -> Array:
        """For each cell, 1 if it is wound as the reference cell, -1 if the other way, and 0 if it is flat or folds over itself."""
        points = block.cell.vertices[:1] if self.is_affine(block) else lattice(block.cell, 2 * self.family.degree).points
        windings = []
        for chunk in Patch(block).chunks():
            jacobians = self.jacobians(chunk, points)
            volumes = self._signed_volumes(jacobians)
            squared_edges = np.einsum("cpij,cpij->jc", jacobians, jacobians) / len(points)
            noise = _FLATNESS * np.sqrt(squared_edges.prod(axis=0))
            windings.append((volumes.max(axis=1) > noise).astype(np.int8) - (volumes.min(axis=1) < -noise))
        return np.concatenate(windings)

    def find_tangle(self) -> tuple[Array, str] | None:
        """The cells that make the mesh unusable, and what is wrong with them."""
        topology = self.topology
        windings = {block: self.windings(block) for block in topology.blocks}
        folded = np.flatnonzero(np.concatenate(list(windings.values())) == 0)
        if len(folded):
            return folded, "is flat or folds over itself"
        if self.points.shape[1] > topology.dim:
            return None
        # The two cells at a facet must lie on its two sides.
        facets = topology.entities(topology.dim - 1)
        balance = np.zeros(facets.total)
        for block, winding in windings.items():
            sides = np.array([winding * _facet_signs(block, facet) for facet in range(len(block.cell.facets))])
            balance += np.bincount(facets.of_cells[block].ravel(), sides.ravel(), facets.total)
        is_overlapped = (abs(balance) > 1) | (topology.cells_at_facets > 2)
        if not is_overlapped.any():
            return None
        # A cell that is turned inside out overlaps all its neighbours, so it comes first.
        overlaps = np.concatenate([is_overlapped[numbers].sum(axis=0) for numbers in facets.of_cells.values()])
        return np.flatnonzero(overlaps == overlaps.max()), "overlaps a neighbour: it is turned inside out, or listed twice"


def _facet_signs(block: Block, facet: int) -> Array | int:
    """1 where a facet, in the direction that the mesh gives it, faces out of a cell that is wound as the reference cell, and else -1."""
    cell = block.cell
    sign = int(np.sign(np.linalg.det(np.column_stack([cell.facet_normals[facet], cell.facet_jacobians[facet]]))))
    if cell.is_simplex:
        return sign
    # Each reversal or exchange of axes turns the facet over.
    signs_by_orientation = np.array([sign * (-1) ** orientation.bit_count() for orientation in range(8)], np.int8)
    signs: Array = signs_by_orientation[block.orientations(cell.facets[facet])]
    return signs
