// Orders and joins the axes of a contraction.
#include "backends/axes.h"

#include <stdlib.h>

static bool axis_continues(Axis inner, Axis outer) {
  return outer.a == inner.a * inner.count && outer.b == inner.b * inner.count && outer.out == inner.out * inner.count;
}

void axes_simplify(Contraction *contraction) {
  Axis *axes  = contraction->axes;
  int   count = 0;
  for (int i = 0; i < contraction->num_axes; i++) {
    Axis axis = axes[i];
    if (axis.count == 1) continue;
    if (!contraction->a) axis.a = 0;
    int at = count++;
    for (; at > 0 && labs(axes[at - 1].out) > labs(axis.out); at--) axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  contraction->num_axes = 0;
  for (int i = 0; i < count; i++) {
    if (i > 0 && axis_continues(axes[contraction->num_axes - 1], axes[i]))
      axes[contraction->num_axes - 1].count *= axes[i].count;
    else
      axes[contraction->num_axes++] = axes[i];
  }
}
