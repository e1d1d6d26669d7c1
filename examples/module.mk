# The example programs.

TUTORIALS      := $(addprefix $(BUILD)/examples/,area poisson torsion)
EXAMPLES       := $(TUTORIALS) $(BUILD)/examples/solve
PETSC_EXAMPLES := $(BUILD)/examples/petsc-solve
PETSC_OBJECTS  := $(call objects,$(wildcard examples/petsc-solve/*.c))

# A QFunction's source is named relative to where the compiler ran. With that folder, a device finds it from any other.
$(OBJ)/examples/%.o: EXTRA_FLAGS += -DSOURCE_ROOT=$(call c_string,$(CURDIR)) -fno-math-errno

$(TUTORIALS): $(BUILD)/examples/%: $(OBJ)/examples/%.o
$(BUILD)/examples/solve: $(call objects,$(wildcard examples/solve/*.c))
$(PETSC_EXAMPLES): $(PETSC_OBJECTS)
$(EXAMPLES) $(PETSC_EXAMPLES): $(LIBRARY)
	$(LINK_PROGRAM)

ifneq ($(HAVE_PETSC),)
petsc_variable = $(shell $(PKG_CONFIG) --variable=$1 $(PETSC_PACKAGE))
# petsc_program NAME: the one that was installed with PETSc, or else the one on the path.
petsc_program  = $(or $(wildcard $(call petsc_variable,prefix)/bin/$(firstword $1)),$1)

# PETSc's compiler is an MPI wrapper, which is told to wrap ours.
PETSC_CC    := OMPI_CC=$(call quote,$(CC)) MPICH_CC=$(call quote,$(CC)) $(call petsc_program,$(call petsc_variable,ccompiler))
stamp_petsc := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PETSC_PACKAGE)))

$(PETSC_OBJECTS) $(PETSC_EXAMPLES): private override CC := $(PETSC_CC)
$(PETSC_OBJECTS): $(OBJ)/petsc.stamp
$(PETSC_OBJECTS): EXTRA_FLAGS += $(stamp_petsc)
$(PETSC_EXAMPLES): private EXTRA_LIBS += $(shell $(PKG_CONFIG) --libs $(PETSC_PACKAGE)) -Wl,-rpath,$(call petsc_variable,libdir)

# The tests start ranks with the launcher of PETSc's own MPI.
export MPIEXEC ?= $(call petsc_program,mpiexec)
endif
