// Functions of one element: activations and conversions. With 8-bit input each
// is a table of the reference's own results.

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/quantized_unary.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::opencl {
namespace {

struct Map {
  const char* kernel;
  // All but the count.
  MapParameters parameters = {};
  // Only for "look_up".
  Constant table;
};

absl::StatusOr<Planner> CompileMap(const NodeView& node, const Map& map,
                                   Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kElementwise, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  std::vector<Place> tensors = {input};
  if (map.table != nullptr) tensors.emplace_back(map.table);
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
  return CompileMap(node, {.kernel = "look_up", .table = std::move(table)},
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

Map Clamp(reference::FloatRange range) {
  return {"clamped",
          {.output = {.real_min = range.min, .real_max = range.max}}};
}

std::optional<Map> FloatMap(const UnaryAttributes& attributes) {
  switch (attributes.function) {
    case UnaryFunction::kRelu:
      return Clamp(reference::ActivationRange(Activation::kRelu));
    case UnaryFunction::kRelu6:
      return Clamp({0, 6});
    case UnaryFunction::kReluN1To1:
      return Clamp({-1, 1});
    case UnaryFunction::kRelu0To1:
      return Clamp({0, 1});
    case UnaryFunction::kLeakyRelu:
      return Map{"leaky_relu", {.factor = attributes.alpha}};
    case UnaryFunction::kHardSwish:
      return Map{"hard_swish"};
    case UnaryFunction::kLogistic:
      return Map{"logistic"};
    case UnaryFunction::kTanh:
      return Map{"hyperbolic_tangent"};
    default:
      return std::nullopt;
  }
}

absl::Status SupportsUnary(const NodeView& node,
                           const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsElements(node));
  const auto& attributes = node.attrs<UnaryAttributes>();
  const bool covered =
      node.output().dtype == DataType::kFloat32
          ? FloatMap(attributes).has_value()
          : !node.typed_by_schema() &&
                !reference::RefusesNegativeInput(attributes.function);
  if (covered) return absl::OkStatus();
  return Decline("there is no %s kernel for it", TypeName(node.output().dtype));
}

absl::StatusOr<Planner> CompileUnary(const NodeView& node, Device& device) {
  if (node.output().dtype == DataType::kFloat32) {
    return CompileMap(node, *FloatMap(node.attrs<UnaryAttributes>()), device);
  }
  return CompileTable(node, reference::EightBitTable(node), device);
}

absl::Status SupportsConversion(const NodeView& node,
                                const Capabilities& capabilities) {
  for (const Tensor* tensor : {&node.input(0), &node.output()}) {
    if (!kElementTypes.contains(tensor->dtype)) {
      return Decline("it takes %s", kElementTypes.ToString());
    }
    if (tensor->quantization.per_axis() || tensor->quantization.blocks) {
      return Decline("it takes one scale for each tensor");
    }
  }
  if (node.input(0).dtype == DataType::kFloat32 &&
      !capabilities.exact_division) {
    return Decline("the device's division is not exact enough");
  }
  return absl::OkStatus();
}

absl::StatusOr<Planner> CompileQuantize(const NodeView& node, Device& device) {
  const Tensor& input = node.input(0);
  const float scale = node.output().quantization.scale();
  if (input.dtype == DataType::kFloat32) {
    return CompileMap(
        node,
        {"quantize", {.factor = scale, .output = OutputRangeOf(node.output())}},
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
    {OpKind::kQuantize, SupportsConversion, CompileQuantize},
    {OpKind::kDequantize, SupportsConversion, CompileDequantize},
};

}  // namespace

std::span<const OperatorEntry> MapOperators() { return kOperators; }

}  // namespace assay::opencl
