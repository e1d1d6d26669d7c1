# The cache is hidden inside the library, so the tool that reports on it links its own copy.
$(BUILD)/bin/sumfact-info $(BUILD)/install/sumfact-info: $(call objects,$(addprefix backends/jit/,cache.c digest.c fault.c text.c))
