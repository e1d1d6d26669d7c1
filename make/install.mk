# Installation. Only ceed.pc records the prefix, so the rest can be moved.

DESTINATION     := $(call quote,$(DESTDIR)$(prefix))
INSTALLED_TOOLS := $(TOOLS:$(BUILD)/bin/%=$(BUILD)/install/%)

$(INSTALLED_TOOLS): private RPATH = '-Wl,-rpath,$$ORIGIN/../lib'
$(INSTALLED_TOOLS): $(BUILD)/install/%: $(OBJ)/tools/%.o $(LIBRARY)
	$(LINK_PROGRAM)

# What find_package(Sumfact) reads. A static library's clients also link what it needs.
CMAKE_FILES     := $(patsubst make/cmake/%.in,$(BUILD)/install/cmake/%,$(wildcard make/cmake/*.in))
CMAKE_LIBS      := $(if $(call is_on,$(STATIC)),$(strip $(SYSTEM_LIBS) $(SANITIZE_FLAGS)),-lm)
LIBRARY_FILE    := $(if $(call is_on,$(STATIC)),libceed.a,$(SONAME))
SUMFACT_VERSION  = $(subst $(space),.,$(shell sed -n 's/^.define SUMFACT_VERSION_[A-Z]* *//p' include/sumfact.h))

$(CMAKE_FILES): $(BUILD)/install/cmake/%: make/cmake/%.in include/sumfact.h $(SETTINGS)
	$(call say,GEN) sed -e 's|@VERSION@|$(SUMFACT_VERSION)|' -e 's|@PRECISION@|$(PRECISION)|' -e 's|@LIBRARY@|$(LIBRARY_FILE)|' \
	  -e 's|@KIND@|$(if $(call is_on,$(STATIC)),STATIC,SHARED)|' -e $(call quote,s|@LIBS@|$(subst $(space),;,$(CMAKE_LIBS))|) $< >$@

.PHONY: install
install: lib $(INSTALLED_TOOLS) $(TYPES_HEADER) $(CMAKE_FILES)
	@for header in $(call find,include,*.h); do install -D -m 644 $$header $(DESTINATION)/$$header || exit; done
	@install -m 644 $(TYPES_HEADER) $(DESTINATION)/include/ceed
	@install -d $(DESTINATION)/lib/pkgconfig $(DESTINATION)/lib/cmake/Sumfact $(DESTINATION)/bin
	@install -m 644 $(LIBDIR)/$(LIBRARY_FILE) $(DESTINATION)/lib
	$(if $(call is_on,$(STATIC)),,@ln -sf $(SONAME) $(DESTINATION)/lib/libceed.so)
	@install -m 644 $(CMAKE_FILES) $(DESTINATION)/lib/cmake/Sumfact
	@$(call pkg_file,$(if $(filter /%,$(firstword $(prefix))),,$(CURDIR)/)$(prefix),$${prefix}/lib) >$(DESTINATION)/lib/pkgconfig/ceed.pc
	$(if $(TOOLS),@install $(INSTALLED_TOOLS) $(DESTINATION)/bin)
	@echo installed in $(DESTINATION)
