"""Gmsh's files. meshio reads their nodes and elements, and this module their groups.

meshio keeps one tag of an entity and one dimension of a name, and it refuses a file in which only some elements have a group.
"""

from __future__ import annotations

import codecs
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import meshio
import numpy as np

from .._arrays import Array

# For each block of meshio's cells, the rows that belong to a group. The key is the group's dimension, name and tag.
GroupRows = dict[tuple[int, str | None, int | None], dict[int, Array]]


class _Numbers:
    """Takes the numbers of a section in turn, from text or from binary data."""

    def __init__(self, data: bytes, is_text: bool) -> None:
        self._data = np.array(data.split(), float).tobytes() if is_text else data
        self._is_text = is_text
        self._position = 0

    def take(self, dtype: str, count: int = 1) -> list[Any]:
        stored = np.frombuffer(self._data, "f8" if self._is_text else dtype, count, self._position)
        self._position += stored.nbytes
        numbers: list[Any] = stored.astype(dtype).tolist()
        return numbers


def _section(content: bytes, name: str) -> bytes | None:
    start = re.search(rb"(?:^|\n)[ \t]*\$%b[ \t\r]*\n" % name.encode(), content)
    if start is None:
        return None
    end = content.find(b"$End" + name.encode(), start.end())
    if end < 0:
        raise ValueError(f"it is cut short: it ends inside its section ${name}")
    return content[start.end() : end]


def _names(content: bytes) -> dict[tuple[int, int], str]:
    """The name of each dimension and physical tag."""
    section = (_section(content, "PhysicalNames") or b"").decode(errors="replace")
    return {(int(dim), int(tag)): name for dim, tag, name in re.findall(r'^\s*(\d+)\s+(-?\d+)\s+"(.+)"', section, re.MULTILINE)}


def _entity_tags(numbers: _Numbers, size_type: str) -> dict[tuple[int, int], list[int]]:
    """The physical tags of each dimension and entity of format 4.1."""
    tags = {}
    for dim, count in enumerate(numbers.take(size_type, 4)):
        for _ in range(count):
            (entity,) = numbers.take("i4")
            # A point has its coordinates here, and the others a bounding box.
            numbers.take("f8", 6 if dim else 3)
            tags[dim, entity] = numbers.take("i4", *numbers.take(size_type))
            if dim:
                numbers.take("i4", *numbers.take(size_type))
    return tags


def _check_node_count(nodes: bytes, is_text: bool, size_type: str) -> None:
    """meshio trusts the total at the head of format 4.1's nodes, and leaves the rows that it does not find undefined."""
    numbers = _Numbers(nodes, is_text)
    num_blocks, total, _, _ = numbers.take(size_type, 4)
    found = 0
    for _ in range(num_blocks):
        _, _, is_parametric = numbers.take("i4", 3)
        if is_parametric:
            raise ValueError("it has parametric nodes: save it with Mesh.SaveParametric = 0")
        (count,) = numbers.take(size_type)
        numbers.take("f8" if is_text else size_type, count)
        numbers.take("f8", 3 * count)
        found += count
    if found != total:
        raise ValueError(f"its section $Nodes announces {total} nodes, but has {found}")


def _check_node_tags(nodes: bytes) -> None:
    """meshio refuses other tags in binary format 2, and gives no reason."""
    count, _, records = nodes.partition(b"\n")
    tags = np.frombuffer(records, np.dtype([("tag", "i4"), ("place", "f8", 3)]), int(count))["tag"]
    if not np.array_equal(tags, np.arange(1, len(tags) + 1)):
        raise ValueError("its nodes are not numbered from 1 in order, as binary format 2.2 needs here: save it as text or in format 4.1")


def _read_sections(sections: dict[str, bytes]) -> meshio.Mesh:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sections.msh")
        with path.open("wb") as file:
            for name, section in sections.items():
                file.writelines([f"${name}\n".encode(), section, f"$End{name}\n".encode()])
        return meshio.gmsh.read(path)


def _required_sections(content: bytes) -> dict[str, bytes]:
    sections = {}
    for name in ("MeshFormat", "Nodes", "Elements"):
        section = _section(content, name)
        if section is None:
            cause = "it is not a Gmsh mesh of format 2.2 or 4.1" if name == "MeshFormat" else "it is cut short, or holds no mesh"
            if b"$ParametricNodes" in content:
                cause = "it has parametric nodes, so save it with Mesh.SaveParametric = 0"
            raise ValueError(f"it has no section ${name}: {cause}")
        sections[name] = section
    return sections


def read_gmsh(path: Path) -> tuple[meshio.Mesh, GroupRows]:
    """The cells and the physical groups of a file."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if not content:
        raise ValueError("it is empty")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    sections = _required_sections(content)
    first_line = sections["MeshFormat"].partition(b"\n")[0]
    version, file_type, size = first_line.decode().split()
    is_text = file_type == "0"
    if version != "4.1" and not version.startswith("2"):
        raise ValueError(f"it has Gmsh's format {version}: save it in format 4.1 or 2.2")
    if not is_text and first_line.endswith(b"\r"):
        raise ValueError("it is binary, and its line ends were converted as if it were text, which spoils it")
    if b"$PartitionedEntities" in content:
        raise ValueError("it is partitioned: save it whole")

    entity_tags = {}
    if version == "4.1":
        _check_node_count(sections["Nodes"], is_text, f"u{size}")
        if entities := _section(content, "Entities"):
            entity_tags = _entity_tags(_Numbers(entities, is_text), f"u{size}")
    elif not is_text:
        _check_node_tags(sections["Nodes"])
    mesh = _read_sections(sections)

    names = _names(content)
    groups: GroupRows = defaultdict(dict)
    for number, labels in enumerate(mesh.cell_data.get("gmsh:geometrical" if version == "4.1" else "gmsh:physical", [])):
        dim = mesh.cells[number].dim
        for label in np.unique(labels).tolist():
            # The sign of a tag gives the entity's direction, and 0 stands for no group.
            for tag in map(abs, entity_tags.get((dim, label), []) if version == "4.1" else [label]):
                if tag:
                    groups[dim, names.get((dim, tag)), tag][number] = np.flatnonzero(abs(labels) == abs(label))
    return mesh, groups
