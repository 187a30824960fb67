#include "backends/runtime/arena_planner.h"

namespace assay {

int64_t ArenaPlanner::Allocate(int64_t bytes) {
  bytes = AlignedSize(bytes);
  const auto fit = gaps_by_size_.lower_bound({bytes, 0});
  if (fit == gaps_by_size_.end()) {
    const int64_t offset = std::exchange(top_, SaturatingAdd(top_, bytes));
    size_ = std::max(size_, top_);
    return offset;
  }
  const auto [gap, offset] = *fit;
  RemoveGap(offset, gap);
  if (gap > bytes) AddGap(offset + bytes, gap - bytes);
  return offset;
}

void ArenaPlanner::Free(int64_t offset, int64_t bytes) {
  int64_t end = SaturatingAdd(offset, AlignedSize(bytes));
  if (const auto next = gaps_by_offset_.find(end);
      next != gaps_by_offset_.end()) {
    end += next->second;
    RemoveGap(next->first, next->second);
  }
  if (const auto next = gaps_by_offset_.lower_bound(offset);
      next != gaps_by_offset_.begin()) {
    const auto [start, gap] = *std::prev(next);
    if (start + gap == offset) {
      offset = start;
      RemoveGap(start, gap);
    }
  }
  if (end == top_) {
    top_ = offset;
  } else {
    AddGap(offset, end - offset);
  }
}

void ArenaPlanner::AddGap(int64_t offset, int64_t bytes) {
  gaps_by_offset_.emplace(offset, bytes);
  gaps_by_size_.emplace(bytes, offset);
}

void ArenaPlanner::RemoveGap(int64_t offset, int64_t bytes) {
  gaps_by_offset_.erase(offset);
  gaps_by_size_.erase({bytes, offset});
}

}  // namespace assay
