# These tests read the properties that a basis measures for the kernel generators.
INTERNAL_AREAS += basis
