// What this build is.
#include "interface/core/object.h"

int CeedGetVersion(int *major, int *minor, int *patch, bool *release) {
  if (major) *major = CEED_VERSION_MAJOR;
  if (minor) *minor = CEED_VERSION_MINOR;
  if (patch) *patch = CEED_VERSION_PATCH;
  if (release) *release = CEED_VERSION_RELEASE;
  return CEED_ERROR_SUCCESS;
}

int CeedGetGitVersion(const char **git_version) {
  REQUIRE_ON(NULL, git_version);
  *git_version = SUMFACT_GIT_VERSION;
  return CEED_ERROR_SUCCESS;
}

int CeedGetBuildConfiguration(const char **build_config) {
  REQUIRE_ON(NULL, build_config);
  *build_config = SUMFACT_BUILD_CONFIGURATION;
  return CEED_ERROR_SUCCESS;
}

int CeedGetScalarType(CeedScalarType *scalar_type) {
  REQUIRE_ON(NULL, scalar_type);
  *scalar_type = CEED_SCALAR_TYPE;
  return CEED_ERROR_SUCCESS;
}
