# Sumfact's build. docs/building.md describes the targets and variables.
#
# Sources are found by wildcard. A folder with special needs has a module.mk, which is read after the lists of files are made and before
# they are used. It may change those lists, add rules, and set EXTRA_FLAGS on an object or EXTRA_LIBS on a program.

MAKEFLAGS += --no-builtin-rules --no-print-directory
# Every core is used, unless -j says otherwise or clean has to come first.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: deps FORCE

ifneq ($(filter deps,$(MAKECMDGOALS)),)

# The other goals go to a new make, which sees the packages that deps has installed.
LATER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
deps:
	@sh make/deps.sh $(PACKAGES)
	$(if $(LATER_GOALS),+@$(MAKE) $(LATER_GOALS))
$(LATER_GOALS): deps
	@:

else

include make/config.mk
include make/files.mk
include $(wildcard backends/*/module.mk tests/*/module.mk examples/module.mk)
include make/library.mk
include make/programs.mk
include make/install.mk

.PHONY: all test coverage fuzz lint format clean

all: lib tools examples

test: test-programs
	@BUILD=$(call quote,$(BUILD)) LIBDIR=$(call quote,$(LIBDIR)) tests/run

coverage:
	@mkdir -p $(BUILD)/coverage && find $(BUILD)/coverage -name '*.gcda' -delete
	+@$(MAKE) test BUILD=$(BUILD)/coverage LIBDIR=$(BUILD)/coverage/lib OPT="-O1 --coverage -fprofile-update=single" SCRIPTS=0 PETSC=0
	@sh make/coverage.sh $(BUILD)/coverage

fuzz: fuzz-resource fuzz-selector fuzz-jit

# clang-tidy needs a file's headers, so it leaves out what this machine cannot build.
TIDY_SOURCES ?= $(LIB_SOURCES) $(filter-out $(if $(HAVE_PETSC),,examples/petsc%),$(call find,tools examples benchmarks,*.c)) \
                $(wildcard $(TEST_AREAS:%=tests/%/*.c) tests/harness/*.c)
TIDY_DEFINES := $(foreach name,SUMFACT_GIT_VERSION SUMFACT_BUILD_CONFIGURATION SUMFACT_INCLUDE_DIR SUMFACT_CUDA_DIR SUMFACT_ROCM_DIR \
                  TEST_SOURCE_ROOT TEST_BUILD,-D$(name)='""')
TIDY_PETSC    = $(if $(HAVE_PETSC),$(stamp_petsc) $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(PETSC_CC) -show))))
lint:
	@TIDY_SOURCES='$(TIDY_SOURCES)' sh make/lint.sh $(BASE_FLAGS) $(FEATURE_FLAGS) $(TIDY_PETSC) $(TIDY_DEFINES)

format:
	clang-format -i $$(git ls-files '*.c' '*.h' '*.cpp' ':!include/ceedf.h' ':!include/ceed/fortran.h')
	.deps/python/bin/ruff format .

clean:
	rm -rf $(BUILD)/obj $(BUILD)/generated $(BUILD)/bin $(BUILD)/tests $(BUILD)/examples $(BUILD)/install $(BUILD)/bakeoff $(BUILD)/workloads $(BUILD)/setup
	rm -f $(LIBDIR)/libceed.so $(LIBDIR)/$(SONAME) $(LIBDIR)/libceed.a $(PKG_FILE)

-include $(call find,$(OBJ),*.d)

endif
