// Functions of one element: activations, and conversions between quantized
// tensors and floats. Of quantized 8-bit input, each is a table of the
// reference's own results.

#include <array>
#include <cfloat>
#include <cmath>
#include <utility>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/elements.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/quantized_unary.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/scaled_forms.h"

namespace assay::opencl {
namespace {

using enum UnaryFunction;

constexpr KernelRow<UnaryFunction> kKernels[] = {
    {kRelu, "relu", "relu"},
    {kRelu6, "relu6"},
    {kReluN1To1, "relu_n1_to_1"},
    {kRelu0To1, "relu_0_to_1"},
    {kLeakyRelu, "leaky_relu"},
    {kElu, "elu"},
    {kSelu, "selu"},
    {kCelu, "celu"},
    {kThresholdedRelu, "thresholded_relu"},
    {kShrink, "shrink"},
    {kGelu, "gelu"},
    {kGeluTanh, "gelu_tanh"},
    {kHardSigmoid, "hard_sigmoid"},
    {kHardSwish, "hard_swish"},
    {kSwish, "swish"},
    {kMish, "mish"},
    {kSoftplus, "softplus"},
    {kSoftsign, "softsign"},
    {kLogistic, "logistic"},
    {kTanh, "map_tanh"},
    {kAbs, "magnitude", "magnitude"},
    {kNeg, "negate", "negate"},
    {kReciprocal, "reciprocal"},
    {kExp, "map_exp"},
    {kExpm1, "map_expm1"},
    {kLog, "map_log"},
    {kLog1p, "map_log1p"},
    {kErf, "map_erf"},
    {kSqrt, "map_sqrt"},
    {kRsqrt, "reciprocal_root"},
    {kSquare, "square"},
    {kSin, "map_sin"},
    {kCos, "map_cos"},
    {kTan, "map_tan"},
    {kAsin, "map_asin"},
    {kAcos, "map_acos"},
    {kAtan, "map_atan"},
    {kSinh, "map_sinh"},
    {kCosh, "map_cosh"},
    {kAsinh, "map_asinh"},
    {kAcosh, "map_acosh"},
    {kAtanh, "map_atanh"},
    {kCeil, "map_ceil"},
    {kFloor, "map_floor"},
    {kRound, "map_rint"},
    {kSign, "signum", "signum"},
    {kLogicalNot, nullptr, "logical_not"},
    {kBitwiseNot, nullptr, "bitwise_not"},
    {kIsNan, "is_nan"},
    {kIsInf, "is_infinite"},
};

struct Map {
  const char* kernel;
  // All but the count.
  MapParameters parameters = {};
  // The kernel's tensors between the input and the output.
  std::vector<Place> operands;
};

absl::StatusOr<Planner> CompileMap(const NodeView& node, const Map& map,
                                   Device& device) {
  ASSIGN_OR_RETURN(cl_program program, ProgramFor(node, source::kMap, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  std::vector<Place> tensors = {input};
  tensors.insert(tensors.end(), map.operands.begin(), map.operands.end());
  tensors.emplace_back(Output{0});
  return [=](const Operands& operands, Plan& plan) {
    MapParameters p = map.parameters;
    p.count = operands.output().count();
    return plan.Add({program, map.kernel}, Items{VectorCount(p.count)}, p,
                    tensors);
  };
}

template <typename T>
absl::StatusOr<Planner> CompileTable(const NodeView& node,
                                     const std::array<T, 256>& results,
                                     Device& device) {
  ASSIGN_OR_RETURN(Constant table,
                   device.Upload(std::as_bytes(std::span(results))));
  return CompileMap(node, {.kernel = "look_up", .operands = {std::move(table)}},
                    device);
}

// By stored byte, `function` of its steps from the zero point.
template <typename T, typename Function>
std::array<T, 256> Tabulate(const Tensor& input, const Function& function) {
  std::array<T, 256> results;
  const IntegerRange range = RangeOf(input.dtype);
  for (int32_t x = range.min; x <= range.max; ++x) {
    results[static_cast<uint8_t>(x)] =
        static_cast<T>(function(x - input.quantization.zero_point()));
  }
  return results;
}

const char* KernelOf(const NodeView& node) {
  return FindKernel(kKernels, node.attrs<UnaryAttributes>().function,
                    node.input(0).dtype, UsesScales(node));
}

absl::Status SupportsUnary(const NodeView& node,
                           const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.input(0), kNumberTypes));
  const bool tabulated =
      UsesScales(node) && kEightBitTypes.contains(node.input(0).dtype) &&
      !reference::RefusesNegativeInput(node.attrs<UnaryAttributes>().function);
  return tabulated ? SupportsElements(node)
                   : SupportsKernel(KernelOf(node), node);
}

absl::StatusOr<Planner> CompileUnary(const NodeView& node, Device& device) {
  if (UsesScales(node))
    return CompileTable(node, reference::EightBitTable(node), device);
  const auto& attributes = node.attrs<UnaryAttributes>();
  const MapParameters p = {
      .alpha = attributes.alpha,
      .beta = attributes.beta,
      .output = {.real_min = attributes.detects_negative ? -INFINITY : NAN,
                 .real_max = attributes.detects_positive ? INFINITY : NAN}};
  return CompileMap(node, {KernelOf(node), p}, device);
}

absl::Status SupportsClip(const NodeView& node,
                          const Capabilities& /*capabilities*/) {
  return SupportsType(node.output(), kNumberTypes);
}

absl::StatusOr<Place> PlaceBound(const NodeView& node, bool upper,
                                 Device& device) {
  const int input = upper ? 2 : 1;
  if (node.has_input(input)) return PlaceInput(node, input, device);
  const DataType type = node.output().dtype;
  if (type == DataType::kFloat32)
    return UploadScalar(type, upper ? FLT_MAX : -FLT_MAX, device);
  const IntegerRange range = RangeOf(type);
  return UploadScalar(type, static_cast<double>(upper ? range.max : range.min),
                      device);
}

absl::StatusOr<Planner> CompileClip(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(const Place low, PlaceBound(node, /*upper=*/false, device));
  ASSIGN_OR_RETURN(const Place high, PlaceBound(node, /*upper=*/true, device));
  return CompileMap(node, {.kernel = "clip", .operands = {low, high}}, device);
}

absl::Status SupportsConversion(const NodeView& node,
                                const Capabilities& /*capabilities*/) {
  for (const Tensor* tensor : {&node.input(0), &node.output()}) {
    RETURN_IF_ERROR(SupportsType(*tensor, kElementTypes));
    if (tensor->quantization.per_axis() || tensor->quantization.blocks) {
      return Decline("it takes one scale for each tensor");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Planner> CompileQuantize(const NodeView& node, Device& device) {
  const Tensor& input = node.input(0);
  const float scale = node.output().quantization.scale();
  if (input.dtype == DataType::kFloat32) {
    return CompileMap(
        node,
        {"quantize", {.alpha = scale, .output = OutputRangeOf(node.output())}},
        device);
  }
  const reference::Multiplier multiplier =
      reference::ToMultiplier(double{input.quantization.scale()} / scale);
  const reference::QuantizedResult result(node.output());
  const auto requantize = [&](int32_t steps) {
    return result(reference::Rescale(steps, multiplier));
  };
  return CompileTable(node, Tabulate<uint8_t>(input, requantize), device);
}

absl::StatusOr<Planner> CompileDequantize(const NodeView& node,
                                          Device& device) {
  const Tensor& input = node.input(0);
  const auto dequantize = [&](int32_t steps) {
    return input.quantization.scale() * steps;
  };
  return CompileTable(node, Tabulate<float>(input, dequantize), device);
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kUnary, SupportsUnary, CompileUnary},
    {OpKind::kClip, SupportsClip, CompileClip},
    {OpKind::kQuantize, SupportsConversion, CompileQuantize},
    {OpKind::kDequantize, SupportsConversion, CompileDequantize},
};

}  // namespace

std::span<const OperatorEntry> MapOperators() { return kOperators; }

}  // namespace assay::opencl
