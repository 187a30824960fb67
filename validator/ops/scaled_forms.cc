#include "validator/ops/scaled_forms.h"

#include <cmath>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/attributes/reduction.h"

namespace assay {
namespace {

// For the functions that take int16 both quantized and plain.
bool IsPlainInt16(const NodeView& node) {
  return node.input(0).dtype == DataType::kInt16 &&
         node.input(0).quantization.empty() &&
         node.output().quantization.empty();
}

bool UnaryUsesScales(const NodeView& node) {
  const UnaryFunction function = node.attrs<UnaryAttributes>().function;
  if (function == UnaryFunction::kAbs) return !IsPlainInt16(node);
  return function != UnaryFunction::kNeg;
}

bool BinaryUsesScales(const NodeView& node) {
  using enum BinaryFunction;
  const auto& attributes = node.attrs<BinaryAttributes>();
  if (attributes.plain_integers) return false;
  switch (attributes.function) {
    case kSub:
    case kDiv:
    case kSquaredDifference:
    case kPrelu:
      return true;
    case kAdd:
    case kMul:
    case kEqual:
    case kNotEqual:
      return !IsPlainInt16(node);
    default:
      return IsComparison(attributes.function) &&
             kEightBitTypes.contains(node.input(0).dtype);
  }
}

bool ReduceUsesScales(const NodeView& node) {
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  if (reduction == Reduction::kProd) return !node.input(0).quantization.empty();
  return reduction == Reduction::kMean || reduction == Reduction::kSum;
}

}  // namespace

bool UsesScales(const NodeView& node) {
  if (node.typed_by_schema() || !kQuantizedTypes.contains(node.input(0).dtype))
    return false;
  if (node.kind() == OpKind::kUnary) return UnaryUsesScales(node);
  return node.kind() == OpKind::kBinary ? BinaryUsesScales(node)
                                        : ReduceUsesScales(node);
}

std::optional<int> PowerOfTwoExponent(float scale) {
  const float exponent = std::log2(scale);
  if (!(std::abs(exponent - std::round(exponent)) < 1e-3F)) return std::nullopt;
  return static_cast<int>(std::round(exponent));
}

std::optional<std::array<int, 2>> PowerOfTwoShifts(const NodeView& node) {
  if (!node.attrs<BinaryAttributes>().shifts_int16 ||
      node.input(0).dtype != DataType::kInt16) {
    return std::nullopt;
  }
  const auto a = PowerOfTwoExponent(node.input(0).quantization.scale());
  const auto b = PowerOfTwoExponent(node.input(1).quantization.scale());
  const auto result = PowerOfTwoExponent(node.output().quantization.scale());
  if (!a || !b || !result) return std::nullopt;
  return std::array{*result - *a, *result - *b};
}

}  // namespace assay
