/// @file
/// Solves on a mesh from DMPlex, with PETSc's solvers and the library's operators, on any number of MPI ranks.
#include <ctype.h>
#include <sumfact.h>

#include "examples/petsc-solve/answers.h"
#include "examples/petsc-solve/solver.h"

_Static_assert(_Generic((PetscScalar)0, CeedScalar : 1, default : 0), "petsc-solve needs a real PETSc of the library's precision");

// Where the compiler ran, from which the QFunctions' sources are named. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

static const char usage[] =
    "Usage: petsc-solve [OPTION]...\n"
    "Solves a finite-element problem on a mesh. With no condition or load, it solves a manufactured one and prints the error.\n"
    "\n"
    "  -dm_plex_filename F  a mesh of triangles, quadrilaterals, tetrahedra or hexahedra, such as a Gmsh file (default: a square)\n"
    "  -problem NAME        mass, poisson, elasticity or hyperelasticity (default poisson)\n"
    "  -degree P            polynomial degree, 1 to 16 (default 2)\n"
    "  -ceed RESOURCE       where the operators run, such as /cpu/self, /gpu/cuda or /auto (default /cpu/self)\n"
    "  -output FILE.vtu     write the solution with its flux or stress, for ParaView\n"
    "  -load_steps N        for hyperelasticity; a step that fails is halved (default 4)\n"
    "\n"
    "These take GROUP=VALUE,VALUE:GROUP=VALUE,VALUE. A group is a physical name or tag. With no GROUP=, a value holds everywhere.\n"
    "  -dirichlet           fixed values on faces; 'free' leaves a component free, as in left=0:bottom=free,0,free\n"
    "  -flux, -source       mass and poisson: what flows in, for each unit of area and of volume (default 0)\n"
    "  -convection          poisson: H,AMBIENT, so that H (AMBIENT - u) flows in for each unit of area\n"
    "  -density             mass (default 1)\n"
    "  -conductivity        poisson (default 1)\n"
    "  -traction            solids: force for each unit of undeformed area (default 0)\n"
    "  -pressure            solids: pushes into the body; in hyperelasticity it follows the faces as they move\n"
    "  -body_force          solids: force for each unit of undeformed volume (default 0)\n"
    "  -young               solids: Young's modulus (default 1)\n"
    "  -poisson_ratio       solids (default 0.3)\n"
    "\n"
    "PETSc's options work too, such as -dm_plex_box_faces, -dm_refine, -ksp_rtol, -ksp_monitor, -pc_type, -snes_monitor and -log_view.\n"
    "-help all solves, and lists each of them on the way.\n";

// Replaces a GPU's Ceed by one on this rank's turn among the devices of that runtime. PETSc deals out its devices by the same rule.
static PetscErrorCode ceed_take_turn(const char *runtime, Ceed *ceed) {
  const SumfactPlatformInfo *const *platforms;
  const char                       *choices[64], *name;
  char                              resource[PETSC_MAX_PATH_LEN];
  CeedInt                           num_platforms;
  PetscMPIInt                       rank, count = 0;

  PetscFunctionBeginUser;
  CeedTry(SumfactGetPlatforms(&num_platforms, &platforms));
  for (CeedInt p = 0; p < num_platforms; p++) {
    for (CeedInt d = 0; d < platforms[p]->num_devices && count < (int)PETSC_STATIC_ARRAY_LENGTH(choices); d++) {
      const SumfactDeviceInfo *device = platforms[p]->devices[d];

      if (device->is_usable && device->is_gpu && !strcmp(device->runtime, runtime)) choices[count++] = strchr(device->resource, ':');
    }
  }
  if (count < 2) PetscFunctionReturn(0);
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  CeedTry(CeedGetResource(*ceed, &name));
  PetscCall(PetscSNPrintf(resource, sizeof resource, "%s%s", name, choices[rank % count]));
  CeedTry(CeedDestroy(ceed));
  CeedTry(CeedInit(resource, ceed));
  PetscFunctionReturn(0);
}

