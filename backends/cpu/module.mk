# The kernels are built once for each instruction set and precision. They are unrolled by hand, so -O2 serves best.
CPU_KERNELS := $(OBJ)/backends/cpu/kernels
$(CPU_KERNELS)/%.o: EXTRA_FLAGS += $(if $(filter -O -O3,$(OPT)),-O2) $(if $(filter -g%,$(OPT) $(CFLAGS)),-g1)
$(CPU_KERNELS)/%.o: EXTRA_FLAGS += $(if $(SANITIZE)$(filter -O0 -Og,$(OPT)),-DKERNELS_ARE_PLAIN)

# Those of operators at points leave their unrolling to the compiler.
CPU_POINTS := $(OBJ)/backends/cpu/points
$(CPU_POINTS)/%.o: EXTRA_FLAGS += $(if $(SANITIZE)$(filter -O0 -Og,$(OPT)),-DKERNELS_ARE_PLAIN)

ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
$(CPU_KERNELS)/avx2.o $(CPU_KERNELS)/avx2-single.o $(CPU_POINTS)/avx2.o: EXTRA_FLAGS += -mavx2 -mfma
$(CPU_KERNELS)/avx512.o $(CPU_KERNELS)/avx512-single.o $(CPU_POINTS)/avx512.o: EXTRA_FLAGS += -mavx2 -mfma -mavx512f -mavx512vl -mavx512dq
endif
