// What a QFunction's source expects of the system headers, which are empty on a device. It comes after our own library text, so its
// macros reach only the user's source and the generated kernel.
#ifdef __cplusplus
#include "cpp.h"
#else
#include "opencl.h"
#endif
