"""Dirichlet conditions: which unknowns they fix, and at which values."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .expressions import as_expression
from .groups import Where, describe
from .interpolation import interpolate
from .spaces import FunctionSpace, Part, nodes_held


class _Piece(NamedTuple):
    """A value for one component of a part, or with None for all of them."""

    part: Part
    component: int | None
    value: Any


def _pieces_of_part(part: Part, value: Any) -> Iterator[_Piece]:
    is_listed = isinstance(value, tuple | list)
    if is_listed and any(member is None or (callable(member) and as_expression(member) is None) for member in value):
        if not part.family.is_nodal:
            raise ValueError(f"the unknowns of {part.family.name} are not components, so its Dirichlet value must be one whole vector")
        if len(value) != part.num_components:
            raise ValueError(f"the Dirichlet value has {len(value)} components, but the function has {part.num_components}")
        yield from (_Piece(part, component, member) for component, member in enumerate(value) if member is not None)
    elif value is not None:
        yield _Piece(part, None, value)


def _pieces(space: FunctionSpace, value: Any) -> Iterator[_Piece]:
    parts = space._parts
    if len(parts) > 1 and not (isinstance(value, tuple | list) and len(value) == len(parts)):
        raise ValueError(
            f"a Dirichlet value in this mixed space needs {len(parts)} entries, one for each element, with None for a free one"
        )
    for part, member in zip(parts, value if len(parts) > 1 else [value], strict=True):
        yield from _pieces_of_part(part, member)


class Constraints:
    """The unknowns that some conditions fix, in rising order, with their present values. Where conditions meet, the later one holds."""

    def __init__(self, space: FunctionSpace, conditions: Mapping[Where, Any]) -> None:
        if not isinstance(conditions, Mapping):
            raise TypeError(f"dirichlet must be a dictionary from groups to values, as {{'left': 0}} is, not {type(conditions).__name__}")
        self._space = space
        self._keys = list(conditions)
        self.expressions: list[Any] = []
        unknowns, values, owners = [np.empty(0, int)], [np.empty(0)], [np.empty(0, int)]
        for number, (where, value) in enumerate(conditions.items()):
            for piece_unknowns, piece_values in self._evaluate(where, value):
                unknowns.append(piece_unknowns.ravel())
                values.append(piece_values.ravel())
                owners.append(np.full(piece_unknowns.size, number))
        self.unknowns, from_end = np.unique(np.concatenate(unknowns)[::-1], return_index=True)
        self.values = np.concatenate(values)[::-1][from_end]
        self._owners = np.concatenate(owners)[::-1][from_end]

    def _evaluate(self, where: Where, value: Any) -> Iterator[tuple[Array, Array]]:
        holders = self._space.mesh._groups.holders(where)
        for part, component, member in _pieces(self._space, value):
            nodes = nodes_held(part, holders)
            if len(nodes) == 0:
                raise ValueError(f"the {part.family.name} space has no unknown on {describe(where)}: impose the condition in the form")
            shape = part.shape if component is None else ()
            values = interpolate(part, member, shape, [holder.patch for holder in holders], nodes)
            if not np.isfinite(values).all():
                raise ValueError(
                    f"the Dirichlet value on {describe(where)} is not finite at {np.count_nonzero(~np.isfinite(values))} unknowns"
                )
            if (expression := as_expression(member)) is not None:
                self.expressions.append(expression)
            unknowns = part.unknowns(nodes)
            yield unknowns if component is None else unknowns[:, component], values

    def reaction(self, where: Where, residual: Array) -> Any:
        """The sum, for each component, of the residual at a group's fixed unknowns. `residual` has an entry for each of `unknowns`."""
        if where in self._keys:
            is_chosen = self._owners == self._keys.index(where)
        else:
            is_chosen = np.isin(self.unknowns, self._space.locate_dofs(where))
        if not is_chosen.any():
            raise ValueError(f"no unknown of {describe(where)} is fixed, so it has no reaction")
        sums = []
        for part in self._space._parts:
            is_here = is_chosen & (self.unknowns >= part.start) & (self.unknowns < part.stop)
            if is_here.any() and not part.family.is_nodal:
                raise NotImplementedError(f"reactions are not supported for {part.family.name}, whose unknowns are not values")
            components = (self.unknowns[is_here] - part.start) % part.num_components
            sums.append(np.bincount(components, residual[is_here], math.prod(part.shape)).reshape(part.shape)[()])
        return sums[0] if len(sums) == 1 else tuple(sums)
