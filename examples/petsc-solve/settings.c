/// @file
/// Reads and checks the program's options.
#include "examples/petsc-solve/settings.h"

const char *const problem_names[] = {"mass", "poisson", "elasticity", "hyperelasticity"};

PetscErrorCode settings_set_default(const char *option, const char *value) {
  char *all;

  PetscFunctionBeginUser;
  // Asking for the one option would mark it as used.
  PetscCall(PetscOptionsGetAll(NULL, &all));
  const char *found = all;

  while ((found = strstr(found, option)) && found[strlen(option)] != ' ') found++;
  if (!found) {
    PetscBool is_set;

    PetscCall(PetscOptionsSetValue(NULL, option, value));
    PetscCall(PetscOptionsHasName(NULL, NULL, option, &is_set));
  }
  PetscCall(PetscFree(all));
  PetscFunctionReturn(0);
}

// Reads one assignment from `*text`, and moves that to the colon or the end that follows.
static PetscErrorCode assignment_parse(const char *option, const char **text, Assignment *item) {
  const char *start = *text + strspn(*text, " "), *equals = strchr(start, '='), *next = start;
  char       *end;

  PetscFunctionBeginUser;
  // Numbers before a colon, as in "1:steel=200", are an assignment with no group.
  if (equals && start[strspn(start, "0123456789+-.,eEfr ")] != ':') {
    int length = (int)(equals - start);

    while (length > 0 && start[length - 1] == ' ') length--;
    Require(length > 0 && length < MAX_NAME, "%s: a group's name needs 1 to %d characters, in '%s'", option, MAX_NAME - 1, start);
    memcpy(item->group, start, length);
    next = equals + 1;
  }
  for (;; next++) {
    Require(item->num_values < 3, "%s: more than three values in '%s'", option, start);
    next += strspn(next, " ");
    const PetscBool is_free = !strncmp(next, "free", 4) && !strcmp(option, "-dirichlet");
    const double    value   = strtod(next, &end);

    Require(is_free || (end > next && isfinite(value)), "%s: expected a number at '%s'; the form is GROUP=VALUE,VALUE:GROUP=VALUE,VALUE",
            option, next);
    item->values[item->num_values++] = is_free ? NAN : value;
    next                             = is_free ? next + 4 : end;
    next += strspn(next, " ");
    if (*next != ',') break;
  }
  Require(!*next || *next == ':', "%s: unexpected '%s'; values are joined by ',' and groups by ':'", option, next);
  *text = next;
  PetscFunctionReturn(0);
}

static PetscErrorCode text_read(const char *option, const char **text) {
  PetscBool is_given;

  PetscFunctionBeginUser;
  *text = NULL;
  PetscCall(PetscOptionsFindPair(NULL, NULL, option, text, &is_given));
  Require(!is_given || (*text && **text), "%s needs a value", option);
  PetscFunctionReturn(0);
}

