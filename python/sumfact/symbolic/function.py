"""From a decorated Python function to a QFunction, and to the QFunction of its Jacobian."""

from __future__ import annotations

import contextvars
import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays import Array, convert
from .._library import lib, to_c
from ..context import QFunctionContext
from ..qfunctions import _QFunction
from .arrays import TraceError, current_tape, tensor
from .fields import Field

if TYPE_CHECKING:
    from ..ceed import Ceed

_SOURCE = """#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

CEED_QFUNCTION({name})(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {{
{head}
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {{
{body}
  }}
  return 0;
}}
"""


def _entries(side: str, index: int, field: Field) -> list[str]:
    """C for a field's entries at point i, in the order of its array."""
    return [f"{side}{index}[{component} * Q + i]" for component in field.components().flat]


def _check_fields(side: str, fields: Mapping[str, Field]) -> dict[str, Field]:
    for name, field in fields.items():
        if not isinstance(field, Field):
            raise TypeError(f"{side} {name!r} is {field!r}, but must be a field such as Value(), Grad(3), Stored(6) or Weight()")
    return dict(fields)


class _Trace(NamedTuple):
    """A function as steps on a tape."""

    tape: Any
    # The symbols of each argument, and the value of each entry of each output, by the C that it is assigned to.
    loads: dict[str, list[Any]]
    stores: dict[str, dict[str, Any]]


