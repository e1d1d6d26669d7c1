"""The enums and sentinels of the C interface, with dictionaries from each enum's values to their names."""

from typing import Any

from ._library import from_c, lib
from ._object import Sentinel


def _names(table: Any, *values: int) -> dict[int, str]:
    return {value: from_c(table[value]) for value in values}


MEM_HOST: int = lib.CEED_MEM_HOST
MEM_DEVICE: int = lib.CEED_MEM_DEVICE
mem_types = _names(lib.CeedMemTypes, MEM_HOST, MEM_DEVICE)

SCALAR_FP32: int = lib.CEED_SCALAR_FP32
SCALAR_FP64: int = lib.CEED_SCALAR_FP64
scalar_types = {SCALAR_FP32: "float32", SCALAR_FP64: "float64"}

COPY_VALUES: int = lib.CEED_COPY_VALUES
USE_POINTER: int = lib.CEED_USE_POINTER
OWN_POINTER: int = lib.CEED_OWN_POINTER
copy_modes = _names(lib.CeedCopyModes, COPY_VALUES, USE_POINTER, OWN_POINTER)

NORM_1: int = lib.CEED_NORM_1
NORM_2: int = lib.CEED_NORM_2
NORM_MAX: int = lib.CEED_NORM_MAX
norm_types = {NORM_1: "L1 norm", NORM_2: "L2 norm", NORM_MAX: "max norm"}

TRANSPOSE: int = lib.CEED_TRANSPOSE
NOTRANSPOSE: int = lib.CEED_NOTRANSPOSE
transpose_modes = _names(lib.CeedTransposeModes, TRANSPOSE, NOTRANSPOSE)

EVAL_NONE: int = lib.CEED_EVAL_NONE
EVAL_INTERP: int = lib.CEED_EVAL_INTERP
EVAL_GRAD: int = lib.CEED_EVAL_GRAD
EVAL_DIV: int = lib.CEED_EVAL_DIV
EVAL_CURL: int = lib.CEED_EVAL_CURL
EVAL_WEIGHT: int = lib.CEED_EVAL_WEIGHT
eval_modes = _names(lib.CeedEvalModes, EVAL_NONE, EVAL_INTERP, EVAL_GRAD, EVAL_DIV, EVAL_CURL, EVAL_WEIGHT)

GAUSS: int = lib.CEED_GAUSS
GAUSS_LOBATTO: int = lib.CEED_GAUSS_LOBATTO
quad_modes = _names(lib.CeedQuadModes, GAUSS, GAUSS_LOBATTO)

LINE: int = lib.CEED_TOPOLOGY_LINE
TRIANGLE: int = lib.CEED_TOPOLOGY_TRIANGLE
QUAD: int = lib.CEED_TOPOLOGY_QUAD
TET: int = lib.CEED_TOPOLOGY_TET
PYRAMID: int = lib.CEED_TOPOLOGY_PYRAMID
PRISM: int = lib.CEED_TOPOLOGY_PRISM
HEX: int = lib.CEED_TOPOLOGY_HEX
elem_topologies = _names(lib.CeedElemTopologies, LINE, TRIANGLE, QUAD, TET, PYRAMID, PRISM, HEX)

EPSILON: float = 1e-16 if lib.CEED_SCALAR_TYPE == SCALAR_FP64 else 6e-08

REQUEST_IMMEDIATE: Any = lib.CEED_REQUEST_IMMEDIATE
REQUEST_ORDERED: Any = lib.CEED_REQUEST_ORDERED

VECTOR_ACTIVE = Sentinel("VECTOR_ACTIVE", "CeedVector")
VECTOR_NONE = Sentinel("VECTOR_NONE", "CeedVector")
ELEMRESTRICTION_NONE = Sentinel("ELEMRESTRICTION_NONE", "CeedElemRestriction")
BASIS_NONE = Sentinel("BASIS_NONE", "CeedBasis")
