"""The data that a QFunction receives as its first argument."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _exchange
from ._access import Access, Accesses, Scope, reshaped
from ._arrays import SCALAR, Shape, argument, convert, copied, copy_mode, refuse_transposed
from ._library import ffi, lib, to_c
from ._object import Object
from .constants import COPY_VALUES, MEM_HOST

if TYPE_CHECKING:
    from .ceed import Ceed

# For each type of labelled field, its word in the names of C functions and its C type.
_FIELD_TYPES = {"float64": ("Double", "double"), "int32": ("Int32", "int32_t"), "bool": ("Boolean", "bool")}
_FIELD_DTYPES = {lib.CEED_CONTEXT_FIELD_DOUBLE: "float64", lib.CEED_CONTEXT_FIELD_INT32: "int32", lib.CEED_CONTEXT_FIELD_BOOL: "bool"}
# The size of NumPy's default integers and floats. A narrower type was chosen on purpose.
_DEFAULT_ITEMSIZE = 8


class LabelledField:
    """A named field of a context, reached through the context or through an operator."""

    def __init__(self, owner: Object, name: str, contexts: Iterable[QFunctionContext]) -> None:
        self._owner, self._name = owner, name
        self._shapes = [context._shapes[name] for context in contexts if name in context._shapes]
        self._stem = "CeedOperator{}Context" if owner._ctype == "CeedOperator" else "CeedQFunctionContext{}"
        self._label = owner._get(self._function("Get", "FieldLabel"), "CeedContextFieldLabel", to_c(name))
        if not self._label:
            raise KeyError(f"there is no context field named {name!r}")
        count, kind = ffi.new("size_t *"), ffi.new("CeedContextFieldType *")
        lib.CeedContextFieldLabelGetDescription(self._label, ffi.NULL, ffi.NULL, count, ffi.NULL, kind)
        self._count, self._dtype = count[0], _FIELD_DTYPES[kind[0]]
        self._word, self._ctype = _FIELD_TYPES[self._dtype]

    def _function(self, verb: str, rest: str) -> Any:
        return getattr(lib, self._stem.format(verb) + rest)

    def get(self) -> Any:
        """One number, or a flat array of several."""
        slot = ffi.new(f"{self._ctype} **")

        def begin() -> None:
            self._owner._call(self._function("Get", f"{self._word}Read"), self._label, ffi.new("size_t *"), slot)

        def end() -> None:
            # A field is never empty, and restoring it clears the pointer.
            if slot[0]:
                self._owner._call(self._function("Restore", f"{self._word}Read"), self._label, slot)

        with Scope(begin, end):
            values = copied(slot[0], self._count, self._dtype)
        return values.item() if self._count == 1 else values

    def set(self, values: Any) -> None:
        """Sets all of the field's values."""
        array = convert(values, self._dtype, self._name)
        if array.size != self._count:
            raise ValueError(f"{self._name} has {self._count} values, but {array.size} were given")
        for shape in self._shapes:
            refuse_transposed(self._name, array.shape, shape)
        self._owner._call(self._function("Set", self._word), self._label, ffi.cast("void *", array.ctypes.data))


def _stored_type(ceed: Ceed, data: Any) -> np.dtype[Any]:
    """The type whose bytes a context gets from `data`."""
    if isinstance(data, list | tuple):
        return SCALAR
    dtype = np.dtype(_exchange.receive(ceed, data, "data").dtype) if _exchange.is_on_device(data) else np.asarray(data).dtype
    if dtype.names:
        if dtype.hasobject or not dtype.isnative:
            raise TypeError(f"data must hold plain numbers in this machine's byte order, not {dtype}")
        return dtype
    is_narrow = dtype.kind in "biuf" and dtype.itemsize < _DEFAULT_ITEMSIZE
    return dtype.newbyteorder("=") if is_narrow else SCALAR


class QFunctionContext(Object):
    """A block of memory for QFunctions: an array of numbers, or a C struct as a NumPy structured array."""

    _ctype = "CeedQFunctionContext"

    def __init__(self, ceed: Ceed) -> None:
        self._lent: dict[int, Any] = {}
        self._shapes: dict[str, Shape] = {}
        self._view_type = SCALAR
        self._create(ceed, lib.CeedQFunctionContextCreate)

    def _hold(self, handle: Any) -> None:
        self._accesses = Accesses(self._gate, handle)
        super()._hold(handle)

    def _last_calls(self) -> list[tuple[Any, ...]]:
        return [*map(Access.last_call, self._accesses.held()), self._destroy]

    def set_data(self, data: Any, memtype: int = MEM_HOST, cmode: int = COPY_VALUES) -> None:
        """Copies or borrows `data`. A structured array, or one of a type under 64 bits such as int32, is passed as the bytes that it holds.

        Lists and arrays of 64-bit types become scalars, as in `Vector.set_array`.
        """
        dtype = _stored_type(self._ceed, data)
        given = argument(self._ceed, data, dtype, (0,), "data", memtype, cmode, writes=True)
        with self._keeping(given):
            self._call(lib.CeedQFunctionContextSetData, memtype, copy_mode(cmode), given.size * dtype.itemsize, given.pointer)
            self._lent[memtype] = given
        self._view_type = SCALAR if dtype.names else dtype

    def _new_access(self, memtype: int) -> Access:
        return self._accesses.new(lib.CeedQFunctionContextGetData, lib.CeedQFunctionContextRestoreData, memtype)

    def _open(self, access: Access) -> Any:
        dtype, memtype = self._view_type, access.memtype
        count = self._get(lib.CeedQFunctionContextGetContextSize, "size_t") // dtype.itemsize
        owner = (self, self._lent.get(memtype))
        return self._accesses.open(access, lambda pointer: _exchange.view(self._ceed, pointer, count, dtype, memtype, owner))

    def get_data(self, memtype: int = MEM_HOST) -> Any:
        """A view for reading and writing, valid until `restore_data`. It has the narrow type that was set, and otherwise holds scalars."""
        return self._open(self._new_access(memtype))

    def restore_data(self) -> None:
        """Ends the access of `get_data`."""
        self._accesses.close_latest(lib.CeedQFunctionContextRestoreData)

    def data(self, *shape: Any, memtype: int = MEM_HOST) -> AbstractContextManager[Any]:
        """`get_data` for a `with` block, reshaped if a shape is given."""
        access = self._new_access(memtype)
        return Scope(lambda: reshaped(self._open(access), shape), access.close)

    def register_field(self, name: str, dtype: DTypeLike, offset: int, description: str = "") -> None:
        """Names a float64, int32 or bool, or an array of them such as `(np.int32, 3)`, that starts `offset` bytes into the data."""
        dtype = np.dtype(dtype)
        if str(dtype.base) not in _FIELD_TYPES:
            raise TypeError(f"field {name!r} is {dtype.base}, but must be float64, int32 or bool")
        register = getattr(lib, f"CeedQFunctionContextRegister{_FIELD_TYPES[str(dtype.base)][0]}")
        self._call(register, to_c(name), offset, math.prod(dtype.shape), to_c(description))
        self._shapes[name] = dtype.shape

    def get_field(self, name: str) -> Any:
        """The value of a registered field: one number, or a flat array."""
        return LabelledField(self, name, [self]).get()

    def set_field(self, name: str, values: Any) -> None:
        """Sets a registered field for later evaluations."""
        LabelledField(self, name, [self]).set(values)
