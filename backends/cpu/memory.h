#ifndef ASSAY_BACKENDS_CPU_MEMORY_H_
#define ASSAY_BACKENDS_CPU_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/tensor_view.h"

namespace assay::cpu {

// Of numbers that are not negative.
constexpr int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return DivideUp(a, b) * b; }

// Zeroed bytes on the boundary of a cache line.
class AlignedBytes {
 public:
  AlignedBytes() = default;
  explicit AlignedBytes(int64_t size);
  // For weights, which stream through the processor faster in huge pages. Large
  // ones that are made in a row share those, and are freed together.
  static AlignedBytes Lasting(int64_t size);
  // The sum of the sizes that this thread has passed to Lasting().
  static int64_t LastingTotal();

  int64_t size() const { return size_; }
  template <typename T = std::byte>
  T* as() const {
    return reinterpret_cast<T*>(data_.get());
  }

 private:
  int64_t size_ = 0;
  std::shared_ptr<std::byte> data_;
};

// At least `bytes` for the calling thread's current tile, and some to spare for
// vectors that overhang it. All kernels share the memory, so it stays in cache.
// It only grows, and lasts until the thread's next call.
std::byte* TileMemory(int64_t bytes);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_MEMORY_H_