class PointFunction:
    """A function that `qfunction` has decorated. Calling it calls the Python function, so that it can serve inside another."""

    def __init__(self, function: Callable[..., Any], inputs: Mapping[str, Field], outputs: Mapping[str, Field]) -> None:
        functools.update_wrapper(self, function)
        self._function, self._name = function, getattr(function, "__name__", "function")
        self.inputs, self.outputs = _check_fields("input", inputs), _check_fields("output", outputs)
        self._defaults: dict[str, Array] = {}
        arguments = inspect.signature(function).parameters
        for name in self.inputs.keys() - arguments.keys():
            raise TypeError(f"{self._name} has no argument for the input {name!r}")
        for name, argument in arguments.items():
            if name in self.inputs:
                continue
            if argument.default is argument.empty:
                raise TypeError(f"argument {name!r} of {self._name} must be among the inputs, or be a parameter with a default value")
            self._defaults[name] = convert(argument.default, np.float64, f"parameter {name!r}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def build(self, ceed: Ceed, /, **parameters: Any) -> TracedQFunction:
        """The QFunction on a Ceed, with these parameters in place of their defaults."""
        context = None
        if self._defaults:
            record = np.dtype([(name, np.float64, default.shape) for name, default in self._defaults.items()])
            context = QFunctionContext(ceed)
            context.set_data(np.array(tuple(self._defaults.values()), record))
            for name, (dtype, offset, *_) in (record.fields or {}).items():
                context.register_field(name, dtype, offset)
        built = TracedQFunction(ceed, self, context, ())
        built.set_parameters(**parameters)
        return built

    def _results_by_name(self, returned: Any) -> dict[str, Any]:
        if isinstance(returned, Mapping):
            results = dict(returned)
        elif len(self.outputs) == 1:
            results = dict.fromkeys(self.outputs, returned)
        else:
            is_matched = isinstance(returned, tuple) and len(returned) == len(self.outputs)
            results = dict(zip(self.outputs, returned, strict=True)) if is_matched else {}
        if results.keys() != self.outputs.keys() or returned is None:
            raise TraceError(f"{self._name} must return its outputs ({', '.join(self.outputs)}), in a tuple or a dictionary if several")
        return results

    def _trace(self) -> _Trace:
        """Calls the function on symbols."""
        try:
            from .scalars import Scalar, as_number
            from .tape import Tape
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("QFunctions written in Python need SymPy: pip install 'sumfact[symbolic]'") from error

        tape = Tape()
        current_tape.set(tape)
        texts = {name: _entries("in", index, field) for index, (name, field) in enumerate(self.inputs.items())}
        shapes = {name: field.shape for name, field in self.inputs.items()}
        count = 0
        for name, default in self._defaults.items():
            texts[name], shapes[name] = [f"p{count + k}" for k in range(default.size)], default.shape
            count += default.size
        symbols = {name: [tape.load(text) for text in entries] for name, entries in texts.items()}
        arguments = {name: tensor(np.reshape(np.array([Scalar(s) for s in symbols[name]], object), shapes[name])) for name in symbols}

        results = self._results_by_name(self._call_traced(arguments))
        stores = {}
        for index, (name, field) in enumerate(self.outputs.items()):
            values = np.array(results[name], object)
            if values.squeeze().shape != field.components().squeeze().shape:
                raise TraceError(f"{self._name} returns the shape {values.shape} for {name!r}, which is {field!r}")
            stores[name] = dict(zip(_entries("out", index, field), map(as_number, values.flat), strict=True))
        return _Trace(tape, symbols, stores)

    def _call_traced(self, arguments: dict[str, Any]) -> Any:
        try:
            return self._function(**arguments)
        except TraceError:
            raise
        except (TypeError, ValueError, IndexError) as error:
            if isinstance(error.__cause__, TraceError):
                raise TraceError(str(error.__cause__)) from error
            raise TraceError(
                f"{self._name} could not be traced: {error}. Build arrays of traced values with sumfact.tensor, choose with numpy.where "
                "in place of `if` or an index, and take no more of numpy.linalg than det, inv, solve and norm"
            ) from error

    def _generate(self, trace: _Trace, varied: tuple[str, ...]) -> tuple[str, str, dict[str, Field]]:
        """The C name, the source and the inputs of the function or, if inputs are varied, of its Jacobian."""
        from .derivative import differentiate

        tape, symbols, inputs = trace.tape, trace.loads, dict(self.inputs)
        stores = {target: value for entries in trace.stores.values() for target, value in entries.items()}
        increments: dict[Any, Any] = {}
        for name in varied:
            increments.update(zip(symbols[name], map(tape.load, _entries("in", len(inputs), inputs[name])), strict=True))
            inputs[f"delta_{name}"] = inputs[name]
        if varied:
            stores = dict(zip(stores, differentiate(tape, list(stores.values()), increments), strict=True))

        head = [f"const CeedScalar *in{k} = in[{k}];" for k in range(len(inputs))]
        head += [f"CeedScalar *out{k} = out[{k}];" for k in range(len(self.outputs))]
        num_parameters = sum(default.size for default in self._defaults.values())
        head += [f"const CeedScalar p{k} = (CeedScalar)((const double *)ctx)[{k}];" for k in range(num_parameters)]
        name = "py_" + re.sub(r"\W", "_", self._name, flags=re.ASCII) + ("_jacobian" if varied else "")
        body = "\n".join(f"    {line}" for line in tape.print_c(stores))
        return name, _SOURCE.format(name=name, head="\n".join(f"  {line}" for line in head), body=body), inputs


class TracedQFunction(_QFunction):
    """What `PointFunction.build` makes. `source` holds its C."""

    def __init__(self, ceed: Ceed, function: PointFunction, context: QFunctionContext | None, varied: tuple[str, ...]) -> None:
        # The current tape is set in a copy of the context, which no exception can leave in force.
        self._trace = contextvars.copy_context().run(function._trace)
        name, self.source, inputs = function._generate(self._trace, varied)
        self._function, self._varied = function, varied
        self._create(ceed, lib.SumfactQFunctionCreateFromSource, to_c(self.source), to_c(name))
        for fieldname, field in inputs.items():
            self.add_input(fieldname, field.size, field.mode)
        for fieldname, field in function.outputs.items():
            self.add_output(fieldname, field.size, field.mode)
        self.set_context(context)
        self._call(lib.CeedQFunctionSetContextWritable, False)

    def _is_linear(self, active: Collection[str]) -> bool:
        from .derivative import is_linear

        tape, loads, stores = self._trace
        if self._varied:
            return set(active) - stores.keys() == {f"delta_{name}" for name in self._varied}
        results = [value for name in stores if name in active for value in stores[name].values()]
        return is_linear(tape, results, [symbol for name in self._function.inputs if name in active for symbol in loads[name]])

    def set_parameters(self, /, **parameters: Any) -> None:
        """Changes parameters, here and in the Jacobians made from here, with no compilation."""
        defaults = self._function._defaults
        values = {name: convert(value, np.float64, f"parameter {name!r}") for name, value in parameters.items()}
        for name, value in values.items():
            if name not in defaults:
                raise TypeError(f"{self._function._name} has no parameter {name!r}; it has {', '.join(defaults) or 'none'}")
            if value.shape != defaults[name].shape:
                raise ValueError(f"parameter {name!r} has the shape {defaults[name].shape}, not {value.shape}")
        for name, value in values.items():
            assert self._context is not None
            self._context.set_field(name, value)

    def jacobian(self, *names: str) -> TracedQFunction:
        """The QFunction of the outputs' change when these inputs change.

        It has the same fields and shares the parameters. For each name it has one more input, `delta_<name>`, which holds the change.
        """
        inputs = self._function.inputs
        if self._varied:
            raise ValueError("this QFunction is a Jacobian already")
        if not names or len(set(names)) < len(names) or not inputs.keys() >= set(names):
            raise ValueError(f"name the inputs that vary, each once, among {', '.join(inputs)}; got {names}")
        for name in names:
            if f"delta_{name}" in inputs:
                raise ValueError(f"the change of {name!r} would be named 'delta_{name}', which is an input already")
        return TracedQFunction(self._ceed, self._function, self._context, names)


def qfunction(*, inputs: Mapping[str, Field], outputs: Mapping[str, Field]) -> Callable[[Callable[..., Any]], PointFunction]:
    """Decorates a function of the values at one point, written with NumPy. `.build(ceed)` then makes its QFunction.

    Each input is the argument of that name. Any other argument is a parameter, whose default gives its shape. The function returns its
    output, or several in a tuple or a dictionary.
    """
    return lambda function: PointFunction(function, inputs, outputs)
