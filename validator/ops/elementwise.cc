#include "validator/ops/elementwise.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/elements.h"
#include "validator/ops/common.h"
#include "validator/ops/families.h"
#include "validator/ops/tracked_arithmetic.h"

namespace assay {
namespace {

absl::Status InferSum(OpContext& op) {
  const auto& attributes = op.attrs<SumAttributes>();
  std::vector<int> inputs(op.input_count());
  std::iota(inputs.begin(), inputs.end(), 0);
  for (const int input : inputs) RETURN_IF_ERROR(op.CheckSameType(input, 0));
  ASSIGN_OR_RETURN(Shape shape, attributes.broadcasts
                                    ? BroadcastInputs(op, inputs)
                                    : SharedShape(op, 0));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), std::move(shape)));
  TrackElementwise(op, [&](std::span<const Dim> x) {
    return std::accumulate(x.begin() + 1, x.end(), x[0], [&](Dim a, Dim b) {
      return Evaluate(attributes.function, op.type(0), a, b);
    });
  });
  return absl::OkStatus();
}

constexpr int kLow = 1;
constexpr int kHigh = 2;

void WarnIfBoundsCross(OpContext& op) {
  for (const int bound : {kLow, kHigh}) {
    if (!op.has_input(bound) || op.Constant(bound) == nullptr) return;
  }
  const double low = LoadNumber(op.type(kLow), op.Constant(kLow), 0);
  const double high = LoadNumber(op.type(kHigh), op.Constant(kHigh), 0);
  if (low > high) {
    op.Warn(op.Fail(
        "%s is %g, above the %g of %s, so every result is the upper bound",
        op.Name(kLow), low, high, op.Name(kHigh)));
  }
}

absl::Status InferClip(OpContext& op) {
  for (const int bound : {kLow, kHigh}) {
    if (!op.has_input(bound)) continue;
    RETURN_IF_ERROR(op.CheckOneElement(bound));
    if (op.shape(bound).has_rank())
      RETURN_IF_ERROR(op.ShapeOfRank(bound, 0, 1).status());
  }
  WarnIfBoundsCross(op);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), op.shape(0)));
  TrackElementwise(op, [&](std::span<const Dim> x) {
    using enum BinaryFunction;
    const Dim raised = op.has_input(kLow)
                           ? Evaluate(kMaximum, op.type(0), x[0], x[kLow])
                           : x[0];
    return op.has_input(kHigh)
               ? Evaluate(kMinimum, op.type(0), raised, x[kHigh])
               : raised;
  });
  return absl::OkStatus();
}

absl::StatusOr<Shape> SelectShape(const OpContext& op) {
  if (op.attrs<SelectAttributes>().broadcasts)
    return BroadcastInputs(op, std::array{0, 1, 2});
  // Single elements go together whatever their ranks.
  const auto single = [&](int i) { return op.shape(i).ElementCount().is(1); };
  if (single(0) && single(1) && single(2))
    return BroadcastInputs(op, std::array{1, 2});

  ASSIGN_OR_RETURN(Shape values, SharedShape(op, 1));
  const Shape& condition = op.shape(0);
  const bool chooses_rows = condition.rank() == 1 && values.rank() > 0 &&
                            !ProvablyDiffer(condition[0], values[0]);
  if (condition.rank() == 0 || chooses_rows ||
      !ProvablyDiffer(condition, values))
    return values;
  return op.Fail(
      "%s has shape %s, but the condition must be a scalar, have the values' "
      "shape %s, or have one element for each of their rows",
      op.Name(0), condition, values);
}

absl::Status CheckSelectTypes(const OpContext& op) {
  using enum DataType;
  RETURN_IF_ERROR(op.CheckType(0, {kBool}));
  RETURN_IF_ERROR(op.CheckType(
      1, (kIntegerTypes - kPackedTypes) | kFloatTypes |
             TypeSet{kBool, kFloat8E4M3, kFloat8E5M2, kComplex64}));
  return op.CheckSameType(2, 1);
}

absl::Status InferSelect(OpContext& op) {
  if (!op.typed_by_schema()) RETURN_IF_ERROR(CheckSelectTypes(op));
  ASSIGN_OR_RETURN(Shape shape, SelectShape(op));
  RETURN_IF_ERROR(SetOutputLike(op, 1, std::move(shape)));
  if (op.attrs<SelectAttributes>().broadcasts) {
    TrackElementwise(op, [](std::span<const Dim> x) {
      if (x[0].is_constant()) return x[0].is(0) ? x[2] : x[1];
      return x[1] == x[2] ? x[1] : Dim();
    });
  }
  return CheckSameQuantization(op, 2);
}

absl::Status InferBucketize(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(
      0, kIndexTypes | TypeSet{DataType::kFloat32, DataType::kFloat64}));
  const auto& boundaries = op.attrs<BucketizeAttributes>().boundaries;
  const auto descent = std::ranges::adjacent_find(
      boundaries, [](float a, float b) { return !(a <= b); });
  if (descent != boundaries.end()) {
    return op.Fail("boundary %d is %g and the next is %g, but they must ascend",
                   descent - boundaries.begin(), descent[0], descent[1]);
  }
  return op.SetOutput(0, DataType::kInt32, op.shape(0));
}

absl::Status InferByteMap(OpContext& op) {
  return op.SetOutput(0, op.type(1), op.shape(0));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kByteMap, InferByteMap},     {OpKind::kUnary, InferUnary},
    {OpKind::kBinary, InferBinary},       {OpKind::kSum, InferSum},
    {OpKind::kClip, InferClip},           {OpKind::kSelect, InferSelect},
    {OpKind::kBucketize, InferBucketize},
};

}  // namespace

absl::StatusOr<Shape> SharedShape(const OpContext& op, int first) {
  Shape shared = op.shape(first);
  for (int i = first + 1; i < op.input_count(); ++i) {
    const Shape& shape = op.shape(i);
    if (ProvablyDiffer(shape, shared)) {
      return op.Fail(
          "%s has shape %s but %s has %s, and this operator does not broadcast",
          op.Name(i), shape, op.Name(first), shared);
    }
    if (!shape.has_rank()) continue;
    Dims merged = shape.dims();
    for (int axis = 0; axis < shared.rank(); ++axis)
      merged[axis] = Merge(shared[axis], merged[axis]);
    shared = std::move(merged);
  }
  return shared;
}

std::span<const OpDefinition> ElementwiseOps() { return kOps; }

}  // namespace assay
