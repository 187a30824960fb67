#include "validator/ir/attributes/reduction.h"

#include <algorithm>
#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/families.h"
#include "validator/ops/scale_checks.h"
#include "validator/ops/scaled_forms.h"
#include "validator/ops/tracked_arithmetic.h"

namespace assay {
namespace {

constexpr int kData = 0;
constexpr int kAxes = 1;
constexpr int kSegmentIds = 1;
constexpr int kSegmentCount = 2;

absl::Status CheckReduceScales(OpContext& op, Reduction reduction) {
  RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  if (!UsesScales(op)) return CheckSameQuantization(op, kData);
  if (reduction == Reduction::kProd)
    RETURN_IF_ERROR(op.CheckType(kData, {DataType::kInt8, DataType::kInt16}));
  return CheckOperandScales(op, 1);
}

// What holds of the result whatever the axes are.
Shape ShapeBeforeAxes(const OpContext& op) {
  const auto& attributes = op.attrs<ReduceAttributes>();
  const Shape& input = op.shape(kData);
  const Dim axes = op.shape(kAxes).ElementCount();
  if (attributes.keep_dims) {
    if (!input.has_rank()) return {};
    Dims dims = input.dims();
    std::ranges::replace_if(dims, [](Dim dim) { return !dim.is(1); }, Dim());
    return dims;
  }
  if (axes.is(0) && attributes.all_by_default) return Shape::Scalar();
  // Of several axes, some may be repeats.
  return axes.is(1) && input.rank() > 0 ? Shape::OfRank(input.rank() - 1)
                                        : Shape();
}

absl::StatusOr<std::vector<bool>> ReducedAxes(OpContext& op, int rank) {
  const auto& attributes = op.attrs<ReduceAttributes>();
  const bool strict = attributes.strict_axes && op.Constant(kAxes) != nullptr;
  if (rank == 0 && !strict) return std::vector<bool>();
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, op.Integers(kAxes));
  std::vector<bool> reduced(rank, axes.empty() && attributes.all_by_default);
  for (const int64_t listed : axes) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(listed, rank));
    reduced[axis] = true;
  }
  return reduced;
}

Dims ReducedShape(const Dims& input, const std::vector<bool>& reduced,
                  bool keep_dims) {
  Dims result;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (!reduced[axis] || keep_dims)
      result.push_back(reduced[axis] ? 1 : input[axis]);
  }
  return result;
}

absl::Status CheckAxesType(const OpContext& op) {
  return op.typed_by_schema() ? absl::OkStatus()
                              : op.CheckType(kAxes, {DataType::kInt32});
}

absl::Status InferReduce(OpContext& op) {
  const auto& attributes = op.attrs<ReduceAttributes>();
  RETURN_IF_ERROR(CheckAxesType(op));
  if (attributes.strict_axes)
    RETURN_IF_ERROR(op.ShapeOfRank(kAxes, 1).status());
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), ShapeBeforeAxes(op)));
  RETURN_IF_ERROR(CheckReduceScales(op, attributes.reduction));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kData));
  ASSIGN_OR_RETURN(const std::vector<bool> reduced,
                   ReducedAxes(op, input.size()));
  RETURN_IF_ERROR(op.SetOutput(
      0, op.type(kData), ReducedShape(input, reduced, attributes.keep_dims)));
  TrackReduction(op, attributes.reduction,
                 ReducedShape(input, reduced, /*keep_dims=*/true));
  return absl::OkStatus();
}

