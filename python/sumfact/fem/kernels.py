"""From a graph to the QFunctions that compute it, and the choice of what a bilinear form stores."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._library import lib, to_c
from ..ceed import Ceed
from ..constants import EVAL_INTERP, EVAL_NONE, EVAL_WEIGHT
from ..qfunctions import _QFunction
from ..symbolic.function import _SOURCE
from .graph import Graph, Node, Trait, needed, print_c
from .lowering import Entry, Field, Parameter
from .spaces import FunctionSpace

WEIGHT = Field("weight", 0, EVAL_WEIGHT, (), 1)
# What reading a stored number at each point costs, in arithmetic operations. One that differs between points comes from memory, where a
# CPU core does about this much arithmetic in the time, and a GPU more. One that holds for a cell comes from the cache.
_COST_FROM_MEMORY = 12
_COST_FROM_CACHE = 2
_ARGUMENTS = Trait.TEST | Trait.TRIAL


def data_field(size: int) -> Field:
    """The field of numbers that are stored at each point."""
    return Field("data", 0, EVAL_NONE, (), size)


class Kernel:
    """The source of a QFunction, with its fields, and the parameters that make up its context."""

    def __init__(self, name: str, results: Mapping[Entry, Node], stored: Mapping[Node, int] | None = None) -> None:
        """`stored` gives the nodes that are not computed, each with its place in the input of data."""
        stored = stored or {}
        sources = {node: node.value for node in needed(results.values(), stored) if node.operation == "load"}
        sources |= {node: Entry(data_field(max(stored.values()) + 1), place) for node, place in stored.items()}
        self.name = name
        # A QFunction needs some input, and the weights cost nothing.
        self.inputs = list(dict.fromkeys(source.field for source in sources.values() if isinstance(source, Entry))) or [WEIGHT]
        self.outputs = list(dict.fromkeys(entry.field for entry in results))
        self.parameters = [source for source in sources.values() if isinstance(source, Parameter)]

        loads = {node: self._c_text("in", self.inputs, source) for node, source in sources.items()}
        stores = {self._c_text("out", self.outputs, entry): node for entry, node in results.items()}
        head = [f"const CeedScalar *in{k} = in[{k}];" for k in range(len(self.inputs))]
        head += [f"CeedScalar *out{k} = out[{k}];" for k in range(len(self.outputs))]
        head += [f"const CeedScalar p{k} = ((const CeedScalar *)ctx)[{k}];" for k in range(len(self.parameters))]
        body = "\n".join(f"    {line}" for line in print_c(stores, loads))
        self.source = _SOURCE.format(name=name, head="\n".join(f"  {line}" for line in head), body=body)

    def _c_text(self, side: str, fields: list[Field], source: Entry | Parameter) -> str:
        if isinstance(source, Parameter):
            return f"p{self.parameters.index(source)}"
        return f"{side}{fields.index(source.field)}[{source.place} * Q + i]"


class KernelFunction(_QFunction):
    """A kernel on a Ceed. Its fields are named by their side and place, as in "in0"."""

    def __init__(self, ceed: Ceed, kernel: Kernel) -> None:
        self._create(ceed, lib.SumfactQFunctionCreateFromSource, to_c(kernel.source), to_c(kernel.name))
        for place, field in enumerate(kernel.inputs):
            self.add_input(f"in{place}", field.size, field.mode)
        for place, field in enumerate(kernel.outputs):
            self.add_output(f"out{place}", field.size, field.mode)


def value_kernel(name: str, values: Sequence[Node]) -> Kernel:
    """The kernel that stores these nodes at each point."""
    return Kernel(name, {Entry(data_field(len(values)), place): node for place, node in enumerate(values)})


def _weighted(graph: Graph, factors: Mapping[Node, Node]) -> dict[Entry, Node]:
    """All entries of the test function's fields, from the factors of some. The weight comes last, so that it is never stored."""
    weight = graph.load(Entry(WEIGHT, 0), Trait.TRIAL)
    fields = sorted({load.value.field for load in factors})
    results = {Entry(field, place): graph.zero for field in fields for place in range(field.size)}
    return results | {load.value: graph.multiply(factor, weight) for load, factor in factors.items()}


