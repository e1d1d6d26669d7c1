"""Arrays are read as they were meant, and live as long as they are used."""

import gc
import re
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import applied, line_mass, line_restriction, quadratic_mass_matrix, vector_of

import sumfact as sf

TABLE = np.arange(12.0).reshape(4, 3)
MISALIGNED = np.frombuffer(bytearray(33), offset=1)


@pytest.mark.parametrize("values", [TABLE[:, 1], TABLE.T, np.arange(4), TABLE.astype(">f4"), [True, 2.5], TABLE[::-1, 0] + 0j, MISALIGNED])
def test_a_copy_converts(host, values):
    assert_array_equal(vector_of(host, values), np.ravel(values))


def test_a_copy_keeps_nan(host):
    assert_array_equal(vector_of(host, np.float32([np.nan, np.inf])), [np.nan, np.inf])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0, 2**53 + 1], "entry 1"),
        ([1j, 0], "entry 0"),
        (["1", "2"], "numbers"),
        ([1], "2 are needed"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
    ],
)
def test_a_copy_refuses_to_change_a_value(host, values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        host.Vector(2).set_array(values)


@pytest.mark.parametrize("offsets", [[0, 2**32], [0, 0.5], np.array([0, 2**64 - 1], np.uint64)])
def test_offsets_that_are_not_int32_values_are_refused(host, offsets):
    with pytest.raises(ValueError, match="offsets cannot be converted to int32: entry 1"):
        host.ElemRestriction(1, 2, 1, 1, 2, offsets)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.arange(4), "must be float64, not int64"),
        (TABLE[:, 1], "C-contiguous"),
        (TABLE.T, "C-contiguous"),
        (MISALIGNED, "aligned"),
        (TABLE.astype(">f8"), "not >f8"),
        ([1.0] * 4, "not list"),
        (np.frombuffer(bytes(32)), "writeable"),
    ],
)
def test_a_borrow_says_what_it_needs(host, values, message):
    vector = vector_of(host, [1, 2, 3, 4])
    with pytest.raises((TypeError, ValueError), match=message):
        vector.set_array(values, cmode=sf.USE_POINTER)
    assert vector.norm(sf.NORM_1) == 10


def test_an_array_with_its_axes_in_another_order_is_refused(host):
    cells, line = np.arange(24).reshape(6, 4), np.ones(4)
    table, tables = np.ones((4, 3)), np.ones((2, 4, 3))
    coarse_space = line_restriction(host, 4, 2), host.BasisTensorH1Lagrange(1, 1, 2, 4, sf.GAUSS)
    context = host.QFunctionContext()
    context.set_data(table)
    context.register_field("k", (float, (4, 3)), 0)
    weigh = sf.qfunction(inputs={"u": sf.Value()}, outputs={"v": sf.Value()})(lambda u, k=table: k.sum() * u)
    cases = [
        (cells, lambda a: host.ElemRestriction(6, 4, 1, 1, 24, a)),
        (cells.reshape(6, 2, 2), lambda a: host.BlockedElemRestriction(6, 4, 2, 1, 1, 24, a)),
        (cells > 2, lambda a: host.OrientedElemRestriction(6, 4, 1, 1, 24, cells, a)),
        (np.zeros((24, 3)), lambda a: host.CurlOrientedElemRestriction(6, 4, 1, 1, 24, cells, a)),
        (table, lambda a: host.BasisTensorH1(1, 1, 3, 4, table, a, line, line)),
        (tables, lambda a: host.BasisH1(sf.TRIANGLE, 1, 3, 4, table, a, np.ones(8), line)),
        (np.ones((2, 4)), lambda a: host.BasisHcurl(sf.TRIANGLE, 1, 3, 4, tables, table, a, line)),
        (np.ones((3, 2)), lambda a: line_mass(host).multigrid_create_tensor_h1(vector_of(host, np.ones(9)), *coarse_space, a)),
        (table, lambda a: context.set_field("k", a)),
        (table, lambda a: host.Operator(weigh.build(host)).set_context_field("k", a)),
    ]
    for right, use in cases:
        for accepted in (right, right.ravel(), right.reshape(1, -1), right.reshape(-1, right.shape[-1])):
            use(accepted)
        for refused in (right.T, right.swapaxes(0, 1)):
            with pytest.raises(ValueError, match=re.escape(f"has the shape {refused.shape}, but must be")):
                use(refused)


@pytest.mark.parametrize("dtype", [np.int32, np.uint8, np.int16, np.float32, bool, ">i4"])
def test_a_context_keeps_the_bytes_of_a_narrow_type(ceed, dtype):
    context, values = ceed.QFunctionContext(), np.array([3, 0, 2], dtype)
    native = values.astype(values.dtype.newbyteorder("="))
    for data, cmode in ((values, sf.COPY_VALUES), (native, sf.USE_POINTER), (memoryview(native), sf.COPY_VALUES)):
        context.set_data(data, cmode=cmode)
        with context.data() as held:
            assert held.tobytes() == native.tobytes()
            assert_array_equal(held, values)


