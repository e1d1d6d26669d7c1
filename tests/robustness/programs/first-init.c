// first-init RESOURCE: eight threads make the process's first CeedInit at once, and each uses its Ceed. Any error ends the process.
#include <ceed.h>
#include <pthread.h>

enum { NUM_THREADS = 8, LENGTH = 100 };

static pthread_barrier_t start;
static const char       *resource;

static void *thread_run(void *norm) {
  Ceed       ceed;
  CeedVector vector;

  pthread_barrier_wait(&start);
  if (CeedInit(resource, &ceed)) return NULL;
  CeedVectorCreate(ceed, LENGTH, &vector);
  CeedVectorSetValue(vector, 2);
  CeedVectorNorm(vector, CEED_NORM_1, norm);
  CeedVectorDestroy(&vector);
  CeedDestroy(&ceed);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t  threads[NUM_THREADS];
  CeedScalar norms[NUM_THREADS] = {0};
  int        num_wrong          = 0;

  if (argc != 2 || pthread_barrier_init(&start, NULL, NUM_THREADS)) return 2;
  resource = argv[1];
  for (int i = 0; i < NUM_THREADS; i++) {
    if (pthread_create(&threads[i], NULL, thread_run, &norms[i])) return 2;
  }
  for (int i = 0; i < NUM_THREADS; i++) num_wrong += pthread_join(threads[i], NULL) || norms[i] != 2 * LENGTH;
  return num_wrong;
}
