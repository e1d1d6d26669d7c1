"""Access to the memory of a vector or context, which an interrupt never leaves open.

Python raises KeyboardInterrupt after any call and on entering any Python function, but not inside C. So the state of an access is
written in the same C step as the call that changes it, and a `with` block is ended from C.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Generator
from itertools import starmap
from typing import TYPE_CHECKING, Any

from ._library import ffi

if TYPE_CHECKING:
    from ._object import Gate


def _noting(codes: list[int], function: Any) -> Callable[..., int]:
    """A C function whose every return code reaches `codes`, even if an interrupt follows."""

    def call(*arguments: Any) -> int:
        codes.extend(starmap(function, [arguments]))
        return codes[-1]

    return call


def _new_slot(restore: Any) -> Any:
    """A place for the pointer of a vector, or for that of a context, whose functions declare it as `void *`."""
    kind = ffi.typeof(restore).args[1]
    return ffi.new("void **" if kind.item.kind == "void" else kind)


class Access:
    """One call of a C function that grants access, and one of the function that restores it."""

    def __init__(self, gate: Gate, handle: Any, get: Any, restore: Any, memtype: int) -> None:
        self.get, self.restore, self.memtype = get, restore, memtype
        self._gate, self._handle = gate, handle
        self._slot = _new_slot(restore)
        self._get_codes: list[int] = []
        self._restore_codes: list[int] = []

    @property
    def is_open(self) -> bool:
        """Whether it has been granted and not restored."""
        return 0 in self._get_codes and 0 not in self._restore_codes

    def open(self) -> Any:
        """The pointer. The caller closes the access if anything is raised."""
        self._gate.call(_noting(self._get_codes, self.get), self._handle, self.memtype, self._slot)
        return self._slot[0]

    def close(self) -> None:
        """Restores the access, if it is open."""
        if self.is_open:
            self._gate.call(_noting(self._restore_codes, self.restore), self._handle, self._slot)

    def last_call(self) -> tuple[Any, ...]:
        """The call that restores it, for a finaliser."""
        return (self.restore, self._handle, self._slot)


class Accesses:
    """The open accesses of one C object."""

    def __init__(self, gate: Gate, handle: Any) -> None:
        self._gate, self._handle = gate, handle
        self._all: list[Access] = []

    def new(self, get: Any, restore: Any, memtype: int) -> Access:
        """An access that is not yet open."""
        return Access(self._gate, self._handle, get, restore, memtype)

    def open(self, access: Access, view: Callable[[Any], Any]) -> Any:
        """Opens an access, and gives what `view` makes of its pointer."""
        try:
            with self._gate.lock:
                self._all = [*self.held(), access]
                return view(access.open())
        except BaseException:
            access.close()
            raise

    def held(self) -> list[Access]:
        """Those that are open, oldest first."""
        return [access for access in self._all if access.is_open]

    def close_latest(self, restore: Any) -> None:
        """Closes the latest access of this kind. If there is none, C says so."""
        with self._gate.lock:
            matching = [access for access in self.held() if access.restore is restore]
            if matching:
                matching[-1].close()
            else:
                self._gate.call(restore, self._handle, _new_slot(restore))


def _hold(begin: Callable[[], Any], end: Callable[[], None]) -> Generator[Any, None, None]:
    try:
        try:
            yield begin()
        finally:
            end()
    except GeneratorExit:
        return
    except BaseException:
        # The interrupt may have come inside `end`.
        end()
        raise


class Scope(io.IOBase):
    """A `with` block that starts by `begin` and surely ends by `end`, which may be called twice, or after `begin` has failed.

    An interrupt during `array *= 2` is raised at the next function's first line, which would skip all of an `__exit__` in Python.
    IOBase's is in C and calls `close`, here the generator's, which resumes inside its `try`.
    """

    def __init__(self, begin: Callable[[], Any], end: Callable[[], None]) -> None:
        self._steps = _hold(begin, end)
        self.close = self._steps.close  # type: ignore[method-assign]

    def __enter__(self) -> Any:
        try:
            return next(self._steps)
        except BaseException:
            self._steps.close()
            raise


def reshaped(array: Any, shape: tuple[Any, ...]) -> Any:
    """The array in this shape, if one is given."""
    return array.reshape(*shape) if shape else array
