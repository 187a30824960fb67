// Comes before every other source, and after parameters.h. The host defines:
//   GROUP_SIZE  the work-items in a group, a power of two
//   T           the type of the output's elements: float or an integer type
//   QUANTIZED   1 unless T is float
//
// A tensor has fewer than 2^31 elements, so a uint indexes it with room to
// spare. Built-in functions get vectors for all arguments or for none, since
// Oclgrind misreads a mix.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define T4 JOIN(T, 4)

#define LOWEST_float (-FLT_MAX)
#define LOWEST_char CHAR_MIN
#define LOWEST_uchar 0
#define LOWEST_short SHRT_MIN
#define LOWEST_int INT_MIN
#define LOWEST_long LONG_MIN
#define LOWEST JOIN(LOWEST_, T)

#define KERNEL \
  kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

// A tensor argument is a buffer and a byte offset into it, so that one buffer
// holds all activations. The tensor starts on a boundary of 64 bytes.
#define IN(name) global const uchar* restrict name##_buffer, ulong name##_offset
#define OUT(name) global uchar* restrict name##_buffer, ulong name##_offset
#define READ(type, name) ((global const type*)(name##_buffer + name##_offset))
#define WRITE(type, name) ((global type*)(name##_buffer + name##_offset))

uint vector_count(uint elements) { return (elements + kLanes - 1) / kLanes; }

// load_TYPE4() reads from `tensor[at]` on, where `left` elements remain in the
// row. Lanes past those repeat the last one. vload4() would have to assume the
// worst alignment, and so read lane by lane on most GPUs.
#define DEFINE_LOAD(type)                                                 \
  type##4 load_##type##4(global const type* tensor, uint at, uint left) { \
    global const type* from = tensor + at;                                \
    if (left >= kLanes && at % kLanes == 0) {                             \
      return *(global const type##4*)from;                                \
    }                                                                     \
    const uint last = left - 1;                                           \
    return (type##4)(from[0], from[min(1u, last)], from[min(2u, last)],   \
                     from[min(3u, last)]);                                \
  }
DEFINE_LOAD(float)
DEFINE_LOAD(char)
DEFINE_LOAD(uchar)
DEFINE_LOAD(short)
DEFINE_LOAD(int)
DEFINE_LOAD(long)
#define load_vector JOIN(load_, T4)

// Writes the lanes that fit in the `left` elements that remain in the row.
void store_vector(T4 value, global T* tensor, uint at, uint left) {
  global T* to = tensor + at;
  if (left >= kLanes && at % kLanes == 0) {
    *(global T4*)to = value;
    return;
  }
  to[0] = value.s0;
  if (left > 1) to[1] = value.s1;
  if (left > 2) to[2] = value.s2;
  if (left > 3) to[3] = value.s3;
}

// Defines a function that combines one value from each work-item of a group,
// and gives the result to all of them. `slots` has GROUP_SIZE elements.
#define DEFINE_GROUP_REDUCTION(name, type, combine)             \
  type name(type value, local type* slots) {                    \
    const uint item = get_local_id(0);                          \
    slots[item] = value;                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                               \
    for (uint span = GROUP_SIZE / 2; span > 0; span /= 2) {     \
      if (item < span) {                                        \
        slots[item] = combine(slots[item], slots[item + span]); \
      }                                                         \
      barrier(CLK_LOCAL_MEM_FENCE);                             \
    }                                                           \
    return slots[0];                                            \
  }

// The next three are those of backends/reference/quantized_math.h.

int doubling_high_mul(int a, int b) {
  return convert_int_sat(((long)a * b + (1 << 30)) >> 31);
}

int rounding_shift_right(int x, int exponent) {
  const int mask = (1u << exponent) - 1;
  const int threshold = (mask >> 1) + (x < 0);
  return (x >> exponent) + ((x & mask) > threshold);
}

