#include "backends/reference/softmax.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "backends/reference/dispatch.h"
#include "backends/reference/int16_functions.h"
#include "backends/reference/lines.h"
#include "backends/reference/quantized_softmax.h"
#include "backends/reference/rows.h"
#include "validator/ir/attributes/normalization.h"

namespace assay::reference {
namespace {

float Beta(const Operands& operands) {
  return operands.attrs<SoftmaxAttributes>().beta;
}

// The exponentials of `gain` times a row, less its largest element so that none
// overflows.
template <typename Real>
class RealExponentials {
 public:
  template <typename T>
  RealExponentials(std::span<T> row, Real gain) : gain_(gain) {
    for (const Real value : row) largest_ = std::max(largest_, value);
    for (const Real value : row) sum_ += std::exp(Exponent(value));
  }

  Real Exponent(Real value) const { return (value - largest_) * gain_; }
  Real Share(Real value) const { return std::exp(Exponent(value)) / sum_; }
  Real sum() const { return sum_; }

 private:
  Real gain_;
  Real largest_ = std::numeric_limits<Real>::lowest();
  Real sum_ = 0;
};

// Applies `function` to each line of a float input.
absl::Status RunOnFloats(KernelContext& context,
                         void (*function)(std::span<double>, float)) {
  const auto& [beta, axis, flatten] = context.attrs<SoftmaxAttributes>();
  const Extents& dims = context.input(0).dims;
  return MapLines(context,
                  flatten ? Lines::From(dims, axis) : Lines::Along(dims, axis),
                  [&](std::span<double> line) { function(line, beta); });
}

template <typename In>
absl::Status RequantizedSoftmax(const Operands& operands) {
  const float gain = Beta(operands) * operands.input(0).scale();
  const TensorView& result = operands.output();
  return ForEachRow<In, int16_t>(operands, [&](auto row, auto output) {
    const RealExponentials exponentials(row, gain);
    for (size_t i = 0; i < row.size(); ++i) {
      const float steps =
          std::round(exponentials.Share(row[i]) / result.scale());
      output[i] =
          SaturateToRange(steps + result.zero_point(), {INT16_MIN, INT16_MAX});
    }
  });
}

// In Q12.19.
template <typename T>
int64_t SumOfTerms(const SoftmaxTable& table, std::span<const T> row,
                   int largest) {
  int64_t sum = 0;
  for (const T value : row) sum += table.Term(largest - value);
  return sum;
}

// The output spans [0, 1) with all the values of its type.
template <typename In, typename Out>
absl::Status FixedPointSoftmax(const Operands& operands) {
  const SoftmaxTable table(Beta(operands), operands.input(0).scale());
  return ForEachRow<In, Out>(operands, [&](auto row, auto output) {
    const int largest = std::ranges::max(row);
    const SoftmaxReciprocal reciprocal(SumOfTerms(table, row, largest));
    for (size_t i = 0; i < row.size(); ++i) {
      const int32_t share = reciprocal.Share(
          table.exponentials[largest - row[i]], 8 * sizeof(Out));
      output[i] = SaturateTo<Out>(share + std::numeric_limits<Out>::min());
    }
  });
}

template <typename In>
absl::Status EightBitSoftmax(const Operands& operands) {
  const TensorView& output = operands.output();
  if (output.dtype == kTypeOf<In>) return FixedPointSoftmax<In, In>(operands);
  const bool spans_type = output.zero_point() == INT16_MIN &&
                          std::abs(output.scale() * 65536 - 1) <= 1e-3F;
  return spans_type ? FixedPointSoftmax<In, int16_t>(operands)
                    : RequantizedSoftmax<In>(operands);
}

// Exponentials, their sum and its reciprocal are in steps of 2^-15.
absl::Status Int16Softmax(const Operands& operands) {
  constexpr double kLeastExponent = -10;
  static const Int16Table kExponential([](double x) { return std::exp(x); },
                                       kLeastExponent, 0);
  static const Int16Table kReciprocal([](double x) { return 1 / (1 + x); }, 0,
                                      1);
  const Multiplier to_exponent =
      ToMultiplier(double{operands.input(0).scale()} * Beta(operands) /
                   (-kLeastExponent / UINT16_MAX));
  // Far enough to leave the table, and near enough not to overflow.
  const int farthest = INT32_MAX >> std::max(to_exponent.shift, 0);
  return ForEachRow<int16_t>(operands, [&](auto row, auto output) {
    const int largest = std::ranges::max(row);
    uint64_t sum = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      const int distance = std::min(largest - row[i], farthest);
      output[i] = kExponential(
          SaturateTo<int16_t>(INT16_MAX + Rescale(-distance, to_exponent)));
      sum += output[i];
    }
    // sum = (1 + x) * 2^shift, and the table takes x in steps of 2^-16.
    const int shift = std::bit_width(sum) - 1;
    const int64_t x = (((sum << 17 >> shift) + 1) >> 1) - (1 << 16);
    const int64_t reciprocal = kReciprocal(SaturateTo<int16_t>(x + INT16_MIN));
    for (int16_t& value : output) {
      value = SaturateTo<int16_t>(
          (value * reciprocal + (int64_t{1} << (shift - 1))) >> shift);
    }
  });
}

// The output counts down from its type's highest value in steps of 1/16.
template <typename T>
absl::Status EightBitLogSoftmax(const Operands& operands) {
  constexpr int kSumFraction = 19;
  constexpr int kExponentFraction = 26;
  constexpr int kOutputFraction = 4;
  const SoftmaxTable table(Beta(operands), operands.input(0).scale());
  return ForEachRow<T>(operands, [&](auto row, auto output) {
    const int largest = std::ranges::max(row);
    const double sum =
        std::ldexp(SumOfTerms(table, row, largest), -kSumFraction);
    const int64_t log_sum =
        std::llround(std::ldexp(std::log(sum), kExponentFraction));
    for (size_t i = 0; i < row.size(); ++i) {
      const int32_t steps = RoundingShiftRight(
          SaturateTo<int32_t>(table.exponents[largest - row[i]] - log_sum),
          kExponentFraction - kOutputFraction);
      output[i] = SaturateTo<T>(steps + std::numeric_limits<T>::max());
    }
  });
}

}  // namespace

