#include "backends/opencl/operators/box.h"

#include "backends/opencl/operators/common.h"

namespace assay::opencl {
namespace {

BoxLayout Describe(const Region& a, const Region& b) {
  BoxLayout layout = {.box = {.rows = 1, .rank = a.rank()}};
  for (int inner = 0; inner < a.rank(); ++inner) {
    const int axis = a.rank() - 1 - inner;
    layout.box.extents[inner] = a.extents[axis];
    layout.a.along[inner] = a.strides[axis];
    layout.b.along[inner] = b.strides[axis];
    if (inner > 0) layout.box.rows *= layout.box.extents[inner];
  }
  return layout;
}

}  // namespace

absl::Status SupportsBox(const Tensor& tensor) {
  if (tensor.shape.has_rank() && tensor.shape.rank() <= kMaxAxes) {
    return absl::OkStatus();
  }
  return Decline("it takes a known rank of at most %d", int{kMaxAxes});
}

BoxLayout BoxLayout::Of(Region a, Region b) {
  MergeAxes(a, b);
  return Describe(a, b);
}

BoxLayout BoxLayout::OfVectors(Region region) {
  Region copy = region;
  MergeAxes(region, copy);
  // Such a stride means that an axis was merged away, so there is room.
  if (region.strides.back() > 1) {
    region.extents.push_back(1);
    region.strides.push_back(1);
  }
  return Describe(region, region);
}

Items BoxLayout::items() const {
  return {box.rows * VectorCount(box.extents[0])};
}

}  // namespace assay::opencl
