# The dense oracle calls nothing of the library, and would take most of the time of a sanitized run.
$(OBJ)/tests/operator/oracle.o: EXTRA_FLAGS += $(if $(SANITIZE),-fno-sanitize=all -O2)
