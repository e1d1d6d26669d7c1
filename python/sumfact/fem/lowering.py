"""Turns a UFL expression into a scalar graph, whose inputs are values and derivatives on the reference cell."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import basix
import numpy as np
from ufl import classes
from ufl.algorithms.apply_algebra_lowering import apply_algebra_lowering
from ufl.algorithms.apply_derivatives import apply_derivatives
from ufl.algorithms.apply_function_pullbacks import apply_function_pullbacks
from ufl.algorithms.apply_geometry_lowering import apply_geometry_lowering
from ufl.algorithms.remove_complex_nodes import remove_complex_nodes

from ..constants import EVAL_CURL, EVAL_DIV, EVAL_GRAD, EVAL_INTERP
from .elements import curl_pairs
from .graph import Graph, Node, Trait
from .spaces import FunctionSpace, Part

if TYPE_CHECKING:
    from .mesh import Mesh

_OPERATIONS = {
    classes.Sum: "add",
    classes.Product: "multiply",
    classes.Conditional: "select",
    classes.AndCondition: "multiply",
    classes.Abs: "fabs",
    classes.Ln: "log",
    classes.Atan2: "atan2",
    classes.LT: "<",
    classes.LE: "<=",
    classes.GT: ">",
    classes.GE: ">=",
    classes.EQ: "==",
    classes.NE: "!=",
    **{getattr(classes, name): name.lower() for name in "Sqrt Exp Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Erf".split()},
}
# UFL is not to lower these. The first has values of its own, and the others are refused under the names that the user wrote.
_KEPT_QUANTITIES = (
    classes.CellDiameter,
    classes.CellNormal,
    classes.CellCoordinate,
    classes.Circumradius,
    classes.MinCellEdgeLength,
    classes.MaxCellEdgeLength,
    classes.MinFacetEdgeLength,
    classes.MaxFacetEdgeLength,
)
# Powers up to this are written as products and square roots, which vectorise.
_MAX_PRODUCT_POWER = 16
# UFL takes up to 7 frames for each level of an expression.
_RECURSION_LIMIT = 8000


class Field(NamedTuple):
    """An input or output of a QFunction: a mode of one part of a space, whose nodes are first differentiated in `directions`.

    `owner` is a Function, or 0 for the test function and 1 for the trial function.
    """

    owner: Any
    part: int
    mode: int
    directions: tuple[int, ...]
    size: int


class Entry(NamedTuple):
    """One of a field's values at a point."""

    field: Field
    place: int


class Parameter(NamedTuple):
    """One number of a Constant, or of the reference facet's normal or Jacobian, which `source` then names."""

    source: Any
    component: tuple[int, ...]


