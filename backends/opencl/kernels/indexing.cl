// Copies that indices direct. T only gives the size of an element.

#define NO_SLICE UINT_MAX

// The first work-item to get here describes its fault.
void report(global struct IndexFault* fault, uint element, long index,
            int least, int extent) {
  if (atomic_xchg(&fault->found, 1) != 0) return;
  fault->element = element;
  fault->low_bits = index;
  fault->high_bits = index >> 32;
  fault->least = least;
  fault->extent = extent;
}

// The slice that one row of the indices names, or NO_SLICE after a fault.
uint find_slice(const struct Indexing* indexing, global const uchar* indices,
                uint row, global struct IndexFault* fault) {
  uint slice = 0;
#pragma unroll
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    if (axis < indexing->width) {
      const uint element = row * indexing->width + axis;
      const long index = load_integers(indices, indexing->type, element, 1).s0;
      const int extent = indexing->extents[axis];
      const int least = indexing->negative_indices ? -extent : 0;
      if (index < least || index >= extent) {
        report(fault, element, index, least, extent);
        return NO_SLICE;
      }
      slice = slice * extent + (index < 0 ? index + extent : index);
    }
  }
  return slice;
}
#define FIND_SLICE(row)                              \
  find_slice(&p.indexing, READ(uchar, indices), row, \
             WRITE(struct IndexFault, fault))

// One work-item for each vector of the output.
KERNEL gather(struct GatherParameters p, IN(data), IN(indices), OUT(fault),
              OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uint outer = cell.row / p.picks;
  const uint slice =
      FIND_SLICE(outer / p.sharers * p.picks + cell.row % p.picks);
  if (slice == NO_SLICE) return;
  const uint at = (outer * p.slices + slice) * p.box.extents[0] + cell.column;
  store_vector(load_vector(READ(T, data), at, cell.left), WRITE(T, output),
               cell.dense_index, cell.left);
}

// One work-item for each element of the output.
KERNEL gather_elements(struct GatherElementsParameters p, IN(data), IN(indices),
                       OUT(fault), OUT(output)) {
  const uint i = get_global_id(0);
  if (i >= p.count) return;
  const uint slice = FIND_SLICE(i);
  if (slice == NO_SLICE) return;
  WRITE(T, output)[i] =
      READ(T, data)[element_at(&p.walk, i) + slice * p.stride];
}

// A scatter takes three launches, so that of several updates to one slice the
// last wins, without a race. A slice's owner is 1 + its row of updates, or 0.

KERNEL clear_owners(struct ClaimParameters p, OUT(owners)) {
  if (get_global_id(0) < p.rows) WRITE(uint, owners)[get_global_id(0)] = 0;
}

KERNEL claim_slices(struct ClaimParameters p, IN(indices), OUT(fault),
                    OUT(owners)) {
  const uint row = get_global_id(0);
  if (row >= p.rows) return;
  const uint slice = FIND_SLICE(row);
  if (slice != NO_SLICE) atomic_max(WRITE(uint, owners) + slice, row + 1);
}

// One work-item for each vector of the output, whose rows are the slices.
KERNEL update_slices(struct Box p, IN(data), IN(updates), IN(owners),
                     OUT(output)) {
  Cell cell;
  if (!find_cell(&p, &cell)) return;
  const uint owner = READ(uint, owners)[cell.row];
  const T4 values =
      owner == 0
          ? load_vector(READ(T, data), cell.dense_index, cell.left)
          : load_vector(READ(T, updates),
                        (owner - 1) * p.extents[0] + cell.column, cell.left);
  store_vector(values, WRITE(T, output), cell.dense_index, cell.left);
}
