// What the staged kernels and the code that launches them agree on.
#pragma once

#define SF_STAGED_THREADS 256
#define SF_THREAD_ENTRIES 4  // of a vector: enough loads in flight to reach the memory's bandwidth
#define SF_MAX_AXES       10

#define SF_SET        0
#define SF_COPY       1
#define SF_SCALE      2
#define SF_AXPBY      3
#define SF_PRODUCT    4
#define SF_RECIPROCAL 5
#define SF_FILTER     6

#define SF_UNORIENTED           0
#define SF_SIGNS                1
#define SF_TRIDIAGONAL          2
#define SF_UNSIGNED_TRIDIAGONAL 3
