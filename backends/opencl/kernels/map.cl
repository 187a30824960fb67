// Functions of one element, and conversions to T. One work-item for each vector
// of the output.

#pragma OPENCL FP_CONTRACT OFF

// Finds where the work-item's vector is `at`, and how many elements are `left`.
#define FIND_VECTOR()                        \
  const uint at = get_global_id(0) * kLanes; \
  if (at >= p.count) return;                 \
  const uint left = p.count - at

// Defines the kernel `name`, whose result is an expression of the element `x`
// and the parameters `p`.
#define DEFINE_MAP_FROM(type, name, result)                                  \
  T name##_element(type x, const struct MapParameters* p) { return result; } \
  KERNEL name(struct MapParameters p, IN(input), OUT(output)) {              \
    FIND_VECTOR();                                                           \
    const JOIN(type, 4) x =                                                  \
        JOIN(load_, JOIN(type, 4))(READ(type, input), at, left);             \
    store_vector(MAP_LANES(name##_element, x, &p), WRITE(T, output), at,     \
                 left);                                                      \
  }
#define DEFINE_MAP(name, result) DEFINE_MAP_FROM(T, name, result)

T entry(uchar byte, global const T* table) { return table[byte]; }

// Any function of an 8-bit input, from its 256 results.
KERNEL look_up(struct MapParameters p, IN(input), IN(table), OUT(output)) {
  FIND_VECTOR();
  const uchar4 bytes = load_uchar4(READ(uchar, input), at, left);
  store_vector(MAP_LANES(entry, bytes, READ(T, table)), WRITE(T, output), at,
               left);
}

// Keeps a NaN of the input, and ignores one of a bound.
KERNEL clip(struct MapParameters p, IN(input), IN(low), IN(high), OUT(output)) {
  FIND_VECTOR();
  const T4 low = *READ(T, low);
  const T4 high = *READ(T, high);
  T4 x = load_vector(READ(T, input), at, left);
  x = select(x, low, x < low);
  store_vector(select(x, high, high < x), WRITE(T, output), at, left);
}

KERNEL cast_integers(struct CastParameters p, IN(input), OUT(output)) {
  FIND_VECTOR();
  long4 x = load_integers(READ(uchar, input), p.from, at, left);
  if (p.to_bool) x = -(x != 0);
  store_vector(JOIN(convert_, T4)(x), WRITE(T, output), at, left);
}

// Finds the work-item's `cell` of a ChannelParameters.
#define FIND_CHANNEL_CELL() \
  Cell cell;                \
  if (!find_cell(&p.channels.box, &cell)) return

// The value of each lane's channel.
#define DEFINE_CHANNEL_LOAD(type, name, load)                          \
  type name(global const uchar* values,                                \
            const struct ChannelParameters* p, const Cell* cell) {     \
    const struct Walk* walk = &p->channels;                            \
    const uint at = cell_start(&walk->box, &walk->strides, cell);      \
    const uint left = walk->strides.along[0] == 0 ? 1 : cell->left;    \
    return load;                                                       \
  }
DEFINE_CHANNEL_LOAD(float4, channel_reals,
                    load_float4((global const float*)values, at, left))
DEFINE_CHANNEL_LOAD(long4, channel_integers,
                    load_integers(values, p->from, at, left))
#define REALS(name) channel_reals(READ(uchar, name), &p, &cell)
#define ZERO_POINTS(name) \
  (name##_buffer ? channel_integers(READ(uchar, name), &p, &cell) : (long4)0)

#if QUANTIZED

DEFINE_MAP(relu, x < 0 ? 0 : x)
DEFINE_MAP(magnitude, x < 0 ? -(ulong)x : x)
DEFINE_MAP(negate, -(ulong)x)
DEFINE_MAP(signum, (x > 0) - (x < 0))
DEFINE_MAP(logical_not, x == 0)
DEFINE_MAP(bitwise_not, ~x)

// OpenCL asks for 0 from a NaN, but not all devices give it.
#define SATURATE(type, x) \
  (isnan(x) ? 0 : JOIN(JOIN(convert_, type), _sat)(x))

T cast_real(float x, const struct CastParameters* p) {
  if (p->to_bool) return x != 0;
  return sizeof(T) < sizeof(int) && p->wraps ? SATURATE(int, x)
                                             : SATURATE(T, x);
}

KERNEL cast_reals(struct CastParameters p, IN(input), OUT(output)) {
  FIND_VECTOR();
  const float4 x = load_float4(READ(float, input), at, left);
  store_vector(MAP_LANES(cast_real, x, &p), WRITE(T, output), at, left);
}

DEFINE_MAP_FROM(float, is_nan, isnan(x))
// The bounds are the infinities that count, or NaN.
DEFINE_MAP_FROM(float, is_infinite,
                x == p->output.real_min || x == p->output.real_max)

// Rounds as the host does, so that a value near a tie lands on the same step. A
// device's own division may be off by 2.5 ulp. The remainders are exact.
float divide(float a, float b) {
  float guess = a / b;
  if (!isfinite(guess) || isinf(b)) return guess;
  guess += fma(-guess, b, a) / b;
  const float rest = fma(-guess, b, a);
  const float next =
      nextafter(guess, (rest < 0) == (b < 0) ? FLT_MAX : -FLT_MAX);
  return fabs(fma(-next, b, a)) < fabs(rest) ? next : guess;
}

// A NaN is stored as 0, as the reference does.
T quantize_real(float x, const struct MapParameters* p) {
  if (isnan(x)) return 0;
  return store_steps(convert_int_sat(round(divide(x, p->alpha))), p->output);
}
DEFINE_MAP_FROM(float, quantize, quantize_real(x, p))

T saturate(float x, int unused) { return SATURATE(T, x); }

KERNEL quantize_linear(struct ChannelParameters p, IN(input), IN(scale),
                       IN(zero_point), OUT(output)) {
  FIND_CHANNEL_CELL();
  const float4 x = load_float4(READ(float, input), cell.dense_index, cell.left);
  const float4 scale = REALS(scale);
  const float4 ratios =
      (float4)(divide(x.s0, scale.s0), divide(x.s1, scale.s1),
               divide(x.s2, scale.s2), divide(x.s3, scale.s3));
  const float4 steps = rint(ratios) + convert_float4(ZERO_POINTS(zero_point));
  store_vector(MAP_LANES(saturate, steps, 0), WRITE(T, output),
               cell.dense_index, cell.left);
}

// The least and the greatest of two ranges. A NaN counts for nothing.
float2 widen(float2 a, float2 b) {
  return (float2)(fmin(a.s0, b.s0), fmax(a.s1, b.s1));
}
DEFINE_GROUP_REDUCTION(group_range, float2, widen)

// Each group gives a range that holds 0 and its share of the input.
KERNEL find_ranges(struct MapParameters p, IN(input), OUT(ranges)) {
  local float2 slots[GROUP_SIZE];
  float2 range = 0;
  for (uint i = get_global_id(0); i < p.count; i += get_global_size(0))
    range = widen(range, READ(float, input)[i]);
  range = group_range(range, slots);
  if (get_local_id(0) == 0) WRITE(float2, ranges)[get_group_id(0)] = range;
}

// One group maps `count` ranges to [0, 255].
KERNEL choose_scale(struct MapParameters p, IN(ranges), OUT(scale),
                    OUT(zero_point)) {
  local float2 slots[GROUP_SIZE];
  float2 range = 0;
  for (uint i = get_local_id(0); i < p.count; i += GROUP_SIZE)
    range = widen(range, READ(float2, ranges)[i]);
  range = group_range(range, slots);
  if (get_local_id(0) != 0) return;
  const float scale =
      range.s0 == range.s1 ? 1 : divide(range.s1 - range.s0, 255);
  *WRITE(float, scale) = scale;
  *WRITE(T, zero_point) = saturate(rint(divide(-range.s0, scale)), 0);
}

#else

// As backends/reference/real_functions.h.

float hold(float x, float low, float high) {
  return x < low ? low : x > high ? high : x;
}
float soft_plus(float x) { return fmax(x, 0.0f) + log1p(exp(-fabs(x))); }

DEFINE_MAP(relu, x < 0 ? 0 : x)
DEFINE_MAP(relu6, hold(x, 0, 6))
DEFINE_MAP(relu_n1_to_1, hold(x, -1, 1))
DEFINE_MAP(relu_0_to_1, hold(x, 0, 1))
DEFINE_MAP(leaky_relu, x > 0 ? x : x * p->alpha)
DEFINE_MAP(elu, x < 0 ? p->alpha * expm1(x) : x)
DEFINE_MAP(selu, p->beta * (x < 0 ? p->alpha * expm1(x) : x))
DEFINE_MAP(celu, x < 0 ? p->alpha * expm1(x / p->alpha) : x)
DEFINE_MAP(thresholded_relu, x > p->alpha ? x : 0)
DEFINE_MAP(shrink,
           x < -p->alpha ? x + p->beta : (x > p->alpha ? x - p->beta : 0))
DEFINE_MAP(gelu, 0.5f * x * erfc(-x * M_SQRT1_2_F))
DEFINE_MAP(gelu_tanh, 0.5f * x * (1 + tanh(M_2_SQRTPI_F * M_SQRT1_2_F *
                                           (x + 0.044715f * x * x * x))))
DEFINE_MAP(hard_sigmoid, hold(p->alpha * x + p->beta, 0, 1))
DEFINE_MAP(hard_swish, x * hold(x + 3, 0, 6) / 6)
DEFINE_MAP(swish, x / (1 + exp(-p->alpha * x)))
DEFINE_MAP(mish, x * tanh(soft_plus(x)))
DEFINE_MAP(softplus, soft_plus(x))
DEFINE_MAP(softsign, x / (1 + fabs(x)))
DEFINE_MAP(logistic, 1 / (1 + exp(-x)))
DEFINE_MAP(magnitude, fabs(x))
DEFINE_MAP(negate, -x)
DEFINE_MAP(reciprocal, 1 / x)
DEFINE_MAP(reciprocal_root, 1 / sqrt(x))
DEFINE_MAP(square, x * x)
DEFINE_MAP(signum, isnan(x) ? x : (x > 0) - (x < 0))

// A kernel cannot have the name of a built-in function.
#define DEFINE_BUILT_IN(function) DEFINE_MAP(map_##function, function(x))
DEFINE_BUILT_IN(tanh)
DEFINE_BUILT_IN(exp)
DEFINE_BUILT_IN(expm1)
DEFINE_BUILT_IN(log)
DEFINE_BUILT_IN(log1p)
DEFINE_BUILT_IN(erf)
DEFINE_BUILT_IN(sqrt)
DEFINE_BUILT_IN(sin)
DEFINE_BUILT_IN(cos)
DEFINE_BUILT_IN(tan)
DEFINE_BUILT_IN(asin)
DEFINE_BUILT_IN(acos)
DEFINE_BUILT_IN(atan)
DEFINE_BUILT_IN(sinh)
DEFINE_BUILT_IN(cosh)
DEFINE_BUILT_IN(asinh)
DEFINE_BUILT_IN(acosh)
DEFINE_BUILT_IN(atanh)
DEFINE_BUILT_IN(ceil)
DEFINE_BUILT_IN(floor)
DEFINE_BUILT_IN(rint)

KERNEL dequantize_linear(struct ChannelParameters p, IN(input), IN(scale),
                         IN(zero_point), OUT(output)) {
  FIND_CHANNEL_CELL();
  const long4 steps =
      load_integers(READ(uchar, input), p.from, cell.dense_index, cell.left) -
      ZERO_POINTS(zero_point);
  store_vector(convert_float4(steps) * REALS(scale), WRITE(T, output),
               cell.dense_index, cell.left);
}

KERNEL batch_norm(struct ChannelParameters p, IN(input), IN(scale), IN(bias),
                  IN(mean), IN(variance), OUT(output)) {
  FIND_CHANNEL_CELL();
  const float4 x = load_float4(READ(float, input), cell.dense_index, cell.left);
  const float4 gain = REALS(scale) * rsqrt(REALS(variance) + p.epsilon);
  store_vector((x - REALS(mean)) * gain + REALS(bias), WRITE(T, output),
               cell.dense_index, cell.left);
}

#endif
