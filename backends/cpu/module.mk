# The kernels are built once for each instruction set. They are unrolled by hand, so -O2 serves best.
CPU_KERNELS := $(OBJ)/backends/cpu/kernels
$(CPU_KERNELS)/%.o: EXTRA_FLAGS += $(if $(filter -O -O3,$(OPT)),-O2) $(if $(filter -g%,$(OPT) $(CFLAGS)),-g1)
$(CPU_KERNELS)/%.o: EXTRA_FLAGS += $(if $(SANITIZE)$(filter -O0 -Og,$(OPT)),-DKERNELS_ARE_PLAIN)

ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
$(CPU_KERNELS)/avx2.o: EXTRA_FLAGS += -mavx2 -mfma
$(CPU_KERNELS)/avx512.o: EXTRA_FLAGS += -mavx2 -mfma -mavx512f -mavx512vl -mavx512dq
endif
