"""What every wrapper shares: a C handle, calls that raise, and its view."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

from ._library import Error, ffi, from_c, lib, libc, raise_error

if TYPE_CHECKING:
    from .ceed import Ceed

Wrapper = TypeVar("Wrapper", bound="Object")


class Sentinel:
    """Stands for one of the C library's constant objects."""

    def __init__(self, name: str, ctype: str) -> None:
        self._name, self._ctype, self._handle = name, ctype, getattr(lib, f"CEED_{name}")

    def __repr__(self) -> str:
        return self._name


def handle_of(value: Any, ctype: str) -> Any:
    """The C handle of an argument, which must wrap this type."""
    if getattr(value, "_ctype", None) != ctype:
        hint = ": wrap an array with ceed.asvector(array)" if ctype == "CeedVector" else ""
        raise TypeError(f"expected a {ctype}, not {type(value).__name__}{hint}")
    return value._handle


class Gate:
    """Lets one thread at a time use the objects of a Ceed, since C calls run without the GIL."""

    def __init__(self, ceed: Any) -> None:
        self.ceed = ceed
        self.lock = threading.RLock()
        self.garbage: list[list[tuple[Any, ...]]] = []

    def call(self, function: Any, *arguments: Any) -> None:
        """Calls a C function, and raises its error."""
        with self.lock:
            code = function(*arguments)
            if code:
                raise_error(self.ceed, code)
        if self.garbage:
            self.collect()

    def collect(self) -> None:
        """Makes the last calls of dead objects. A finaliser may run on any thread, so it never waits: the holder of the lock follows up."""
        acquired: list[bool] = []
        try:
            # One C step takes the lock and notes it, so no interrupt can come between the two.
            acquired.extend(map(self.lock.acquire, [False]))
            while True in acquired and self.garbage:
                for function, *arguments in self.garbage.pop():
                    function(*arguments)
        finally:
            if True in acquired:
                self.lock.release()


class Object:
    """Owns one reference to a C object."""

    _ctype: ClassVar[str]
    _ceed: Ceed
    _gate: Gate
    _handle: Any = None
    # Python objects whose memory the C object may use.
    _kept: tuple[Any, ...] = ()
    _unrecorded: tuple[Any, ...] = ()

    def _create(self, ceed: Ceed, constructor: Any, *arguments: Any) -> None:
        slot = ffi.new(f"{self._ctype} *")
        handle = handle_of(ceed, "Ceed")
        ceed._gate.call(constructor, handle, *arguments, slot)
        self._own(ceed, slot[0])

    def _own(self, ceed: Ceed, handle: Any) -> None:
        self._ceed, self._gate = ceed, ceed._gate
        self._hold(handle)

    def _hold(self, handle: Any) -> None:
        # Looked up now, because the module may be gone when the finaliser runs.
        self._destroy = (getattr(lib, f"{self._ctype}Destroy"), ffi.new(f"{self._ctype} *", handle))
        self._handle = handle

    def _adopt(self, kind: type[Wrapper], handle: Any, *kept: Any) -> Wrapper:
        """Wraps a new reference to an object of the same Ceed."""
        wrapper = kind.__new__(kind)
        wrapper._own(self._ceed, handle)
        wrapper._kept = kept
        return wrapper

    def _call(self, function: Any, *arguments: Any) -> None:
        self._gate.call(function, self._handle, *arguments)

    def _get(self, function: Any, ctype: str, *arguments: Any) -> Any:
        """Calls a function whose last argument is its result."""
        slot = ffi.new(f"{ctype} *")
        self._gate.call(function, self._handle, *arguments, slot)
        return slot[0]

    @contextmanager
    def _keeping(self, value: Any) -> Iterator[None]:
        """For a block that hands C the memory of `value` and then records so. If it is cut short, `value` is kept for good."""
        self._unrecorded += (value,)
        try:
            yield
        except Error:
            # C refused, and holds nothing.
            self._unrecorded = self._unrecorded[:-1]
            raise
        self._unrecorded = self._unrecorded[:-1]

    def _last_calls(self) -> list[tuple[Any, ...]]:
        return [self._destroy]

    def __del__(self) -> None:
        if self._handle is not None:
            self._gate.garbage.append(self._last_calls())
            self._gate.collect()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} holds a C object, and cannot be pickled or copied by the copy module")

    def _view(self, stream: Any) -> None:
        self._call(getattr(lib, f"{self._ctype}View"), stream)

    def __str__(self) -> str:
        text, size = ffi.new("char **"), ffi.new("size_t *")
        stream = libc.open_memstream(text, size)
        if not stream:
            raise MemoryError
        try:
            self._view(ffi.cast("FILE *", stream))
        finally:
            libc.fclose(stream)
            view = from_c(text[0])
            libc.free(text[0])
        return view

    def __repr__(self) -> str:
        return f"<{self._ctype} instance at {id(self):#x}>"
