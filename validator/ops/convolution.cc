#include "validator/ir/attributes/convolution.h"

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

// Also checks the types and the scales of all that the filter meets.
absl::StatusOr<FilterShape> CheckFilter(const OpContext& op) {
  const auto& attributes = op.attrs<ConvAttributes>();
  const FilterAxes axes = attributes.filter_axes();
  const int spatial_rank = static_cast<int>(attributes.window.axes.size());
  ASSIGN_OR_RETURN(const Dims dims,
                   op.ShapeOfRank(kLayerWeights, spatial_rank + 2));
  RETURN_IF_ERROR(CheckLayerForm(op, FormsOf(op), axes.output));
  if (dims[axes.input].is(0)) {
    return op.Fail("%s has shape %s, so it reads no channel",
                   op.Name(kLayerWeights), op.shape(kLayerWeights));
  }
  const auto first = dims.begin() + axes.first_spatial;
  return FilterShape{dims[axes.output], dims[axes.input],
                     Dims(first, first + spatial_rank)};
}

absl::Status CheckUngrouped(const OpContext& op, Dim channels,
                            const FilterShape& filter) {
  if (!ProvablyDiffer(channels, filter.inputs)) return absl::OkStatus();
  return op.Fail("%s has %s channels but %s takes %s", op.Name(kLayerInput),
                 channels, op.Name(kLayerWeights), filter.inputs);
}

// `divisor` is not 0.
bool ProvablyNoMultiple(Dim number, Dim divisor) {
  return number.is_constant() && divisor.is_constant() &&
         number.value() % divisor.value() != 0;
}

absl::Status CheckGroups(const OpContext& op, Dim channels,
                         const FilterShape& filter) {
  const FilterLayout layout = op.attrs<ConvAttributes>().filter_layout;
  if (layout == FilterLayout::kSpatialInputOutput)
    RETURN_IF_ERROR(CheckUngrouped(op, channels, filter));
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

absl::Status InferConv(OpContext& op) {
  const auto& attributes = op.attrs<ConvAttributes>();
  const SlidingWindow& window = attributes.window;
  ASSIGN_OR_RETURN(const ImageShape input, InputImage(op, window));
  ASSIGN_OR_RETURN(const FilterShape filter, CheckFilter(op));
  RETURN_IF_ERROR(CheckGroups(op, input.channels, filter));
  RETURN_IF_ERROR(CheckLayerBias(op, filter.outputs, attributes.sum_type));
  ASSIGN_OR_RETURN(const Dims positions,
                   SlideOverInput(op, window, filter.extents, input.spatial));
  const Dims output =
      ImageShape{input.batch, positions, filter.outputs}.In(window.layout);
  op.SetMacs(Product(output) * Product(filter.extents) * filter.inputs);
  return op.SetOutput(0, op.type(kLayerInput), output);
}

// What the output shape operand asks for, if the input can have come from it.
absl::StatusOr<ImageShape> RequestedImage(OpContext& op,
                                          const ImageShape& input,
                                          const FilterShape& filter) {
  const SlidingWindow& window = op.attrs<ConvAttributes>().window;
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

absl::Status InferTransposeConv(OpContext& op) {
  const auto& attributes = op.attrs<ConvAttributes>();
  const SlidingWindow& window = attributes.window;
  ASSIGN_OR_RETURN(const ImageShape input, InputImage(op, window));
  ASSIGN_OR_RETURN(const FilterShape filter, CheckFilter(op));
  RETURN_IF_ERROR(CheckUngrouped(op, input.channels, filter));
  RETURN_IF_ERROR(CheckLayerBias(op, filter.outputs, attributes.sum_type));
  RETURN_IF_ERROR(CheckWindow(window, filter.extents));
  ASSIGN_OR_RETURN(const ImageShape output, RequestedImage(op, input, filter));
  op.SetMacs(Product(input.In(window.layout)) * Product(filter.extents) *
             filter.outputs);
  return op.SetOutput(0, op.type(kLayerInput), output.In(window.layout));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kConv, InferConv},
    {OpKind::kTransposeConv, InferTransposeConv},
};

}  // namespace

std::span<const OpDefinition> ConvolutionOps() { return kOps; }

}  // namespace assay
