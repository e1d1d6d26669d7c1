// out = T^T in along the nodes, with a thread for each entry. The index with the smaller stride runs fastest.
#include "restriction.h"

SF_STAGED_KERNEL sf_orient(SF_RESTRICTION_PARAMETERS) {
  const CeedSize i = sf_grid_index(), e = sf_quotient(i, size * num_comp), within = i - e * size * num_comp;
  if (e >= num_elem) return;
  const bool     is_node_fast = e_node <= e_comp;
  const CeedSize width = is_node_fast ? size : num_comp, slow = sf_quotient(within, width), fast = within - slow * width;
  const CeedSize n = is_node_fast ? fast : slow, c = is_node_fast ? slow : fast, at = n * e_node + c * e_comp + e * e_elem;
  out[at] = sf_oriented_transpose(orientation, orients, (first + e) * size + n, (int)n, size, in + at, e_node);
}
