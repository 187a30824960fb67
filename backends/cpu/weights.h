#ifndef ASSAY_BACKENDS_CPU_WEIGHTS_H_
#define ASSAY_BACKENDS_CPU_WEIGHTS_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/window.h"
#include "backends/kernel.h"

namespace assay::cpu {

// The constants of a convolution or a fully connected layer, in one form.
struct Weights {
  DataType dtype = DataType::kFloat32;
  const std::byte* data = nullptr;
  int32_t zero_point = 0;
  // What the sums start from, in their type. Null for 0.
  const std::byte* biases = nullptr;

  int64_t outputs = 0;
  int64_t height = 1;
  int64_t width = 1;
  // The input channels of one group.
  int64_t channels = 1;
  int64_t groups = 1;
  // In elements.
  int64_t output_stride = 0;
  int64_t tap_stride = 0;
  int64_t channel_stride = 1;

  int64_t taps() const { return height * width; }
  bool is_float() const { return dtype == DataType::kFloat32; }
  int64_t Index(int64_t output, int64_t tap, int64_t channel = 0) const {
    return output * output_stride + tap * tap_stride + channel * channel_stride;
  }

  float Float(int64_t index) const { return LoadUnaligned<float>(data, index); }
  // Less the zero point.
  int32_t Integer(int64_t index) const {
    return (dtype == DataType::kInt8
                ? int32_t{LoadUnaligned<int8_t>(data, index)}
                : LoadUnaligned<uint8_t>(data, index)) -
           zero_point;
  }
  // Of all weights of one output. Wraps.
  int32_t IntegerSum(int64_t output) const;
  template <typename Sum>
  Sum Bias(int64_t output) const {
    return biases != nullptr ? LoadUnaligned<Sum>(biases, output) : Sum{0};
  }
};

// What follows is about the kinds of attributes/weighted_layer.h.

// Declines all but constant weights, in float or in 8 bits.
absl::Status SupportsWeights(const NodeView& node);

// That, and declines all but filters over two axes.
absl::Status SupportsConvolution(const NodeView& node);

// `input_channels` matters only to a convolution.
Weights WeightsOf(const NodeView& node, int64_t input_channels);
// The input's zero point as an unsigned byte, where the model states it.
int32_t InputOffset(const NodeView& node);
// Not of a kTransposeConv.
Window WindowOf(const Weights& weights, const Operands& operands);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_WEIGHTS_H_
