#include "validator/ir/attributes/shape.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "validator/ir/movement_geometry.h"
#include "validator/ops/common.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"
#include "validator/ops/views.h"

namespace assay {
namespace {

constexpr int kInput = 0;

absl::Status InferShape(OpContext& op) {
  RETURN_IF_ERROR(op.CheckOutputType(0, kIndexTypes));
  const Shape& input = op.shape(kInput);
  const std::span<const Dim> extents =
      op.attrs<ShapeAttributes>().Select(input.dims());
  const Dim count = input.has_rank() ? Dim(std::ssize(extents)) : Dim();
  RETURN_IF_ERROR(op.SetOutput(0, op.output().dtype, {count}));
  op.SetOutputElements(0, Dims(extents.begin(), extents.end()));
  return absl::OkStatus();
}

absl::Status InferSize(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kInt64, Shape::Scalar()));
  op.SetOutputElements(0, {Unsaturated(op.shape(kInput).ElementCount())});
  return absl::OkStatus();
}

absl::Status InferRank(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kInt32, Shape::Scalar()));
  const Shape& input = op.shape(kInput);
  if (input.has_rank()) op.SetOutputElements(0, {input.rank()});
  return absl::OkStatus();
}

absl::Status InferBroadcastShapes(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(0, kIndexTypes));
  RETURN_IF_ERROR(op.CheckSameType(1, 0));
  ASSIGN_OR_RETURN(const Dims first, op.ShapeOfRank(0, 1));
  ASSIGN_OR_RETURN(const Dims second, op.ShapeOfRank(1, 1));
  const Dim rank = first[0].is_constant() && second[0].is_constant()
                       ? Dim(std::max(first[0].value(), second[0].value()))
                       : Dim();
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), {rank}));
  const std::optional<Dims> a = op.TrackedElements(0);
  const std::optional<Dims> b = op.TrackedElements(1);
  if (!a || !b) return absl::OkStatus();
  std::optional<Dims> result = Broadcast(*a, *b);
  if (!result) {
    return Fault(Rule::kBroadcast,
                 "%s holds shape %s, which does not broadcast with %s from %s",
                 op.Name(0), Shape(*a), Shape(*b), op.Name(1));
  }
  op.SetOutputElements(0, *std::move(result));
  return absl::OkStatus();
}

void TrackRepeated(OpContext& op, Dim value) {
  const Dim count = op.outputs()[0].shape.ElementCount();
  if (count.is_constant() && count.value() <= kMaxTrackedElements) {
    op.SetOutputElements(0, Dims(count.value(), value));
  }
}

absl::Status InferFill(OpContext& op) {
  constexpr int kExtents = 0;
  constexpr int kValue = 1;
  RETURN_IF_ERROR(op.ShapeOfRank(kValue, 0).status());
  RETURN_IF_ERROR(CheckCopiesStrictly(op, kValue));
  ASSIGN_OR_RETURN(const Dims extents, ExtentVector(op, kExtents));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kValue), extents));
  if (const std::optional<Dims> value = op.TrackedElements(kValue)) {
    TrackRepeated(op, value->front());
  }
  return PostponeUnlessConstant(extents);
}

absl::Status InferZerosLike(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), op.shape(kInput)));
  TrackRepeated(op, 0);
  return absl::OkStatus();
}

constexpr int kStart = 0;
constexpr int kLimit = 1;
constexpr int kStep = 2;

template <typename Number>
absl::Status CheckReachesLimit(const OpContext& op, Number start, Number limit,
                               Number step) {
  if ((step > 0 && start <= limit) || (step < 0 && start >= limit) ||
      (step != 0 && op.attrs<RangeAttributes>().may_lead_away)) {
    return absl::OkStatus();
  }
  return op.Fail("%s is %s, and such steps never lead from %s to %s",
                 op.Name(kStep), absl::StrCat(step), absl::StrCat(start),
                 absl::StrCat(limit));
}

absl::Status InferFloatRange(OpContext& op) {
  ASSIGN_OR_RETURN(const double step, op.Number(kStep));
  if (step == 0 && op.attrs<RangeAttributes>().may_lead_away) {
    return op.Fail("%s is a step of 0", op.Name(kStep));
  }
  ASSIGN_OR_RETURN(const double start, op.Number(kStart));
  ASSIGN_OR_RETURN(const double limit, op.Number(kLimit));
  RETURN_IF_ERROR(CheckReachesLimit(op, start, limit, step));
  const double length = op.type(kStart) == DataType::kFloat64
                            ? limit - start
                            : static_cast<float>(limit - start);
  const double steps = op.attrs<RangeAttributes>().counts_in_single_precision
                           ? static_cast<float>(length / step)
                           : length / step;
  if (std::isnan(steps)) {
    return op.Fail("%s is %g, and no number of such steps leads from %g to %g",
                   op.Name(kStep), step, start, limit);
  }
  const double count = std::clamp(std::ceil(steps), 0.0, 0x1p62);
  return op.SetOutput(0, op.type(kStart), {static_cast<int64_t>(count)});
}

