#include "validator/ir/attributes/normalization.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/quantized_softmax.h"

namespace assay::reference {
namespace {

// Calls `compute(input row, output row)` for each row along the last axis.
template <typename In, typename Out, typename Compute>
absl::Status ForEachRow(KernelContext& context, const Compute& compute) {
  const auto input = context.input(0).elements<const In>();
  const auto output = context.output().elements<Out>();
  const size_t size = context.output().dims.back();
  for (size_t start = 0; start < input.size(); start += size)
    compute(input.subspan(start, size), output.subspan(start, size));
  return absl::OkStatus();
}

template <typename T>
T Saturate(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(
      value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// Passes over NaN, which shows in the result all the same.
template <typename T>
T Largest(std::span<const T> row) {
  T largest = std::numeric_limits<T>::lowest();
  for (const T value : row) largest = std::max(largest, value);
  return largest;
}

absl::Status FloatSoftmax(KernelContext& context) {
  const float beta = context.attrs<SoftmaxAttributes>().beta;
  return ForEachRow<float, float>(context, [&](auto row, auto output) {
    const float largest = Largest(row);
    float sum = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      output[i] = std::exp((row[i] - largest) * beta);
      sum += output[i];
    }
    for (float& value : output) value /= sum;
  });
}

// The output spans [0, 1) with all the values of its type.
template <typename In, typename Out>
absl::Status EightBitSoftmax(KernelContext& context) {
  const SoftmaxTable table(context.attrs<SoftmaxAttributes>().beta,
                           context.input(0).scale());
  return ForEachRow<In, Out>(context, [&](auto row, auto output) {
    const int largest = Largest(row);
    int64_t sum = 0;
    for (const In value : row) sum += table.Term(largest - value);
    const SoftmaxReciprocal reciprocal(sum);
    for (size_t i = 0; i < row.size(); ++i) {
      const int32_t share = reciprocal.Share(
          table.exponentials[largest - row[i]], 8 * sizeof(Out));
      output[i] = Saturate<Out>(share + std::numeric_limits<Out>::min());
    }
  });
}

absl::Status RunSoftmax(KernelContext& context) {
  const DataType type = context.input(0).dtype;
  if (type == DataType::kFloat32) return FloatSoftmax(context);
  return Dispatch<int8_t, uint8_t>(type, [&]<typename T>() {
    return context.output().dtype == type
               ? EightBitSoftmax<T, T>(context)
               : EightBitSoftmax<T, int16_t>(context);
  });
}

absl::Status SupportsSoftmax(const NodeView& node) {
  if (node.input(0).dtype == DataType::kInt16)
    return Decline("it takes no int16");
  const Quantization& output = node.output().quantization;
  if (kEightBitTypes.contains(node.input(0).dtype) &&
      node.output().dtype == DataType::kInt16 &&
      (output.zero_point() != INT16_MIN ||
       std::abs(output.scale() * 65536 - 1) > 1e-3F)) {
    return Decline(
        "from 8 bits it writes int16 only with scale 1/65536 and zero point "
        "-32768");
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kSoftmax, RunSoftmax, SupportsSoftmax},
};

}  // namespace

std::span<const KernelEntry> NormalizationKernels() { return kKernels; }

}  // namespace assay::reference
