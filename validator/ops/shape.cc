#include "validator/ir/attributes/shape.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "validator/ops/common.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kInput = 0;

absl::Status SetView(OpContext& op, Shape shape) {
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), std::move(shape)));
  if (std::optional<Dims> elements = op.TrackedElements(kInput)) {
    op.SetOutputElements(0, *std::move(elements));
  }
  return absl::OkStatus();
}

absl::StatusOr<Dims> RequestedExtents(OpContext& op) {
  constexpr int kExtents = 1;
  if (op.has_input(kExtents)) {
    ASSIGN_OR_RETURN(const Dims operand, op.RankedShape(kExtents));
    if (operand.size() == 1) return IntegerVector(op, kExtents);
  }
  return Shape::Of(op.attrs<ReshapeAttributes>().extents).dims();
}

// What -1 stands for, given the product of the other extents.
Dim RemainingExtent(const Shape& input, const Dims& others) {
  if (!Product(others).is(0)) {
    return FloorDiv(input.ElementCount(), Product(others));
  }
  // Any extent fits an empty tensor. TFLite divides as if each 0 were 1.
  const auto nonzero_count = [](Dims dims) {
    std::erase(dims, Dim(0));
    return Product(dims);
  };
  if (!input.is_static()) return {};
  return FloorDiv(nonzero_count(input.dims()), nonzero_count(others));
}

// Whether no choice of the open extents gives `output` that many elements.
bool CannotHold(const Dims& output, Dim count) {
  Dim factor = 1;
  for (const Dim& extent : output) factor = factor * extent.value_or(1);
  return ProvablyDiffer(Product(output), count) ||
         (count.is_constant() && factor.value() > 0 &&
          count.value() % factor.value() != 0);
}

absl::Status InferReshape(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const Shape requested, RequestedExtents(op));
  Dims output = requested.dims();
  if (std::ranges::count(output, Dim(-1)) > 1 ||
      std::ranges::any_of(output, [](Dim d) { return d.value_or(0) < -1; })) {
    return op.Fail(
        "%s is reshaped to %s, but the only negative extent allowed is one -1",
        op.Name(kInput), requested);
  }
  const Shape& input = op.shape(kInput);
  if (const auto open = std::ranges::find(output, Dim(-1));
      open != output.end()) {
    *open = 1;
    *open = RemainingExtent(input, output);
  }
  if (CannotHold(output, input.ElementCount())) {
    return op.Fail(
        "%s has shape %s, with %s elements, which do not fit shape %s",
        op.Name(kInput), input, input.ElementCount(), requested);
  }
  RETURN_IF_ERROR(SetView(op, std::move(output)));
  return PostponeUnlessConstant(requested.dims());
}

absl::Status InferSqueeze(OpContext& op) {
  const std::vector<int64_t>& axes = op.attrs<SqueezeAttributes>().axes;
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kInput));
  std::vector<bool> dropped(dims.size());
  for (const int64_t given : axes) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(given, dims.size()));
    if (ProvablyDiffer(dims[axis], 1)) {
      return op.Fail(
          "axis %d of %s has extent %s, but only an extent of 1 can be removed",
          axis, op.Name(kInput), dims[axis]);
    }
    dropped[axis] = true;
  }
  Dims output;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (axes.empty() && !ProvablyDiffer(dims[axis], 1)) {
      if (!dims[axis].is(1)) return OpContext::Postpone();
    } else if (!dropped[axis]) {
      output.push_back(dims[axis]);
    }
  }
  return SetView(op, std::move(output));
}

absl::Status InferExpandDims(OpContext& op) {
  constexpr int kAxis = 1;
  RETURN_IF_ERROR(op.CheckType(kAxis, kIndexTypes));
  RETURN_IF_ERROR(CheckCopiesStrictly(op, kInput));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kInput));
  const int rank = static_cast<int>(dims.size()) + 1;
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), Shape::OfRank(rank)));
  ASSIGN_OR_RETURN(const int64_t given, op.Integer(kAxis));
  ASSIGN_OR_RETURN(const int axis, op.Axis(given, rank));
  dims.insert(dims.begin() + axis, 1);
  return SetView(op, std::move(dims));
}

absl::Status InferShape(OpContext& op) {
  RETURN_IF_ERROR(op.CheckOutputType(0, kIndexTypes));
  const Shape& input = op.shape(kInput);
  const Dim rank = input.has_rank() ? Dim(input.rank()) : Dim();
  RETURN_IF_ERROR(op.SetOutput(0, op.output().dtype, {rank}));
  op.SetOutputElements(0, input.dims());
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
  if ((step > 0 && start <= limit) || (step < 0 && start >= limit)) {
    return absl::OkStatus();
  }
  return op.Fail("%s is %s, and such steps never lead from %s to %s",
                 op.Name(kStep), absl::StrCat(step), absl::StrCat(start),
                 absl::StrCat(limit));
}

absl::Status InferFloatRange(OpContext& op) {
  ASSIGN_OR_RETURN(const float start, op.Number(kStart));
  ASSIGN_OR_RETURN(const float limit, op.Number(kLimit));
  ASSIGN_OR_RETURN(const float step, op.Number(kStep));
  RETURN_IF_ERROR(CheckReachesLimit(op, start, limit, step));
  // In single precision, where 0.3 / 0.1 is 3. fmin() also caps a NaN.
  const float count = std::fmin(std::ceil((limit - start) / step), 0x1p62F);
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
  const Dim count = CeilDiv(limit - start, step);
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

absl::Status InferRange(OpContext& op) {
  for (const int input : {kStart, kLimit, kStep}) {
    RETURN_IF_ERROR(op.CheckSameType(input, kStart));
    RETURN_IF_ERROR(op.ShapeOfRank(input, 0).status());
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kStart), Shape::OfRank(1)));
  return op.type(kStart) == DataType::kFloat32 ? InferFloatRange(op)
                                               : InferIntegerRange(op);
}

absl::Status InferOneHot(OpContext& op) {
  constexpr int kIndices = 0;
  constexpr int kDepth = 1;
  constexpr int kOn = 2;
  constexpr int kOff = 3;
  RETURN_IF_ERROR(op.CheckType(kIndices, kIndexTypes));
  RETURN_IF_ERROR(op.CheckType(kDepth, kIndexTypes));
  RETURN_IF_ERROR(op.CheckSameType(kOff, kOn));
  RETURN_IF_ERROR(op.CheckOutputType(0, {op.type(kOn)}));
  for (const int input : {kDepth, kOn, kOff}) {
    RETURN_IF_ERROR(op.CheckOneElement(input));
  }
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kIndices));
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<OneHotAttributes>().axis, dims.size() + 1));
  ASSIGN_OR_RETURN(const Dims depth, op.SymbolicIntegers(kDepth));
  RETURN_IF_ERROR(CheckAtLeast(op, kDepth, depth, 0));
  dims.insert(dims.begin() + axis, depth[0]);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kOn), std::move(dims)));
  return PostponeUnlessConstant(depth);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kReshape, InferReshape},
    {OpKind::kSqueeze, InferSqueeze},
    {OpKind::kExpandDims, InferExpandDims},
    {OpKind::kShape, InferShape},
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
