# The lists of what is built, which a module.mk may change.

objects = $(patsubst %.c,$(OBJ)/%.o,$1)

ABSENT_RUNTIMES := $(if $(HAVE_CUDA),,cuda) $(if $(HAVE_OPENCL),,opencl) $(if $(HAVE_HIP),,hip) $(if $(HAVE_LEVEL_ZERO),,level-zero)
LIB_SOURCES     := $(filter-out $(ABSENT_RUNTIMES:%=backends/gpu/runtime/%/%),$(call find,interface backends,*.c))
LIB_OBJECTS      = $(call objects,$(LIB_SOURCES)) $(OBJ)/embedded.o
LIBRARY         := $(LIBDIR)/libceed.$(if $(call is_on,$(STATIC)),a,so)
# The number changes only if a program that is already linked would stop working.
SONAME          := libceed.so.1
PKG_FILE        := $(LIBDIR)/pkgconfig/ceed.pc

# How a program links with the library. Its recipe is `$(LINK_PROGRAM)`, and its prerequisites are its objects and $(LIBRARY).
RPATH        = -Xlinker -rpath -Xlinker $(call quote,$(abspath $(LIBDIR)))
LINK_PROGRAM = $(call say,LINK) $(LINK) $(filter %.o,$^) $(filter %.so %.a,$^) $(RPATH) $(EXTRA_LIBS) -Wl,--as-needed $(SYSTEM_LIBS) $(LDLIBS) -o $@

TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))

# examples/module.mk lists the programs and gives their rules.
EXAMPLES       :=
PETSC_EXAMPLES :=

# Each area is one program, made of tests/AREA/*.c and the harness. One that is also in INTERNAL_AREAS links the library's objects, and
# so reaches hidden functions. TEST_EXTRAS holds whatever else the tests need built.
TEST_AREAS     := $(filter-out harness,$(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*.c)))))
INTERNAL_AREAS :=
TEST_EXTRAS    :=
HARNESS        := $(call objects,$(wildcard tests/harness/*.c))
