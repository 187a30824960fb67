// Operators on single elements and on broadcast pairs. One work-item for each
// vector of the output.

#pragma OPENCL FP_CONTRACT OFF

T4 load_operand(global const T* tensor, const struct Box* box,
                const struct Strides* strides, const Cell* cell) {
  const uint at = cell_start(box, strides, cell);
  if (strides->along[0] == 0) return tensor[at];
  return load_vector(tensor, at, cell->left);
}

// Defines the kernel `name`, whose result is an expression of the elements `a`
// and `b` and the parameters `p`.
#define DEFINE_BINARY(name, result)                                       \
  T name##_pair(T a, T b, const struct BinaryParameters* p) {             \
    return finish(result, p);                                             \
  }                                                                       \
  KERNEL name(struct BinaryParameters p, IN(a), IN(b), OUT(output)) {     \
    Cell cell;                                                            \
    if (!find_cell(&p.box, &cell)) return;                                \
    const T4 a = load_operand(READ(T, a), &p.box, &p.a.strides, &cell);   \
    const T4 b = load_operand(READ(T, b), &p.box, &p.b.strides, &cell);   \
    const T4 results =                                                    \
        (T4)(name##_pair(a.s0, b.s0, &p), name##_pair(a.s1, b.s1, &p),    \
             name##_pair(a.s2, b.s2, &p), name##_pair(a.s3, b.s3, &p));   \
    store_vector(results, WRITE(T, output), cell.dense_index, cell.left); \
  }

// Defines the kernel `name`, whose result is an expression of the float `x` and
// the parameters `p`.
#define DEFINE_MAP(name, result)                                              \
  T name##_element(float x, const struct MapParameters* p) { return result; } \
  KERNEL name(struct MapParameters p, IN(input), OUT(output)) {               \
    const uint at = get_global_id(0) * kLanes;                                \
    if (at >= p.count) return;                                                \
    const float4 x = load_float4(READ(float, input), at, p.count - at);       \
    store_vector(MAP_LANES(name##_element, x, &p), WRITE(T, output), at,      \
                 p.count - at);                                               \
  }

#if QUANTIZED

int align(T x, const struct BinaryOperand* operand) {
  return rescale((x - operand->zero_point) * (1 << operand->left_shift),
                 operand->multiplier);
}

T finish(int result, const struct BinaryParameters* p) {
  return store_steps(rescale(result, p->multiplier), p->output);
}

DEFINE_BINARY(add, align(a, &p->a) + align(b, &p->b))
DEFINE_BINARY(subtract, align(a, &p->a) - align(b, &p->b))
DEFINE_BINARY(multiply, (a - p->a.zero_point) * (b - p->b.zero_point))

// A NaN is stored as 0, as the reference does.
T quantize_real(float x, const struct MapParameters* p) {
  if (isnan(x)) return 0;
  return store_steps(convert_int_sat(round(x / p->factor)), p->output);
}
DEFINE_MAP(quantize, quantize_real(x, p))

#else

T finish(float result, const struct BinaryParameters* p) {
  return activate(result, p->output);
}

DEFINE_BINARY(add, a + b)
DEFINE_BINARY(subtract, a - b)
DEFINE_BINARY(multiply, a * b)
DEFINE_BINARY(divide, a / b)
DEFINE_BINARY(squared_difference, (a - b) * (a - b))
DEFINE_BINARY(prelu, a >= 0 ? a : a * b)

DEFINE_MAP(clamped, activate(x, p->output))
DEFINE_MAP(leaky_relu, x > 0 ? x : x * p->factor)
DEFINE_MAP(hard_swish, x * clamp(x + 3, 0.0f, 6.0f) / 6)
DEFINE_MAP(logistic, 1 / (1 + exp(-x)))
DEFINE_MAP(hyperbolic_tangent, tanh(x))

#endif

T entry(uchar byte, global const T* table) { return table[byte]; }

// Any function of an 8-bit input, from its 256 results.
KERNEL look_up(struct MapParameters p, IN(input), IN(table), OUT(output)) {
  const uint at = get_global_id(0) * kLanes;
  if (at >= p.count) return;
  const uchar4 bytes = load_uchar4(READ(uchar, input), at, p.count - at);
  store_vector(MAP_LANES(entry, bytes, READ(T, table)), WRITE(T, output), at,
               p.count - at);
}
