"""The numbers that a traced function computes with. Each operation on them is recorded on the current tape."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import sympy
from sympy.codegen.cfunctions import expm1, log1p

from .arrays import Traced, TraceError, current_tape
from .tape import number


def _choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    return sympy.Piecewise((if_true, condition), (if_false, True))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "negative": operator.neg,
    "positive": operator.pos,
    "conjugate": operator.pos,
    "absolute": sympy.Abs,
    "fabs": sympy.Abs,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "hypot": lambda x, y: sympy.sqrt(x * x + y * y),
    "log2": lambda x: sympy.log(x) / sympy.log(2),
    "log10": lambda x: sympy.log(x) / sympy.log(10),
    "log1p": log1p,
    "expm1": expm1,
    "ceil": sympy.ceiling,
    "maximum": lambda x, y: _choose(x >= y, x, y),
    "minimum": lambda x, y: _choose(x <= y, x, y),
    "clip": lambda x, low, high: _choose(x < low, low, _choose(x > high, high, x)),
    "less": sympy.Lt,
    "less_equal": sympy.Le,
    "greater": sympy.Gt,
    "greater_equal": sympy.Ge,
    "equal": sympy.Eq,
    "not_equal": sympy.Ne,
    **{name: getattr(sympy, name) for name in "sqrt exp log sin cos tan sinh cosh tanh sign floor".split()},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in "sin cos tan tan2 sinh cosh tanh".split()},
}
_LOGIC = {"logical_and": sympy.And, "logical_or": sympy.Or, "logical_not": sympy.Not}
_LOGIC |= {"bitwise_and": sympy.And, "bitwise_or": sympy.Or, "invert": sympy.Not}
# What can be traced, by the names of NumPy's functions.
OPERATIONS = _ARITHMETIC | _LOGIC


def _node(value: Any) -> Any:
    if isinstance(value, Scalar):
        return value.node
    if isinstance(value, sympy.Basic):
        return current_tape.get().record(value)
    if isinstance(value, numbers.Real | np.bool_):
        return number(value)
    raise TraceError(f"a QFunction computes with real numbers, not with {type(value).__name__}")


def as_number(value: Any) -> Any:
    """The symbol or constant of a value, with 1 or 0 for a condition."""
    node = _node(value)
    return node if isinstance(node, sympy.Expr) else current_tape.get().record(_choose(node, 1, 0))


def _as_condition(value: Any) -> Any:
    node = _node(value)
    return sympy.Ne(node, 0) if isinstance(node, sympy.Expr) else node


def select(condition: Any, if_true: Any, if_false: Any) -> Scalar:
    """`numpy.where` for one entry."""
    return Scalar(_node(_choose(_as_condition(condition), as_number(if_true), as_number(if_false))))


def operation(name: str) -> Callable[..., Scalar]:
    """The function that records one of OPERATIONS."""
    convert = _as_condition if name in _LOGIC else as_number
    return lambda *operands: Scalar(_node(OPERATIONS[name](*map(convert, operands))))


def _method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    record = operation(name)

    def method(*operands: Any) -> Any:
        if not all(isinstance(operand, Scalar | numbers.Number | np.bool_ | sympy.Expr) for operand in operands):
            return NotImplemented
        return record(*(operands[::-1] if is_reflected else operands))

    return method


class Scalar(Traced):
    """A number or a condition whose value is known only when the kernel runs."""

    def __init__(self, node: Any) -> None:
        self.node = node

    def _sympy_(self) -> Any:
        return self.node

    def __bool__(self) -> bool:
        if not self.node.free_symbols:
            return bool(self.node)
        raise TraceError(
            "a QFunction cannot branch on a value, with `if`, `while`, `and`, `or`, `min` or `max`: write numpy.where(condition, a, b), "
            "numpy.minimum or numpy.maximum, and join conditions with & and |"
        )

    def __float__(self) -> NoReturn:
        raise TraceError(
            "a traced value cannot become a Python number: use numpy.sqrt and its like in place of the math module, and store traced "
            "values in sumfact.tensor(...) in place of an array of floats"
        )

    def __index__(self) -> NoReturn:
        raise TraceError("a traced value cannot be an index or a count: choose with numpy.where, and take counts from a closure")

    def __getattr__(self, name: str) -> Any:
        # NumPy computes a function of a plain array of objects by calling the method of that name.
        if name not in OPERATIONS:
            raise AttributeError(name)
        return lambda *others: operation(name)(self, *others)

    def __repr__(self) -> str:
        return f"<traced {self.node}>"

    __add__, __radd__ = _method("add"), _method("add", True)
    __sub__, __rsub__ = _method("subtract"), _method("subtract", True)
    __mul__, __rmul__ = _method("multiply"), _method("multiply", True)
    __truediv__, __rtruediv__ = _method("divide"), _method("divide", True)
    __pow__, __rpow__ = _method("power"), _method("power", True)
    __and__, __rand__ = _method("bitwise_and"), _method("bitwise_and", True)
    __or__, __ror__ = _method("bitwise_or"), _method("bitwise_or", True)
    __neg__, __pos__, __abs__, __invert__ = _method("negative"), _method("positive"), _method("absolute"), _method("invert")
    __lt__, __le__, __gt__, __ge__ = _method("less"), _method("less_equal"), _method("greater"), _method("greater_equal")
    __eq__, __ne__ = _method("equal"), _method("not_equal")
