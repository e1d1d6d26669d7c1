"""A mesh's groups of cells, facets, edges and vertices, and the ways in which users choose them."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays import Array
from .topology import Holder, Patch, distinct

if TYPE_CHECKING:
    from .geometry import Geometry

Predicate = Callable[[Array], Any]
# A name, a tag, a predicate on coordinates, or a tuple of these.
Where = str | int | Predicate | tuple[Any, ...]


class Group(NamedTuple):
    """Entities of one dimension, by their numbers in the mesh. A group has a name, a tag or both."""

    dim: int
    name: str | None
    tag: int | None
    members: Array

    def __str__(self) -> str:
        if self.name is None:
            return str(self.tag)
        return repr(self.name) if self.tag is None else f"{self.name!r} ({self.tag})"


def _holds(predicate: Predicate, points: Array) -> Array:
    try:
        answers = np.asarray(predicate(points.T))
    except ValueError as error:
        error.add_note("A predicate gets all the points at once, so join its conditions as in (x[0] > 1) | (x[1] > 1), or with &.")
        raise
    if answers.dtype != bool or answers.shape not in ((), (len(points),)):
        raise TypeError(
            f"a predicate gets x of the shape {points.T.shape} and must return True or False for each point, as numpy.isclose(x[0], 1) "
            f"does, but it returned {answers.dtype} of the shape {answers.shape}"
        )
    return np.broadcast_to(answers, len(points))


class Groups:
    """The groups of a mesh."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._topology = geometry.topology
        self._groups: list[Group] = []
        self._patches: dict[tuple[int, str | int], list[Patch]] = {}

    def add(self, dim: int, name: str | None, tag: int | None, members: Array) -> None:
        """Adds a group. A member of -1 is no part of any cell, which matters only if the group is used."""
        self._groups.append(Group(dim, name, tag, distinct(members)))

    def name_for(self, dim: int, where: Where) -> str | int | tuple[Any, ...]:
        """What a UFL measure can hold for a group: a predicate becomes a group with a made-up name."""
        if isinstance(where, tuple):
            return tuple(self.name_for(dim, member) for member in where)
        if not callable(where):
            self.patches(dim, where)
            return where
        name = f"<predicate {len(self._patches)}>"
        self._patches[dim, name] = self._find_patches(dim, where)
        return name

    def members(self, dim: int, where: Where) -> Array:
        """The entities of this dimension in a group, which must have some."""
        if isinstance(where, tuple):
            return distinct(np.concatenate([self.members(dim, member) for member in where]))
        return self._search([dim], where)[1]

    def holders(self, where: Where) -> list[Holder]:
        """Where the cells have a group's entities. These are facets if possible, or else edges, vertices or cells."""
        if isinstance(where, tuple):
            return [holder for member in where for holder in self.holders(member)]
        cell_dim = self._topology.dim
        lower_dims = list(range(cell_dim - 1, -1, -1))
        return self._topology.holders(*self._search(lower_dims if callable(where) else [*lower_dims, cell_dim], where))

    def patches(self, dim: int, where: str | int) -> list[Patch]:
        """What a measure on cells or on facets covers."""
        if (dim, where) not in self._patches:
            self._patches[dim, where] = self._find_patches(dim, where)
        return self._patches[dim, where]

    def _find_patches(self, dim: int, where: Where) -> list[Patch]:
        topology = self._topology
        if where == "everywhere":
            return topology.whole if dim == topology.dim else [holder.patch for holder in topology.holders(dim, self._boundary())]
        members = self.members(dim, where)
        if dim < topology.dim and (inside := np.count_nonzero(topology.cells_at_facets[members] > 1)):
            raise NotImplementedError(f"the group {where!r} has {inside} interior facets, and integrals over those are not supported")
        return [holder.patch for holder in topology.holders(dim, members)]

    def _boundary(self) -> Array:
        return np.flatnonzero(self._topology.cells_at_facets == 1)

    def _search(self, dims: list[int], where: Where) -> tuple[int, Array]:
        """The first of these dimensions in which a group has members, and those."""
        if not callable(where) and not isinstance(where, str | numbers.Integral):
            raise TypeError(f"a group is chosen by its name, by its tag or by a function of the coordinates, not by {where!r}")
        for dim in dims:
            members = self._satisfying(dim, where) if callable(where) else self._labelled(dim, where)
            if len(members):
                return dim, members
        raise ValueError(self._explain_absence(dims, where))

    def _labelled(self, dim: int, label: Where) -> Array:
        found = [group.members for group in self._groups if group.dim == dim and label in (group.name, group.tag)]
        if any(members[0] < 0 for members in found):
            raise ValueError(f"the group {label!r} has {self._word(dim)} that are no part of any cell: embed them in the geometry")
        is_whole_boundary = label == "boundary" and all(group.name != label for group in self._groups)
        if is_whole_boundary and dim == self._topology.dim - 1:
            return self._boundary()
        return np.concatenate([np.empty(0, int), *found])

    def _satisfying(self, dim: int, predicate: Predicate) -> Array:
        """The cells whose centres satisfy a predicate, or the other entities whose vertices all do. Facets must be on the boundary."""
        topology = self._topology
        if dim == topology.dim:
            return np.flatnonzero(_holds(predicate, self._geometry.centres()))
        is_chosen = _holds(predicate, self._geometry.vertices)
        entities = topology.entities(dim)
        candidates = self._boundary() if dim == topology.dim - 1 else np.arange(entities.total)
        found = [np.empty(0, int)]
        for patch, _, local in topology.holders(dim, candidates):
            corners = patch.rows(patch.block.vertices)[:, patch.block.cell.entities[dim][local]]
            found.append(patch.rows(entities.of_cells[patch.block][local])[is_chosen[corners].all(axis=1)])
        return np.concatenate(found)

    def _word(self, dim: int) -> str:
        return ["cells", "facets", "edges" if dim else "vertices", "vertices"][self._topology.dim - dim]

    def _explain_absence(self, dims: list[int], where: Where) -> str:
        if callable(where):
            return f"the predicate holds on no {' or '.join(map(self._word, dims))}; the mesh spans {self._geometry.describe_extent()}"
        listed = []
        for dim in range(self._topology.dim, -1, -1):
            labels = [str(group) for group in self._groups if group.dim == dim]
            if dim == self._topology.dim - 1 and all(group.name != "boundary" for group in self._groups):
                labels.append("'boundary'")
            if labels:
                listed.append(f"{self._word(dim)}: {', '.join(labels)}")
        kind = f" of {self._word(dims[0])}" if len(dims) == 1 else ""
        return f"there is no group {where!r}{kind}. The groups are of {'; of '.join(listed)}"

    def describe_cells(self, cells: Array) -> str:
        """Names the groups that hold some of these cells."""
        labels = [str(group) for group in self._groups if group.dim == self._topology.dim and np.isin(group.members, cells).any()]
        return f"in the groups {', '.join(labels)}" if labels else "in no group"
