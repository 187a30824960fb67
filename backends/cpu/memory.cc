#include "backends/cpu/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <new>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {
namespace {

constexpr int64_t kHugePage = 2 << 20;

thread_local int64_t lasting_total = 0;

std::shared_ptr<std::byte> Allocate(int64_t size, size_t alignment) {
  const std::align_val_t boundary{alignment};
  return {new (boundary) std::byte[size],
          [boundary](std::byte* data) { ::operator delete[](data, boundary); }};
}

// Hands out parts of a block in order. Only the pages that are touched take
// memory.
class HugePages {
 public:
  std::shared_ptr<std::byte> Take(int64_t size) {
    constexpr int64_t kBlockBytes = 32 * kHugePage;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<std::byte> block = block_.lock();
    if (block == nullptr || used_ + size > capacity_) {
      capacity_ = std::max(kBlockBytes, RoundUp(size, kHugePage));
      block_ = block = Allocate(capacity_, kHugePage);
      used_ = 0;
      // Only advice, so it may fail.
      madvise(block.get(), capacity_, MADV_HUGEPAGE);
    }
    std::byte* part = block.get() + used_;
    used_ += RoundUp(size, kTensorAlignment);
    return {block, part};
  }

 private:
  std::mutex mutex_;
  std::weak_ptr<std::byte> block_;
  int64_t capacity_ = 0;
  int64_t used_ = 0;
};

}  // namespace

AlignedBytes::AlignedBytes(int64_t size)
    : size_(size), data_(Allocate(size, kTensorAlignment)) {
  std::fill_n(as(), size, std::byte{0});
}

int64_t AlignedBytes::LastingTotal() { return lasting_total; }

AlignedBytes AlignedBytes::Lasting(int64_t size) {
  lasting_total += size;
  if (size < kHugePage / 8) return AlignedBytes(size);
  static auto& pages = *new HugePages;
  AlignedBytes bytes;
  bytes.size_ = size;
  bytes.data_ = pages.Take(size);
  std::fill_n(bytes.as(), size, std::byte{0});
  return bytes;
}

std::byte* TileMemory(int64_t bytes) {
  thread_local AlignedBytes memory;
  const int64_t needed = bytes + 4 * kMaxVectorBytes;
  if (memory.size() < needed) memory = AlignedBytes(needed);
  return memory.as();
}

}  // namespace assay::cpu
