#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_WEIGHTS_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_WEIGHTS_H_

// The constants of a convolution or a fully connected layer, as
// kernels/convolution.cl reads them.

#include <cstdint>

#include "backends/opencl/operators/common.h"

namespace assay::opencl {

// A layer's weights as a matrix, with one column for each output channel. The
// kernels read it by rows, with each group's columns padded to whole vectors.
struct WeightMatrix {
  // Requires static weights, and of a convolution a static count of input
  // channels.
  static WeightMatrix Of(const NodeView& layer);

  int64_t rows() const { return height * width * depth; }
  int64_t group_channels() const { return channels / groups; }
  int64_t group_vectors() const { return VectorCount(group_channels()); }
  int64_t vectors() const { return groups * group_vectors(); }
  int64_t packed_count() const { return rows() * vectors() * kLanes; }

  int64_t height = 1;
  int64_t width = 1;
  int64_t depth = 1;
  int64_t channels = 0;
  // A depthwise filter counts as one group of depth 1.
  int64_t groups = 1;
  // The model stores the matrix by rows. Otherwise it does so by columns.
  bool depthwise = false;
};

absl::StatusOr<Constant> UploadWeights(const NodeView& layer,
                                       const WeightMatrix& matrix,
                                       Device& device);

// An IntegerChannel for each output channel of a quantized layer, and otherwise
// a FloatChannel.
absl::StatusOr<Constant> UploadChannels(const NodeView& layer, int64_t channels,
                                        Device& device);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_WEIGHTS_H_