int rescale(int x, struct FixedMultiplier multiplier) {
  const int shifted = as_int(as_uint(x) << max(multiplier.shift, 0));
  return rounding_shift_right(doubling_high_mul(shifted, multiplier.mantissa),
                              max(-multiplier.shift, 0));
}

// `steps` from the zero point as a stored value.
T store_steps(int steps, struct OutputRange range) {
  return clamp(add_sat(steps, range.zero_point), range.min, range.max);
}

// Unlike clamp(), keeps a NaN.
float activate(float x, struct OutputRange range) {
  if (x < range.real_min) return range.real_min;
  return x > range.real_max ? range.real_max : x;
}

// Applies `function(lane, argument)` to each lane of `x`.
#define MAP_LANES(function, x, argument)                   \
  (T4)(function(x.s0, argument), function(x.s1, argument), \
       function(x.s2, argument), function(x.s3, argument))

// One work-item's vector of a box.
typedef struct {
  uint row;
  uint column;
  // From `column` to the end of the row.
  uint left;
  // In a tensor that holds just the box.
  uint dense_index;
} Cell;

// False for a work-item past the end.
bool find_cell(const struct Box* box, Cell* cell) {
  const uint item = get_global_id(0);
  const uint length = box->extents[0];
  cell->row = item / vector_count(length);
  cell->column = item % vector_count(length) * kLanes;
  cell->left = length - cell->column;
  cell->dense_index = cell->row * length + cell->column;
  return cell->row < box->rows;
}

// Where a row of a box starts in a tensor.
uint row_start(const struct Box* box, const struct Strides* strides, uint row) {
  uint start = 0;
#pragma unroll
  for (int axis = 1; axis < kMaxAxes; ++axis) {
    if (axis < box->rank) {
      start += row % box->extents[axis] * strides->along[axis];
      row /= box->extents[axis];
    }
  }
  return start;
}

// Where a cell starts in a tensor.
uint cell_start(const struct Box* box, const struct Strides* strides,
                const Cell* cell) {
  return row_start(box, strides, cell->row) + cell->column * strides->along[0];
}

// A cell of a tensor in which its box starts at `first`.
T4 load_cell(global const T* tensor, uint first, const struct Box* box,
             const struct Strides* strides, const Cell* cell) {
  const uint at = first + cell_start(box, strides, cell);
  const uint step = strides->along[0];
  if (step == 0) return tensor[at];
  if (step == 1) return load_vector(tensor, at, cell->left);
  const uint last = cell->left - 1;
  return (T4)(tensor[at], tensor[at + min(1u, last) * step],
              tensor[at + min(2u, last) * step],
              tensor[at + min(3u, last) * step]);
}

// Where the `index`-th element of a box lies in its tensor.
uint element_at(const struct Walk* walk, uint index) {
  if (walk->box.rank == 1) return index * walk->strides.along[0];
  const uint length = walk->box.extents[0];
  return index % length * walk->strides.along[0] +
         row_start(&walk->box, &walk->strides, index / length);
}

// As load_TYPE4(), for the signed types and uchar.
long4 load_integers(global const uchar* tensor, struct IntegerType type,
                    uint at, uint left) {
  switch (type.bytes) {
    case 1:
      if (!type.is_signed) return convert_long4(load_uchar4(tensor, at, left));
      return convert_long4(load_char4((global const char*)tensor, at, left));
    case 2:
      return convert_long4(load_short4((global const short*)tensor, at, left));
    case 4:
      return convert_long4(load_int4((global const int*)tensor, at, left));
    default:
      return load_long4((global const long*)tensor, at, left);
  }
}

// Writes 1 for each lane that a comparison has set, and 0 for the others.
void store_truths(int4 set, global uchar* tensor, uint at, uint left) {
  const uchar4 truths = convert_uchar4(set & 1);
  global uchar* to = tensor + at;
  to[0] = truths.s0;
  if (left > 1) to[1] = truths.s1;
  if (left > 2) to[2] = truths.s2;
  if (left > 3) to[3] = truths.s3;
}
