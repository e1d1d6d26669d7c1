# These tests reach the resource parser and the scratch pool, and make the library's allocations fail.
INTERNAL_AREAS += core
$(BUILD)/tests/core: private EXTRA_LIBS += -Wl,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign
