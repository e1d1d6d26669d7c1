// What a QFunction's source expects of the system headers, which are empty on a device. It comes after all of our own text, so its
// macros reach only the user's source. The SF_HOST_ macros come before it.

#define SF_QUOTE(text)        #text
#define SF_QUOTE_VALUE(macro) SF_QUOTE(macro)

// The host's block may lack the type's last padding, and may go on past it. But if pointers differ in size, a larger block may as well
// have its members elsewhere.
#define SF_PADDED_BYTES(alignment) ((SF_HOST_CONTEXT_BYTES + (alignment)-1) / (alignment) * (alignment))
#define SF_CONTEXT_FITS(bytes, alignment) \
  (!SF_HOST_CONTEXT_BYTES ||              \
   (sizeof(void *) == SF_HOST_POINTER_BYTES ? (bytes) <= SF_PADDED_BYTES(alignment) : SF_PADDED_BYTES(alignment) % (bytes) == 0))
#define SF_CONTEXT_MISFIT "the type of the context does not fit the " SF_QUOTE_VALUE(SF_HOST_CONTEXT_BYTES) " bytes that the host gave it"

#ifdef __cplusplus
#include "cpp.h"
#else
#include "opencl.h"
#endif
