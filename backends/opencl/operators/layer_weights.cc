#include "backends/opencl/operators/layer_weights.h"

#include <vector>

#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::opencl {
namespace {

template <typename T>
std::vector<T> Pack(ByteSpan stored, const WeightMatrix& matrix) {
  const int64_t rows = matrix.rows();
  const int64_t row_length = matrix.vectors() * kLanes;
  const int64_t padding =
      matrix.group_vectors() * kLanes - matrix.group_channels();
  std::vector<T> packed(matrix.packed_count());
  for (int64_t channel = 0; channel < matrix.channels; ++channel) {
    const int64_t column =
        channel + channel / matrix.group_channels() * padding;
    for (int64_t row = 0; row < rows; ++row) {
      packed[row * row_length + column] = LoadUnaligned<T>(
          stored.data(), matrix.depthwise ? row * matrix.channels + channel
                                          : channel * rows + row);
    }
  }
  return packed;
}

template <typename T>
T BiasOf(const NodeView& layer, int64_t channel) {
  if (!layer.has_input(kLayerBias)) return 0;
  return LoadUnaligned<T>(layer.input(kLayerBias).data.data(), channel);
}

std::vector<IntegerChannel> IntegerChannels(const NodeView& layer,
                                            int64_t count) {
  const auto requantization = reference::RequantizationOf(layer, count);
  std::vector<IntegerChannel> channels(count);
  for (int64_t i = 0; i < count; ++i) {
    channels[i] = {BiasOf<int32_t>(layer, i),
                   ToFixed(requantization.multipliers[i])};
  }
  return channels;
}

std::vector<FloatChannel> FloatChannels(const NodeView& layer, int64_t count) {
  const Quantization& weights = layer.input(kLayerWeights).quantization;
  // Float weights may carry scales too, which mean nothing.
  const bool scaled = ArithmeticOf(layer) == LayerArithmetic::kHybrid;
  std::vector<FloatChannel> channels(count);
  for (int64_t i = 0; i < count; ++i) {
    channels[i] = {BiasOf<float>(layer, i), scaled ? weights.scale(i) : 1};
  }
  return channels;
}

}  // namespace

WeightMatrix WeightMatrix::Of(const NodeView& layer) {
  const Extents dims = layer.input(kLayerWeights).shape.extents();
  if (layer.kind() == OpKind::kFullyConnected) {
    return {.depth = dims[1], .channels = dims[0]};
  }
  if (layer.attrs<ConvAttributes>().filter_layout == FilterLayout::kDepthwise) {
    return {.height = dims[1],
            .width = dims[2],
            .channels = dims[3],
            .depthwise = true};
  }
  return {.height = dims[1],
          .width = dims[2],
          .depth = dims[3],
          .channels = dims[0],
          .groups = layer.input(kLayerInput).shape[3].value() / dims[3]};
}

absl::StatusOr<Constant> UploadWeights(const NodeView& layer,
                                       const WeightMatrix& matrix,
                                       Device& device) {
  const Tensor& weights = layer.input(kLayerWeights);
  return device.Share(
      weights.data,
      {matrix.rows(), matrix.channels, matrix.groups, matrix.depthwise}, [&] {
        return weights.dtype == DataType::kFloat32
                   ? device.Upload(Pack<float>(weights.data, matrix))
                   : device.Upload(Pack<uint8_t>(weights.data, matrix));
      });
}

absl::StatusOr<Constant> UploadChannels(const NodeView& layer, int64_t channels,
                                        Device& device) {
  return ArithmeticOf(layer) == LayerArithmetic::kQuantized
             ? device.Upload(IntegerChannels(layer, channels))
             : device.Upload(FloatChannels(layer, channels));
}

}  // namespace assay::opencl
