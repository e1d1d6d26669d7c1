/// @file
/// Reads and checks the command line.
#include "examples/solve/options.h"

#include <ceed/backend.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: solve [OPTION]...\n"
    "Solves a manufactured problem on a curved block by conjugate gradients, and prints the error.\n"
    "\n"
    "  --ceed RESOURCE       where to run, such as /cpu/self, /gpu/cuda or /auto (default /cpu/self)\n"
    "  --problem NAME        bp1, bp2: mass; bp3, bp4: Poisson; bp5, bp6: Poisson with collocated quadrature.\n"
    "                        The even ones have three components (default bp3)\n"
    "  --dim N               1, 2 or 3 dimensions (default 3)\n"
    "  --degree P            polynomial degree, 1 to 16 (default 4)\n"
    "  --dofs N              about this many unknowns, such as 1e6 (default 1e5)\n"
    "  --kershaw EPSILON     use Kershaw's mesh of the unit cube, whose cells are flatter and more skewed as EPSILON falls from 1\n"
    "  --preconditioner NAME none, jacobi or multigrid (default jacobi for mass, multigrid for Poisson)\n"
    "  --tolerance X         stop when the preconditioned residual has fallen by this factor (default 1e-10)\n"
    "  --max-iterations N    fail after this many (default 10000)\n"
    "  --study N             solve on N meshes, each twice as fine as the last, and print the order of convergence\n"
    "  --output FILE.vtk     write the solution and its error, for ParaView\n"
    "  --help                print this text\n";

static const Problem problems[] = {
    {"bp1", false, false, 1}, {"bp2", false, false, 3}, {"bp3", true, false, 1},
    {"bp4", true, false, 3},  {"bp5", true, true, 1},   {"bp6", true, true, 3},
};

const char *const preconditioner_names[] = {"none", "jacobi", "multigrid"};

void fail(const char *format, ...) {
  va_list args;

  fflush(stdout);
  va_start(args, format);
  fputs("solve: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  exit(1);
}

void *allocate(size_t count, size_t size) {
  void *memory;

  // The library's allocator asks for huge pages, which large arrays fill several times faster.
  if (CeedMallocArray(count, size, &memory)) fail("out of memory for %zu items of %zu bytes; lower --dofs", count, size);
  return memory;
}

static double number_parse(const char *option, const char *text, double least, double most) {
  char        *end;
  const double value = strtod(text, &end);

  if (end == text || *end || !(value >= least && value <= most))
    fail("--%s takes a number from %g to %g, not '%s'", option, least, most, text);
  return value;
}

static int integer_parse(const char *option, const char *text, int least, int most) {
  const double value = number_parse(option, text, least, most);

  if (value != floor(value)) fail("--%s takes a whole number, not '%s'", option, text);
  return (int)value;
}

static const Problem *problem_parse(const char *text) {
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
    if (!strcmp(text, problems[i].name)) return &problems[i];
  fail("--problem takes bp1, bp2, bp3, bp4, bp5 or bp6, not '%s'", text);
}

static Preconditioner preconditioner_parse(const char *text) {
  for (Preconditioner i = PRECONDITIONER_NONE; i <= PRECONDITIONER_MULTIGRID; i++)
    if (!strcmp(text, preconditioner_names[i])) return i;
  fail("--preconditioner takes none, jacobi or multigrid, not '%s'", text);
}

Options options_parse(int argc, char **argv) {
  static const struct option known[] = {
      {"ceed", required_argument, NULL, 'c'},
      {"problem", required_argument, NULL, 'b'},
      {"dim", required_argument, NULL, 'd'},
      {"degree", required_argument, NULL, 'p'},
      {"dofs", required_argument, NULL, 'n'},
      {"kershaw", required_argument, NULL, 'k'},
      {"preconditioner", required_argument, NULL, 'm'},
      {"tolerance", required_argument, NULL, 't'},
      {"max-iterations", required_argument, NULL, 'i'},
      {"study", required_argument, NULL, 's'},
      {"output", required_argument, NULL, 'o'},
      {"help", no_argument, NULL, 'h'},
      {0},
  };
  Options     options = {.resource = "/cpu/self", .problem = problem_parse("bp3"), .dim = 3, .degree = 4, .dofs = 1e5, .num_meshes = 1};
  const char *preconditioner = NULL;

  options.max_iterations = 10000;

  for (int key, k = 0; (key = getopt_long(argc, argv, "h", known, &k)) != -1;) {
    switch (key) {
      case 'c': options.resource = optarg; break;
      case 'b': options.problem = problem_parse(optarg); break;
      case 'd': options.dim = integer_parse(known[k].name, optarg, 1, 3); break;
      case 'p': options.degree = integer_parse(known[k].name, optarg, 1, 16); break;
      case 'n': options.dofs = number_parse(known[k].name, optarg, 1, 5e8); break;
      case 'k': options.kershaw = number_parse(known[k].name, optarg, 1e-3, 1); break;
      case 'm': preconditioner = optarg; break;
      case 't': options.tolerance = number_parse(known[k].name, optarg, 1e-16, 1); break;
      case 'i': options.max_iterations = integer_parse(known[k].name, optarg, 1, 1000000000); break;
      case 's': options.num_meshes = integer_parse(known[k].name, optarg, 2, 8); break;
      case 'o': options.output = optarg; break;
      case 'h': fputs(usage, stdout); exit(0);
      default: fail("--help lists the options");
    }
  }
  if (optind < argc) fail("'%s' is not an option; --help lists them", argv[optind]);
  options.has_tolerance = options.tolerance > 0;
  if (!options.has_tolerance) options.tolerance = CEED_SCALAR_TYPE == CEED_SCALAR_FP32 ? 1e-6 : 1e-10;
  if (!preconditioner) preconditioner = options.problem->is_poisson ? "multigrid" : "jacobi";
  options.preconditioner = preconditioner_parse(preconditioner);

  const char *extension = options.output ? strrchr(options.output, '.') : ".vtk";

  if (!extension || strcmp(extension, ".vtk")) fail("--output takes a name that ends in .vtk, not '%s'", options.output);
  return options;
}
