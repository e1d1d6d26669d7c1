"""Vectors, and their exchange with other array libraries."""

from __future__ import annotations

import weakref
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _exchange
from ._access import Access, Accesses, Scope, reshaped
from ._arrays import SCALAR, Array, argument, copy_mode
from ._library import ffi, lib
from ._object import Object, handle_of
from .constants import COPY_VALUES, MEM_DEVICE, MEM_HOST, NORM_2

if TYPE_CHECKING:
    from .ceed import Ceed

# The C functions that grant and restore each kind of access.
_READ = (lib.CeedVectorGetArrayRead, lib.CeedVectorRestoreArrayRead)
_WRITE = (lib.CeedVectorGetArrayWrite, lib.CeedVectorRestoreArray)
_UPDATE = (lib.CeedVectorGetArray, lib.CeedVectorRestoreArray)


class _Export:
    """Lives as long as another library holds a vector's memory."""


class Vector(Object):
    """`size` scalars, on the host and on the Ceed's device. A new vector holds no values.

    `from_dlpack` of NumPy, CuPy or PyTorch shares its memory, and `numpy.array(vector)` copies it to the host.
    """

    _ctype = "CeedVector"

    def __init__(self, ceed: Ceed, size: int) -> None:
        self._create(ceed, lib.CeedVectorCreate, size)

    def _hold(self, handle: Any) -> None:
        # For each side, the object that the user lent and what keeps its memory alive.
        self._lent: dict[int, tuple[Any, Any]] = {}
        self._exports: weakref.WeakSet[_Export] = weakref.WeakSet()
        self._accesses = Accesses(self._gate, handle)
        super()._hold(handle)
        self._length: int = self._get(lib.CeedVectorGetLength, "CeedSize")

    def _last_calls(self) -> list[tuple[Any, ...]]:
        return [*map(Access.last_call, self._accesses.held()), self._destroy]

    def _view(self, stream: Any) -> None:
        self._touch_device()
        self._call(lib.CeedVectorView, b"%f", stream)

    def get_length(self) -> int:
        """The number of entries."""
        return self._length

    def __len__(self) -> int:
        return self._length

    def set_array(self, array: Any, memtype: int = MEM_HOST, cmode: int = COPY_VALUES) -> None:
        """Copies `array`, converting it if no value changes, or with USE_POINTER makes it the storage and keeps it alive."""
        if cmode != COPY_VALUES and self._exports:
            raise BufferError("another array shares this vector's memory, so it cannot be replaced: delete that array, or copy")
        given = argument(self._ceed, array, SCALAR, (self._length,), "array", memtype, cmode, writes=True)
        with self._keeping(given):
            self._call(lib.CeedVectorSetArray, memtype, copy_mode(cmode), given.pointer)
            if cmode != COPY_VALUES:
                self._release(memtype)
                self._lent[memtype] = (array, given.owner)
                return
        if memtype == MEM_DEVICE:
            self._ceed.synchronize()
        else:
            self._touch_device()

    def take_array(self, memtype: int = MEM_HOST) -> Any:
        """Brings the array that was lent with USE_POINTER up to date, detaches it and returns it."""
        self._call(lib.CeedVectorTakeArray, memtype, ffi.NULL)
        return self._release(memtype)

    def _release(self, memtype: int) -> Any:
        # Queued kernels may still use a device array, which its owner is now free to reuse on any stream.
        if memtype == MEM_DEVICE and memtype in self._lent:
            self._ceed.synchronize()
        return self._lent.pop(memtype, (None,))[0]

    def set_value(self, value: float) -> None:
        """Sets every entry."""
        self._call(lib.CeedVectorSetValue, value)

    def sync_array(self, memtype: int = MEM_HOST) -> None:
        """Brings one side up to date, with any array that is lent there."""
        self._touch_device()
        self._call(lib.CeedVectorSyncArray, memtype)

    def copy_from(self, vec_source: Vector) -> None:
        """Copies the values of a vector of the same length."""
        self._gate.call(lib.CeedVectorCopy, handle_of(vec_source, "CeedVector"), self._handle)

    def _touch_device(self) -> None:
        """Another library writes to shared device memory with no notice, so that side is made the only current one."""
        is_shared = MEM_DEVICE in self._lent or (self._exports and self._ceed._has_device)
        if is_shared and not self._accesses.held():
            access = self._accesses.new(*_UPDATE, MEM_DEVICE)
            with Scope(access.open, access.close):
                pass

    def _open(self, access: Access, export: _Export | None = None) -> Any:
        memtype = access.memtype
        if memtype == MEM_HOST:
            self._touch_device()
        owner = (self, self._lent.get(memtype), export)
        is_writeable = access.get is not lib.CeedVectorGetArrayRead
        return self._accesses.open(
            access, lambda pointer: _exchange.view(self._ceed, pointer, self._length, SCALAR, memtype, owner, is_writeable)
        )

    def _scope(self, access: Access, shape: tuple[Any, ...]) -> Scope:
        def end() -> None:
            access.close()
            if access.restore is lib.CeedVectorRestoreArray:
                self._touch_device()

        return Scope(lambda: reshaped(self._open(access), shape), end)

    def get_array(self, memtype: int = MEM_HOST) -> Any:
        """A view for reading and writing, valid until `restore_array`: a NumPy array, or a `DeviceArray` for MEM_DEVICE."""
        return self._open(self._accesses.new(*_UPDATE, memtype))

    def get_array_read(self, memtype: int = MEM_HOST) -> Any:
        """A read-only view, valid until `restore_array_read`."""
        return self._open(self._accesses.new(*_READ, memtype))

    def get_array_write(self, memtype: int = MEM_HOST) -> Any:
        """A view to be overwritten, valid until `restore_array`."""
        return self._open(self._accesses.new(*_WRITE, memtype))

    def restore_array(self) -> None:
        """Ends the access of `get_array` or `get_array_write`."""
        self._accesses.close_latest(lib.CeedVectorRestoreArray)
        self._touch_device()

    def restore_array_read(self) -> None:
        """Ends one access of `get_array_read`."""
        self._accesses.close_latest(lib.CeedVectorRestoreArrayRead)

    def array(self, *shape: Any, memtype: int = MEM_HOST) -> AbstractContextManager[Any]:
        """`get_array` for a `with` block, reshaped if a shape is given."""
        return self._scope(self._accesses.new(*_UPDATE, memtype), shape)

    def array_read(self, *shape: Any, memtype: int = MEM_HOST) -> AbstractContextManager[Any]:
        """`get_array_read` for a `with` block, reshaped if a shape is given."""
        return self._scope(self._accesses.new(*_READ, memtype), shape)

    def array_write(self, *shape: Any, memtype: int = MEM_HOST) -> AbstractContextManager[Any]:
        """`get_array_write` for a `with` block, reshaped if a shape is given."""
        return self._scope(self._accesses.new(*_WRITE, memtype), shape)

    def _share(self) -> Any:
        """The storage on the Ceed's own side, with no lock."""
        export = _Export()
        access = self._accesses.new(*_UPDATE, MEM_DEVICE if self._ceed._has_device else MEM_HOST)
        with Scope(lambda: self._open(access, export), access.close) as array:
            self._exports.add(export)
            return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("converting a Vector makes a copy: share its memory with numpy.from_dlpack(vector)")
        with self.array_read() as values:
            return np.array(values, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._ceed._dlpack_device()

    def __dlpack__(self, **options: Any) -> Any:
        return self._share().__dlpack__(**options)

    def norm(self, normtype: int = NORM_2) -> float:
        """The 1-norm, 2-norm or largest magnitude."""
        return float(self._get(lib.CeedVectorNorm, "CeedScalar", normtype))

    def dot(self, other: Vector) -> float:
        """The sum of the products of the two vectors' entries."""
        return float(self._get(lib.SumfactVectorDot, "CeedScalar", handle_of(other, "CeedVector")))

    def reciprocal(self) -> Vector:
        """Replaces each entry larger than EPSILON in magnitude by its reciprocal. Returns self."""
        self._call(lib.CeedVectorReciprocal)
        return self

    def scale(self, alpha: float) -> Vector:
        """self = alpha self. Returns self."""
        self._call(lib.CeedVectorScale, alpha)
        return self

    def axpy(self, alpha: float, x: Vector) -> Vector:
        """self += alpha x. Returns self."""
        self._call(lib.CeedVectorAXPY, alpha, handle_of(x, "CeedVector"))
        return self

    def axpby(self, alpha: float, beta: float, x: Vector) -> Vector:
        """self = alpha x + beta self. Returns self."""
        self._call(lib.CeedVectorAXPBY, alpha, beta, handle_of(x, "CeedVector"))
        return self

    def pointwise_mult(self, x: Vector, y: Vector) -> Vector:
        """self = x y, entry by entry. Returns self."""
        self._call(lib.CeedVectorPointwiseMult, handle_of(x, "CeedVector"), handle_of(y, "CeedVector"))
        return self
