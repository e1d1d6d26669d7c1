"""QFunctions: what an operator computes at each quadrature point."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from ._library import ffi, lib, to_c
from ._object import Object, handle_of
from .context import QFunctionContext
from .vector import Vector

if TYPE_CHECKING:
    from .ceed import Ceed


class _QFunction(Object):
    _ctype = "CeedQFunction"
    _context: QFunctionContext | None = None
    _outputs: tuple[str, ...] = ()

    def _is_linear(self, active: Collection[str]) -> bool | None:
        """Whether its form shows it to be linear between these fields, or None if its form is not known."""
        return None

    def add_input(self, fieldname: str, size: int, emode: int) -> None:
        """Appends an input of `size` values a point."""
        self._call(lib.CeedQFunctionAddInput, to_c(fieldname), size, emode)

    def add_output(self, fieldname: str, size: int, emode: int) -> None:
        """Appends an output of `size` values a point."""
        self._call(lib.CeedQFunctionAddOutput, to_c(fieldname), size, emode)
        self._outputs += (fieldname,)

    def set_context(self, ctx: QFunctionContext | None) -> None:
        """Sets or clears the data that the function receives."""
        handle = ffi.NULL if ctx is None else handle_of(ctx, "CeedQFunctionContext")
        with self._keeping(ctx):
            self._call(lib.CeedQFunctionSetContext, handle)
            self._context = ctx

    def apply(self, q: int, inputs: Sequence[Vector], outputs: Sequence[Vector]) -> None:
        """Evaluates at `q` points, with one [size][q] vector for each field."""
        counts = ffi.new("CeedInt[2]")
        self._call(lib.CeedQFunctionGetNumArgs, counts, counts + 1)
        if len(inputs) < counts[0] or len(outputs) < counts[1]:
            raise ValueError(f"the QFunction has {counts[0]} inputs and {counts[1]} outputs, but got {len(inputs)} and {len(outputs)}")
        sides = [ffi.new("CeedVector[]", [handle_of(vector, "CeedVector") for vector in side]) for side in (inputs, outputs)]
        self._call(lib.CeedQFunctionApply, q, *sides)


class QFunction(_QFunction):
    """A C function: `f` is its pointer, from ctypes or cffi, and `source` is "path:name", which devices compile."""

    def __init__(self, ceed: Ceed, vlength: int, f: Any, source: str | os.PathLike[str]) -> None:
        if isinstance(f, ctypes._CFuncPtr):  # type: ignore[attr-defined, unused-ignore]
            pointer = ffi.cast("CeedQFunctionUser", ctypes.cast(f, ctypes.c_void_p).value or 0)
        elif isinstance(f, ffi.CData):
            pointer = ffi.cast("CeedQFunctionUser", f)
        else:
            raise TypeError(f"f must be a C function from ctypes or cffi, not {type(f).__name__}: for Python, use @sumfact.qfunction")
        self._create(ceed, lib.CeedQFunctionCreateInterior, vlength, pointer, to_c(source))
        self._kept = (f,)


class QFunctionByName(_QFunction):
    """A function of the gallery, such as "MassApply" or "Poisson3DBuild"."""

    def __init__(self, ceed: Ceed, name: str) -> None:
        self._create(ceed, lib.CeedQFunctionCreateInteriorByName, to_c(name))


class IdentityQFunction(_QFunction):
    """Copies `size` values from the field "input" to the field "output"."""

    def __init__(self, ceed: Ceed, size: int, inmode: int, outmode: int) -> None:
        self._create(ceed, lib.CeedQFunctionCreateIdentity, size, inmode, outmode)
