"""A mesh's groups of cells, facets, edges and vertices, and the ways in which users choose them."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import ufl

from .._arrays import Array
from .topology import Holder, Patch, distinct

if TYPE_CHECKING:
    from .geometry import Geometry

Predicate = Callable[[Array], Any]
# A name, a tag, a predicate on coordinates, a measure, or a tuple of these.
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


def measure_dim(measure: Any) -> int:
    """The dimension of what a mesh's dx or ds covers."""
    return int(measure.ufl_domain().topological_dimension - (measure.integral_type() != "cell"))


def describe(where: Where) -> str:
    """A group as the user chose it, for a message."""
    return "the chosen place" if callable(where) else repr(where)


def _holds(predicate: Predicate, points: Array) -> Array:
    try:
        answers = np.asarray(predicate(points.T))
    except ValueError as error:
        advice = "It gets all the points at once, so join its conditions with & and |, as in (x[0] > 1) | (x[1] > 1)"
        raise ValueError(f"a predicate failed: {error}. {advice}") from error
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
        """Where the cells have a group's entities. A name or a tag stands for facets if possible, or else edges, vertices or cells."""
        cell_dim = self._topology.dim
        if isinstance(where, tuple):
            return [holder for member in where for holder in self.holders(member)]
        if isinstance(where, ufl.Measure):
            return self._holders_of_measure(where)
        if callable(where):
            return self._holders_satisfying(where)
        return self._topology.holders(*self._search([*range(cell_dim - 1, -1, -1), cell_dim], where))

    def _holders_of_measure(self, measure: Any) -> list[Holder]:
        is_ours = getattr(measure.ufl_domain(), "_groups", None) is self
        if not is_ours or measure.integral_type() not in ("cell", "exterior_facet"):
            raise ValueError(f"only this mesh's own dx and ds stand for groups, not {measure}")
        dim = measure_dim(measure)
        labels = measure.subdomain_id() if isinstance(measure.subdomain_id(), tuple) else [measure.subdomain_id()]
        return [Holder(patch, dim, patch.facet or 0) for label in labels for patch in self.patches(dim, label)]

    def _holders_satisfying(self, predicate: Predicate) -> list[Holder]:
        """Every entity whose vertices all satisfy a predicate.

        If it holds on boundary facets only, those are taken alone. Otherwise an edge that cuts a corner between two sides would be too.
        """
        topology = self._topology
        is_chosen = _holds(predicate, self._geometry.vertices)
        if not is_chosen.any():
            raise ValueError(self._explain_absence([0], predicate))
        facets = topology.holders(topology.dim - 1, self._spanned(topology.dim - 1, self._boundary(), is_chosen))
        is_elsewhere = is_chosen.copy()
        for holder in facets:
            is_elsewhere[holder.vertices()] = False
        if not is_elsewhere.any():
            return facets
        holders = []
        for dim in range(topology.dim + 1):
            holders += topology.holders(dim, self._spanned(dim, np.arange(topology.entities(dim).total), is_chosen))
        return holders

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
        """The cells whose centres satisfy a predicate, or the boundary facets whose vertices all do."""
        if dim == self._topology.dim:
            return np.flatnonzero(_holds(predicate, self._geometry.centres()))
        return self._spanned(dim, self._boundary(), _holds(predicate, self._geometry.vertices))

    def _spanned(self, dim: int, candidates: Array, is_chosen: Array) -> Array:
        """Those of some entities whose vertices are all chosen."""
        of_cells = self._topology.entities(dim).of_cells
        found = [np.empty(0, int)]
        for holder in self._topology.holders(dim, candidates):
            numbers = holder.patch.rows(of_cells[holder.patch.block][holder.local])
            found.append(numbers[is_chosen[holder.vertices()].all(axis=1)])
        return np.concatenate(found)

    def _word(self, dim: int) -> str:
        return ["cells", "facets", "edges" if dim else "vertices", "vertices"][self._topology.dim - dim]

    def _explain_absence(self, dims: list[int], where: Where) -> str:
        if callable(where):
            entities = "boundary facets" if dims[0] == self._topology.dim - 1 else self._word(dims[0])
            return f"the predicate holds on no {entities}; the mesh spans {self._geometry.describe_extent()}"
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
