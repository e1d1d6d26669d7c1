# These tests call the JIT's own functions.
INTERNAL_AREAS += jit

# `make fuzz-jit CC=clang` runs libFuzzer on the parsers that parsers.c replays.
FUZZ_JIT_SOURCES := tests/jit/fuzz/main.c tests/jit/fuzz/parsers.c $(addprefix backends/jit/,cache.c digest.c fault.c flatten.c idioms.c tokens.c translate.c scan.c source.c text.c)
FUZZ_SECONDS     ?= 60

.PHONY: fuzz-jit
fuzz-jit: $(BUILD)/tests/fuzz-jit
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -dict=tests/jit/fuzz/words.dict -artifact_prefix=$(BUILD)/

$(BUILD)/tests/fuzz-jit: $(FUZZ_JIT_SOURCES) $(BUILD)/generated/embedded.c
	$(call say,CC) $(CC) -I. -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $^ -o $@

$(BUILD)/tests/jit: $(OBJ)/tests/jit/fuzz/parsers.o $(OBJ)/tests/vendors/vendors.o
