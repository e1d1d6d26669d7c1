// Reading and writing L-vectors through a node map, in which a negative entry is the complement of the offset of a node that
// nothing else touches.
#pragma once

SF_INLINE int sf_offset(int entry) { return entry < 0 ? ~entry : entry; }

SF_INLINE void sf_put(SF_GLOBAL sf_entry *target, int overwrite, sf_entry value) { *target = overwrite ? value : *target + value; }

#if !SF_IS_ORDERED
// Adds to the node, or stores if the vector was not cleared there. `scale` spreads the nodes out for point blocks.
SF_INLINE void sf_add_node(SF_GLOBAL sf_entry *vector, int entry, int scale, int overwrite, sf_entry value) {
  SF_GLOBAL sf_entry *target = vector + (CeedSize)sf_offset(entry) * scale;

  if (entry < 0 && overwrite)
    *target = value;
  else
    sf_entry_add(target, value);
}
#endif

// The same for a map whose other entries are places in a buffer of `num_comp` values a place.
SF_INLINE void sf_buffer_node(SF_GLOBAL sf_entry *vector, SF_GLOBAL sf_entry *buffer, int num_comp, int entry, int scale, int overwrite,
                              bool is_first, sf_entry value) {
  if (entry < 0)
    sf_put(vector + (CeedSize)~entry * scale, overwrite, value);
  else
    sf_put(buffer + (CeedSize)entry * num_comp, is_first, value);
}

// The fine side of a transfer, where an entry is the offset of a node that it owns, or negative.
SF_INLINE sf_entry sf_owner_read(const SF_GLOBAL sf_entry *vector, int entry, const SF_GLOBAL CeedScalar *weights, bool has_weights) {
  if (entry < 0) return 0;
  return has_weights ? (sf_entry)weights[entry] * vector[entry] : vector[entry];
}

SF_INLINE void sf_owner_write(SF_GLOBAL sf_entry *vector, int entry, int overwrite, sf_entry value, const SF_GLOBAL CeedScalar *weights,
                              bool has_weights) {
  if (entry >= 0) sf_put(vector + entry, overwrite, has_weights ? (sf_entry)weights[entry] * value : value);
}

SF_INLINE int sf_clamp(int node, int size) { return node < 0 ? 0 : node < size ? node : size - 1; }

// Term `side` (-1, 0 or 1) of row `node` of a tridiagonal orientation; zero where the row or the column does not exist.
SF_INLINE int sf_turn(const SF_GLOBAL CeedInt8 *turns, int size, int node, int side, bool is_unsigned) {
  const int turn = turns[3 * sf_clamp(node, size) + 1 + side];

  if (node < 0 || node >= size || node + side < 0 || node + side >= size) return 0;
  return is_unsigned && turn < 0 ? -turn : turn;
}

// Column `node` of a tridiagonal orientation, nine bits for each term.
SF_INLINE int sf_turns_back(const SF_GLOBAL CeedInt8 *turns, int size, int node, bool is_unsigned) {
  int column = 0;

  SF_FOR (i, 3) column |= (sf_turn(turns, size, node + i - 1, 1 - i, is_unsigned) + 128) << 9 * i;
  return column;
}

// Entry `node` of T^T values, for values in a cube with `side` nodes an edge, and these strides in its second and third directions.
SF_INLINE sf_real sf_turn_back(int column, int size, int node, const SF_SHARED sf_real *values, int side, int row_stride,
                               int plane_stride) {
  sf_real sum = 0;

  SF_FOR (i, 3) {
    const int     turn = (column >> 9 * i & 511) - 128, other = sf_clamp(node + i - 1, size);
    const sf_real term =
        values[side == size ? other : other % side + other / side % side * row_stride + other / side / side * plane_stride];

    sum += turn * (turn ? term : 0);
  }
  return sum;
}

// Asks for the map of the block of `count` elements that starts `lead` after this one.
SF_INLINE void sf_prefetch_map(const SF_GLOBAL int *map, int size, int first, int count, int lead, int num_elem) {
#ifdef SF_HAS_PREFETCH
  if (sf_thread() == 0 && first < num_elem - lead - count)
    sf_prefetch(map + (CeedSize)(first + lead) * size, count * size * (int)sizeof *map);
#endif
}

// Asks for the stored values of a block's elements, if they are contiguous, one component to a thread. `whole` has a bit for each
// component that is read.
SF_INLINE void sf_prefetch_elements(const SF_GLOBAL sf_entry *data, CeedSize comp_stride, CeedSize elem_stride, int num_comp,
                                    uint64_t whole, int size, int first, int count) {
#ifdef SF_HAS_PREFETCH
  if (elem_stride == size && sf_thread() < num_comp && (whole >> sf_thread() % 64 & 1))
    sf_prefetch(data + sf_thread() * comp_stride + (CeedSize)first * size, count * size * (int)sizeof *data);
#endif
}
