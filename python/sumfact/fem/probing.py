"""Values of functions at any points."""

from __future__ import annotations

import numpy as np

from .._arrays import Array
from .elements import element_on
from .geometry import Geometry, describe_point, determinants
from .spaces import Part
from .topology import Patch

# A point may lie this share of a cell outside it, as a point of a curved boundary lies outside the cells that approximate it.
_REACH = 1e-3
# A point that is nearer than this to a cell needs no search for a better one.
_INSIDE = 1e-10
# A curved cell bulges beyond its nodes by less than this factor.
_BULGE = 1.5
_NEWTON_STEPS = 20
# Pairs of a point and a cell that are tried at once.
_CHUNK_PAIRS = 2**16


def _map(geometry: Geometry, patch: Patch, reference_points: Array) -> tuple[Array, Array]:
    """The position and the Jacobian at one reference point for each cell."""
    element = element_on(patch.block.cell, geometry.family)
    cell_points = geometry.cell_points(patch)
    positions = np.einsum("cn,cni->ci", element.tabulate(reference_points)[0], cell_points)
    return positions, np.einsum("jcn,cni->cij", element.gradients(reference_points)[:, 0], cell_points)


def _invert(geometry: Geometry, patch: Patch, points: Array) -> tuple[Array, Array]:
    """The reference coordinates of one point for each cell, by Newton's method, and how far outside the cell each point lies."""
    cell = patch.block.cell
    reference_points = np.tile(cell.vertices.mean(axis=0), (len(points), 1))
    for _ in range(_NEWTON_STEPS):
        positions, jacobians = _map(geometry, patch, reference_points)
        steps = (np.linalg.pinv(jacobians) @ (points - positions)[..., None])[..., 0]
        # Far outside its cell, a curved map may fold.
        moved = np.clip(reference_points + steps, -0.25, 1.25)
        change = abs(moved - reference_points).max()
        reference_points = moved
        if change < _INSIDE or geometry.is_affine(patch.block):
            break
    positions, jacobians = _map(geometry, patch, reference_points)
    misses = np.linalg.norm(points - positions, axis=1) / np.linalg.norm(jacobians, axis=1).min(axis=1)
    return reference_points, np.maximum(cell.distance_outside(reference_points), misses)


class Locator:
    """Finds the cells that hold points."""

    def __init__(self, geometry: Geometry) -> None:
        from scipy.spatial import KDTree

        self._geometry = geometry
        self._centres = geometry.centres()
        self._tree = KDTree(self._centres)
        radii = []
        for whole in geometry.topology.whole:
            for chunk in whole.chunks():
                centres = chunk.rows(self._centres[whole.block.start :])
                radii.append(np.linalg.norm(geometry.cell_points(chunk) - centres[:, None], axis=2).max(axis=1))
        self._radii = np.concatenate(radii) * (_BULGE if geometry.family.degree > 1 else 1 + 4 * _REACH)

    def locate(self, points: Array) -> tuple[Array, Array]:
        """The cell and the reference coordinates of each point. The nearest cells are tried first, and then ever more."""
        topology = self._geometry.topology
        cells = np.zeros(len(points), int)
        reference_points = np.zeros((len(points), topology.dim))
        distances = np.full(len(points), np.inf)
        pending = np.arange(len(points))
        num_tried = 0
        while len(pending) and num_tried < topology.num_cells:
            ranks = np.arange(num_tried, min(4 * num_tried + 2, topology.num_cells)) + 1
            num_tried = ranks[-1]
            unfinished = []
            for chunk in np.array_split(pending, min(1 + len(pending) * len(ranks) // _CHUNK_PAIRS, len(pending))):
                gaps, candidates = self._tree.query(points[chunk], ranks)
                rows, columns = np.nonzero(gaps <= self._radii[candidates])
                self._try(points, chunk[rows], candidates[rows, columns], cells, reference_points, distances)
                unfinished.append(chunk[(distances[chunk] > _INSIDE) & (gaps[:, -1] <= self._radii.max())])
            pending = np.concatenate(unfinished)
        outside = np.flatnonzero(distances > _REACH)
        if len(outside):
            raise ValueError(
                f"{len(outside)} of {len(points)} points are outside the mesh, such as {describe_point(points[outside[0]])}; the mesh "
                f"spans {self._geometry.describe_extent()}"
            )
        return cells, reference_points

    def _try(self, points: Array, owners: Array, candidates: Array, cells: Array, reference_points: Array, distances: Array) -> None:
        """Tries a candidate cell for each of the points `owners`, and keeps each point's best in the last three arrays."""
        for block in self._geometry.topology.blocks:
            is_here = (candidates >= block.start) & (candidates < block.start + len(block))
            if not is_here.any():
                continue
            tried_owners = owners[is_here]
            found, outside = _invert(self._geometry, Patch(block, candidates[is_here] - block.start), points[tried_owners])
            np.minimum.at(distances, tried_owners, outside)
            best = np.flatnonzero(outside == distances[tried_owners])
            best = best[np.unique(tried_owners[best], return_index=True)[1]]
            cells[tried_owners[best]] = candidates[is_here][best]
            reference_points[tried_owners[best]] = found[best]


def values_in_cells(part: Part, unknowns: Array, cells: Array, reference_points: Array) -> Array:
    """The values of one part of a function, [point, component], at one reference point for each of these cells."""
    geometry = part.mesh._geometry
    values = np.empty((len(cells), int(np.prod(part.shape))))
    for block in geometry.topology.blocks:
        here = np.flatnonzero((cells >= block.start) & (cells < block.start + len(block)))
        for chosen in np.array_split(here, 1 + len(here) // _CHUNK_PAIRS) if len(here) else ():
            patch = Patch(block, cells[chosen] - block.start)
            table = part.element(block).tabulate(reference_points[chosen])
            cell_unknowns = unknowns[part.unknowns(patch.rows(part.nodes[block]))]
            found = np.einsum("vcn,cnk->cvk", table, cell_unknowns).reshape(len(chosen), -1)
            if not part.family.is_nodal:
                found = _push_forward(part, _map(geometry, patch, reference_points[chosen])[1], found)
            values[chosen] = found
    return values


def _push_forward(part: Part, jacobians: Array, values: Array) -> Array:
    if part.family.name == "N1curl":
        return np.linalg.solve(jacobians.swapaxes(1, 2), values[..., None])[..., 0]
    return np.asarray(np.einsum("cij,cj->ci", jacobians, values) / determinants(jacobians)[:, None])
