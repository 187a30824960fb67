#ifndef ASSAY_BACKENDS_CPU_WEIGHTS_H_
#define ASSAY_BACKENDS_CPU_WEIGHTS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/window.h"
#include "backends/kernel.h"
#include "validator/ir/elements.h"

namespace assay::cpu {

// The constants of a convolution or a fully connected layer, in one form.
struct Weights {
  DataType dtype = DataType::kFloat32;
  const std::byte* data = nullptr;
  // None, one, or one for each output.
  std::vector<int32_t> zero_points;
  // What the sums start from, in their type. Null for 0.
  const std::byte* biases = nullptr;
  // Otherwise they last for one run.
  bool is_constant = true;

  int64_t outputs = 0;
  int64_t depth = 1;
  int64_t height = 1;
  int64_t width = 1;
  // The input channels of one group.
  int64_t channels = 1;
  int64_t groups = 1;
  // How often the groups go through the input's channels.
  int64_t passes = 1;
  // In elements.
  int64_t output_stride = 0;
  int64_t tap_stride = 0;
  int64_t channel_stride = 1;

  Sizes sizes() const { return {depth, height, width}; }
  int64_t taps() const { return depth * height * width; }
  bool is_float() const { return dtype == DataType::kFloat32; }
  int64_t Index(int64_t output, int64_t tap, int64_t channel = 0) const {
    return output * output_stride + tap * tap_stride + channel * channel_stride;
  }

  float Float(int64_t index) const { return LoadUnaligned<float>(data, index); }
  int32_t Stored(int64_t index) const {
    if (dtype == DataType::kInt8) return LoadUnaligned<int8_t>(data, index);
    return static_cast<int32_t>(LoadInteger(dtype, data, index));
  }
  int32_t ZeroPoint(int64_t output) const {
    return zero_points.empty()
               ? 0
               : zero_points[zero_points.size() > 1 ? output : 0];
  }
  // Of all weights of one output, less their zero point. Wraps.
  int32_t IntegerSum(int64_t output) const;
  template <typename Sum>
  Sum Bias(int64_t output) const {
    return biases != nullptr ? LoadUnaligned<Sum>(biases, output) : Sum{0};
  }
};

// What follows is about the kinds of attributes/weighted_layer.h, and about
// kIntegerConv and kIntegerMatMul.

bool IsConvolution(const NodeView& node);
// A kIntegerConv or a kIntegerMatMul.
bool HasParameterOperands(const NodeView& node);

// Declines all but constant weights, and what no Arithmetic computes.
absl::Status SupportsWeights(const NodeView& node);

// Declines all but filters over one to three axes, whose shape is known.
absl::Status SupportsFilter(const NodeView& node);
// Both.
absl::Status SupportsConvolution(const NodeView& node);

// `input_channels` matters only to a convolution that states no groups. The
// strides of a kInputOutputSpatial filter hold for its first group.
Weights WeightsOf(const NodeView& node, int64_t input_channels);
// Of a convolution, with three axes.
SlidingWindow SlidingWindowOf(const NodeView& node);
// Whether a convolution has all three itself.
bool IsVolumetric(const NodeView& node);
// Not of a kTransposeConv.
Window WindowOf(const Weights& weights, const Operands& operands);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_WEIGHTS_H_
