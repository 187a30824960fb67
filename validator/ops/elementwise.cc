#include "validator/ops/elementwise.h"

#include <algorithm>
#include <array>
#include <utility>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/common.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

absl::Status InferSum(OpContext& op) {
  for (int i = 1; i < op.input_count(); ++i)
    RETURN_IF_ERROR(op.CheckSameType(i, 0));
  ASSIGN_OR_RETURN(Shape shape, SharedShape(op, 0));
  return op.SetOutput(0, op.type(0), std::move(shape));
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

absl::Status InferSelect(OpContext& op) {
  using enum DataType;
  RETURN_IF_ERROR(op.CheckType(0, {kBool}));
  RETURN_IF_ERROR(op.CheckType(
      1, (kIntegerTypes - kPackedTypes) | kFloatTypes |
             TypeSet{kBool, kFloat8E4M3, kFloat8E5M2, kComplex64}));
  RETURN_IF_ERROR(op.CheckSameType(2, 1));
  ASSIGN_OR_RETURN(Shape shape, SelectShape(op));
  RETURN_IF_ERROR(SetOutputLike(op, 1, std::move(shape)));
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

constexpr OpDefinition kOps[] = {
    {OpKind::kUnary, InferUnary},
    {OpKind::kBinary, InferBinary},
    {OpKind::kSum, InferSum},
    {OpKind::kSelect, InferSelect},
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
