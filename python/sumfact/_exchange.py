"""Memory that is shared with other array libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import importlib
import math
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._library import ffi
from .constants import MEM_DEVICE, USE_POINTER

if TYPE_CHECKING:
    from .ceed import Ceed

CPU = (1, 0)
# DLPack's device types. On OpenCL and Level Zero it describes memory by handles and contexts that are not a Ceed's.
DEVICE_TYPES = {"cuda": 2, "hip": 10}
_HOST_TYPES = (1, 3, 11)
_CUDA_MANAGED = 13
_TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def _open_capsule(capsule: Any) -> tuple[_Tensor, bool]:
    """The tensor inside, and whether it may be written."""
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    if name == b"dltensor":
        return _Tensor.from_address(address), True
    versioned = _VersionedTensor.from_address(address)
    return versioned.tensor, not versioned.flags & 1


def address_of(pointer: Any) -> int:
    """A C pointer as an integer."""
    return int(ffi.cast("uintptr_t", pointer))


def wrap(address: int, shape: tuple[int, ...], dtype: DTypeLike, owner: Any, is_writeable: bool = True) -> NDArray[Any]:
    """An array on this memory, which keeps `owner` alive."""
    if not address:
        return np.empty(shape, dtype)
    interface = {"version": 3, "data": (address, not is_writeable), "shape": shape, "typestr": np.dtype(dtype).str}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


class Block(NamedTuple):
    """Another library's device memory."""

    address: int
    shape: tuple[int, ...]
    dtype: str
    is_contiguous: bool
    is_writeable: bool
    owner: Any


def is_on_device(array: Any) -> bool:
    """Whether an array of any library lies in device memory."""
    if isinstance(array, DeviceArray):
        return True
    if hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray):
        return array.__dlpack_device__()[0] not in _HOST_TYPES
    return hasattr(array, "__cuda_array_interface__")


def _is_contiguous(shape: tuple[int, ...], strides: Any, unit: int) -> bool:
    return not strides or 0 in shape or all(n == 1 or strides[i] == unit * math.prod(shape[i + 1 :]) for i, n in enumerate(shape))


def _receive_dlpack(ceed: Ceed, array: Any, name: str) -> Block:
    kind, number = map(int, array.__dlpack_device__())
    found = (DEVICE_TYPES["cuda"] if kind == _CUDA_MANAGED else kind, number)
    if found != ceed._dlpack_device():
        raise ValueError(f"{name} is on DLPack device {found}, which is not the device of {ceed.get_resource()}")
    # The producer makes this stream wait for its own work. The capsule is never marked as used, so dropping it releases the tensor.
    capsule = array.__dlpack__(stream=ceed._stream_number())
    tensor, is_writeable = _open_capsule(capsule)
    shape = tuple(tensor.shape[: tensor.ndim])
    dtype = "bool" if tensor.type_code == 6 else f"{_TYPE_CODES.get(tensor.type_code, 'opaque')}{tensor.bits}"
    return Block(tensor.data + tensor.byte_offset, shape, dtype, _is_contiguous(shape, tensor.strides, 1), is_writeable, capsule)


def _receive_cuda_array(ceed: Ceed, array: Any, name: str) -> Block:
    if ceed._native()[0] != "cuda":
        raise ValueError(f"{name} is on a CUDA device, which {ceed.get_resource()} is not")
    interface = array.__cuda_array_interface__
    stream, shape, dtype = interface.get("stream"), tuple(interface["shape"]), np.dtype(interface["typestr"])
    if stream not in (None, ceed._stream_number()) and ctypes.CDLL("libcuda.so.1").cuStreamSynchronize(ctypes.c_void_p(stream)):
        raise ValueError(f"the stream of {name}, {stream:#x}, cannot be waited for")
    address, is_read_only = interface["data"]
    return Block(address, shape, str(dtype), _is_contiguous(shape, interface.get("strides"), dtype.itemsize), not is_read_only, array)


