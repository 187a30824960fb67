#include "backends/pool/slot_queue.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay {

SlotQueue::SlotQueue(std::string name, int slots, const Limits& limits)
    : name_(std::move(name)), slots_(slots), limits_(limits) {}

absl::StatusOr<SlotQueue::Slot> SlotQueue::Acquire(const Caller& caller) {
  RETURN_IF_ERROR(caller.Check());
  std::unique_lock lock(mutex_);
  if (running_ < slots_) {
    ++running_;
    return Slot(this);
  }
  if (std::ssize(waiters_) >= limits_.max_queued_requests) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the %s queue is full: it has reached %s", name_,
                        DescribeLimit(limits_, &Limits::max_queued_requests)));
  }
  Waiter waiter;
  const auto place = waiters_.insert(waiters_.end(), &waiter);
  while (!waiter.woken.wait_until(lock, caller.NextCheck(),
                                  [&] { return waiter.granted; })) {
    if (absl::Status status = caller.Check(); !status.ok()) {
      waiters_.erase(place);
      return status;
    }
  }
  return Slot(this);
}

// A slot passes straight to the first waiter, so that no newcomer overtakes it.
void SlotQueue::Release() {
  const std::scoped_lock lock(mutex_);
  if (waiters_.empty()) {
    --running_;
    return;
  }
  waiters_.front()->granted = true;
  waiters_.front()->woken.notify_one();
  waiters_.pop_front();
}

QueueStats SlotQueue::stats() const {
  const std::scoped_lock lock(mutex_);
  return {name_, running_, static_cast<int>(waiters_.size())};
}

}  // namespace assay
