// Measures what bounds an apply on this processor: the rate at which threads read memory, and at which they multiply and add.
//
// Usage: cpu-limits THREADS MEGABYTES. The megabytes are those of all threads, and should match the problem that is being judged.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__AVX512F__)
enum { PACK_BYTES = 64 };
#elif defined(__AVX__)
enum { PACK_BYTES = 32 };
#else
enum { PACK_BYTES = 16 };
#endif

// Several streams at once are what a core reads fastest, and this many sums hide the latency of the arithmetic.
enum { NUM_STREAMS = 4, NUM_SUMS = 12, NUM_ROUNDS = 1 << 22, NUM_TRIALS = 7, HUGE_PAGE = 2 << 20 };

typedef double Pack __attribute__((vector_size(PACK_BYTES)));

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double memory_read(const Pack *packs, size_t count) {
  const size_t length            = count / NUM_STREAMS;
  Pack         sums[NUM_STREAMS] = {{0}};
  for (size_t i = 0; i < length; i++) {
    for (int stream = 0; stream < NUM_STREAMS; stream++) sums[stream] += packs[stream * length + i];
  }
  for (int stream = 1; stream < NUM_STREAMS; stream++) sums[0] += sums[stream];
  return sums[0][0] + sums[0][sizeof(Pack) / sizeof(double) - 1];
}

static double packs_multiply(const Pack *packs, size_t count) {
  const Pack factor = packs[count - 1] + .5;
  Pack       sums[NUM_SUMS];
  for (int k = 0; k < NUM_SUMS; k++) sums[k] = packs[k];
  for (int round = 0; round < NUM_ROUNDS; round++) {
#pragma GCC unroll 12
    for (int k = 0; k < NUM_SUMS; k++) sums[k] = sums[k] * factor + factor;
  }
  for (int k = 1; k < NUM_SUMS; k++) sums[0] += sums[k];
  return sums[0][0] + sums[0][sizeof(Pack) / sizeof(double) - 1];
}

static double memory_clear(const Pack *packs, size_t count) { return *(double *)memset((Pack *)packs, 0, count * sizeof *packs); }

// The seconds of the fastest trial, in which each thread works on its own `count` packs.
static double threads_time(int threads, double (*work)(const Pack *, size_t), const Pack *packs, size_t count) {
  double best = 1e9;
  for (int trial = 0; trial < NUM_TRIALS; trial++) {
    const double start = now();
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++) {
      volatile double result = work(packs + thread * count, count);
      (void)result;
    }
    const double seconds = now() - start;
    if (seconds < best) best = seconds;
  }
  return best;
}

int main(int argc, char **argv) {
  const int    threads = argc == 3 ? atoi(argv[1]) : 0;
  const double bytes   = argc == 3 ? 1e6 * atof(argv[2]) : 0;
  if (threads < 1 || !(bytes >= 1e6 * threads && bytes <= 1e12)) {
    fprintf(stderr, "usage: %s THREADS MEGABYTES, with at least one megabyte for each thread\n", argv[0]);
    return 2;
  }
  const size_t count = (size_t)bytes / sizeof(Pack) / threads, size = count * threads * sizeof(Pack);
  void        *packs;
  if (posix_memalign(&packs, HUGE_PAGE, size)) {
    fprintf(stderr, "cannot allocate %zu bytes\n", size);
    return 1;
  }
  madvise(packs, size, MADV_HUGEPAGE);
  threads_time(threads, memory_clear, packs, count);
  const double flops = 2. * NUM_ROUNDS * NUM_SUMS * threads * sizeof(Pack) / sizeof(double);
  printf("%d threads: %.1f GB/s over %.0f MB", threads, 1e-9 * (double)size / threads_time(threads, memory_read, packs, count),
         1e-6 * bytes);
  printf(", %.0f GFLOP/s\n", 1e-9 * flops / threads_time(threads, packs_multiply, packs, count));
  free(packs);
  return 0;
}
