// Copies. One work-item for each vector that is written.

KERNEL fill(struct FillParameters p, IN(value), OUT(output)) {
  const uint at = get_global_id(0) * kLanes;
  if (at >= p.count) return;
  store_vector((T4)(*READ(T, value)), WRITE(T, output), at, p.count - at);
}

KERNEL insert(struct InsertParameters p, IN(input), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  store_vector(load_vector(READ(T, input), cell.dense_index, cell.left),
               WRITE(T, output),
               p.first + cell_start(&p.box, &p.strides, &cell), cell.left);
}
