"""Scalar programs as graphs, in which equal operations share a node. They can be transposed and printed as C.

Each node has a *fingerprint*: its value, modulo a large prime, when the inputs and the results of functions are random numbers. Nodes that
are equal by the laws of arithmetic have the same fingerprint, and others differ but for a chance near 2^-60. That shows which
coefficients of a form are equal or zero, and whether it is symmetric, with no expansion of products.
"""

from __future__ import annotations

import enum
import functools
import random
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

_PRIME = 2**89 - 1
_ZERO_IN_C = "(CeedScalar)0.0"
_ONE_IN_C = "(CeedScalar)1.0"


class Trait(enum.IntFlag):
    """What a node depends on. Its users inherit these."""

    NONE = 0
    # It differs between the points of a cell.
    POINTWISE = enum.auto()
    TEST = enum.auto()
    TRIAL = enum.auto()
    # It depends on a function with respect to which UFL may have differentiated.
    STATE = enum.auto()
    # It may be infinite or NaN for some values of such a function.
    SINGULAR = enum.auto()


# Conditions are the numbers 1 and 0.
_FORMATS = {
    "add": "{0} + {1}",
    "multiply": "{0} * {1}",
    # A product that is zero if either factor is, even if the other is infinite or NaN.
    "guarded": f"({{0}} == {_ZERO_IN_C}) | ({{1}} == {_ZERO_IN_C}) ? {_ZERO_IN_C} : {{0}} * {{1}}",
    "reciprocal": f"{_ONE_IN_C} / {{0}}",
    "select": f"{{0}} != {_ZERO_IN_C} ? {{1}} : {{2}}",
    "pow": "pow({0}, {1})",
    "atan2": "atan2({0}, {1})",
    **{relation: f"{{0}} {relation} {{1}} ? {_ONE_IN_C} : {_ZERO_IN_C}" for relation in ("<", "<=", ">", ">=", "==", "!=")},
    **{name: f"{name}({{0}})" for name in "fabs sqrt exp log sin cos tan asin acos atan sinh cosh tanh erf".split()},
}
_SINGULAR_OPERATIONS = {"reciprocal", "pow", "sqrt", "exp", "log", "tan", "asin", "acos", "sinh", "cosh"}


@dataclass(frozen=True, eq=False)
class Node:
    """An operation on earlier nodes, or a leaf: a "literal" whose `value` is a Fraction, or a "load" whose `value` says of what."""

    index: int
    operation: str
    operands: tuple[Node, ...]
    value: Any
    traits: int
    fingerprint: int


def needed(results: Iterable[Node], given: Iterable[Node] = ()) -> list[Node]:
    """The nodes that the results depend on, in order, short of what only the given nodes depend on."""
    stops = set(given)
    pending = list(results)
    found = set(pending)
    while pending:
        node = pending.pop()
        for operand in () if node in stops else node.operands:
            if operand not in found:
                found.add(operand)
                pending.append(operand)
    return sorted(found, key=lambda node: node.index)


def print_c(stores: Mapping[str, Node], loads: Mapping[Node, str]) -> Iterator[str]:
    """The statements that assign nodes to these C expressions. `loads` has the C for the nodes that are not to be computed."""
    names: dict[Node, str] = {}
    for node in needed(stores.values(), loads):
        if node.operation == "literal":
            names[node] = f"(CeedScalar){float(node.value)!r}"
            continue
        text = loads.get(node) or _FORMATS[node.operation].format(*(names[operand] for operand in node.operands))
        names[node] = f"t{len(names)}"
        yield f"const CeedScalar {names[node]} = {text};"
    for target, node in stores.items():
        yield f"{target} = {names[node]};"


