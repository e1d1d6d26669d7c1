/// @file
/// The command line of `solve`, and how the program fails.
#ifndef SOLVE_OPTIONS_H
#define SOLVE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/// One of the CEED bake-off problems, BP1 to BP6.
typedef struct {
  const char *name;
  bool        is_poisson;     ///< else mass
  bool        is_collocated;  ///< p + 1 Lobatto points, else p + 2 Gauss points
  int         num_comp;
} Problem;

typedef enum { PRECONDITIONER_NONE, PRECONDITIONER_JACOBI, PRECONDITIONER_MULTIGRID } Preconditioner;
extern const char *const preconditioner_names[];

typedef struct {
  const char    *resource, *output;  ///< `output` may be NULL
  const Problem *problem;
  Preconditioner preconditioner;
  int            dim, degree, max_iterations, num_meshes;
  double         dofs, tolerance;
  bool           has_tolerance;  ///< it was given, and is not the default
  double         kershaw;        ///< as in Mesh
} Options;

/// Ends the program on `--help` and on a wrong option.
Options options_parse(int argc, char **argv);

/// Prints a line on standard error and exits with status 1.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Memory for free(), not initialised, or the end of the program.
void *allocate(size_t count, size_t size);

/// Stands before a loop that fills an array of `size` entries. All the host's threads share it, if that is worth starting them.
#ifdef _OPENMP
#define PRAGMA(text) _Pragma(#text)
#define SHARED_LOOP(size) PRAGMA(omp parallel for if ((size) > 500000))
#else
#define SHARED_LOOP(size)
#endif

#endif
