#include "validator/ir/attributes/unfolding.h"

#include <span>
#include <utility>

#include "validator/ops/convolution.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"
#include "validator/ops/sliding_window.h"
#include "validator/ops/weighted_layer.h"

namespace assay {
namespace {

// The offsets and the mask, given the output's shape.
absl::Status CheckDeformation(const OpContext& op, Dims shape) {
  const int64_t groups = op.attrs<DeformableConvAttributes>().offset_groups;
  const int rank = static_cast<int>(shape.size());
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(kLayerInput, rank));
  ASSIGN_OR_RETURN(const Dims filter, op.ShapeOfRank(kLayerWeights, rank));
  if (input[1].value_or(0) % groups != 0) {
    return op.Fail(
        "%s has %s channels, which cannot be shared evenly by %d offset groups",
        op.Name(kLayerInput), input[1], groups);
  }
  shape[1] = Product(std::span(filter).subspan(2)) * groups;
  if (op.has_input(kDeformMask)) {
    RETURN_IF_ERROR(
        CheckShape(op, kDeformMask, shape,
                   "a factor for each offset group, tap and output position"));
  }
  shape[1] = shape[1] * (rank - 2);
  return CheckShape(
      op, kDeformOffsets, shape,
      "an offset for each offset group, tap, axis and output position");
}

absl::Status InferDeformableConv(OpContext& op) {
  ASSIGN_OR_RETURN(
      Dims output,
      ConvolvedShape(op, op.attrs<DeformableConvAttributes>().convolution,
                     kLayerWeights));
  RETURN_IF_ERROR(CheckBiasLength(op, kLayerBias, kLayerWeights, output[1]));
  RETURN_IF_ERROR(CheckDeformation(op, output));
  return op.SetOutput(0, op.type(kLayerInput), std::move(output));
}

// The output shape operand, which may only add to the spatial axes of `least`.
absl::Status SetRequestedUnpooling(OpContext& op, const Dims& least) {
  constexpr int kOutputShape = 2;
  const int rank = static_cast<int>(least.size());
  ASSIGN_OR_RETURN(const Dims requested, AxisVector(op, kOutputShape, rank));
  Dims output = requested;
  for (int axis = 0; axis < rank; ++axis) {
    const bool spatial = axis >= 2;
    if (spatial ? (requested[axis] - least[axis]).value_or(0) < 0
                : ProvablyDiffer(requested[axis], least[axis])) {
      return op.Fail(
          "%s asks for shape %s, but %s unpools to %s, which may only grow "
          "along its spatial axes",
          op.Name(kOutputShape), Shape(requested), op.Name(0), Shape(least));
    }
    if (!spatial) output[axis] = Merge(least[axis], requested[axis]);
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), std::move(output)));
  return PostponeUnlessConstant(requested);
}

absl::Status InferMaxUnpool(OpContext& op) {
  const auto& attributes = op.attrs<MaxUnpoolAttributes>();
  const SlidingWindow& window = attributes.window;
  const Dims extents = Shape::Of(attributes.extents).dims();
  RETURN_IF_ERROR(CheckWindow(op, window, extents));
  ASSIGN_OR_RETURN(ImageShape image, InputImage(op, window));
  RETURN_IF_ERROR(CheckShape(op, 1, image.In(window.layout),
                             "an index for each element of the input"));
  ASSIGN_OR_RETURN(image.spatial,
                   SpreadFromInput(op, window, extents, image.spatial));
  const Dims unpooled = image.In(window.layout);
  RETURN_IF_ERROR(CheckConstantIndices(op, 1, Dims{Product(unpooled)}));
  if (op.has_input(2)) return SetRequestedUnpooling(op, unpooled);
  return op.SetOutput(0, op.type(0), unpooled);
}

constexpr int kImageExtents = 1;
constexpr int kWindowExtents = 2;

absl::Status CheckColumnCount(const OpContext& op, const SlidingWindow& window,
                              const Dims& extents, const Dims& image,
                              Dim columns) {
  const Dims positions = WindowPositions(window, extents, image);
  for (const Dim count : positions) {
    if (count.value_or(1) > 0) continue;
    return Fault(Rule::kWindow,
                 "%s gives blocks of %s, which fit nowhere in the image of %s "
                 "that %s gives",
                 op.Name(kWindowExtents), Shape(extents), Shape(image),
                 op.Name(kImageExtents));
  }
  if (!ProvablyDiffer(columns, Product(positions))) return absl::OkStatus();
  return op.Fail(
      "%s has %s columns, but a block of %s takes %s positions in an image of "
      "%s",
      op.Name(0), columns, Shape(extents), Product(positions), Shape(image));
}

absl::Status InferColumnsToImage(OpContext& op) {
  ASSIGN_OR_RETURN(const Dims columns, op.ShapeOfRank(0, 3));
  ASSIGN_OR_RETURN(const Dims image, ExtentVector(op, kImageExtents));
  const int rank = static_cast<int>(image.size());
  const SlidingWindow window =
      op.attrs<ColumnsToImageAttributes>().window.WithRank(rank);
  if (rank == 0 || rank != std::ssize(window.axes)) {
    return op.Fail("%s lists %d extents, but must list one for each of %s axes",
                   op.Name(kImageExtents), rank,
                   window.axes.empty() ? "1 or more"
                                       : absl::StrFormat("the window's %d",
                                                         window.axes.size()));
  }
  ASSIGN_OR_RETURN(const Dims extents, AxisVector(op, kWindowExtents, rank));
  RETURN_IF_ERROR(CheckWindow(op, window, extents));
  const Dim taps = Product(extents);
  if (columns[1].value_or(0) % taps.value_or(1) != 0) {
    return op.Fail(
        "%s has columns of %s elements, which is no multiple of the %s in a "
        "block of %s",
        op.Name(0), columns[1], taps, Shape(extents));
  }
  RETURN_IF_ERROR(CheckColumnCount(op, window, extents, image, columns[2]));
  const ImageShape output = {columns[0], image, FloorDiv(columns[1], taps)};
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), output.In(window.layout)));
  return PostponeUnlessConstant(extents);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kDeformableConv, InferDeformableConv},
    {OpKind::kMaxUnpool, InferMaxUnpool},
    {OpKind::kColumnsToImage, InferColumnsToImage},
};

}  // namespace

std::span<const OpDefinition> UnfoldingOps() { return kOps; }

}  // namespace assay
