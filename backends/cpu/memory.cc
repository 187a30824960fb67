#include "backends/cpu/memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

AlignedBytes::AlignedBytes(int64_t size)
    : size_(size), data_(new(kAlignment) std::byte[size]) {
  // Weights stream through the processor faster in huge pages. It is only
  // advice.
  constexpr uintptr_t kHugePage = 2 << 20;
  const int64_t skipped =
      static_cast<int64_t>(-reinterpret_cast<uintptr_t>(as()) % kHugePage);
  if (size - skipped >= kHugePage)
    madvise(as() + skipped, (size - skipped) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  std::fill_n(as(), size, std::byte{0});
}

std::byte* TileMemory(int64_t bytes) {
  thread_local AlignedBytes memory;
  const int64_t needed = bytes + 4 * kMaxVectorBytes;
  if (memory.size() < needed) memory = AlignedBytes(needed);
  return memory.as();
}

}  // namespace assay::cpu
