"""Forms as numbers, vectors and matrix-free operators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import ufl

from .._arrays import SCALAR, Array
from ..constants import VECTOR_NONE
from ..operators import CompositeOperator, Operator
from ..vector import Vector
from .binding import Bound, Data, changing_functions, summed
from .cells import Rule, quadrature
from .integrals import Term, terms_of
from .kernels import BilinearKernels, Kernel, zero_kernel
from .lowering import deep_recursion
from .mesh import Mesh
from .spaces import FunctionSpace
from .topology import Patch


def _rule(patch: Patch, degree: int) -> Rule:
    return quadrature(patch.block.cell, degree, patch.facet)


def checked_form(form: Any) -> tuple[Mesh, list[FunctionSpace]]:
    """The mesh of a form, and the spaces of its test and trial functions."""
    if not isinstance(form, ufl.Form):
        raise TypeError(f"expected a UFL form, such as u * v * ufl.dx, not {type(form).__name__}")
    meshes = form.ufl_domains()
    if len(meshes) != 1 or not isinstance(meshes[0], Mesh):
        raise ValueError(f"a form must have integrals over one fem.Mesh, but this one has {len(meshes)} domains: {meshes}")
    numbers = [argument.number() for argument in form.arguments()]
    if numbers not in ([], [0], [1], [0, 1]):
        raise ValueError(
            f"a form has at most one test function and one trial function, but this one's arguments have the numbers {numbers}"
        )
    if numbers == [1]:
        raise ValueError("the form has a trial function but no test function")
    return meshes[0], [argument.ufl_function_space() for argument in form.arguments()]


class LinearForm:
    """A linear form or a functional, which can be evaluated again after its functions and constants have changed."""

    def __init__(self, form: Any) -> None:
        mesh, spaces = checked_form(form)
        self._space = spaces[0] if spaces else mesh._cell_space
        self._pieces = [
            Bound(mesh, term.linear, patch, _rule(patch, term.degree), [self._space])
            for term in terms_of(form)
            if term.linear is not None
            for patch in term.patches
        ]
        self._operator = summed(mesh, [piece.operator for piece in self._pieces])

    def evaluate(self) -> Array:
        """The form's value for each test function, or the functional's for each cell."""
        values = np.zeros(self._space.num_dofs, SCALAR)
        if self._pieces:
            for piece in self._pieces:
                piece.refresh()
            vector = self._space.mesh.ceed.asvector(values)
            self._operator.apply(VECTOR_NONE, vector)
            vector.sync_array()
        return values


class BilinearForm:
    """A bilinear form's stored data, and the operators that use it. They follow the functions and constants at each `refresh`."""

    def __init__(self, form: Any) -> None:
        self._mesh, self.spaces = checked_form(form)
        self.terms = {term: term.bilinear for term in terms_of(form) if term.bilinear is not None}
        if self.spaces[0] == self.spaces[1]:
            # The library finds the diagonal by the restriction objects that the two sides share.
            self.spaces[1] = self.spaces[0]
        self.is_symmetric = self.spaces[0] is self.spaces[1] and all(kernels.is_symmetric for kernels in self.terms.values())
        self._sources = [values for kernels in self.terms.values() for values in _arrays_read(self._mesh, kernels.setup)]
        self._last_values = [values.copy() for values in self._sources]
        self._setups: dict[tuple[Term, Patch, Rule], tuple[Bound, Data]] = {}

    def _data(self, term: Term, kernels: BilinearKernels, patch: Patch, rule: Rule) -> Data | None:
        if not kernels.setup.outputs:
            return None
        size = kernels.setup.outputs[0].size
        if not kernels.is_pointwise:
            rule = _rule(patch, 0)
        if (term, patch, rule) not in self._setups:
            # With a stride of 0, all the points of a cell read the same numbers, whatever their rule.
            data = Data(Vector(self._mesh.ceed, len(patch) * len(rule.points) * size), None if kernels.is_pointwise else (0, 1, size))
            setup = Bound(self._mesh, kernels.setup, patch, rule, data=data)
            _run(setup, data)
            self._setups[term, patch, rule] = (setup, data)
        return self._setups[term, patch, rule][1]

    def operator(self, coarse_space: FunctionSpace | None = None) -> Operator | CompositeOperator:
        """The form's operator, or the operator on a Lagrange space of lower degree, with fewer points."""
        spaces: Sequence[FunctionSpace] = self.spaces if coarse_space is None else [coarse_space] * 2
        degrees_dropped = self.spaces[0]._parts[0].family.degree - spaces[0]._parts[0].family.degree
        operators = []
        for term, kernels in self.terms.items():
            # A rule that the user made too weak for the fine space must still see every function of the coarse one.
            least_degree = min(term.degree, 2 * spaces[0]._parts[0].family.degree - 2 * self._mesh.ufl_cell().is_simplex)
            degree = max(term.degree - 2 * degrees_dropped, least_degree)
            for patch in term.patches:
                rule = _rule(patch, degree)
                operators.append(Bound(self._mesh, kernels.apply, patch, rule, spaces, self._data(term, kernels, patch, rule)).operator)
        if not operators:
            # The zero operator still has a shape.
            patch = self._mesh._topology.whole[0]
            operators.append(Bound(self._mesh, zero_kernel(spaces), patch, _rule(patch, 0), spaces).operator)
        return summed(self._mesh, operators)

    def refresh(self) -> bool:
        """Computes the stored data anew if a function or a constant has changed, and says whether one has."""
        if all(map(np.array_equal, self._sources, self._last_values)):
            return False
        for setup, data in self._setups.values():
            _run(setup, data)
        self._last_values = [values.copy() for values in self._sources]
        return True


def _arrays_read(mesh: Mesh, kernel: Kernel) -> list[Array]:
    """The values of the functions and constants that a kernel reads."""
    constants = {parameter.source for parameter in kernel.parameters if not isinstance(parameter.source, str)}
    return [function.x.array for function in changing_functions(mesh, kernel)] + [constant.value for constant in constants]


def _run(setup: Bound, data: Data) -> None:
    setup.refresh()
    setup.operator.apply(VECTOR_NONE, data.vector)


@deep_recursion()
def assemble(form: Any) -> Any:
    """A functional's value as a float, a linear form's as a NumPy array, or a bilinear form as a matrix-free `sumfact.Operator`.

    Like a matrix, the operator keeps the values that the form's functions and constants have now. It has `to_sparse()`.
    """
    _, spaces = checked_form(form)
    if len(spaces) == 2:
        return BilinearForm(form).operator()
    if __name__ not in form._cache:
        form._cache[__name__] = LinearForm(form)
    values = form._cache[__name__].evaluate()
    return values if spaces else float(values.sum(dtype=np.float64))
