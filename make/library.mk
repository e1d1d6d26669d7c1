# The library, the sources embedded in it, and its pkg-config file.

.PHONY: lib
lib: $(LIBRARY) $(PKG_FILE)

$(LIB_OBJECTS): EXTRA_FLAGS += -fvisibility=hidden -DSUMFACT_LIBRARY

c_string = $(call quote,"$(subst ",\",$(subst \,\\,$1))")

# Only one object sees these, so a new commit compiles one file.
stamp_version := $(or $(shell git describe --always --dirty 2>/dev/null),unknown)
$(OBJ)/interface/core/version.o: $(OBJ)/version.stamp
$(OBJ)/interface/core/version.o: EXTRA_FLAGS += -DSUMFACT_GIT_VERSION=$(call c_string,$(stamp_version)) \
  -DSUMFACT_BUILD_CONFIGURATION=$(call c_string,CC=$(CC) OPT=$(OPT) PRECISION=$(PRECISION) $(strip $(FEATURES)))

# The first JIT source root if the headers are not beside the library.
$(OBJ)/interface/core/jit-settings.o: EXTRA_FLAGS += -DSUMFACT_INCLUDE_DIR=$(call c_string,$(CURDIR)/include/)

# Where a runtime looks for its vendor's libraries if the loader does not find them.
$(filter $(OBJ)/backends/gpu/runtime/%,$(LIB_OBJECTS)): EXTRA_FLAGS += -DSUMFACT_CUDA_DIR=$(call c_string,$(CUDA_DIR)) \
  -DSUMFACT_ROCM_DIR=$(call c_string,$(ROCM_DIR))

# The copy of types.h that is embedded and installed needs no flag to agree with the library.
TYPES_HEADER := $(BUILD)/generated/include/ceed/types.h
$(TYPES_HEADER): include/ceed/types.h $(SETTINGS)
	$(call say,GEN) sed 's/^.ifdef SUMFACT_SINGLE_PRECISION/#if $(if $(PRECISION_FLAGS),1,0)/' $< >$@

stamp_embedded := include/ceed.h $(TYPES_HEADER) include/ceed/ceed-f64.h include/ceed/ceed-f32.h include/ceed/macros.h \
                  $(filter-out %.md,$(shell find jit-source $(wildcard include/ceed/jit-source) -type f ! -name '.*' | LC_ALL=C sort))
# With the embedded files, these decide what text a program becomes. See jit_text_version.
SOURCE_WRITERS := $(sort $(wildcard backends/jit/*.[ch])) backends/gpu/source.c
$(BUILD)/generated/embedded.c: make/embed.sh $(stamp_embedded) $(SOURCE_WRITERS) $(OBJ)/embedded.stamp
	$(call say,GEN) sh make/embed.sh "$$(cat $(stamp_embedded) $(SOURCE_WRITERS) | sha256sum)" $(stamp_embedded) >$@

$(OBJ)/embedded.o: $(BUILD)/generated/embedded.c backends/jit/embedded.h $(SETTINGS)
	$(call say,CC) $(COMPILE) $(EXTRA_FLAGS) -c $< -o $@

stamp_objects = $(LIB_OBJECTS)

# clang leaves a sanitizer's runtime for the program to supply.
NO_UNDEFINED := $(if $(findstring -fsanitize,$(LINK)),,-Wl$(comma)--no-undefined)

# The library stays loaded once opened, because OpenMP's and the drivers' threads outlive a dlclose.
$(LIBDIR)/$(SONAME): $(LIB_OBJECTS) $(OBJ)/objects.stamp
	$(call say,LINK) $(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete $(NO_UNDEFINED) $(LIB_OBJECTS) -Wl,--as-needed $(SYSTEM_LIBS) $(LDLIBS) -o $@

# The linker looks for this name, and so do programs that were linked before the soname had a number.
$(LIBDIR)/libceed.so: $(LIBDIR)/$(SONAME)
	$(call say,LN) ln -sf $(SONAME) $@

# One object with its hidden names made local, so that they cannot clash with a client's.
$(LIBDIR)/libceed.a: $(LIB_OBJECTS) $(OBJ)/objects.stamp
	$(call say,AR) $(CC) -r -nostdlib $(LIB_OBJECTS) -o $(OBJ)/libceed.o && $(OBJCOPY) --localize-hidden $(OBJ)/libceed.o && \
	  rm -f $@ && $(AR) rcs $@ $(OBJ)/libceed.o

# pkg_file PREFIX,LIBDIR,FLAGS: the command that prints ceed.pc.
pkg_file = printf '%s\n' $(call quote,prefix=$(subst $(space),\$(space),$1)) 'includedir=$${prefix}/include' 'libdir=$2' \
  $(call quote,cflags_extra=$(OPT)) '' 'Name: CEED' 'Description: Sumfact, matrix-free finite-element operators' 'Version: 1.0.0' \
  '$(strip Cflags: -I$${includedir} $3)' 'Libs: -L$${libdir} -lceed' $(call quote,Libs.private: $(strip $(SYSTEM_LIBS) $(SANITIZE_FLAGS)))

$(PKG_FILE): $(SETTINGS)
	$(call say,GEN) $(call pkg_file,$(CURDIR),$(if $(filter /%,$(LIBDIR)),,$${prefix}/)$(LIBDIR),$(PRECISION_FLAGS)) >$@
