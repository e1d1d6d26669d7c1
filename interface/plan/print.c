// A plan in words, for CEED_DEBUG.
#include "interface/plan/plan.h"

static void side_print(const Plan *plan, Side side, FILE *stream) {
  const SideShape *shape = plan_side(plan, side);

  for (int i = 0; i < shape->num_fields; i++) {
    const FieldShape *field = &shape->fields[i];

    fprintf(stream, "  %s \"%s\": size %d, %s", side_name(side), (side == SIDE_IN ? plan->qf->inputs : plan->qf->outputs)[i]->name,
            field->size, CeedEvalModes[field->mode]);
    if (field->basis != PLAN_ABSENT) fprintf(stream, ", basis %d", field->basis);
    if (field->group != PLAN_ABSENT) {
      const GroupShape *group = &shape->groups[field->group];

      fprintf(stream, ", restriction %d, %s vector %d", group->restriction, group->is_active ? "active" : "passive", group->vector);
    }
    fputc('\n', stream);
  }
}

void plan_print(const Plan *plan, FILE *stream) {
  static const char *const types[] = {[CEED_RESTRICTION_STANDARD]      = "offsets",
                                      [CEED_RESTRICTION_ORIENTED]      = "oriented",
                                      [CEED_RESTRICTION_CURL_ORIENTED] = "curl-oriented",
                                      [CEED_RESTRICTION_STRIDED]       = "strided",
                                      [CEED_RESTRICTION_POINTS]        = "at points"};
  const Shape             *shape   = &plan->shape;

  fprintf(stream, "  %d elements of %s%d points, %zu bytes of context\n", plan->num_elem, shape->is_at_points ? "up to " : "",
          shape->num_points, shape->context_size);
  for (int i = 0; i < shape->num_restrictions; i++) {
    const RestrictionShape *restriction = &shape->restrictions[i];

    fprintf(stream, "  restriction %d: %s, %d nodes, %d %scomponents\n", i, types[restriction->type], restriction->elem_size,
            restriction->num_comp, restriction->is_interleaved ? "interleaved " : "");
  }
  for (int i = 0; i < shape->num_bases; i++) {
    const BasisTables *basis = shape->bases[i];

    fprintf(stream, "  basis %d: %s, %dD, %s, %d nodes%s%s\n", i, CeedFESpaces[basis->space], basis->dim,
            basis->is_tensor ? "tensor" : "dense", basis->num_nodes, basis->is_collocated ? ", collocated" : "",
            basis->is_symmetric ? ", symmetric" : "");
  }
  side_print(plan, SIDE_IN, stream);
  side_print(plan, SIDE_OUT, stream);
}
