#include "backends/thread_pool.h"

namespace assay {

int AvailableCores() { return 1; }

class ThreadPool::Workers {};

ThreadPool::ThreadPool(int /*size*/) : size_(1) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::ParallelFor(int64_t count,
                             absl::FunctionRef<void(int64_t, int)> task) {
  for (int64_t index = 0; index < count; ++index) task(index, 0);
}

}  // namespace assay
