#ifndef ASSAY_BACKENDS_RUNTIME_CANCELLATION_H_
#define ASSAY_BACKENDS_RUNTIME_CANCELLATION_H_

#include <atomic>
#include <chrono>

namespace assay {

// Stops a run between operators and inside loops.
struct Cancellation {
  // Limits::max_run_seconds applies as well.
  std::chrono::steady_clock::time_point deadline =
      std::chrono::steady_clock::time_point::max();
  // Any thread may set what this points to.
  const std::atomic<bool>* cancelled = nullptr;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_CANCELLATION_H_
