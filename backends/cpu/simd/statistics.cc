#include "backends/cpu/simd/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/statistics.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/functions-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using V = FloatVector;

// Each pass over a short row waits for the one before it, so a pass goes over
// this many rows, which the processor can overlap.
constexpr int64_t kRowsAtOnce = 8;

// Of `term(x)` over all elements, in every lane.
template <class Term>
HWY_INLINE V SumOf(const float* input, int64_t count, const Term& term) {
  // Several sums hide the latency of each, and round less.
  V sums[] = {All(0), All(0), All(0), All(0)};
  int64_t i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    ASSAY_UNROLLED
    for (int v = 0; v < 4; ++v)
      sums[v] += term(hn::LoadU(Floats(), input + i + v * kLanes));
  }
  ForEachVectorOnce(count - i, [&](auto access, int64_t j) ASSAY_INLINED {
    sums[0] += access.Or(term(access.Load(Floats(), input + i + j)), All(0));
  });
  return hn::SumOfLanes(Floats(), sums[0] + sums[1] + (sums[2] + sums[3]));
}

HWY_INLINE Moments Measure(bool centered, const float* input, int64_t count) {
  const auto size = static_cast<float>(count);
  const float mean =
      centered ? hn::GetLane(
                     SumOf(input, count, [](V x) ASSAY_INLINED { return x; })) /
                     size
               : 0;
  const V squares = SumOf(input, count, [=](V x) ASSAY_INLINED {
    return (x - All(mean)) * (x - All(mean));
  });
  return {mean, hn::GetLane(squares) / size};
}

// The halves of a longer run are measured apart, so that rounding does not grow
// with the count.
constexpr int64_t kLongestRun = 1 << 14;

Moments MeasureLong(bool centered, const float* input, int64_t count) {
  if (count <= kLongestRun) return Measure(centered, input, count);
  const int64_t half = count / 2;
  const Moments a = MeasureLong(centered, input, half);
  const Moments b = MeasureLong(centered, input + half, count - half);
  const float share = static_cast<float>(half) / static_cast<float>(count);
  const float distance = a.mean - b.mean;
  return {b.mean + share * distance,
          share * a.variance +
              (1 - share) * (b.variance + share * distance * distance)};
}

void Normalize(const RowNorm& shared_norm, int64_t rows, int64_t width,
               const float* input, float* output) {
  const Floats d;
  const RowNorm norm = shared_norm;
  for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
    const int64_t count = HWY_MIN(kRowsAtOnce, rows - first);
    float means[kRowsAtOnce];
    float gains[kRowsAtOnce];
    HWY_UNROLL(1)
    for (int64_t row = 0; row < count; ++row) {
      const float* from = input + row * width;
      const Moments moments = width <= kLongestRun
                                  ? Measure(norm.centered, from, width)
                                  : MeasureLong(norm.centered, from, width);
      means[row] = moments.mean;
      gains[row] = hn::GetLane(hn::Sqrt(hn::Set(
          hn::CappedTag<float, 1>(), 1 / (moments.variance + norm.epsilon))));
    }
    HWY_UNROLL(1)
    for (int64_t row = 0; row < count; ++row, input += width, output += width) {
      const V mean = All(means[row]);
      const V gain = All(gains[row]);
      ForEachVector(width, [&](auto access, int64_t i) ASSAY_INLINED {
        V value = (access.Load(d, input + i) - mean) * gain;
        if (norm.scales != nullptr) value *= access.Load(d, norm.scales + i);
        if (norm.biases != nullptr) value += access.Load(d, norm.biases + i);
        access.Store(value, d, output + i);
      });
    }
  }
}

void Shift(float mean, float gain, float bias, const float* input,
           int64_t count, float* output) {
  ForEachVector(count, [&](auto access, int64_t i) ASSAY_INLINED {
    access.Store(hn::MulAdd(access.Load(Floats(), input + i) - All(mean),
                            All(gain), All(bias)),
                 Floats(), output + i);
  });
}

void ShiftColumns(const float* means, const float* gains, const float* biases,
                  int64_t rows, int64_t width, const float* input,
                  float* output) {
  const Floats d;
  for (int64_t row = 0; row < rows; ++row, input += width, output += width) {
    ForEachVector(width, [&](auto access, int64_t i) ASSAY_INLINED {
      access.Store(
          hn::MulAdd(access.Load(d, input + i) - access.Load(d, means + i),
                     access.Load(d, gains + i), access.Load(d, biases + i)),
          d, output + i);
    });
  }
}

void Mask(float scale, ScoreMask mask, int64_t count, float* scores) {
  const Floats d;
  ForEachVectorOnce(count, [&](auto access, int64_t i) ASSAY_INLINED {
    V score = access.Load(d, scores + i) * All(scale);
    if (mask.added != nullptr)
      score += mask.repeats ? All(*mask.added) : access.Load(d, mask.added + i);
    if (mask.visible != nullptr) {
      const IntVector visible = mask.repeats
                                    ? hn::Set(Ints(), *mask.visible)
                                    : LoadBytes(access, mask.visible + i, 0);
      score = hn::IfThenElse(hn::RebindMask(d, visible == hn::Zero(Ints())),
                             All(-kInfinity), score);
    }
    access.Store(score, d, scores + i);
  });
}

// The three passes of a softmax. `walk(step)` calls `step(access, offset)` for
// each vector of some lines. Each pass leaves its lanes to be combined.
struct SoftmaxPasses {
  template <class Walk>
  HWY_INLINE V Largest(const Walk& walk) const {
    V largest = All(std::numeric_limits<float>::lowest());
    walk([&](auto access, int64_t i) ASSAY_INLINED {
      largest = Greater(largest,
                        access.Or(access.Load(Floats(), input + i), largest));
    });
    return largest;
  }

