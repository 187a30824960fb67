#include <algorithm>
#include <array>
#include <utility>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/common.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/elementwise.h"
#include "validator/ops/scale_checks.h"
#include "validator/ops/scaled_forms.h"
#include "validator/ops/tracked_arithmetic.h"

namespace assay {
namespace {

using enum BinaryFunction;

float InputScale(const OpContext& op, int input) {
  return op.input(input).quantization.scale();
}

// The product of two fractions, as old LSTM cells write their output.
bool IsNarrowingMul(const OpContext& op, BinaryFunction function) {
  return function == kMul && op.type(0) == DataType::kInt16 &&
         kEightBitTypes.contains(op.output().dtype) && UsesScales(op) &&
         PowerOfTwoExponent(InputScale(op, 0) * InputScale(op, 1) /
                            op.output().quantization.scale()) == -23;
}

absl::StatusOr<DataType> ResultType(const OpContext& op,
                                    BinaryFunction function) {
  const bool narrow_slopes = function == kPrelu &&
                             op.type(0) == DataType::kInt16 &&
                             op.type(1) == DataType::kInt8;
  if (!narrow_slopes && !op.typed_by_schema())
    RETURN_IF_ERROR(op.CheckSameType(1, 0));
  if (IsComparison(function)) return DataType::kBool;
  return IsNarrowingMul(op, function) ? op.output().dtype : op.type(0);
}

absl::StatusOr<Shape> ResultShape(OpContext& op,
                                  const BinaryAttributes& attributes) {
  if (!attributes.broadcasts) return SharedShape(op, 0);
  ASSIGN_OR_RETURN(Shape shape, BroadcastInputs(op, std::array{0, 1}));
  if (attributes.function != kPrelu) return shape;
  if (ProvablyDiffer(shape, op.shape(0))) {
    absl::Status fault = op.Fail(
        "%s has shape %s, but the slopes must broadcast to the %s of %s",
        op.Name(1), op.shape(1), op.shape(0), op.Name(0));
    if (!attributes.slopes_may_widen) return fault;
    op.Warn(std::move(fault));
  }
  return attributes.slopes_may_widen ? shape : op.shape(0);
}

absl::Status CheckShifts(const OpContext& op,
                         const std::array<int, 2>& shifts) {
  if (std::min(shifts[0], shifts[1]) == 0) return absl::OkStatus();
  return op.Fail(
      "%s has scale %g, but with pot_scale_int16 it must have the larger of "
      "the inputs' scales, %g and %g",
      op.OutputName(), op.output().quantization.scale(), InputScale(op, 0),
      InputScale(op, 1));
}

// LiteRT aborts where its last step would have to enlarge the inner result.
absl::Status CheckResultScale(const OpContext& op, BinaryFunction function) {
  const double common = 2.0 * std::max(InputScale(op, 0), InputScale(op, 1));
  const double least =
      function == kSquaredDifference
          ? common * common / (1 << 14)
          : common / (op.type(0) == DataType::kInt16 ? 1 << 15 : 1 << 20);
  const float found = op.output().quantization.scale();
  if (found > least) return absl::OkStatus();
  return op.Fail(
      "%s has scale %g, but inputs with scales %g and %g need one above %g",
      op.OutputName(), found, InputScale(op, 0), InputScale(op, 1), least);
}

// LiteRT aborts here too.
absl::Status CheckComparedScales(const OpContext& op) {
  for (const int input : {0, 1}) {
    if (InputScale(op, input) < 1) continue;
    return op.Fail(
        "%s has scale %g, but a quantized comparison needs one below 1",
        op.Name(input), InputScale(op, input));
  }
  return absl::OkStatus();
}

absl::Status CheckScales(const OpContext& op, BinaryFunction function) {
  RETURN_IF_ERROR(CheckOperandScales(op, 2));
  if (IsComparison(function)) return CheckComparedScales(op);
  if (function == kAdd || function == kSub || function == kMul)
    RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  if (const auto shifts = PowerOfTwoShifts(op)) return CheckShifts(op, *shifts);
  if (function == kAdd || function == kSquaredDifference)
    return CheckResultScale(op, function);
  return absl::OkStatus();
}

// For a node that computes with stored values.
absl::Status CheckScalesAgree(OpContext& op, BinaryFunction function) {
  if (function == kMaximum || function == kMinimum) {
    RETURN_IF_ERROR(CheckSameQuantization(op, 0));
    return CheckSameQuantization(op, 1);
  }
  if (IsComparison(function) && op.type(0) == DataType::kInt16 &&
      InputScale(op, 0) != InputScale(op, 1)) {
    op.Warn(Fault(Rule::kSameQuant,
                  "%s has scale %g but %s has %g, and this operator compares "
                  "stored values",
                  op.Name(1), InputScale(op, 1), op.Name(0),
                  InputScale(op, 0)));
  }
  return absl::OkStatus();
}

absl::Status CheckConstantOperand(const OpContext& op) {
  const std::byte* data = op.Constant(1);
  if (data == nullptr) return absl::OkStatus();
  const absl::Status status =
      CheckRightOperand(op, data,
                        std::min(op.shape(1).ElementCount().value(),
                                 kMaxElementsCheckedAtUpload));
  return status.ok() ? status : op.Fail("%s", status.message());
}

}  // namespace

absl::Status InferBinary(OpContext& op) {
  const auto& attributes = op.attrs<BinaryAttributes>();
  const BinaryFunction function = attributes.function;
  const bool clamps = attributes.activation != Activation::kNone;
  ASSIGN_OR_RETURN(const DataType type, ResultType(op, function));
  if (clamps && type == DataType::kComplex64)
    return op.Fail("%s is complex64, which takes no fused activation",
                   op.Name(0));
  ASSIGN_OR_RETURN(Shape shape, ResultShape(op, attributes));
  RETURN_IF_ERROR(op.SetOutput(0, type, std::move(shape)));
  RETURN_IF_ERROR(UsesScales(op) ? CheckScales(op, function)
                                 : CheckScalesAgree(op, function));
  RETURN_IF_ERROR(CheckConstantOperand(op));
  if (clamps) return absl::OkStatus();
  TrackElementwise(op, [&](std::span<const Dim> x) {
    return Evaluate(function, op.type(0), x[0], x[1]);
  });
  return absl::OkStatus();
}

}  // namespace assay
