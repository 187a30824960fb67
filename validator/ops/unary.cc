#include <cmath>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/elementwise.h"
#include "validator/ops/scale_checks.h"
#include "validator/ops/scaled_forms.h"
#include "validator/ops/tracked_arithmetic.h"

namespace assay {
namespace {

using enum UnaryFunction;

// Logistic and tanh have a fixed range, which one quantization covers exactly.
absl::Status CheckFixedRange(OpContext& op, UnaryFunction function) {
  const DataType type = op.type(0);
  const IntegerRange range = RangeOf(type);
  const bool from_zero = function == kLogistic && type != DataType::kInt16;
  const int64_t levels = range.max - range.min + 1;
  const int64_t steps_to_one = from_zero ? levels : levels / 2;
  const int64_t zero_point = range.max + 1 - steps_to_one;

  const Quantization& found = op.output().quantization;
  const float ratio = found.scale() * steps_to_one;
  const bool scale_fits =
      from_zero ? ratio == 1 : PowerOfTwoExponent(ratio) == 0;
  if (scale_fits && found.zero_point() == zero_point) return absl::OkStatus();
  absl::Status fault = op.Fail(
      "%s has %s, but this function's %s result takes scale 1/%d and zero "
      "point %d",
      op.OutputName(), found.ToString(), TypeName(type), steps_to_one,
      zero_point);
  // LiteRT tabulates the 8-bit functions for the parameters that it is given.
  if (type == DataType::kInt16 || (from_zero && !scale_fits)) return fault;
  op.Warn(fault);
  return absl::OkStatus();
}

absl::Status CheckHardSwishScales(const OpContext& op) {
  const float from = op.input(0).quantization.scale();
  const float to = op.output().quantization.scale();
  if (from / 128 / to < 1) return absl::OkStatus();
  return op.Fail("%s has scale %g, which must be above 1/128 of the %g of %s",
                 op.OutputName(), to, from, op.Name(0));
}

absl::Status CheckScales(OpContext& op, UnaryFunction function) {
  RETURN_IF_ERROR(CheckOperandScales(op, 1));
  if (function != kGelu && function != kGeluTanh)
    RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  if (function == kLogistic || function == kTanh)
    return CheckFixedRange(op, function);
  return function == kHardSwish ? CheckHardSwishScales(op) : absl::OkStatus();
}

// Negating a stored value negates the real one only around opposite zero
// points.
void WarnIfNegationIsOff(OpContext& op) {
  const Quantization& from = op.input(0).quantization;
  const Quantization& to = op.output().quantization;
  if (from.scale() == to.scale() && from.zero_point() == -to.zero_point())
    return;
  op.Warn(Fault(Rule::kSameQuant,
                "%s has %s and %s has %s, but this operator negates stored "
                "values and does not rescale",
                op.OutputName(), to.ToString(), op.Name(0), from.ToString()));
}

absl::Status CheckParameters(const OpContext& op) {
  const auto& attributes = op.attrs<UnaryAttributes>();
  if (!std::isfinite(attributes.alpha))
    return op.Fail("alpha is %g but must be finite", attributes.alpha);
  if (attributes.function == kCelu && attributes.alpha == 0)
    return op.Fail("alpha is 0, but the input is divided by it");
  return absl::OkStatus();
}

}  // namespace

absl::Status InferUnary(OpContext& op) {
  const UnaryFunction function = op.attrs<UnaryAttributes>().function;
  RETURN_IF_ERROR(CheckParameters(op));
  RETURN_IF_ERROR(op.SetOutput(
      0, IsPredicate(function) ? DataType::kBool : op.type(0), op.shape(0)));
  TrackElementwise(op, [&](std::span<const Dim> x) {
    return Evaluate(function, op.type(0), x[0]);
  });
  if (UsesScales(op)) return CheckScales(op, function);
  if (function == kNeg && kQuantizedTypes.contains(op.type(0)))
    WarnIfNegationIsOff(op);
  return absl::OkStatus();
}

}  // namespace assay
