// Pooling, channels last. One work-item for each vector of channels of each
// output pixel.

// The part of a window that lies inside the input.
typedef struct {
  uint batch;
  // From, and up to but not including.
  uint2 y;
  uint2 x;
  uint channel;
  // From `channel` to the last one.
  uint left;
  uint output_index;
} Region;

uint2 clip(uint start, struct Sweep sweep) {
  const int end = add_sat(as_int(start), (int)sweep.taps);
  return (uint2)(max(as_int(start), 0), clamp(end, 0, (int)sweep.input));
}

// False for a work-item past the end.
bool find_region(const struct PoolParameters* p, Region* region) {
  const uint item = get_global_id(0);
  const uint pixel = item / vector_count(p->channels);
  if (pixel >= p->pixels) return false;
  const Corner corner = corner_of(pixel, p->y, p->x);
  region->batch = corner.batch;
  region->y = clip(corner.y, p->y);
  region->x = clip(corner.x, p->x);
  region->channel = item % vector_count(p->channels) * kLanes;
  region->left = p->channels - region->channel;
  region->output_index = pixel * p->channels + region->channel;
  return true;
}

T4 load_pixel(const struct PoolParameters* p, global const T* input,
              const Region* region, uint y, uint x) {
  const uint pixel = (region->batch * p->y.input + y) * p->x.input + x;
  return load_vector(input, pixel * p->channels + region->channel,
                     region->left);
}

#if QUANTIZED
typedef long4 Sum4;
#define to_sum convert_long4

// Rounds halves away from zero.
Sum4 divide(Sum4 sum, long count) {
  const Sum4 bias = count / 2;
  return (sum + select(-bias, bias, sum > 0)) / count;
}

T4 finish(Sum4 value, struct OutputRange range) {
  return JOIN(convert_, T4)(clamp(value, (Sum4)range.min, (Sum4)range.max));
}
#else
typedef float4 Sum4;
#define to_sum convert_float4

Sum4 divide(Sum4 sum, float count) { return sum / count; }
T4 finish(Sum4 value, struct OutputRange range) {
  return MAP_LANES(activate, value, range);
}
#endif

KERNEL average_pool(struct PoolParameters p, IN(input), OUT(output)) {
  Region r;
  if (!find_region(&p, &r)) return;
  Sum4 sum = 0;
  for (uint y = r.y.s0; y < r.y.s1; ++y) {
    for (uint x = r.x.s0; x < r.x.s1; ++x) {
      sum += to_sum(load_pixel(&p, READ(T, input), &r, y, x));
    }
  }
  const uint count = max((r.y.s1 - r.y.s0) * (r.x.s1 - r.x.s0), 1u);
  store_vector(finish(divide(sum, count), p.output), WRITE(T, output),
               r.output_index, r.left);
}

KERNEL max_pool(struct PoolParameters p, IN(input), OUT(output)) {
  Region r;
  if (!find_region(&p, &r)) return;
  T4 greatest = LOWEST;
  for (uint y = r.y.s0; y < r.y.s1; ++y) {
    for (uint x = r.x.s0; x < r.x.s1; ++x) {
      const T4 value = load_pixel(&p, READ(T, input), &r, y, x);
      greatest = select(greatest, value, value > greatest);
    }
  }
  store_vector(finish(to_sum(greatest), p.output), WRITE(T, output),
               r.output_index, r.left);
}
