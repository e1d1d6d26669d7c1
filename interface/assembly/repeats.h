// Where an element reaches an entry of the vector twice, entries off the diagonal of its matrix land on the operator's diagonal or point
// blocks. No route counts those.
#pragma once

#include "interface/assembly/assembly.h"

// Adds them to the bindings' target, which holds the rest.
int repeats_add(CeedOperator op, Task task, Bindings *bindings);
