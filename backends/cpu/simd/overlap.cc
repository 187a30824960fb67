#include "backends/cpu/simd/overlap.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/overlap.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

bool Overlaps(std::span<const BoxBlock> blocks, const std::array<float, 4>& box,
              float threshold) {
  const Floats d;
  const FloatVector top = hn::Set(d, box[0]);
  const FloatVector left = hn::Set(d, box[1]);
  const FloatVector bottom = hn::Set(d, box[2]);
  const FloatVector right = hn::Set(d, box[3]);
  const FloatVector area = (bottom - top) * (right - left);
  for (const BoxBlock& block : blocks) {
    for (size_t i = 0; i < BoxBlock::kSize; i += kLanes) {
      const FloatVector tops = hn::LoadU(d, &block.top[i]);
      const FloatVector lefts = hn::LoadU(d, &block.left[i]);
      const FloatVector bottoms = hn::LoadU(d, &block.bottom[i]);
      const FloatVector rights = hn::LoadU(d, &block.right[i]);
      const FloatVector shared =
          Greater(Lesser(bottoms, bottom) - Greater(tops, top), hn::Zero(d)) *
          Greater(Lesser(rights, right) - Greater(lefts, left), hn::Zero(d));
      const FloatVector areas = (bottoms - tops) * (rights - lefts);
      if (!hn::AllFalse(
              d, shared / (areas + area - shared) > hn::Set(d, threshold)))
        return true;
    }
  }
  return false;
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

bool OverlapsAny(Target target, std::span<const BoxBlock> blocks,
                 const std::array<float, 4>& box, float threshold) {
  return ASSAY_FOR_TARGET(target, Overlaps)(blocks, box, threshold);
}

}  // namespace assay::cpu
#endif
