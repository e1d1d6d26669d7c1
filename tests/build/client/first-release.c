// With LIBRARY defined, a stand-in for the first release's library. Without, a program that is linked with it, and then run with today's.
#include <stdio.h>

#ifdef LIBRARY
const char *const CeedContextFieldTypes[4] = {NULL};
#else
extern const char *const CeedContextFieldTypes[];

int main(void) { return puts(CeedContextFieldTypes[3]) == EOF; }
#endif
