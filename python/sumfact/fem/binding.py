"""Makes the library's operators from kernels, by giving each field its restriction, basis and vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays import SCALAR, Array
from ..basis import Basis
from ..constants import BASIS_NONE, ELEMRESTRICTION_NONE, VECTOR_ACTIVE, VECTOR_NONE
from ..context import QFunctionContext
from ..operators import CompositeOperator, Operator
from ..restriction import StridedElemRestriction
from ..vector import Vector
from .cells import Rule
from .kernels import WEIGHT, Kernel, KernelFunction
from .lowering import Field, Parameter
from .spaces import FunctionSpace, Part
from .topology import Patch

if TYPE_CHECKING:
    from .mesh import Mesh


class Data(NamedTuple):
    """Numbers at the points of a patch. The strides are those of a point, a component and a cell, or None for the library's own."""

    vector: Vector
    strides: tuple[int, int, int] | None


class Bound:
    """A kernel on a patch, at the points of a rule. `spaces` are those of the test and trial functions."""

    def __init__(
        self, mesh: Mesh, kernel: Kernel, patch: Patch, rule: Rule, spaces: Sequence[FunctionSpace] = (), data: Data | None = None
    ) -> None:
        self._mesh = mesh
        self._kernel = kernel
        self._patch = patch
        self._rule = rule
        self._bases: dict[tuple[Part, tuple[int, ...]], Basis] = {}
        function = KernelFunction(mesh.ceed, kernel)
        if kernel.parameters:
            self._context = QFunctionContext(mesh.ceed)
            function.set_context(self._context)
        self.operator = Operator(mesh.ceed, function)
        fields = {f"in{place}": field for place, field in enumerate(kernel.inputs)}
        fields |= {f"out{place}": field for place, field in enumerate(kernel.outputs)}
        for name, field in fields.items():
            if field.owner == "data" and data is not None:
                sizes = (len(patch), len(rule.points), field.size, len(data.vector))
                vector = data.vector if name.startswith("in") else VECTOR_ACTIVE
                self.operator.set_field(name, StridedElemRestriction(mesh.ceed, *sizes, data.strides), BASIS_NONE, vector)
            elif field != WEIGHT:
                self.operator.set_field(name, *self._space_field(field, spaces))
        if WEIGHT in kernel.inputs:
            basis = next(iter(self._bases.values()), None) or self._basis(mesh._cell_space._parts[0])
            self.operator.set_field(f"in{kernel.inputs.index(WEIGHT)}", ELEMRESTRICTION_NONE, basis, VECTOR_NONE)

    def _basis(self, part: Part, directions: tuple[int, ...] = ()) -> Basis:
        """Fields that share a basis object are interpolated together."""
        if (part, directions) not in self._bases:
            element = part.element(self._patch.block)
            self._bases[part, directions] = element.basis(self._mesh.ceed, self._rule, part.num_components, directions)
        return self._bases[part, directions]

    def _space_field(self, field: Field, spaces: Sequence[FunctionSpace]) -> tuple[Any, Basis, Any]:
        is_argument = isinstance(field.owner, int)
        space = spaces[field.owner] if is_argument else field.owner.function_space
        part = space._parts[field.part]
        vector = VECTOR_ACTIVE if is_argument else field.owner._vector
        return space._restriction(part, self._patch), self._basis(part, field.directions), vector

    def _value(self, parameter: Parameter) -> Any:
        if not isinstance(parameter.source, str):
            return parameter.source.value[parameter.component]
        if self._patch.facet is None:
            raise ValueError("FacetNormal and other quantities of facets have a value only in an integral over ds")
        return getattr(self._patch.block.cell, parameter.source)[self._patch.facet][parameter.component]

    def refresh(self) -> None:
        """Hands the library the present values of the kernel's functions and constants."""
        for function in changing_functions(self._mesh, self._kernel):
            function._publish()
        if self._kernel.parameters:
            self._context.set_data(np.array([self._value(parameter) for parameter in self._kernel.parameters], SCALAR))


def changing_functions(mesh: Mesh, kernel: Kernel) -> set[Any]:
    """The functions that a kernel reads, but for the coordinates, which never change."""
    return {field.owner for field in kernel.inputs if not isinstance(field.owner, int | str)} - {mesh._coordinates}


def summed(mesh: Mesh, operators: Sequence[Operator]) -> Operator | CompositeOperator:
    """The sum of some operators."""
    if len(operators) == 1:
        return operators[0]
    composite = CompositeOperator(mesh.ceed)
    for operator in operators:
        composite.add_sub(operator)
    return composite


def values_at(mesh: Mesh, kernel: Kernel, patch: Patch, rule: Rule) -> Array:
    """What a `value_kernel` computes: [cell, point, component]."""
    num_points = len(rule.points)
    size = kernel.outputs[0].size
    values = np.empty((len(patch), num_points, size), SCALAR)
    data = Data(mesh.ceed.asvector(values), (size, 1, num_points * size))
    bound = Bound(mesh, kernel, patch, rule, data=data)
    bound.refresh()
    bound.operator.apply(VECTOR_NONE, data.vector)
    data.vector.sync_array()
    return values
