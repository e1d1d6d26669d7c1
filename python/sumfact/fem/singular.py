"""Recognises a problem that has no unique solution."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arrays import SCALAR, Array

EPSILON = float(np.finfo(SCALAR).eps)
# A scaled matrix counts as singular if it shrinks some vector by this much, which is its rounding error with a margin.
SINGULAR_GAIN = 50 * EPSILON


class SingularError(ValueError):
    """The problem has no unique solution."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the problem is singular: {cause}")


def rigid_modes(points: Array, num_components: int) -> Array:
    """A constant in each component and, for a displacement, the rotations: [unknown, mode]."""
    dim = points.shape[1]
    modes = list(np.tile(np.eye(num_components), len(points)))
    if num_components == dim:
        arms = (points - points.mean(axis=0)) / np.ptp(points)
        for first, second in zip(*np.triu_indices(dim, 1), strict=True):
            rotation = np.zeros_like(arms)
            rotation[:, first] = -arms[:, second]
            rotation[:, second] = arms[:, first]
            modes.append(rotation.ravel())
    return np.column_stack(modes)


def find_loose_body(matrix: Any, modes: Array) -> tuple[Array, int] | None:
    """The unknowns of a connected body on which some combinations of the modes cost nothing, and the count of those.

    The modes are zero at constrained unknowns, and the matrix couples those to no others.
    """
    from scipy.linalg import orth, svdvals
    from scipy.sparse.csgraph import connected_components

    scale = np.sqrt(abs(matrix.diagonal()))[:, None]
    images = (matrix @ modes) / np.where(scale > 0, scale, 1)
    moving = np.flatnonzero(modes.any(axis=1))
    labels = connected_components(matrix, directed=False)[1][moving]
    order = np.argsort(labels, kind="stable")
    for body in np.split(moving[order], np.flatnonzero(np.diff(labels[order])) + 1) if len(moving) else ():
        scaled = scale[body] * modes[body]
        # The combinations of the modes that are orthonormal on this body.
        combinations = np.linalg.lstsq(scaled, orth(scaled, rcond=np.sqrt(EPSILON)), rcond=np.sqrt(EPSILON))[0]
        num_loose = np.count_nonzero(svdvals(images[body] @ combinations) < SINGULAR_GAIN)
        if num_loose:
            return body, int(num_loose)
    return None
