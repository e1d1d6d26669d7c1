/// @file
/// The options that are the program's own. PETSc reads the rest.
#ifndef PETSC_SOLVE_SETTINGS_H
#define PETSC_SOLVE_SETTINGS_H

#include "examples/petsc-solve/errors.h"

enum { MAX_ASSIGNMENTS = 256, MAX_NAME = 256 };

/// `GROUP=VALUES`. An empty group is the whole boundary, or all cells.
typedef struct {
  char      group[MAX_NAME];
  PetscReal values[3];  ///< NaN for a component that is left free
  PetscInt  num_values;
} Assignment;

typedef struct {
  const char *option;
  PetscInt    count;
  Assignment  items[MAX_ASSIGNMENTS];
} Assignments;

typedef enum { PROBLEM_MASS, PROBLEM_POISSON, PROBLEM_ELASTICITY, PROBLEM_HYPERELASTICITY } Problem;
extern const char *const problem_names[];

typedef struct {
  char        resource[PETSC_MAX_PATH_LEN], output[PETSC_MAX_PATH_LEN];
  Problem     problem;
  PetscInt    degree, load_steps;
  PetscBool   is_solid, is_manufactured;
  PetscBool   has_convection;  ///< with a coefficient above zero
  Assignments dirichlet;
  Assignments flux;           ///< or traction
  Assignments pressure;       ///< on a solid
  Assignments convection;     ///< the coefficient, and the ambient value
  Assignments source;         ///< or body force
  Assignments stiffness;      ///< density, conductivity or Young's modulus
  Assignments poisson_ratio;  ///< of a solid
} Settings;

/// Fills zeroed settings, and refuses options that neither the program nor PETSc can know.
PetscErrorCode settings_read(Settings *settings);
/// Checks that each condition and load has a value for each component. A single Dirichlet value is copied to all.
PetscErrorCode settings_fit_components(Settings *settings, PetscInt num_comp);
/// Gives one of PETSc's options a value, unless the user has.
PetscErrorCode settings_set_default(const char *option, const char *value);
/// Warns of options that nothing has read.
PetscErrorCode settings_warn_unused(void);

#endif
