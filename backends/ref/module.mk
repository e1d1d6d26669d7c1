# Neither flag changes a result. Without them gcc vectorises no loop that has a choice or a square root in it.
$(OBJ)/backends/ref/formulas/%.o: EXTRA_FLAGS += -fno-trapping-math -fno-math-errno
