#include "validator/ir/attributes/indexing.h"

#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr TypeSet kGatherIndexTypes = kIndexTypes | TypeSet{DataType::kInt16};

void Append(Dims& dims, std::span<const Dim> more) {
  dims.insert(dims.end(), more.begin(), more.end());
}

// Shapes are picked apart by gathering from a vector.
void TrackGather(OpContext& op) {
  if (op.shape(0).rank() != 1 || !CanTrack(op, 0)) return;
  const std::optional<Dims> indices = op.TrackedElements(1);
  if (indices && Shape(*indices).is_static()) {
    TrackPositions(op, 0, Shape(*indices).extents());
  }
}

absl::Status InferGather(OpContext& op) {
  constexpr int kData = 0;
  constexpr int kIndices = 1;
  const auto& attrs = op.attrs<GatherAttributes>();
  RETURN_IF_ERROR(op.CheckType(kIndices, kGatherIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kData));
  const int most_rank = op.type(kData) == DataType::kString ? 1 : INT32_MAX;
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, most_rank));
  ASSIGN_OR_RETURN(const int axis, op.Axis(attrs.axis, data.size()));
  RETURN_IF_ERROR(CheckConstantIndices(op, kIndices, {&data[axis], 1}));
  ASSIGN_OR_RETURN(const Dims indices, op.RankedShape(kIndices));
  const int64_t batch_axes =
      attrs.batch_axes + (attrs.batch_axes < 0 ? std::ssize(indices) : 0);
  if (batch_axes < 0 || batch_axes > axis || batch_axes > std::ssize(indices)) {
    return op.Fail(
        "the number of batch axes is %d, but %s has rank %d and the gathered "
        "axis is %d, and it may exceed neither",
        attrs.batch_axes, op.Name(kIndices), indices.size(), axis);
  }
  Dims output(data.begin(), data.begin() + axis);
  for (int i = 0; i < batch_axes; ++i) {
    if (ProvablyDiffer(data[i], indices[i])) {
      return op.Fail("batch axis %d has extent %s in %s but %s in %s", i,
                     indices[i], op.Name(kIndices), data[i], op.Name(kData));
    }
    output[i] = Merge(data[i], indices[i]);
  }
  Append(output, std::span(indices).subspan(batch_axes));
  Append(output, std::span(data).subspan(axis + 1));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), std::move(output)));
  TrackGather(op);
  return absl::OkStatus();
}

// The shape of the slices of `whole` that the rows of `input` name, stacked as
// those rows are.
absl::StatusOr<Dims> IndexedSlices(const OpContext& op, int input,
                                   std::span<const Dim> whole) {
  ASSIGN_OR_RETURN(Dims slices, op.ShapeOfRank(input, 1, INT32_MAX));
  if (!slices.back().is_constant()) return OpContext::Postpone();
  const int64_t depth = slices.back().value();
  if (depth > std::ssize(whole)) {
    return op.Fail(
        "the rows of %s have %d indices, but the tensor that they index has "
        "rank %d",
        op.Name(input), depth, whole.size());
  }
  RETURN_IF_ERROR(CheckConstantIndices(op, input, whole.first(depth)));
  slices.pop_back();
  Append(slices, whole.subspan(depth));
  return slices;
}

absl::Status InferGatherNd(OpContext& op) {
  constexpr int kData = 0;
  constexpr int kIndices = 1;
  RETURN_IF_ERROR(op.CheckType(kIndices, kGatherIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kData));
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, INT32_MAX));
  ASSIGN_OR_RETURN(Dims output, IndexedSlices(op, kIndices, data));
  return op.SetOutput(0, op.type(kData), std::move(output));
}

absl::Status InferScatterNd(OpContext& op) {
  constexpr int kIndices = 0;
  constexpr int kUpdates = 1;
  constexpr int kExtents = 2;
  constexpr TypeSet kInt32 = {DataType::kInt32};
  RETURN_IF_ERROR(op.CheckType(kIndices, kInt32));
  RETURN_IF_ERROR(CheckCopies(op, kUpdates));
  ASSIGN_OR_RETURN(const Dims output, ExtentVector(op, kExtents, kInt32));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kUpdates), output));
  ASSIGN_OR_RETURN(const Dims slices, IndexedSlices(op, kIndices, output));
  RETURN_IF_ERROR(
      CheckShape(op, kUpdates, slices, "one slice for each row of indices"));
  RETURN_IF_ERROR(op.ShapeOfRank(kUpdates, 1, INT32_MAX).status());
  return PostponeUnlessConstant(output);
}

