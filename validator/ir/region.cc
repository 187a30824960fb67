#include "validator/ir/region.h"

namespace assay {

Region Region::Whole(const Extents& extents) {
  Region region = {0, extents, std::vector<int64_t>(extents.size(), 1)};
  for (int axis = region.rank() - 1; axis > 0; --axis) {
    region.strides[axis - 1] = region.strides[axis] * extents[axis];
  }
  return region;
}

Region Region::Box(const Extents& whole, std::span<const int64_t> begins,
                   std::span<const int64_t> extents) {
  Region region = Whole(whole);
  for (int axis = 0; axis < region.rank(); ++axis) {
    region.offset += begins[axis] * region.strides[axis];
    region.extents[axis] = extents[axis];
  }
  return region;
}

Region Region::Sliced(int axis, int64_t begin, int64_t count,
                      int64_t step) const {
  Region region = *this;
  region.extents[axis] = count;
  // Where they are never used, `begin` and `step` may be large enough to
  // overflow.
  if (count > 0) region.offset += begin * strides[axis];
  if (count > 1) region.strides[axis] *= step;
  return region;
}

Region Region::Permuted(std::span<const int64_t> permutation) const {
  Region region = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    const int64_t source = (permutation[axis] + rank()) % rank();
    region.extents[axis] = extents[source];
    region.strides[axis] = strides[source];
  }
  return region;
}

std::vector<int64_t> Region::Positions() const {
  std::vector<int64_t> positions(Product(extents), offset);
  for (int64_t i = 0; i < std::ssize(positions); ++i) {
    int64_t rest = i;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      positions[i] += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
  }
  return positions;
}

void MergeAxes(Region& a, Region& b) {
  int kept = 0;
  for (int axis = 0; axis < a.rank(); ++axis) {
    const int64_t extent = a.extents[axis];
    if (extent == 1) continue;
    if (kept > 0 && a.strides[kept - 1] == a.strides[axis] * extent &&
        b.strides[kept - 1] == b.strides[axis] * extent) {
      a.extents[kept - 1] *= extent;
    } else {
      a.extents[kept++] = extent;
    }
    a.strides[kept - 1] = a.strides[axis];
    b.strides[kept - 1] = b.strides[axis];
  }
  if (kept == 0) {
    a.extents = b.extents = a.strides = b.strides = {1};
    return;
  }
  a.extents.resize(kept);
  a.strides.resize(kept);
  b.strides.resize(kept);
  b.extents = a.extents;
}

}  // namespace assay