// Opens the resource, and has PETSc keep its vectors there too if it can.
static PetscErrorCode field_open(const char *resource, Field *field) {
  const char *runtime = "", *name;
  PetscMPIInt size;

  PetscFunctionBeginUser;
  // A wrong resource is the user's mistake, and deserves a message without a core dump.
  setenv("CEED_ERROR_HANDLER", "return", 1);
  int has_failed = CeedInit(resource, &field->ceed) != CEED_ERROR_SUCCESS;

  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
  Require(!has_failed, "the resource %s is unknown or unusable here. Try /cpu/self or /auto; sumfact-info lists the devices", resource);
  CeedTry(CeedGetResource(field->ceed, &name));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  if (!strncmp(name, "/gpu", 4)) CeedTry(SumfactGetNativeHandles(field->ceed, &runtime, NULL, NULL, NULL));
  const PetscBool is_cuda = !strcmp(runtime, "cuda") && PetscDefined(HAVE_CUDA), is_hip = !strcmp(runtime, "hip") && PetscDefined(HAVE_HIP);

  if (*runtime && size > 1 && !strstr(resource, "device_id")) PetscCall(ceed_take_turn(runtime, &field->ceed));
  CeedTry(CeedSetErrorHandler(field->ceed, errors_report_ceed));
  CeedTry(CeedAddJitSourceRoot(field->ceed, SOURCE_ROOT));
  PetscCall(settings_set_default("-dm_vec_type", is_cuda ? "cuda" : is_hip ? "hip" : VECSTANDARD));
  PetscCall(PetscOptionsFindPair(NULL, NULL, "-dm_vec_type", &name, NULL));
  field->mem_type = name && (is_cuda || is_hip) && !strcmp(name, runtime) ? CEED_MEM_DEVICE : CEED_MEM_HOST;
  if (field->mem_type == CEED_MEM_DEVICE) PetscCall(settings_set_default("-dm_mat_type", is_cuda ? "aijcusparse" : "aijhipsparse"));
  PetscFunctionReturn(0);
}

static PetscErrorCode problem_print(const Physics *physics) {
  const Mesh *mesh      = physics->field.mesh;
  PetscInt    num_cells = mesh->num_cells;
  PetscMPIInt size;
  const char *resource;

  PetscFunctionBeginUser;
  CeedTry(CeedGetResource(physics->field.ceed, &resource));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &num_cells, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "resource: %s\nranks: %d\nproblem: %s\ndegree: %d\n", resource, size,
                        problem_names[physics->settings->problem], (int)physics->settings->degree));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "shape: %s\ngeometry degree: %d\ncells: %" PetscInt_FMT "\ndofs: %" PetscInt_FMT "\n",
                        DMPolytopeTypes[mesh->cell_type], (int)mesh->shape.degree, num_cells, physics->space.global_size));
  PetscFunctionReturn(0);
}

// Prints the least or the greatest value of each component at the nodes.
static PetscErrorCode extreme_print(const Space *space, Vec u, const char *name, PetscReal sign) {
  const PetscInt     nc      = space->field->num_comp;
  PetscReal          most[3] = {PETSC_MIN_REAL, PETSC_MIN_REAL, PETSC_MIN_REAL};
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(u, &values));
  for (size_t i = 0; i < (size_t)space->field->mesh->num_cells * space->element.num_nodes; i++)
    for (PetscInt c = 0; c < nc; c++) most[c] = PetscMax(most[c], sign * values[space->offsets[i] + c]);
  PetscCall(VecRestoreArrayRead(u, &values));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, most, 3, MPIU_REAL, MPI_MAX, PETSC_COMM_WORLD));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s:", name));
  for (PetscInt c = 0; c < nc; c++) PetscCall(PetscPrintf(PETSC_COMM_WORLD, " %.9e", (double)(sign * most[c])));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  PetscFunctionReturn(0);
}

