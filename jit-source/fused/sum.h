// The second kernel of an ordered sum: adds the buffered values of each shared node, in the order of their elements.
//
// The nodes are sorted by falling multiplicity. Value r of node i is at place starts[r] + i, if that is below starts[r + 1], so
// neighbouring threads read neighbouring places. `starts` is padded with its last entry. The offset of a node that an earlier window of
// elements has added to is complemented.
#pragma once

SF_KERNEL(SF_SUM_THREADS, 1)
sf_sum(int num_nodes, int num_comp, CeedSize comp_stride, int scale, int overwrite, const SF_GLOBAL int *SF_RESTRICT offsets,
       const SF_GLOBAL int *SF_RESTRICT starts, const SF_GLOBAL CeedScalar *SF_RESTRICT buffer, SF_GLOBAL CeedScalar *SF_RESTRICT vector) {
  const int nodes_per_block = SF_SUM_THREADS / num_comp > 0 ? SF_SUM_THREADS / num_comp : 1;

  for (int item = sf_thread(); item < nodes_per_block * num_comp; item += SF_SUM_THREADS) {
    const int node = sf_block() * nodes_per_block + item / num_comp, comp = item % num_comp;

    if (node >= num_nodes) return;
    const int             offset = offsets[node];
    SF_GLOBAL CeedScalar *target = vector + (CeedSize)sf_offset(offset) * scale + comp * comp_stride;
    CeedScalar            sum    = 0;

    // Several loads are in flight at once; `starts` is padded to suit.
    for (int rank = 0; node < starts[rank + 1] - starts[rank]; rank += SF_SUM_RANKS) {
      CeedScalar terms[SF_SUM_RANKS];

      SF_FOR (i, SF_SUM_RANKS) {
        const int start = starts[rank + i];

        terms[i] = node < starts[rank + i + 1] - start ? buffer[(CeedSize)(start + node) * num_comp + comp] : 0;
      }
      SF_FOR (i, SF_SUM_RANKS) sum += terms[i];
    }
    sf_put(target, overwrite && offset >= 0, sum);
  }
}
