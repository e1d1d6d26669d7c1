"""Restrictions, which gather each element's values from a vector and add them back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array, Shape, argument, copied, copy_mode
from ._library import ffi, lib
from ._object import Object, handle_of
from .constants import COPY_VALUES, MEM_HOST, NOTRANSPOSE, REQUEST_IMMEDIATE, TRANSPOSE
from .vector import Vector

if TYPE_CHECKING:
    from .ceed import Ceed


class _Restriction(Object):
    _ctype = "CeedElemRestriction"

    def _offsets_shape(self, nelem: int, elemsize: int, /) -> Shape:
        return (nelem, elemsize)

    def _create_indexed(self, ceed: Ceed, constructor: Any, sizes: tuple[int, ...], memtype: int, cmode: int, **arrays: Any) -> None:
        shape = self._offsets_shape(int(sizes[0]), int(sizes[1]))
        kinds = {"offsets": (np.int32, shape), "orients": (np.bool_, shape), "curl_orients": (np.int8, (*shape, 3))}
        given = [argument(ceed, values, *kinds[name], name, memtype, cmode) for name, values in arrays.items()]
        self._create(ceed, constructor, *sizes, memtype, copy_mode(cmode), *(array.pointer for array in given))
        if cmode != COPY_VALUES:
            self._kept = tuple(given)
        elif memtype != MEM_HOST:
            ceed.synchronize()

    def _create_strided(self, ceed: Ceed, constructor: Any, sizes: tuple[int, ...], strides: Any) -> None:
        given = argument(ceed, (0, 0, 0) if strides is None else strides, np.int32, (3,), "strides")
        self._create(ceed, constructor, *sizes, given.pointer)

    def apply(self, u: Vector, v: Vector, tmode: int = NOTRANSPOSE, request: Any = REQUEST_IMMEDIATE) -> None:
        """Gathers the L-vector `u` into the E-vector `v`; with TRANSPOSE, adds the E-vector `u` to the L-vector `v`."""
        self._call(lib.CeedElemRestrictionApply, tmode, handle_of(u, "CeedVector"), handle_of(v, "CeedVector"), request)

    def apply_block(self, block: int, u: Vector, v: Vector, tmode: int = NOTRANSPOSE, request: Any = REQUEST_IMMEDIATE) -> None:
        """`apply` for one block, which is one element unless the restriction is blocked."""
        self._call(lib.CeedElemRestrictionApplyBlock, block, tmode, handle_of(u, "CeedVector"), handle_of(v, "CeedVector"), request)

    @property
    def transpose(self) -> TransposeElemRestriction:
        """The transpose, also named `T`."""
        return TransposeElemRestriction(self)

    T = transpose

    def create_vector(self, createLvec: bool = True, createEvec: bool = True) -> list[Any]:
        """[L-vector, E-vector], without values, and with None for one that is not asked for."""
        slots = [ffi.new("CeedVector *") if is_wanted else ffi.NULL for is_wanted in (createLvec, createEvec)]
        self._call(lib.CeedElemRestrictionCreateVector, *slots)
        return [self._adopt(Vector, slot[0]) if slot else None for slot in slots]

    def get_multiplicity(self) -> Vector:
        """How many times each entry of an L-vector is gathered."""
        multiplicity: Vector = self.create_vector(createEvec=False)[0]
        self._call(lib.CeedElemRestrictionGetMultiplicity, multiplicity._handle)
        return multiplicity

    def _layout(self, getter: Any) -> Array:
        strides = ffi.new("CeedInt[3]")
        self._call(getter, strides)
        return copied(strides, 3, np.int32)

    def get_l_layout(self) -> Array:
        """The strides of (node, component, element) in the L-vector of a strided restriction."""
        return self._layout(lib.CeedElemRestrictionGetLLayout)

    def get_e_layout(self) -> Array:
        """The strides of (node, component, element) in an E-vector."""
        return self._layout(lib.CeedElemRestrictionGetELayout)

    # Its name in libCEED 0.12.
    get_layout = get_e_layout


class TransposeElemRestriction:
    """The transpose of a restriction."""

    def __init__(self, restriction: _Restriction) -> None:
        self._restriction = restriction

    def apply(self, u: Vector, v: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Adds the E-vector `u` to the L-vector `v`."""
        self._restriction.apply(u, v, TRANSPOSE, request)

    def apply_block(self, block: int, u: Vector, v: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Adds `u`, the E-vector of one block, to the L-vector `v`."""
        self._restriction.apply_block(block, u, v, TRANSPOSE, request)


class ElemRestriction(_Restriction):
    """Component c of node n in element e is entry `offsets[e * elemsize + n] + c * compstride` of a vector of `lsize` entries."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, ncomp, compstride, lsize)
        self._create_indexed(ceed, lib.CeedElemRestrictionCreate, sizes, memtype, cmode, offsets=offsets)


class OrientedElemRestriction(_Restriction):
    """An ElemRestriction that negates the nodes whose `orients` entry is true."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        orients: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, ncomp, compstride, lsize)
        self._create_indexed(ceed, lib.CeedElemRestrictionCreateOriented, sizes, memtype, cmode, offsets=offsets, orients=orients)


class CurlOrientedElemRestriction(_Restriction):
    """An ElemRestriction followed by a tridiagonal matrix in each element, of which `curl_orients` holds three entries a node."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        curl_orients: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, ncomp, compstride, lsize)
        self._create_indexed(
            ceed, lib.CeedElemRestrictionCreateCurlOriented, sizes, memtype, cmode, offsets=offsets, curl_orients=curl_orients
        )


class StridedElemRestriction(_Restriction):
    """Entry (node, component, element) is at its dot product with `strides`. With None, the library chooses the layout."""

    def __init__(self, ceed: Ceed, nelem: int, elemsize: int, ncomp: int, lsize: int, strides: Any = None) -> None:
        self._create_strided(ceed, lib.CeedElemRestrictionCreateStrided, (nelem, elemsize, ncomp, lsize), strides)


class BlockedElemRestriction(_Restriction):
    """An ElemRestriction whose E-vectors interleave `blksize` elements."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        blksize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, blksize, ncomp, compstride, lsize)
        self._create_indexed(ceed, lib.CeedElemRestrictionCreateBlocked, sizes, memtype, cmode, offsets=offsets)


class BlockedOrientedElemRestriction(_Restriction):
    """An OrientedElemRestriction whose E-vectors interleave `blksize` elements."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        blksize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        orients: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, blksize, ncomp, compstride, lsize)
        self._create_indexed(ceed, lib.CeedElemRestrictionCreateBlockedOriented, sizes, memtype, cmode, offsets=offsets, orients=orients)


class BlockedCurlOrientedElemRestriction(_Restriction):
    """A CurlOrientedElemRestriction whose E-vectors interleave `blksize` elements."""

    def __init__(
        self,
        ceed: Ceed,
        nelem: int,
        elemsize: int,
        blksize: int,
        ncomp: int,
        compstride: int,
        lsize: int,
        offsets: Any,
        curl_orients: Any,
        memtype: int = MEM_HOST,
        cmode: int = COPY_VALUES,
    ) -> None:
        sizes = (nelem, elemsize, blksize, ncomp, compstride, lsize)
        self._create_indexed(
            ceed, lib.CeedElemRestrictionCreateBlockedCurlOriented, sizes, memtype, cmode, offsets=offsets, curl_orients=curl_orients
        )


class BlockedStridedElemRestriction(_Restriction):
    """A StridedElemRestriction whose E-vectors interleave `blksize` elements."""

    def __init__(self, ceed: Ceed, nelem: int, elemsize: int, blksize: int, ncomp: int, lsize: int, strides: Any = None) -> None:
        self._create_strided(ceed, lib.CeedElemRestrictionCreateBlockedStrided, (nelem, elemsize, blksize, ncomp, lsize), strides)


class AtPointsElemRestriction(_Restriction):
    """Gathers `ncomp` interlaced values at each of an element's points.

    `offsets` starts with `nelem + 1` positions in itself, between which it lists the numbers of each element's points.
    """

    def __init__(
        self, ceed: Ceed, nelem: int, npoints: int, ncomp: int, lsize: int, offsets: Any, memtype: int = MEM_HOST, cmode: int = COPY_VALUES
    ) -> None:
        sizes = (nelem, npoints, ncomp, lsize)
        self._create_indexed(ceed, lib.CeedElemRestrictionCreateAtPoints, sizes, memtype, cmode, offsets=offsets)

    def _offsets_shape(self, nelem: int, npoints: int, /) -> Shape:
        return (nelem + 1 + npoints,)
