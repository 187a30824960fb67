// Softmax along the last axis, in three stages: the row's greatest value, the
// sum of exp(beta * (x - greatest)), and each term over that sum. The terms are
// computed again in the last stage, which costs less than storing them.
//
// Each stage reads whole vectors and then the tail element by element, so that
// no lane past the row's end takes part.

#if QUANTIZED
// `table` is reference::SoftmaxTable::exponentials. Qm.n has m integer and n
// fractional bits.

#define SUM_SHIFT 12

// Q12.19, with more integer bits for rows of 4096 and up.
typedef ulong Sum;
// 1 / sum is `mantissa` over 2^(31 + shift).
typedef struct FixedMultiplier Divisor;

T larger(T a, T b) { return max(a, b); }

Sum term(T x, T greatest, float beta, global const int* table) {
  return rounding_shift_right(table[greatest - x], SUM_SHIFT);
}

// 1 / (1 + x) for x in [0, 1), both Q0.31: three Newton steps toward the
// reciprocal of (1 + x) / 2, in Q2.29, from the best linear first guess.
int reciprocal_of_one_plus(int x) {
  const int kOne = 1 << 29;
  const int k48Over17 = 1515870810;
  const int kMinus32Over17 = -1010580540;
  const int halved = rhadd(x, INT_MAX);
  int guess = k48Over17 + doubling_high_mul(halved, kMinus32Over17);
  for (int i = 0; i < 3; ++i) {
    const int error = kOne - doubling_high_mul(halved, guess);
    guess += convert_int_sat(4L * doubling_high_mul(guess, error));
  }
  return add_sat(guess, guess);
}

// The sum is at least 1, because the greatest value is in it.
Divisor divisor_of(Sum sum) {
  const int zeros = clz(sum);
  const int fraction = sum << (zeros + 1) >> 33;
  const Divisor divisor = {reciprocal_of_one_plus(fraction),
                           32 + SUM_SHIFT - zeros};
  return divisor;
}

// In steps of 1/256.
T share(T x, T greatest, float beta, global const int* table, Divisor divisor) {
  const int excess = 31 + divisor.shift - 8;
  if (excess > 31) return LOWEST;
  const int steps = rounding_shift_right(
      doubling_high_mul(divisor.mantissa, table[greatest - x]), excess);
  return min(steps, 255) + LOWEST;
}

#else

typedef float Sum;
typedef float Divisor;

T larger(T a, T b) { return fmax(a, b); }

Sum term(T x, T greatest, float beta, global const int* table) {
  return exp((x - greatest) * beta);
}

Divisor divisor_of(Sum sum) { return sum; }

T share(T x, T greatest, float beta, global const int* table, Divisor divisor) {
  return term(x, greatest, beta, table) / divisor;
}

#endif

// One work-item's part of a row: of the vectors, and then of the elements of
// the tail, every `step`-th from `first` on.
typedef struct {
  global const T* input;
  global T* output;
  uint length;
  uint first;
  uint step;
  float beta;
  global const int* table;
} Part;

#define PART(row, first, step)                                             \
  {READ(T, input) + (row) * p.length, WRITE(T, output) + (row) * p.length, \
   p.length, first, step, p.beta, READ(int, table)}

#define FOR_EACH_VECTOR(v, width) \
  for (uint v = part->first; v < part->length / width; v += part->step)
#define FOR_EACH_IN_TAIL(i, width)                                            \
  for (uint i = part->length / width * width + part->first; i < part->length; \
       i += part->step)
#define FOR_EACH_LANE(lane, width) \
  _Pragma("unroll") for (int lane = 0; lane < width; ++lane)

// Defines the three stages for vectors of `width`.
#define DEFINE_STAGES(width)                                                  \
  T greatest_by_##width(const Part* part) {                                   \
    T greatest = LOWEST;                                                      \
    FOR_EACH_VECTOR(v, width) {                                               \
      T x[width];                                                             \
      vstore##width(vload##width(v, part->input), 0, x);                      \
      FOR_EACH_LANE(lane, width) greatest = larger(greatest, x[lane]);        \
    }                                                                         \
    FOR_EACH_IN_TAIL(i, width) greatest = larger(greatest, part->input[i]);   \
    return greatest;                                                          \
  }                                                                           \
                                                                              \
  Sum sum_by_##width(const Part* part, T greatest) {                          \
    Sum sum = 0;                                                              \
    FOR_EACH_VECTOR(v, width) {                                               \
      T x[width];                                                             \
      vstore##width(vload##width(v, part->input), 0, x);                      \
      FOR_EACH_LANE(lane, width) {                                            \
        sum += term(x[lane], greatest, part->beta, part->table);              \
      }                                                                       \
    }                                                                         \
    FOR_EACH_IN_TAIL(i, width) {                                              \
      sum += term(part->input[i], greatest, part->beta, part->table);         \
    }                                                                         \
    return sum;                                                               \
  }                                                                           \
                                                                              \
  void write_by_##width(const Part* part, T greatest, Sum sum) {              \
    const Divisor divisor = divisor_of(sum);                                  \
    FOR_EACH_VECTOR(v, width) {                                               \
      T x[width];                                                             \
      vstore##width(vload##width(v, part->input), 0, x);                      \
      FOR_EACH_LANE(lane, width) {                                            \
        x[lane] = share(x[lane], greatest, part->beta, part->table, divisor); \
      }                                                                       \
      vstore##width(vload##width(0, x), v, part->output);                     \
    }                                                                         \
    FOR_EACH_IN_TAIL(i, width) {                                              \
      part->output[i] =                                                       \
          share(part->input[i], greatest, part->beta, part->table, divisor);  \
    }                                                                         \
  }
DEFINE_STAGES(8)
DEFINE_STAGES(4)

// One work-item for each row.
KERNEL softmax_serial(struct SoftmaxParameters p, IN(input), IN(table),
                      OUT(output)) {
  const uint row = get_global_id(0);
  if (row >= p.rows) return;
  const Part part = PART(row, 0, 1);
  const T greatest = greatest_by_8(&part);
  write_by_8(&part, greatest, sum_by_8(&part, greatest));
}

Sum plus(Sum a, Sum b) { return a + b; }
DEFINE_GROUP_REDUCTION(group_greatest, T, larger)
DEFINE_GROUP_REDUCTION(group_sum, Sum, plus)

// One group for each row.
KERNEL softmax_by_groups(struct SoftmaxParameters p, IN(input), IN(table),
                         OUT(output)) {
  local T maxima[GROUP_SIZE];
  local Sum sums[GROUP_SIZE];
  const Part part = PART(get_group_id(0), get_local_id(0), GROUP_SIZE);
  const T greatest = group_greatest(greatest_by_4(&part), maxima);
  const Sum sum = group_sum(sum_by_4(&part, greatest), sums);
  write_by_4(&part, greatest, sum);
}