  template <class Walk>
  HWY_INLINE V Exponentiate(const Walk& walk, V largest) const {
    V sum = All(0);
    walk([&](auto access, int64_t i) ASSAY_INLINED {
      const V exponent =
          (access.Load(Floats(), input + i) - largest) * All(form.beta);
      const V power = access.Or(Decay(exponent), All(0));
      access.Store(form.logarithm ? exponent : power, Floats(), output + i);
      sum += power;
    });
    return sum;
  }

  template <class Walk>
  HWY_INLINE void Divide(const Walk& walk, V sum) const {
    V gain = All(1);
    V bias = hn::IfThenElseZero(sum == All(0), All(form.of_hidden_line));
    if (form.logarithm) {
      const auto is_number = sum >= All(1);
      bias -= hn::IfThenElse(
          is_number, hn::Log(Floats(), hn::IfThenElse(is_number, sum, gain)),
          sum);
    } else {
      gain = hn::IfThenZeroElse(sum == All(0), gain / sum);
    }
    walk([&](auto access, int64_t i) ASSAY_INLINED {
      access.Store(hn::MulAdd(access.Load(Floats(), output + i), gain, bias),
                   Floats(), output + i);
    });
  }

  SoftmaxForm form;
  const float* input;
  float* output;
};

void SoftmaxAcross(const SoftmaxPasses passes, int64_t length, int64_t width) {
  ForEachVectorOnce(width, [&](auto access, int64_t column) ASSAY_INLINED {
    const auto walk = [&](const auto& step) ASSAY_INLINED {
      HWY_UNROLL(1)
      for (int64_t i = 0; i < length; ++i) step(access, i * width + column);
    };
    passes.Divide(walk, passes.Exponentiate(walk, passes.Largest(walk)));
  });
}

// Of up to kRowsAtOnce rows.
void SoftmaxRows(const SoftmaxPasses passes, int64_t rows, int64_t width) {
  const auto walk = [=](int64_t row) ASSAY_INLINED {
    return [=](const auto& step) ASSAY_INLINED {
      ForEachVectorOnce(width, [&](auto access, int64_t i) ASSAY_INLINED {
        step(access, row * width + i);
      });
    };
  };
  V results[kRowsAtOnce];
  HWY_UNROLL(1)
  for (int64_t row = 0; row < rows; ++row)
    results[row] = hn::MaxOfLanes(Floats(), passes.Largest(walk(row)));
  HWY_UNROLL(1)
  for (int64_t row = 0; row < rows; ++row)
    results[row] =
        hn::SumOfLanes(Floats(), passes.Exponentiate(walk(row), results[row]));
  HWY_UNROLL(1)
  for (int64_t row = 0; row < rows; ++row)
    passes.Divide(walk(row), results[row]);
}

// Rows that would leave most of a vector empty become columns.
void SoftmaxShortRows(SoftmaxForm form, LineBlock lines, const float* input,
                      float* output) {
  float columns[kLanes * kLanes] = {};
  for (int64_t first = 0; first < lines.outer; first += kLanes) {
    const int64_t rows = HWY_MIN(kLanes, lines.outer - first);
    for (int64_t i = 0; i < lines.length; ++i) {
      for (int64_t row = 0; row < rows; ++row)
        columns[i * kLanes + row] = input[(first + row) * lines.length + i];
    }
    SoftmaxAcross({form, columns, columns}, lines.length, kLanes);
    for (int64_t i = 0; i < lines.length; ++i) {
      for (int64_t row = 0; row < rows; ++row)
        output[(first + row) * lines.length + i] = columns[i * kLanes + row];
    }
  }
}

void SoftmaxBlock(SoftmaxForm form, LineBlock lines, const float* input,
                  float* output) {
  if (lines.inner == 1 && lines.length <= kLanes / 2 &&
      lines.outer >= kLanes / 2)
    return SoftmaxShortRows(form, lines, input, output);
  const int64_t size = lines.length * lines.inner;
  for (int64_t i = 0; i < lines.outer;
       i += lines.inner == 1 ? kRowsAtOnce : 1) {
    const SoftmaxPasses passes = {form, input + i * size, output + i * size};
    lines.inner == 1
        ? SoftmaxRows(passes, HWY_MIN(kRowsAtOnce, lines.outer - i),
                      lines.length)
        : SoftmaxAcross(passes, lines.length, lines.inner);
  }
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void Softmax(Target target, SoftmaxForm form, LineBlock lines,
             const float* input, float* output) {
  ASSAY_FOR_TARGET(target, SoftmaxBlock)(form, lines, input, output);
}

void MaskScores(Target target, float scale, ScoreMask mask, int64_t count,
                float* scores) {
  ASSAY_FOR_TARGET(target, Mask)(scale, mask, count, scores);
}

Moments MomentsOf(Target target, bool centered, const float* input,
                  int64_t count) {
  return ASSAY_FOR_TARGET(target, MeasureLong)(centered, input, count);
}

void NormalizeRows(Target target, const RowNorm& norm, int64_t rows,
                   int64_t width, const float* input, float* output) {
  ASSAY_FOR_TARGET(target, Normalize)(norm, rows, width, input, output);
}

void Standardize(Target target, float mean, float gain, float bias,
                 const float* input, int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Shift)(mean, gain, bias, input, count, output);
}

void StandardizeColumns(Target target, const float* means, const float* gains,
                        const float* biases, int64_t rows, int64_t width,
                        const float* input, float* output) {
  ASSAY_FOR_TARGET(target, ShiftColumns)(means, gains, biases, rows, width,
                                         input, output);
}

}  // namespace assay::cpu
#endif
