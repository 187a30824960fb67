#include "backends/reference/suppression.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/simd/overlap.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/temporary_memory.h"

namespace assay::cpu {
namespace {

using reference::Box;
using reference::Candidate;

class KeptBoxes {
 public:
  KeptBoxes(Target target, float threshold)
      : target_(target), threshold_(threshold) {}

  // False if one of the boxes so far hides it.
  bool Add(const Box& box) {
    // It neither hides nor is hidden.
    if (!(box.area() > 0)) return true;
    if (OverlapsAny(target_, blocks_,
                    {box.top, box.left, box.bottom, box.right}, threshold_))
      return false;
    const size_t lane = count_++ % BoxBlock::kSize;
    BoxBlock& block = lane == 0 ? blocks_.emplace_back() : blocks_.back();
    block.top[lane] = box.top;
    block.left[lane] = box.left;
    block.bottom[lane] = box.bottom;
    block.right[lane] = box.right;
    return true;
  }

 private:
  Target target_;
  float threshold_;
  std::vector<BoxBlock> blocks_;
  size_t count_ = 0;
};

absl::StatusOr<std::vector<Candidate>> KeepBest(
    Target target, KernelContext& context, std::span<const Box> boxes,
    std::vector<Candidate> candidates, float threshold, int64_t most) {
  static constexpr char kAccount = 0;
  RETURN_IF_ERROR(reference::ChargePeak(
      context, &kAccount,
      std::clamp<int64_t>(most, 0, std::ssize(candidates)) * sizeof(Box)));
  // Mostly, few of the candidates are needed, so they are not all sorted.
  const auto worse = [](const Candidate& a, const Candidate& b) {
    return Better(b, a);
  };
  std::ranges::make_heap(candidates, worse);
  KeptBoxes kept_boxes(target, threshold);
  std::vector<Candidate> kept;
  for (; !candidates.empty() && std::ssize(kept) < most;
       candidates.pop_back()) {
    RETURN_IF_ERROR(context.CheckRunning());
    std::ranges::pop_heap(candidates, worse);
    if (kept_boxes.Add(boxes[candidates.back().box]))
      kept.push_back(candidates.back());
  }
  return kept;
}

std::unique_ptr<Kernel> CompileSuppression(const NodeView& /*node*/,
                                           Target target) {
  return MakePlainKernel([target](KernelContext& context) {
    return reference::SuppressByClass(context,
                                      std::bind_front(KeepBest, target));
  });
}

}  // namespace

const KernelEntry kClassSuppressionKernel = {OpKind::kClassSuppression,
                                             SupportsEvery, CompileSuppression};

}  // namespace assay::cpu
