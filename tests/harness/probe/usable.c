// usable RESOURCE: succeeds if the resource starts on this machine.
#include <ceed.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  Ceed ceed;

  setenv("CEED_ERROR_HANDLER", "return", 1);
  return argc != 2 || CeedInit(argv[1], &ceed) || CeedDestroy(&ceed);
}
