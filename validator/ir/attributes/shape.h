#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace assay {

// Kinds without attributes:
// kIdentity: (input) -> output.
// kExpandDims: (input, axes) -> output, with an extent of 1 at those of its
//   axes.
// kRank: (input) -> its rank, as an int32 scalar.
// kSize: (input) -> its number of elements, as an int64 scalar.
// kBroadcastShapes: (extents, extents) -> the extents that both broadcast to.
// kFill: (extents, scalar) -> output.
// kZerosLike: (input) -> output, with every stored value 0.

// kReshape: (input, extents?) -> output. One extent may be -1, for whatever
// keeps the number of elements.
struct ReshapeAttributes {
  // If set, used when the operand is absent, or is not a vector.
  std::optional<std::vector<int64_t>> extents;
  // A 0 stands for the input's extent on the same axis.
  bool zero_copies = false;
  // Beside an extent of 0, where any would fit, -1 is worked out as if each 0
  // were 1. Otherwise it is a fault there.
  bool open_ignores_zeros = true;
};

// kSqueeze: (input, axes?) -> output, without some axes of extent 1. Axes may
// be negative or repeated. None stands for every axis of extent 1.
struct SqueezeAttributes {
  // Used when the operand is absent.
  std::vector<int64_t> axes;
};

// kFlatten: (input) -> matrix.
struct FlattenAttributes {
  // The first axis that goes into the columns, in [-rank, rank].
  int axis = 1;
};

// kShape: (input) -> its extents from `start` up to `end`, as an int32 or int64
// vector. Both count from the back if negative, and are clamped.
struct ShapeAttributes {
  int64_t start = 0;
  int64_t end = INT64_MAX;

  template <typename Extent>
  std::span<const Extent> Select(const std::vector<Extent>& extents) const {
    const auto position = [rank = std::ssize(extents)](int64_t given) {
      return std::clamp<int64_t>(given < 0 ? given + rank : given, 0, rank);
    };
    return std::span(extents)
        .first(std::max(position(start), position(end)))
        .subspan(position(start));
  }
};

// kRange: (start, limit, step) -> output [count].
struct RangeAttributes {
  // A step away from the limit gives no elements. Otherwise it is a fault.
  bool may_lead_away = false;
  // Of float32, where 0.3 / 0.1 is then 3 rather than just over.
  bool counts_in_single_precision = true;
};

// kOneHot: (indices, depth, on value, off value) -> output, or (indices, depth,
// [off value, on value]) -> output. An index outside the depth, or with a
// fraction, gives only off values.
struct OneHotAttributes {
  // Of the output, where the extent is `depth`. May be negative.
  int axis = -1;
  // A negative index counts from the back.
  bool negative_indices = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SHAPE_H_
