// Interpolation, by tables of taps that the host has worked out.

#pragma OPENCL FP_CONTRACT OFF

#if !QUANTIZED

// Along one axis. One work-item for each element of the output. The taps of
// position i are those from starts[i] up to starts[i + 1].
KERNEL filter_axis(struct FilterParameters p, IN(input), IN(starts), IN(taps),
                   OUT(output)) {
  const uint at = get_global_id(0);
  if (at >= p.count) return;
  const uint row = at / p.inner;
  const uint first = row / p.to * p.from * p.inner + at % p.inner;
  global const uint* bounds = READ(uint, starts) + row % p.to;
  float sum = 0;
  for (uint i = bounds[0]; i < bounds[1]; ++i) {
    const struct FilterTap tap = READ(struct FilterTap, taps)[i];
    sum += tap.weight * READ(float, input)[first + tap.index * p.inner];
  }
  WRITE(float, output)[at] = sum;
}

T4 store_blend(float4 blend) { return blend; }

#elif LOWEST == 0

T4 store_blend(float4 blend) { return convert_uchar4_sat(blend + 0.5f); }

#else

// The weights are whole, in steps of 2^-10. Rounds halves away from zero.
#define WHOLE_WEIGHTS
T4 store_blend(int4 blend) {
  const int4 kHalf = 1 << 19;
  return convert_char4((blend + select(-kHalf, kHalf, blend > 0)) / (1 << 20));
}

#endif

#ifdef WHOLE_WEIGHTS
#define Blend int
#else
#define Blend float
#endif

// Both axes at once, in the reference's order of rounding. One work-item for
// each vector of the output. `taps` has two for each row, then for each column.
KERNEL bilinear(struct BilinearParameters p, IN(input), IN(taps), OUT(output)) {
  Cell cell;
  if (!find_cell(&p.box, &cell)) return;
  const uint row = cell.row / p.width;
  global const struct FilterTap* taps = READ(struct FilterTap, taps);
  JOIN(Blend, 4) blend = 0;
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    const struct FilterTap y = taps[2 * (size_t)(row % p.height) + corner % 2];
    const struct FilterTap x =
        taps[2 * (size_t)(p.height + cell.row % p.width) + corner / 2];
    const uint pixel =
        (row / p.height * p.input_height + y.index) * p.input_width + x.index;
    const T4 value = load_vector(
        READ(T, input), pixel * p.box.extents[0] + cell.column, cell.left);
    blend += JOIN(convert_, JOIN(Blend, 4))(value) * (Blend)y.weight *
             (Blend)x.weight;
  }
  store_vector(store_blend(blend), WRITE(T, output), cell.dense_index,
               cell.left);
}
