// out += E^T in, in a fixed order. Of the entries in range that share a node, the first one's thread adds them all.
//
// links[2 entry] is one more than the previous entry with the same node, and links[2 entry + 1] than the next; 0 stands for none.
#include "restriction.h"

SF_STAGED_KERNEL sf_scatter(SF_RESTRICTION_PARAMETERS) {
  const CeedSize begin = (CeedSize)first * size, end = begin + (CeedSize)num_elem * size, head = begin + sf_grid_index();
  if (head >= end || (has_links && links[2 * head] > begin)) return;
  if (point_stride) {
    const CeedSize elem = sf_quotient(head, size), position = offsets[elem] + head - elem * size;
    if (position >= offsets[elem + 1]) return;
    out += (CeedSize)offsets[position] * point_stride;
  } else {
    out += offsets[head];
  }
  for (CeedSize c = 0; c < num_comp; c++) {
    CeedScalar sum   = out[c * comp_stride];
    CeedSize   entry = head;
    do {
      const CeedSize e = sf_quotient(entry - begin, size), n = entry - begin - e * size;
      sum += sf_oriented_transpose(orientation, orients, entry, (int)n, size, in + n * e_node + c * e_comp + e * e_elem, e_node);
      entry = has_links ? (CeedSize)links[2 * entry + 1] - 1 : -1;
    } while (entry >= 0 && entry < end);
    out[c * comp_stride] = sum;
  }
}
