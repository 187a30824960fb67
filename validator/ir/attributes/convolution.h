#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_

#include <cstdint>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/sliding_window.h"
#include "validator/ir/data_type.h"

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

struct FilterAxes {
  int output;
  int input;
  int first_spatial;
};

constexpr FilterAxes AxesOf(FilterLayout layout, int spatial_rank) {
  switch (layout) {
    case FilterLayout::kOutputFirst:
      return {0, spatial_rank + 1, 1};
    case FilterLayout::kDepthwise:
      return {spatial_rank + 1, 0, 1};
    case FilterLayout::kSpatialInputOutput:
      return {spatial_rank + 1, spatial_rank, 0};
    case FilterLayout::kSpatialOutputInput:
      return {spatial_rank, spatial_rank + 1, 0};
  }
  return {};
}

// kConv: (input, filter, bias?) -> output. The number of groups is the input's
// channels over the filter's.
// kTransposeConv: (input, filter, bias?, output shape) -> output. Convolving
// the output by `window` gives the input's extents.
struct ConvAttributes {
  SlidingWindow window;
  FilterLayout filter_layout = FilterLayout::kOutputFirst;
  Activation activation = Activation::kNone;
  // What int16 products are summed in, unless the type of the bias decides.
  DataType sum_type = DataType::kUnknown;

  FilterAxes filter_axes() const {
    return AxesOf(filter_layout, static_cast<int>(window.axes.size()));
  }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
