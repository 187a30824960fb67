#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_

#include <cstdint>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay {

// The axes of a filter. O counts all output channels, I the input channels of
// one group.
enum class FilterLayout : uint8_t {
  // [O, spatial..., I]
  kOutputFirst,
  // [1, spatial..., O], with one group for each input channel.
  kDepthwise,
  // [spatial..., I, O]
  kSpatialInputOutput,
  // [spatial..., O, I]
  kSpatialOutputInput,
};

// kConv: (input, filter, bias?) -> output. The number of groups is the input's
// channels over the filter's.
// kTransposeConv: (input, filter, bias?, output shape) -> output.
struct ConvAttributes {
  SlidingWindow window;
  FilterLayout filter_layout = FilterLayout::kOutputFirst;
  Activation activation = Activation::kNone;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
