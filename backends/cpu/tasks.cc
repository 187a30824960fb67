#include "backends/cpu/tasks.h"

#include <algorithm>
#include <atomic>

#include "backends/cpu/memory.h"
#include "backends/thread_pool.h"

namespace assay::cpu {

int ThreadsFor(double work, int threads) {
  constexpr double kLeastShare = 100'000;
  return static_cast<int>(std::clamp<double>(work / kLeastShare, 1, threads));
}

absl::Status ForEachTask(KernelContext& context, int threads, int64_t count,
                         absl::FunctionRef<void(int64_t)> task) {
  constexpr int64_t kTasksBetweenChecks = 8;
  absl::Status status;
  std::atomic<bool> stopped = false;
  const auto run = [&](int64_t index, int thread) {
    // Only the calling thread may use the context.
    if (thread == 0 && (index + 1) % kTasksBetweenChecks == 0 && status.ok()) {
      status = context.CheckRunning();
      if (!status.ok()) stopped = true;
    }
    if (!stopped) task(index);
  };
  if (threads > 1) {
    context.threads().ParallelFor(count, run);
  } else {
    for (int64_t index = 0; index < count && status.ok(); ++index)
      run(index, 0);
  }
  return status;
}

absl::Status ForEachPart(KernelContext& context, int64_t count, double work,
                         absl::FunctionRef<void(int64_t, int64_t)> task) {
  const int threads = ThreadsFor(work * count, context.threads().size());
  if (threads == 1) {
    if (count > 0) task(0, count);
    return absl::OkStatus();
  }
  const int64_t size = DivideUp(count, threads);
  return ForEachTask(context, threads, threads, [&](int64_t part) {
    const int64_t begin = part * size;
    if (begin < count) task(begin, std::min(size, count - begin));
  });
}

}  // namespace assay::cpu
