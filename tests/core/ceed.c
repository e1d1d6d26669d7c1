// A Ceed's references, views, versions, requests and JIT settings.
#include "interface/core/ceed.h"

#include <ceed/jit-tools.h>

#include "tests/core/view.h"

TEST(references_keep_a_ceed_alive) {
  Ceed       own, copy = NULL, parent, owner;
  CeedVector x;

  CHECK_OK(CeedInit(test_resource(), &own));
  CHECK_OK(CeedReferenceCopy(ceed, &copy));
  CHECK_OK(CeedReferenceCopy(own, &copy));
  CHECK_OK(CeedReferenceCopy(copy, &copy));
  CHECK_OK(CeedGetParent(own, &parent));
  CHECK(copy == own && parent == own && CeedObjectReturnCeed((CeedObject)own) == own && ceed->object.ref_count == 1);
  CHECK_OK(CeedVectorCreate(own, 1, &x));
  CHECK_OK(CeedReference(own));
  CHECK_OK(CeedDestroy(&(Ceed){own}));
  CHECK_OK(CeedDestroy(&parent));
  CHECK_OK(CeedDestroy(&own));
  CHECK_OK(CeedDestroy(&own));
  CHECK_OK(CeedObjectGetCeed((CeedObject)x, &owner));
  CHECK(!own && owner == copy);
  CHECK_OK(CeedObjectDestroy((CeedObject *)&owner));
  CHECK_OK(CeedDestroy(&copy));
  CHECK(CeedVectorReturnCeed(x)->object.ref_count == 1);
  CHECK_OK(CeedObjectDestroy((CeedObject *)&x));
  CHECK(!x);
}

TEST_ONCE(a_ceed_prints_itself_with_its_tabs) {
  Ceed    ceed = test_ceed("/cpu/self/ref");
  CeedInt tabs;

  CHECK_VIEW(CeedView(ceed, stdout), "Ceed\n  Ceed Resource: /cpu/self/ref/serial\n  Preferred MemType: host\n");
  CHECK_OK(CeedSetNumViewTabs(ceed, 2));
  CHECK_OK(CeedObjectGetNumViewTabs((CeedObject)ceed, &tabs));
  CHECK_OK(CeedObjectSetNumViewTabs((CeedObject)ceed, tabs - 1));
  CHECK_ERROR(CeedSetNumViewTabs(ceed, -1), CEED_ERROR_MINOR, "not -1");
  CHECK_OK(CeedGetNumViewTabs(ceed, &tabs));
  CHECK(tabs == 1);
  CHECK_VIEW(CeedObjectView((CeedObject)ceed, stdout), "  Ceed\n    Ceed Resource: /cpu/self/ref/serial\n    Preferred MemType: host\n");
}

TEST_ONCE(the_build_describes_itself) {
  int            major, minor, patch;
  bool           is_release;
  const char    *git, *configuration;
  CeedScalarType type;

  CHECK_OK(CeedGetVersion(&major, &minor, &patch, &is_release));
  CHECK_OK(CeedGetVersion(NULL, NULL, NULL, NULL));
  CHECK(major == 1 && is_release == CEED_VERSION_RELEASE && CEED_VERSION_GE(major, minor, patch) && CEED_VERSION_GE(0, 13, 0));
  CHECK_OK(CeedGetGitVersion(&git));
  CHECK_OK(CeedGetBuildConfiguration(&configuration));
  CHECK(*git && strstr(configuration, "CC="));
  CHECK_OK(CeedGetScalarType(&type));
  CHECK(type == (sizeof(CeedScalar) == 8 ? CEED_SCALAR_FP64 : CEED_SCALAR_FP32));
}

TEST(a_finished_request_can_be_waited_for) {
  CeedRequest request = (CeedRequest)&request;

  CHECK_ERROR(CeedRequestWait(&request), CEED_ERROR_UNSUPPORTED, "");
  CHECK_OK(request_finish(ceed, &request));
  CHECK(!request && CEED_REQUEST_IMMEDIATE != CEED_REQUEST_ORDERED);
  CHECK_OK(CeedRequestWait(&request));
  CHECK_OK(request_finish(ceed, CEED_REQUEST_ORDERED));
  CHECK_OK(CeedRequestWait(CEED_REQUEST_ORDERED));
}

TEST(only_a_device_takes_a_stream) {
  CHECK_ERROR(CeedSetStream(ceed, NULL), CEED_ERROR_INCOMPATIBLE, "NULL");
  if (!ceed_has_device(ceed)) CHECK_ERROR(CeedSetStream(ceed, &ceed), CEED_ERROR_UNSUPPORTED, "Backend does not implement");
}

