// What arguments.c shares with the calls that arguments.awk writes.
#pragma once

#include <ceed/jit-tools.h>
#include <sumfact-solvers.h>

#include "tests/harness/harness.h"

// An object of each kind, named for its type, and those that some functions need in their place.
typedef struct {
  Ceed                     aCeed;
  CeedVector               aCeedVector;
  CeedElemRestriction      aCeedElemRestriction, points;
  CeedBasis                aCeedBasis;
  CeedQFunction            aCeedQFunction;
  CeedQFunctionField       aCeedQFunctionField;
  CeedQFunctionContext     aCeedQFunctionContext;
  CeedContextFieldLabel    aCeedContextFieldLabel;
  CeedOperator             aCeedOperator, composite;
  CeedOperatorField        aCeedOperatorField;
  CeedOperatorAssemblyData aCeedOperatorAssemblyData;
  CeedQFunctionUser        function;
  CeedObject               aCeedObject;
  SumfactSolver            aSumfactSolver;
  SumfactMultigrid         aSumfactMultigrid;
} Objects;

// Makes every call that has one bad argument, and gives its code to `call_judge`.
void calls_make(const Objects *objects);
// Zeroed memory for an output or an array.
void *zeros(void);
void  call_judge(const Objects *objects, const char *function, const char *argument, const char *value, int code);
