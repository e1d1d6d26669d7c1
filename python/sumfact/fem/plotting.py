"""Pictures of expressions, by Matplotlib."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
import ufl

from .._arrays import Array
from .cells import Rule, cell_named, lattice
from .expressions import Expression, as_expression, mesh_of
from .mesh import Mesh
from .topology import Patch

# Cells are cut into small triangles, up to about this many in all, and up to this many along an edge.
_TRIANGLES = 40_000
_MOST_STEPS = 12


def _triangles(points: Array) -> Array:
    from scipy.spatial import Delaunay

    triangles: Array = Delaunay(points).simplices
    return triangles


def _surface(mesh: Mesh, expression: Expression) -> tuple[Array, Array]:
    """An expression on the cells of a surface or on the boundary of a solid: its values [point, component], and triangles of points."""
    is_solid = mesh.topological_dimension == 3
    patches: list[Patch] = mesh._groups.patches(2, "everywhere")
    steps = int(np.clip(np.sqrt(_TRIANGLES / sum(map(len, patches))), 1, _MOST_STEPS))
    values: list[Array] = []
    triangles = []
    for patch in patches:
        cell = patch.block.cell
        rule = lattice(cell_named(cell.facet_type.name) if is_solid else cell, steps)
        pattern = _triangles(rule.points)
        if patch.facet is not None:
            rule = Rule(cell.on_facet(patch.facet, rule.points), rule.weights)
        starts = sum(map(len, values)) + len(rule.points) * np.arange(len(patch))
        triangles.append((starts[:, None, None] + pattern).reshape(-1, 3))
        values.append(expression.at(patch, rule).reshape(len(patch) * len(rule.points), -1))
    return np.concatenate(values), np.concatenate(triangles)


def _draw_in_space(axes: Any, points: Array, triangles: Array, values: Array, options: dict[str, Any]) -> Any:
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    drawn = Poly3DCollection(points[triangles], array=values[triangles].mean(axis=1), antialiased=False, linewidths=0, **options)
    axes.add_collection3d(drawn)
    axes.auto_scale_xyz(*points.T)
    axes.set_box_aspect(np.maximum(np.ptp(points, axis=0), 1e-3 * np.ptp(points)))
    axes.set_axis_off()
    return drawn


def plot(expression: Any, path: str | os.PathLike[str] | None = None, *, warp: Any = None, label: str = "", **options: Any) -> Any:
    """Draws a function or a UFL expression in colour, or the magnitude of a vector or tensor. Of a solid it draws the surface.

    `warp` is a displacement by which the mesh is moved, and other keywords, such as `cmap` or `clim`, go to Matplotlib. The picture is
    saved if there is a path. Otherwise it becomes pyplot's current figure, for `pyplot.show()`. Returns the figure.
    """
    from matplotlib import figure, pyplot, tri

    shown = as_expression(expression)
    if shown is None:
        raise TypeError(f"expected a function or a UFL expression, not {type(expression).__name__}")
    mesh = mesh_of([shown])
    position = ufl.SpatialCoordinate(mesh)
    if warp is not None:
        position = position + as_expression(warp)
    colour = ufl.sqrt(ufl.inner(shown, shown)) if shown.ufl_shape else shown
    sampled, triangles = _surface(mesh, Expression(mesh, ufl.as_vector([*position, colour])))
    points, values = sampled[:, :-1], sampled[:, -1]

    picture = (pyplot.figure if path is None else figure.Figure)(layout="compressed")
    if mesh.geometric_dimension == 2:
        axes = picture.add_subplot(aspect="equal")
        drawn = axes.tripcolor(tri.Triangulation(points[:, 0], points[:, 1], triangles), values, shading="gouraud", **options)
        axes.margins(0)
    else:
        axes = picture.add_subplot(projection="3d")
        drawn = _draw_in_space(axes, points, triangles, values, options)
    picture.colorbar(drawn, ax=axes, label=label, shrink=1 if mesh.geometric_dimension == 2 else 0.6)
    if path is not None:
        picture.savefig(path, bbox_inches="tight")
    return picture
