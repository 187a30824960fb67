#include "validator/ops/convolution.h"

#include <algorithm>
#include <utility>

#include "validator/ops/families.h"
#include "validator/ops/sliding_window.h"
#include "validator/ops/weighted_layer.h"

namespace assay {
namespace {

using enum DataType;

constexpr int kOutputShape = 3;

constexpr LayerForm kConvForms[] = {
    {kFloat32, {kFloat32, kInt8, kUint8, kInt4}},
    {kUint8, {kUint8}, {kUint8}},
    {kInt8, {kInt8, kInt4}},
    {kInt16, {kInt8, kInt4}},
};
constexpr LayerForm kDepthwiseForms[] = {
    {kFloat32, {kFloat32, kInt8}},
    {kUint8, {kUint8}, {kUint8}},
    {kInt8, {kInt8, kInt4}},
    {kInt16, {kInt8}},
};
constexpr LayerForm kTransposedForms[] = {
    {kFloat32, {kFloat32, kInt8}},
    {kUint8, {kUint8}, {kUint8}},
    {kInt8, {kInt8}},
    {kInt16, {kInt8}},
};
constexpr LayerForm kVolumeForms[] = {{kFloat32, {kFloat32}}};

std::span<const LayerForm> FormsOf(const OpContext& op) {
  const auto& attributes = op.attrs<ConvAttributes>();
  if (attributes.window.axes.size() > 2) return kVolumeForms;
  if (op.kind() == OpKind::kTransposeConv) return kTransposedForms;
  if (attributes.filter_layout == FilterLayout::kDepthwise)
    return kDepthwiseForms;
  return kConvForms;
}

struct FilterShape {
  Dim outputs;
  // Of one group.
  Dim inputs;
  Dims extents;
};

// What a convolution, transposed or not, is applied to.
struct ConvShapes {
  SlidingWindow window;
  ImageShape input;
  FilterShape filter;
};

// `divisor` is not 0.
bool ProvablyNoMultiple(Dim number, Dim divisor) {
  return number.is_constant() && divisor.is_constant() &&
         number.value() % divisor.value() != 0;
}

absl::StatusOr<FilterShape> FilterOf(const OpContext& op,
                                     const ConvAttributes& attributes,
                                     int filter, int spatial_rank) {
  const FilterAxes axes = AxesOf(attributes.filter_layout, spatial_rank);
  ASSIGN_OR_RETURN(const Dims dims, op.ShapeOfRank(filter, spatial_rank + 2));
  const auto first = dims.begin() + axes.first_spatial;
  FilterShape shape = {dims[axes.output], dims[axes.input],
                       Dims(first, first + spatial_rank)};
  if (attributes.filter_layout == FilterLayout::kInputOutputSpatial) {
    if (ProvablyNoMultiple(shape.inputs, attributes.groups)) {
      return op.Fail(
          "%s takes %s channels, which cannot be shared evenly by %d groups",
          op.Name(filter), shape.inputs, attributes.groups);
    }
    shape.inputs = FloorDiv(shape.inputs, attributes.groups);
    shape.outputs = shape.outputs * attributes.groups;
  }
  if (attributes.filter_extents.empty()) return shape;
  const Shape stated = Shape::Of(attributes.filter_extents);
  if (ProvablyDiffer(stated, shape.extents)) {
    return op.Fail(
        "%s has shape %s, so its window is %s, but kernel_shape is %s",
        op.Name(filter), op.shape(filter), Shape(shape.extents), stated);
  }
  shape.extents = stated.dims();
  return shape;
}

absl::StatusOr<ConvShapes> ShapesOf(const OpContext& op,
                                    const ConvAttributes& attributes,
                                    int filter) {
  ConvShapes shapes;
  ASSIGN_OR_RETURN(shapes.window,
                   RankedWindow(op, attributes.window, {filter, kLayerInput}));
  ASSIGN_OR_RETURN(shapes.input, InputImage(op, shapes.window));
  ASSIGN_OR_RETURN(shapes.filter,
                   FilterOf(op, attributes, filter,
                            static_cast<int>(shapes.window.axes.size())));
  return shapes;
}

absl::Status CheckStatedGroups(const OpContext& op, const ConvShapes& shapes,
                               int filter, int64_t groups) {
  const Dim taken = shapes.filter.inputs * groups;
  if (ProvablyDiffer(shapes.input.channels, taken)) {
    return op.Fail("%s has %s channels but %s takes %s%s", op.Name(kLayerInput),
                   shapes.input.channels, op.Name(filter), taken,
                   groups == 1 ? ""
                               : absl::StrFormat(", in %d groups of %s", groups,
                                                 shapes.filter.inputs));
  }
  if (!ProvablyNoMultiple(shapes.filter.outputs, groups))
    return absl::OkStatus();
  return op.Fail(
      "%s has %s output channels, which cannot be shared evenly by %d groups",
      op.Name(filter), shapes.filter.outputs, groups);
}

// The groups that the channels of a kConv make.
absl::Status CheckImpliedGroups(const OpContext& op, const ConvShapes& shapes) {
  const Dim channels = shapes.input.channels;
  const FilterShape& filter = shapes.filter;
  const FilterLayout layout = op.attrs<ConvAttributes>().filter_layout;
  if (layout == FilterLayout::kDepthwise && ProvablyDiffer(filter.inputs, 1)) {
    return op.Fail("%s has shape %s, but its first extent must be 1",
                   op.Name(kLayerWeights), op.shape(kLayerWeights));
  }
  if (channels.is(0) || ProvablyNoMultiple(channels, filter.inputs)) {
    return op.Fail(
        "%s has %s channels but %s takes %s, or a multiple of that in groups",
        op.Name(kLayerInput), channels, op.Name(kLayerWeights), filter.inputs);
  }
  const Dim groups = FloorDiv(channels, filter.inputs);
  if (layout == FilterLayout::kOutputFirst && groups.value_or(1) > 1 &&
      ArithmeticOf(op) == LayerArithmetic::kHybrid &&
      !op.input(kLayerWeights).quantization.per_axis()) {
    return op.Fail(
        "%s has %s channels but %s takes %s, and groups on float input need a "
        "scale for each output channel",
        op.Name(kLayerInput), channels, op.Name(kLayerWeights), filter.inputs);
  }
  if (!ProvablyNoMultiple(filter.outputs, groups)) return absl::OkStatus();
  return op.Fail(
      "%s has %s output channels, which cannot be shared evenly by the %s "
      "groups that the %s channels of %s make",
      op.Name(kLayerWeights), filter.outputs, groups, channels,
      op.Name(kLayerInput));
}

absl::Status CheckGroups(const OpContext& op, const ConvShapes& shapes) {
  const auto& attributes = op.attrs<ConvAttributes>();
  if (attributes.groups > 0)
    return CheckStatedGroups(op, shapes, kLayerWeights, attributes.groups);
  if (shapes.filter.inputs.is(0)) {
    return op.Fail("%s has shape %s, so it reads no channel",
                   op.Name(kLayerWeights), op.shape(kLayerWeights));
  }
  if (op.kind() == OpKind::kTransposeConv ||
      attributes.filter_layout == FilterLayout::kSpatialInputOutput) {
    return CheckStatedGroups(op, shapes, kLayerWeights, 1);
  }
  return CheckImpliedGroups(op, shapes);
}

// Checks all of a kConv or a kTransposeConv but its window.
absl::StatusOr<ConvShapes> CheckOperands(OpContext& op) {
  const auto& attributes = op.attrs<ConvAttributes>();
  ASSIGN_OR_RETURN(ConvShapes shapes, ShapesOf(op, attributes, kLayerWeights));
  RETURN_IF_ERROR(
      CheckLayerForm(op, FormsOf(op), attributes.filter_axes().output));
  RETURN_IF_ERROR(CheckGroups(op, shapes));
  RETURN_IF_ERROR(
      CheckLayerBias(op, shapes.filter.outputs, attributes.sum_type));
  return shapes;
}

absl::StatusOr<Dims> Convolve(OpContext& op, const ConvShapes& shapes) {
  const auto& [window, input, filter] = shapes;
  ASSIGN_OR_RETURN(const Dims positions,
                   SlideOverInput(op, window, filter.extents, input.spatial));
  Dims output =
      ImageShape{input.batch, positions, filter.outputs}.In(window.layout);
  op.SetMacs(Product(output) * Product(filter.extents) * filter.inputs);
  return output;
}

absl::Status InferConv(OpContext& op) {
  ASSIGN_OR_RETURN(const ConvShapes shapes, CheckOperands(op));
  ASSIGN_OR_RETURN(Dims output, Convolve(op, shapes));
  RETURN_IF_ERROR(CheckLayerResidual(op, output));
  return op.SetOutput(0, op.type(kLayerInput), std::move(output));
}

// What the output shape operand asks for, if the input can have come from it.
absl::StatusOr<ImageShape> RequestedImage(OpContext& op,
                                          const ConvShapes& shapes) {
  const auto& [window, input, filter] = shapes;
  const int64_t rank = std::ssize(window.axes) + 2;
  RETURN_IF_ERROR(op.CheckType(kOutputShape, {kInt32}));
  if (ProvablyDiffer(op.shape(kOutputShape), Shape{rank})) {
    return op.Fail("%s has shape %s, but must list the output's %d extents",
                   op.Name(kOutputShape), op.shape(kOutputShape), rank);
  }
  Dims dims(rank);
  if (op.shape(kOutputShape).is_static()) {
    ASSIGN_OR_RETURN(dims, op.SymbolicIntegers(kOutputShape));
  }
  ImageShape output = ImageShape::Of(dims, window.layout);
  if (ProvablyDiffer(output.batch, input.batch) ||
      ProvablyDiffer(output.channels, filter.outputs)) {
    return op.Fail(
        "%s asks for shape %s, but %s has a batch of %s and %s gives %s "
        "channels",
        op.Name(kOutputShape), Shape(dims), op.Name(kLayerInput), input.batch,
        op.Name(kLayerWeights), filter.outputs);
  }
  const Shape positions =
      WindowPositions(window, filter.extents, output.spatial);
  if (ProvablyDiffer(positions, input.spatial)) {
    return op.Fail(
        "%s asks for shape %s, over which the filter takes %s positions, but "
        "%s has %s",
        op.Name(kOutputShape), Shape(dims), positions, op.Name(kLayerInput),
        Shape(input.spatial));
  }
  output.batch = Merge(output.batch, input.batch);
  output.channels = Merge(output.channels, filter.outputs);
  return output;
}

absl::Status CheckOutputPadding(const OpContext& op,
                                const SlidingWindow& window) {
  for (size_t axis = 0; axis < window.axes.size(); ++axis) {
    const WindowAxis& along = window.axes[axis];
    const int64_t bound = std::max(along.stride, along.dilation);
    if (along.output_padding >= 0 && along.output_padding < bound) continue;
    return op.Fail(
        "output_padding along the %s is %d, but must be in [0, %d), below the "
        "stride or the dilation",
        SpatialAxisName(axis, window.axes.size()), along.output_padding, bound);
  }
  return absl::OkStatus();
}

// The `output_extents`, if the input can have come from them.
absl::StatusOr<Dims> StatedExtents(const OpContext& op,
                                   const ConvShapes& shapes) {
  const auto& [window, input, filter] = shapes;
  const std::span listed(op.attrs<ConvAttributes>().output_extents);
  const size_t rank = window.axes.size();
  if ((listed.size() != rank && listed.size() != rank + 2) ||
      std::ranges::min(listed.last(rank)) < 1) {
    return op.Fail(
        "output_shape is %s, but must give an extent of at least 1 for each of "
        "the %d spatial axes of %s",
        Shape::Of(listed), rank, op.Name(kLayerInput));
  }
  const std::span stated = listed.last(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    const WindowAxis& along = window.axes[axis];
    const Dim most = (input.spatial[axis] - 1) * along.stride +
                     WindowSpan(along, filter.extents[axis]) +
                     std::max(along.stride - 1, along.output_padding);
    if (stated[axis] <= most.value_or(INT64_MAX)) continue;
    return op.Fail(
        "output_shape asks for a %s of %d, but the %s of %s gives at most %s",
        SpatialAxisName(axis, rank), stated[axis], input.spatial[axis],
        op.Name(kLayerInput), most);
  }
  return Shape::Of(stated).dims();
}

// The output that the attributes describe.
absl::StatusOr<ImageShape> SpreadImage(const OpContext& op,
                                       const ConvShapes& shapes) {
  const auto& [window, input, filter] = shapes;
  RETURN_IF_ERROR(CheckOutputPadding(op, window));
  ASSIGN_OR_RETURN(Dims spatial,
                   SpreadFromInput(op, window, filter.extents, input.spatial));
  if (!op.attrs<ConvAttributes>().output_extents.empty()) {
    ASSIGN_OR_RETURN(spatial, StatedExtents(op, shapes));
  }
  return ImageShape{input.batch, std::move(spatial), filter.outputs};
}

absl::Status InferTransposeConv(OpContext& op) {
  ASSIGN_OR_RETURN(const ConvShapes shapes, CheckOperands(op));
  const auto& [window, input, filter] = shapes;
  RETURN_IF_ERROR(CheckWindow(op, window, filter.extents));
  ASSIGN_OR_RETURN(const ImageShape output, op.has_input(kOutputShape)
                                                ? RequestedImage(op, shapes)
                                                : SpreadImage(op, shapes));
  const int64_t groups =
      std::max<int64_t>(op.attrs<ConvAttributes>().groups, 1);
  op.SetMacs(Product(input.In(window.layout)) * Product(filter.extents) *
             FloorDiv(filter.outputs, groups));
  return op.SetOutput(0, op.type(kLayerInput), output.In(window.layout));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kConv, InferConv},
    {OpKind::kTransposeConv, InferTransposeConv},
};

}  // namespace

absl::StatusOr<Dims> ConvolvedShape(OpContext& op,
                                    const ConvAttributes& attributes,
                                    int filter) {
  ASSIGN_OR_RETURN(const ConvShapes shapes, ShapesOf(op, attributes, filter));
  RETURN_IF_ERROR(CheckStatedGroups(op, shapes, filter, attributes.groups));
  return Convolve(op, shapes);
}

std::span<const OpDefinition> ConvolutionOps() { return kOps; }

}  // namespace assay
