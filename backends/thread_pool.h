#ifndef ASSAY_BACKENDS_THREAD_POOL_H_
#define ASSAY_BACKENDS_THREAD_POOL_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"

namespace assay {

// The cores that this process may use, within its affinity mask and its
// container's quota.
int AvailableCores();

// Threads that share the work of one run. One thread calls it at a time.
class ThreadPool {
 public:
  // `size` counts the calling thread, so a pool of 1 starts none. The others
  // start when they first have work.
  explicit ThreadPool(int size);
  ~ThreadPool();

  int size() const { return size_; }
  // While set, the calling thread does all the work.
  void set_serial(bool serial) { serial_ = serial; }
  bool serial() const { return serial_; }

  // Calls `task` once for each index below `count`, and waits for all. `thread`
  // is below size(), and picks a thread's own part of scratch memory. Allocates
  // nothing once the threads have started.
  void ParallelFor(int64_t count,
                   absl::FunctionRef<void(int64_t index, int thread)> task);

 private:
  class Workers;

  int size_;
  bool serial_ = false;
  std::unique_ptr<Workers> workers_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_THREAD_POOL_H_
