"""Writes docs/python-reference.md from the docstrings of the Python package: PYTHONPATH=python python tools/python_reference.py"""

import ast
import importlib
import inspect
import itertools
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs/python-reference.md"
MODULES = ("sumfact", "sumfact.solvers", "sumfact.fem")
INTRODUCTION = """# Python reference

This page lists every public name of the package. [Python](python.md), [Solvers](solvers.md) and [Weak forms](fem.md) explain how they
fit together. The text comes from the docstrings, which `help` shows with the types. After changing one, write the page again with
`PYTHONPATH=python python tools/python_reference.py`.

`sumfact.lib` has the C library's own names, and `sumfact.ffi` is the cffi interface that goes with it.
"""
WIDTH = 140
# The source files whose names come first. The others follow in alphabetical order.
FIRST_FILES = ("ceed", "vector", "restriction", "basis", "qfunctions", "context", "operators", "reading", "mesh", "boxes", "spaces")
# Users get these from other calls, so their constructors are not shown.
NEVER_CALLED = {"DeviceArray", "FunctionSpace", "PointFunction", "Solution", "TracedQFunction"}


def is_ours(value: Any) -> bool:
    """Whether a class or function is defined in the package."""
    return (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__.split(".")[0] == "sumfact"


def documentation(value: Any, name: str) -> list[str]:
    """The paragraphs of a docstring, each on one line."""
    if not value.__doc__:
        raise ValueError(f"{name} is public, and has no docstring")
    return [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(value.__doc__).split("\n\n")]


def heading(value: Any) -> str:
    """A section's title. A class and a function may differ only in case, which their anchors would lose."""
    return f"class {value.__name__}" if inspect.isclass(value) else str(value.__name__)


def link(value: Any) -> str:
    """A link to a section."""
    return f"[{value.__name__}](#{heading(value).lower().replace(' ', '-')})"


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    """A paragraph as the manual's other pages have them."""
    return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False)


def parameters(function: Any, is_method: bool) -> str:
    """The parameters without their types. They come from the source, where a default is MEM_HOST and not 0."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    text = re.sub(r"(?<==)_\w+", lambda private: repr(inspect.unwrap(function).__globals__[private[0]]), ast.unparse(definition.args))
    text = text.replace("'", '"')
    return re.sub(r"^self(, /)?(, )?", "", text) if is_method else text


def function_of(member: Any) -> Any:
    """The function behind a method or a property, or None."""
    function = getattr(member, "fget", getattr(member, "func", member))
    return function if inspect.isfunction(function) else None


def public_members(kind: type) -> Iterator[tuple[type, str, Any]]:
    """The methods and properties that the package gives a class, each with the class that defines it."""
    for base in filter(is_ours, kind.__mro__):
        for name, member in vars(base).items():
            is_public = not name.startswith("_") or (name == "__call__" and member.__doc__)
            if is_public and function_of(member) and inspect.getattr_static(kind, name) is member:
                yield base, name, member


def member_lines(owner: type, name: str, member: Any) -> Iterator[str]:
    """An item of the list of a class's members."""
    function = function_of(member)
    if function.__name__ != name:
        yield f"- `{name}` is another name for `{function.__name__}`."
        return
    call = f"{name}({parameters(function, is_method=True)})" if inspect.isfunction(member) else name
    yield wrapped(f"`{call}`: " + " ".join(documentation(function, f"{owner.__name__}.{name}")), "- ", "  ")


def constructor_parameters(kind: type) -> str:
    """What a class is called with. A dataclass has its fields."""
    if hasattr(kind, "__dataclass_fields__"):
        return ", ".join(kind.__dataclass_fields__)
    constructor = inspect.getattr_static(kind, "__init__")
    return parameters(constructor, is_method=True) if is_ours(constructor) else ""


def class_lines(kind: type, is_exported: bool, listed_under: dict[type, type]) -> Iterator[str]:
    """A class's section. `listed_under` records the section that has each base's members, so that they are listed once."""
    name = kind.__name__
    yield f"### {heading(kind)}\n"
    if is_exported and name not in NEVER_CALLED and (called_with := constructor_parameters(kind)):
        yield wrapped(f"`{name}({called_with})`") + "\n"
    paragraphs = documentation(kind, name)
    constructor = vars(kind).get("__init__")
    if is_exported and constructor and constructor.__doc__:
        paragraphs += documentation(constructor, name)

    members = list(public_members(kind))
    elsewhere = dict.fromkeys(listed_under[base] for base, _, _ in members if base in listed_under)
    if elsewhere:
        paragraphs.append("It has the shared methods of " + " and ".join(map(link, elsewhere)) + ".")
    yield from (wrapped(paragraph) + "\n" for paragraph in paragraphs)
    own = [member for member in members if member[0] not in listed_under]
    for member in own:
        yield from member_lines(*member)
    if own:
        yield ""
    listed_under.update({base: kind for base, _, _ in own})


def function_lines(function: Any) -> Iterator[str]:
    """A function's section."""
    name = function.__name__
    yield f"### {name}\n"
    yield wrapped(f"`{name}({parameters(function, is_method=False)})`") + "\n"
    yield from (wrapped(paragraph) + "\n" for paragraph in documentation(function, name))


def constant_lines(module: ModuleType) -> Iterator[str]:
    """The constants in the order of their definitions. Each enum ends with the dictionary of its values' names."""
    names = [name for name, value in vars(module).items() if name.isupper() or (name[0] != "_" and isinstance(value, dict))]
    if not names:
        return
    yield "### Constants\n"
    group: list[str] = []
    for name in names:
        if name.isupper():
            group.append(f"`{name}`")
        else:
            yield wrapped(f"{', '.join(group)}. The dictionary `{name}` has their names.", "- ", "  ")
            group = []
    yield wrapped(", ".join(group) + ".", "- ", "  ") + "\n"


def place(value: Any) -> tuple[int, str, int]:
    """Where a class or function stands on the page."""
    file = value.__module__.rpartition(".")[2]
    return (*FIRST_FILES, file).index(file), value.__module__, inspect.getsourcelines(value)[1]


def exported(module: ModuleType) -> list[Any]:
    """A module's public classes and functions. Those that only come along with the constants are left out."""
    incidental = vars(importlib.import_module("sumfact.constants"))
    names = getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_") and name not in incidental])
    return sorted(filter(is_ours, (getattr(module, name) for name in names)), key=place)


def returned_classes(value: Any) -> Iterator[type]:
    """The classes that a function or a class's members return. Users meet them, though they may never make one."""
    functions = [function_of(member) for _, _, member in public_members(value)] if inspect.isclass(value) else [value]
    for function in functions:
        for word in re.findall(r"\b[A-Z]\w+", str(function.__annotations__.get("return"))):
            if is_ours(kind := function.__globals__.get(word)):
                yield kind


def page() -> str:
    """The whole reference."""
    modules = {module: exported(module) for module in map(importlib.import_module, MODULES)}
    seen = set(itertools.chain(*modules.values()))
    listed_under: dict[type, type] = {}
    lines = [INTRODUCTION]
    for module, values in modules.items():
        lines += [f"## {module.__name__}\n", wrapped(documentation(module, module.__name__)[0]) + "\n"]
        lines.append(wrapped(", ".join(map(link, values))) + "\n")
        for value in values:
            lines += class_lines(value, True, listed_under) if inspect.isclass(value) else function_lines(value)
            for kind in returned_classes(value):
                if kind not in seen:
                    seen.add(kind)
                    lines += class_lines(kind, False, listed_under)
        if module.__name__ == "sumfact":
            lines += constant_lines(module)
    return "\n".join(lines).rstrip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
