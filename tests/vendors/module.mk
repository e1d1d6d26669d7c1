# The selector's parser is hidden inside the library, so its tests link their own copy.
SELECTOR_SOURCES := backends/gpu/discovery/selector.c backends/jit/fault.c tests/vendors/programs/selector-properties.c
$(BUILD)/tests/vendors: $(call objects,$(SELECTOR_SOURCES) $(addprefix backends/jit/,program.c text.c) \
                        $(if $(HAVE_LEVEL_ZERO),backends/gpu/runtime/level-zero/spirv.c))

$(BUILD)/tests/open: $(OBJ)/tests/vendors/programs/open.o $(LIBRARY)
	$(LINK_PROGRAM)

$(BUILD)/tests/compile-hip: $(call objects,tests/vendors/programs/compile-hip.c backends/jit/text.c backends/jit/fault.c \
                            $(addprefix backends/gpu/runtime/,hip/hiprtc.c library.c))
	$(LINK_PROGRAM)

TEST_EXTRAS += $(BUILD)/tests/open $(BUILD)/bakeoff $(if $(HAVE_HIP),$(BUILD)/tests/compile-hip)

.PHONY: test-doubles test-native-code fuzz-selector
test-doubles: test-programs
	@BUILD=$(call quote,$(BUILD)) LIBDIR=$(call quote,$(LIBDIR)) AREAS=doubles tests/run
test-native-code: test-programs
	@BUILD=$(call quote,$(BUILD)) LIBDIR=$(call quote,$(LIBDIR)) AREAS=native-code WHOLE=1 V=1 tests/run

# Needs CC=clang.
fuzz-selector: $(BUILD)/tests/fuzz-selector
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=256 -artifact_prefix=$(BUILD)/
$(BUILD)/tests/fuzz-selector: $(SELECTOR_SOURCES)
	$(call say,CC) $(CC) -I. -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $^ -o $@
