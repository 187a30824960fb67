#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_RESIZE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_RESIZE_H_

#include <cstdint>

namespace assay {

enum class Interpolation : uint8_t { kNearest, kLinear };

// kResize: (input [batch, height, width, channels], size [2]) -> output, whose
// height and width are `size`.
struct ResizeAttributes {
  Interpolation interpolation = Interpolation::kNearest;
  // The first and the last pixels of input and output coincide.
  bool align_corners = false;
  // A pixel lies at its index plus a half.
  bool half_pixel = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_RESIZE_H_
