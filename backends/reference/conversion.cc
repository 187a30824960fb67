#include "validator/ir/attributes/conversion.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "backends/reference/families.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

using Complex = std::complex<float>;

// Reals saturate and round toward 0 on the way to an integer; integers wrap.
template <typename Wide>
void StoreCast(const TensorView& output, int64_t index, Wide value) {
  if (output.dtype == DataType::kComplex64) {
    output.as<Complex>()[index] = static_cast<float>(value);
  } else if (output.dtype == DataType::kBool) {
    Store(output, index, value != 0);
  } else if (kFloatTypes.contains(output.dtype)) {
    Store<double>(output, index, value);
  } else if constexpr (std::is_integral_v<Wide>) {
    Store(output, index, value);
  } else {
    Store(output, index, SaturateToRange(value, RangeOf(output.dtype)));
  }
}

absl::Status RunBitcast(KernelContext& context) {
  const TensorView& input = context.input(0);
  std::copy_n(input.data, input.byte_size(), context.output().data);
  return absl::OkStatus();
}

absl::Status RunCast(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  if (input.dtype == output.dtype) return RunBitcast(context);
  const int64_t count = input.count();
  if (input.dtype == DataType::kComplex64) {
    for (int64_t i = 0; i < count; ++i)
      StoreCast(output, i, input.as<const Complex>()[i].real());
    return absl::OkStatus();
  }
  Widen(input.dtype, [&]<typename Wide>() {
    for (int64_t i = 0; i < count; ++i)
      StoreCast(output, i, Load<Wide>(input, i));
  });
  return absl::OkStatus();
}

// For each element, which of the tensor's scales applies.
StridedWalk Channels(const TensorView& tensor) {
  Extents scales(tensor.rank(), 1);
  if (const int axis = tensor.quantization->axis;
      tensor.quantization->per_axis())
    scales[axis] = tensor.dims[axis];
  return StridedWalk::Broadcasting(scales, tensor.dims);
}

void Requantize(const Operands& operands) {
  const TensorView& input = operands.input(0);
  const Multiplier multiplier =
      ToMultiplier(double{input.scale()} / operands.output().scale());
  const QuantizedResult result(operands.node().output());
  const int32_t zero_point = input.zero_point();
  MapElements<int64_t>(input, operands.output(), [&](int64_t x) {
    return result(Rescale(static_cast<int32_t>(x - zero_point), multiplier));
  });
}

absl::Status RunQuantize(KernelContext& context) {
  if (!kFloatTypes.contains(context.input(0).dtype)) {
    Requantize(context);
    return absl::OkStatus();
  }
  const TensorView& output = context.output();
  const Quantization& quantization = *output.quantization;
  const IntegerRange range = RangeOf(output.dtype);
  StridedWalk channels = Channels(output);
  MapElements<float>(context.input(0), output, [&](float x) {
    const int64_t channel = channels.Next();
    const double steps = std::round(x / quantization.scale(channel));
    return SaturateToRange(steps + quantization.zero_point(channel), range);
  });
  return absl::OkStatus();
}

void DequantizeBlocks(const Operands& operands,
                      const BlockQuantization& blocks) {
  const auto parameter = [&](TensorId id, int64_t block) {
    const Tensor& tensor = operands.node().subgraph().tensors[id];
    return static_cast<float>(
        LoadNumber(tensor.dtype, tensor.data.data(), block));
  };
  int64_t index = 0;
  MapElements<float>(operands.input(0), operands.output(), [&](float x) {
    const int64_t block = index++ / blocks.block_size;
    if (blocks.zero_points != kNoTensor)
      x -= parameter(blocks.zero_points, block);
    return x * parameter(blocks.scales, block);
  });
}

absl::Status RunDequantize(KernelContext& context) {
  const TensorView& input = context.input(0);
  if (input.dtype == DataType::kFloat16) return RunCast(context);
  const Quantization& quantization = *input.quantization;
  if (quantization.blocks) {
    DequantizeBlocks(context, *quantization.blocks);
    return absl::OkStatus();
  }
  StridedWalk channels = Channels(input);
  MapElements<int32_t>(input, context.output(), [&](int32_t x) {
    const int64_t channel = channels.Next();
    return quantization.scale(channel) * (x - quantization.zero_point(channel));
  });
  return absl::OkStatus();
}

absl::Status RunFakeQuantize(KernelContext& context) {
  const auto& attributes = context.attrs<FakeQuantizeAttributes>();
  const float top = (1 << attributes.bits) - 1;
  const float step = (attributes.max - attributes.min) / top;
  // The range moves so that 0 is one of the levels.
  const float zero = std::round(std::clamp(-attributes.min / step, 0.0F, top));
  const float least = -zero * step;
  const float most = (top - zero) * step;
  MapElements<float>(context.input(0), context.output(), [&](float x) {
    const float above = std::min(std::max(x, least), most) - least;
    return std::round(above * (1 / step)) * step + least;
  });
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kCast, RunCast},
    {OpKind::kBitcast, RunBitcast},
    {OpKind::kQuantize, RunQuantize},
    {OpKind::kDequantize, RunDequantize},
    {OpKind::kFakeQuantize, RunFakeQuantize},
};

}  // namespace

std::span<const KernelEntry> ConversionKernels() { return kKernels; }

}  // namespace assay::reference
