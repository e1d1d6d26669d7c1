"""The classes that libCEED's package has too."""

import copy
import ctypes
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import line_restriction, vector_of

import sumfact as sf


def test_constants_have_the_values_and_names_of_c():
    assert (sf.EVAL_WEIGHT, sf.HEX, sf.OWN_POINTER, sf.lib.CEED_SCALAR_TYPE) == (16, 196614, 2, sf.SCALAR_FP64)
    assert (sf.eval_modes[sf.EVAL_GRAD], sf.elem_topologies[sf.QUAD], sf.norm_types[sf.NORM_MAX]) == (
        "gradient",
        "quadrilateral",
        "max norm",
    )
    assert sf.scalar_types[sf.lib.CEED_SCALAR_TYPE] == sf.Ceed().scalar_type() == "float64"


def test_bad_resource_raises_the_library_message():
    with pytest.raises(sf.Error, match="No suitable backend: /cpu/shelf") as raised:
        sf.Ceed("/cpu/shelf")
    assert raised.value.code == -1
    assert sf.Ceed("/cpu/self/ref/serial").get_resource() == "/cpu/self/ref/serial"


def test_abort_handler_ends_the_process():
    script = "import sumfact; sumfact.Ceed(on_error='abort').Vector(-1)"
    result = subprocess.run([sys.executable, "-c", script], cwd=Path(sf.__file__).parents[1], capture_output=True, text=True)
    assert result.returncode == -6
    assert "-1" in result.stderr


def test_quadrature_integrates_polynomials(host):
    for (points, weights), degree in ((host.gauss_quadrature(4), 6), (host.lobatto_quadrature(4), 4)):
        assert weights @ points**degree == pytest.approx(2 / (degree + 1))
    for count in (1, 10**6):
        with pytest.raises(sf.Error, match=str(count)):
            host.lobatto_quadrature(count)


def test_vector_arithmetic(ceed):
    a, b = np.arange(1.0, 6), np.linspace(-1, 1, 5)
    x, y, z = vector_of(ceed, a), vector_of(ceed, b), sf.Vector(ceed, 5)
    z.copy_from(x)
    assert z.scale(2).axpy(3, y).axpby(1, -2, x).pointwise_mult(z, x).reciprocal() is z
    assert_allclose(z, 1 / ((a - 2 * (2 * a + 3 * b)) * a))
    assert [x.norm(sf.NORM_1), x.norm() ** 2, x.norm(sf.NORM_MAX), len(x)] == pytest.approx([15, 55, 5, 5])


def test_vector_access_locks_and_recovers(ceed):
    x = ceed.Vector(6)
    with x.array_write(2, 3) as values:
        values[:] = [[1], [2]]
        with pytest.raises(sf.Error, match="Cannot grant CeedVector array access"):
            x.set_value(0)
    with pytest.raises(ZeroDivisionError), x.array() as values:
        values[0] = 1 // 0
    with x.array_read() as values:
        assert_array_equal(values, [1, 1, 1, 2, 2, 2])
        assert not values.flags.writeable
    with pytest.raises(sf.Error, match="access was not granted"):
        x.restore_array()
    assert ceed.Vector(0).get_array().size == 0


def test_take_array_returns_the_lent_object_up_to_date(ceed):
    x, lent = ceed.Vector(3), np.zeros(3)
    x.set_array(lent, cmode=sf.USE_POINTER)
    x.set_value(2)
    assert x.take_array() is lent
    assert_array_equal(lent, 2)


def test_views_and_reprs(host):
    x = vector_of(host, [1, 2])
    assert str(x) == "CeedVector length 2\n  1.000000\n  2.000000\n"
    assert repr(x) == f"<CeedVector instance at {hex(id(x))}>"
    assert "MassApply" in str(host.QFunctionByName("MassApply"))
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.copy(x)


def test_restriction_gathers_and_adds_back(ceed):
    restriction = line_restriction(ceed, 2, 2)
    nodal, gathered = restriction.create_vector()
    nodal.set_array([1, 2, 3])
    restriction.apply(nodal, gathered)
    assert_array_equal(gathered, [1, 2, 2, 3])
    restriction.T.apply(gathered, nodal)
    assert_array_equal(nodal, [2, 6, 6])
    assert_array_equal(restriction.get_multiplicity(), [1, 2, 1])
    assert restriction.create_vector(createLvec=False)[0] is None


@pytest.mark.parametrize(
    ("kind", "arguments", "expected"),
    [
        ("", (1, 1, 4, [3, 2, 1, 0]), [4, 3, 2, 1]),
        ("Oriented", (1, 1, 4, [0, 1, 2, 3], [0, 1, 1, 0]), [1, -2, -3, 4]),
        ("CurlOriented", (1, 1, 4, [0, 1, 2, 3], [0, 0, 1, 1, 1, 0] * 2), [2, 3, 4, 7]),
        ("Strided", (1, 4, [2, 4, 1]), [1, 3, 2, 4]),
    ],
)
def test_each_kind_of_restriction_blocked_or_not(host, kind, arguments, expected):
    nodal, gathered = vector_of(host, [1, 2, 3, 4]), host.Vector(4)
    plain = getattr(host, f"{kind}ElemRestriction")(2, 2, *arguments)
    plain.apply(nodal, gathered)
    assert_array_equal(gathered, expected)
    assert_array_equal(plain.get_e_layout(), [1, 2, 2])
    getattr(sf, f"Blocked{kind}ElemRestriction")(host, 2, 2, 2, *arguments).apply_block(0, nodal, gathered)
    assert_array_equal(gathered, np.reshape(expected, (2, 2)).T.ravel())