static PetscErrorCode problem_solve(const Physics *physics, Vec u) {
  const double start = MPI_Wtime();
  Effort       effort;
  PetscReal    volume, norm;
  char         lines[512];

  PetscFunctionBeginUser;
  PetscCall(solver_run(physics, u, &effort));
  const double seconds = MPI_Wtime() - start;

  PetscCall(answers_measure(physics, u, &volume, &norm));
  // PetscPrintf would add a point to a whole number.
  snprintf(lines, sizeof lines, "volume: %.13g\nlevels: %d\niterations: %d\n", (double)volume, (int)effort.num_levels,
           (int)effort.iterations);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s", lines));
  if (physics->residual) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "newton iterations: %d\n", (int)effort.newton_iterations));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "l2 %s: %.9e\n", physics->model.is_manufactured ? "error" : "norm", (double)norm));
  PetscCall(extreme_print(&physics->space, u, "minimum", -1));
  PetscCall(extreme_print(&physics->space, u, "maximum", 1));
  PetscCall(answers_print_reactions(physics, u));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "solve seconds: %.4g\nthroughput: %.4g million dofs x iterations / s\n", seconds,
                        1e-6 * physics->space.global_size * effort.iterations / seconds));
  PetscFunctionReturn(0);
}

static PetscErrorCode program_run(void) {
  static Settings settings;
  static Mesh     mesh;
  static Physics  physics = {.settings = &settings, .field.mesh = &mesh};
  FILE           *output  = NULL;
  Vec             u;

  PetscFunctionBeginUser;

  PetscCall(settings_read(&settings));
  PetscCall(field_open(settings.resource, &physics.field));
  PetscCall(mesh_create(&mesh));

  physics.field.num_comp = settings.is_solid ? mesh.dim : 1;
  PetscCall(settings_fit_components(&settings, physics.field.num_comp));
  PetscCall(physics_setup(&physics));
  if (*settings.output) PetscCall(vtu_open(settings.output, &output));
  PetscCall(problem_print(&physics));
  PetscCall(DMCreateLocalVector(physics.space.dm, &u));
  PetscCall(problem_solve(&physics, u));
  if (*settings.output) PetscCall(answers_write(&physics, u, output));
  PetscCall(settings_warn_unused());
  PetscCall(VecDestroy(&u));
  PetscCall(physics_destroy(&physics));
  PetscCall(mesh_destroy(&mesh));
  CeedTry(CeedDestroy(&physics.field.ceed));
  PetscFunctionReturn(0);
}

static bool word_is_option(const char *word) { return word[0] == '-' && (isalpha((unsigned char)word[1]) || word[1] == '-'); }

// PETSc would drop a stray word, and all but the last use of an option, and so solve another problem than the one meant.
static PetscErrorCode words_check(int argc, char **argv) {
  static const char *const lists[] = {"-dirichlet",    "-flux",  "-traction",      "-source",   "-body_force", "-density",
                                      "-conductivity", "-young", "-poisson_ratio", "-pressure", "-convection"};

  PetscFunctionBeginUser;
  for (int i = 1; i < argc; i++)
    Require(word_is_option(argv[i]) || (i > 1 && word_is_option(argv[i - 1])),
            "'%s' belongs to no option. A mesh goes after -dm_plex_filename, and groups are joined by ':'", argv[i]);
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) {
    int count = 0;

    for (int i = 1; i < argc; i++) count += !strcmp(argv[i], lists[k]);
    Require(count < 2, "%s is given %d times. Give it once, with the groups joined by ':'", lists[k], count);
  }
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    static char yes[] = "yes";

    if (strcmp(argv[i], "-help") != 0 && strcmp(argv[i], "--help") != 0 && strcmp(argv[i], "-h") != 0) continue;
    if (i + 1 == argc || strcmp(argv[i + 1], "all") != 0) return fputs(usage, stdout) < 0;
    argv[i + 1] = yes;
  }
  if (PetscInitialize(&argc, &argv, NULL, usage)) return 1;
  if (errors_install() || words_check(argc, argv) || program_run()) {
    // Every rank is here, or the error handler has aborted. PetscFinalize would list the options that the run never reached.
    MPI_Finalize();
    // Without PetscFinalize, the exit handlers of a PETSc with CUDA would call MPI, and abort.
    fflush(NULL);
    _Exit(1);
  }
  return PetscPopErrorHandler() || PetscFinalize();
}
