"""Opens libceed.so, with the declarations of the headers that were installed beside it."""

import os
import re
from pathlib import Path
from typing import Any

import cffi

_HEADERS = ("ceed/types.h", "ceed/ceed.h", "ceed/backend.h", "sumfact.h", "sumfact-solvers.h")


class Error(Exception):
    """An error of the C library. `code` is its CEED_ERROR_ value."""

    def __init__(self, message: str, code: int = -1) -> None:
        super().__init__(message)
        self.code = code


def _find_prefix() -> Path:
    package = Path(__file__).resolve().parent
    chosen = os.environ.get("SUMFACT_DIR")
    candidates = [Path(chosen).resolve()] if chosen else [package, package.parents[1]]
    for folder in candidates:
        if (folder / "lib/libceed.so").is_file() and (folder / "include/sumfact.h").is_file():
            return folder
    raise ImportError(
        f"there is no lib/libceed.so with include/sumfact.h in {' or '.join(map(str, candidates))}: "
        "set SUMFACT_DIR to the prefix of a Sumfact installation, or run `make lib` in the checkout"
    )


def _read_declarations(header: Path) -> str:
    """Reduces a header to the typedefs, exported names and integer macros that cffi can parse."""
    text = re.sub(r"//.*|\\\n", "", header.read_text(encoding="utf-8"))
    macros = re.findall(r"^#define \w+ +\d+ *$", text, re.MULTILINE)
    statements = re.findall(r"^(?:typedef|CEED_EXTERN)\b(?:[^;{]|\{[^}]*\})*;", text, re.MULTILINE)
    text = re.sub(r"SUMFACT_PRINTF\(.*?\)", "", "\n".join(macros + statements))
    # cffi reads a constant object from a library only if it is declared as a variable.
    text = re.sub(r"const (?=\w+ +CEED_)|const(?= +CEED_)", "", text)
    return text.replace("CEED_EXTERN", "extern").replace("va_list", "void")


def _open(folder: Path) -> tuple[Any, Any]:
    path = str(folder / "lib/libceed.so")
    probe: Any = cffi.FFI()
    probe.cdef("int CeedGetScalarType(int *);")
    kind = probe.new("int *")
    first_handle = probe.dlopen(path)
    first_handle.CeedGetScalarType(kind)

    interface = cffi.FFI()
    interface.cdef(f"typedef {('float', 'double')[kind[0]]} CeedScalar;\n#define CEED_SCALAR_TYPE {kind[0]}\n")
    interface.cdef("\n".join(_read_declarations(folder / "include" / name) for name in _HEADERS))
    return interface, interface.dlopen(path)


prefix = _find_prefix()
ffi, lib = _open(prefix)

_process: Any = cffi.FFI()
_process.cdef("void free(void *); int fclose(void *); void *open_memstream(void *, void *);")
libc = _process.dlopen(None)


def to_c(text: str | os.PathLike[str]) -> bytes:
    """Encodes a name or path."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL character")
    return encoded


def from_c(text: Any) -> str:
    """Decodes a C string."""
    return os.fsdecode(ffi.string(text))


def raise_error(ceed: Any, code: int) -> None:
    """Raises the message that is stored in a Ceed."""
    message = ffi.new("const char **")
    lib.CeedGetErrorMessage(ceed, message)
    text = from_c(message[0])
    lib.CeedResetErrorMessage(ceed, message)
    raise Error(text, code)
