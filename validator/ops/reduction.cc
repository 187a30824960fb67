#include "validator/ir/attributes/reduction.h"

#include <algorithm>
#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/families.h"
#include "validator/ops/scale_checks.h"
#include "validator/ops/scaled_forms.h"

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

absl::StatusOr<Dims> ReducedShape(OpContext& op, bool keep_dims) {
  ASSIGN_OR_RETURN(Dims input, op.RankedShape(kData));
  // A scalar passes through whatever the axes are.
  if (input.empty()) return input;
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, op.Integers(kAxes));
  std::vector<bool> reduced(input.size());
  for (const int64_t listed : axes) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(listed, input.size()));
    reduced[axis] = true;
  }
  Dims result;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (!reduced[axis] || keep_dims)
      result.push_back(reduced[axis] ? 1 : input[axis]);
  }
  return result;
}

absl::Status InferReduce(OpContext& op) {
  const auto& [reduction, keep_dims] = op.attrs<ReduceAttributes>();
  RETURN_IF_ERROR(op.CheckType(kAxes, {DataType::kInt32}));
  const Shape& input = op.shape(kData);
  RETURN_IF_ERROR(op.SetOutput(
      0, op.type(kData),
      keep_dims && input.has_rank() ? Shape::OfRank(input.rank()) : Shape()));
  RETURN_IF_ERROR(CheckReduceScales(op, reduction));
  ASSIGN_OR_RETURN(Dims dims, ReducedShape(op, keep_dims));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), std::move(dims)));

  // How converters count the elements of a shape.
  const std::optional<Dims> elements = op.TrackedElements(kData);
  if (elements && reduction == Reduction::kProd)
    op.SetOutputElements(0, {Unsaturated(Product(*elements))});
  return absl::OkStatus();
}

absl::Status InferArgReduce(OpContext& op) {
  const DataType type = op.attrs<ArgReduceAttributes>().int64_indices
                            ? DataType::kInt64
                            : DataType::kInt32;
  RETURN_IF_ERROR(op.CheckType(kAxes, kIndexTypes));
  RETURN_IF_ERROR(op.CheckOneElement(kAxes));
  RETURN_IF_ERROR(op.CheckOutputType(0, {type}));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kData, 1, INT32_MAX));
  RETURN_IF_ERROR(op.SetOutput(0, type, Shape::OfRank(dims.size() - 1)));
  ASSIGN_OR_RETURN(const int64_t listed, op.Integer(kAxes));
  ASSIGN_OR_RETURN(const int axis, op.Axis(listed, dims.size()));
  if (dims[axis].is(0)) {
    return op.Fail("%s has shape %s, so axis %d has no element to choose",
                   op.Name(kData), op.shape(kData), axis);
  }
  dims.erase(dims.begin() + axis);
  return op.SetOutput(0, type, std::move(dims));
}

absl::Status InferCumSum(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(kAxes, {DataType::kInt32}));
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
