#include "validator/ir/attributes/indexing.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "validator/ir/movement_geometry.h"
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

constexpr int kData = 0;

// Shapes and paddings are picked apart by gathering.
void TrackGather(OpContext& op, int axis) {
  const std::optional<Dims> indices = op.TrackedElements(1);
  if (!CanTrack(op, kData) || !indices || !Shape(*indices).is_static()) return;
  const Extents data = op.shape(kData).extents();
  const int64_t length = Product(std::span(data).subspan(axis + 1));
  std::vector<int64_t> positions;
  for (int64_t row = 0; row < Product(std::span(data).first(axis)); ++row) {
    for (const Dim& index : *indices) {
      const int64_t slice =
          row * data[axis] + AxisFromFront(index.value(), data[axis]);
      for (int64_t i = 0; i < length; ++i)
        positions.push_back(slice * length + i);
    }
  }
  TrackPositions(op, kData, positions);
}

// The extents of the first `count` axes, which the data shares with the
// indices.
absl::StatusOr<Dims> BatchExtents(const OpContext& op, int64_t count) {
  const Shape& data = op.shape(kData);
  const Shape& indices = op.shape(1);
  Dims batch;
  for (int i = 0; i < count; ++i) {
    if (ProvablyDiffer(data[i], indices[i])) {
      return op.Fail("batch axis %d has extent %s in %s but %s in %s", i,
                     indices[i], op.Name(1), data[i], op.Name(kData));
    }
    batch.push_back(Merge(data[i], indices[i]));
  }
  return batch;
}

absl::Status InferGather(OpContext& op) {
  constexpr int kIndices = 1;
  const auto& attrs = op.attrs<GatherAttributes>();
  RETURN_IF_ERROR(op.CheckType(kIndices, kGatherIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kData));
  const int most_rank =
      op.type(kData) == DataType::kString && !op.typed_by_schema() ? 1
                                                                   : INT32_MAX;
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, most_rank));
  ASSIGN_OR_RETURN(const int axis, op.Axis(attrs.axis, data.size()));
  RETURN_IF_ERROR(CheckConstantIndices(op, kIndices, {&data[axis], 1},
                                       attrs.negative_indices));
  ASSIGN_OR_RETURN(const Dims indices, op.RankedShape(kIndices));
  const int64_t batch_axes =
      attrs.batch_axes + (attrs.batch_axes < 0 ? std::ssize(indices) : 0);
  if (batch_axes < 0 || batch_axes > axis || batch_axes > std::ssize(indices)) {
    return op.Fail(
        "the number of batch axes is %d, but %s has rank %d and the gathered "
        "axis is %d, and it may exceed neither",
        attrs.batch_axes, op.Name(kIndices), indices.size(), axis);
  }
  ASSIGN_OR_RETURN(Dims output, BatchExtents(op, batch_axes));
  Append(output, std::span(data).subspan(batch_axes, axis - batch_axes));
  Append(output, std::span(indices).subspan(batch_axes));
  Append(output, std::span(data).subspan(axis + 1));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), std::move(output)));
  if (batch_axes == 0) TrackGather(op, axis);
  return absl::OkStatus();
}

absl::Status InferGatherNd(OpContext& op) {
  constexpr int kIndices = 1;
  RETURN_IF_ERROR(op.CheckType(kIndices, kGatherIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kData));
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const Dims indices, op.ShapeOfRank(kIndices, 1, INT32_MAX));
  const auto [batch_axes, negative_indices] = op.attrs<GatherNdAttributes>();
  if (batch_axes >= std::min(std::ssize(data), std::ssize(indices))) {
    return op.Fail(
        "the number of batch axes is %d, but must be below the ranks of %s, "
        "%d, and of %s, %d",
        batch_axes, op.Name(kData), data.size(), op.Name(kIndices),
        indices.size());
  }
  ASSIGN_OR_RETURN(const Dims batch, BatchExtents(op, batch_axes));
  ASSIGN_OR_RETURN(
      Dims output,
      IndexedSlices(op, kIndices, std::span(data).subspan(batch_axes),
                    negative_indices));
  std::ranges::copy(batch, output.begin());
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

constexpr int kCount = 1;

absl::Status CheckTopKOperands(const OpContext& op) {
  constexpr TypeSet kNarrowIndexTypes = {DataType::kInt16, DataType::kInt32};
  if (op.typed_by_schema()) return CheckShape(op, kCount, {1}, "to hold k");
  RETURN_IF_ERROR(op.CheckType(kCount, kNarrowIndexTypes));
  RETURN_IF_ERROR(op.CheckOneElement(kCount));
  return op.CheckOutputType(1, kNarrowIndexTypes);
}

absl::Status InferTopK(OpContext& op) {
  const auto& attrs = op.attrs<TopKAttributes>();
  RETURN_IF_ERROR(CheckTopKOperands(op));
  RETURN_IF_ERROR(SetOutputLike(op, kData, Shape()));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kData, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int axis, op.Axis(attrs.axis, dims.size()));
  ASSIGN_OR_RETURN(Dims k, op.SymbolicIntegers(kCount));
  RETURN_IF_ERROR(CheckAtLeast(op, kCount, k, 0));
  ForgetNegativeSymbols(k);
  if (k[0].value_or(0) > dims[axis].value_or(INT64_MAX)) {
    return op.Fail(
        "%s asks for the %s %s, but %s of %s has extent %s", op.Name(kCount),
        attrs.smallest ? "smallest" : "largest", k[0],
        attrs.axis == -1 ? "the last axis" : absl::StrFormat("axis %d", axis),
        op.Name(kData), dims[axis]);
  }
  const DataType index_type = op.output(1).dtype;
  if (dims[axis].value_or(0) - 1 > RangeOf(index_type).max) {
    return op.Fail("%s is %s, too narrow for indices into an axis of extent %s",
                   op.OutputName(1), TypeName(index_type), dims[axis]);
  }
  dims[axis] = k[0];
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), dims));
  RETURN_IF_ERROR(op.SetOutput(1, index_type, dims));
  return PostponeUnlessConstant(k);
}

absl::Status InferNonZero(OpContext& op) {
  const bool row_per_axis = op.attrs<NonZeroAttributes>().row_per_axis;
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kInt64, Shape::OfRank(2)));
  ASSIGN_OR_RETURN(const Dims input,
                   op.ShapeOfRank(kData, row_per_axis ? 0 : 1, INT32_MAX));
  Dims output(2);
  output[row_per_axis ? 0 : 1] = std::max<int64_t>(std::ssize(input), 1);
  return op.SetDataDependentOutput(0, DataType::kInt64, std::move(output));
}

absl::Status InferUnique(OpContext& op) {
  const auto& attrs = op.attrs<UniqueAttributes>();
  if (!op.typed_by_schema()) {
    RETURN_IF_ERROR(op.CheckOutputType(1, kIndexTypes));
    RETURN_IF_ERROR(op.ShapeOfRank(kData, 1).status());
  }
  Dims dims = {op.shape(kData).ElementCount()};
  if (attrs.axis) {
    ASSIGN_OR_RETURN(dims, op.RankedShape(kData));
  }
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(attrs.axis.value_or(0), dims.size()));
  const Dim slices = std::exchange(dims[axis], Dim());
  RETURN_IF_ERROR(
      op.SetDataDependentOutput(0, op.type(kData), std::move(dims)));
  const int positions = attrs.with_appearances ? 2 : 1;
  for (int i = 1; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(
        op.SetOutput(i, op.output(i).dtype, {i == positions ? slices : Dim()}));
  }
  return CheckSameQuantization(op, kData);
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
