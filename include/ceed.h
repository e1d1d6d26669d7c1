/// @file
/// The header that clients include. In JIT-compiled code it supplies the types alone.
#ifdef CEED_RUNNING_JIT_PASS
#include <ceed/types.h>
#else
#include <ceed/ceed.h>
#endif
