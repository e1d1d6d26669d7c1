# The user's settings, what this machine has, and the flags that follow from both.

BUILD     ?= build
LIBDIR    ?= $(if $(filter build,$(BUILD)),lib,$(BUILD)/lib)
OBJ       := $(BUILD)/obj
prefix    ?= /usr/local
OPT       ?= -O3
CFLAGS    ?= -Wall -Wextra
PRECISION ?= double
CUDA_DIR  ?= $(or $(CUDA_HOME),$(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),$(wildcard /usr/local/cuda))
ROCM_DIR  ?= $(or $(ROCM_PATH),$(wildcard /opt/rocm))
OBJCOPY   ?= $(shell $(CC) -print-prog-name=objcopy)
PKG_CONFIG ?= pkg-config

empty :=
comma := ,
space := $(empty) $(empty)
quote  = '$(subst ','\'',$1)'
is_on  = $(filter-out 0 no,$1)
# find FOLDERS,PATTERN: the matching files at any depth.
find   = $(sort $(foreach entry,$(wildcard $(1:=/*)),$(call find,$(entry),$2) $(filter $(subst *,%,$2),$(entry))))
# probe FLAGS: 1 if the compiler accepts an empty file with these flags.
probe  = $(shell $(CC) $(CPPFLAGS) -x c /dev/null $1 -o /dev/null >/dev/null 2>&1 && echo 1)
# say VERB: starts a recipe line, which prints as the verb and its target unless V=1.
say    = $(if $(call is_on,$(V))$(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '%-6s %s\n' $1 $@;) mkdir -p $(@D);

ifeq ($(filter single double,$(PRECISION)),)
$(error PRECISION is '$(PRECISION)', and must be single or double)
endif

# Each feature is on if it is found, and NAME=0 turns it off. A static library's clients link with -lceed -lm alone, so it takes
# OpenMP and OpenBLAS only on request.
CUDA_FLAGS := $(if $(filter-out /usr,$(CUDA_DIR)),-isystem $(call quote,$(CUDA_DIR)/include))
HIP_FLAGS  := $(if $(filter-out /usr,$(ROCM_DIR)),-isystem $(call quote,$(ROCM_DIR)/include)) -D__HIP_PLATFORM_AMD__
ifneq ($(call is_on,$(STATIC)),)
OPENMP   ?= 0
OPENBLAS ?= 0
endif
wanted = $(or $(filter undefined,$(origin $1)),$(call is_on,$($1)))
HAVE_CUDA       := $(and $(call wanted,CUDA),$(call probe,-E $(CUDA_FLAGS) -include cuda.h -include nvrtc.h))
HAVE_OPENCL     := $(and $(call wanted,OPENCL),$(call probe,-E -include CL/cl.h))
HAVE_HIP        := $(and $(call wanted,HIP),$(call probe,-M $(HIP_FLAGS) -include hip/hip_runtime_api.h))
HAVE_LEVEL_ZERO := $(and $(call wanted,LEVEL_ZERO),$(call probe,-E -include level_zero/ze_api.h))
HAVE_OPENMP     := $(and $(call wanted,OPENMP),$(call probe,-fopenmp -fPIC -shared -include omp.h))
HAVE_OPENBLAS   := $(and $(call wanted,OPENBLAS),$(shell $(PKG_CONFIG) --exists openblas 2>/dev/null && echo 1))
FEATURES        := $(foreach name,CUDA OPENCL HIP LEVEL_ZERO OPENMP OPENBLAS,$(if $(HAVE_$(name)),$(name)))

PETSC_PACKAGE := $(or $(wildcard $(PETSC_DIR:=/$(PETSC_ARCH)/lib/pkgconfig/PETSc.pc)),PETSc)
HAVE_PETSC    := $(and $(call wanted,PETSC),$(shell $(PKG_CONFIG) --exists $(PETSC_PACKAGE) 2>/dev/null && echo 1))

PRECISION_FLAGS := $(if $(filter single,$(PRECISION)),-DSUMFACT_SINGLE_PRECISION)
OPENMP_FLAGS    := $(if $(HAVE_OPENMP),-fopenmp)
SANITIZE_FLAGS  := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# CeedPragmaSIMD is a hint, but clang warns when it cannot follow it.
QUIET_HINTS     := $(if $(call probe,-E -Werror -Wpass-failed),-Wno-pass-failed)

# What the build needs is kept apart from CFLAGS and OPT, which users replace.
BASE_FLAGS    := -I. -Iinclude -std=c11 -D_GNU_SOURCE -fPIC -pthread -ffp-contract=fast -fopenmp-simd $(OPENMP_FLAGS) $(PRECISION_FLAGS)
FEATURE_FLAGS := $(FEATURES:%=-DSUMFACT_HAVE_%) $(if $(HAVE_CUDA),$(CUDA_FLAGS)) $(if $(HAVE_HIP),$(HIP_FLAGS)) \
                 $(if $(HAVE_OPENBLAS),$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags openblas)))
SYSTEM_LIBS   := $(if $(HAVE_OPENBLAS),$(shell $(PKG_CONFIG) --libs openblas)) $(OPENMP_FLAGS) -pthread -ldl -lm

COMPILE = $(CC) $(BASE_FLAGS) $(FEATURE_FLAGS) $(SANITIZE_FLAGS) $(CPPFLAGS) $(OPT) $(CFLAGS) $(QUIET_HINTS)
LINK    = $(CC) $(SANITIZE_FLAGS) $(OPT) $(CFLAGS) $(LDFLAGS)

# A stamp holds the value of stamp_NAME and is rewritten only when that changes, so a target can depend on a value.
$(OBJ)/%.stamp: FORCE
	@mkdir -p $(@D); value=$(call quote,$(stamp_$*)); [ -f $@ ] && [ "$$value" = "$$(cat $@)" ] || printf '%s\n' "$$value" >$@

stamp_flags = $(COMPILE) $(LDFLAGS) $(LDLIBS) $(SYSTEM_LIBS) $(STATIC) $(CURDIR)
SETTINGS    = $(OBJ)/flags.stamp $(wildcard Makefile make/*.mk */module.mk */*/module.mk)

$(OBJ)/%.o: %.c $(SETTINGS)
	$(call say,CC) $(COMPILE) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

report = @printf '%-11s %s\n' '$1' $(call quote,$(if $(HAVE_$2),yes,no: $3))

.PHONY: info
info:
	@printf '%-11s %s\n' compiler $(call quote,$(CC) $(OPT) $(CFLAGS)) precision $(PRECISION) library $(LIBRARY) prefix $(call quote,$(prefix))
	$(call report,OpenMP,OPENMP,use gcc; or install libomp-dev for clang)
	$(call report,OpenBLAS,OPENBLAS,install libopenblas-dev and pkg-config)
	$(call report,CUDA,CUDA,install the CUDA toolkit and set CUDA_DIR)
	$(call report,HIP,HIP,install libamdhip64-dev; or ROCm and set ROCM_DIR)
	$(call report,OpenCL,OPENCL,install ocl-icd-opencl-dev)
	$(call report,Level Zero,LEVEL_ZERO,install libze-dev)
	$(call report,PETSc,PETSC,install libpetsc-real-dev; or set PETSC_DIR)
