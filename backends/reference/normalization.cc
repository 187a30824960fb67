#include "validator/ir/attributes/normalization.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>

#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/inverse_sqrt.h"
#include "backends/reference/lines.h"
#include "backends/reference/rows.h"
#include "backends/reference/softmax.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

absl::Status FloatL2Norm(KernelContext& context) {
  const auto& [epsilon, axis, order] = context.attrs<L2NormAttributes>();
  const Lines lines = Lines::Along(context.input(0).dims, axis);
  return MapLines(context, lines, [&](std::span<double> line) {
    double sum = 0;
    for (const double value : line)
      sum += order == 1 ? std::abs(value) : value * value;
    const double length =
        std::max<double>(order == 1 ? sum : std::sqrt(sum), epsilon);
    for (double& value : line) value = length == 0 ? 0 : value / length;
  });
}

// The input's scale cancels out, and the output's is 2^-7.
template <typename T>
absl::Status EightBitL2Norm(const Operands& operands) {
  constexpr int kOutputFraction = 7;
  // TFLite scales uint8 up before it rounds, and int8 as it rounds.
  constexpr int kEarlyBits = std::is_signed_v<T> ? 0 : kOutputFraction;
  const int32_t input_zero = operands.input(0).zero_point();
  const int32_t output_zero = operands.output().zero_point();
  return ForEachRow<T>(operands, [&](auto row, auto output) {
    int64_t squares = 0;
    for (const T value : row)
      squares += (value - input_zero) * (value - input_zero);
    Multiplier to_output = InverseSqrt(squares);
    to_output.shift += kOutputFraction - kEarlyBits;
    for (size_t i = 0; i < row.size(); ++i) {
      output[i] = SaturateTo<T>(
          output_zero +
          Rescale((row[i] - input_zero) << kEarlyBits, to_output));
    }
  });
}

absl::Status RunL2Norm(KernelContext& context) {
  const DataType type = context.input(0).dtype;
  if (kFloatTypes.contains(type)) return FloatL2Norm(context);
  return Dispatch<int8_t, uint8_t>(
      type, [&]<typename T>() { return EightBitL2Norm<T>(context); });
}

absl::Status RunLocalResponseNorm(KernelContext& context) {
  const auto& [radius, bias, alpha, beta, axis, even] =
      context.attrs<LocalResponseNormAttributes>();
  const TensorView& input = context.input(0);
  const auto [channels, stride] = Lines::Along(input.dims, axis);
  const int64_t count = input.count();
  for (int64_t i = 0; i < count; ++i) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t channel = i / stride % channels;
    const int64_t before = std::min(radius, channel);
    const int64_t after =
        std::min(radius + (even ? 1 : 0), channels - 1 - channel);
    double squares = 0;
    for (int64_t offset = -before; offset <= after; ++offset) {
      const auto neighbour = Load<double>(input, i + offset * stride);
      squares += neighbour * neighbour;
    }
    Store(context.output(), i,
          Load<double>(input, i) * std::pow(bias + alpha * squares, -beta));
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kSoftmax, RunSoftmax},
    {OpKind::kLogSoftmax, RunLogSoftmax},
    {OpKind::kHardmax, RunHardmax},
    {OpKind::kL2Norm, RunL2Norm},
    {OpKind::kLocalResponseNorm, RunLocalResponseNorm},
};

}  // namespace

std::span<const KernelEntry> NormalizationKernels() { return kKernels; }

}  // namespace assay::reference
