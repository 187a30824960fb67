// Operators on broadcast pairs of T. One work-item for each vector of the
// output.

#pragma OPENCL FP_CONTRACT OFF

// Finds the work-item's `cell`, and its operands `a` and `b`.
#define LOAD_PAIR()                                                      \
  Cell cell;                                                             \
  if (!find_cell(&p.box, &cell)) return;                                 \
  const T4 a = load_cell(READ(T, a), 0, &p.box, &p.a.strides, &cell);    \
  const T4 b = load_cell(READ(T, b), 0, &p.box, &p.b.strides, &cell)

#define MAP_PAIRS(type, function)                                   \
  (type)(function(a.s0, b.s0, &p), function(a.s1, b.s1, &p),        \
         function(a.s2, b.s2, &p), function(a.s3, b.s3, &p))

// Each of these two defines the kernel `name`, whose result is an expression of
// the elements `a` and `b` and the parameters `p`.
#define DEFINE_BINARY(name, result)                                            \
  T name##_pair(T a, T b, const struct BinaryParameters* p) { return result; } \
  KERNEL name(struct BinaryParameters p, IN(a), IN(b), OUT(output)) {          \
    LOAD_PAIR();                                                               \
    store_vector(MAP_PAIRS(T4, name##_pair), WRITE(T, output),                 \
                 cell.dense_index, cell.left);                                 \
  }
#define DEFINE_COMPARISON(name, result)                               \
  int name##_pair(T a, T b, const struct BinaryParameters* p) {       \
    return result;                                                    \
  }                                                                   \
  KERNEL name(struct BinaryParameters p, IN(a), IN(b), OUT(output)) { \
    LOAD_PAIR();                                                      \
    store_truths(MAP_PAIRS(int4, name##_pair), WRITE(uchar, output),  \
                 cell.dense_index, cell.left);                        \
  }

DEFINE_COMPARISON(equal, a == b)
DEFINE_COMPARISON(not_equal, a != b)
DEFINE_COMPARISON(less, a < b)
DEFINE_COMPARISON(less_or_equal, a <= b)
DEFINE_COMPARISON(greater, a > b)
DEFINE_COMPARISON(greater_or_equal, a >= b)

DEFINE_BINARY(maximum, a > b ? a : b)
DEFINE_BINARY(minimum, a < b ? a : b)

// Moves a remainder that has the dividend's sign to the divisor's.
T floored(T rest, T divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

#if QUANTIZED

// Plain integers wrap around, which only unsigned ones may. No divisor is 0,
// and the least integer over -1 would overflow.

bool negates(long divisor) { return divisor == -1; }
T quotient(T a, T b) { return negates(b) ? -(ulong)a : a / b; }
T rest(T a, T b) { return negates(b) ? 0 : a % b; }
bool shifts_all_out(T amount) { return amount < 0 || amount >= 8 * sizeof(T); }

DEFINE_BINARY(add, (ulong)a + b)
DEFINE_BINARY(subtract, (ulong)a - b)
DEFINE_BINARY(multiply, (ulong)a * b)
DEFINE_BINARY(divide, quotient(a, b))
DEFINE_BINARY(floor_divide,
              quotient(a, b) - (floored(rest(a, b), b) != rest(a, b)))
DEFINE_BINARY(floor_modulo, floored(rest(a, b), b))
DEFINE_BINARY(truncated_modulo, rest(a, b))
DEFINE_BINARY(bitwise_and, a & b)
DEFINE_BINARY(bitwise_or, a | b)
DEFINE_BINARY(bitwise_xor, a ^ b)
DEFINE_BINARY(shift_left, shifts_all_out(b) ? 0 : (ulong)a << b)
DEFINE_BINARY(shift_right, a >> clamp((long)b, 0L, (long)(8 * sizeof(T) - 1)))
DEFINE_BINARY(shift_right_or_fill, shifts_all_out(b) ? -(a < 0) : a >> b)

// Integers with scales, as in backends/reference/quantized_binary.h.

int align(T x, const struct BinaryOperand* operand) {
  return rescale((x - operand->zero_point) * (1 << operand->left_shift),
                 operand->multiplier);
}

T finish(int result, const struct BinaryParameters* p) {
  return store_steps(rescale(result, p->multiplier), p->output);
}

int square(int x) { return x * x; }

DEFINE_BINARY(scaled_add, finish(align(a, &p->a) + align(b, &p->b), p))
DEFINE_BINARY(scaled_subtract, finish(align(a, &p->a) - align(b, &p->b), p))
DEFINE_BINARY(scaled_squared_difference,
              finish(square(align(a, &p->a) - align(b, &p->b)), p))
DEFINE_BINARY(scaled_multiply,
              finish((a - p->a.zero_point) * (b - p->b.zero_point), p))

#else

DEFINE_BINARY(add, activate(a + b, p->output))
DEFINE_BINARY(subtract, activate(a - b, p->output))
DEFINE_BINARY(multiply, activate(a * b, p->output))
DEFINE_BINARY(divide, activate(a / b, p->output))
// Most powers in models are squares, and pow() may be off by 16 ulp.
DEFINE_BINARY(power, b == 2 ? a * a : pow(a, b))
DEFINE_BINARY(maximum_or_nan, a > b || isnan(a) ? a : b)
DEFINE_BINARY(minimum_or_nan, a < b || isnan(a) ? a : b)
DEFINE_BINARY(squared_difference, (a - b) * (a - b))
DEFINE_BINARY(floor_modulo, floored(fmod(a, b), b))
DEFINE_BINARY(signed_floor_modulo, copysign(floored(fmod(a, b), b), b))
DEFINE_BINARY(truncated_modulo, fmod(a, b))
DEFINE_BINARY(angle, atan2(a, b))
DEFINE_BINARY(prelu, a >= 0 ? a : a * b)

#endif
