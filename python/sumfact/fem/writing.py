"""Expressions as VTU files, for ParaView."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from .._arrays import Array
from .cells import Rule, lattice
from .elements import Family, element_on
from .expressions import Expression, as_expression, mesh_of
from .functions import Function
from .mesh import Mesh
from .node_order import vtk_order
from .progress import Progress
from .topology import Block

# meshio's names for the cells of degree 1, which more programs read than Lagrange cells.
_STRAIGHT_CELLS = {"triangle": "triangle", "quadrilateral": "quad", "tetrahedron": "tetra", "hexahedron": "hexahedron"}
# A product of functions can have a degree far above what a picture shows. It is sampled at this one, unless the functions have more.
_HIGHEST_DEGREE = 10


def _in_space(values: Array, shape: tuple[int, ...]) -> Array:
    """ParaView knows vectors and tensors by their 3 or 9 components."""
    if shape in ((2,), (2, 2)):
        values = np.pad(values.reshape(-1, *shape), [(0, 0)] + [(0, 1)] * len(shape))
    return values.reshape(len(values), -1) if shape else values.ravel()


def _xml_text(name: str) -> str:
    """meshio writes a name as it is, in the locale's encoding."""
    if not name.isprintable():
        raise ValueError(f"the name {name!r} has a character that cannot be printed")
    return escape(name, {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace").decode()


def _shared_points(mesh: Mesh, degree: int) -> tuple[int, dict[Block, Array]]:
    """The count of lattice points when neighbours share them, and each cell's, in the order of `lattice`."""
    family = Family("Lagrange", degree)
    total, nodes = mesh._number_nodes(family)
    return total, {block: nodes[block][:, element_on(block.cell, family).lattice_order()] for block in nodes}


def _separate_points(mesh: Mesh, rules: dict[Block, Rule]) -> tuple[int, dict[Block, Array]]:
    total = 0
    numbers = {}
    for block, rule in rules.items():
        numbers[block] = total + np.arange(len(block) * len(rule.points)).reshape(len(block), -1)
        total += numbers[block].size
    return total, numbers


def write(path: str | os.PathLike[str], /, **fields: Any) -> None:
    """Writes functions and UFL expressions to a VTU file, under the names of the keywords, in cells of the highest degree among them.

    If all are Lagrange functions, the cells share their points. Otherwise each has its own, and jumps between cells are kept.
    """
    import meshio

    if Path(path).suffix.lower() != ".vtu":
        raise ValueError(f"only VTU files are written, so the name must end in .vtu: {path}")
    given = {_xml_text(name): as_expression(value) for name, value in fields.items()}
    if not given or any(value is None for value in given.values()):
        raise TypeError("give functions or UFL expressions by keyword, as in write('result.vtu', u=u, flux=-ufl.grad(u))")
    mesh = mesh_of(list(given.values()))
    with Progress(f"writing {Path(path).name}"):
        expressions = {name: Expression(mesh, value) for name, value in given.items()}
        degree = max(min(expression.degree, max(_HIGHEST_DEGREE, expression.element_degree)) for expression in expressions.values())
        degree = max(degree, mesh._geometry.family.degree)
        patches = mesh._topology.whole
        rules = {patch.block: lattice(patch.block.cell, degree) for patch in patches}
        is_continuous = all(isinstance(value, Function) and value.function_space._is_lagrange() for value in given.values())
        total, numbers = _shared_points(mesh, degree) if is_continuous else _separate_points(mesh, rules)

        points = np.zeros((total, 3))
        point_data = {name: np.empty((total, int(np.prod(expression.shape)))) for name, expression in expressions.items()}
        cells = []
        for patch in patches:
            block = patch.block
            points[numbers[block], : mesh.geometric_dimension] = mesh._geometry.positions(patch, rules[block].points)
            for name, expression in expressions.items():
                point_data[name][numbers[block]] = expression.at(patch, rules[block])
            kind = _STRAIGHT_CELLS[block.cell.name] if degree == 1 else f"VTK_LAGRANGE_{block.cell.name.upper()}"
            cells.append((kind, _wound_forward(mesh, block, degree, numbers[block])))
        point_data = {name: _in_space(values, expressions[name].shape) for name, values in point_data.items()}
        # Compression takes several times as long as all the rest.
        meshio.vtu.write(path, meshio.Mesh(points, cells, point_data), compression=None, header_type="UInt64")


def _wound_forward(mesh: Mesh, block: Block, degree: int, numbers: Array) -> Array:
    """The cells' points in VTK's order. VTK gives a cell that is wound backward a negative volume, so such a cell is mirrored."""
    is_backward = mesh._geometry.windings(block)[:, None] < 0
    forward, mirrored = (numbers[:, vtk_order(block.cell, degree, is_mirrored)] for is_mirrored in (False, True))
    return np.where(is_backward, mirrored, forward)
