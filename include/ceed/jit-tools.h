/// @file
/// Finding QFunction sources. A path may end in ":name".
#ifndef CEED_JIT_TOOLS_H
#define CEED_JIT_TOOLS_H

#include <ceed.h>

/// Whether the file can be opened.
CEED_EXTERN int CeedCheckFilePath(Ceed ceed, const char *source_file_path, bool *is_valid);

/// Points into `absolute_file_path` at its first "ceed/jit-source".
CEED_EXTERN int CeedGetJitRelativePath(const char *absolute_file_path, const char **relative_file_path);

/// The path under the first source root that holds the file. The caller frees it.
CEED_EXTERN int CeedGetJitAbsolutePath(Ceed ceed, const char *relative_file_path, const char **absolute_file_path);

#endif