static PetscErrorCode assignments_read(const char *option, Assignments *list) {
  const char *text;

  PetscFunctionBeginUser;
  list->option = option;
  PetscCall(text_read(option, &text));
  for (; text; text = *text ? text + 1 : NULL) {
    Require(list->count < MAX_ASSIGNMENTS, "%s takes at most %d groups", option, MAX_ASSIGNMENTS);
    PetscCall(assignment_parse(option, &text, &list->items[list->count++]));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode material_read(const Settings *settings, const char *option, PetscReal above, PetscReal below, Assignments *list) {
  PetscFunctionBeginUser;
  PetscCall(assignments_read(option, list));
  for (const Assignment *item = list->items; item < list->items + list->count; item++) {
    Require(item->num_values == 1, "%s takes one value for each group, not %d", option, (int)item->num_values);
    Require(item->values[0] > above, "%s must be above %g, not %g", option, (double)above, (double)item->values[0]);
    Require(item->values[0] < below, "%s must be below %g, not %g", option, (double)below, (double)item->values[0]);
    Require(!settings->is_manufactured || !*item->group,
            "%s by group needs a problem of your own, as the manufactured one has a single material: give -dirichlet or a load", option);
  }
  PetscFunctionReturn(0);
}

// Reads the condition that only this problem has.
static PetscErrorCode conditions_read(Settings *settings) {
  const Assignments *pressure = &settings->pressure, *convection = &settings->convection;

  PetscFunctionBeginUser;
  if (settings->is_solid) PetscCall(assignments_read("-pressure", &settings->pressure));
  if (settings->problem == PROBLEM_POISSON) PetscCall(assignments_read("-convection", &settings->convection));
  for (const Assignment *item = pressure->items; item < pressure->items + pressure->count; item++)
    Require(item->num_values == 1, "-pressure takes one value for each group, not %d", (int)item->num_values);
  for (const Assignment *item = convection->items; item < convection->items + convection->count; item++) {
    Require(item->num_values == 2, "-convection takes two values for each group, the coefficient and the ambient value, not %d",
            (int)item->num_values);
    Require(item->values[0] >= 0, "-convection needs a coefficient of at least 0, not %g", (double)item->values[0]);
    if (item->values[0] > 0) settings->has_convection = PETSC_TRUE;
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode integer_read(const char *option, PetscInt most, PetscInt *value) {
  const char *text;
  char       *end;

  PetscFunctionBeginUser;
  PetscCall(text_read(option, &text));
  if (!text) PetscFunctionReturn(0);
  const long number = strtol(text, &end, 10);

  Require(!*end && number >= 1 && number <= most, "%s takes a whole number from 1 to %d, not '%s'", option, (int)most, text);
  *value = (PetscInt)number;
  PetscFunctionReturn(0);
}

static PetscErrorCode problem_read(Settings *settings) {
  const char *text;

  PetscFunctionBeginUser;
  PetscCall(text_read("-problem", &text));
  for (settings->problem = PROBLEM_MASS; strcmp(text ? text : "poisson", problem_names[settings->problem]); settings->problem++)
    Require(settings->problem < PROBLEM_HYPERELASTICITY, "-problem takes mass, poisson, elasticity or hyperelasticity, not '%s'", text);
  settings->is_solid = settings->problem >= PROBLEM_ELASTICITY;
  PetscFunctionReturn(0);
}

// PETSc reads its options as it goes, some only at the very end, so they can be told from mistakes only by their class.
static PetscBool option_is_petsc(const char *name, PetscBool is_read_last) {
  static const char *const during[] = {"dm_",        "ksp_",       "snes_", "pc_",     "mg_",      "mat_",        "vec_",  "petsc",
                                       "sf_",        "sub_",       "is_",   "viewer_", "draw_",    "ref_",        "dist_", "orig_",
                                       "redundant_", "telescope_", "npc_",  "esteig_", "matptap_", "matmatmult_", NULL};
  static const char *const last[]   = {"log_", "options_", "malloc",   "memory_",        "objects_", "citations", "get_total_", "mpidump",
                                       "nox",  "device_",  "use_gpu_", "build_twosided", "cuda_",    "hip_",      NULL};

  for (const char *const *prefix = is_read_last ? last : during; *prefix; prefix++)
    if (!strncmp(name, *prefix, strlen(*prefix))) return PETSC_TRUE;
  return PETSC_FALSE;
}

static PetscErrorCode settings_refuse_unknown(const Settings *settings) {
  PetscInt count;
  char   **names, **values;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsLeftGet(NULL, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++) {
    Require(option_is_petsc(names[i], PETSC_FALSE) || option_is_petsc(names[i], PETSC_TRUE),
            "-%s is not an option of -problem %s; -help lists them", names[i], problem_names[settings->problem]);
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &count, &names, &values));
  PetscFunctionReturn(0);
}

PetscErrorCode settings_warn_unused(void) {
  PetscInt count;
  char   **names, **values;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsLeftGet(NULL, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++) {
    if (option_is_petsc(names[i], PETSC_TRUE)) continue;
    PetscCall(errors_warn("PETSc did not use the option -%s", names[i]));
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &count, &names, &values));
  PetscFunctionReturn(0);
}

PetscErrorCode settings_read(Settings *settings) {
  static const char *const stiffness_options[] = {"-density", "-conductivity", "-young", "-young"};
  const char              *text;

  PetscFunctionBeginUser;
  PetscCall(text_read("-ceed", &text));
  PetscCall(PetscStrncpy(settings->resource, text ? text : "/cpu/self", sizeof settings->resource));
  PetscCall(text_read("-output", &text));
  Require(!text || (strrchr(text, '.') && !strcmp(strrchr(text, '.'), ".vtu")), "-output takes a name that ends in .vtu, not '%s'", text);
  PetscCall(PetscStrncpy(settings->output, text ? text : "", sizeof settings->output));
  PetscCall(problem_read(settings));
  settings->degree     = 2;
  settings->load_steps = 4;
  PetscCall(integer_read("-degree", 16, &settings->degree));
  if (settings->problem == PROBLEM_HYPERELASTICITY) PetscCall(integer_read("-load_steps", 100000, &settings->load_steps));

  PetscCall(assignments_read("-dirichlet", &settings->dirichlet));
  PetscCall(assignments_read(settings->is_solid ? "-traction" : "-flux", &settings->flux));
  PetscCall(assignments_read(settings->is_solid ? "-body_force" : "-source", &settings->source));
  PetscCall(conditions_read(settings));
  const PetscInt num_loads = settings->flux.count + settings->source.count + settings->pressure.count + settings->convection.count;

  settings->is_manufactured = settings->dirichlet.count + num_loads == 0;
  PetscCall(material_read(settings, stiffness_options[settings->problem], 0, PETSC_MAX_REAL, &settings->stiffness));
  if (settings->is_solid) PetscCall(material_read(settings, "-poisson_ratio", -1, 0.5, &settings->poisson_ratio));
  PetscCall(settings_refuse_unknown(settings));
  const PetscBool is_held = settings->is_manufactured || settings->dirichlet.count > 0 || settings->has_convection;

  Require(is_held || settings->problem == PROBLEM_MASS, "-problem %s has no unique solution unless -dirichlet%s holds some of the boundary",
          problem_names[settings->problem], settings->is_solid ? "" : " or -convection");
  PetscFunctionReturn(0);
}

PetscErrorCode settings_fit_components(Settings *settings, PetscInt num_comp) {
  Assignments *lists[] = {&settings->dirichlet, &settings->flux, &settings->source};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(lists); i++) {
    for (Assignment *item = lists[i]->items; item < lists[i]->items + lists[i]->count; item++) {
      if (lists[i] == &settings->dirichlet && item->num_values == 1)
        item->values[2] = item->values[1] = item->values[0];
      else
        Require(item->num_values == num_comp, "%s needs %d value(s) for each group here, not %d", lists[i]->option, (int)num_comp,
                (int)item->num_values);
    }
  }
  PetscFunctionReturn(0);
}
