#include "backends/cpu/loops.h"

#include <algorithm>

namespace assay::cpu {

Extents StridesOf(const Extents& dims, size_t rank) {
  Extents strides(rank);
  int64_t stride = 1;
  for (size_t i = 1; i <= dims.size(); ++i) {
    const int64_t extent = dims[dims.size() - i];
    strides[rank - i] = extent == 1 ? 0 : stride;
    stride *= extent;
  }
  return strides;
}

LoopNest::LoopNest(const Extents& dims, const Extents& a_strides,
                   const Extents& b_strides, int kernel_loops,
                   const Extents& c_strides)
    : kernel_loops_(kernel_loops) {
  for (size_t axis = dims.size(); axis-- > 0;) {
    const Loop loop = {dims[axis], a_strides[axis], b_strides[axis],
                       c_strides.empty() ? 0 : c_strides[axis]};
    if (loop.count == 1) continue;
    if (!loops_.empty() &&
        loop.a_stride == loops_.back().count * loops_.back().a_stride &&
        loop.b_stride == loops_.back().count * loops_.back().b_stride &&
        loop.c_stride == loops_.back().count * loops_.back().c_stride) {
      loops_.back().count *= loop.count;
    } else {
      loops_.push_back(loop);
    }
  }
  loops_.resize(std::max<size_t>(loops_.size(), kernel_loops));
  for (size_t i = kernel_loops; i < loops_.size(); ++i)
    outer_count_ *= loops_[i].count;
}

LoopNest::Offsets LoopNest::Start(int64_t call) const {
  Offsets offsets;
  for (size_t i = kernel_loops_; i < loops_.size() && call > 0; ++i) {
    const int64_t index = call % loops_[i].count;
    offsets.a += index * loops_[i].a_stride;
    offsets.b += index * loops_[i].b_stride;
    offsets.c += index * loops_[i].c_stride;
    call /= loops_[i].count;
  }
  return offsets;
}

}  // namespace assay::cpu
