// Operators on the lines of a tensor: reductions, and what divides a line by
// one. A team of work-items shares each line, and takes its elements in turn.

typedef struct {
  uint line;
  // Of the line's first element in the tensor.
  uint start;
  // In the team.
  uint rank;
  // 0 for a team past the last line, which still has to meet each barrier.
  uint length;
} Member;

Member join_team(const struct Teams* teams) {
  const uint item = get_local_id(0);
  const uint per_group = GROUP_SIZE / teams->size;
  const uint team = teams->gap == 1 ? item / teams->size : item % per_group;
  Member member;
  member.line = get_group_id(0) * per_group + team;
  member.start = element_at(&teams->lines, member.line);
  member.rank = item / teams->gap % teams->size;
  member.length = member.line < teams->count ? teams->length : 0;
  return member;
}

// Runs a statement for each of the member's elements, as `i` in the line and
// `at` in the tensor.
#define FOR_EACH_ELEMENT(...)                                           \
  for (uint i = member.rank; i < member.length; i += p.teams.size) {    \
    const uint at = member.start + element_at(&p.teams.elements, i);    \
    __VA_ARGS__;                                                        \
  }

// Combines the `value` of all members of the team, and gives it to each.
// `slots` has GROUP_SIZE elements.
#define COMBINE_TEAM(value, combine, slots)                             \
  {                                                                     \
    const uint item = get_local_id(0);                                  \
    slots[item] = value;                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                       \
    for (uint span = p.teams.size / 2; span > 0; span /= 2) {           \
      if (member.rank < span)                                           \
        slots[item] = combine(slots[item], slots[item + span * p.teams.gap]); \
      barrier(CLK_LOCAL_MEM_FENCE);                                     \
    }                                                                   \
    value = slots[item - member.rank * p.teams.gap];                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                       \
  }

// Folds `term`, an expression of the element `x`, into `total` over the line.
#define FOLD_LINE(total, combine, term, slots)            \
  FOR_EACH_ELEMENT(const Wide x = READ(T, input)[at];     \
                   total = combine(total, term))          \
  COMBINE_TEAM(total, combine, slots)

#define LEADS_TEAM (member.rank == 0 && member.line < p.teams.count)

#if QUANTIZED
typedef long Wide;
// Wrap around.
Wide plus(Wide a, Wide b) { return (ulong)a + b; }
Wide times(Wide a, Wide b) { return (ulong)a * b; }
#define LEAST LOWEST
#define GREATEST ((T)~(T)LOWEST)
#define MEAN(total) (total / max(p.teams.length, 1u))
#else
typedef float Wide;
Wide plus(Wide a, Wide b) { return a + b; }
Wide times(Wide a, Wide b) { return a * b; }
#define LEAST (-p.extreme)
#define GREATEST p.extreme
#define MEAN(total) (total / p.teams.length)
#endif

// Both pass over a NaN in `b`.
Wide larger(Wide a, Wide b) { return b > a ? b : a; }
Wide smaller(Wide a, Wide b) { return b < a ? b : a; }

// Defines the kernel `name`. `result` is an expression of the `total`.
#define DEFINE_REDUCTION(name, identity, combine, term, result)    \
  KERNEL name(struct ReduceParameters p, IN(input), OUT(output)) { \
    local Wide slots[GROUP_SIZE];                                  \
    const Member member = join_team(&p.teams);                     \
    Wide total = identity;                                         \
    FOLD_LINE(total, combine, term, slots)                         \
    if (LEADS_TEAM) WRITE(T, output)[member.line] = result;        \
  }

DEFINE_REDUCTION(reduce_sum, 0, plus, x, total)
DEFINE_REDUCTION(reduce_mean, 0, plus, x, MEAN(total))
DEFINE_REDUCTION(reduce_product, 1, times, x, total)
DEFINE_REDUCTION(reduce_maximum, LEAST, larger, x, total)
DEFINE_REDUCTION(reduce_minimum, GREATEST, smaller, x, total)
DEFINE_REDUCTION(reduce_magnitudes, 0, plus, x < 0 ? times(x, -1) : x, total)
DEFINE_REDUCTION(reduce_squares, 0, plus, times(x, x), total)

