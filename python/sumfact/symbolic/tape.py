"""A straight-line program of SymPy steps, which can be printed as C.

Each step is one operation on earlier steps, and equal operations share a step. So common subexpressions never form, and the size of a
derivative stays proportional to the size of the function.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from .arrays import TraceError

_FUNCTIONS = {
    name: name for name in "exp log sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc floor log1p expm1".split()
}
_FUNCTIONS |= {"Abs": "fabs", "ceiling": "ceil"}
_MAX_PRODUCT_POWER = 8


def number(value: Any) -> Any:
    """A constant. Whole numbers are exact, so that products with 0 and 1 vanish."""
    try:
        value = float(value)
    except TypeError:
        raise TraceError(f"the constant {value} is not a real number") from None
    if not math.isfinite(value):
        raise TraceError(f"the function computes with the constant {value}: use a finite one, or pass it as a parameter")
    return sympy.Integer(int(value)) if value.is_integer() and abs(value) < 2**31 else sympy.Float(value)


class Tape:
    """The steps of one function."""

    def __init__(self) -> None:
        self._loads: dict[Any, str] = {}
        self._steps: dict[Any, Any] = {}
        self._known: dict[Any, Any] = {}

    def _new_symbol(self) -> Any:
        return sympy.Symbol(f"t{len(self._loads) + len(self._steps)}", real=True)

    def load(self, text: str) -> Any:
        """A new symbol for the value of this C expression."""
        symbol = self._new_symbol()
        self._loads[symbol] = text
        return symbol

    def record(self, expression: Any) -> Any:
        """Breaks an expression into steps, and returns its symbol or its constant value. A condition is returned with atoms for sides."""
        if expression.is_Symbol:
            if expression not in self._loads and expression not in self._steps:
                raise TraceError(f"{expression} is no field or parameter of the function: make it a keyword-only argument with a default")
            return expression
        if expression not in self._known:
            self._known[expression] = self._record_new(expression)
        return self._known[expression]

    def _record_new(self, expression: Any) -> Any:
        if not isinstance(expression, sympy.Expr):
            return expression.func(*map(self.record, expression.args))
        if not expression.free_symbols:
            return number(expression)
        if isinstance(expression, sympy.Max | sympy.Min | sympy.Heaviside | sympy.sign):
            return self.record(expression.rewrite(sympy.Piecewise, deep=False))
        step = expression.func(*map(self.record, expression.args))
        if step != expression:
            return self.record(step)
        if not isinstance(step, sympy.Add | sympy.Mul | sympy.Pow | sympy.Piecewise) and type(step).__name__ not in _FUNCTIONS:
            raise TraceError(f"{type(step).__name__} has no C form: write it with arithmetic, sqrt and {', '.join(_FUNCTIONS)}")
        symbol = self._new_symbol()
        self._steps[symbol] = step
        return symbol

    def step_of(self, atom: Any) -> Any:
        """The operation that gives a symbol, or None for a load or a constant."""
        return self._steps.get(atom)

    def needed(self, results: Iterable[Any]) -> list[Any]:
        """The loads and steps that the results depend on, in order."""
        needed = {symbol for result in results for symbol in result.free_symbols}
        for symbol in reversed(self._steps):
            if symbol in needed:
                needed |= self._steps[symbol].free_symbols
        return [symbol for symbol in (*self._loads, *self._steps) if symbol in needed]

    def print_c(self, stores: dict[str, Any]) -> Iterator[str]:
        """The statements that compute these values and assign them to these C expressions."""
        for symbol in self.needed(stores.values()):
            yield f"const CeedScalar {symbol} = {self._loads.get(symbol) or _print(self._steps[symbol])};"
        for target, value in stores.items():
            yield f"{target} = {_print(value)};"


def _print_power(base: str, exponent: Any) -> str:
    if not exponent.is_Number or not (2 * float(exponent)).is_integer() or abs(exponent) > _MAX_PRODUCT_POWER:
        return f"pow({base}, {_print(exponent)})"
    whole, half = divmod(int(abs(2 * float(exponent))), 2)
    product = " * ".join([base] * whole + [f"sqrt({base})"] * half)
    return product if exponent > 0 else f"{_print(sympy.S.One)} / ({product})"


def _print(node: Any) -> str:
    """C for a step, a condition or an atom. Every constant is a CeedScalar, as the overloads of OpenCL and single precision need."""
    if node.is_Symbol:
        return str(node)
    if node.is_Number:
        return f"(CeedScalar){float(node)!r}"
    if isinstance(node, sympy.Piecewise):
        if node.args[-1].cond != sympy.true:
            raise TraceError("a Piecewise must end with a case whose condition is True")
        return "".join(f"{_print(case.cond)} ? {_print(case.expr)} : " for case in node.args[:-1]) + _print(node.args[-1].expr)
    operands = [_print(operand) for operand in node.args]
    if node.is_Pow:
        return _print_power(operands[0], node.exp)
    if node.is_Add or node.is_Mul:
        return (" + " if node.is_Add else " * ").join(operands)
    if node.is_Relational:
        return f"({operands[0]} {node.rel_op} {operands[1]})"
    if isinstance(node, sympy.And | sympy.Or):
        return "(" + (" && " if isinstance(node, sympy.And) else " || ").join(operands) + ")"
    if isinstance(node, sympy.Not):
        return f"!{operands[0]}"
    if isinstance(node, sympy.ITE):
        return "({} ? {} : {})".format(*operands)
    return f"{_FUNCTIONS[type(node).__name__]}({', '.join(operands)})"
