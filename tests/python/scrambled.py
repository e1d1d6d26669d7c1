"""Meshes of the unit square and cube whose points and cells are shuffled, and whose cells are turned and mirrored at random."""

import itertools

import numpy as np

from sumfact import fem

KINDS = ("triangle", "quadrilateral", "mixed", "tetrahedron", "hexahedron")
# meshio's nodes of degree 2, as the vertices that each lies between. Vertices count a grid here.
BETWEEN = {
    "triangle": "0 1 2 01 12 20",
    "tetrahedron": "0 1 2 3 01 12 20 03 13 23",
    "quadrilateral": "0 1 3 2 01 13 32 20 0123",
    "hexahedron": "0 1 3 2 4 5 7 6 01 13 32 20 45 57 76 64 04 15 37 26 0246 1357 0145 2367 0123 4567 01234567",
}


def dimension(kind):
    return 3 if kind in ("tetrahedron", "hexahedron") else 2


def turned(box, rng):
    """The same box, with its axes exchanged and reversed at random."""
    return np.flip(box.transpose(rng.permutation(box.ndim)), np.flatnonzero(rng.integers(2, size=box.ndim))).ravel()


def simplices(box):
    paths = [np.cumsum([[0] * box.ndim, *order], axis=0) for order in itertools.permutations(np.eye(box.ndim, dtype=int))]
    return [box[tuple(path.T)] for path in paths]


def bent(points):
    """A smooth map of the unit box onto itself."""
    return points + 0.06 * np.sin(np.pi * points) * np.cos(2 * np.roll(points, 1, axis=1))


def scrambled(kind, n, resource="/cpu/self", degree=1):
    rng = np.random.default_rng(n)
    dim = dimension(kind)
    # A grid twice as fine holds the nodes of degree 2.
    grid = np.indices((2 * n + 1,) * dim).reshape(dim, -1).T
    numbers = np.arange(len(grid)).reshape((2 * n + 1,) * dim)
    simplex, tensor = ("triangle", "quadrilateral") if dim == 2 else ("tetrahedron", "hexahedron")
    cells = {}
    for corner in np.ndindex((n,) * dim):
        box = numbers[tuple(slice(2 * k, 2 * k + 3, 2) for k in corner)]
        if kind == tensor or (kind == "mixed" and sum(corner) % 2):
            cells.setdefault(tensor, []).append(turned(box, rng))
        else:
            cells.setdefault(simplex, []).extend(map(rng.permutation, simplices(box)))
    shuffle = rng.permutation(len(grid))
    for name, vertices in cells.items():
        vertices = rng.permutation(np.array(vertices))
        nodes = BETWEEN[name].split()[: None if degree == 2 else vertices.shape[1]]
        cells[name] = shuffle[np.column_stack([vertices[:, list(map(int, node))].sum(axis=1) // len(node) for node in nodes])]
    return fem.Mesh(bent(grid / (2 * n))[np.argsort(shuffle)], cells, resource=resource)
