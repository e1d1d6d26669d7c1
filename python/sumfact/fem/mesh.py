"""Meshes, which are UFL's domains."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import basix.ufl
import numpy as np
import ufl

from .._arrays import SCALAR, Array, convert
from ..ceed import Ceed
from .cells import Cell, cell_named
from .elements import Family
from .functions import Function
from .geometry import describe_point
from .groups import Groups, Where, measure_dim
from .node_order import ROUND_ORDER
from .numbering import number_nodes
from .ordering import order_mesh
from .probing import Locator
from .spaces import FunctionSpace, functionspace
from .topology import Block

# A surface is plane if z varies by less than this share of its width.
_PLANE_TOLERANCE = 1e-12


class _Measure(ufl.Measure):  # type: ignore[misc]
    """A measure that also takes predicates, and that names an unknown group at once."""

    def __call__(self, subdomain_id: Where | None = None, *arguments: Any, **options: Any) -> Any:
        if subdomain_id is not None:
            subdomain_id = self.ufl_domain()._groups.name_for(measure_dim(self), subdomain_id)
        return super().__call__(subdomain_id, *arguments, **options)


def _checked_points(points: Any, dim: int) -> Array:
    checked = convert(points, np.float64, "points")
    if checked.ndim != 2 or not dim <= checked.shape[1] <= 3:
        raise ValueError(
            f"points must have a row of {'3' if dim == 3 else '2 or 3'} coordinates for each point, but has the shape {checked.shape}"
        )
    if not np.isfinite(checked).all():
        row = np.argmin(np.isfinite(checked).all(axis=1))
        raise ValueError(f"point {row} is {describe_point(checked[row])}, which is not finite")
    return checked


def _checked_indices(indices: Any, name: str, ndim: int, count: int) -> Array:
    checked = np.asarray(indices)
    if checked.dtype.kind not in "iu" or checked.ndim != ndim or checked.size == 0:
        raise ValueError(
            f"{name} must be a {ndim}D array of integers with some entries, but is {checked.dtype} of the shape {checked.shape}"
        )
    if checked.min() < 0 or checked.max() >= count:
        raise ValueError(f"{name} must hold numbers from 0 to {count - 1}, but has some from {checked.min()} to {checked.max()}")
    return checked


def _without_constant_z(points: Array, cells: dict[Cell, Array]) -> Array:
    """Files give a plane mesh three coordinates."""
    used = np.concatenate([nodes.ravel() for nodes in cells.values()])
    extents = np.ptp(points[used], axis=0)
    return points[:, :2] if extents[2] <= _PLANE_TOLERANCE * extents.max() else points


class Mesh(ufl.Mesh):  # type: ignore[misc]
    """Cells with their groups, on a resource. The mesh reorders them: `original_cell_index` has each cell's place among those given.

    `dx(group)` and `ds(group)` are its measures, `num_cells` counts its cells, and `ceed` is its Ceed.
    """

    def __init__(
        self,
        points: Any,
        cells: Any,
        cell_type: str | None = None,
        resource: str | Ceed = "/cpu/self",
        *,
        cell_groups: Mapping[Any, Any] | None = None,
        facet_groups: Mapping[Any, Any] | None = None,
    ) -> None:
        """`points` has a row of coordinates for each point, and `cells` a row of points for each cell, in meshio's order.

        For several kinds of cell, give `cells` as a dictionary from kinds to arrays. A group, under its name or tag, is a predicate on
        coordinates, or the numbers of cells, or a row of vertices for each facet. A predicate finds facets on the
        boundary only.
        """
        if isinstance(cells, Mapping) == (cell_type is not None):
            raise TypeError("give an array of cells and their cell_type, such as 'triangle', or else a dictionary from types to arrays")
        given = {cell_named(name): nodes for name, nodes in (cells if cell_type is None else {cell_type: cells}).items()}
        dim = max(cell.dim for cell in given)
        if len(given) > 1 and dim == 3:
            raise NotImplementedError(f"only triangles and quadrilaterals can be mixed, not {', '.join(cell.name for cell in given)}")
        points = _checked_points(points, dim)
        given = {cell: _checked_indices(nodes, "cells", 2, len(points)) for cell, nodes in given.items()}
        if points.shape[1] > dim:
            points = _without_constant_z(points, given)

        self.ceed = resource if isinstance(resource, Ceed) else Ceed(resource)
        self._geometry, self.original_cell_index, self._vertex_of_point = order_mesh(points, given)
        self._topology = self._geometry.topology
        self._numberings = {self._geometry.family: (len(self._geometry.points), self._geometry.nodes)}
        self._groups = Groups(self._geometry)
        self.num_cells = self._topology.num_cells
        if tangle := self._geometry.find_tangle():
            tangled, problem = tangle
            raise ValueError(
                f"the mesh is tangled: {self._describe_cell(tangled[0])} {problem}. Cells like it: {len(tangled)} of {self.num_cells}"
            )

        # UFL sees a mixed mesh as one of quadrilaterals, about which it assumes the least.
        ufl_cell = min(given, key=lambda cell: cell.is_simplex)
        super().__init__(basix.ufl.element("Lagrange", ufl_cell.name, self._geometry.family.degree, shape=points.shape[1:]))
        self.dx = _Measure("dx", domain=self)
        self.ds = _Measure("ds", domain=self)
        for group_dim, groups in ((dim, cell_groups), (dim - 1, facet_groups)):
            for label, members in (groups or {}).items():
                name, tag = (label, None) if isinstance(label, str) else (None, label)
                self._add_group(group_dim, name, tag, members)

    def by_group(self, values: Mapping[Any, Any], default: Any = None) -> Function:
        """A DG0 function with a number or an array in each group of cells. Where groups overlap, the later one holds."""
        shapes = {np.shape(value) for value in (*values.values(), default) if value is not None}
        if len(shapes) != 1:
            raise ValueError(f"by_group needs values of one shape, but their shapes are {sorted(shapes)}")
        function = Function(functionspace(self, ("DG", 0, shapes.pop())))
        rows = function.x.array.reshape(self.num_cells, -1)
        is_set = np.full(self.num_cells, default is not None)
        if default is not None:
            rows[:] = convert(default, np.float64, "the default").ravel()
        for where, value in values.items():
            cells = self._groups.members(self.topological_dimension, where)
            rows[cells] = convert(value, np.float64, f"the value for {where!r}").ravel()
            is_set[cells] = True
        if not is_set.all():
            left = np.flatnonzero(~is_set)
            raise ValueError(
                f"by_group leaves out {len(left)} of {self.num_cells} cells, {self._groups.describe_cells(left)}, such as "
                f"{self._describe_cell(left[0])}: give them a value, or give a default"
            )
        return function

    def _add_group(self, dim: int, name: str | None, tag: int | None, members: Any) -> None:
        """Adds a group that is given as the constructor describes."""
        label = f"the group {tag if name is None else name!r}"
        if callable(members):
            numbers = self._groups.members(dim, members)
        elif dim == self.topological_dimension:
            numbers = self._cell_of_original[_checked_indices(members, label, 1, self.num_cells)]
        else:
            numbers = self._find_entities(dim, _checked_indices(members, label, 2, len(self._vertex_of_point)), label)
        self._groups.add(dim, name, tag, numbers)

    def _find_entities(self, dim: int, rows: Array, label: str) -> Array:
        num_corners = self._topology.blocks[0].cell.entities[dim].shape[1]
        if rows.shape[1] < num_corners:
            raise ValueError(f"{label} needs {num_corners} vertices in each row, but has {rows.shape[1]}")
        vertices = self._vertex_of_point[rows[:, :num_corners]]
        numbers = self._topology.find(dim, vertices)
        if num_corners == 4:
            # The vertices go round the face, or count a grid. In the wrong order they match no face.
            numbers = np.maximum(numbers, self._topology.find(dim, vertices[:, ROUND_ORDER["quadrilateral"]]))
        return numbers

    @functools.cached_property
    def _cell_of_original(self) -> Array:
        return np.argsort(self.original_cell_index)

    def _describe_cell(self, cell: int) -> str:
        return f"cell {self.original_cell_index[cell]}, at {describe_point(self._geometry.centres()[cell])},"

    def _number_nodes(self, family: Family) -> tuple[int, dict[Block, Array]]:
        if family not in self._numberings:
            self._numberings[family] = number_nodes(self._topology, family)
        return self._numberings[family]

    @functools.cached_property
    def _coordinates(self) -> Function:
        space = FunctionSpace(self, self.ufl_coordinate_element())
        return Function(space, np.asarray(self._geometry.points, SCALAR).ravel())

    @functools.cached_property
    def _cell_space(self) -> FunctionSpace:
        return functionspace(self, ("DG", 0))

    @functools.cached_property
    def _diameters(self) -> Function:
        return Function(self._cell_space, self._geometry.diameters().astype(SCALAR))

    @functools.cached_property
    def _locator(self) -> Locator:
        return Locator(self._geometry)
