// The text of each enumerator.
#include <ceed/backend.h>

#include "interface/core/field-types.h"

enum { ERROR_SHIFT = -CEED_ERROR_UNSUPPORTED };

static const char *const error_types[] = {
    [ERROR_SHIFT + CEED_ERROR_UNSUPPORTED]  = "operation unsupported by backend",
    [ERROR_SHIFT + CEED_ERROR_BACKEND]      = "internal backend error",
    [ERROR_SHIFT + CEED_ERROR_MAJOR]        = "generic major error",
    [ERROR_SHIFT + CEED_ERROR_SUCCESS]      = "success",
    [ERROR_SHIFT + CEED_ERROR_MINOR]        = "generic minor error",
    [ERROR_SHIFT + CEED_ERROR_DIMENSION]    = "dimension mismatch",
    [ERROR_SHIFT + CEED_ERROR_INCOMPLETE]   = "object setup incomplete",
    [ERROR_SHIFT + CEED_ERROR_INCOMPATIBLE] = "incompatible arguments",
    [ERROR_SHIFT + CEED_ERROR_ACCESS]       = "access lock in use",
};
const char *const *CeedErrorTypes = &error_types[ERROR_SHIFT];

const char *const CeedMemTypes[] = {[CEED_MEM_HOST] = "host", [CEED_MEM_DEVICE] = "device"};

const char *const CeedCopyModes[] = {
    [CEED_COPY_VALUES] = "copy values",
    [CEED_USE_POINTER] = "use pointer",
    [CEED_OWN_POINTER] = "own pointer",
};

const char *const CeedTransposeModes[] = {[CEED_NOTRANSPOSE] = "no transpose", [CEED_TRANSPOSE] = "transpose"};

const char *const CeedEvalModes[] = {
    [CEED_EVAL_NONE] = "none", [CEED_EVAL_INTERP] = "interpolation",      [CEED_EVAL_GRAD] = "gradient", [CEED_EVAL_DIV] = "divergence",
    [CEED_EVAL_CURL] = "curl", [CEED_EVAL_WEIGHT] = "quadrature weights",
};

const char *const CeedQuadModes[] = {[CEED_GAUSS] = "Gauss", [CEED_GAUSS_LOBATTO] = "Gauss Lobatto"};

const char *const CeedElemTopologies[] = {
    [CEED_TOPOLOGY_LINE] = "line",       [CEED_TOPOLOGY_TRIANGLE] = "triangle", [CEED_TOPOLOGY_QUAD] = "quadrilateral",
    [CEED_TOPOLOGY_TET] = "tetrahedron", [CEED_TOPOLOGY_PYRAMID] = "pyramid",   [CEED_TOPOLOGY_PRISM] = "prism",
    [CEED_TOPOLOGY_HEX] = "hexahedron",
};

#define FIELD_TEXT(T, type, kind, text) [CEED_CONTEXT_FIELD_##kind] = text,

const char *const *const CeedContextFieldTypeNames = (const char *const[]){CONTEXT_FIELDS(FIELD_TEXT)};

#undef CeedContextFieldTypes
const char *const CeedContextFieldTypes[] = {FIRST_CONTEXT_FIELDS(FIELD_TEXT)};

const char *const CeedFESpaces[] = {
    [CEED_FE_SPACE_H1]    = "H^1 space",
    [CEED_FE_SPACE_HDIV]  = "H(div) space",
    [CEED_FE_SPACE_HCURL] = "H(curl) space",
};
