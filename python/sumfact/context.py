"""The data that a QFunction receives as its first argument."""

from __future__ import annotations

import math
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _exchange
from ._arrays import SCALAR, argument, convert, copied, copy_mode
from ._library import ffi, lib, to_c
from ._object import Object
from .constants import COPY_VALUES, MEM_HOST
from .vector import accessed

if TYPE_CHECKING:
    from .ceed import Ceed

# For each type of labelled field, its word in the names of C functions and its C type.
_FIELD_TYPES = {"float64": ("Double", "double"), "int32": ("Int32", "int32_t"), "bool": ("Boolean", "bool")}
_FIELD_DTYPES = {lib.CEED_CONTEXT_FIELD_DOUBLE: "float64", lib.CEED_CONTEXT_FIELD_INT32: "int32", lib.CEED_CONTEXT_FIELD_BOOL: "bool"}


class LabelledField:
    """A named field of a context, reached through the context or through an operator."""

    def __init__(self, owner: Object, name: str) -> None:
        self._owner, self._name = owner, name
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
        self._owner._call(self._function("Get", f"{self._word}Read"), self._label, ffi.new("size_t *"), slot)
        values = copied(slot[0], self._count, self._dtype)
        self._owner._call(self._function("Restore", f"{self._word}Read"), self._label, slot)
        return values.item() if self._count == 1 else values

    def set(self, values: Any) -> None:
        """Sets all of the field's values."""
        array = convert(values, self._dtype, self._name)
        if array.size != self._count:
            raise ValueError(f"{self._name} has {self._count} values, but {array.size} were given")
        self._owner._call(self._function("Set", self._word), self._label, ffi.cast("void *", array.ctypes.data))


class QFunctionContext(Object):
    """A block of memory for QFunctions: an array of scalars, or a C struct as a NumPy structured array."""

    _ctype = "CeedQFunctionContext"

    def __init__(self, ceed: Ceed) -> None:
        self._is_open = False
        self._lent: dict[int, Any] = {}
        self._create(ceed, lib.CeedQFunctionContextCreate)

    def _last_calls(self) -> list[tuple[Any, ...]]:
        return [self._restore, self._destroy] if self._is_open else [self._destroy]

    def set_data(self, data: Any, memtype: int = MEM_HOST, cmode: int = COPY_VALUES) -> None:
        """Copies or borrows scalars, as `Vector.set_array` does. A structured array is passed as the bytes that it holds."""
        dtype = SCALAR
        if isinstance(data, np.ndarray) and data.dtype.names:
            if data.dtype.hasobject or not data.dtype.isnative:
                raise TypeError(f"data must hold plain numbers in this machine's byte order, not {data.dtype}")
            dtype = data.dtype
        given = argument(self._ceed, data, dtype, 0, "data", memtype, cmode, writes=True)
        self._call(lib.CeedQFunctionContextSetData, memtype, copy_mode(cmode), given.size * dtype.itemsize, given.pointer)
        self._lent[memtype] = given

    def get_data(self, memtype: int = MEM_HOST) -> Any:
        """The data as scalars, for reading and writing, valid until `restore_data`."""
        count = self._get(lib.CeedQFunctionContextGetContextSize, "size_t") // SCALAR.itemsize
        pointer = self._get(lib.CeedQFunctionContextGetData, "void *", memtype)
        self._is_open, self._restore = True, (lib.CeedQFunctionContextRestoreData, self._handle, ffi.new("void **"))
        return _exchange.view(self._ceed, pointer, count, SCALAR, memtype, (self, self._lent.get(memtype)))

    def restore_data(self) -> None:
        """Ends the access of `get_data`."""
        self._call(lib.CeedQFunctionContextRestoreData, ffi.new("void **"))
        self._is_open = False

    def data(self, *shape: Any, memtype: int = MEM_HOST) -> AbstractContextManager[Any]:
        """`get_data` for a `with` block, reshaped if a shape is given."""
        return accessed(self.get_data, self.restore_data, shape, memtype)

    def register_field(self, name: str, dtype: DTypeLike, offset: int, description: str = "") -> None:
        """Names a float64, int32 or bool, or an array of them such as `(np.int32, 3)`, that starts `offset` bytes into the data."""
        dtype = np.dtype(dtype)
        if str(dtype.base) not in _FIELD_TYPES:
            raise TypeError(f"field {name!r} is {dtype.base}, but must be float64, int32 or bool")
        register = getattr(lib, f"CeedQFunctionContextRegister{_FIELD_TYPES[str(dtype.base)][0]}")
        self._call(register, to_c(name), offset, math.prod(dtype.shape), to_c(description))

    def get_field(self, name: str) -> Any:
        """The value of a registered field: one number, or a flat array."""
        return LabelledField(self, name).get()

    def set_field(self, name: str, values: Any) -> None:
        """Sets a registered field for later evaluations."""
        LabelledField(self, name).set(values)
