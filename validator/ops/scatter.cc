// Operators that address single elements, or write into a copy of a tensor.

#include "validator/ir/attributes/scatter.h"

#include <optional>
#include <utility>

#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kData = 0;
constexpr int kIndices = 1;
constexpr int kUpdates = 2;

// Every position in the indices, moved along the axis, lies in the data.
absl::Status CheckElementIndices(const OpContext& op) {
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, INT32_MAX));
  const int rank = static_cast<int>(data.size());
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<ScatterAttributes>().axis, rank));
  ASSIGN_OR_RETURN(const Dims indices, op.ShapeOfRank(kIndices, rank));
  for (int i = 0; i < rank; ++i) {
    if (i != axis && indices[i].value_or(0) > data[i].value_or(INT64_MAX)) {
      return op.Fail(
          "%s has shape %s, but only on axis %d may it be larger than %s, of "
          "shape %s",
          op.Name(kIndices), op.shape(kIndices), axis, op.Name(kData),
          op.shape(kData));
    }
  }
  return CheckConstantIndices(op, kIndices, {&data[axis], 1},
                              /*negative_indices=*/true);
}

absl::Status InferGatherElements(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), op.shape(kIndices)));
  return CheckElementIndices(op);
}

absl::Status SetUpdatedData(OpContext& op) {
  if (op.attrs<ScatterAttributes>().reduction == ScatterReduction::kMean) {
    RETURN_IF_ERROR(
        op.CheckType(kData, (kFloatTypes | kIntegerTypes) - kPackedTypes));
  }
  return op.SetOutput(0, op.type(kData), op.shape(kData));
}

absl::Status InferScatterElements(OpContext& op) {
  RETURN_IF_ERROR(SetUpdatedData(op));
  RETURN_IF_ERROR(CheckShape(op, kUpdates, op.shape(kIndices),
                             "one update for each index"));
  return CheckElementIndices(op);
}

absl::Status InferUpdateNd(OpContext& op) {
  RETURN_IF_ERROR(SetUpdatedData(op));
  ASSIGN_OR_RETURN(const Dims data, op.ShapeOfRank(kData, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const Dims slices, IndexedSlices(op, kIndices, data,
                                                    /*negative_indices=*/true));
  return CheckShape(op, kUpdates, slices, "one slice for each row of indices");
}

absl::Status InferUpdateCache(OpContext& op) {
  constexpr int kUpdate = 1;
  constexpr int kStarts = 2;
  const auto& attrs = op.attrs<CacheAttributes>();
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), op.shape(kData)));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kData, 2, INT32_MAX));
  ASSIGN_OR_RETURN(const int axis, op.Axis(attrs.axis, dims.size()));
  if (axis == 0) {
    return op.Fail("axis %d is the batch axis of %s, but must be a later one",
                   attrs.axis, op.Name(kData));
  }
  ASSIGN_OR_RETURN(const Dims update, op.ShapeOfRank(kUpdate, dims.size()));
  const Dim capacity = std::exchange(dims[axis], update[axis]);
  RETURN_IF_ERROR(
      CheckShape(op, kUpdate, dims, "the cache's but for the sequence axis"));
  const Dim room = capacity - update[axis];
  if (room.value_or(0) < 0) {
    return op.Fail("%s has %s steps, but %s holds only %s", op.Name(kUpdate),
                   update[axis], op.Name(kData), capacity);
  }
  if (!op.has_input(kStarts)) return absl::OkStatus();
  RETURN_IF_ERROR(
      CheckShape(op, kStarts, {dims[0]}, "one start for each batch entry"));
  const Dim starts = room + 1;
  return attrs.circular ? absl::OkStatus()
                        : CheckConstantIndices(op, kStarts, {&starts, 1});
}

absl::Status InferCompress(OpContext& op) {
  constexpr int kCondition = 1;
  const std::optional<int> given = op.attrs<CompressAttributes>().axis;
  // ONNX Runtime takes any condition as a vector.
  op.Warn(op.ShapeOfRank(kCondition, 1).status());
  if (!given)
    RETURN_IF_ERROR(op.SetOutput(0, op.type(kData), Shape::OfRank(1)));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kData, 1, INT32_MAX));
  if (!given) dims.resize(1);
  ASSIGN_OR_RETURN(const int axis, op.Axis(given.value_or(0), dims.size()));
  dims[axis] = Dim();
  return op.SetDataDependentOutput(0, op.type(kData), std::move(dims));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kGatherElements, InferGatherElements},
    {OpKind::kScatterElements, InferScatterElements},
    {OpKind::kUpdateNd, InferUpdateNd},
    {OpKind::kUpdateCache, InferUpdateCache},
    {OpKind::kCompress, InferCompress},
};

}  // namespace

std::span<const OpDefinition> ScatterOps() { return kOps; }

}  // namespace assay
