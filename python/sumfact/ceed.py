"""The library context, which makes every other object."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from . import _exchange, basis, context, operators, qfunctions, restriction, vector
from ._arrays import SCALAR, Array
from ._library import Error, ffi, from_c, lib, to_c
from ._object import Gate, Object
from .constants import GAUSS, GAUSS_LOBATTO, MEM_DEVICE, MEM_HOST, USE_POINTER

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")


class _Factory(Generic[Arguments, Made]):
    """Makes `ceed.Name(...)` mean `Name(ceed, ...)`."""

    def __init__(self, kind: Callable[Concatenate[Ceed, Arguments], Made]) -> None:
        self._kind = kind
        self.__doc__ = kind.__doc__

    def __get__(self, ceed: Ceed, owner: type | None = None) -> Callable[Arguments, Made]:
        make = partial(self._kind, ceed)
        make.__doc__ = self.__doc__
        return make


class Ceed(Object):
    """A backend, such as "/cpu/self", "/gpu/cuda" or "/auto". Errors raise `Error`, or with `on_error="abort"` end the process.

    Each class whose first argument is `ceed` is also a method: `ceed.Vector(9)` is `Vector(ceed, 9)`.
    """

    _ctype = "Ceed"

    def __init__(self, resource: str = "/cpu/self", on_error: str = "store") -> None:
        handlers = {"store": lib.CeedErrorStore, "abort": lib.CeedErrorAbort}
        if on_error not in handlers:
            raise ValueError(f"on_error is {on_error!r}, and must be 'store' or 'abort'")
        slot, reason = ffi.new("Ceed *"), ffi.new("char **")
        if code := lib.SumfactTryInit(to_c(resource), slot, reason):
            raise Error(from_c(reason[0]), code)
        self._gate = Gate(slot[0])
        self._hold(slot[0])
        self._call(lib.CeedSetErrorHandler, handlers[on_error])
        # An OpenCL CPU device prefers host arrays, yet computes in memory of its own.
        self._has_device = not self.get_resource().startswith("/cpu/self")

    def get_resource(self) -> str:
        """The full name of the backend."""
        return from_c(self._get(lib.CeedGetResource, "char *"))

    def get_preferred_memtype(self) -> int:
        """MEM_HOST or MEM_DEVICE."""
        return int(self._get(lib.CeedGetPreferredMemType, "CeedMemType"))

    def scalar_type(self) -> str:
        """The dtype of the library's scalars: "float64" or "float32"."""
        return SCALAR.name

    def add_jit_source_root(self, folder: str | os.PathLike[str]) -> None:
        """Adds a folder in which C QFunctions and their includes are looked up."""
        self._call(lib.CeedAddJitSourceRoot, to_c(os.path.join(folder, "")))

    def _quadrature(self, q: int, qmode: int) -> tuple[Array, Array]:
        # C's own quadrature functions have no Ceed, so they would abort on an error.
        line = basis.BasisTensorH1Lagrange(self, 1, 1, 2, q, qmode)
        return line.get_q_ref_1d().copy(), line.get_q_weight_1d().copy()

    def gauss_quadrature(self, q: int) -> tuple[Array, Array]:
        """The points and weights of the Gauss rule on [-1, 1]."""
        return self._quadrature(q, GAUSS)

    def lobatto_quadrature(self, q: int) -> tuple[Array, Array]:
        """The points and weights of the Gauss-Lobatto rule on [-1, 1]."""
        return self._quadrature(q, GAUSS_LOBATTO)

    def asvector(self, array: Any) -> vector.Vector:
        """A vector on the memory of a NumPy, CuPy, PyTorch or other DLPack array, in C order and with no copy.

        A device Ceed works on its own copy of a host array, and `sync_array` brings the results back.
        """
        made = vector.Vector(self, math.prod(np.shape(array)))
        made.set_array(array, MEM_DEVICE if _exchange.is_on_device(array) else MEM_HOST, USE_POINTER)
        return made

    def set_stream(self, stream: Any) -> None:
        """Queues later work on a CUDA or HIP stream: CuPy's, PyTorch's, or a handle as an integer. At first it is the default stream."""
        handle = getattr(stream, "ptr", getattr(stream, "cuda_stream", stream))
        if not isinstance(handle, int):
            raise TypeError(f"expected a stream or its handle, not {type(stream).__name__}")
        runtime, _, current = self._native() if self._has_device else ("", 0, None)
        # C refuses NULL, and takes 1 for the default stream. Other runtimes have no default, and would read 1 as a pointer.
        is_default = handle == 0 and runtime in ("cuda", "hip")
        with self._keeping(stream):
            if handle != current:
                self._call(lib.CeedSetStream, ffi.cast("void *", 1 if is_default else handle))
            self._kept = (stream,)

    def synchronize(self) -> None:
        """Waits for the work that is queued on the device."""
        if self._has_device:
            # A copy to the host follows all earlier work.
            marker = vector.Vector(self, 1)
            with marker.array_write(memtype=MEM_DEVICE):
                pass
            marker.sync_array(MEM_HOST)

    def _native(self) -> tuple[str, int, int]:
        """The runtime, the device and the queue."""
        runtime, handles = ffi.new("char **"), ffi.new("void *[2]")
        self._call(lib.SumfactGetNativeHandles, runtime, ffi.NULL, handles, handles + 1)
        return from_c(runtime[0]), _exchange.address_of(handles[0]), _exchange.address_of(handles[1])

    def _dlpack_device(self) -> tuple[int, int]:
        if not self._has_device:
            return _exchange.CPU
        runtime, number, _ = self._native()
        if runtime not in _exchange.DEVICE_TYPES:
            raise BufferError(f"DLPack cannot describe the memory of {self.get_resource()}: copy through the host with numpy.array")
        return _exchange.DEVICE_TYPES[runtime], number

    def _stream_number(self) -> int:
        """The stream as DLPack numbers it, which for CUDA's default stream is 1."""
        runtime, _, stream = self._native()
        return stream or int(runtime == "cuda")

    def Operator(
        self, qf: qfunctions._QFunction, dqf: qfunctions._QFunction | None = None, qdfT: qfunctions._QFunction | None = None
    ) -> operators.Operator:
        """An `Operator` on this Ceed."""
        return operators.Operator(self, qf, dqf, qdfT)

    Vector = _Factory(vector.Vector)
    ElemRestriction = _Factory(restriction.ElemRestriction)
    OrientedElemRestriction = _Factory(restriction.OrientedElemRestriction)
    CurlOrientedElemRestriction = _Factory(restriction.CurlOrientedElemRestriction)
    StridedElemRestriction = _Factory(restriction.StridedElemRestriction)
    BlockedElemRestriction = _Factory(restriction.BlockedElemRestriction)
    BlockedOrientedElemRestriction = _Factory(restriction.BlockedOrientedElemRestriction)
    BlockedCurlOrientedElemRestriction = _Factory(restriction.BlockedCurlOrientedElemRestriction)
    BlockedStridedElemRestriction = _Factory(restriction.BlockedStridedElemRestriction)
    AtPointsElemRestriction = _Factory(restriction.AtPointsElemRestriction)
    BasisTensorH1 = _Factory(basis.BasisTensorH1)
    BasisTensorH1Lagrange = _Factory(basis.BasisTensorH1Lagrange)
    BasisH1 = _Factory(basis.BasisH1)
    BasisHdiv = _Factory(basis.BasisHdiv)
    BasisHcurl = _Factory(basis.BasisHcurl)
    BasisSimplexLagrange = _Factory(basis.BasisSimplexLagrange)
    QFunction = _Factory(qfunctions.QFunction)
    QFunctionByName = _Factory(qfunctions.QFunctionByName)
    IdentityQFunction = _Factory(qfunctions.IdentityQFunction)
    QFunctionContext = _Factory(context.QFunctionContext)
    AtPointsOperator = _Factory(operators.AtPointsOperator)
    CompositeOperator = _Factory(operators.CompositeOperator)
