# What links with the library: tools, examples, the benchmark and the tests.

.PHONY: tools examples petsc-examples run bench test-programs

tools: $(TOOLS)
$(TOOLS): $(BUILD)/bin/%: $(OBJ)/tools/%.o $(LIBRARY)
	$(LINK_PROGRAM)

examples: $(EXAMPLES)

petsc-examples: $(if $(HAVE_PETSC),$(PETSC_EXAMPLES))
	$(if $(HAVE_PETSC),,$(error PETSc was not found: run `make deps`, or set PETSC_DIR))

run: $(BUILD)/examples/solve
	$< --ceed /auto

BENCH ?= /auto bp1,bp2,bp3,bp4,bp5,bp6 1-8 1e6
bench: $(BUILD)/bakeoff
	$< $(BENCH)

# The path is absolute so that the JIT finds the QFunctions from any folder. They are tuned for this machine, as a client's would be.
$(BUILD)/bakeoff $(BUILD)/workloads $(BUILD)/particles $(BUILD)/setup: $(BUILD)/%: benchmarks/%.c $(wildcard benchmarks/*-qf.h) $(LIBRARY) $(SETTINGS)
	$(call say,CC) $(LINK) -Iinclude $(PRECISION_FLAGS) -Wno-unused-parameter $(QUIET_HINTS) -fopenmp-simd $(if $(call probe,-E -march=native),-march=native) \
	  $(call quote,$(abspath $<)) $(LIBRARY) $(RPATH) -Wl,--as-needed $(SYSTEM_LIBS) -o $@

# It measures this machine's limits, and is no client.
$(BUILD)/cpu-limits: benchmarks/cpu-limits.c $(SETTINGS)
	$(call say,CC) $(LINK) -ffp-contract=fast $(or $(OPENMP_FLAGS),-Wno-unknown-pragmas) $(if $(call probe,-E -march=native),-march=native) $< -o $@

$(BUILD)/square: $(OBJ)/benchmarks/square.o $(LIBRARY)
	$(LINK_PROGRAM)

TEST_PROGRAMS := $(TEST_AREAS:%=$(BUILD)/tests/%)
# The tests of the build read every area's objects, and the doubles run every area's program.
NEEDED_AREAS  := $(if $(filter build doubles,$(or $(AREAS),build)),$(TEST_AREAS),$(filter $(AREAS),$(TEST_AREAS)))
test-programs: lib tools examples $(if $(HAVE_PETSC),$(PETSC_EXAMPLES)) $(NEEDED_AREAS:%=$(BUILD)/tests/%) $(TEST_EXTRAS)

$(OBJ)/tests/harness/main.o: EXTRA_FLAGS += -DTEST_SOURCE_ROOT=$(call c_string,$(CURDIR)) -DTEST_BUILD=$(call c_string,$(BUILD))

$(TEST_PROGRAMS): $(BUILD)/tests/%: $$(call objects,$$(wildcard tests/$$*/*.c)) $(HARNESS) \
                  $$(if $$(filter $$*,$(INTERNAL_AREAS)),$(LIB_OBJECTS),$(LIBRARY))
	$(LINK_PROGRAM)

test-programs: $(BUILD)/tests/usable
$(BUILD)/tests/usable: $(OBJ)/tests/harness/probe/usable.o $(LIBRARY)
	$(LINK_PROGRAM)

# A QFunction need not use its context.
$(OBJ)/tests/%.o $(OBJ)/examples/%.o: EXTRA_FLAGS += -Wno-unused-parameter
