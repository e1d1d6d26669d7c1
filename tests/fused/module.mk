# These tests call the fused route's own functions.
INTERNAL_AREAS += fused

# The drawn schedules run on the random operators of tests/operator, against its dense oracle.
$(BUILD)/tests/fused: $(call objects,$(addprefix tests/operator/,build.c draw.c oracle.c))