TEST_ONCE(jit_lists_cannot_grow_while_they_are_read) {
  Ceed         ceed = test_ceed("/cpu/self/ref");
  const char **roots, **defines;
  CeedInt      num_roots, num_defines;
  char         define[] = "N=3";

  CHECK_OK(CeedAddJitSourceRoot(ceed, "some folder"));
  CHECK_OK(CeedAddJitDefine(ceed, define));
  define[0] = 'M';
  CHECK_OK(CeedGetJitSourceRoots(ceed, &num_roots, &roots));
  CHECK_OK(CeedGetJitDefines(ceed, &num_defines, &defines));
  CHECK(num_roots == 2 && strstr(roots[0], "/include/") && !strcmp(roots[1], "some folder"));
  CHECK(num_defines == 1 && !strcmp(defines[0], "N=3"));
  CHECK_ERROR(CeedAddJitSourceRoot(ceed, "more"), CEED_ERROR_ACCESS, "'more'");
  CHECK_ERROR(CeedAddJitDefine(ceed, "MORE"), CEED_ERROR_ACCESS, "'MORE'");
  CHECK_OK(CeedRestoreJitSourceRoots(ceed, &roots));
  CHECK_OK(CeedRestoreJitDefines(ceed, &defines));
  CHECK(!roots && !defines);
  CHECK_ERROR(CeedRestoreJitDefines(ceed, &defines), CEED_ERROR_ACCESS, "not granted");
  CHECK_OK(CeedAddJitSourceRoot(ceed, "more"));
}

TEST_ONCE(a_rust_root_turns_the_clang_flag_on) {
  Ceed ceed = test_ceed("/cpu/self/ref");
  bool is_clang;

  CHECK_OK(CeedSetIsClang(ceed, false));
  CHECK_OK(CeedGetIsClang(ceed, &is_clang));
  CHECK(!is_clang);
  CHECK_OK(CeedAddRustSourceRoot(ceed, "crate"));
  CHECK_OK(CeedGetIsClang(ceed, &is_clang));
  CHECK(is_clang);
}

TEST_ONCE(files_are_found_under_the_roots) {
  static const char gallery[] = "ceed/jit-source/gallery/ceed-scale.h:Scale";
  Ceed              ceed      = test_ceed("/cpu/self/ref");
  const char       *absolute, *relative;
  bool              is_valid;

  CHECK_OK(CeedGetJitAbsolutePath(ceed, gallery, &absolute));
  CHECK_OK(CeedCheckFilePath(ceed, absolute, &is_valid));
  CHECK_OK(CeedGetJitRelativePath(absolute, &relative));
  CHECK(is_valid && absolute[0] == '/' && !strcmp(relative, gallery));
  CHECK_OK(CeedFree(&absolute));
  CHECK_OK(CeedCheckFilePath(ceed, "view.h:name", &is_valid));
  CHECK(!is_valid);
  CHECK_ERROR(CeedGetJitRelativePath("/elsewhere/file.h", &relative), CEED_ERROR_MAJOR, "");
  CHECK_ERROR(CeedGetJitAbsolutePath(ceed, "view.h", &absolute), CEED_ERROR_MAJOR, "view.h");

  const char *const roots[] = {"tests/core", "tests/core/", "tests/core/ceed.c"};

  for (int i = 0; i < 3; i++) {
    ceed = test_ceed("/cpu/self/ref");
    CHECK_OK(CeedAddJitSourceRoot(ceed, roots[i]));
    CHECK_OK(CeedGetJitAbsolutePath(ceed, "view.h", &absolute));
    CHECK(!strcmp(absolute, "tests/core/view.h"));
    CHECK_OK(CeedFree(&absolute));
  }
}

TEST_ONCE(a_resource_root_ends_at_the_delimiter) {
  Ceed  ceed = test_ceed("/cpu/self/ref");
  char *cut, *whole;

  CHECK_OK(CeedGetResourceRoot(ceed, "/gpu/cuda:device_id=1", ":", &cut));
  CHECK_OK(CeedGetResourceRoot(ceed, "/gpu/hip", ":", &whole));
  CHECK(!strcmp(cut, "/gpu/cuda") && !strcmp(whole, "/gpu/hip"));
  free(cut);
  free(whole);
}

TEST(null_arguments_are_named) {
  const char *text;

  CHECK_ERROR(CeedGetResource(ceed, NULL), CEED_ERROR_MINOR, "CeedGetResource(): Argument 'resource' must not be NULL");
  CHECK_ERROR(CeedGetJitDefines(ceed, &(CeedInt){0}, NULL), CEED_ERROR_MINOR, "'jit_defines'");
  CHECK_ERROR(CeedView(ceed, NULL), CEED_ERROR_MINOR, "'stream'");
  CHECK_ERROR(CeedReferenceCopy(ceed, NULL), CEED_ERROR_MINOR, "NULL");
  CHECK_ERROR(CeedGetResource(NULL, &text), CEED_ERROR_MINOR, "");
  CHECK_ERROR(CeedInit(NULL, &(Ceed){NULL}), CEED_ERROR_MINOR, "");
  CHECK_ERROR(CeedInit("/cpu/self", NULL), CEED_ERROR_MINOR, "");
  CHECK_ERROR(CeedDestroy(NULL), CEED_ERROR_MINOR, "");
  CHECK(!CeedObjectReturnCeed(NULL));
}
