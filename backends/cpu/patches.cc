#include "backends/cpu/patches.h"

#include <vector>

#include "backends/cpu/weights.h"

namespace assay::cpu {

PatchOrder::PatchOrder(const PatchGrid& grid, int64_t first, int64_t count)
    : shape_(grid.shape()) {
  std::array<uint8_t, kMostPatches> kinds;
  grid.ForEach(first, count, [&](int64_t i, Corner corner) {
    const bool is_high = grid.IsHigh(corner);
    kinds[i] = grid.IsWide(corner) ? (is_high ? 1 : 0) : (is_high ? 2 : 3);
  });
  uint8_t place = 0;
  for (size_t kind = 0; kind < ends_.size(); ++kind) {
    for (int64_t i = 0; i < count; ++i) {
      if (kinds[i] == kind) places_[i] = place++;
    }
    ends_[kind] = place;
  }
}

PatchOrder::Places PatchOrder::Needing(int point) const {
  const auto serves_last = [&](int index) {
    return index == shape_.inputs - 1 || (shape_.stride == 2 && index == 2);
  };
  const bool needs_high = serves_last(point / shape_.inputs);
  const bool needs_wide = serves_last(point % shape_.inputs);
  const int64_t first = needs_high ? ends_[0] : 0;
  return {first, ends_[needs_wide ? 1 : needs_high ? 2 : 3] - first};
}

double PatchesInItem(const NodeView& node, int size) {
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  const Shape& output = node.output().shape;
  const auto extent = [&](Along axis) {
    return output.rank() >= 4
               ? output[output.rank() - 4 + axis].value_or(kOpenExtent)
               : kOpenExtent;
  };
  double patches = IsVolumetric(node) ? extent(kZ) : 1;
  for (const Along axis : {kY, kX}) {
    patches *= static_cast<double>(PatchAxis{
        {.output = extent(axis), .dilation = axes[axis].dilation}, size}
                                       .count());
  }
  return patches;
}

}  // namespace assay::cpu
