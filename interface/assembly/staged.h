// The staged route of the diagonal, the point blocks and the matrix.
#pragma once

#include "interface/assembly/assembly.h"

// Assembles one plain operator into `bindings->out[0]`, as Bindings describes. It has active groups on both sides.
int staged_assemble(CeedOperator op, Task task, bool from_cache, Bindings *bindings);
// Where an element reaches an entry of the vector twice, entries off the diagonal of its matrix land on the operator's diagonal or point
// blocks. No route counts those: this adds them, going through such elements alone.
int staged_add_repeats(CeedOperator op, Task task, bool from_cache, Bindings *bindings);
