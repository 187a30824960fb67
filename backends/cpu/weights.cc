#include "backends/cpu/weights.h"

#include <algorithm>

#include "backends/cpu/bytes.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::cpu {
namespace {

bool HasTypes(const NodeView& node) {
  const Tensor& input = node.input(0);
  const Tensor& filter = node.input(1);
  const auto bias_is = [&](DataType type) {
    return !node.has_input(2) || node.input(2).dtype == type;
  };
  if (input.dtype == DataType::kFloat32) {
    return filter.dtype == input.dtype && bias_is(DataType::kFloat32);
  }
  return IsPlainBytes(input) && IsPlainBytes(node.output()) &&
         filter.dtype == input.dtype && bias_is(DataType::kInt32);
}

bool HasOneZeroPoint(const Quantization& quantization) {
  return !quantization.blocks &&
         std::ranges::all_of(quantization.zero_points, [&](int64_t zero_point) {
           return zero_point == quantization.zero_point();
         });
}

}  // namespace

absl::Status SupportsWeights(const NodeView& node) {
  const Tensor& filter = node.input(1);
  if (!filter.is_constant() ||
      (node.has_input(2) && !node.input(2).is_constant())) {
    return Decline("its weights are not constant");
  }
  if (filter.shape.ElementCount().is(0))
    return Decline("its weights are empty");
  if (!HasTypes(node) || !HasOneZeroPoint(filter.quantization)) {
    return Decline("it takes only float32, or 8 bits with one zero point");
  }
  return absl::OkStatus();
}

Weights WeightsOf(const NodeView& node, int64_t input_channels) {
  const Tensor& filter = node.input(1);
  const Extents dims = filter.shape.extents();
  Weights weights = {
      .dtype = filter.dtype,
      .data = filter.data.data(),
      .zero_point = filter.quantization.zero_point(),
      .biases = node.has_input(2) ? node.input(2).data.data() : nullptr,
      .outputs = dims.front(),
      .channels = dims.back()};
  if (node.kind() == OpKind::kFullyConnected) {
    weights.output_stride = weights.channels;
    return weights;
  }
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
  return weights;
}

Window WindowOf(const Weights& weights, const Operands& operands) {
  if (operands.node().kind() == OpKind::kFullyConnected) {
    return WindowOverRows(operands.input(0).count() / weights.channels,
                          weights.channels);
  }
  return WindowOf(operands.attrs<ConvAttributes>().window, weights.height,
                  weights.width, operands);
}

Activation ActivationOf(const NodeView& node) {
  return node.kind() == OpKind::kFullyConnected
             ? node.attrs<FullyConnectedAttributes>().activation
             : node.attrs<ConvAttributes>().activation;
}

Requantization RequantizationOf(const NodeView& node, int64_t outputs) {
  std::vector<reference::Multiplier> multipliers;
  for (int64_t i = 0; i < outputs; ++i)
    multipliers.push_back(
        reference::ToMultiplier(double{node.input(0).quantization.scale()} *
                                node.input(1).quantization.scale(i) /
                                node.output().quantization.scale()));
  return MakeRequantization(multipliers,
                            RangeOf(node.output(), ActivationOf(node)));
}

}  // namespace assay::cpu
