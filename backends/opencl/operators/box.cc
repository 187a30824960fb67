#include "backends/opencl/operators/box.h"

#include <algorithm>

#include "backends/opencl/operators/common.h"

namespace assay::opencl {
namespace {

BoxLayout Describe(const Region& a, const Region& b) {
  const Walk walk = UnmergedWalk(a);
  return {walk.box, walk.strides, UnmergedWalk(b).strides};
}

}  // namespace

absl::Status SupportsBox(const Tensor& tensor) {
  if (tensor.shape.has_rank() && tensor.shape.rank() <= kMaxAxes) {
    return absl::OkStatus();
  }
  return Decline("it takes a known rank of at most %d", int{kMaxAxes});
}

Walk UnmergedWalk(const Region& region) {
  Walk walk = {
      .box = {.rows = 1, .rank = std::max(region.rank(), 1), .extents = {1}}};
  for (int inner = 0; inner < region.rank(); ++inner) {
    const int axis = region.rank() - 1 - inner;
    walk.box.extents[inner] = region.extents[axis];
    walk.strides.along[inner] = region.strides[axis];
    if (inner > 0) walk.box.rows *= walk.box.extents[inner];
  }
  return walk;
}

Walk WalkOf(const Region& region) {
  const BoxLayout layout = BoxLayout::Of(region, region);
  return {layout.box, layout.a};
}

Walk ChannelWalk(int64_t count, int64_t channels, int64_t inner) {
  return WalkOf({.extents = {count / channels / inner, channels, inner},
                 .strides = {0, 1, 0}});
}

Box Rows(int64_t count, int64_t length) {
  return UnmergedWalk(Region::Whole({count / length, length})).box;
}

Items VectorsOf(const Box& box) {
  return {box.rows * VectorCount(box.extents[0])};
}

BoxLayout BoxLayout::Of(Region a, Region b) {
  MergeAxes(a, b);
  return Describe(a, b);
}

}  // namespace assay::opencl
