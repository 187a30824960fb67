#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CROPPING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CROPPING_H_

#include <cstdint>
#include <optional>
#include <vector>

namespace assay {

// Kinds without attributes:
// kAxisSlice: (input, starts, ends, axes?, steps?) -> output. The vectors have
//   one element for each sliced axis. ResolveAxisSlice() gives the meaning.

// kCropOrPad: (input, extents) -> output, which has the input in its middle and
// zeros around it. An odd difference is made up at the back.
struct CropOrPadAttributes {
  // What `extents` are of, if not of all axes. May be negative.
  std::optional<std::vector<int64_t>> axes;
};

// kTriangle: (matrices [..., m, n], k?) -> output, with zeros on one side of
// the diagonal where column - row is k, or else 0.
struct TriangleAttributes {
  // Which side is kept.
  bool upper = true;
};

// kEye: (matrix) -> a matrix of its shape and of any type, that is 0 but for 1
// on one diagonal.
struct EyeAttributes {
  // Column - row.
  int64_t diagonal = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CROPPING_H_