absl::Status InferSparseToDense(OpContext& op) {
  constexpr int kIndices = 0;
  constexpr int kExtents = 1;
  constexpr int kValues = 2;
  constexpr int kDefault = 3;
  constexpr int kMostAxes = 4;
  RETURN_IF_ERROR(op.CheckType(kIndices, kIndexTypes));
  RETURN_IF_ERROR(op.CheckSameType(kDefault, kValues));
  RETURN_IF_ERROR(op.CheckOneElement(kDefault));
  RETURN_IF_ERROR(CheckCopies(op, kValues));
  ASSIGN_OR_RETURN(const Dims output, ExtentVector(op, kExtents));
  if (output.size() > kMostAxes) {
    return op.Fail("%s gives %d extents, but the result has at most %d axes",
                   op.Name(kExtents), output.size(), kMostAxes);
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kValues), output));
  ASSIGN_OR_RETURN(Dims indices, op.ShapeOfRank(kIndices, 0, 2));
  indices.resize(2, 1);
  if (ProvablyDiffer(indices[1], std::ssize(output))) {
    return op.Fail("%s gives positions in %s axes, but %s gives %d extents",
                   op.Name(kIndices), indices[1], op.Name(kExtents),
                   output.size());
  }
  if (op.shape(kValues).rank() > 0) {
    RETURN_IF_ERROR(CheckShape(op, kValues, {indices[0]},
                               "one value for each position, or be a scalar"));
  }
  RETURN_IF_ERROR(CheckConstantIndices(op, kIndices, output));
  return PostponeUnlessConstant(output);
}

absl::Status InferTopK(OpContext& op) {
  constexpr int kInput = 0;
  constexpr int kCount = 1;
  constexpr TypeSet kNarrowIndexTypes = {DataType::kInt16, DataType::kInt32};
  RETURN_IF_ERROR(op.CheckType(kCount, kNarrowIndexTypes));
  RETURN_IF_ERROR(op.CheckOneElement(kCount));
  RETURN_IF_ERROR(op.CheckOutputType(1, kNarrowIndexTypes));
  RETURN_IF_ERROR(SetOutputLike(op, kInput, Shape()));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const Dims k, op.SymbolicIntegers(kCount));
  RETURN_IF_ERROR(CheckAtLeast(op, kCount, k, 0));
  if (k[0].value_or(0) > dims.back().value_or(INT64_MAX)) {
    return op.Fail(
        "%s asks for the largest %s, but the last axis of %s has extent %s",
        op.Name(kCount), k[0], op.Name(kInput), dims.back());
  }
  const DataType index_type = op.output(1).dtype;
  if (dims.back().value_or(0) - 1 > RangeOf(index_type).max) {
    return op.Fail("%s is %s, too narrow for indices into an axis of extent %s",
                   op.OutputName(1), TypeName(index_type), dims.back());
  }
  dims.back() = k[0];
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), dims));
  RETURN_IF_ERROR(op.SetOutput(1, index_type, dims));
  return PostponeUnlessConstant(k);
}

absl::Status InferNonZero(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kInt64, Shape::OfRank(2)));
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(0, 1, INT32_MAX));
  return op.SetDataDependentOutput(0, DataType::kInt64,
                                   {Dim(), std::ssize(input)});
}

absl::Status InferUnique(OpContext& op) {
  RETURN_IF_ERROR(op.CheckOutputType(1, kIndexTypes));
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(0, 1));
  RETURN_IF_ERROR(op.SetDataDependentOutput(0, op.type(0), Shape::OfRank(1)));
  RETURN_IF_ERROR(CheckSameQuantization(op, 0));
  return op.SetOutput(1, op.output(1).dtype, input);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kGather, InferGather},
    {OpKind::kGatherNd, InferGatherNd},
    {OpKind::kScatterNd, InferScatterNd},
    {OpKind::kSparseToDense, InferSparseToDense},
    {OpKind::kTopK, InferTopK},
    {OpKind::kNonZero, InferNonZero},
    {OpKind::kUnique, InferUnique},
};

}  // namespace

std::span<const OpDefinition> IndexingOps() { return kOps; }

}  // namespace assay
