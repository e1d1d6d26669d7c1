"""CuPy and PyTorch on a CUDA GPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import line_mass, quadratic_mass_matrix, vector_of

import sumfact as sf

# Holds a stream for about 50 ms, so that work which is not ordered after it sees the old values.
SLOW_FILL = "long long start = clock64(); while (clock64() - start < 100000000); y = x"


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.fixture(params=["cupy", "torch"])
def library(cuda, request):
    module = pytest.importorskip(request.param)
    return module, {"device": "cuda"} if request.param == "torch" else {}


def test_operator_works_in_place_on_foreign_arrays(cuda, library):
    module, where = library
    u, v = (module.ones(9, dtype=module.float64, **where) for _ in range(2))
    operator, vectors = line_mass(cuda), (cuda.asvector(u), cuda.asvector(v))
    for value in (2, 4):
        u *= 2
        operator.apply(*vectors)
        assert_allclose(v.tolist(), value * quadratic_mass_matrix().sum(1))
        assert_array_equal(vectors[0], value)


def test_foreign_library_shares_a_vector(cuda, library):
    vector = vector_of(cuda, [1, 2, 3])
    shared = library[0].from_dlpack(vector)
    for expected in ([2, 3, 4], [3, 4, 5]):
        shared += 1
        assert_array_equal(vector, expected)
    vector.scale(2)
    del vector
    assert shared.tolist() == [6, 8, 10]


def test_wrong_device_arrays_are_refused(cuda, library):
    module, where = library
    table = module.ones((3, 3), dtype=module.float64, **where)
    with pytest.raises(TypeError, match="must be float64, not float32"):
        cuda.asvector(module.ones(3, dtype=module.float32, **where))
    with pytest.raises(ValueError, match="C-contiguous"):
        cuda.asvector(table[:, 0])
    with pytest.raises(TypeError, match="is on a device"):
        cuda.Vector(9).set_array(table)
    with pytest.raises(ValueError, match="uses host memory"):
        sf.Ceed().asvector(table)


def test_cuda_array_interface_both_ways(cuda, cupy):
    class Wrapped:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    vector = cuda.Vector(3)
    with cupy.cuda.Stream(non_blocking=True):
        vector.set_array(Wrapped(cupy.ElementwiseKernel("T x", "T y", SLOW_FILL)(cupy.arange(3.0))), memtype=sf.MEM_DEVICE)
    with vector.array_read(memtype=sf.MEM_DEVICE) as memory:
        assert cupy.asarray(Wrapped(memory)).tolist() == [0, 1, 2]


def test_borrowing_waits_for_the_producer_stream(cuda, cupy):
    u, ones = cupy.zeros(9), cupy.ones(9)
    vector_of(cuda, np.ones(9)).norm(sf.NORM_1)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        cupy.ElementwiseKernel("T x", "T y", SLOW_FILL)(ones, u)
        assert cuda.asvector(u).norm(sf.NORM_1) == 9


def test_consumer_stream_waits_for_the_ceed_stream(cuda, cupy):
    ours, vector = cupy.cuda.Stream(non_blocking=True), vector_of(cuda, np.ones(9))
    cuda.set_stream(ours)
    vector.scale(2)
    cupy.from_dlpack(vector).sum()
    with ours:
        cupy.ElementwiseKernel("T x", "T y", SLOW_FILL)(cupy.ones(1))
    vector.scale(3)
    with cupy.cuda.Stream(non_blocking=True):
        assert float(cupy.from_dlpack(vector).sum()) == 54


def test_numba_indexes_a_device_view(cuda):
    numba = pytest.importorskip("numba.cuda")
    vector = cuda.Vector(3)
    vector.set_array(numba.to_device(np.arange(3.0)), memtype=sf.MEM_DEVICE)
    with vector.array(memtype=sf.MEM_DEVICE) as memory:
        assert memory[2] == 2
        assert_array_equal(memory[1:].copy_to_host(), [1, 2])
