#include "validator/ir/attributes/normalization.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>

#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/inverse_sqrt.h"
#include "backends/reference/rows.h"
#include "backends/reference/softmax.h"

namespace assay::reference {
namespace {

float SumOfSquares(std::span<const float> values) {
  float sum = 0;
  for (const float value : values) sum += value * value;
  return sum;
}

absl::Status FloatL2Norm(const Operands& operands) {
  const float epsilon = operands.attrs<L2NormAttributes>().epsilon;
  return ForEachRow<float>(operands, [&](auto row, auto output) {
    const float length = std::max(std::sqrt(SumOfSquares(row)), epsilon);
    for (size_t i = 0; i < row.size(); ++i) output[i] = row[i] / length;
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
  if (type == DataType::kFloat32) return FloatL2Norm(context);
  return Dispatch<int8_t, uint8_t>(
      type, [&]<typename T>() { return EightBitL2Norm<T>(context); });
}

absl::Status RunLocalResponseNorm(KernelContext& context) {
  const auto& [radius, bias, alpha, beta] =
      context.attrs<LocalResponseNormAttributes>();
  const auto input = context.input(0).elements<const float>();
  const int64_t channels = context.input(0).dims.back();
  for (int64_t i = 0; i < std::ssize(input); ++i) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t before = std::min(radius, i % channels);
    const int64_t after = std::min(radius, channels - 1 - i % channels);
    const float squares =
        SumOfSquares(input.subspan(i - before, before + 1 + after));
    context.output().as<float>()[i] =
        input[i] * std::pow(bias + alpha * squares, -beta);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kSoftmax, RunSoftmax},
    {OpKind::kLogSoftmax, RunLogSoftmax},
    {OpKind::kL2Norm, RunL2Norm},
    {OpKind::kLocalResponseNorm, RunLocalResponseNorm},
};

}  // namespace

std::span<const KernelEntry> NormalizationKernels() { return kKernels; }

}  // namespace assay::reference
