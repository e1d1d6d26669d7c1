"""Meshes from files."""

from __future__ import annotations

import contextlib
import io
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array
from ..ceed import Ceed
from .cells import cell_named
from .mesh import Mesh
from .progress import Progress

if TYPE_CHECKING:
    from .gmsh import GroupRows

# meshio's names, which are followed by a count of nodes on curved cells.
_CELL_NAMES = {"triangle": "triangle", "quad": "quadrilateral", "tetra": "tetrahedron", "hexahedron": "hexahedron"}


def _read_other(path: Path) -> tuple[Any, GroupRows]:
    """A file that is not Gmsh's. Its groups are meshio's sets of cells, and the physical tags that a conversion has kept."""
    import meshio

    source = meshio.read(path)
    groups: GroupRows = {}
    names = {(int(label[1]), int(label[0])): name for name, label in source.field_data.items() if np.shape(label) == (2,)}
    for number, block in enumerate(source.cells):
        for name, rows in source.cell_sets.items():
            if number < len(rows) and np.size(rows[number]) and not name.startswith("gmsh:"):
                groups.setdefault((block.dim, name, None), {})[number] = rows[number].astype(int)
        if "gmsh:physical" in source.cell_data:
            tags = source.cell_data["gmsh:physical"][number]
            for tag in np.unique(tags[tags > 0]).astype(int).tolist():
                groups.setdefault((block.dim, names.get((block.dim, tag)), tag), {})[number] = np.flatnonzero(tags == tag)
    return source, groups


def _read(path: Path) -> tuple[Any, GroupRows]:
    import meshio

    from .gmsh import read_gmsh

    # meshio prints its complaints, and for some it ends the process.
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed), warnings.catch_warnings(action="ignore"):
            return read_gmsh(path) if path.suffix.lower() == ".msh" else _read_other(path)
    except (meshio.ReadError, SystemExit, LookupError, SyntaxError, EOFError, AssertionError, OverflowError) as error:
        raise ValueError(f"it is cut short or damaged ({type(error).__name__}: {printed.getvalue().strip() or error})") from error


def _without_repeats(nodes: Array) -> tuple[Array, Array]:
    """The distinct rows, and each row's place among them. Gmsh's format 2 lists a cell once for each of its groups."""
    rows = np.ascontiguousarray(np.sort(nodes, axis=1)).view(np.dtype((np.void, nodes.itemsize * nodes.shape[1]))).ravel()
    _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    return nodes[kept], np.searchsorted(kept, firsts)[places]


def _gather_cells(blocks: dict[int, Any]) -> tuple[dict[str, Array], dict[int, Array]]:
    """The cells of each kind, and for each of meshio's blocks the numbers that its rows have among all these."""
    cells: dict[str, Array] = {}
    numbers: dict[int, Array] = {}
    for kind in dict.fromkeys(block.type for block in blocks.values()):
        name = _CELL_NAMES.get(kind.rstrip("0123456789"))
        if name is None:
            raise ValueError(
                f"it has cells of the kind {kind!r}, but only triangles, quadrilaterals, tetrahedra and hexahedra are supported"
            )
        if name in cells:
            raise ValueError(f"it has cells of the kind {name!r} with different counts of nodes")
        members = {number: block.data for number, block in blocks.items() if block.type == kind}
        start = sum(map(len, cells.values()))
        cells[name], places = _without_repeats(np.concatenate(list(members.values())))
        ends = np.cumsum([len(rows) for rows in members.values()])
        numbers.update(zip(members, np.split(start + places, ends[:-1]), strict=True))
    return cells, numbers


def _build(source: Any, groups: GroupRows, resource: str | Ceed) -> Mesh:
    dim = max((block.dim for block in source.cells if len(block)), default=0)
    if dim < 2:
        raise ValueError(
            "it has no cells of 2 or 3 dimensions. Gmsh saves only the physical groups if there are any, so put the cells in one"
        )
    if any(len(block) and block.data.min() < 0 for block in source.cells):
        raise ValueError("an element has a node that the file does not list")
    cells, cell_numbers = _gather_cells({number: block for number, block in enumerate(source.cells) if block.dim == dim and len(block)})
    mesh = Mesh(source.points, cells, resource=resource)
    for (group_dim, name, tag), rows in groups.items():
        if group_dim == dim:
            members = [cell_numbers[number][chosen] for number, chosen in rows.items()]
        else:
            num_corners = cell_named(next(iter(cells))).entities[group_dim].shape[1]
            members = [source.cells[number].data[chosen, :num_corners] for number, chosen in rows.items()]
        mesh._add_group(group_dim, name, tag, np.concatenate(members))
    return mesh


def read_mesh(path: str | os.PathLike[str], resource: str | Ceed = "/cpu/self") -> Mesh:
    """The mesh in a Gmsh file, with its physical groups, or in any other file that meshio reads."""
    path = Path(path)
    # This raises the system's own error for a file that is absent or unreadable.
    path.open("rb").close()
    with Progress(f"reading {path.name}"):
        try:
            return _build(*_read(path), resource)
        except ValueError as error:
            raise ValueError(f"cannot use {path}: {error}") from error