class Graph:
    """Makes nodes."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._random = random.Random(0)
        self._random_values: dict[Hashable, int] = {}
        self.zero = self.literal(0)
        self.one = self.literal(1)

    def _random_value(self, key: Hashable) -> int:
        return self._random_values.setdefault(key, self._random.randrange(1, _PRIME))

    def _fingerprint(self, operation: str, values: list[int]) -> int:
        if operation == "add":
            return values[0] + values[1]
        if operation in ("multiply", "guarded"):
            return values[0] * values[1]
        if operation == "select":
            return values[0] * values[1] + (1 - values[0]) * values[2]
        if operation == "reciprocal" and values[0]:
            return pow(values[0], -1, _PRIME)
        return self._random_value((operation, *values))

    def _leaf(self, operation: str, value: Any, traits: int, fingerprint: int) -> Node:
        return self._nodes.setdefault((operation, value), Node(len(self._nodes), operation, (), value, traits, fingerprint))

    def _node(self, operation: str, *operands: Node) -> Node:
        key = (operation, operands)
        if key not in self._nodes:
            traits = 0
            for operand in operands:
                traits |= operand.traits
            if operation in _SINGULAR_OPERATIONS and traits & Trait.STATE.value:
                traits |= Trait.SINGULAR.value
            fingerprint = self._fingerprint(operation, [operand.fingerprint for operand in operands]) % _PRIME
            self._nodes[key] = Node(len(self._nodes), operation, operands, None, traits, fingerprint)
        return self._nodes[key]

    def literal(self, number: float | Fraction) -> Node:
        """A number. Arithmetic on numbers is exact, so its order does not change a fingerprint."""
        value = Fraction(number)
        return self._leaf("literal", value, 0, value.numerator * pow(value.denominator, -1, _PRIME) % _PRIME)

    def load(self, source: Hashable, traits: Trait) -> Node:
        """An input."""
        return self._leaf("load", source, traits.value, self._random_value(("load", source)))

    def add(self, *terms: Node) -> Node:
        """A sum of any number of terms."""
        return functools.reduce(self._add_two, terms, self.zero)

    def _add_two(self, a: Node, b: Node) -> Node:
        if a is self.zero or b is self.zero:
            return b if a is self.zero else a
        if a.operation == b.operation == "literal":
            return self.literal(a.value + b.value)
        return self._node("add", *sorted((a, b), key=lambda node: node.index))

    def subtract(self, a: Node, b: Node) -> Node:
        """a - b."""
        return self.add(a, self.multiply(self.literal(-1), b))

    def multiply(self, a: Node, b: Node, operation: str = "multiply") -> Node:
        """A product, plain or "guarded"."""
        if a is self.zero or b is self.zero:
            return self.zero
        if a is self.one or b is self.one:
            return b if a is self.one else a
        if a.operation == b.operation == "literal":
            return self.literal(a.value * b.value)
        return self._node(operation, *sorted((a, b), key=lambda node: node.index))

    def apply(self, operation: str, *operands: Node) -> Node:
        """Any operation, by its name."""
        first = operands[0]
        if operation == "add":
            return self.add(*operands)
        if operation in ("multiply", "guarded"):
            return self.multiply(first, operands[1], operation)
        if operation == "reciprocal" and first.operation == "literal" and first.value:
            return self.literal(1 / first.value)
        if operation == "select" and operands[1] is operands[2]:
            return operands[1]
        return self._node(operation, *operands)

    def substitute(self, result: Node, replacements: Mapping[Node, Node]) -> Node:
        """The result with other nodes in the place of some."""
        new = dict(replacements)
        for node in needed([result], replacements):
            if node not in new:
                new[node] = self.apply(node.operation, *(new[operand] for operand in node.operands)) if node.operands else node
        return new[result]

    def coefficients(self, result: Node, argument: Trait) -> dict[Node, Node]:
        """The factor of each load of an argument in a result that is linear in that argument, without those that are zero.

        The factors are products along the chain rule. In a derivative such as that of |x| x at 0, a zero meets an infinity or a NaN
        there, and the zero is right. So products that may be singular are guarded.
        """
        mask = argument.value
        factors = {result: self.one}
        found = {}
        for node in reversed(needed([result])):
            if node not in factors or not node.traits & mask:
                continue
            if node.operation == "load" and factors[node].fingerprint:
                found[node] = factors[node]
            for place, operand in enumerate(node.operands):
                if operand.traits & mask:
                    factors[operand] = self.add(factors.get(operand, self.zero), self._pass_back(node, place, factors[node]))
        return found

    def _pass_back(self, node: Node, place: int, factor: Node) -> Node:
        """What a node's factor adds to that of its operand in this place."""
        if node.operation == "add":
            return factor
        if node.operation == "select":
            branches = (factor, self.zero) if place == 1 else (self.zero, factor)
            return self.apply("select", node.operands[0], *branches)
        assert node.operation in ("multiply", "guarded")
        other = node.operands[1 - place]
        has_literal = "literal" in (factor.operation, other.operation)
        is_singular = (factor.traits | other.traits) & Trait.SINGULAR.value
        return self.multiply(factor, other, "guarded" if is_singular and not has_literal else "multiply")
