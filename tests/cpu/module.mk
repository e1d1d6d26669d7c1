# These tests run plans in single precision, as only the solvers do otherwise.
INTERNAL_AREAS += cpu
