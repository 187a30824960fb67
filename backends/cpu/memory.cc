#include "backends/cpu/memory.h"

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

AlignedBytes::AlignedBytes(int64_t size)
    : size_(size), data_(new(kAlignment) std::byte[size]()) {}

std::byte* TileMemory(int64_t bytes) {
  thread_local AlignedBytes memory;
  const int64_t needed = bytes + 4 * kMaxVectorBytes;
  if (memory.size() < needed) memory = AlignedBytes(needed);
  return memory.as();
}

}  // namespace assay::cpu
