#ifndef ASSAY_VALIDATOR_IR_REGION_H_
#define ASSAY_VALIDATOR_IR_REGION_H_

#include <cstdint>
#include <span>
#include <vector>

#include "validator/ir/shape.h"

namespace assay {

// Elements of a dense tensor, seen as a tensor of their own: that at `index` is
// the dense tensor's element offset + sum(index[axis] * strides[axis]). Slices,
// transposes, reversals and broadcasts are all regions.
struct Region {
  int64_t offset = 0;
  Extents extents;
  // In elements. May be negative, or 0 to repeat.
  std::vector<int64_t> strides;

  static Region Whole(const Extents& extents);
  // The part with these extents whose first element is at `begins`.
  static Region Box(const Extents& whole, std::span<const int64_t> begins,
                    std::span<const int64_t> extents);

  int rank() const { return static_cast<int>(extents.size()); }

  // Keeps `count` indices of one axis: begin, begin + step, and so on.
  Region Sliced(int axis, int64_t begin, int64_t count, int64_t step = 1) const;
  // Axis i becomes what axis permutation[i] was. An entry may be negative.
  Region Permuted(std::span<const int64_t> permutation) const;

  // Of each element in the dense tensor, in row-major order.
  std::vector<int64_t> Positions() const;
};

// Rewrites two regions with equal extents to the fewest axes, at least one,
// that pair the same elements in the same order.
void MergeAxes(Region& a, Region& b);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_REGION_H_