def receive(ceed: Ceed, array: Any, name: str) -> Block:
    """Describes a device array, and orders the Ceed's later work after the work that fills it."""
    if isinstance(array, DeviceArray) and array._ceed is ceed:
        return Block(array._alias.ctypes.data, array.shape, str(array.dtype), True, array._alias.flags.writeable, array)
    if not is_on_device(array):
        raise TypeError(f"MEM_DEVICE needs a device array, such as CuPy's or PyTorch's, but {name} is a host {type(array).__name__}")
    if not ceed._has_device:
        raise ValueError(f"{name} is on a device, but {ceed.get_resource()} uses host memory")
    return _receive_dlpack(ceed, array, name) if hasattr(array, "__dlpack__") else _receive_cuda_array(ceed, array, name)


class DeviceArray:
    """Device memory of a vector or context. CuPy, PyTorch and Numba take it with no copy, and indexing it goes through Numba."""

    def __init__(self, ceed: Ceed, alias: NDArray[Any]) -> None:
        # NumPy holds the address, the shape and the owner, and makes the DLPack capsules. It never reads the memory.
        self._ceed, self._alias = ceed, alias
        self.shape, self.size, self.dtype = alias.shape, alias.size, alias.dtype

    def reshape(self, *shape: Any) -> DeviceArray:
        """The same memory in another shape."""
        return DeviceArray(self._ceed, self._alias.reshape(*shape))

    def copy_to_host(self) -> NDArray[Any]:
        """The values as a NumPy array."""
        if not self.size:
            return np.empty(self.shape, self.dtype)
        # A context, unlike a vector, takes memory of any type.
        context = self._ceed.QFunctionContext()
        context.set_data(DeviceArray(self._ceed, wrap(self._alias.ctypes.data, self.shape, self.dtype, self)), MEM_DEVICE, USE_POINTER)
        with context.data(self.shape) as values:
            return np.array(values)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._ceed._native()[0] != "cuda":
            raise AttributeError("this memory is not on a CUDA device")
        return {**self._alias.__array_interface__, "version": 3, "stream": self._ceed._stream_number()}

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._ceed._dlpack_device()

    def __dlpack__(self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None) -> Any:
        options = {"max_version": max_version} if max_version else {}
        if dl_device is not None and tuple(dl_device) == CPU and copy is not False:
            return self.copy_to_host().__dlpack__(**options)
        device = self.__dlpack_device__()
        if copy or (dl_device is not None and tuple(dl_device) != device):
            raise BufferError(f"this memory can be shared on DLPack device {device}, or copied to the host")
        if stream not in (-1, self._ceed._stream_number()):
            self._ceed.synchronize()
        # A capsule of the older form cannot say that it is read-only, and NumPy would refuse to make it.
        alias = self._alias if max_version else wrap(self._alias.ctypes.data, self.shape, self.dtype, self._alias)
        capsule = alias.__dlpack__(**options)
        tensor, _ = _open_capsule(capsule)
        tensor.device_type, tensor.device_id = device
        return capsule

    def _in_numba(self) -> Any:
        return importlib.import_module("numba.cuda").as_cuda_array(self)

    def __getitem__(self, index: Any) -> Any:
        return self._in_numba()[index]

    def __setitem__(self, index: Any, values: Any) -> None:
        self._in_numba()[index] = values

    def __len__(self) -> int:
        return len(self._alias)

    def __repr__(self) -> str:
        return f"<DeviceArray of shape {self.shape} on {self._ceed.get_resource()}>"


def view(ceed: Ceed, pointer: Any, count: int, dtype: DTypeLike, memtype: int, owner: Any, is_writeable: bool = True) -> Any:
    """C's memory as a NumPy array or a DeviceArray."""
    array = wrap(address_of(pointer), (count,), dtype, owner, is_writeable)
    return DeviceArray(ceed, array) if memtype == MEM_DEVICE else array
