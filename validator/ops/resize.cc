#include "validator/ir/attributes/resize.h"

#include "validator/ops/common.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

using enum DataType;

constexpr int kImage = 0;
constexpr int kSize = 1;

constexpr TypeSet kBlendedTypes = kQuantizedTypes | TypeSet{kFloat32};
constexpr TypeSet kCopiedTypes =
    kBlendedTypes |
    TypeSet{kBool, kUint16, kInt32, kUint32, kFloat16, kBfloat16};

absl::StatusOr<Dims> RequestedSize(OpContext& op) {
  if (ProvablyDiffer(op.shape(kSize), Shape{2})) {
    return op.Fail("%s has shape %s, but must list a height and a width",
                   op.Name(kSize), op.shape(kSize));
  }
  if (!op.shape(kSize).is_static()) return Dims(2);
  ASSIGN_OR_RETURN(Dims size, op.SymbolicIntegers(kSize));
  if (size[0].value_or(1) > 0 && size[1].value_or(1) > 0) return size;
  return op.Fail("%s asks for size %s, but both must be at least 1",
                 op.Name(kSize), Shape(size));
}

absl::Status InferResize(OpContext& op) {
  const auto& attributes = op.attrs<ResizeAttributes>();
  const bool linear = attributes.interpolation == Interpolation::kLinear;
  RETURN_IF_ERROR(op.CheckType(kImage, linear ? kBlendedTypes : kCopiedTypes));
  if (linear && attributes.align_corners && attributes.half_pixel) {
    return op.Fail(
        "align_corners and half_pixel_centers are both set, but exclude each "
        "other");
  }
  ASSIGN_OR_RETURN(const Dims image, op.ShapeOfRank(kImage, 4));
  if (image[1].is(0) || image[2].is(0)) {
    return op.Fail("%s has shape %s, so there is no pixel to resize",
                   op.Name(kImage), op.shape(kImage));
  }
  ASSIGN_OR_RETURN(const Dims size, RequestedSize(op));
  return SetOutputLike(op, kImage, {image[0], size[0], size[1], image[3]});
}

constexpr OpDefinition kOps[] = {{OpKind::kResize, InferResize}};

}  // namespace

std::span<const OpDefinition> ResizeOps() { return kOps; }

}  // namespace assay
