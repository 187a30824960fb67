#include "backends/cpu/patches.h"

#include <vector>

#include "backends/cpu/weights.h"

namespace assay::cpu {

double PatchesInItem(const NodeView& node, int size) {
  // An image of open size is taken to be large.
  constexpr int64_t kLarge = 64;
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  const Shape& output = node.output().shape;
  const auto extent = [&](Along axis) {
    return output.rank() >= 4
               ? output[output.rank() - 4 + axis].value_or(kLarge)
               : kLarge;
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
