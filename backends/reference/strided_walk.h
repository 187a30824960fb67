#ifndef ASSAY_BACKENDS_REFERENCE_STRIDED_WALK_H_
#define ASSAY_BACKENDS_REFERENCE_STRIDED_WALK_H_

#include <cstdint>
#include <vector>

#include "validator/ir/shape.h"

namespace assay::reference {

// Yields the offsets of a box of elements in row-major order, then starts over.
class StridedWalk {
 public:
  // For each element of `result`, the element of `operand` that broadcasts to
  // it.
  static StridedWalk Broadcasting(const Extents& operand,
                                  const Extents& result) {
    StridedWalk walk;
    int64_t stride = 1;
    for (int back = 1; back <= std::ssize(result); ++back) {
      const int64_t own =
          back <= std::ssize(operand) ? operand.end()[-back] : 1;
      walk.AddOuterAxis(result.end()[-back], own == 1 ? 0 : stride);
      stride *= own;
    }
    return walk;
  }

  void AddOuterAxis(int64_t extent, int64_t stride) {
    if (extent != 1) axes_.push_back({.extent = extent, .stride = stride});
    count_ *= extent;
  }

  // The offsets in one round.
  int64_t count() const { return count_; }

  int64_t Next() {
    const int64_t current = offset_;
    for (Axis& axis : axes_) {
      offset_ += axis.stride;
      if (++axis.index < axis.extent) break;
      offset_ -= axis.stride * axis.extent;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    int64_t extent;
    int64_t stride;
    int64_t index = 0;
  };

  // The innermost first.
  std::vector<Axis> axes_;
  int64_t count_ = 1;
  int64_t offset_ = 0;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_STRIDED_WALK_H_
