#include "backends/cpu/weights.h"

#include <utility>

#include "backends/cpu/bytes.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::cpu {
namespace {

// A hybrid layer's sums do not wrap, so they must fit in 32 bits.
constexpr int64_t kMaxHybridDepth = 1 << 16;

// Every tap is padded to whole vectors, and has an offset in each plan.
constexpr int64_t kMaxTaps = 1 << 16;

bool HasBiasOfType(const NodeView& node, DataType type) {
  return !node.has_input(kLayerBias) || node.input(kLayerBias).dtype == type;
}

bool HasTunedArithmetic(const NodeView& node) {
  const Tensor& input = node.input(kLayerInput);
  const DataType weights = node.input(kLayerWeights).dtype;
  const bool between_floats = input.dtype == DataType::kFloat32 &&
                              node.output().dtype == DataType::kFloat32 &&
                              HasBiasOfType(node, DataType::kFloat32);
  switch (ArithmeticOf(node)) {
    case LayerArithmetic::kFloat:
      return between_floats && weights == DataType::kFloat32;
    case LayerArithmetic::kHybrid: {
      const Weights sizes = WeightsOf(node, 0);
      return between_floats && kEightBitTypes.contains(weights) &&
             sizes.taps() * sizes.channels <= kMaxHybridDepth;
    }
    case LayerArithmetic::kQuantized:
      return IsPlainBytes(input) && IsPlainBytes(node.output()) &&
             kEightBitTypes.contains(weights) &&
             HasBiasOfType(node, DataType::kInt32);
    default:
      return false;
  }
}

void DescribeConvolution(const NodeView& node, int64_t input_channels,
                         Weights& weights) {
  const Extents dims = node.input(kLayerWeights).shape.extents();
  weights.height = dims[1];
  weights.width = dims[2];
  weights.tap_stride = dims[3];
  if (node.attrs<ConvAttributes>().filter_layout == FilterLayout::kDepthwise) {
    weights.outputs = dims[3];
    weights.channels = 1;
    weights.output_stride = 1;
  } else {
    weights.output_stride = weights.taps() * weights.channels;
  }
  weights.groups = input_channels / weights.channels;
}

}  // namespace

int32_t Weights::IntegerSum(int64_t output) const {
  int64_t sum = 0;
  for (int64_t tap = 0; tap < taps(); ++tap) {
    for (int64_t channel = 0; channel < channels; ++channel)
      sum += Integer(Index(output, tap, channel));
  }
  return static_cast<int32_t>(sum);
}

absl::Status SupportsWeights(const NodeView& node) {
  const Tensor& weights = node.input(kLayerWeights);
  if (!weights.is_constant() ||
      (node.has_input(kLayerBias) && !node.input(kLayerBias).is_constant())) {
    return Decline("its weights are not constant");
  }
  if (weights.shape.ElementCount().is(0))
    return Decline("its weights are empty");
  if (!HasTunedArithmetic(node))
    return Decline("it takes only float32 and 8 bits");
  const Activation activation = reference::LayerActivation(node);
  if (activation == Activation::kTanh || activation == Activation::kSignBit) {
    return Decline("it fuses no activation but a clamp");
  }
  return absl::OkStatus();
}

absl::Status SupportsConvolution(const NodeView& node) {
  const auto& attrs = node.attrs<ConvAttributes>();
  RETURN_IF_ERROR(SupportsWindow(attrs.window));
  if (attrs.filter_layout != FilterLayout::kOutputFirst &&
      attrs.filter_layout != FilterLayout::kDepthwise) {
    return Decline("it takes no filter in this layout");
  }
  RETURN_IF_ERROR(SupportsWeights(node));
  if (WeightsOf(node, 0).taps() > kMaxTaps)
    return Decline("its window has more than %d positions", kMaxTaps);
  return absl::OkStatus();
}

Weights WeightsOf(const NodeView& node, int64_t input_channels) {
  const Tensor& tensor = node.input(kLayerWeights);
  const Extents dims = tensor.shape.extents();
  Weights weights = {.dtype = tensor.dtype,
                     .data = tensor.data.data(),
                     .outputs = dims.front(),
                     .channels = dims.back(),
                     .output_stride = dims.back()};
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid) {
    weights.dtype = DataType::kInt8;
  } else {
    weights.zero_point = tensor.quantization.zero_point();
    if (node.has_input(kLayerBias))
      weights.biases = node.input(kLayerBias).data.data();
  }
  if (node.kind() == OpKind::kConv || node.kind() == OpKind::kTransposeConv)
    DescribeConvolution(node, input_channels, weights);
  if (node.kind() == OpKind::kMatMul &&
      !node.attrs<MatMulAttributes>().transpose_b) {
    std::swap(weights.outputs, weights.channels);
    std::swap(weights.output_stride, weights.channel_stride);
  }
  return weights;
}

int32_t InputOffset(const NodeView& node) {
  return ArithmeticOf(node) == LayerArithmetic::kQuantized
             ? EncodingOf(node.input(kLayerInput)).zero_point
             : 0;
}

Window WindowOf(const Weights& weights, const Operands& operands) {
  if (operands.node().kind() != OpKind::kConv) {
    return WindowOverRows(operands.output().count() / weights.outputs,
                          weights.channels);
  }
  return WindowOf(operands.attrs<ConvAttributes>().window, weights.height,
                  weights.width, operands);
}

}  // namespace assay::cpu
