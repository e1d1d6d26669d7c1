"""Matrix-free finite-element operators on CPUs and GPUs. `import sumfact as libceed` runs scripts that were written for libCEED."""

from . import solvers as solvers
from ._exchange import DeviceArray as DeviceArray
from ._library import Error as Error, ffi as ffi, lib as lib
from .basis import (
    Basis as Basis,
    BasisH1 as BasisH1,
    BasisHcurl as BasisHcurl,
    BasisHdiv as BasisHdiv,
    BasisSimplexLagrange as BasisSimplexLagrange,
    BasisTensorH1 as BasisTensorH1,
    BasisTensorH1Lagrange as BasisTensorH1Lagrange,
)
from .ceed import Ceed as Ceed
from .constants import *  # noqa: F403
from .context import QFunctionContext as QFunctionContext
from .devices import Device as Device, Platform as Platform, get_platforms as get_platforms
from .operators import AtPointsOperator as AtPointsOperator, CompositeOperator as CompositeOperator, Operator as Operator
from .qfunctions import IdentityQFunction as IdentityQFunction, QFunction as QFunction, QFunctionByName as QFunctionByName
from .restriction import (
    AtPointsElemRestriction as AtPointsElemRestriction,
    BlockedCurlOrientedElemRestriction as BlockedCurlOrientedElemRestriction,
    BlockedElemRestriction as BlockedElemRestriction,
    BlockedOrientedElemRestriction as BlockedOrientedElemRestriction,
    BlockedStridedElemRestriction as BlockedStridedElemRestriction,
    CurlOrientedElemRestriction as CurlOrientedElemRestriction,
    ElemRestriction as ElemRestriction,
    OrientedElemRestriction as OrientedElemRestriction,
    StridedElemRestriction as StridedElemRestriction,
)
from .symbolic.arrays import TraceError as TraceError, tensor as tensor
from .symbolic.fields import Curl as Curl, Div as Div, Grad as Grad, Stored as Stored, Value as Value, Weight as Weight
from .symbolic.function import PointFunction as PointFunction, TracedQFunction as TracedQFunction, qfunction as qfunction
from .vector import Vector as Vector

__version__ = f"{lib.SUMFACT_VERSION_MAJOR}.{lib.SUMFACT_VERSION_MINOR}.{lib.SUMFACT_VERSION_PATCH}"