// Finds the extreme, and then where it is. A NaN is one only at the start.
KERNEL find_extreme(struct ReduceParameters p, IN(input), OUT(output)) {
  local Wide slots[GROUP_SIZE];
  local uint places[GROUP_SIZE];
  const Member member = join_team(&p.teams);
  Wide extreme = member.length > 0 ? READ(T, input)[member.start] : 0;
#define FARTHER(a, b) (p.largest ? larger(a, b) : smaller(a, b))
  FOLD_LINE(extreme, FARTHER, x, slots)
  // Counted from the end that loses a tie, and from 1.
  uint place = 0;
  FOR_EACH_ELEMENT(if (READ(T, input)[at] == extreme)
                       place = max(place, p.last ? i + 1 : member.length - i))
  COMBINE_TEAM(place, max, places)
  if (!LEADS_TEAM) return;
  const uint index =
      place == 0 ? 0 : p.last ? place - 1 : member.length - place;
  if (p.long_indices) {
    WRITE(long, output)[member.line] = index;
  } else {
    WRITE(int, output)[member.line] = index;
  }
}

#if QUANTIZED

DEFINE_REDUCTION(reduce_all, 1, smaller, x, total)
DEFINE_REDUCTION(reduce_scaled, 0, plus, x - p.input_zero_point,
                 store_steps(rescale(total, p.multiplier), p.output))

#else

// log(e^a + e^b), without overflow. Equal infinities have no difference.
float add_logarithms(float a, float b) {
  return a == b ? a + M_LN2_F : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

DEFINE_REDUCTION(reduce_length, 0, plus, x * x, sqrt(total))
DEFINE_REDUCTION(reduce_log_sum, 0, plus, x, log(total))
DEFINE_REDUCTION(reduce_log_sum_exp, LEAST, add_logarithms, x, total)

// Writes `result`, an expression of the element `x`, over the line.
#define WRITE_LINE(result)                             \
  FOR_EACH_ELEMENT(const float x = READ(T, input)[at]; \
                   WRITE(T, output)[at] = result)

KERNEL softmax_lines(struct NormParameters p, IN(input), OUT(output)) {
  local float slots[GROUP_SIZE];
  const Member member = join_team(&p.teams);
  float greatest = -FLT_MAX;
  FOLD_LINE(greatest, larger, x, slots)
  float sum = 0;
  FOLD_LINE(sum, plus, exp((x - greatest) * p.beta), slots)
  const float log_sum = log(sum);
  WRITE_LINE(p.logarithm ? (x - greatest) * p.beta - log_sum
                         : exp((x - greatest) * p.beta) / sum)
}

KERNEL divide_by_length(struct NormParameters p, IN(input), OUT(output)) {
  local float slots[GROUP_SIZE];
  const Member member = join_team(&p.teams);
  float sum = 0;
  FOLD_LINE(sum, plus, p.order == 1 ? fabs(x) : x * x, slots)
  const float norm = larger(p.order == 1 ? sum : sqrt(sum), p.epsilon);
  WRITE_LINE(norm == 0 ? 0 : x / norm)
}

// An absent scale or bias has no buffer.
#define PARAMETER(name, absent) \
  (name##_buffer ? READ(float, name)[element_at(&p.name, at)] : absent)

// Measures from the line's first element, so that a large common offset costs
// no precision, and takes the variance around the mean in a pass of its own.
KERNEL standardize(struct NormParameters p, IN(input), IN(scale), IN(bias),
                   OUT(output)) {
  local float slots[GROUP_SIZE];
  const Member member = join_team(&p.teams);
  const float origin =
      p.centered && member.length > 0 ? READ(T, input)[member.start] : 0;
  float sum = 0;
  if (p.centered) FOR_EACH_ELEMENT(sum += READ(T, input)[at] - origin)
  COMBINE_TEAM(sum, plus, slots)
  const float mean = MEAN(sum);
  float squares = 0;
  FOLD_LINE(squares, plus, (x - origin - mean) * (x - origin - mean), slots)
  const float gain = rsqrt(MEAN(squares) + p.epsilon);
  WRITE_LINE((x - origin - mean) * gain * PARAMETER(scale, 1) +
             PARAMETER(bias, 0))
}

// One work-item for each element.
KERNEL local_response(struct LocalResponseParameters p, IN(input),
                      OUT(output)) {
  const uint at = get_global_id(0);
  if (at >= p.count) return;
  const uint channel = at / p.inner % p.extent;
  const uint last = at + min(p.after, p.extent - 1 - channel) * p.inner;
  float squares = 0;
  for (uint i = at - min(p.before, channel) * p.inner; i <= last; i += p.inner)
    squares += READ(T, input)[i] * READ(T, input)[i];
  WRITE(T, output)[at] =
      READ(T, input)[at] * pow(p.bias + p.alpha * squares, -p.beta);
}

#endif
