// Copies. T only gives the size of an element. Unless a kernel says otherwise,
// it has one work-item for each vector that is written.

KERNEL copy(struct CopyParameters p, IN(input), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  store_vector(load_cell(READ(T, input), p.from_first, &p.box, &p.from, &cell),
               WRITE(T, output), p.to_first + cell_start(&p.box, &p.to, &cell),
               cell.left);
}

// A copy whose axis 0 is contiguous in the output, and axis 1 in the input. One
// group for each tile of those two, so that it reads and writes along rows.
KERNEL transpose(struct CopyParameters p, IN(input), OUT(output)) {
  // The odd width spreads a column over the banks.
  local T tile[kTransposeTile][kTransposeTile + 1];
  const uint2 extents = (uint2)(p.box.extents[0], p.box.extents[1]);
  const uint2 tiles = (extents + (kTransposeTile - 1u)) / (uint)kTransposeTile;
  const uint group = get_group_id(0);
  const uint2 corner = (uint)kTransposeTile *
                       (uint2)(group % tiles.x, group / tiles.x % tiles.y);
  const uint row = group / tiles.x / tiles.y * extents.y + corner.y;
  const uint from = p.from_first + row_start(&p.box, &p.from, row) +
                    corner.x * p.from.along[0];
  const uint to = p.to_first + row_start(&p.box, &p.to, row) + corner.x;
  const uint2 room = extents - corner;
  const uint kArea = kTransposeTile * kTransposeTile;
  for (uint i = get_local_id(0); i < kArea; i += GROUP_SIZE) {
    const uint x = i / kTransposeTile;
    const uint y = i % kTransposeTile;
    if (x < room.x && y < room.y)
      tile[y][x] = READ(T, input)[from + x * p.from.along[0] + y];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < kArea; i += GROUP_SIZE) {
    const uint x = i % kTransposeTile;
    const uint y = i / kTransposeTile;
    if (x < room.x && y < room.y)
      WRITE(T, output)[to + y * p.to.along[1] + x] = tile[y][x];
  }
}

KERNEL choose(struct SelectParameters p, IN(condition), IN(if_true),
              IN(if_false), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uchar4 holds = load_uchar4(
      READ(uchar, condition), cell_start(&p.box, &p.operands[0], &cell),
      p.operands[0].along[0] == 0 ? 1 : cell.left);
  const T4 a = load_cell(READ(T, if_true), 0, &p.box, &p.operands[1], &cell);
  const T4 b = load_cell(READ(T, if_false), 0, &p.box, &p.operands[2], &cell);
  store_vector(select(b, a, JOIN(convert_, T4)(holds) != (T4)0),
               WRITE(T, output), cell.dense_index, cell.left);
}

// The input's position for one of the output. Past the axis if the padding
// value lies there.
uint unpad(uint position, struct PadAxis axis, int margin) {
  const uint inside = position - axis.before;
  if (inside < axis.extent || margin == kMarginValue) return inside;
  if (margin == kMarginEdge)
    return position < axis.before ? 0 : axis.extent - 1;
  const uint step = position < axis.before
                        ? axis.period - 1 - (-inside - 1) % axis.period
                        : inside % axis.period;
  return step < axis.extent ? step : axis.turn - (step - axis.extent);
}

KERNEL pad(struct PadParameters p, IN(input), IN(value), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.walk.box, &cell)) return;
  uint start = p.first;
  uint row = cell.row;
  bool inside = true;
#pragma unroll
  for (int axis = 1; axis < kMaxAxes; ++axis) {
    if (axis < p.walk.box.rank) {
      const uint extent = p.walk.box.extents[axis];
      const uint position = unpad(row % extent, p.axes[axis], p.margin);
      inside &= position < p.axes[axis].extent;
      start += position * p.walk.strides.along[axis];
      row /= extent;
    }
  }
  T lanes[kLanes];
#pragma unroll
  for (uint lane = 0; lane < kLanes; ++lane) {
    const uint position = unpad(cell.column + lane, p.axes[0], p.margin);
    lanes[lane] = inside && position < p.axes[0].extent
                      ? READ(T, input)[start + position]
                      : *READ(T, value);
  }
  store_vector((T4)(lanes[0], lanes[1], lanes[2], lanes[3]), WRITE(T, output),
               cell.dense_index, cell.left);
}

KERNEL space_to_batch(struct BlockParameters p, IN(input), IN(value),
                      OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uint row = cell.row / p.x.blocks;
  const uint batch = row / p.y.blocks;
  const uint phase = batch / p.images;
  const uint y = row % p.y.blocks * p.y.block + phase / p.x.block - p.y.margin;
  const uint x =
      cell.row % p.x.blocks * p.x.block + phase % p.x.block - p.x.margin;
  const uint pixel = (batch % p.images * p.y.space + y) * p.x.space + x;
  const T4 values =
      y < p.y.space && x < p.x.space
          ? load_vector(READ(T, input), pixel * p.box.extents[0] + cell.column,
                        cell.left)
          : (T4)*READ(T, value);
  store_vector(values, WRITE(T, output), cell.dense_index, cell.left);
}

KERNEL batch_to_space(struct BlockParameters p, IN(input), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uint row = cell.row / p.x.space;
  const uint y = row % p.y.space + p.y.margin;
  const uint x = cell.row % p.x.space + p.x.margin;
  const uint phase = y % p.y.block * p.x.block + x % p.x.block;
  const uint batch = phase * p.images + row / p.y.space;
  const uint pixel =
      (batch * p.y.blocks + y / p.y.block) * p.x.blocks + x / p.x.block;
  store_vector(load_vector(READ(T, input),
                           pixel * p.box.extents[0] + cell.column, cell.left),
               WRITE(T, output), cell.dense_index, cell.left);
}
