"""Bases, which take an element's nodal values to values and derivatives at its quadrature points."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _exchange
from ._arrays import SCALAR, Array, Shape, argument, copied
from ._library import ffi, lib
from ._object import Object, Sentinel, handle_of
from .constants import EVAL_INTERP, MEM_HOST, NOTRANSPOSE, TRANSPOSE
from .vector import Vector

if TYPE_CHECKING:
    from .ceed import Ceed


def _dimension(topo: int) -> int:
    return topo >> 16


class Basis(Object):
    """Takes an element's nodal values to its quadrature points. Every basis has these methods."""

    _ctype = "CeedBasis"

    def _create_from(self, ceed: Ceed, constructor: Any, sizes: tuple[int, ...], **tables: tuple[Any, Shape]) -> None:
        given = [argument(ceed, values, SCALAR, shape, name) for name, (values, shape) in tables.items()]
        self._create(ceed, constructor, *sizes, *(table.pointer for table in given))

    def _table(self, getter: Any, count: int) -> Array:
        table: Array = _exchange.view(self._ceed, self._get(getter, "CeedScalar *"), count, SCALAR, MEM_HOST, self, is_writeable=False)
        return table

    def apply(self, nelem: int, emode: int, u: Vector | Sentinel, v: Vector, tmode: int = NOTRANSPOSE) -> None:
        """Overwrites `v` with the values at the points, or with TRANSPOSE at the nodes. For EVAL_WEIGHT, `u` is VECTOR_NONE."""
        self._call(lib.CeedBasisApply, nelem, tmode, emode, handle_of(u, "CeedVector"), handle_of(v, "CeedVector"))

    @property
    def transpose(self) -> TransposeBasis:
        """The transpose, also named `T`."""
        return TransposeBasis(self)

    T = transpose

    def get_num_nodes(self) -> int:
        """The nodes of an element."""
        return int(self._get(lib.CeedBasisGetNumNodes, "CeedInt"))

    def get_num_quadrature_points(self) -> int:
        """The quadrature points of an element."""
        return int(self._get(lib.CeedBasisGetNumQuadraturePoints, "CeedInt"))

    def get_interp(self) -> Array:
        """The whole interpolation matrix, flat and read-only: [point][node], after the vector component in H(div) and H(curl)."""
        components = self._get(lib.CeedBasisGetNumQuadratureComponents, "CeedInt", EVAL_INTERP)
        return self._table(lib.CeedBasisGetInterp, components * self.get_num_quadrature_points() * self.get_num_nodes())


class TransposeBasis:
    """The transpose of a basis."""

    def __init__(self, basis: Basis) -> None:
        self._basis = basis

    def apply(self, nelem: int, emode: int, u: Vector, v: Vector) -> None:
        """Overwrites `v`, at the nodes, from `u`, at the points."""
        self._basis.apply(nelem, emode, u, v, TRANSPOSE)


class BasisTensorH1(Basis):
    """The tensor product of a 1D basis, whose matrices are [Q1d][P1d]."""

    def __init__(
        self, ceed: Ceed, dim: int, ncomp: int, P1d: int, Q1d: int, interp1d: Any, grad1d: Any, qref1d: Any, qweight1d: Any
    ) -> None:
        matrix, line = (Q1d, P1d), (Q1d,)
        tables = {"interp1d": (interp1d, matrix), "grad1d": (grad1d, matrix), "qref1d": (qref1d, line), "qweight1d": (qweight1d, line)}
        self._create_from(ceed, lib.CeedBasisCreateTensorH1, (dim, ncomp, P1d, Q1d), **tables)

    def _nodes_1d(self) -> int:
        return int(self._get(lib.CeedBasisGetNumNodes1D, "CeedInt"))

    def _points_1d(self) -> int:
        return int(self._get(lib.CeedBasisGetNumQuadraturePoints1D, "CeedInt"))

    def get_interp_1d(self) -> Array:
        """The 1D interpolation matrix, flat and read-only."""
        return self._table(lib.CeedBasisGetInterp1D, self._points_1d() * self._nodes_1d())

    def get_grad_1d(self) -> Array:
        """The 1D derivative matrix, flat and read-only."""
        return self._table(lib.CeedBasisGetGrad1D, self._points_1d() * self._nodes_1d())

    def get_q_ref_1d(self) -> Array:
        """The 1D quadrature points, read-only."""
        return self._table(lib.CeedBasisGetQRef, self._points_1d())

    def get_q_weight_1d(self) -> Array:
        """The 1D quadrature weights, read-only."""
        return self._table(lib.CeedBasisGetQWeights, self._points_1d())


