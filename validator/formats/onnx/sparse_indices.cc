#include "validator/formats/onnx/sparse_indices.h"

#include <algorithm>
#include <vector>

#include "base/status_macros.h"
#include "validator/ir/elements.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

absl::Status CheckShapes(const Tensor& values, const Tensor& indices,
                         const Extents& extents) {
  if (extents.empty() || std::ranges::any_of(extents, [](int64_t extent) {
        return extent == 0 || extent > INT32_MAX;
      })) {
    return Fault(Rule::kOnnxSparseTensor,
                 "it has shape %s, but a sparse tensor has axes, each of 1 to "
                 "%d elements",
                 Shape::Of(extents), INT32_MAX);
  }
  if (values.shape.rank() != 1 || values.stated_extents[0] > INT32_MAX) {
    return Fault(Rule::kOnnxSparseTensor,
                 "its values have shape %s but must be a vector", values.shape);
  }
  const Shape flat = values.shape;
  const Shape by_axis = {flat[0], std::ssize(extents)};
  // ONNX Runtime also writes and reads narrower indices than int64.
  if (kIntegerTypes.contains(indices.dtype) &&
      (indices.shape == flat || indices.shape == by_axis))
    return absl::OkStatus();
  return Fault(Rule::kOnnxSparseTensor,
               "its indices are %s %s but must be integers of shape %s or %s",
               TypeName(indices.dtype), indices.shape, flat, by_axis);
}

// Where value `i` lies in the dense tensor.
absl::StatusOr<int64_t> PositionOf(const Tensor& indices, int64_t i,
                                   const Extents& extents) {
  const Extents bounds =
      indices.shape.rank() == 1 ? Extents{Product(extents)} : extents;
  int64_t position = 0;
  for (int64_t axis = 0; axis < std::ssize(bounds); ++axis) {
    const int64_t index = LoadInteger(indices.dtype, indices.data.data(),
                                      i * std::ssize(bounds) + axis);
    if (index < 0 || index >= bounds[axis]) {
      return Fault(Rule::kOnnxSparseTensor,
                   "its value %d has index %d, outside [0, %d)", i, index,
                   bounds[axis]);
    }
    position = position * bounds[axis] + index;
  }
  return position;
}

// One compressed level for each axis, from ascending positions.
Sparsity BuildTree(const std::vector<int64_t>& positions,
                   const Extents& extents) {
  Sparsity sparsity = {.stored_count = std::ssize(positions)};
  for (int axis = 0; axis < std::ssize(extents); ++axis) {
    Sparsity::Level level = {.axis = axis,
                             .extent = extents[axis],
                             .compressed = true,
                             .segments = {0}};
    const int64_t stride = Product(std::span(extents).subspan(axis + 1));
    int64_t previous = -1;
    for (const int64_t position : positions) {
      const int64_t child = position / stride;
      if (child == previous) continue;
      if (previous >= 0 && child / level.extent != previous / level.extent)
        level.segments.push_back(static_cast<int32_t>(level.indices.size()));
      level.indices.push_back(static_cast<int32_t>(child % level.extent));
      previous = child;
    }
    level.segments.push_back(static_cast<int32_t>(level.indices.size()));
    sparsity.levels.push_back(std::move(level));
  }
  return sparsity;
}

}  // namespace

absl::StatusOr<Sparsity> SparsityOf(const Tensor& values, const Tensor& indices,
                                    const Extents& extents) {
  RETURN_IF_ERROR(CheckShapes(values, indices, extents));
  std::vector<int64_t> positions(values.stated_extents[0]);
  for (int64_t i = 0; i < std::ssize(positions); ++i) {
    ASSIGN_OR_RETURN(positions[i], PositionOf(indices, i, extents));
    if (i > 0 && positions[i] <= positions[i - 1]) {
      return Fault(
          Rule::kOnnxSparseTensor,
          "its value %d does not lie after value %d, but indices must ascend",
          i, i - 1);
    }
  }
  return BuildTree(positions, extents);
}

}  // namespace assay::onnx
