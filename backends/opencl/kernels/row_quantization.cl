// Quantizes the float input of a hybrid layer to int8, each row with a scale of
// its own. T is char.

#pragma OPENCL FP_CONTRACT OFF

// The least and the greatest value.
float2 widen_range(float2 a, float2 b) {
  return (float2)(fmin(a.s0, b.s0), fmax(a.s1, b.s1));
}
DEFINE_GROUP_REDUCTION(group_range, float2, widen_range)

struct RowQuantization choose_symmetric(float low, float high) {
  const float reach = fmax(-low, high);
  const struct RowQuantization row = {reach / 127, 127 / reach, 0};
  return row;
}

// The reference works in double here. Carrying the rounding errors of the
// difference and of the quotient along gives the same float.
float step_between(float low, float high) {
  const float larger = fmax(high, -low);
  const float smaller = fmin(high, -low);
  const float width = larger + smaller;
  const float lost = smaller - (width - larger);
  const float step = width / 255;
  return step + (fma(-step, 255, width) + lost) / 255;
}

struct RowQuantization choose_asymmetric(float low, float high) {
  const float scale = step_between(low, high);
  const float zero = 127 - high / (high - low) * 255;
  const struct RowQuantization row = {scale, 1 / scale,
                                      convert_char_sat(round(zero))};
  return row;
}

// One group for each row.
KERNEL measure_rows(struct RowParameters p, IN(input), OUT(rows)) {
  local float2 slots[GROUP_SIZE];
  const uint row = get_group_id(0);
  float2 range = 0;
  for (uint i = get_local_id(0) * kLanes; i < p.length;
       i += GROUP_SIZE * kLanes) {
    const float4 x =
        load_float4(READ(float, input), row * p.length + i, p.length - i);
    range = widen_range(range, widen_range(widen_range(x.s00, x.s11),
                                           widen_range(x.s22, x.s33)));
  }
  range = group_range(range, slots);
  if (get_local_id(0) != 0) return;

  global struct RowQuantization* chosen =
      WRITE(struct RowQuantization, rows) + row;
  if (range.s0 == range.s1) {
    const struct RowQuantization all_zero = {1, 0, 0};
    *chosen = all_zero;
  } else if (p.asymmetric) {
    *chosen = choose_asymmetric(range.s0, range.s1);
  } else {
    *chosen = choose_symmetric(range.s0, range.s1);
  }
}

// One work-item for each vector of each row.
KERNEL quantize_rows(struct RowParameters p, IN(input), IN(rows), OUT(output)) {
  const uint item = get_global_id(0);
  const uint row = item / vector_count(p.length);
  if (row >= p.rows) return;
  const uint i = item % vector_count(p.length) * kLanes;
  const uint at = row * p.length + i;
  const struct RowQuantization q = READ(struct RowQuantization, rows)[row];
  const float4 x = load_float4(READ(float, input), at, p.length - i);
  const char4 steps =
      convert_char4_sat(round(x * q.inverse_scale + q.zero_point));
  const char4 lowest = p.asymmetric ? -128 : -127;
  store_vector(max(steps, lowest), WRITE(char, output), at, p.length - i);
}
