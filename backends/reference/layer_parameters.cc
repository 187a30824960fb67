#include "backends/reference/layer_parameters.h"

#include <cmath>
#include <functional>

#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::reference {
namespace {

bool IsConvolution(const NodeView& layer) {
  return layer.kind() == OpKind::kConv ||
         layer.kind() == OpKind::kTransposeConv;
}

bool HasWideSums(const NodeView& layer) {
  if (layer.input(kLayerInput).dtype != DataType::kInt16) return false;
  if (layer.kind() == OpKind::kMatMul ||
      layer.input(kLayerWeights).dtype == DataType::kInt16) {
    return true;
  }
  if (layer.has_input(kLayerBias))
    return layer.input(kLayerBias).dtype == DataType::kInt64;
  return (IsConvolution(layer)
              ? layer.attrs<ConvAttributes>().sum_type
              : layer.attrs<FullyConnectedAttributes>().sum_type) !=
         DataType::kInt32;
}

// TFLite's kernels that have a single multiplier take the product of the two
// scales in float, and the others in double.
bool HasSingleMultiplier(const NodeView& layer) {
  return IsConvolution(layer)
             ? layer.input(kLayerInput).dtype == DataType::kUint8
             : !layer.input(kLayerWeights).quantization.per_axis();
}

// `range`, within the epilogue's clamp.
IntegerRange Narrowed(IntegerRange range, const Epilogue& epilogue,
                      const Quantization& output) {
  const auto stored = [&](float real) {
    return SaturateToRange(
        std::nearbyint(real / output.scale()) + output.zero_point(), range);
  };
  return epilogue.clamps()
             ? IntegerRange{stored(epilogue.min), stored(epilogue.max)}
             : range;
}

}  // namespace

Activation LayerActivation(const NodeView& layer) {
  if (IsConvolution(layer)) return layer.attrs<ConvAttributes>().activation;
  if (layer.kind() != OpKind::kFullyConnected) return Activation::kNone;
  return layer.attrs<FullyConnectedAttributes>().activation;
}

Epilogue LayerEpilogue(const NodeView& layer) {
  if (layer.kind() == OpKind::kConv)
    return layer.attrs<ConvAttributes>().epilogue;
  if (layer.kind() != OpKind::kFullyConnected) return {};
  return layer.attrs<FullyConnectedAttributes>().epilogue;
}

bool HasResidual(const NodeView& layer) {
  return (layer.kind() == OpKind::kConv ||
          layer.kind() == OpKind::kFullyConnected) &&
         layer.has_input(kLayerResidual);
}

FloatRange LayerClamp(const NodeView& layer) {
  const FloatRange first = ActivationRange(LayerActivation(layer));
  const Epilogue epilogue = LayerEpilogue(layer);
  return {std::clamp(first.min, epilogue.min, epilogue.max),
          std::clamp(first.max, epilogue.min, epilogue.max)};
}

int64_t Requantization::Steps(int64_t sum, int64_t channel) const {
  const auto narrow = static_cast<int32_t>(sum);
  if (!scales.empty()) {
    return SaturateToRange(
        std::nearbyint(static_cast<float>(narrow) * scales[channel]),
        {INT32_MIN, INT32_MAX});
  }
  return wide_sums ? RescaleWide(sum, multipliers[channel])
                   : Rescale(narrow, multipliers[channel]);
}

Requantization RequantizationOf(const NodeView& layer, int64_t channels) {
  const float input_scale = layer.input(kLayerInput).quantization.scale();
  const Quantization& weights = layer.input(kLayerWeights).quantization;
  const Tensor& output = layer.output();
  const auto multiplier = [&](int64_t channel) {
    const double product = HasSingleMultiplier(layer)
                               ? input_scale * weights.scale()
                               : double{input_scale} * weights.scale(channel);
    return ToMultiplier(product / output.quantization.scale());
  };
  const Epilogue epilogue = LayerEpilogue(layer);
  Requantization result = {
      .multipliers = std::vector(channels, multiplier(0)),
      .zero_point = output.quantization.zero_point(),
      .clamp = Narrowed(ActivationRange(LayerActivation(layer), output.dtype,
                                        output.quantization),
                        epilogue, output.quantization),
      .wide_sums = HasWideSums(layer)};
  for (int64_t channel = 1; weights.per_axis() && channel < channels; ++channel)
    result.multipliers[channel] = multiplier(channel);
  for (int64_t channel = 0; epilogue.rescales_in_float && channel < channels;
       ++channel)
    result.scales.push_back(input_scale * weights.scale(channel) /
                            output.quantization.scale());
  return result;
}

bool HasAsymmetricRows(const NodeView& layer, int64_t groups) {
  const Quantization& weights = layer.input(kLayerWeights).quantization;
  switch (layer.kind()) {
    case OpKind::kFullyConnected:
      return weights.blocks ||
             layer.attrs<FullyConnectedAttributes>().asymmetric_inputs;
    case OpKind::kMatMul:
      return layer.attrs<MatMulAttributes>().asymmetric_inputs;
    case OpKind::kConv:
      return groups > 1 ||
             layer.attrs<ConvAttributes>().filter_layout ==
                 FilterLayout::kDepthwise ||
             std::ranges::adjacent_find(weights.scales, std::not_equal_to()) !=
                 weights.scales.end();
    default:
      return true;
  }
}

}  // namespace assay::reference
