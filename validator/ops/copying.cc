#include "validator/ops/copying.h"

#include <utility>

#include "validator/ir/reach.h"
#include "validator/ops/common.h"
#include "validator/ops/scale_checks.h"

namespace assay {
namespace {

bool IsSmall(const Shape& shape) {
  return shape.is_static() && Reach(shape.dims()) <= kMaxTrackedElements;
}

}  // namespace

absl::Status CheckCopies(OpContext& op, int input) {
  for (int output = 0; output < op.output_count(); ++output) {
    RETURN_IF_ERROR(op.CheckOutputType(output, {op.type(input)}));
    RETURN_IF_ERROR(CheckSameQuantization(op, input, output));
  }
  return absl::OkStatus();
}

absl::Status CheckIdenticalQuantization(OpContext& op, int input, int output) {
  const Quantization& from = op.input(input).quantization;
  const Quantization& to = op.output(output).quantization;
  if (!kQuantizedTypes.contains(op.type(input)) || from.per_axis() ||
      to.per_axis()) {
    return CheckSameQuantization(op, input, output);
  }
  if (from.scale() == to.scale() && from.zero_point() == to.zero_point()) {
    return absl::OkStatus();
  }
  return Fault(Rule::kSameQuant,
               "%s has %s but %s has %s, and this operator needs them to be "
               "identical",
               op.Name(input), from.ToString(), op.OutputName(output),
               to.ToString());
}

absl::Status CheckCopiesStrictly(OpContext& op, int input) {
  RETURN_IF_ERROR(op.CheckOutputType(0, {op.type(input)}));
  RETURN_IF_ERROR(CheckIdenticalQuantization(op, input));
  return CheckInt16IsSymmetric(op);
}

absl::Status CheckFillValue(OpContext& op, int input) {
  RETURN_IF_ERROR(op.CheckSameType(input, 0));
  RETURN_IF_ERROR(op.CheckOneElement(input));
  return CheckIdenticalQuantization(op, input);
}

std::optional<Dims> ElementsOrUnknowns(const OpContext& op, int input) {
  if (!kTrackedTypes.contains(op.type(input)) || !IsSmall(op.shape(input))) {
    return std::nullopt;
  }
  return op.TrackedElements(input).value_or(
      Dims(op.shape(input).ElementCount().value()));
}

bool CanTrack(OpContext& op, int input, int output) {
  return IsSmall(op.shape(input)) && IsSmall(op.outputs()[output].shape) &&
         op.TrackedElements(input).has_value();
}

void TrackPositions(OpContext& op, int input,
                    std::span<const int64_t> positions, int output) {
  const Dims source = *op.TrackedElements(input);
  Dims elements;
  elements.reserve(positions.size());
  for (const int64_t position : positions) elements.push_back(source[position]);
  op.SetOutputElements(output, std::move(elements));
}

}  // namespace assay
