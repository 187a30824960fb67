#include "validator/ir/attributes/pooling.h"

#include "validator/ops/common.h"
#include "validator/ops/families.h"
#include "validator/ops/sliding_window.h"

namespace assay {
namespace {

absl::Status InferPool(OpContext& op) {
  const auto& attributes = op.attrs<PoolAttributes>();
  const SlidingWindow& window = attributes.window;
  const TypeSet integer_types =
      attributes.function == PoolFunction::kL2 ? TypeSet() : kQuantizedTypes;
  RETURN_IF_ERROR(op.CheckType(0, integer_types | TypeSet{DataType::kFloat32}));
  ASSIGN_OR_RETURN(ImageShape image, InputImage(op, window));
  const Shape extents = Shape::Of(attributes.extents);
  ASSIGN_OR_RETURN(image.spatial,
                   SlideOverInput(op, window, extents.dims(), image.spatial));
  RETURN_IF_ERROR(SetOutputLike(op, 0, image.In(window.layout)));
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