void ApplySoftmax(std::span<double> values, float beta) {
  const RealExponentials<double> exponentials(values, beta);
  for (double& value : values) value = exponentials.Share(value);
}

void ApplyLogSoftmax(std::span<double> values, float beta) {
  const RealExponentials<double> exponentials(values, beta);
  const double log_sum = std::log(exponentials.sum());
  for (double& value : values) value = exponentials.Exponent(value) - log_sum;
}

absl::Status RunHardmax(KernelContext& context) {
  return RunOnFloats(context, [](std::span<double> line, float /*beta*/) {
    const auto largest = std::ranges::max_element(line);
    std::ranges::fill(line, 0);
    *largest = 1;
  });
}

absl::Status RunSoftmax(KernelContext& context) {
  switch (context.input(0).dtype) {
    case DataType::kInt8:
      return EightBitSoftmax<int8_t>(context);
    case DataType::kUint8:
      return EightBitSoftmax<uint8_t>(context);
    case DataType::kInt16:
      return Int16Softmax(context);
    default:
      return RunOnFloats(context, ApplySoftmax);
  }
}

absl::Status RunLogSoftmax(KernelContext& context) {
  const DataType type = context.input(0).dtype;
  if (kFloatTypes.contains(type)) return RunOnFloats(context, ApplyLogSoftmax);
  return Dispatch<int8_t, uint8_t>(
      type, [&]<typename T>() { return EightBitLogSoftmax<T>(context); });
}

}  // namespace assay::reference