absl::Status InferIntegerRange(OpContext& op) {
  Dims operands;
  for (const int input : {kStart, kLimit, kStep}) {
    ASSIGN_OR_RETURN(const Dims value, op.SymbolicIntegers(input));
    operands.push_back(value[0]);
  }
  const Dim start = operands[kStart];
  const Dim limit = operands[kLimit];
  const Dim step = operands[kStep];
  if (step.is(0)) return op.Fail("%s is a step of 0", op.Name(kStep));
  if (Shape(operands).is_static()) {
    RETURN_IF_ERROR(
        CheckReachesLimit(op, start.value(), limit.value(), step.value()));
  }
  Dim count = CeilDiv(limit - start, step);
  if (!count.is_unknown() && CoefficientOf(count) < 0) count = 0;
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kStart), {count}));
  RETURN_IF_ERROR(PostponeUnlessConstant(operands));
  if (count.value() <= kMaxTrackedElements) {
    Dims elements(count.value(), start);
    for (size_t i = 1; i < elements.size(); ++i) {
      elements[i] = elements[i - 1] + step;
    }
    op.SetOutputElements(0, std::move(elements));
  }
  return absl::OkStatus();
}

// ONNX Runtime also takes vectors of one element, unless all are constants.
absl::Status CheckRangeOperand(const OpContext& op, int input) {
  RETURN_IF_ERROR(op.CheckSameType(input, kStart));
  const bool constants = op.input(kStart).is_constant() &&
                         op.input(kLimit).is_constant() &&
                         op.input(kStep).is_constant();
  if (op.typed_by_schema() && !constants && op.shape(input).rank() == 1) {
    return op.CheckOneElement(input);
  }
  return op.ShapeOfRank(input, 0).status();
}

absl::Status InferRange(OpContext& op) {
  for (const int input : {kStart, kLimit, kStep}) {
    RETURN_IF_ERROR(CheckRangeOperand(op, input));
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kStart), Shape::OfRank(1)));
  return kFloatTypes.contains(op.type(kStart)) ? InferFloatRange(op)
                                               : InferIntegerRange(op);
}

constexpr int kIndices = 0;
constexpr int kDepth = 1;
constexpr int kOn = 2;
constexpr int kOff = 3;

absl::Status CheckOneHotOperands(const OpContext& op) {
  if (!op.has_input(kOff)) {
    RETURN_IF_ERROR(CheckShape(op, kOn, {2}, "the off value and the on value"));
    RETURN_IF_ERROR(op.CheckOneElement(kDepth));
    RETURN_IF_ERROR(op.ShapeOfRank(kDepth, 0, 1).status());
    return op.ShapeOfRank(kIndices, 1, INT32_MAX).status();
  }
  RETURN_IF_ERROR(op.CheckType(kIndices, kIndexTypes));
  RETURN_IF_ERROR(op.CheckType(kDepth, kIndexTypes));
  RETURN_IF_ERROR(op.CheckSameType(kOff, kOn));
  RETURN_IF_ERROR(op.CheckOutputType(0, {op.type(kOn)}));
  for (const int input : {kDepth, kOn, kOff}) {
    RETURN_IF_ERROR(op.CheckOneElement(input));
  }
  return absl::OkStatus();
}

// One element. A fraction is cut off.
absl::StatusOr<Dims> OneHotDepth(OpContext& op) {
  if (!kFloatTypes.contains(op.type(kDepth)))
    return op.SymbolicIntegers(kDepth);
  const absl::StatusOr<double> depth = op.Number(kDepth);
  if (!depth.ok()) return Dims(1);
  if (std::abs(*depth) < 0x1p62) return Dims{static_cast<int64_t>(*depth)};
  return op.Fail("%s is %g but must be a number of classes", op.Name(kDepth),
                 *depth);
}

absl::Status InferOneHot(OpContext& op) {
  RETURN_IF_ERROR(CheckOneHotOperands(op));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kIndices));
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<OneHotAttributes>().axis, dims.size() + 1));
  ASSIGN_OR_RETURN(Dims depth, OneHotDepth(op));
  RETURN_IF_ERROR(
      CheckAtLeast(op, kDepth, depth, op.typed_by_schema() ? 1 : 0));
  ForgetNegativeSymbols(depth);
  dims.insert(dims.begin() + axis, depth[0]);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kOn), std::move(dims)));
  return PostponeUnlessConstant(depth);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kReshape, InferReshape},
    {OpKind::kSqueeze, InferSqueeze},
    {OpKind::kExpandDims, InferExpandDims},
    {OpKind::kFlatten, InferFlatten},
    {OpKind::kShape, InferShape},
    {OpKind::kSize, InferSize},
    {OpKind::kRank, InferRank},
    {OpKind::kBroadcastShapes, InferBroadcastShapes},
    {OpKind::kFill, InferFill},
    {OpKind::kZerosLike, InferZerosLike},
    {OpKind::kRange, InferRange},
    {OpKind::kOneHot, InferOneHot},
};

}  // namespace

std::span<const OpDefinition> ShapeOps() { return kOps; }

}  // namespace assay
