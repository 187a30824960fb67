#include "backends/cpu/strided_copy.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/tasks.h"
#include "backends/thread_pool.h"

namespace assay::cpu {

StridedCopy::StridedCopy(Target target, int64_t element_bytes, Region source,
                         Region destination)
    : from_offset_(source.offset * element_bytes),
      to_offset_(destination.offset * element_bytes),
      work_(kElementWork * Product(source.extents) * element_bytes /
            kWordBytes),
      grid_{.run_bytes = element_bytes} {
  MergeAxes(source, destination);
  int axis = source.rank() - 1;
  if (source.strides[axis] == 1 && destination.strides[axis] == 1)
    grid_.run_bytes *= source.extents[axis--];
  for (; axis >= 0; --axis) {
    loops_.push_back({source.extents[axis],
                      source.strides[axis] * element_bytes,
                      destination.strides[axis] * element_bytes});
  }
  ChooseGrid();
  copier_ = ChooseCopier(target, grid_);
}

void StridedCopy::ChooseGrid() {
  constexpr int64_t kShortLoop = 4;
  constexpr int64_t kShortRun = 16;
  constexpr int64_t kSmallGrid = 16;
  loops_.resize(std::max<size_t>(loops_.size(), 2));
  // The loop along which the source is dense goes next to that of the target.
  const auto dense =
      std::ranges::find(loops_.begin() + 1, loops_.end(), grid_.run_bytes,
                        &RowCopy::Loop::from_stride);
  if (dense != loops_.end()) std::rotate(loops_.begin() + 1, dense, dense + 1);
  // A tiny grid would not repay its call, so it takes a longer loop in.
  if (loops_[0].count * loops_[1].count < kSmallGrid &&
      grid_.run_bytes <= kShortRun) {
    const auto longer = std::find_if(
        loops_.begin() + 2, loops_.end(),
        [](const RowCopy::Loop& loop) { return loop.count >= kSmallGrid; });
    if (longer != loops_.end()) std::rotate(loops_.begin(), longer, longer + 1);
  }
  grid_.inner = loops_[0];
  grid_.outer = loops_[1];
  loops_.erase(loops_.begin(), loops_.begin() + 2);
  // Short runs need a long inner loop, and threads split the outer one.
  if (grid_.run_bytes <= kShortRun
          ? grid_.inner.count < std::min(kShortLoop, grid_.outer.count)
          : grid_.outer.count == 1) {
    std::swap(grid_.inner, grid_.outer);
  }
}

void StridedCopy::Walk(size_t depth, const std::byte* from,
                       std::byte* to) const {
  if (depth == 0) return copier_(grid_, from, to);
  const RowCopy::Loop& loop = loops_[depth - 1];
  for (int64_t i = 0; i < loop.count; ++i)
    Walk(depth - 1, from + i * loop.from_stride, to + i * loop.to_stride);
}

void StridedCopy::Run(const std::byte* from, std::byte* to) const {
  Walk(loops_.size(), from + from_offset_, to + to_offset_);
}

absl::Status StridedCopy::Run(KernelContext& context, const std::byte* from,
                              std::byte* to) const {
  if (ThreadsFor(work_, context.threads().size()) == 1) {
    Run(from, to);
    return absl::OkStatus();
  }
  const RowCopy::Loop& top = loops_.empty() ? grid_.outer : loops_.back();
  return ForEachPart(
      context, top.count, work_ / top.count, [&](int64_t begin, int64_t size) {
        const std::byte* source = from + from_offset_ + begin * top.from_stride;
        std::byte* target = to + to_offset_ + begin * top.to_stride;
        if (loops_.empty()) {
          CopyGrid part = grid_;
          part.outer.count = size;
          return copier_(part, source, target);
        }
        for (int64_t i = 0; i < size; ++i)
          Walk(loops_.size() - 1, source + i * top.from_stride,
               target + i * top.to_stride);
      });
}

}  // namespace assay::cpu
