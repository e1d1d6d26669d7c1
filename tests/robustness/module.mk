# These tests stand between the library and its allocator and runtime.
INTERNAL_AREAS += robustness
$(BUILD)/tests/robustness: private EXTRA_LIBS += $(addprefix -Wl$(comma)--wrap=,malloc calloc realloc posix_memalign free gpu_module_get)

# arguments.c runs a call for each argument of each public function, which are written from the headers.
$(BUILD)/generated/arguments.c: tests/robustness/arguments.awk tests/robustness/arguments.txt include/sumfact.h include/sumfact-solvers.h \
                                $(addprefix include/ceed/,ceed.h ceed-env.h backend.h jit-tools.h)
	$(call say,GEN) tests/harness/declarations $(filter %.h,$^) | awk -f $(filter-out %.h,$^) - >$@
$(OBJ)/arguments.o: $(BUILD)/generated/arguments.c $(SETTINGS)
	$(call say,CC) $(COMPILE) -O0 -MMD -MP -c $< -o $@

$(BUILD)/tests/first-init: $(OBJ)/tests/robustness/programs/first-init.o $(LIBRARY)
	$(LINK_PROGRAM)

$(BUILD)/tests/robustness: $(OBJ)/arguments.o | $(BUILD)/tests/first-init
