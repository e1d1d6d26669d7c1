# This area's C tests call Fortran subroutines. Without gfortran it is left out, and names.sh says so.
ifeq ($(shell command -v gfortran),)
TEST_AREAS := $(filter-out fortran,$(TEST_AREAS))
else
# A QFunction uses few of its 35 arguments.
FORTRAN_FLAGS := -O1 -fPIC -frecursive -Wall -Wno-unused-dummy-argument -Iinclude -I. $(PRECISION_FLAGS) $(filter -Werror,$(CFLAGS))

$(OBJ)/tests/fortran/%.o: tests/fortran/%.F90 tests/fortran/common.inc include/ceedf.h include/ceed/fortran.h $(SETTINGS)
	$(call say,FC) gfortran $(FORTRAN_FLAGS) -ffree-line-length-none -c $< -o $@
$(OBJ)/tests/fortran/%.o: tests/fortran/%.f include/ceedf.h include/ceed/fortran.h $(SETTINGS)
	$(call say,FC) gfortran $(FORTRAN_FLAGS) -c $< -o $@

$(BUILD)/tests/fortran: $(patsubst %,$(OBJ)/%.o,$(basename $(wildcard tests/fortran/*.F90 tests/fortran/*.f)))
$(BUILD)/tests/fortran: private EXTRA_LIBS += -lgfortran
endif
