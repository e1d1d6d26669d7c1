"""Meshes of rectangles and boxes."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence

import numpy as np

from ..ceed import Ceed
from .cells import cell_named, grid_indices
from .mesh import Mesh


def box(lower: Sequence[float], upper: Sequence[float], n: int | Sequence[int], cell_type: str, resource: str | Ceed = "/cpu/self") -> Mesh:
    """The rectangle or box between two corners, with n divisions along each side. Each is one cell, two triangles or six tetrahedra."""
    cell = cell_named(cell_type)
    dim = cell.dim
    if np.shape(lower) != (dim,) or np.shape(upper) != (dim,):
        raise ValueError(f"a {cell_type} has {dim} dimensions, and cannot fill the box from {lower} to {upper}")
    counts = [operator.index(count) for count in np.ravel(n)]
    if len(counts) not in (1, dim) or min(counts) < 1:
        raise ValueError(f"n must be a positive count of divisions, or {dim} of them, but is {n}")
    sides = np.broadcast_to(counts, dim)
    lines = [np.linspace(start, end, count + 1) for start, end, count in zip(lower, upper, sides, strict=True)]
    points = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, dim)
    numbers = np.arange(len(points), dtype=np.int32).reshape(sides + 1)
    origins = numbers[(slice(-1),) * dim].ravel()
    steps = np.array(numbers.strides, np.int32) // numbers.itemsize
    if cell.is_simplex:
        # Each order of the directions gives a path along the edges of a box to its far corner, and that path spans a simplex.
        corners = [np.cumsum([0, *path]) for path in itertools.permutations(steps)]
    else:
        corners = [grid_indices(2, dim) @ steps]
    cells = origins[:, None, None] + np.array(corners, np.int32)
    return Mesh(points, cells.reshape(-1, len(cell.vertices)), cell_type, resource)


def unit_square(n: int | tuple[int, int], cell_type: str = "triangle", resource: str | Ceed = "/cpu/self") -> Mesh:
    """The `box` from 0 to 1 in two dimensions."""
    return box((0, 0), (1, 1), n, cell_type, resource)


def unit_cube(n: int | tuple[int, int, int], cell_type: str = "tetrahedron", resource: str | Ceed = "/cpu/self") -> Mesh:
    """The `box` from 0 to 1 in three dimensions."""
    return box((0, 0, 0), (1, 1, 1), n, cell_type, resource)
