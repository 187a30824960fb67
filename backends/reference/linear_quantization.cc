#include "backends/reference/linear_quantization.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "backends/reference/families.h"
#include "backends/reference/integer_layers.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/wide_values.h"
#include "base/half.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/minifloat.h"
#include "validator/ops/scale_operands.h"

namespace assay::reference {
namespace {

using enum LinearQuantizationAttributes::Operand;

// Calls `visit(index, scale, zero point)` for each element of the input, in
// order.
template <typename Visit>
absl::Status ForEachScaled(const Operands& operands, const Visit& visit) {
  RETURN_IF_ERROR(CheckScales(operands, kScale));
  const auto& attributes = operands.attrs<LinearQuantizationAttributes>();
  const TensorView& input = operands.input(kInput);
  const TensorView& scales = operands.input(kScale);
  const auto visit_run = [&](int64_t begin, int64_t length, int64_t group) {
    const auto scale = Load<double>(scales, group);
    const double zero_point = ZeroPointAt(operands, kZeroPoint, group);
    for (int64_t i = begin; i < begin + length; ++i)
      visit(i, scale, zero_point);
  };
  const int64_t count = input.count();
  if (scales.count() == 1) {
    visit_run(0, count, 0);
    return absl::OkStatus();
  }
  const int axis = attributes.axis + (attributes.axis < 0 ? input.rank() : 0);
  const int64_t extent = input.dims[axis];
  const int64_t inner = Product(std::span(input.dims).subspan(axis + 1));
  for (int64_t row = 0; row * inner < count; ++row) {
    if (attributes.block_size == 0) {
      visit_run(row * inner, inner, row % extent);
      continue;
    }
    const int64_t block_row =
        row / extent * scales.dims[axis] + row % extent / attributes.block_size;
    for (int64_t i = 0; i < inner; ++i)
      visit_run(row * inner + i, 1, block_row * inner + i);
  }
  return absl::OkStatus();
}

double RoundTo(DataType type, double value) {
  const auto single = static_cast<float>(value);
  switch (type) {
    case DataType::kFloat16:
      return static_cast<float>(static_cast<Float16>(single));
    case DataType::kBfloat16:
      return static_cast<float>(Bfloat16(single));
    case DataType::kFloat32:
      return single;
    default:
      return value;
  }
}

absl::Status RunQuantizeLinear(KernelContext& context) {
  const auto& attributes = context.attrs<LinearQuantizationAttributes>();
  const auto round = [&](double x) { return RoundTo(attributes.precision, x); };
  return ForEachScaled(
      context, [&](int64_t i, double scale, double zero_point) {
        const auto x = Load<double>(context.input(kInput), i);
        StoreQuantized(context.output(), i, round(round(x) / round(scale)),
                       zero_point, attributes.saturate);
      });
}

absl::Status RunDequantizeLinear(KernelContext& context) {
  return ForEachScaled(context, [&](int64_t i, double scale,
                                    double zero_point) {
    const double steps = Load<double>(context.input(kInput), i) - zero_point;
    Store(context.output(), i,
          static_cast<float>(steps) * static_cast<float>(scale));
  });
}

absl::Status RunDynamicQuantize(KernelContext& context) {
  const auto input = context.input(kInput).elements<const float>();
  float least = 0;
  float most = 0;
  for (const float x : input) {
    least = std::min(least, x);
    most = std::max(most, x);
  }
  const float scale = least == most ? 1 : (most - least) / UINT8_MAX;
  Store(context.output(kScale), 0, scale);
  StoreQuantized(context.output(kZeroPoint), 0, -least / scale, 0);
  const auto zero_point = Load<double>(context.output(kZeroPoint), 0);
  for (int64_t i = 0; i < std::ssize(input); ++i)
    StoreQuantized(context.output(), i, input[i] / scale, zero_point);
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kQuantizeLinear, RunQuantizeLinear},
    {OpKind::kDequantizeLinear, RunDequantizeLinear},
    {OpKind::kDynamicQuantize, RunDynamicQuantize},
    {OpKind::kIntegerConv, RunIntegerConv},
    {OpKind::kIntegerMatMul, RunIntegerMatMul},
};

}  // namespace

absl::Status CheckScales(const Operands& operands, int input) {
  const TensorView& scales = operands.input(input);
  return CheckScaleValues(operands.node(), input, scales.data, scales.count());
}

double ZeroPointAt(const Operands& operands, int input, int64_t index) {
  return operands.has_input(input) ? Load<double>(operands.input(input), index)
                                   : 0;
}

void StoreQuantized(const TensorView& output, int64_t index, double steps,
                    double zero_point, bool saturate) {
  if (kMinifloatTypes.contains(output.dtype)) {
    // Adding 0 would lose the sign of -0.
    const double value = zero_point == 0 ? steps : steps + zero_point;
    Store(output, index,
          EncodeMinifloat(output.dtype, value, {.saturate = saturate}));
  } else {
    Store(
        output, index,
        SaturateToRange(std::rint(steps) + zero_point, RangeOf(output.dtype)));
  }
}

std::span<const KernelEntry> LinearQuantizationKernels() { return kKernels; }

}  // namespace assay::reference
