#include "backends/runtime/memory.h"

#include <sanitizer/asan_interface.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/runtime/arena_planner.h"
#include "base/saturating.h"
#include "base/status_macros.h"

namespace assay {

absl::Status MemoryBudget::Take(int64_t bytes) {
  if (whole_ != nullptr) RETURN_IF_ERROR(whole_->Take(bytes));
  for (int64_t used = used_;;) {
    const int64_t total = SaturatingAdd(used, bytes);
    if (total > limits_.max_memory_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("it needs ", total, " bytes of memory or more, over ",
                       DescribeLimit(limits_, &Limits::max_memory_bytes)));
    }
    if (used_.compare_exchange_weak(used, total)) return absl::OkStatus();
  }
}

void MemoryBudget::GiveBack(int64_t bytes) {
  if (bytes == 0) return;
  used_ -= bytes;
  if (whole_ != nullptr) whole_->GiveBack(bytes);
}

absl::Status HostBuffer::Reserve(int64_t bytes, MemoryBudget& budget) {
  if (data_ == nullptr || bytes > capacity_)
    RETURN_IF_ERROR(Grow(bytes, budget));
  ASAN_POISON_MEMORY_REGION(data(), capacity_);
  ASAN_UNPOISON_MEMORY_REGION(data(), bytes);
  return absl::OkStatus();
}

absl::Status HostBuffer::Grow(int64_t bytes, MemoryBudget& budget) {
  data_.reset();
  budget.GiveBack(std::exchange(capacity_, 0));
  const int64_t capacity = AlignedSize(bytes);
  RETURN_IF_ERROR(budget.Take(capacity));
  data_.reset(
      static_cast<std::byte*>(std::aligned_alloc(kTensorAlignment, capacity)));
  if (data_ == nullptr) {
    budget.GiveBack(capacity);
    return absl::ResourceExhaustedError(absl::StrCat(
        "there is no room for ", capacity,
        " more bytes, in the system or under a server's --max-worker-bytes"));
  }
  capacity_ = capacity;
  return absl::OkStatus();
}

}  // namespace assay
