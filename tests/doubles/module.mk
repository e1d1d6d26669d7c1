# The test doubles, which stand in for vendors' drivers. They are built without sanitizers, as a driver is, and are never installed.
TEST_AREAS := $(filter-out doubles,$(TEST_AREAS))

DOUBLES     := $(BUILD)/tests/doubles
LINK_DOUBLE  = $(call say,CC) $(CC) $(BASE_FLAGS) $(FEATURE_FLAGS) $(CPPFLAGS) -O1 -g -Wall -Wextra -fvisibility=hidden -shared -Wl,-z,nodelete \
               $(filter %.c,$^) $(EXTRA_FLAGS) -o $@
# A HIP double answers to every name under which the runtime and its compiler are looked for.
NAME_AS_HIP  = for name in libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7 libhiprtc.so.6; do ln -sf $(@F) $(@D)/$$name; done

$(DOUBLES)/level-zero/driver.so: private EXTRA_FLAGS = -lOpenCL
$(DOUBLES)/level-zero/driver.so: $(wildcard tests/doubles/*.[ch] tests/doubles/level-zero/*) $(SETTINGS)
	$(LINK_DOUBLE)

$(DOUBLES)/hip/double.so: private EXTRA_FLAGS = -fcf-protection=none -DDEVICE_LANGUAGE=$(call c_string,$(CURDIR)/tests/doubles/hip/device-language.h)
$(DOUBLES)/hip/double.so: $(wildcard tests/doubles/*.[ch] tests/doubles/hip/*) $(addprefix backends/jit/,program.c text.c fault.c) $(SETTINGS)
	$(LINK_DOUBLE) && $(NAME_AS_HIP)

$(DOUBLES)/hip-cuda/double.so: private EXTRA_FLAGS = -L$(CUDA_DIR)/lib64 -L$(CUDA_DIR)/lib64/stubs -Wl,-rpath,$(CUDA_DIR)/lib64 -lcuda -lnvrtc
$(DOUBLES)/hip-cuda/double.so: tests/doubles/hip-cuda/forward.c $(SETTINGS)
	$(LINK_DOUBLE) && $(NAME_AS_HIP)

$(DOUBLES)/opencl/layer.so: tests/doubles/opencl/layer.c $(SETTINGS)
	$(LINK_DOUBLE)

TEST_EXTRAS += $(if $(HAVE_OPENCL),$(DOUBLES)/opencl/layer.so)
TEST_EXTRAS += $(if $(and $(HAVE_LEVEL_ZERO),$(HAVE_OPENCL)),$(DOUBLES)/level-zero/driver.so) $(if $(HAVE_HIP),$(DOUBLES)/hip/double.so)
