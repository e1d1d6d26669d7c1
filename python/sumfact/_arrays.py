"""Turns what users pass into pointers that C reads correctly, and C's pointers into NumPy arrays."""

from __future__ import annotations

import itertools
import math
import operator
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _exchange
from ._library import ffi, lib
from .constants import COPY_VALUES, MEM_DEVICE, OWN_POINTER, USE_POINTER, scalar_types

if TYPE_CHECKING:
    from .ceed import Ceed

Array = NDArray[Any]
Shape = tuple[int, ...]
SCALAR = np.dtype(scalar_types[lib.CEED_SCALAR_TYPE])
# Beyond this many axes, their orders are too many to try.
_MAX_PERMUTED_AXES = 6


class Argument(NamedTuple):
    """Memory for C. It is valid while `owner` lives."""

    pointer: Any
    size: int
    owner: Any


def copy_mode(cmode: int) -> int:
    """The mode that C gets. It cannot free Python's memory, so an array that is given away is lent and kept alive."""
    return USE_POINTER if cmode == OWN_POINTER else cmode


def convert(values: Any, dtype: DTypeLike, name: str) -> Array:
    """`values` as a C-ordered array of this type, provided that no value changes."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries: fill them first")
    source = np.asarray(values)
    if source.dtype == dtype:
        return np.require(source, requirements=["C", "A"])
    if source.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {source.dtype}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = source.astype(dtype, order="C")
        same = (result == source) & (result.astype(source.dtype) == source) | (result != result) & (source != source)
    if not same.all():
        at = int(np.argmin(same))
        raise ValueError(f"{name} cannot be converted to {result.dtype}: entry {at}, {source.flat[at]}, would become {result.flat[at]}")
    return result


def _require_layout(name: str, dtype: np.dtype[Any], found: str, is_contiguous: bool) -> None:
    if found != str(dtype):
        raise TypeError(f"{name} is used in place, so it must be {dtype}, not {found}: convert it with astype, or copy a host array")
    if not is_contiguous:
        raise ValueError(f"{name} is used in place, so it must be C-contiguous and aligned: pass ascontiguousarray(array)")


def _borrow_host(values: Any, dtype: np.dtype[Any], name: str) -> Array:
    if isinstance(values, np.ndarray):
        array = values
    elif hasattr(values, "__dlpack__"):
        array = np.from_dlpack(values)
    else:
        try:
            array = np.asarray(memoryview(values))
        except TypeError:
            raise TypeError(f"{name} is used in place, so it must be a {dtype} array, not {type(values).__name__}") from None
    _require_layout(name, dtype, str(array.dtype), array.flags.c_contiguous and array.flags.aligned)
    return array


def _has_same_order(shape: Shape, wanted: Shape) -> bool:
    """Whether one shape comes from the other by joining neighbouring axes."""
    cuts, wanted_cuts = ({1, *itertools.accumulate(extents, operator.mul)} for extents in (shape, wanted))
    return cuts <= wanted_cuts or wanted_cuts <= cuts


def refuse_transposed(name: str, shape: Shape, wanted: Shape) -> None:
    """Raises if an array has the wanted axes in another order, which C would read as other values."""
    if math.prod(shape) != math.prod(wanted) or 0 in shape or _has_same_order(shape, wanted):
        return
    orders = itertools.permutations(shape) if len(shape) <= _MAX_PERMUTED_AXES else [shape[::-1]]
    if any(_has_same_order(order, wanted) for order in orders):
        raise ValueError(f"{name} has the shape {shape}, but must be {wanted}, or flat in that order: transpose it")


def argument(
    ceed: Ceed, values: Any, dtype: DTypeLike, wanted: Shape, name: str, memtype: int = 0, cmode: int = COPY_VALUES, writes: bool = False
) -> Argument:
    """At least the items of the `wanted` shape, for C to copy or, by `cmode`, to borrow. `writes` says that C may write to a borrow."""
    dtype = np.dtype(dtype)
    is_borrowed = cmode != COPY_VALUES
    if memtype == MEM_DEVICE:
        block = _exchange.receive(ceed, values, name)
        _require_layout(name, dtype, block.dtype, block.is_contiguous)
        address, shape, is_writeable, owner = block.address, block.shape, block.is_writeable, block.owner
    elif _exchange.is_on_device(values):
        raise TypeError(f"{name} is on a device, but a host array is needed: pass memtype=MEM_DEVICE where there is one")
    else:
        owner = _borrow_host(values, dtype, name) if is_borrowed else convert(values, dtype, name)
        address, shape, is_writeable = owner.ctypes.data, owner.shape, owner.flags.writeable
    wanted = tuple(map(int, wanted))
    refuse_transposed(name, shape, wanted)
    size, count = math.prod(shape), math.prod(wanted)
    if size < count:
        raise ValueError(f"{name} has {size} entries, but {count} are needed")
    if is_borrowed and writes and not is_writeable:
        raise ValueError(f"{name} is used in place, so it must be writeable: pass a copy")
    return Argument(ffi.cast("void *", address), size, owner)


def copied(pointer: Any, count: int, dtype: DTypeLike = SCALAR) -> Array:
    """A copy of C's memory."""
    return _exchange.wrap(_exchange.address_of(pointer), (count,), dtype, None).copy()
