// The second kernel of an ordered sum: adds the buffered values of each shared node, in the order of their elements.
//
// The nodes are sorted by falling multiplicity. Value r of node i is at place starts[r] + i, if that is below starts[r + 1], so
// neighbouring threads read neighbouring places. `starts` is padded with its last entry. The offset of a node that an earlier window of
// elements has added to is complemented.
#pragma once

// An item is one component of a node. A thread takes several, and several ranks at a time, to have many loads in flight.
SF_KERNEL(SF_SUM_THREADS, 1)
sf_sum(int num_nodes, int num_comp, CeedSize comp_stride, int scale, int overwrite, const SF_GLOBAL int *SF_RESTRICT offsets,
       const SF_GLOBAL int *SF_RESTRICT starts, const SF_GLOBAL sf_entry *SF_RESTRICT buffer, SF_GLOBAL sf_entry *SF_RESTRICT vector) {
  const int first = sf_block() * (SF_SUM_THREADS * SF_SUM_ITEMS) + sf_thread();
  int       nodes[SF_SUM_ITEMS], entries[SF_SUM_ITEMS];
  sf_entry  sums[SF_SUM_ITEMS];

  SF_FOR (k, SF_SUM_ITEMS) {
    nodes[k]   = (unsigned)(first + k * SF_SUM_THREADS) / (unsigned)num_comp;
    entries[k] = offsets[sf_clamp(nodes[k], num_nodes)];
    sums[k]    = 0;
  }
  for (int rank = 0; nodes[0] < starts[rank + 1] - starts[rank]; rank += SF_SUM_RANKS) {
    sf_entry terms[SF_SUM_RANKS][SF_SUM_ITEMS];

    SF_FOR (i, SF_SUM_RANKS) {
      const int start = starts[rank + i], count = starts[rank + i + 1] - start;

      SF_FOR (k, SF_SUM_ITEMS) terms[i][k] = nodes[k] < count ? buffer[start * num_comp + first + k * SF_SUM_THREADS] : 0;
    }
    SF_FOR (i, SF_SUM_RANKS) {
      SF_FOR (k, SF_SUM_ITEMS) sums[k] += terms[i][k];
    }
  }
  SF_FOR (k, SF_SUM_ITEMS) {
    const int comp = first + k * SF_SUM_THREADS - nodes[k] * num_comp;

    if (nodes[k] < num_nodes)
      sf_put(vector + (CeedSize)sf_offset(entries[k]) * scale + comp * comp_stride, overwrite && entries[k] >= 0, sums[k]);
  }
}
