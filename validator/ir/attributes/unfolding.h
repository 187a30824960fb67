#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_UNFOLDING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_UNFOLDING_H_

#include <cstdint>
#include <vector>

#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay {

// These kinds have their channels first.

// kDeformableConv: (input, filter, bias?, offsets, mask?) -> output. A
// convolution that moves each tap by an offset, interpolates the input there
// with zeros around it, and multiplies by the mask. The mask is
// [batch, offset_groups * taps, output positions...], and the offsets have one
// channel for each spatial axis where the mask has one.
struct DeformableConvAttributes {
  ConvAttributes convolution;
  // How many runs of input channels have offsets of their own.
  int64_t offset_groups = 1;
};

inline constexpr int kDeformOffsets = 3;
inline constexpr int kDeformMask = 4;

// kMaxUnpool: (input, indices, output shape?) -> output. Writes each element at
// its index in the flattened tensor that the window reaches, and 0 elsewhere. A
// larger output shape adds zeros at the end of each axis.
struct MaxUnpoolAttributes {
  SlidingWindow window;
  std::vector<int64_t> extents;
};

// kColumnsToImage: (columns, image extents, window extents) -> image. Adds up
// columns [batch, channels * taps, window positions] where the window lies.
struct ColumnsToImageAttributes {
  SlidingWindow window;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_UNFOLDING_H_