@contextlib.contextmanager
def deep_recursion() -> Iterator[None]:
    """Lets UFL's algorithms recurse through a long sum, such as a Fourier series. Python's usual limit stops them at 150 terms."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    except RecursionError:
        raise ValueError("an expression is nested more than about 1000 operations deep: sum its terms in groups") from None
    finally:
        sys.setrecursionlimit(limit)


def expand(expression: Any) -> Any:
    """An expression in index notation, with derivatives of terminals only."""
    return apply_derivatives(remove_complex_nodes(apply_algebra_lowering(expression)))


def _pull_back(expression: Any) -> Any:
    lowered = apply_function_pullbacks(expression)
    # Derivatives of reference values bring in the inverse Jacobian, which has to be lowered in turn.
    for _ in range(2):
        lowered = apply_derivatives(apply_geometry_lowering(lowered, _KEPT_QUANTITIES))
    return remove_complex_nodes(lowered)


class Lowering:
    """Builds the graph of expressions on one mesh. With `is_bilinear`, DG0 functions count as data and not as state."""

    def __init__(self, mesh: Mesh, is_bilinear: bool = False) -> None:
        self.graph = Graph()
        self._mesh = mesh
        self._is_bilinear = is_bilinear
        self._known: dict[Any, Node] = {}
        # The ids in `_known` are valid only while their expressions live.
        self._kept: list[Any] = []
        # The parts in H(curl) or H(div) that are differentiated, by their owners and numbers, with their traits.
        self._vector_parts: dict[tuple[Any, int], tuple[Part, Trait]] = {}

    def components(self, expanded: Any) -> list[Node]:
        """The nodes of an expanded expression's components, in C order."""
        lowered = _pull_back(expanded)
        self._kept.append(lowered)
        return [self._scalar(lowered, component, {}) for component in np.ndindex(lowered.ufl_shape)]

    def _scalar(self, expression: Any, component: tuple[int, ...], indices: dict[int, int]) -> Node:
        """One component, with these values for the free indices."""
        key = (id(expression), component, *(indices[index] for index in expression.ufl_free_indices))
        if key not in self._known:
            self._known[key] = self._new_scalar(expression, component, indices)
        return self._known[key]

    def _new_scalar(self, expression: Any, component: tuple[int, ...], indices: dict[int, int]) -> Node:
        operands = expression.ufl_operands
        match expression:
            case classes.Indexed():
                chosen = tuple(int(index) if isinstance(index, classes.FixedIndex) else indices[index.count()] for index in operands[1])
                return self._scalar(operands[0], chosen, indices)
            case classes.ComponentTensor():
                bound = {index.count(): value for index, value in zip(operands[1], component, strict=True)}
                return self._scalar(operands[0], (), indices | bound)
            case classes.IndexSum():
                index = expression.index().count()
                return self.graph.add(*(self._scalar(operands[0], component, indices | {index: k}) for k in range(expression.dimension())))
            case classes.ListTensor():
                return self._scalar(operands[component[0]], component[1:], indices)
            case classes.Variable():
                return self._scalar(operands[0], component, indices)
            case classes.ReferenceGrad() | classes.ReferenceValue() | classes.SpatialCoordinate():
                return self._derivative(expression, component)
            case classes.Terminal():
                return self._terminal(expression, component)
        if isinstance(expression, classes.Restricted | classes.CellAvg | classes.FacetAvg):
            raise _unsupported(expression)
        values = [self._scalar(operand, component if operand.ufl_shape else (), indices) for operand in operands]
        return self._operation(expression, values)

    def _operation(self, expression: Any, values: list[Node]) -> Node:
        graph = self.graph
        if type(expression) in _OPERATIONS:
            return graph.apply(_OPERATIONS[type(expression)], *values)
        match expression:
            case classes.Division():
                return self._quotient(*values)
            case classes.Power():
                return self._power(*values)
            case classes.OrCondition():
                return graph.apply("select", values[0], graph.one, values[1])
            case classes.NotCondition():
                return graph.subtract(graph.one, values[0])
            case classes.MaxValue():
                return graph.apply("select", graph.apply(">", *values), *values)
            case classes.MinValue():
                return graph.apply("select", graph.apply("<", *values), *values)
        raise _unsupported(expression)

    def _quotient(self, numerator: Node, denominator: Node) -> Node:
        graph = self.graph
        # In the derivative of tanh, UFL writes sech(y) as 2 cosh(y) / (cosh(2 y) + 1), which far out divides infinity by infinity.
        two = graph.literal(2)
        for cosh in (operand for operand in numerator.operands if operand.operation == "cosh"):
            doubled = graph.apply("cosh", graph.multiply(two, cosh.operands[0]))
            if numerator is graph.multiply(two, cosh) and denominator.fingerprint == graph.add(doubled, graph.one).fingerprint:
                return graph.apply("reciprocal", cosh)
        return graph.multiply(numerator, graph.apply("reciprocal", denominator))

    def _power(self, base: Node, exponent: Node) -> Node:
        graph = self.graph
        is_product = exponent.operation == "literal" and exponent.value.denominator <= 2 and abs(exponent.value) <= _MAX_PRODUCT_POWER
        if not is_product:
            return graph.apply("pow", base, exponent)
        product = graph.apply("sqrt", base) if exponent.value.denominator == 2 else graph.one
        for _ in range(int(abs(exponent.value))):
            product = graph.multiply(product, base)
        return product if exponent.value >= 0 else graph.apply("reciprocal", product)

    def _terminal(self, terminal: Any, component: tuple[int, ...]) -> Node:
        graph = self.graph
        cell = self._mesh._topology.blocks[0].cell
        match terminal:
            case classes.Zero():
                return graph.zero
            case classes.RealValue():
                if not math.isfinite(terminal.value()):
                    raise ValueError(f"the expression holds the number {terminal.value()}, which is not finite")
                return graph.literal(terminal.value())
            case classes.Identity() | classes.PermutationSymbol():
                return graph.literal(float(terminal[component]))
            case classes.Constant():
                if not hasattr(terminal, "value"):
                    raise TypeError("a ufl.Constant has no value: use fem.Constant(mesh, value)")
                return graph.load(Parameter(terminal, component), Trait.NONE)
            case classes.ReferenceNormal():
                return graph.load(Parameter("facet_normals", component), Trait.NONE)
            case classes.CellFacetJacobian():
                return graph.load(Parameter("facet_jacobians", component), Trait.NONE)
            case classes.CellOrientation():
                return graph.one
            case classes.ReferenceCellVolume():
                return graph.literal(basix.cell.volume(cell.type))
            case classes.ReferenceFacetVolume():
                return graph.literal(basix.cell.volume(cell.facet_type))
            case classes.CellDiameter():
                return self.load(self._mesh._diameters, self._mesh._cell_space, 0, ())
        raise _unsupported(terminal)

    def _derivative(self, expression: Any, component: tuple[int, ...]) -> Node:
        """A reference value or a reference derivative of it, whose directions end the component."""
        order = 0
        while isinstance(expression, classes.ReferenceGrad):
            expression = expression.ufl_operands[0]
            order += 1
        if not isinstance(expression, classes.ReferenceValue | classes.SpatialCoordinate):
            raise _unsupported(expression)
        function = expression.ufl_operands[0] if expression.ufl_operands else self._mesh._coordinates
        space = function.ufl_function_space()
        is_argument = isinstance(function, classes.Argument)
        if not isinstance(space, FunctionSpace) or not (is_argument or hasattr(function, "x")):
            raise TypeError(f"{function} has no values: make spaces with fem.functionspace, and functions with fem.Function")
        if space.mesh is not self._mesh:
            raise ValueError("the expression holds functions of different meshes: interpolate one, as in u.interpolate(lambda x: w(x.T).T)")
        rank = len(component) - order
        place = int(np.ravel_multi_index(component[:rank], expression.ufl_shape)) if rank else 0
        return self.load(function.number() if is_argument else function, space, place, tuple(sorted(component[rank:])))

    def load(self, owner: Any, space: FunctionSpace, place: int, directions: tuple[int, ...]) -> Node:
        """The reference value at this place among those of all a space's parts, differentiated in these directions."""
        number = 0
        while place >= (size := math.prod(space._parts[number].shape)):
            place -= size
            number += 1
        part = space._parts[number]
        degree_left = part.family.degree - len(directions) * self._mesh.ufl_cell().is_simplex
        if degree_left < 0:
            return self.graph.zero
        traits = self._traits(owner, part) | (Trait.POINTWISE if degree_left else Trait.NONE)
        if directions and part.family.is_nodal:
            field = Field(owner, number, EVAL_GRAD, directions[:-1], size * self._mesh.topological_dimension)
            return self.graph.load(Entry(field, directions[-1] * size + place), traits)
        if directions:
            self._vector_parts[owner, number] = (part, self._traits(owner, part))
        return self.graph.load(Entry(Field(owner, number, EVAL_INTERP, directions, size), place), traits)

    def _traits(self, owner: Any, part: Part) -> Trait:
        if isinstance(owner, int):
            return (Trait.TEST, Trait.TRIAL)[owner]
        is_data = owner is self._mesh._coordinates or (self._is_bilinear and part.family.degree == 0)
        return Trait.NONE if is_data else Trait.STATE

    def with_curls(self, result: Node) -> Node:
        """The result in terms of the curls and divergences that the library's bases give, if it needs no more of a gradient."""
        graph = self.graph
        dim = self._mesh.topological_dimension
        for (owner, number), (part, traits) in self._vector_parts.items():
            traits |= Trait.POINTWISE if part.family.degree > 1 else Trait.NONE
            fields = [Field(owner, number, EVAL_INTERP, (direction,), dim) for direction in range(dim)]
            gradient = [[graph.load(Entry(field, component), traits) for component in range(dim)] for field in fields]
            # The definition of each entry of the curl or divergence, and a gradient that has those entries.
            definitions: dict[Node, Node] = {}
            stand_ins = {entry: graph.zero for row in gradient for entry in row}
            if part.family.name == "RT":
                divergence = graph.load(Entry(Field(owner, number, EVAL_DIV, (), 1), 0), traits)
                definitions[divergence] = graph.add(*(gradient[k][k] for k in range(dim)))
                stand_ins[gradient[0][0]] = divergence
            else:
                pairs = curl_pairs(dim)
                for place, (direction, component) in enumerate(pairs):
                    curl = graph.load(Entry(Field(owner, number, EVAL_CURL, (), len(pairs)), place), traits)
                    definitions[curl] = graph.subtract(gradient[direction][component], gradient[component][direction])
                    stand_ins[gradient[direction][component]] = curl
            reduced = graph.substitute(result, stand_ins)
            if graph.substitute(reduced, definitions).fingerprint == result.fingerprint:
                result = reduced
        return result


def _unsupported(expression: Any) -> NotImplementedError:
    hint = ", since integrals over interior facets are not" if isinstance(expression, classes.Restricted) else ""
    return NotImplementedError(f"UFL's {type(expression).__name__} is not supported{hint}")
