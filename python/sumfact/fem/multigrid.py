"""The library's multigrid for a Lagrange space: lower degrees down to 1, and then algebraic levels that PyAMG sets up."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import solvers
from .._arrays import Array
from .._library import Error, lib
from .assembly import BilinearForm
from .geometry import describe_point
from .singular import SingularError, find_loose_body, rigid_modes
from .spaces import FunctionSpace, functionspace

# The library inverts a last level of up to this many unknowns.
_COARSEST_UNKNOWNS = 512
# Aggregates ignore couplings below this share of the diagonal. On a cube of tetrahedra that saves Poisson's equation 7 iterations of 16,
# and a solid 3 of 15. Three times as much doubles the set-up.
_WEAK_COUPLING = 0.02


class UnsuitableError(Exception):
    """A method cannot be set up for an operator."""


def _transfers(fine: FunctionSpace, coarse: FunctionSpace) -> Any:
    fine_part, coarse_part = fine._parts[0], coarse._parts[0]
    pieces = []
    for patch in fine.mesh._topology.whole:
        fine_nodes = fine_part.element(patch.block).rule
        interpolation = coarse_part.element(patch.block).basis(fine.mesh.ceed, fine_nodes, fine_part.num_components)
        pieces.append((fine._restriction(fine_part, patch), coarse._restriction(coarse_part, patch), interpolation))
    return solvers.transfers(pieces)


def _refuse_loose_bodies(matrix: Any, modes: Array, points: Array) -> None:
    loose = find_loose_body(matrix, modes)
    if loose is None:
        return
    body, count = loose
    num_components = len(modes) // len(points)
    freedom = f"it can move rigidly in {count} ways" if num_components == points.shape[1] else "any constant can be added to the solution"
    place = describe_point(points[body[0] // num_components])
    raise SingularError(f"in the body that contains {place}, {freedom}; give it a Dirichlet condition that prevents this")


def _aggregate(matrix: Any, modes: Array, num_components: int) -> Any:
    """PyAMG's levels of smoothed aggregation. The library does the smoothing."""
    import pyamg

    # PyAMG estimates eigenvalues with NumPy's global generator. A solve should be repeatable, and leave that as it was.
    state = np.random.get_state()
    np.random.seed(0)
    try:
        return pyamg.smoothed_aggregation_solver(
            matrix.tobsr((num_components, num_components)) if num_components > 1 else matrix,
            B=modes.astype(matrix.dtype),
            strength=("symmetric", {"theta": _WEAK_COUPLING}),
            smooth=("jacobi", {"weighting": "block"}),
            improve_candidates=None,
            presmoother=None,
            postsmoother=None,
            max_coarse=_COARSEST_UNKNOWNS // modes.shape[1],
        )
    finally:
        np.random.set_state(state)


class Hierarchy:
    """The levels under a form's operator."""

    def __init__(self, form: BilinearForm, operator: Any, constrained: Array) -> None:
        space = form.spaces[0]
        self._part = space._parts[0]
        self._cycle = solvers.Multigrid(operator, constrained=constrained)
        degree = self._part.family.degree
        while degree > 1:
            degree //= 2
            coarse = functionspace(space.mesh, ("Lagrange", degree, self._part.shape))
            self._cycle.add_operator(form.operator(coarse), *_transfers(space, coarse))
            space = coarse
        self._num_matrix_free = self._cycle.num_levels

    def set_up(self) -> solvers.Multigrid:
        """The preconditioner for the form's present stored data."""
        self._cycle.truncate(self._num_matrix_free)
        self._add_algebraic_levels()
        try:
            self._cycle.update()
        except Error as error:
            if error.code != lib.CEED_ERROR_MINOR:
                raise
            raise UnsuitableError(str(error)) from error
        return self._cycle

    def _add_algebraic_levels(self) -> None:
        num_components = self._part.num_components
        points = self._part.mesh._geometry.vertices
        matrix = self._cycle.coarsest_matrix()
        if not np.isfinite(matrix.data).all():
            raise UnsuitableError("the form has no value at the points of a coarser level")
        modes = rigid_modes(points, num_components)
        modes[self._cycle.coarsest_constrained()] = 0
        _refuse_loose_bodies(matrix, modes, points)
        self._cycle.add_pyamg(_aggregate(matrix, modes, num_components))
