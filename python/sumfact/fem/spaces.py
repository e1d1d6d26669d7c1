"""Function spaces: the elements that users name, and where their unknowns lie in a vector."""

from __future__ import annotations

import math
import operator
import weakref
from typing import TYPE_CHECKING, Any

import basix
import basix.ufl
import numpy as np
import ufl

from .._arrays import Array
from ..constants import USE_POINTER
from ..restriction import ElemRestriction
from .elements import Element, Family, element_on
from .numbering import MAX_UNKNOWNS
from .topology import Block, Holder, Patch, distinct

if TYPE_CHECKING:
    from .groups import Where
    from .mesh import Mesh

_FAMILY_NAMES = {
    (basix.ElementFamily.P, False): "Lagrange",
    (basix.ElementFamily.P, True): "DG",
    (basix.ElementFamily.N1E, False): "N1curl",
    (basix.ElementFamily.RT, False): "RT",
}
_SUPPORTED = "the elements are Lagrange and DG, and on simplices N1curl and RT"


class Part:
    """The unknowns of one element of a space. They start at `start`, and a node's components lie side by side."""

    def __init__(self, mesh: Mesh, ufl_element: Any, start: int) -> None:
        self.mesh = mesh
        self.ufl_element = ufl_element
        self.family = _family_of(mesh, ufl_element)
        self.shape: tuple[int, ...] = ufl_element.reference_value_shape
        self.num_components = math.prod(self.shape) if self.family.is_nodal else 1
        self.num_nodes, self.nodes = mesh._number_nodes(self.family)
        self.start = start
        self.stop = start + self.num_nodes * self.num_components

    def element(self, block: Block) -> Element:
        """The element on a block's cells."""
        return element_on(block.cell, self.family)

    def unknowns(self, nodes: Array) -> Array:
        """The unknowns of these nodes, along a new last axis."""
        unknowns: Array = self.start + self.num_components * nodes[..., None] + np.arange(self.num_components)
        return unknowns

    def coordinates(self, patches: list[Patch]) -> Array:
        """Where the nodes of these cells lie: [node, direction]. Other nodes' rows are not set."""
        coordinates = np.empty((self.num_nodes, self.mesh.geometric_dimension))
        for patch in patches:
            points = self.element(patch.block).rule.points
            for chunk in patch.chunks():
                coordinates[chunk.rows(self.nodes[patch.block])] = self.mesh._geometry.positions(chunk, points)
        return coordinates


class FunctionSpace(ufl.FunctionSpace):  # type: ignore[misc]
    """What `functionspace` makes. It has `num_dofs` unknowns, and those of a mixed space's elements follow one another."""

    def __init__(self, mesh: Mesh, ufl_element: Any) -> None:
        super().__init__(mesh, ufl_element)
        self.mesh = mesh
        self.num_dofs = 0
        self._parts: list[Part] = []
        for element in ufl_element.sub_elements if ufl_element.is_mixed else [ufl_element]:
            self._parts.append(Part(mesh, element, self.num_dofs))
            self.num_dofs = self._parts[-1].stop
        if self.num_dofs > MAX_UNKNOWNS:
            raise ValueError(f"the space has {self.num_dofs} unknowns, and the limit is {MAX_UNKNOWNS}")
        self._restrictions: weakref.WeakKeyDictionary[Patch, dict[Part, ElemRestriction]] = weakref.WeakKeyDictionary()

    def tabulate_dof_coordinates(self) -> Array:
        """Where each node of a Lagrange or DG space lies: [node, direction]. Component c of node n is unknown `n * components + c`."""
        part = self._parts[0]
        if len(self._parts) > 1 or not part.family.is_nodal:
            raise ValueError("only the unknowns of a Lagrange or DG space that is not mixed have coordinates")
        return part.coordinates(self.mesh._topology.whole)

    def locate_dofs(self, where: Where) -> Array:
        """The unknowns, in rising order, that a Dirichlet condition on every component of this group would fix."""
        holders = self.mesh._groups.holders(where)
        return np.concatenate([part.unknowns(nodes_held(part, holders)).ravel() for part in self._parts])

    def _is_lagrange(self) -> bool:
        return len(self._parts) == 1 and self._parts[0].family.name == "Lagrange"

    def _restriction(self, part: Part, patch: Patch) -> ElemRestriction:
        """Operators share these, and with them what the library has found out about each."""
        known = self._restrictions.setdefault(patch, {})
        if part not in known:
            offsets = patch.rows(part.nodes[patch.block])
            if part.num_components > 1 or part.start > 0:
                offsets = part.start + part.num_components * offsets
            sizes = (len(patch), offsets.shape[1], part.num_components, 1, self.num_dofs)
            known[part] = ElemRestriction(self.mesh.ceed, *sizes, offsets, cmode=USE_POINTER)
        return known[part]


def nodes_held(part: Part, holders: list[Holder]) -> Array:
    """The nodes on the entities of a group, in rising order."""
    nodes = [
        patch.rows(part.nodes[patch.block])[:, part.element(patch.block).closure_nodes[dim][local]].ravel() for patch, dim, local in holders
    ]
    return distinct(np.concatenate(nodes))


def _family_of(mesh: Mesh, element: Any) -> Family:
    if element.is_mixed:
        raise ValueError("a mixed element inside another is not supported: list all the elements side by side")
    name = _FAMILY_NAMES.get((element.element_family, element.discontinuous))
    if name is None or element.is_symmetric:
        raise ValueError(f"{element} is not supported: {_SUPPORTED}")
    family = Family(name, element.degree)
    is_flat_simplex = mesh.ufl_cell().is_simplex and mesh.geometric_dimension == mesh.topological_dimension
    if not family.is_nodal and not is_flat_simplex:
        raise ValueError(f"{name} is not supported on quadrilaterals, on hexahedra or on a surface in space")
    return family


def _ufl_element(mesh: Mesh, element: Any) -> Any:
    if isinstance(element, ufl.AbstractFiniteElement):
        return element
    if not isinstance(element, tuple | list) or not element:
        raise TypeError(f"an element is a tuple such as ('Lagrange', 2) or ('Lagrange', 2, (3,)), or a list of these, not {element!r}")
    if not isinstance(element[0], str):
        return basix.ufl.mixed_element([_ufl_element(mesh, member) for member in element])
    if len(element) not in (2, 3):
        raise TypeError(f"an element has a family, a degree and perhaps a shape, as in ('Lagrange', 2, (3,)), but is {element!r}")
    name, degree = element[0], operator.index(element[1])
    shape = tuple(np.atleast_1d(element[2]).tolist()) if len(element) == 3 else None
    try:
        return basix.ufl.element(name, mesh.ufl_cell().cellname, degree, shape=shape)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"there is no element {element!r} ({error}): {_SUPPORTED}, and only DG has degree 0") from None


def functionspace(mesh: Mesh, element: Any) -> FunctionSpace:
    """The space of an element, such as `("Lagrange", 2)`, `("Lagrange", 2, (3,))`, `("DG", 0)`, `("N1curl", 1)` or `("RT", 2)`.

    A list of elements makes a mixed space. The same elements from `basix.ufl` serve too.
    """
    return FunctionSpace(mesh, _ufl_element(mesh, element))