def linear_kernel(graph: Graph, integrand: Node) -> Kernel | None:
    """The kernel of an integrand that is linear in the test function, or None if it is zero."""
    factors = graph.coefficients(integrand, Trait.TEST)
    return Kernel("fem_vector", _weighted(graph, factors)) if factors else None


class _Split(NamedTuple):
    """Results, and the nodes free of arguments from which they are computed."""

    results: dict[Entry, Node]
    # Each such node's place in the stored data, and one node for each place.
    places: dict[Node, int]
    stored: list[Node]

    def is_pointwise(self) -> bool:
        return any(node.traits & Trait.POINTWISE for node in self.stored)

    def cost(self) -> int:
        num_operations = sum(1 for node in needed(self.results.values(), self.places) if node.operands and node not in self.places)
        return num_operations + len(self.stored) * (_COST_FROM_MEMORY if self.is_pointwise() else _COST_FROM_CACHE)


def _split(graph: Graph, factors: Mapping[Node, Node]) -> _Split:
    results = _weighted(graph, factors)
    places: dict[Node, int] = {}
    by_fingerprint: dict[int, Node] = {}
    for node in needed(results.values()):
        for operand in node.operands if node.traits & _ARGUMENTS else ():
            if not operand.traits & _ARGUMENTS and operand.operation != "literal":
                first = by_fingerprint.setdefault(operand.fingerprint, operand)
                places[operand] = places.get(first, len(by_fingerprint) - 1)
    return _Split(results, places, list(by_fingerprint.values()))


class BilinearKernels(NamedTuple):
    """`setup` computes the stored data once, at every point or else once for a cell. `apply` needs nothing else but the trial function."""

    setup: Kernel
    apply: Kernel
    is_pointwise: bool
    is_symmetric: bool


def bilinear_kernels(graph: Graph, integrand: Node) -> BilinearKernels | None:
    """The kernels of an integrand that is linear in both arguments, or None if it is zero.

    The data is the cheaper of two choices. One is the distinct entries of the matrix that takes the trial function's values to the test
    function's factors: 6 for Poisson's equation. The other is the operands of the form as it was written: 10 for elasticity, against 45.
    """
    as_written = graph.coefficients(integrand, Trait.TEST)
    if not as_written:
        return None
    matrix = {test: graph.coefficients(factor, Trait.TRIAL) for test, factor in as_written.items()}
    products = {test: graph.add(*(graph.multiply(entry, trial) for trial, entry in row.items())) for test, row in matrix.items()}
    choices = [_split(graph, products)]
    # Only the matrix has the guards that keep a singular derivative finite.
    if not integrand.traits & Trait.SINGULAR:
        choices.append(_split(graph, as_written))
    best = min(choices, key=_Split.cost)

    fingerprints = {(_slot(test), _slot(trial)): entry.fingerprint for test, row in matrix.items() for trial, entry in row.items()}
    is_symmetric = all(fingerprints.get((column, row)) == fingerprint for (row, column), fingerprint in fingerprints.items())
    return BilinearKernels(
        value_kernel("fem_setup", best.stored), Kernel("fem_apply", best.results, best.places), best.is_pointwise(), is_symmetric
    )


def _slot(load: Node) -> Entry:
    """What a load of the test function and the same load of the trial function have in common."""
    return Entry(load.value.field._replace(owner=None), load.value.place)


def zero_kernel(spaces: Sequence[FunctionSpace]) -> Kernel:
    """A kernel that reads the trial function, and gives the test function nothing."""
    graph = Graph()
    test, trial = (Field(number, 0, EVAL_INTERP, (), math.prod(space._parts[0].shape)) for number, space in enumerate(spaces))
    load = graph.load(Entry(trial, 0), Trait.TRIAL)
    return Kernel("fem_zero", {Entry(test, place): graph.subtract(load, load) for place in range(test.size)})
