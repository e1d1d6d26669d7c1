"""The first-order change of each step of a tape, and whether a tape is linear.

The chain rule alone gives 0 times infinity where a function is smooth but a part of it is not: at the zero of a root, and where an
exponential overflows. Such a term is set to zero where that is its limit. Functions with no such part get no guard and pay nothing.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import sympy

from .._arrays import SCALAR
from .tape import Tape

_LARGEST = sympy.Float(float(np.finfo(SCALAR).max))
_OVERFLOWING = {"exp", "expm1", "sinh", "cosh"}
# Their slopes are zero only far out, and fall faster there than any power grows.
_SATURATING = {"exp", "expm1", "tanh", "erf", "erfc"}
# An order that stands for any positive one, where it is not known.
_LEAST_ORDER = 1e-3
_ORDERS = {"asin": 0.5, "acos": 0.5, "acosh": 0.5, "atan2": _LEAST_ORDER}


class _Change(NamedTuple):
    value: Any
    # At worst a step h in the inputs moves the symbol by h**order. Below 1, `value` may be infinite where the symbol is finite.
    order: float = 1
    may_overflow: bool = False


def _zero_if(condition: Any, value: Any) -> Any:
    return sympy.Piecewise((0, condition), (value, True))


def _is_zero(value: Any) -> Any:
    return sympy.Eq(value, 0)


class _Differentiation:
    def __init__(self, tape: Tape, increments: dict[Any, Any]) -> None:
        self._tape = tape
        self.changes = {symbol: _Change(increment) for symbol, increment in increments.items()}

    def visit(self, symbol: Any) -> None:
        """Finds the change of a symbol from those of its operands."""
        step = self._tape.step_of(symbol)
        if step is None or isinstance(step, sympy.floor | sympy.ceiling):
            return
        step = self._merge_powers(step)
        moved = sorted(step.free_symbols & self.changes.keys(), key=str)
        if not moved:
            return
        if isinstance(step, sympy.Piecewise):
            # The branch that is not taken may hold a NaN, so it is selected away and never multiplied by zero.
            value = sympy.Piecewise(*((self.value_of(case.expr), case.cond) for case in step.args))
        else:
            value = sympy.Add(*(self._term(symbol, step, operand) for operand in moved))
        if value == 0:
            return
        order = self._order_of(step) * min(self.changes[operand].order for operand in moved)
        is_exponential = type(step).__name__ in _OVERFLOWING or (step.is_Pow and step.exp in moved)
        may_overflow = is_exponential or any(self.changes[operand].may_overflow for operand in moved)
        self.changes[symbol] = _Change(self._tape.record(value), order, may_overflow)

    def value_of(self, symbol: Any) -> Any:
        """The change of a symbol or constant."""
        return self.changes[symbol].value if symbol in self.changes else sympy.S.Zero

    def _merge_powers(self, step: Any) -> Any:
        """A power of a root as one power, since sqrt(x)**2 has a slope at zero and sqrt(x) has none."""
        inner: Any = self._tape.step_of(step.base) if step.is_Pow else None
        is_root = inner is not None and inner.is_Pow and inner.exp.is_Number and 0 < inner.exp < 1
        if not is_root or step.exp in self.changes:
            return step
        return self._merge_powers(inner.base ** self._tape.record(inner.exp * step.exp))

    def _is_sum_of_squares(self, atom: Any) -> bool:
        step = self._tape.step_of(atom)
        if step is None:
            return bool(atom.is_Number and atom >= 0)
        if step.is_Pow:
            return bool(step.exp.is_even)
        return (step.is_Add or step.is_Mul) and all(map(self._is_sum_of_squares, step.args))

    def _order_of(self, step: Any) -> float:
        """The order of one step, as a function of its operands."""
        if not step.is_Pow or step.base not in self.changes:
            return _ORDERS.get(type(step).__name__, 1)
        if not step.exp.is_Number:
            return _LEAST_ORDER
        order = float(step.exp) * (2 if self._is_sum_of_squares(step.base) else 1)
        return order if 0 < order < 1 else 1

    def _term(self, symbol: Any, step: Any, operand: Any) -> Any:
        """What the change of one operand adds to the change of a step."""
        change = self.changes[operand]
        if step.is_Pow:
            terms = [self._term_of_base(symbol, step)] if step.base == operand else []
            if step.exp == operand:
                terms.append(_zero_if(_is_zero(symbol), symbol * sympy.log(step.base) * change.value))
            return sympy.Add(*terms)

        name = type(step).__name__
        slope = self._tape.record(step.diff(operand))
        conditions = [_is_zero(change.value)] if name in _ORDERS else []
        saturates = name in _SATURATING or (name == "atan" and change.may_overflow)
        if saturates or (step.is_Mul and self._is_outweighed(step, operand)):
            conditions.append(_is_zero(slope))
        return _zero_if(sympy.Or(*conditions), slope * change.value)

    def _is_outweighed(self, product: Any, factor: Any) -> bool:
        """Whether the factor's change may be infinite, and yet adds nothing where another factor is zero."""
        order = self.changes[factor].order
        others = [self.changes[other].order for other in product.args if other != factor and other in self.changes]
        return order < 1 < order + min(others, default=1)

    def _term_of_base(self, symbol: Any, power: Any) -> Any:
        base, exponent = power.args
        change = self.changes[base]
        # SymPy's form, n x^n / x, is NaN at zero.
        slope = exponent * base ** (exponent - 1)
        if not exponent.is_Number:
            slope = _zero_if(_is_zero(exponent), slope)
        slope = self._tape.record(slope)
        term = slope * change.value

        if change.may_overflow and exponent.is_negative:
            # The slope underflows long before the term does, as in exp(x) / (1 + exp(x)).
            term = exponent * symbol * self._tape.record(change.value / base)
        if change.may_overflow and not exponent.is_positive:
            term = sympy.Piecewise((term, sympy.Ne(slope, 0) | (abs(change.value) < _LARGEST)), (0, True))

        conditions = []
        if not exponent.is_Number or 0 < exponent < 1:
            # A sum of squares is least at zero. It also underflows to zero before its change does.
            conditions.append(_is_zero(base if self._is_sum_of_squares(base) else change.value))
        if change.order < 1:
            # At zero, the power of a base that moves by h**order moves by less than h.
            conditions.append(_is_zero(base) & (exponent > 1 / change.order))
        return _zero_if(sympy.Or(*conditions), term)


def differentiate(tape: Tape, results: list[Any], increments: dict[Any, Any]) -> list[Any]:
    """The changes of the results, to first order, when the given loads change by their increments."""
    differentiation = _Differentiation(tape, increments)
    for symbol in tape.needed(results):
        differentiation.visit(symbol)
    return [differentiation.value_of(result) for result in results]


def _keeps_linearity(step: Any, linear: set[Any], moved: set[Any]) -> bool:
    if isinstance(step, sympy.Piecewise):
        return all(case.expr in linear and not case.cond.free_symbols & moved for case in step.args)
    if step.is_Mul:
        factors = [factor for factor in step.args if factor in moved]
        return len(factors) == 1 and factors[0] in linear
    return step.is_Add and all(term in linear for term in step.args)


def is_linear(tape: Tape, results: list[Any], loads: Iterable[Any]) -> bool:
    """Whether the form of the results shows them to be linear in these loads."""
    moved = set(loads)
    linear = moved | {sympy.S.Zero}
    for symbol in tape.needed(results):
        step = tape.step_of(symbol)
        if step is None or not step.free_symbols & moved:
            continue
        if _keeps_linearity(step, linear, moved):
            linear.add(symbol)
        moved.add(symbol)
    return all(result in linear for result in results)
