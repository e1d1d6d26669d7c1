#!/usr/bin/env python3
"""Times a whole script that solves on the unit cube of tetrahedra, with sumfact.fem or with scikit-fem and PyAMG.

One side is fixed, and a uniform load acts on the volume. The time runs from before the imports, and the memory is the process's peak.
"""

import argparse
import resource
import time
from typing import Any

START = time.perf_counter()
LAMBDA, MU = 1.5, 1.0


def with_sumfact(options: argparse.Namespace) -> dict[str, Any]:
    import ufl

    from sumfact import fem

    mesh = fem.unit_cube(options.divisions, "tetrahedron", options.resource)
    space = fem.functionspace(mesh, ("Lagrange", options.degree, () if options.problem == "poisson" else (3,)))
    u, v = fem.Function(space), ufl.TestFunction(space)
    if options.problem == "poisson":
        form = ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx - v * ufl.dx
    else:
        stress = 2 * MU * ufl.sym(ufl.grad(u)) + LAMBDA * ufl.div(u) * ufl.Identity(3)
        form = ufl.inner(stress, ufl.grad(v)) * ufl.dx - v[2] * ufl.dx
    fixed = {lambda x: x[0] == 0: 0}
    solution = fem.solve(form, u, fixed, rtol=options.rtol)
    figures = {"unknowns": space.num_dofs, "iterations": sum(solution.iterations), "maximum": u.x.array.max(), **usage()}
    figures["solve_s"] = solution.seconds
    for rtol in options.again:
        figures[f"solve_s_at_{rtol:g}"] = fem.solve(form, u, fixed, rtol=rtol).seconds
    return figures


def with_scikit_fem(options: argparse.Namespace) -> dict[str, Any]:
    import numpy as np
    import pyamg
    import skfem
    from skfem.models import elasticity, poisson

    mesh = skfem.MeshTet.init_tensor(*[np.linspace(0, 1, options.divisions + 1)] * 3)
    element = {1: skfem.ElementTetP1, 2: skfem.ElementTetP2}[options.degree]()
    # Its default rule has more points than these forms need.
    order = max(2 * options.degree - 2, options.degree)
    if options.problem == "poisson":
        basis = skfem.Basis(mesh, element, intorder=order)
        matrix, load = poisson.laplace.assemble(basis), poisson.unit_load.assemble(basis)
        modes = np.ones((basis.N, 1))
    else:
        basis = skfem.Basis(mesh, skfem.ElementVector(element), intorder=order)
        matrix = elasticity.linear_elasticity(LAMBDA, MU).assemble(basis)
        load = skfem.LinearForm(lambda v, _: v[2]).assemble(basis)
        points = basis.doflocs[:, ::3].T
        modes = np.column_stack([np.tile(axis, len(points)) for axis in np.eye(3)] + [np.cross(axis, points).ravel() for axis in np.eye(3)])
    matrix, load, _, free = skfem.condense(matrix, load, D=basis.get_dofs(lambda x: x[0] == 0))
    start = time.perf_counter()
    levels = pyamg.smoothed_aggregation_solver(matrix if options.problem == "poisson" else matrix.tobsr((3, 3)), B=modes[free])
    middle = time.perf_counter()
    residuals: list[float] = []
    u = levels.solve(load, tol=options.rtol, accel="cg", maxiter=1000, residuals=residuals)
    times = {"pyamg_setup_s": middle - start, "solve_s": time.perf_counter() - middle}
    return {"unknowns": basis.N, "iterations": len(residuals) - 1, "maximum": u.max(), **usage(), **times}


def usage() -> dict[str, float]:
    own, compilers = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu_seconds = own.ru_utime + own.ru_stime + compilers.ru_utime + compilers.ru_stime
    return {"whole_s": time.perf_counter() - START, "cpu_s": cpu_seconds, "peak_MB": own.ru_maxrss / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["sumfact", "scikit-fem"])
    parser.add_argument("problem", choices=["poisson", "elasticity"])
    parser.add_argument("--unknowns", type=float, default=5e5, help="about how many")
    parser.add_argument("--degree", type=int, default=2)
    parser.add_argument("--resource", default="/cpu/self")
    parser.add_argument("--rtol", type=float, default=1e-8)
    parser.add_argument("--again", type=float, nargs="+", default=[], metavar="RTOL", help="time further solves, with the kernels loaded")
    options = parser.parse_args()
    nodes = options.unknowns / (1 if options.problem == "poisson" else 3)
    options.divisions = max(round((nodes ** (1 / 3) - 1) / options.degree), 1)
    figures = (with_sumfact if options.library == "sumfact" else with_scikit_fem)(options)
    print(options.library, options.problem, *(f"{name}={value:.8g}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
