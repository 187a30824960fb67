#ifndef ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_
#define ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "backends/pool/caller.h"
#include "validator/ir/limits.h"

namespace assay {

struct QueueStats {
  std::string name;
  int running = 0;
  int waiting = 0;
};

// Hands out a fixed number of slots, first come first served. Thread-safe.
class SlotQueue {
  struct Releaser {
    void operator()(SlotQueue* queue) const { queue->Release(); }
  };

 public:
  // Held until it is destroyed, which must be before the queue is.
  using Slot = std::unique_ptr<SlotQueue, Releaser>;

  SlotQueue(std::string name, int slots, const Limits& limits);

  // RESOURCE_EXHAUSTED at once if Limits::max_queued_requests already wait.
  // Leaves the queue when `caller` stops waiting.
  absl::StatusOr<Slot> Acquire(const Caller& caller);

  QueueStats stats() const;

 private:
  struct Waiter {
    std::condition_variable woken;
    bool granted = false;
  };

  void Release();

  const std::string name_;
  const int slots_;
  const Limits limits_;

  mutable std::mutex mutex_;
  int running_ = 0;
  // Empty unless every slot is taken.
  std::list<Waiter*> waiters_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_
