// Operators whose every output element depends on one input element.

#include "backends/cpu/simd/unary.h"

#include <functional>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/simd/conversion.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_binary.h"
#include "backends/reference/quantized_unary.h"
#include "validator/ir/elements.h"

namespace assay::cpu {
namespace {

// `map(input, count, output)` goes over a part of input `operand`.
template <typename In, typename Out, typename Map>
std::unique_ptr<Kernel> MapKernel(Map map, int operand = 0) {
  return MakePlainKernel([=](KernelContext& context) {
    const TensorView& output = context.output();
    return ForEachPart(context, output.count(), kElementWork,
                       [&](int64_t begin, int64_t size) {
                         map(context.input(operand).as<const In>() + begin,
                             size, output.as<Out>() + begin);
                       });
  });
}

std::unique_ptr<Kernel> TableKernel(const ByteTable& table, Target target,
                                    int operand = 0) {
  return MapKernel<uint8_t, uint8_t>(
      std::bind_front(LookUpBytes, target, table), operand);
}

// `function` goes from a stored value of `type` to a stored value.
ByteTable Tabulate(DataType type,
                   absl::FunctionRef<int32_t(int32_t)> function) {
  ByteTable table;
  const IntegerRange range = RangeOf(type);
  for (int32_t value = range.min; value <= range.max; ++value) {
    table[static_cast<uint8_t>(value)] = static_cast<uint8_t>(function(value));
  }
  return table;
}

absl::Status SupportsUnary(const NodeView& node) {
  const UnaryFunction function = node.attrs<UnaryAttributes>().function;
  const DataType type = node.input(0).dtype;
  if (type == DataType::kFloat32
          ? CanMapFloats(function)
          : kEightBitTypes.contains(type) && !node.typed_by_schema() &&
                !reference::RefusesNegativeInput(function)) {
    return absl::OkStatus();
  }
  return Decline("it lacks this function of %s", TypeName(type));
}

std::unique_ptr<Kernel> CompileUnary(const NodeView& node, Target target) {
  if (node.input(0).dtype != DataType::kFloat32)
    return TableKernel(reference::EightBitTable(node), target);
  return MapKernel<float, float>(
      std::bind_front(MapFloats, target, node.attrs<UnaryAttributes>()));
}

absl::Status SupportsQuantize(const NodeView& node) {
  if (IsPlainBytes(node.output()) &&
      (node.input(0).dtype == DataType::kFloat32 ||
       IsPlainBytes(node.input(0)))) {
    return absl::OkStatus();
  }
  return Decline("it takes only float32, and 8 bits with one scale");
}

std::unique_ptr<Kernel> CompileQuantize(const NodeView& node, Target target) {
  const Tensor& input = node.input(0);
  const reference::QuantizedResult result(node.output());
  const float scale = node.output().quantization.scale();
  if (input.dtype == DataType::kFloat32) {
    const FloatToByte how = {
        .factor = scale,
        .divides = true,
        .zero_point = static_cast<float>(result.zero_point),
        .min = static_cast<float>(result.range.min),
        .max = static_cast<float>(result.range.max)};
    return MapKernel<float, uint8_t>(
        std::bind_front(QuantizeFloats, target, how));
  }
  const auto multiplier =
      reference::ToMultiplier(double{input.quantization.scale()} / scale);
  const auto rescale = [&](int32_t value) {
    return result(reference::Rescale(value - input.quantization.zero_point(),
                                     multiplier));
  };
  return TableKernel(Tabulate(input.dtype, rescale), target);
}

absl::Status SupportsDequantize(const NodeView& node) {
  if (IsPlainBytes(node.input(0)) && node.output().dtype == DataType::kFloat32)
    return absl::OkStatus();
  return Decline("it takes only 8 bits with one scale");
}

std::unique_ptr<Kernel> CompileDequantize(const NodeView& node, Target target) {
  const Tensor& input = node.input(0);
  return MapKernel<uint8_t, float>(std::bind_front(
      DequantizeBytes, target, EncodingOf(input), input.quantization.scale()));
}

bool IsOneConstant(const Tensor& tensor) {
  return tensor.is_constant() && tensor.shape.ElementCount().is(1);
}

absl::Status SupportsWithConstant(const NodeView& node) {
  RETURN_IF_ERROR(SupportsByteArithmetic(node));
  if (IsOneConstant(node.input(0)) || IsOneConstant(node.input(1)))
    return absl::OkStatus();
  return Decline("neither input is a single constant");
}

std::unique_ptr<Kernel> CompileWithConstant(const NodeView& node,
                                            Target target) {
  const int operand = IsOneConstant(node.input(1)) ? 0 : 1;
  const Tensor& other = node.input(1 - operand);
  const auto constant =
      static_cast<int32_t>(LoadInteger(other.dtype, other.data.data(), 0));
  const auto tabulate = [&](const auto& combine) {
    const auto function = [&](int32_t value) {
      return operand == 0 ? combine(value, constant) : combine(constant, value);
    };
    return TableKernel(Tabulate(other.dtype, function), target, operand);
  };
  if (node.attrs<BinaryAttributes>().function == BinaryFunction::kMul) {
    return tabulate(std::bind_front(&reference::QuantizedProduct::Multiply,
                                    reference::QuantizedProduct(node)));
  }
  return tabulate(reference::QuantizedSum(node));
}

}  // namespace

const KernelEntry kUnaryKernel = {OpKind::kUnary, SupportsUnary, CompileUnary};
const KernelEntry kQuantizeKernel = {OpKind::kQuantize, SupportsQuantize,
                                     CompileQuantize};
const KernelEntry kDequantizeKernel = {OpKind::kDequantize, SupportsDequantize,
                                       CompileDequantize};
const KernelEntry kBytesWithConstantKernel = {
    OpKind::kBinary, SupportsWithConstant, CompileWithConstant};

}  // namespace assay::cpu
