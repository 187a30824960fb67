// What the kernels of a ProductParameters share: finding and reading operands,
// and finishing sums. The host defines:
//   BYTES         1 if input and weights have 8 bits, and 0 for floats
//   HALF_WEIGHTS  1 if float weights are stored as halves
//   ON_CPU        1 if the device is really a processor

// Unrolled, so that an array over `i` stays in registers.
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

// A GPU keeps arrays in registers only if all that takes them is inline. PoCL
// would copy a bulky function for each barrier, which is slow to compile and to
// run, and Oclgrind cannot interpret what forced inlining makes of a struct.
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#if ON_CPU
#define INLINE static inline
#define BULKY __attribute__((noinline))
#else
#define INLINE ALWAYS_INLINE
#define BULKY ALWAYS_INLINE
#endif

typedef struct ProductParameters Product;

#if BYTES
#define Stored uchar
typedef int4 Value4;
// Unsigned, so that a sum which overflows wraps as the reference's does.
typedef uint4 Sum4;
#define MULTIPLY(a, b) as_uint4(mul24(a, b))
#else
#define Stored float
typedef float4 Value4;
typedef float4 Sum4;
#define MULTIPLY(a, b) (a) * (b)
#endif
#define Stored4 JOIN(Stored, 4)

typedef struct {
  global const uchar* input;
  global const uchar* weights;
  // The next five may be null. A hybrid layer has a RowQuantization in place of
  // each of the input's zero points.
  global const uchar* input_zeros;
  global const uchar* weight_zeros;
  global const uchar* bias;
  global const uchar* scales;
  global const uchar* residual;
  global uchar* output;
} Tensors;

#define PRODUCT_ARGUMENTS                                               \
  Product p, IN(input), IN(weights), IN(input_zeros), IN(weight_zeros), \
      IN(bias), IN(scales), IN(residual), OUT(output)
#define OPTIONAL(name) (name##_buffer ? READ(uchar, name) : 0)
#define PRODUCT_TENSORS                                              \
  {READ(uchar, input),     READ(uchar, weights), OPTIONAL(input_zeros), \
   OPTIONAL(weight_zeros), OPTIONAL(bias),       OPTIONAL(scales),      \
   OPTIONAL(residual),     WRITE(uchar, output)}

