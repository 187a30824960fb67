#include "backends/cpu/weights.h"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/cpu/arithmetic.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::cpu {
namespace {

// Every tap is padded to whole vectors, and has an offset in each plan.
constexpr int64_t kMaxTaps = 1 << 16;

int SpatialRank(const NodeView& node) {
  return node.input(kLayerWeights).shape.rank() - 2;
}

void DescribeFilter(const NodeView& node, int64_t input_channels,
                    Weights& weights) {
  const auto& attrs = node.attrs<ConvAttributes>();
  const Extents dims = node.input(kLayerWeights).shape.extents();
  const auto stride_of = [&](int axis) {
    return Product(std::span(dims).subspan(axis + 1));
  };
  const FilterAxes axes = AxesOf(attrs.filter_layout, SpatialRank(node));
  const int last_spatial = axes.first_spatial + SpatialRank(node) - 1;
  weights.outputs = dims[axes.output];
  weights.channels = dims[axes.input];
  const Sizes sizes = WithThreeAxes(
      std::span(dims).subspan(axes.first_spatial, SpatialRank(node)));
  weights.depth = sizes[kZ];
  weights.height = sizes[kY];
  weights.width = sizes[kX];
  weights.output_stride = stride_of(axes.output);
  weights.tap_stride = stride_of(last_spatial);
  weights.channel_stride = stride_of(axes.input);
  weights.groups = attrs.groups > 0 ? attrs.groups
                                    : std::max<int64_t>(
                                          input_channels / weights.channels, 1);
  if (attrs.filter_layout == FilterLayout::kInputOutputSpatial) {
    weights.outputs *= weights.groups;
    weights.channels /= weights.groups;
  }
}

void DescribeMatrix(const NodeView& node, Weights& weights) {
  const Extents dims = node.input(kLayerWeights).shape.extents();
  weights.outputs = dims[0];
  weights.channels = weights.output_stride = dims[1];
  if (node.kind() == OpKind::kFullyConnected
          ? node.attrs<FullyConnectedAttributes>().transposed_weights
          : !node.attrs<MatMulAttributes>().transpose_b) {
    std::swap(weights.outputs, weights.channels);
    std::swap(weights.output_stride, weights.channel_stride);
  }
}

void DescribeIntegers(const NodeView& node, Weights& weights) {
  using enum IntegerLayerOperands::Operand;
  if (node.has_input(kBias)) weights.biases = node.input(kBias).data.data();
  if (!node.has_input(kWeightZeroPoint)) return;
  const Tensor& zero_points = node.input(kWeightZeroPoint);
  for (int64_t i = 0; i < std::ssize(zero_points.data); ++i) {
    weights.zero_points.push_back(static_cast<int32_t>(
        LoadInteger(zero_points.dtype, zero_points.data.data(), i)));
  }
}

void DescribeElements(const NodeView& node, Weights& weights) {
  if (HasParameterOperands(node)) return DescribeIntegers(node, weights);
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid) {
    if (weights.dtype == DataType::kUint8) weights.dtype = DataType::kInt8;
    return;
  }
  weights.zero_points = {node.input(kLayerWeights).quantization.zero_point()};
  if (node.has_input(kLayerBias) &&
      node.input(kLayerInput).dtype != DataType::kInt16)
    weights.biases = node.input(kLayerBias).data.data();
}

}  // namespace

int32_t Weights::IntegerSum(int64_t output) const {
  int64_t sum = -ZeroPoint(output) * taps() * channels;
  for (int64_t tap = 0; tap < taps(); ++tap) {
    for (int64_t channel = 0; channel < channels; ++channel)
      sum += Stored(Index(output, tap, channel));
  }
  return static_cast<int32_t>(sum);
}

bool IsConvolution(const NodeView& node) {
  return node.kind() == OpKind::kConv ||
         node.kind() == OpKind::kTransposeConv ||
         node.kind() == OpKind::kIntegerConv;
}

bool HasParameterOperands(const NodeView& node) {
  return node.kind() == OpKind::kIntegerConv ||
         node.kind() == OpKind::kIntegerMatMul;
}

absl::Status SupportsWeights(const NodeView& node) {
  const Tensor& weights = node.input(kLayerWeights);
  const int bias =
      HasParameterOperands(node) ? IntegerLayerOperands::kBias : kLayerBias;
  if (!weights.is_constant() ||
      (node.has_input(bias) && !node.input(bias).is_constant())) {
    return Decline("its weights are not constant");
  }
  if (weights.shape.ElementCount().is(0))
    return Decline("its weights are empty");
  return SupportsArithmetic(node);
}

absl::Status SupportsConvolution(const NodeView& node) {
  RETURN_IF_ERROR(SupportsWeights(node));
  return SupportsFilter(node);
}

absl::Status SupportsFilter(const NodeView& node) {
  RETURN_IF_ERROR(SupportsWindow(
      node.attrs<ConvAttributes>().window.WithRank(SpatialRank(node))));
  Weights sizes;
  DescribeFilter(node, 0, sizes);
  if (sizes.taps() > kMaxTaps)
    return Decline("its window has more than %d positions", kMaxTaps);
  return absl::OkStatus();
}

Weights WeightsOf(const NodeView& node, int64_t input_channels) {
  const Tensor& tensor = node.input(kLayerWeights);
  Weights weights = {.dtype = tensor.dtype, .data = tensor.data.data()};
  IsConvolution(node) ? DescribeFilter(node, input_channels, weights)
                      : DescribeMatrix(node, weights);
  DescribeElements(node, weights);
  return weights;
}

SlidingWindow SlidingWindowOf(const NodeView& node) {
  return WithThreeAxes(
      node.attrs<ConvAttributes>().window.WithRank(SpatialRank(node)));
}

bool IsVolumetric(const NodeView& node) { return SpatialRank(node) == 3; }

Window WindowOf(const Weights& weights, const Operands& operands) {
  if (!IsConvolution(operands.node())) {
    return WindowOverRows(operands.output().count() / weights.outputs,
                          weights.channels);
  }
  return WindowOf(SlidingWindowOf(operands.node()), weights.sizes(), operands);
}

}  // namespace assay::cpu
