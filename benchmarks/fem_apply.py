#!/usr/bin/env python3
"""Times the apply of a compiled form beside that of a hand-written QFunction with the same nodes, basis and points."""

import argparse
import functools
import statistics
import time
from typing import Any

import numpy as np
import ufl

import sumfact as sf
from sumfact import fem
from sumfact.fem.cells import quadrature


def hand_written(space: fem.FunctionSpace) -> sf.Operator:
    """Poisson's operator from the gallery's QFunctions. It borrows the package's numbering and tables."""
    ceed = space.mesh.ceed
    (patch,) = space.mesh._topology.whole
    cell = patch.block.cell
    rule = quadrature(cell, 2 * space.ufl_element().degree - 2 * cell.is_simplex)

    def field(of: fem.FunctionSpace) -> tuple[Any, sf.Basis]:
        (part,) = of._parts
        return of._restriction(part, patch), part.element(patch.block).basis(ceed, rule, part.num_components)

    coordinates = space.mesh._coordinates
    size = len(patch) * len(rule.points) * 6
    layout = ceed.StridedElemRestriction(len(patch), len(rule.points), 6, size)
    data = ceed.Vector(size)
    setup = ceed.Operator(ceed.QFunctionByName("Poisson3DBuild"))
    setup.set_field("dx", *field(coordinates.function_space), sf.VECTOR_ACTIVE)
    setup.set_field("weights", sf.ELEMRESTRICTION_NONE, field(coordinates.function_space)[1], sf.VECTOR_NONE)
    setup.set_field("qdata", layout, sf.BASIS_NONE, sf.VECTOR_ACTIVE)
    setup.apply(ceed.asvector(coordinates.x.array), data)

    restriction, basis = field(space)
    operator = ceed.Operator(ceed.QFunctionByName("Poisson3DApply"))
    operator.set_field("du", restriction, basis, sf.VECTOR_ACTIVE)
    operator.set_field("qdata", layout, sf.BASIS_NONE, data)
    operator.set_field("dv", restriction, basis, sf.VECTOR_ACTIVE)
    return operator


def milliseconds(ceed: sf.Ceed, apply: Any, count: int) -> float:
    """The median of seven batches, after three that let the library settle on its kernel."""
    times = []
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(count):
            apply()
        ceed.synchronize()
        times.append(1e3 * (time.perf_counter() - start) / count)
    return statistics.median(times[3:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cell", choices=["tetrahedron", "hexahedron"], default="tetrahedron")
    parser.add_argument("--unknowns", type=float, default=5e5, help="about how many")
    parser.add_argument("--degree", type=int, default=3)
    parser.add_argument("--resource", default="/cpu/self")
    parser.add_argument("--batch", type=int, default=10, help="applies in each timed batch")
    options = parser.parse_args()
    mesh = fem.unit_cube(round((options.unknowns ** (1 / 3) - 1) / options.degree), options.cell, options.resource)
    space = fem.functionspace(mesh, ("Lagrange", options.degree))
    compiled = fem.assemble(ufl.dot(ufl.grad(ufl.TrialFunction(space)), ufl.grad(ufl.TestFunction(space))) * ufl.dx)
    u = mesh.ceed.asvector(np.random.default_rng(0).standard_normal(space.num_dofs))
    v = mesh.ceed.Vector(space.num_dofs)
    for name, operator in (("compiled", compiled), ("hand-written", hand_written(space))):
        duration = milliseconds(mesh.ceed, functools.partial(operator.apply, u, v), options.batch)
        print(f"{name} unknowns={space.num_dofs} route={operator.get_route()[0]} ms={duration:.4g}")


if __name__ == "__main__":
    main()
