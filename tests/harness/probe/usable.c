// usable RESOURCE: succeeds if the resource starts on this machine.
#include <sumfact.h>

int main(int argc, char **argv) {
  Ceed ceed;

  return argc != 2 || SumfactTryInit(argv[1], &ceed, NULL) || CeedDestroy(&ceed);
}
