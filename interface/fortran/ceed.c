// The Fortran subroutines of the library context.
#include <stdlib.h>

#include "interface/fortran/fortran.h"

SUBROUTINE ceedinit_(const char *resource, int *ceed, int *err, size_t resource_length) {
  char *name;
  Ceed  created;

  TRY(string_from_fortran(NULL, resource, resource_length, &name));
  *err = CeedInit(name, &created);
  free(name);
  if (!*err) *err = handle_create(&created, ceed);
}

SUBROUTINE ceedisdeterministic_(const int *ceed, int *is_deterministic, int *err) {
  bool flag;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedIsDeterministic(c_ceed, &flag));
  *is_deterministic = flag;
}

SUBROUTINE ceedgetpreferredmemtype_(const int *ceed, int *type, int *err) {
  CeedMemType preferred;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedGetPreferredMemType(c_ceed, &preferred));
  *type = preferred;
}

SUBROUTINE ceedsetnumviewtabs_(const int *ceed, const int *num_tabs, int *err) { SET_TABS(Ceed, ceed, num_tabs); }

SUBROUTINE ceedview_(const int *ceed, int *err) { VIEW(Ceed, ceed); }

SUBROUTINE ceeddestroy_(int *ceed, int *err) { DESTROY(Ceed, ceed); }
