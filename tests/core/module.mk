# These tests reach the resource parser and the scratch pool.
INTERNAL_AREAS += core

# `make fuzz-resource CC=clang` runs libFuzzer on the parser that resources.c tries with seeded strings.
FUZZ_SECONDS ?= 60

.PHONY: fuzz-resource
fuzz-resource: $(BUILD)/tests/fuzz-resource
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -dict=tests/core/fuzz/words.dict -artifact_prefix=$(BUILD)/

$(BUILD)/tests/fuzz-resource: tests/core/fuzz/main.c backends/resource.c
	$(call say,CC) $(CC) -I. -Iinclude -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $^ -o $@
