#ifndef ASSAY_BACKENDS_RUNTIME_ARENA_PLANNER_H_
#define ASSAY_BACKENDS_RUNTIME_ARENA_PLANNER_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "backends/tensor_view.h"
#include "base/saturating.h"

namespace assay {

// `bytes` rounded up to a whole, non-zero number of alignment units.
constexpr int64_t AlignedSize(int64_t bytes) {
  constexpr auto kUnit = static_cast<int64_t>(kTensorAlignment);
  return SaturatingAdd(std::max<int64_t>(bytes, 1), kUnit - 1) / kUnit * kUnit;
}

// Lays tensors out in one block of memory, in the order of execution, giving
// each the smallest gap that fits. Logarithmic time for each call.
class ArenaPlanner {
 public:
  // Returns an aligned offset.
  int64_t Allocate(int64_t bytes);
  void Free(int64_t offset, int64_t bytes);

  int64_t size() const { return size_; }

 private:
  void AddGap(int64_t offset, int64_t bytes);
  void RemoveGap(int64_t offset, int64_t bytes);

  std::map<int64_t, int64_t> gaps_by_offset_;
  // (bytes, offset)
  std::set<std::pair<int64_t, int64_t>> gaps_by_size_;
  // Everything from here on is free.
  int64_t top_ = 0;
  int64_t size_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_ARENA_PLANNER_H_
