#include "validator/ir/attributes/conversion.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <variant>

#include "backends/reference/families.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/store_number.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"
#include "base/text.h"
#include "validator/ir/numerals.h"

namespace assay::reference {
namespace {

using Complex = std::complex<float>;

int64_t RealToInteger(double value, DataType type, bool narrow_integers_wrap) {
  if (!narrow_integers_wrap || BitWidth(type) >= 32)
    return TruncateTo(type, value);
  return SaturateToRange(
      kPackedTypes.contains(type) ? std::round(value) : value,
      RangeOf(DataType::kInt32));
}

// `Wide` is int64_t or double.
template <typename Wide>
void StoreCast(const TensorView& output, int64_t index, Wide value,
               const CastAttributes& cast) {
  const DataType type = output.dtype;
  if (type == DataType::kComplex64) {
    output.as<Complex>()[index] = static_cast<float>(value);
  } else if (type == DataType::kBool) {
    Store(output, index, value != 0);
  } else if (kFloatTypes.contains(type)) {
    Store<double>(output, index, value);
  } else if (kMinifloatTypes.contains(type)) {
    Store(output, index, EncodeMinifloat(type, value, cast.minifloats));
  } else if constexpr (std::is_integral_v<Wide>) {
    Store(output, index, value);
  } else {
    Store(output, index, RealToInteger(value, type, cast.narrow_integers_wrap));
  }
}

absl::Status RunBitcast(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  std::copy_n(input.data, input.byte_size(), output.data);
  if (output.dtype == DataType::kBool) {
    // Other kernels rely on a bool being 0 or 1.
    for (uint8_t& byte : output.elements<uint8_t>()) byte = byte != 0 ? 1 : 0;
  }
  return absl::OkStatus();
}

absl::Status CastToStrings(KernelContext& context) {
  const TensorView& input = context.input(0);
  int64_t index = 0;
  for (std::string_view& text : context.output().elements<std::string_view>()) {
    ASSIGN_OR_RETURN(text, context.KeepString(FormatNumeral(
                               input.dtype, input.data, index++)));
  }
  return absl::OkStatus();
}

absl::Status CastFromStrings(KernelContext& context) {
  const TensorView& output = context.output();
  const auto& cast = context.attrs<CastAttributes>();
  const auto strings = context.input(0).elements<const std::string_view>();
  for (int64_t i = 0; i < std::ssize(strings); ++i) {
    // Any number of elements may share one long text.
    RETURN_IF_ERROR(context.CheckRunning());
    const auto number = ParseNumeral(strings[i], output.dtype);
    if (!number) {
      return DataError("element %d is %s, which cannot be read as %s", i,
                       Quote(strings[i]), TypeName(output.dtype));
    }
    std::visit([&](auto value) { StoreCast(output, i, value, cast); }, *number);
  }
  return absl::OkStatus();
}

absl::Status RunCast(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  if (input.dtype == output.dtype) return RunBitcast(context);
  if (input.dtype == DataType::kString) return CastFromStrings(context);
  if (output.dtype == DataType::kString) return CastToStrings(context);
  const auto& cast = context.attrs<CastAttributes>();
  // A double loses the last bits of an int64, and an int64 the first of a
  // uint64.
  const bool whole = kIntegerTypes.contains(input.dtype) &&
                     kIntegerTypes.contains(output.dtype);
  const int64_t count = input.count();
  for (int64_t i = 0; i < count; ++i) {
    if (input.dtype == DataType::kComplex64) {
      StoreCast<double>(output, i, input.as<const Complex>()[i].real(), cast);
    } else if (whole) {
      StoreCast(output, i, Load<int64_t>(input, i), cast);
    } else {
      StoreCast(output, i, Load<double>(input, i), cast);
    }
  }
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
  if (input.dtype == DataType::kFloat16) {
    MapElements<float>(input, context.output(), [](float x) { return x; });
    return absl::OkStatus();
  }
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
