// Pooling, channels last. One work-item for each vector of channels of each
// output pixel.

// The part of a window that lies inside the input.
typedef struct {
  uint batch;
  struct PoolSpan spans[kPoolAxes];
  uint channel;
  // From `channel` to the last one.
  uint left;
  uint output_index;
} Region;

// False for a work-item past the end.
bool find_region(const struct PoolParameters* p,
                 global const struct PoolSpan* spans, Region* region) {
  const uint item = get_global_id(0);
  uint pixel = item / vector_count(p->channels);
  if (pixel >= p->pixels) return false;
  region->channel = item % vector_count(p->channels) * kLanes;
  region->left = p->channels - region->channel;
  region->output_index = pixel * p->channels + region->channel;
#pragma unroll
  for (int axis = 0; axis < kPoolAxes; ++axis) {
    region->spans[axis] =
        spans[p->axes[axis].spans + pixel % p->axes[axis].output];
    pixel /= p->axes[axis].output;
  }
  region->batch = pixel;
  return true;
}

// Counts the pixels of the axes from `axis` outwards.
uint descend(uint outer, const struct PoolParameters* p, const Region* region,
             int axis, uint tap) {
  return outer * p->axes[axis].input + region->spans[axis].first +
         tap * p->axes[axis].dilation;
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

// Defines the kernel `name`. `next` is an expression of the `total` so far and
// the pixel `value`, and `result` one of the `total` and its `divisor`.
#define DEFINE_POOL(name, type, identity, next, result)                       \
  KERNEL name(struct PoolParameters p, IN(input), IN(spans), OUT(output)) {   \
    Region r;                                                                 \
    if (!find_region(&p, READ(struct PoolSpan, spans), &r)) return;           \
    type total = identity;                                                    \
    for (uint z = 0; z < r.spans[2].count; ++z) {                             \
      const uint plane = descend(r.batch, &p, &r, 2, z);                      \
      for (uint y = 0; y < r.spans[1].count; ++y) {                           \
        const uint row = descend(plane, &p, &r, 1, y);                        \
        for (uint x = 0; x < r.spans[0].count; ++x) {                         \
          const uint at = descend(row, &p, &r, 0, x) * p.channels + r.channel; \
          const T4 value = load_vector(READ(T, input), at, r.left);           \
          total = next;                                                       \
        }                                                                     \
      }                                                                       \
    }                                                                         \
    const uint divisor = max(                                                 \
        r.spans[0].divisor * r.spans[1].divisor * r.spans[2].divisor, 1u);    \
    store_vector(finish(result, p.output), WRITE(T, output), r.output_index,  \
                 r.left);                                                     \
  }

DEFINE_POOL(average_pool, Sum4, 0, total + to_sum(value),
            divide(total, divisor))
DEFINE_POOL(max_pool, T4, LOWEST, select(total, value, value > total),
            to_sum(total))
#if !QUANTIZED
DEFINE_POOL(l2_pool, Sum4, 0, total + value * value,
            sqrt(divide(total, divisor)))
DEFINE_POOL(norm_pool, Sum4, 0, total + pow(fabs(value), (Sum4)p.power),
            pow(total, (Sum4)(1 / p.power)))
#endif
