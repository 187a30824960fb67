#include "backends/reference/elementwise.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "backends/reference/families.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/quantized_unary.h"
#include "backends/reference/real_functions.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

template <typename Integer>
Integer ApplyInteger(const UnaryAttributes& attributes, DataType type,
                     Integer x) {
  switch (attributes.function) {
    case UnaryFunction::kRelu:
      return std::max<Integer>(x, 0);
    case UnaryFunction::kAbs:
      return x < 0 ? Negated(x) : x;
    case UnaryFunction::kNeg:
      return Negated(x);
    case UnaryFunction::kSign:
      return (x > 0) - (x < 0);
    case UnaryFunction::kLogicalNot:
      return x == 0 ? 1 : 0;
    case UnaryFunction::kBitwiseNot:
      return ~x;
    default:
      return SaturateToRange(ApplyReal<double>(attributes, x), RangeOf(type));
  }
}

absl::Status CheckNotNegative(const TensorView& input) {
  const int64_t count = input.count();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t steps = Load<int64_t>(input, i) - input.zero_point();
    if (steps >= 0) continue;
    return DataError(
        "element %d of the input stands for %g, but a quantized root needs 0 "
        "or more",
        i, input.scale() * steps);
  }
  return absl::OkStatus();
}

absl::Status RunQuantizedUnary(KernelContext& context) {
  const TensorView& input = context.input(0);
  if (RefusesNegativeInput(context.attrs<UnaryAttributes>().function))
    RETURN_IF_ERROR(CheckNotNegative(input));
  if (input.dtype == DataType::kInt16) {
    MapElements<int32_t>(input, context.output(),
                         QuantizedUnary(context.node()));
  } else {
    const std::array<uint8_t, 256> table = EightBitTable(context.node());
    std::ranges::transform(input.elements<const uint8_t>(),
                           context.output().as<uint8_t>(),
                           [&](uint8_t byte) { return table[byte]; });
  }
  return absl::OkStatus();
}

absl::Status RunUnary(KernelContext& context) {
  if (UsesScales(context.node())) return RunQuantizedUnary(context);
  const auto& attributes = context.attrs<UnaryAttributes>();
  const TensorView& input = context.input(0);
  if (IsPredicate(attributes.function)) {
    MapElements<double>(input, context.output(), [&](double x) {
      return ApplyReal(attributes, x) != 0;
    });
    return absl::OkStatus();
  }
  WidenInOrder(input.dtype, [&]<typename Wide>() {
    MapElements<Wide>(input, context.output(), [&](Wide x) {
      if constexpr (std::is_integral_v<Wide>) {
        return ApplyInteger(attributes, input.dtype, x);
      } else {
        return ApplyReal(attributes, x);
      }
    });
  });
  return absl::OkStatus();
}

absl::Status RunClip(KernelContext& context) {
  WidenInOrder(context.input(0).dtype, [&]<typename Wide>() {
    const auto bound = [&](int input, Wide otherwise) {
      return context.has_input(input) ? Load<Wide>(context.input(input), 0)
                                      : otherwise;
    };
    const Wide low = bound(1, std::numeric_limits<Wide>::lowest());
    const Wide high = bound(2, std::numeric_limits<Wide>::max());
    MapElements<Wide>(context.input(0), context.output(),
                      [=](Wide x) { return std::min(std::max(x, low), high); });
  });
  return absl::OkStatus();
}

absl::Status RunSelect(KernelContext& context) {
  const TensorView& output = context.output();
  Extents condition_dims = context.input(0).dims;
  // A vector then lines up with the first axis rather than the last.
  if (!context.attrs<SelectAttributes>().broadcasts)
    condition_dims.resize(output.rank(), 1);
  auto condition = StridedWalk::Broadcasting(condition_dims, output.dims);
  auto if_true = StridedWalk::Broadcasting(context.input(1).dims, output.dims);
  auto if_false = StridedWalk::Broadcasting(context.input(2).dims, output.dims);
  const int64_t size = ByteSize(output.dtype, 1);
  for (int64_t i = 0; i < condition.count(); ++i) {
    const std::byte* a = context.input(1).data + if_true.Next() * size;
    const std::byte* b = context.input(2).data + if_false.Next() * size;
    const bool holds = Load<bool>(context.input(0), condition.Next());
    std::memcpy(output.data + i * size, holds ? a : b, size);
  }
  return absl::OkStatus();
}

absl::Status RunBucketize(KernelContext& context) {
  const auto& boundaries = context.attrs<BucketizeAttributes>().boundaries;
  // An integer is compared as the float nearest to it.
  const bool doubles = context.input(0).dtype == DataType::kFloat64;
  MapElements<double>(context.input(0), context.output(), [&](double x) {
    const double key = doubles ? x : static_cast<float>(x);
    return std::upper_bound(boundaries.begin(), boundaries.end(), key) -
           boundaries.begin();
  });
  return absl::OkStatus();
}

absl::Status RunByteMap(KernelContext& context) {
  const auto* table = context.input(1).as<const uint8_t>();
  std::ranges::transform(context.input(0).elements<const uint8_t>(),
                         context.output().as<uint8_t>(),
                         [&](uint8_t bits) { return table[bits]; });
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kUnary, RunUnary},
    {OpKind::kBinary, RunBinary},
    {OpKind::kSum, HalvesWidened<RunSum>},
    {OpKind::kClip, RunClip},
    {OpKind::kSelect, RunSelect},
    {OpKind::kBucketize, RunBucketize},
    {OpKind::kByteMap, RunByteMap},
};

}  // namespace

std::span<const KernelEntry> ElementwiseKernels() { return kKernels; }

}  // namespace assay::reference
