// Operators whose every output element depends on one input element.

#include "backends/cpu/simd/unary.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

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
absl::Status MapElements(KernelContext& context, int operand, const Map& map) {
  const TensorView& output = context.output();
  return ForEachPart(context, output.count(), kElementWork,
                     [&](int64_t begin, int64_t size) {
                       map(context.input(operand).as<const In>() + begin, size,
                           output.as<Out>() + begin);
                     });
}

template <typename In, typename Out, typename Map>
std::unique_ptr<Kernel> MapKernel(Map map, int operand = 0) {
  return MakePlainKernel([=](KernelContext& context) {
    return MapElements<In, Out>(context, operand, map);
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

std::unique_ptr<Kernel> CompileByteMap(const NodeView& node, Target target) {
  ByteTable table;
  std::memcpy(table.data(), node.input(1).data.data(), table.size());
  return TableKernel(table, target);
}

absl::Status SupportsClip(const NodeView& node) {
  const DataType type = node.input(0).dtype;
  if (type == DataType::kFloat32 || kIndexTypes.contains(type))
    return absl::OkStatus();
  return Decline("it takes only float32, int32 and int64");
}

template <typename T>
void ClampIntegers(Target /*target*/, T low, T high, const T* input,
                   int64_t count, T* output) {
  std::transform(input, input + count, output,
                 [=](T x) { return std::min(std::max(x, low), high); });
}

template <typename T>
std::unique_ptr<Kernel> ClipKernel(decltype(&ClampIntegers<T>) clamp,
                                   Target target) {
  return MakePlainKernel([=](KernelContext& context) {
    const auto bound = [&](int input, T otherwise) {
      return context.has_input(input) ? *context.input(input).as<const T>()
                                      : otherwise;
    };
    using Limits = std::numeric_limits<T>;
    return MapElements<T, T>(
        context, 0,
        std::bind_front(clamp, target, bound(1, Limits::lowest()),
                        bound(2, Limits::max())));
  });
}

std::unique_ptr<Kernel> CompileClip(const NodeView& node, Target target) {
  const DataType type = node.input(0).dtype;
  if (type == DataType::kFloat32) return ClipKernel<float>(ClampFloats, target);
  return type == DataType::kInt32 ? ClipKernel<int32_t>(ClampIntegers, target)
                                  : ClipKernel<int64_t>(ClampIntegers, target);
}

absl::Status SupportsPower(const NodeView& node) {
  if (node.attrs<BinaryAttributes>().function == BinaryFunction::kPow &&
      node.input(0).dtype == DataType::kFloat32 &&
      node.input(1).dtype == DataType::kFloat32 &&
      node.input(1).shape.ElementCount().is(1)) {
    return absl::OkStatus();
  }
  return Decline("it raises only float32, to one exponent");
}

std::unique_ptr<Kernel> CompilePower(const NodeView& /*node*/, Target target) {
  return MakePlainKernel([=](KernelContext& context) {
    return MapElements<float, float>(
        context, 0,
        std::bind_front(RaiseFloats, target,
                        *context.input(1).as<const float>()));
  });
}

absl::Status SupportsRequantize(const NodeView& node) {
  if (IsPlainBytes(node.input(0)) && IsPlainBytes(node.output()))
    return absl::OkStatus();
  return Decline("it rescales only 8 bits with one scale");
}

std::unique_ptr<Kernel> CompileRequantize(const NodeView& node, Target target) {
  const Tensor& input = node.input(0);
  const reference::QuantizedResult result(node.output());
  const float scale = node.output().quantization.scale();
  const auto multiplier =
      reference::ToMultiplier(double{input.quantization.scale()} / scale);
  const auto rescale = [&](int32_t value) {
    return result(reference::Rescale(value - input.quantization.zero_point(),
                                     multiplier));
  };
  return TableKernel(Tabulate(input.dtype, rescale), target);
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

constexpr KernelEntry kKernels[] = {
    {OpKind::kUnary, SupportsUnary, CompileUnary},
    {OpKind::kByteMap, SupportsEvery, CompileByteMap},
    {OpKind::kClip, SupportsClip, CompileClip},
    {OpKind::kQuantize, SupportsRequantize, CompileRequantize},
    {OpKind::kBinary, SupportsPower, CompilePower},
    // 8-bit arithmetic with a single constant, as a table.
    {OpKind::kBinary, SupportsWithConstant, CompileWithConstant},
};

}  // namespace

std::span<const KernelEntry> UnaryKernels() { return kKernels; }

}  // namespace assay::cpu
