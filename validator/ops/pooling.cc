#include "validator/ir/attributes/pooling.h"

#include <algorithm>
#include <cstdint>

#include "validator/ops/common.h"
#include "validator/ops/families.h"
#include "validator/ops/sliding_window.h"

namespace assay {
namespace {

// A window that lay wholly in the padding would have nothing to pool.
absl::Status CheckPadding(const OpContext& op, const SlidingWindow& window,
                          const Dims& extents) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const WindowAxis& along = window.axes[axis];
    const int64_t padding = std::max(along.pad_before, along.pad_after);
    const Dim span = WindowSpan(along, extents[axis]);
    if (padding < span.value_or(INT64_MAX)) continue;
    return Fault(Rule::kWindow,
                 "%s is padded by %d along the %s, which must be less than the "
                 "%s that the window spans",
                 op.Name(0), padding, SpatialAxisName(axis, extents.size()),
                 span);
  }
  return absl::OkStatus();
}

absl::StatusOr<Dims> PooledShape(OpContext& op) {
  const auto& attributes = op.attrs<PoolAttributes>();
  ASSIGN_OR_RETURN(const SlidingWindow window,
                   RankedWindow(op, attributes.window, {0}));
  ASSIGN_OR_RETURN(ImageShape image, InputImage(op, window));
  if (attributes.global()) {
    if (Product(image.spatial).is(0)) {
      return op.Fail("%s has shape %s, so there is nothing to pool", op.Name(0),
                     op.shape(0));
    }
    std::ranges::fill(image.spatial, 1);
    return image.In(window.layout);
  }
  const Dims extents = Shape::Of(attributes.extents).dims();
  ASSIGN_OR_RETURN(image.spatial,
                   SlideOverInput(op, window, extents, image.spatial));
  RETURN_IF_ERROR(CheckPadding(op, window, extents));
  return image.In(window.layout);
}

absl::Status InferPool(OpContext& op) {
  const auto& attributes = op.attrs<PoolAttributes>();
  const TypeSet integer_types =
      attributes.function == PoolFunction::kL2 ? TypeSet() : kQuantizedTypes;
  if (!op.typed_by_schema()) {
    RETURN_IF_ERROR(
        op.CheckType(0, integer_types | TypeSet{DataType::kFloat32}));
  }
  ASSIGN_OR_RETURN(const Dims output, PooledShape(op));
  RETURN_IF_ERROR(SetOutputLike(op, 0, output));
  if (op.output_count() > 1)
    RETURN_IF_ERROR(op.SetOutput(1, DataType::kInt64, output));
  // Only the bounds of an activation need a scale.
  if (integer_types.contains(op.type(0)) &&
      attributes.activation != Activation::kNone) {
    return CheckQuantizedOutput(op);
  }
  return absl::OkStatus();
}

constexpr OpDefinition kOps[] = {{OpKind::kPool, InferPool}};

}  // namespace

std::span<const OpDefinition> PoolingOps() { return kOps; }

}  // namespace assay
