#ifndef ASSAY_BACKENDS_CPU_SIMD_OVERLAP_H_
#define ASSAY_BACKENDS_CPU_SIMD_OVERLAP_H_

#include <array>
#include <cstddef>
#include <span>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Boxes side by side. Room that holds none has zeros.
struct BoxBlock {
  static constexpr size_t kSize = 16;

  std::array<float, kSize> top, left, bottom, right;
};

// Whether the intersection over union of `box` with any of `blocks` is above
// `threshold`, which is not negative. It rounds as the reference does. All
// boxes have an area above 0, and `box` has its sides in the order above.
bool OverlapsAny(Target target, std::span<const BoxBlock> blocks,
                 const std::array<float, 4>& box, float threshold);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_OVERLAP_H_