@pytest.mark.parametrize("data", [[3, 2], (np.int32(3), np.int32(2)), np.array([3, 2]), range(3, 1, -1)])
def test_a_context_makes_scalars_of_lists_and_default_integers(host, data):
    context = host.QFunctionContext()
    context.set_data(data)
    assert context.get_data().tobytes() == np.array([3.0, 2.0]).tobytes()


def test_a_context_keeps_a_narrow_type_on_the_device(device):
    first, second = device.QFunctionContext(), device.QFunctionContext()
    first.set_data(np.array([3, 2, 1], np.int32))
    with first.data(memtype=sf.MEM_DEVICE) as memory:
        assert_array_equal(memory.copy_to_host(), [3, 2, 1])
        second.set_data(memory, memtype=sf.MEM_DEVICE)
    assert second.get_data().tobytes() == np.array([3, 2, 1], np.int32).tobytes()


def test_opencl_has_no_default_stream(device):
    with pytest.raises(sf.Error, match="must not be NULL"):
        device.set_stream(0)
    assert vector_of(device, [3, 4]).norm() == 5


def test_a_host_array_is_not_taken_for_device_memory(device):
    with pytest.raises(TypeError, match="needs a device array"):
        device.Vector(12).set_array(TABLE, memtype=sf.MEM_DEVICE)


@pytest.mark.parametrize("cmode", [sf.USE_POINTER, sf.OWN_POINTER])
def test_lent_arrays_live_as_long_as_the_operator(host, cmode):
    offsets, weights = np.array([1, 0], np.int32), np.array([2.0, 3.0])
    watched = [weakref.ref(offsets), weakref.ref(weights)]
    restriction, stored = host.ElemRestriction(1, 2, 1, 1, 2, offsets, cmode=cmode), host.Vector(2)
    stored.set_array(weights, cmode=cmode)
    operator, basis = host.Operator(host.QFunctionByName("MassApply")), host.BasisTensorH1Lagrange(1, 1, 2, 2, sf.GAUSS_LOBATTO)
    operator.set_field("qdata", restriction, sf.BASIS_NONE, stored)
    for name in "uv":
        operator.set_field(name, restriction, basis, sf.VECTOR_ACTIVE)
    del offsets, weights, restriction, stored
    gc.collect()
    assert all(reference() is not None for reference in watched)
    assert_array_equal(applied(operator, [1, 10]), [2, 30])
    del operator
    assert all(reference() is None for reference in watched)


def test_a_view_keeps_its_locked_vector_alive_and_then_lets_it_go():
    vector = vector_of(sf.Ceed(), [1, 2])
    watched, values = weakref.ref(vector), vector.get_array()
    del vector
    assert watched() is not None
    assert_array_equal(values, [1, 2])
    del values
    assert watched() is None


def test_numpy_shares_memory_both_ways(host):
    u, v = np.ones(9), host.Vector(9)
    v.set_value(0)
    lent, shared = host.asvector(u), np.from_dlpack(v)
    u *= 2
    line_mass(host).apply(lent, v)
    assert_allclose(shared, quadratic_mass_matrix() @ u)
    assert np.shares_memory(np.from_dlpack(lent), u)
    with pytest.raises(BufferError, match="shares this vector's memory"):
        v.set_array(u, cmode=sf.USE_POINTER)
    del shared
    v.set_array(u, cmode=sf.USE_POINTER)


def test_device_memory_is_lent_between_vectors(device):
    owner, borrower = vector_of(device, [1, 2, 3, 4]), device.Vector(4)
    with owner.array(2, 2, memtype=sf.MEM_DEVICE) as memory:
        borrower.set_array(memory, memtype=sf.MEM_DEVICE, cmode=sf.USE_POINTER)
        borrower.set_array([4, 3, 2, 1])
        assert_array_equal(memory.copy_to_host(), [[4, 3], [2, 1]])
        assert borrower.take_array(sf.MEM_DEVICE) is memory
    assert_array_equal(owner, [4, 3, 2, 1])
    with pytest.raises(BufferError, match="DLPack cannot describe"):
        owner.__dlpack_device__()


def test_dlpack_capsules_carry_device_memory(device, monkeypatch):
    """An OpenCL device stands in for a CUDA one."""
    monkeypatch.setattr(sf.Ceed, "_native", lambda ceed: ("cuda", 3, 0))
    owner = vector_of(device, [1, 2, 3])

    class Foreign:
        shape = (3,)
        __dlpack_device__ = owner.__dlpack_device__

        def __dlpack__(self, stream):
            assert stream == 1
            return owner.__dlpack__(stream=stream)

    assert owner.__dlpack_device__() == (2, 3)
    borrower = device.asvector(Foreign())
    assert_array_equal(owner, [1, 2, 3])
    borrower.set_array([4, 5, 6])
    assert_array_equal(owner, [4, 5, 6])
    assert_array_equal(np.from_dlpack(owner, device="cpu"), [4, 5, 6])
