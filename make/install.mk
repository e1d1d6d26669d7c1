# Installation. Only ceed.pc records the prefix, so the rest can be moved.

DESTINATION     := $(call quote,$(DESTDIR)$(prefix))
INSTALLED_TOOLS := $(TOOLS:$(BUILD)/bin/%=$(BUILD)/install/%)

$(INSTALLED_TOOLS): private RPATH = '-Wl,-rpath,$$ORIGIN/../lib'
$(INSTALLED_TOOLS): $(BUILD)/install/%: $(OBJ)/tools/%.o $(LIBRARY)
	$(LINK_PROGRAM)

.PHONY: install
install: lib $(INSTALLED_TOOLS) $(TYPES_HEADER)
	@for header in $(call find,include,*.h); do install -D -m 644 $$header $(DESTINATION)/$$header || exit; done
	@install -m 644 $(TYPES_HEADER) $(DESTINATION)/include/ceed
	@install -d $(DESTINATION)/lib/pkgconfig $(DESTINATION)/bin
	@install -m 644 $(LIBRARY) $(DESTINATION)/lib
	@$(call pkg_file,$(if $(filter /%,$(firstword $(prefix))),,$(CURDIR)/)$(prefix),$${prefix}/lib) >$(DESTINATION)/lib/pkgconfig/ceed.pc
	$(if $(TOOLS),@install $(INSTALLED_TOOLS) $(DESTINATION)/bin)
	@echo installed in $(DESTINATION)
