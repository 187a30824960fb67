#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_

#include <cstdint>
#include <vector>

namespace assay {

// Kinds without attributes:
// kIdentity: (input) -> output.
// kExpandDims: (input, axis) -> output, with an extent of 1 at that axis.
// kShape: (input) -> its extents [rank], as int32 or int64.
// kRank: (input) -> its rank, as an int32 scalar.
// kBroadcastShapes: (extents, extents) -> the extents that both broadcast to.
// kFill: (extents, scalar) -> output.
// kZerosLike: (input) -> output, with every stored value 0.
// kRange: (start, limit, step) -> output [count].

// kReshape: (input, extents?) -> output. One extent may be -1, for whatever
// keeps the number of elements.
struct ReshapeAttributes {
  // Used when the operand is absent, or is not a vector.
  std::vector<int64_t> extents;
};

// kSqueeze: (input) -> output, without some axes of extent 1.
struct SqueezeAttributes {
  // May be negative or repeated. Empty for every axis of extent 1.
  std::vector<int64_t> axes;
};

// kOneHot: (indices, depth, on value, off value) -> output. An index outside
// [0, depth) gives only off values.
struct OneHotAttributes {
  // Of the output, where the extent is `depth`. May be negative.
  int axis = -1;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_
