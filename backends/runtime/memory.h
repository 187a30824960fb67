#ifndef ASSAY_BACKENDS_RUNTIME_MEMORY_H_
#define ASSAY_BACKENDS_RUNTIME_MEMORY_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "absl/status/status.h"
#include "backends/tensor_view.h"
#include "validator/ir/limits.h"

namespace assay {

// Whether kernels can read a tensor there, which they cannot at null.
inline bool IsAligned(const std::byte* data) {
  return data != nullptr &&
         reinterpret_cast<uintptr_t>(data) % kTensorAlignment == 0;
}

// Counts bytes against Limits::max_memory_bytes. Thread-safe.
class MemoryBudget {
 public:
  // What a budget with a `whole` takes counts there too, as long as it lasts.
  explicit MemoryBudget(const Limits& limits, MemoryBudget* whole = nullptr)
      : limits_(limits), whole_(whole) {}
  ~MemoryBudget() { GiveBack(used_); }

  // RESOURCE_EXHAUSTED, with nothing taken, past the limit.
  absl::Status Take(int64_t bytes);
  void GiveBack(int64_t bytes);
  int64_t used() const { return used_; }

 private:
  const Limits& limits_;
  MemoryBudget* whole_;
  std::atomic<int64_t> used_ = 0;
};

// Aligned host memory that only grows.
class HostBuffer {
 public:
  // Afterwards data() is not null, even for 0 bytes. Growing loses the
  // contents.
  absl::Status Reserve(int64_t bytes, MemoryBudget& budget);
  std::byte* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };

  absl::Status Grow(int64_t bytes, MemoryBudget& budget);

  std::unique_ptr<std::byte, Free> data_;
  int64_t capacity_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_MEMORY_H_