def test_tensor_basis_applies_its_tables(ceed):
    lagrange = ceed.BasisTensorH1Lagrange(1, 1, 3, 4, sf.GAUSS)
    points, weights = lagrange.get_q_ref_1d(), lagrange.get_q_weight_1d()
    basis = ceed.BasisTensorH1(1, 1, 3, 4, lagrange.get_interp_1d(), lagrange.get_grad_1d(), points, weights)
    nodal, values = vector_of(ceed, [1, 0, 1]), ceed.Vector(4)
    basis.apply(1, sf.EVAL_GRAD, nodal, values)
    assert_allclose(values, 2 * points)
    basis.apply(1, sf.EVAL_WEIGHT, sf.VECTOR_NONE, values)
    basis.T.apply(1, sf.EVAL_INTERP, values, nodal)
    assert_allclose(nodal, np.array([1, 4, 1]) / 3)


@pytest.mark.parametrize(
    ("kind", "mode", "rows"), [("H1", sf.EVAL_GRAD, (1, 2)), ("Hdiv", sf.EVAL_DIV, (2, 1)), ("Hcurl", sf.EVAL_CURL, (2, 1))]
)
def test_dense_bases_apply_their_matrices(host, kind, mode, rows):
    interp, derivative = (np.random.default_rng(count).random((4 * count, 3)) for count in rows)
    basis = getattr(host, f"Basis{kind}")(sf.TRIANGLE, 1, 3, 4, interp, derivative, np.zeros(8), np.ones(4))
    values = host.Vector(len(derivative))
    basis.apply(1, mode, vector_of(host, [1, 2, 3]), values)
    assert_allclose(values, derivative @ [1, 2, 3])
    assert_array_equal(basis.get_interp(), interp.ravel())
    with pytest.raises(ValueError, match="qref has 4 entries, but 8 are needed"):
        getattr(host, f"Basis{kind}")(sf.TRIANGLE, 1, 3, 4, interp, derivative, np.zeros(4), np.ones(4))


def test_simplex_basis_integrates_its_interpolant(host):
    basis = host.BasisSimplexLagrange(sf.TET, 1, 3, 3)
    nodes, indices = basis.get_nodes()
    values = basis.get_interp().reshape(-1, len(nodes)) @ nodes.prod(1)
    assert_allclose(values, basis.get_q_ref().reshape(3, -1).prod(0))
    assert basis.get_q_weight() @ values == pytest.approx(1 / 720)
    assert_array_equal(indices.sum(1), 3)


def test_c_qfunction_from_ctypes_reads_its_context(ceed, tmp_path):
    source = tmp_path / "scale é.h"
    source.write_text("""#include <ceed/types.h>
        CEED_QFUNCTION(scale)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
          for (CeedInt i = 0; i < Q; i++) out[0][i] = ((CeedScalar *)ctx)[1] * in[0][i];
          return 0;
        }""")
    export = "-DCEED_QFUNCTION(name)=int name"
    subprocess.run(["cc", "-shared", "-fPIC", "-Iinclude", export, "-xc", source, "-o", tmp_path / "scale.so"], check=True)
    qf, context = ceed.QFunction(1, ctypes.CDLL(tmp_path / "scale.so").scale, f"{source}:scale"), ceed.QFunctionContext()
    qf.add_input("u", 1, sf.EVAL_INTERP)
    qf.add_output("v", 1, sf.EVAL_INTERP)
    context.set_data([0, 2])
    qf.set_context(context)
    with context.data() as values:
        values[1] += 1
    result = ceed.Vector(2)
    qf.apply(2, [vector_of(ceed, [1, 2])], [result])
    assert_array_equal(result, [3, 6])
    with pytest.raises(ValueError, match="1 inputs and 1 outputs, but got 0 and 1"):
        qf.apply(2, [], [result])


def test_identity_copies(host):
    result = host.Vector(4)
    host.IdentityQFunction(2, sf.EVAL_INTERP, sf.EVAL_INTERP).apply(2, [vector_of(host, [1, 2, 3, 4])], [result])
    assert_array_equal(result, [1, 2, 3, 4])


def test_labelled_fields_reach_a_struct(host):
    record = np.zeros(1, np.dtype([("on", bool), ("time", float), ("counts", np.int32, 2)], align=True))
    context = host.QFunctionContext()
    context.set_data(record, cmode=sf.USE_POINTER)
    for name, (dtype, offset) in record.dtype.fields.items():
        context.register_field(name, dtype, offset)
    for name, value in {"on": True, "time": 2.5, "counts": [3, 4]}.items():
        context.set_field(name, value)
        assert_array_equal(context.get_field(name), value)
        assert_array_equal(record[name][0], value)
    with pytest.raises(ValueError, match="counts has 2 values, but 1"):
        context.set_field("counts", 1)
    with pytest.raises(KeyError, match="tim"):
        context.get_field("tim")


def test_listed_devices_start(device):
    usable = [found for platform in sf.get_platforms() for found in platform.devices if found.is_usable]
    assert any(found.runtime == "opencl" and not found.is_gpu for found in usable)
    for found in usable:
        assert found.compute_units > 0
        assert found.runtime in sf.Ceed(found.resource).get_resource()