absl::Status InferArgReduce(OpContext& op) {
  const auto& attributes = op.attrs<ArgReduceAttributes>();
  const DataType type =
      attributes.int64_indices ? DataType::kInt64 : DataType::kInt32;
  RETURN_IF_ERROR(op.CheckType(kAxes, kIndexTypes));
  RETURN_IF_ERROR(op.CheckOneElement(kAxes));
  RETURN_IF_ERROR(op.CheckOutputType(0, {type}));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kData, 1, INT32_MAX));
  RETURN_IF_ERROR(op.SetOutput(
      0, type, Shape::OfRank(dims.size() - (attributes.keep_dims ? 0 : 1))));
  ASSIGN_OR_RETURN(const int64_t listed, op.Integer(kAxes));
  ASSIGN_OR_RETURN(const int axis, op.Axis(listed, dims.size()));
  if (dims[axis].is(0)) {
    return op.Fail("%s has shape %s, so axis %d has no element to choose",
                   op.Name(kData), op.shape(kData), axis);
  }
  dims[axis] = 1;
  if (!attributes.keep_dims) dims.erase(dims.begin() + axis);
  return op.SetOutput(0, type, std::move(dims));
}

absl::Status InferCumSum(OpContext& op) {
  RETURN_IF_ERROR(CheckAxesType(op));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), op.shape(kData)));
  ASSIGN_OR_RETURN(const Dims dims, op.ShapeOfRank(kData, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int64_t axis, op.Integer(kAxes));
  return op.Axis(axis, dims.size()).status();
}

// With an unknown number of segments.
absl::StatusOr<Dims> SegmentedShape(const OpContext& op) {
  ASSIGN_OR_RETURN(const Dims ids, op.has_input(kSegmentCount)
                                       ? op.RankedShape(kSegmentIds)
                                       : op.ShapeOfRank(kSegmentIds, 1));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kData));
  if (ids.size() > dims.size() ||
      ProvablyDiffer(Shape(ids),
                     Dims(dims.begin(), dims.begin() + ids.size()))) {
    return op.Fail("%s has shape %s, but the shape %s of %s must start with it",
                   op.Name(kSegmentIds), op.shape(kSegmentIds), op.shape(kData),
                   op.Name(kData));
  }
  dims.erase(dims.begin(), dims.begin() + ids.size());
  dims.insert(dims.begin(), Dim());
  return dims;
}

// Unknown unless the ids are a small constant.
absl::StatusOr<Dim> CountConstantSegments(const OpContext& op,
                                          std::optional<int64_t> stated) {
  const std::byte* ids = op.Constant(kSegmentIds);
  const int64_t count = op.shape(kSegmentIds).ElementCount().value_or(0);
  if (ids == nullptr || count > kMaxElementsCheckedAtUpload) return Dim();
  const absl::StatusOr<int64_t> segments =
      CountSegments(op, ids, count, stated);
  if (!segments.ok()) return op.Fail("%s", segments.status().message());
  return Dim(*segments);
}

absl::Status InferSegmentReduce(OpContext& op) {
  const DataType type = op.type(kData);
  for (int i = kSegmentIds; i < op.input_count(); ++i)
    RETURN_IF_ERROR(op.CheckType(i, {DataType::kInt32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {type}));
  ASSIGN_OR_RETURN(Dims dims, SegmentedShape(op));
  if (!op.has_input(kSegmentCount)) {
    ASSIGN_OR_RETURN(dims[0], CountConstantSegments(op, std::nullopt));
    return op.SetDataDependentOutput(0, type, std::move(dims));
  }
  RETURN_IF_ERROR(op.SetOutput(0, type, dims));
  ASSIGN_OR_RETURN(const int64_t segments, op.Integer(kSegmentCount));
  dims[0] = segments;
  RETURN_IF_ERROR(op.SetOutput(0, type, std::move(dims)));
  return CountConstantSegments(op, segments).status();
}

constexpr OpDefinition kOps[] = {
    {OpKind::kReduce, InferReduce},
    {OpKind::kArgReduce, InferArgReduce},
    {OpKind::kCumSum, InferCumSum},
    {OpKind::kSegmentReduce, InferSegmentReduce},
};

}  // namespace

std::span<const OpDefinition> ReductionOps() { return kOps; }

}  // namespace assay