// gather_TYPE() reads `left` elements, at most a vector, that are `step` apart,
// and has `filler` in the other lanes. scatter_TYPE() writes at least one.
#define DEFINE_STRIDED(type)                                                  \
  INLINE type##4 gather_##type(global const uchar* tensor, uint at, uint step, \
                               uint left, type filler) {                      \
    global const type* from = (global const type*)tensor;                     \
    if (step == 1 && left >= kLanes && at % kLanes == 0) {                    \
      return *(global const type##4*)(from + at);                             \
    }                                                                         \
    type##4 lanes = filler;                                                   \
    if (left > 0) lanes.s0 = from[at];                                        \
    if (left > 1) lanes.s1 = from[at + step];                                 \
    if (left > 2) lanes.s2 = from[at + 2 * step];                             \
    if (left > 3) lanes.s3 = from[at + 3 * step];                             \
    return lanes;                                                             \
  }                                                                           \
  INLINE void scatter_##type(type##4 lanes, global uchar* tensor, uint at,    \
                             uint step, uint left) {                          \
    global type* to = (global type*)tensor;                                   \
    if (step == 1 && left >= kLanes && at % kLanes == 0) {                    \
      *(global type##4*)(to + at) = lanes;                                    \
      return;                                                                 \
    }                                                                         \
    to[at] = lanes.s0;                                                        \
    if (left > 1) to[at + step] = lanes.s1;                                   \
    if (left > 2) to[at + 2 * step] = lanes.s2;                               \
    if (left > 3) to[at + 3 * step] = lanes.s3;                               \
  }
DEFINE_STRIDED(float)
DEFINE_STRIDED(uint)
DEFINE_STRIDED(uchar)
#define gather_stored JOIN(gather_, Stored)

INLINE Stored4 gather_weights(const Tensors* t, uint at, uint step, uint left,
                              Stored zero) {
#if HALF_WEIGHTS
  global const half* from = (global const half*)t->weights;
  if (step == 1 && left >= kLanes && at % kLanes == 0) {
    return vloada_half4(at / kLanes, from);
  }
  return (float4)(left > 0 ? vload_half(at, from) : 0,
                  left > 1 ? vload_half(at + step, from) : 0,
                  left > 2 ? vload_half(at + 2 * step, from) : 0,
                  left > 3 ? vload_half(at + 3 * step, from) : 0);
#else
  return gather_stored(t->weights, at, step, left, zero);
#endif
}

INLINE Value4 centre(Stored4 x, Stored4 zero, struct ProductOperand operand) {
#if BYTES
  const int4 sign_bit = operand.sign_bit;
  return (convert_int4(x) ^ sign_bit) - (convert_int4(zero) ^ sign_bit);
#else
  return x;
#endif
}

// Where one batch starts in each tensor.
typedef struct {
  uint input;
  uint weights;
  uint output;
  uint channel;
} Batch;

BULKY Batch batch_at(const Product* p, uint index) {
  Batch batch = {p->input.first, p->weights.first, p->output.first,
                 index * p->batch_channels};
  UNROLLED(i, kBatchAxes) {
    const struct BatchAxis axis = p->batch[i];
    if (axis.extent > 1) {
      const uint position = index % axis.extent;
      index /= axis.extent;
      batch.input += position * axis.input_step;
      batch.weights += position * axis.weight_step;
      batch.output += position * axis.output_step;
    }
  }
  return batch;
}

typedef struct {
  uint index;
  // Where its image starts in the input, and its window in that image.
  uint image;
  uint z;
  uint y;
  uint x;
  uint output;
  Stored zero;
} Row;

// Takes one axis off `pixel`, and gives where the window starts along it.
INLINE uint take_axis(struct ProductAxis axis, uint* pixel, uint* output) {
  if (axis.sweep.output == 1) return -axis.sweep.pad;
  const uint position = *pixel % axis.sweep.output;
  *pixel /= axis.sweep.output;
  *output += position * axis.output_step;
  return position * axis.sweep.stride - axis.sweep.pad;
}

INLINE struct RowQuantization quantization_of(const Product* p,
                                              const Tensors* t, uint image) {
  return ((global const struct RowQuantization*)
              t->input_zeros)[image / p->quantized_length];
}

INLINE Stored input_zero(const Product* p, const Tensors* t, uint image) {
  if (!BYTES) return 0;
  if (p->output.finish == kFinishHybrid) {
    return quantization_of(p, t, image).zero_point;
  }
  return t->input_zeros ? t->input_zeros[0] : p->input.zero_point;
}

BULKY Row row_at(const Product* p, const Tensors* t, Batch batch, uint index) {
  Row row;
  row.index = index;
  row.output = batch.output;
  row.x = take_axis(p->x, &index, &row.output);
  row.y = take_axis(p->y, &index, &row.output);
  row.z = take_axis(p->z, &index, &row.output);
  row.output += index * p->output.image_step;
  row.image = batch.input + index * p->input.line_step;
  row.zero = input_zero(p, t, row.image);
  return row;
}

typedef struct {
  uint first;
  Stored zero;
} Column;

INLINE Stored weight_zero(const Product* p, const Tensors* t, uint channel) {
  if (!BYTES) return 0;
  return t->weight_zeros ? t->weight_zeros[channel * p->weights.zero_step]
                         : p->weights.zero_point;
}

// A column past the end repeats the last.
INLINE Column column_at(const Product* p, const Tensors* t, Batch batch,
                        uint index) {
  index = min(index, p->columns - 1);
  const Column column = {batch.weights + index * p->weights.line_step,
                         weight_zero(p, t, batch.channel + index)};
  return column;
}

// One vector of the terms of a sum.
typedef struct {
  uint z;
  uint y;
  uint x;
  uint depth;
  // From there to the end of the tap, or 0 past the last tap.
  uint left;
} Term;

BULKY Term term_at(const Product* p, uint vector) {
  Term term = {0, 0, 0, 0, 0};
  if (vector >= p->vectors) return term;
  const uint tap = vector / vector_count(p->depth);
  term.depth = vector % vector_count(p->depth) * kLanes;
  term.left = p->depth - term.depth;
  term.x = tap % p->x.sweep.taps;
  term.y = tap / p->x.sweep.taps % p->y.sweep.taps;
  term.z = tap / p->x.sweep.taps / p->y.sweep.taps;
  return term;
}

// Moves `term` on by `distance` vectors, to `vector`. Divides only for a new
// tap.
INLINE Term next_term(const Product* p, Term term, uint distance, uint vector) {
  if (term.left <= distance * kLanes) return term_at(p, vector);
  term.depth += distance * kLanes;
  term.left -= distance * kLanes;
  return term;
}

// False in the padding.
INLINE bool find_input(const Product* p, Row row, Term term, uint* at) {
  const uint z = row.z + term.z * p->z.sweep.dilation;
  const uint y = row.y + term.y * p->y.sweep.dilation;
  const uint x = row.x + term.x * p->x.sweep.dilation;
  *at = row.image + z * p->z.input_step + y * p->y.input_step +
        x * p->x.input_step + term.depth * p->input.depth_step;
  return z < p->z.sweep.input && y < p->y.sweep.input && x < p->x.sweep.input;
}

INLINE uint weight_offset(const Product* p, Term term) {
  return term.z * p->z.weight_step + term.y * p->y.weight_step +
         term.x * p->x.weight_step + term.depth * p->weights.depth_step;
}

// These two give the zero point where there is no element.
INLINE Stored4 fetch_input(const Product* p, const Tensors* t, Row row,
                           Term term) {
  uint at;
  const uint left = find_input(p, row, term, &at) ? term.left : 0;
  return gather_stored(t->input, at, p->input.depth_step, left, row.zero);
}

INLINE Stored4 fetch_weights(const Product* p, const Tensors* t, Column column,
                             Term term) {
  return gather_weights(t, column.first + weight_offset(p, term),
                        p->weights.depth_step, term.left, column.zero);
}

// Up to a vector of neighbouring channels in one row of the output.
typedef struct {
  uint at;
  uint step;
  uint channel;
  uint left;
} Target;

INLINE Target target_at(const Product* p, Batch batch, Row row, uint column) {
  const Target target = {row.output + column * p->output.column_step,
                         p->output.column_step, batch.channel + column,
                         p->columns - column};
  return target;
}

BULKY void finish_real(const Product* p, const Tensors* t, Row row, Target to,
                        float4 sums) {
#pragma OPENCL FP_CONTRACT OFF
  sums *= p->output.alpha;
  if (t->bias) {
    const uint step = p->output.bias_channel_step;
    const uint at = p->output.bias_first +
                    row.index * p->output.bias_row_step + to.channel * step;
    sums += p->output.beta * gather_float(t->bias, at, step, to.left, 0);
  }
  if (t->residual) {
    sums += gather_float(t->residual, to.at, to.step, to.left, 0);
  }
  scatter_float(apply_layer_function4(p->output.function, sums), t->output,
                to.at, to.step, to.left);
}

#if BYTES

INLINE struct ChannelScale scale_of(const Product* p, const Tensors* t,
                                    Target to, uint lane) {
  const uint channel = to.channel + min(lane, to.left - 1);
  return ((global const struct ChannelScale*)
              t->scales)[channel * p->output.scale_step];
}

INLINE int requantize(const Product* p, struct ChannelScale channel, int sum) {
  const int steps = p->output.finish == kFinishFixedPoint
                        ? rescale(sum, channel.multiplier)
                        : convert_int_sat(rint(sum * channel.scale));
  const struct OutputRange range = p->output.range;
  return clamp(add_sat(steps, range.zero_point), range.min, range.max);
}

BULKY void finish(const Product* p, const Tensors* t, Row row, Target to,
                   Sum4 sums) {
  if (p->output.finish == kFinishHybrid) {
    const float4 scales =
        quantization_of(p, t, row.image).scale *
        (float4)(scale_of(p, t, to, 0).scale, scale_of(p, t, to, 1).scale,
                 scale_of(p, t, to, 2).scale, scale_of(p, t, to, 3).scale);
    finish_real(p, t, row, to, convert_float4(as_int4(sums)) * scales);
    return;
  }
  if (t->bias) sums += gather_uint(t->bias, to.channel, 1, to.left, 0);
  if (p->output.finish == kFinishSum) {
    scatter_uint(sums, t->output, to.at, to.step, to.left);
    return;
  }
  int4 stored = as_int4(sums);
  // The lanes take turns, so that the code of requantize() is there once.
#pragma unroll 1
  for (uint lane = 0; lane < kLanes; ++lane) {
    stored = (int4)(stored.s123,
                    requantize(p, scale_of(p, t, to, lane), stored.s0));
  }
  scatter_uchar(convert_uchar4(stored & 0xff), t->output, to.at, to.step,
                to.left);
}

#else
#define finish finish_real
#endif

// Of the vector that starts at `column`, among the sums of all slices.
INLINE uint partial_index(const Product* p, uint slice, uint batch, uint row,
                          uint column) {
  return ((slice * p->batches + batch) * p->rows + row) *
             vector_count(p->columns) +
         column / kLanes;
}
