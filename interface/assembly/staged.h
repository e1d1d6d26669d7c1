// The staged route of the diagonal, the point blocks and the matrix.
#pragma once

#include "interface/assembly/assembly.h"

// Assembles one plain operator into `bindings->out[0]`, as Bindings describes. It has active groups on both sides.
int staged_assemble(CeedOperator op, Task task, Bindings *bindings);
