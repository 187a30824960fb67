#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_

#include <cstdint>
#include <vector>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/epilogue.h"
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
  // [O, I, spatial...]
  kOutputInputSpatial,
  // [I * groups, O / groups, spatial...]
  kInputOutputSpatial,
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
    case FilterLayout::kOutputInputSpatial:
      return {0, 1, 2};
    case FilterLayout::kInputOutputSpatial:
      return {1, 0, 2};
  }
  return {};
}

// kConv: (input, filter, bias?, residual?) -> output.
// kTransposeConv: (input, filter, bias?, output shape?) -> output. Convolving
// the output by `window` gives the input's extents. Without an output shape or
// `output_extents`, the output is all that the window reaches, less the
// padding; `same_padding` leaves at most input * stride of it.
struct ConvAttributes {
  SlidingWindow window;
  FilterLayout filter_layout = FilterLayout::kOutputFirst;
  Activation activation = Activation::kNone;
  // What int16 products are summed in, unless the type of the bias decides.
  DataType sum_type = DataType::kUnknown;
  // 0 stands for the input's channels over the filter's in a kConv, and for 1
  // in a kTransposeConv.
  int64_t groups = 0;
  // The filter's spatial extents, if the file repeats them.
  std::vector<int64_t> filter_extents;
  // Of a kTransposeConv with `same_padding`: the output's spatial extents,
  // which two ignored numbers may precede.
  std::vector<int64_t> output_extents;
  // Of a kConv.
  Epilogue epilogue;

  FilterAxes filter_axes() const {
    return AxesOf(filter_layout, static_cast<int>(window.axes.size()));
  }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVOLUTION_H_