class BasisTensorH1Lagrange(BasisTensorH1):
    """Lagrange polynomials on P Lobatto nodes, at Q points of the rule `qmode`, in each direction of [-1, 1]^dim."""

    def __init__(self, ceed: Ceed, dim: int, ncomp: int, P: int, Q: int, qmode: int) -> None:
        self._create(ceed, lib.CeedBasisCreateTensorH1Lagrange, dim, ncomp, P, Q, qmode)


class _DenseBasis(Basis):
    def _create_dense(
        self, ceed: Ceed, constructor: Any, sizes: tuple[int, int, int, int], qref: Any, qweight: Any, **matrices: tuple[Any, int]
    ) -> None:
        topo, _, nnodes, nqpts = sizes
        tables = {name: (values, (components, nqpts, nnodes)) for name, (values, components) in matrices.items()}
        self._create_from(ceed, constructor, sizes, **tables, qref=(qref, (_dimension(topo), nqpts)), qweight=(qweight, (nqpts,)))

    def get_q_ref(self) -> Array:
        """The quadrature points, flat and read-only: [direction][point]."""
        return self._table(lib.CeedBasisGetQRef, self._get(lib.CeedBasisGetDimension, "CeedInt") * self.get_num_quadrature_points())

    def get_q_weight(self) -> Array:
        """The quadrature weights, read-only."""
        return self._table(lib.CeedBasisGetQWeights, self.get_num_quadrature_points())


class BasisH1(_DenseBasis):
    """A basis from its matrices: `interp` is [point][node], and `grad` is [direction][point][node]."""

    def __init__(self, ceed: Ceed, topo: int, ncomp: int, nnodes: int, nqpts: int, interp: Any, grad: Any, qref: Any, qweight: Any) -> None:
        sizes = (topo, ncomp, nnodes, nqpts)
        self._create_dense(ceed, lib.CeedBasisCreateH1, sizes, qref, qweight, interp=(interp, 1), grad=(grad, _dimension(topo)))


class BasisHdiv(_DenseBasis):
    """A vector basis from its matrices: `interp` is [direction][point][node], and `div` is [point][node]."""

    def __init__(self, ceed: Ceed, topo: int, ncomp: int, nnodes: int, nqpts: int, interp: Any, div: Any, qref: Any, qweight: Any) -> None:
        sizes = (topo, ncomp, nnodes, nqpts)
        self._create_dense(ceed, lib.CeedBasisCreateHdiv, sizes, qref, qweight, interp=(interp, _dimension(topo)), div=(div, 1))


class BasisHcurl(_DenseBasis):
    """A vector basis from its matrices: `interp` is [direction][point][node], as is `curl`, which has one direction below 3D."""

    def __init__(self, ceed: Ceed, topo: int, ncomp: int, nnodes: int, nqpts: int, interp: Any, curl: Any, qref: Any, qweight: Any) -> None:
        sizes, dim = (topo, ncomp, nnodes, nqpts), _dimension(topo)
        self._create_dense(ceed, lib.CeedBasisCreateHcurl, sizes, qref, qweight, interp=(interp, dim), curl=(curl, 3 if dim == 3 else 1))


class BasisSimplexLagrange(BasisH1):
    """Lagrange polynomials of total `degree` on the unit LINE, TRIANGLE or TET, with quadrature that is exact to `quadrature_degree`."""

    def __init__(self, ceed: Ceed, topo: int, ncomp: int, degree: int, quadrature_degree: int) -> None:
        self._create(ceed, lib.SumfactBasisCreateSimplexLagrange, topo, ncomp, degree, quadrature_degree)
        self._topo, self._degree = topo, degree

    def get_nodes(self) -> tuple[Array, Array]:
        """The nodes' reference coordinates, [node, direction], and their index for each vertex, [node, vertex].

        A node's indices sum to the degree. Nodes of two cells coincide if they give the same nonzero indices to the same mesh vertices.
        """
        count, dim = self.get_num_nodes(), _dimension(self._topo)
        coordinates, indices = ffi.new("CeedScalar[]", count * dim), ffi.new("CeedInt[]", count * (dim + 1))
        self._ceed._call(lib.SumfactSimplexGetNodes, self._topo, self._degree, ffi.new("CeedInt *"), coordinates, indices)
        return copied(coordinates, len(coordinates)).reshape(dim, count).T, copied(indices, len(indices), np.int32).reshape(count, dim + 1)
