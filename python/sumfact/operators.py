"""Operators: applying them, assembling them, and their SciPy forms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import SCALAR, Array, argument, copied
from ._library import ffi, from_c, lib, libc, to_c
from ._linearity import require_linear
from ._object import Object, Sentinel, handle_of
from .basis import Basis, BasisTensorH1
from .constants import REQUEST_IMMEDIATE, USE_POINTER, VECTOR_ACTIVE
from .context import LabelledField
from .qfunctions import _QFunction
from .restriction import AtPointsElemRestriction, StridedElemRestriction, _Restriction
from .vector import Vector

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

    from .ceed import Ceed


class _Operator(Object):
    _ctype = "CeedOperator"
    # The operators that this one is made of: the terms of a sum, or the fine operator of a coarse one.
    _parts: tuple[_Operator, ...] = ()
    _qf: _QFunction | None = None

    def _terms(self) -> list[Operator]:
        """The operators whose QFunctions this one evaluates, as far as the user has made them."""
        if isinstance(self, Operator) and self._qf is not None:
            return [self]
        return [term for part in self._parts for term in part._terms()]

    def _require_linear(self, tests_c_functions: bool = False) -> None:
        """Tests each term that may not be linear. One with a C QFunction always may, so it is tested only if asked for."""
        for term in self._terms():
            is_linear = term._is_linear()
            if is_linear is False or (is_linear is None and tests_c_functions):
                require_linear(term)

    def _assemble(self, function: Any, target: Vector, *request: Any) -> None:
        handle = handle_of(target, "CeedVector")
        self._require_linear()
        self._call(function, handle, *request)

    def _context_field(self, name: str) -> LabelledField:
        contexts = [term._qf._context for term in self._terms() if term._qf and term._qf._context]
        return LabelledField(self, name, contexts)

    def apply(self, u: Vector | Sentinel, v: Vector | Sentinel, request: Any = REQUEST_IMMEDIATE) -> None:
        """v = A u. A side with no active field takes VECTOR_NONE."""
        self._gate.call(lib.CeedOperatorApply, self._handle, handle_of(u, "CeedVector"), handle_of(v, "CeedVector"), request)

    def apply_add(self, u: Vector | Sentinel, v: Vector | Sentinel, request: Any = REQUEST_IMMEDIATE) -> None:
        """v += A u."""
        self._gate.call(lib.CeedOperatorApplyAdd, self._handle, handle_of(u, "CeedVector"), handle_of(v, "CeedVector"), request)

    def check(self) -> None:
        """Raises unless every field is set."""
        self._call(lib.CeedOperatorCheckReady)

    def name(self, name: str) -> None:
        """Sets the name that views show."""
        self._call(lib.CeedOperatorSetName, to_c(name))

    @property
    def shape(self) -> tuple[int, int]:
        """The lengths of the active output and input, with 0 for a side that has none."""
        self.check()
        lengths = ffi.new("CeedSize[2]")
        self._call(lib.CeedOperatorGetActiveVectorLengths, lengths + 1, lengths)
        return max(lengths[0], 0), max(lengths[1], 0)

    def get_route(self) -> tuple[str, str]:
        """How an apply runs, "fused", "staged" or "host", and why no faster route was taken."""
        info = self._get(lib.SumfactOperatorGetInfo, "SumfactOperatorInfo *")
        return ffi.string(ffi.cast("SumfactRoute", info.route)).removeprefix("SUMFACT_ROUTE_").lower(), from_c(info.reason)

    def get_context_field(self, name: str) -> Any:
        """The value of a labelled context field or a parameter: one number, or a flat array."""
        return self._context_field(name).get()

    def set_context_field(self, name: str, values: Any) -> None:
        """Sets a labelled context field or a parameter, in every sub-operator that has it."""
        self._context_field(name).set(values)

    def linear_assemble_diagonal(self, d: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Overwrites `d` with the diagonal."""
        self._assemble(lib.CeedOperatorLinearAssembleDiagonal, d, request)

    def linear_assemble_add_diagonal(self, d: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Adds the diagonal to `d`."""
        self._assemble(lib.CeedOperatorLinearAssembleAddDiagonal, d, request)

    def linear_assemble_point_block_diagonal(self, d: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Overwrites `d` with the [node][output component][input component] blocks of the diagonal."""
        self._assemble(lib.CeedOperatorLinearAssemblePointBlockDiagonal, d, request)

    def linear_assemble_add_point_block_diagonal(self, d: Vector, request: Any = REQUEST_IMMEDIATE) -> None:
        """Adds the blocks of the diagonal to `d`."""
        self._assemble(lib.CeedOperatorLinearAssembleAddPointBlockDiagonal, d, request)

    def linear_assemble_symbolic(self) -> tuple[Array, Array]:
        """The rows and columns of the matrix's entries. Entries in the same place add up."""
        count, indices = ffi.new("CeedSize *"), ffi.new("CeedInt *[2]")
        self._call(lib.CeedOperatorLinearAssembleSymbolic, count, indices, indices + 1)
        rows, columns = ffi.gc(indices[0], libc.free), ffi.gc(indices[1], libc.free)
        return copied(rows, count[0], np.int32), copied(columns, count[0], np.int32)

    def linear_assemble(self, values: Vector) -> None:
        """Overwrites `values` with the matrix's entries, in the order of `linear_assemble_symbolic`."""
        self._assemble(lib.CeedOperatorLinearAssemble, values)

    def diagonal(self) -> Array:
        """The diagonal, as a NumPy array. An operator that is not linear is refused."""
        self._require_linear(tests_c_functions=True)
        diagonal = Vector(self._ceed, self.shape[0])
        self._call(lib.CeedOperatorLinearAssembleDiagonal, diagonal._handle, REQUEST_IMMEDIATE)
        return np.array(diagonal)

    def to_sparse(self) -> csr_array:
        """The assembled matrix, for SciPy. An operator that is not linear is refused."""
        from scipy.sparse import csr_array

        self._require_linear(tests_c_functions=True)
        rows, columns = self.linear_assemble_symbolic()
        values = Vector(self._ceed, rows.size)
        self._call(lib.CeedOperatorLinearAssemble, values._handle)
        with values.array_read() as entries:
            return csr_array((entries, (rows, columns)), shape=self.shape, copy=True)

    def transpose(self) -> Operator:
        """The transpose of a linear operator as it is now: later changes to its passive inputs or its context do not reach the result."""
        self._require_linear()
        return self._adopt(Operator, self._get(lib.SumfactOperatorCreateTranspose, "CeedOperator"), self)

    def as_linear_operator(self) -> LinearOperator:
        """The operator's action on NumPy arrays, for SciPy's iterative solvers. It has no transpose."""
        from scipy.sparse.linalg import LinearOperator

        num_rows, num_columns = self.shape
        u, v = Vector(self._ceed, num_columns), Vector(self._ceed, num_rows)

        def multiply(x: Array) -> Array:
            if np.iscomplexobj(x):
                return multiply(x.real) + 1j * multiply(x.imag)
            with self._gate.lock:
                u.set_array(np.require(x, SCALAR, ["C", "A", "W"]), cmode=USE_POINTER)
                v.set_array(np.empty(num_rows, SCALAR), cmode=USE_POINTER)
                self.apply(u, v)
                u.take_array()
                product: Array = v.take_array()
            return product

        return LinearOperator((num_rows, num_columns), matvec=multiply, dtype=SCALAR)

    def _create_level(
        self, constructor: Any, p_mult_fine: Vector, rstr_coarse: _Restriction, basis_coarse: Basis, *interp: Any
    ) -> list[Operator]:
        given = (handle_of(p_mult_fine, "CeedVector"), handle_of(rstr_coarse, "CeedElemRestriction"), handle_of(basis_coarse, "CeedBasis"))
        made = ffi.new("CeedOperator[3]")
        self._call(constructor, *given, *interp, made, made + 1, made + 2)
        levels = [self._adopt(Operator, handle, self, rstr_coarse) for handle in made]
        levels[0]._parts = (self,)
        return levels

    def _fine_basis(self) -> BasisTensorH1:
        return self._adopt(BasisTensorH1, self._get(lib.CeedOperatorGetActiveBasis, "CeedBasis"))

    def multigrid_create(self, p_mult_fine: Vector, rstr_coarse: _Restriction, basis_coarse: Basis) -> list[Operator]:
        """[coarse operator, prolongation, restriction] for a coarser basis on the same quadrature points."""
        return self._create_level(lib.CeedOperatorMultigridLevelCreate, p_mult_fine, rstr_coarse, basis_coarse)

    def multigrid_create_tensor_h1(
        self, p_mult_fine: Vector, rstr_coarse: _Restriction, basis_coarse: BasisTensorH1, interp_C_to_F: Any
    ) -> list[Operator]:
        """`multigrid_create` with a given 1D interpolation, [fine node][coarse node]."""
        shape = (self._fine_basis()._nodes_1d(), basis_coarse._get(lib.CeedBasisGetNumNodes1D, "CeedInt"))
        interp = argument(self._ceed, interp_C_to_F, SCALAR, shape, "interp_C_to_F")
        return self._create_level(lib.CeedOperatorMultigridLevelCreateTensorH1, p_mult_fine, rstr_coarse, basis_coarse, interp.pointer)

    def multigrid_create_h1(
        self, p_mult_fine: Vector, rstr_coarse: _Restriction, basis_coarse: Basis, interp_C_to_F: Any
    ) -> list[Operator]:
        """`multigrid_create` with a given interpolation for a whole element, [fine node][coarse node]."""
        shape = (self._fine_basis().get_num_nodes(), basis_coarse.get_num_nodes())
        interp = argument(self._ceed, interp_C_to_F, SCALAR, shape, "interp_C_to_F")
        return self._create_level(lib.CeedOperatorMultigridLevelCreateH1, p_mult_fine, rstr_coarse, basis_coarse, interp.pointer)


class Operator(_Operator):
    """Gathers each field, evaluates it at the quadrature points, calls `qf`, and adds the outputs back. `dqf` and `dqfT` are not used."""

    def __init__(self, ceed: Ceed, qf: _QFunction, dqf: _QFunction | None = None, dqfT: _QFunction | None = None) -> None:
        self._create_with(ceed, lib.CeedOperatorCreate, qf, dqf, dqfT)

    def _create_with(self, ceed: Ceed, constructor: Any, qf: _QFunction, *derivatives: _QFunction | None) -> None:
        handles = [ffi.NULL if function is None else handle_of(function, "CeedQFunction") for function in derivatives]
        self._create(ceed, constructor, handle_of(qf, "CeedQFunction"), *handles)
        self._qf, self._kept = qf, derivatives

    def _hold(self, handle: Any) -> None:
        self._vectors: dict[str, Vector | Sentinel] = {}
        super()._hold(handle)

    def _is_linear(self) -> bool | None:
        assert self._qf is not None
        return self._qf._is_linear([name for name, vector in self._vectors.items() if vector is VECTOR_ACTIVE])

    def _passive_outputs(self) -> list[Vector]:
        assert self._qf is not None
        return [vector for name, vector in self._vectors.items() if name in self._qf._outputs and isinstance(vector, Vector)]

    def set_field(self, fieldname: str, restriction: _Restriction | Sentinel, basis: Basis | Sentinel, vector: Vector | Sentinel) -> None:
        """Binds a field of the QFunction. With VECTOR_ACTIVE it uses the vector that is given to `apply`."""
        handles = (handle_of(restriction, "CeedElemRestriction"), handle_of(basis, "CeedBasis"), handle_of(vector, "CeedVector"))
        with self._keeping((restriction, vector)):
            self._call(lib.CeedOperatorSetField, to_c(fieldname), *handles)
            self._kept += (restriction, vector)
            self._vectors[fieldname] = vector

    def linear_assemble_qfunction(self, request: Any = REQUEST_IMMEDIATE) -> tuple[Vector, _Restriction]:
        """The linearised QFunction at every point, and the restriction that describes its layout."""
        self._require_linear()
        values, layout = ffi.new("CeedVector *"), ffi.new("CeedElemRestriction *")
        self._call(lib.CeedOperatorLinearAssembleQFunction, values, layout, request)
        kind = AtPointsElemRestriction if self._get(lib.CeedOperatorIsAtPoints, "bool") else StridedElemRestriction
        return self._adopt(Vector, values[0]), self._adopt(kind, layout[0], self)


class AtPointsOperator(Operator):
    """An Operator that evaluates at given points in each element, in place of quadrature points. Its bases are tensor bases."""

    def __init__(self, ceed: Ceed, qf: _QFunction, points: AtPointsElemRestriction, coordinates: Vector) -> None:
        """`points` gathers each element's reference coordinates from `coordinates`, which every apply reads anew."""
        self._create_with(ceed, lib.CeedOperatorCreateAtPoints, qf, None, None)
        self._call(lib.CeedOperatorAtPointsSetPoints, handle_of(points, "CeedElemRestriction"), handle_of(coordinates, "CeedVector"))
        self._kept += (points, coordinates)


class CompositeOperator(_Operator):
    """A sum of operators."""

    def __init__(self, ceed: Ceed) -> None:
        self._create(ceed, lib.CeedOperatorCreateComposite)

    def add_sub(self, subop: _Operator) -> None:
        """Adds a term."""
        handle = handle_of(subop, "CeedOperator")
        with self._keeping(subop):
            self._call(lib.CeedOperatorCompositeAddSub, handle)
            self._parts += (subop,)
