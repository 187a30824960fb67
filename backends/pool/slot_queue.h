#ifndef ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_
#define ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/pool/caller.h"
#include "backends/pool/run_output.h"
#include "validator/ir/limits.h"
#include "validator/request.h"

namespace assay {

struct QueueStats {
  std::string name;
  int running = 0;
  int waiting = 0;
  std::map<std::string, int> waiting_by_owner;
};

// A waiting request that the holder of a slot may run together with its own.
struct Passenger {
  const Request& request;
  BackendKind backend;
  // Its caller no longer waits.
  std::atomic<bool> has_left = false;
  std::optional<RunOutput> output;
};

// Shares a device's slots fairly among owners, such as models: the next goes to
// the one that holds the fewest, and then has held them least. One owner's
// requests keep their order. Thread-safe.
class SlotQueue {
  struct Line;
  struct Releaser {
    void operator()(Line* line) const { queue->Release(*line, since); }
    SlotQueue* queue;
    Clock::time_point since;
  };

 public:
  // Held until it is destroyed, which must be before the queue is.
  using Slot = std::unique_ptr<Line, Releaser>;

  // When no slot has changed hands for this long, each owner that has none may
  // borrow one, up to as many again. So endless runs hold up no other model.
  static constexpr std::chrono::milliseconds kStall{100};

  SlotQueue(std::string name, int slots, const Limits& limits);

  // RESOURCE_EXHAUSTED if Limits::max_queued_requests already wait: at once, or
  // else for the last of an owner who has far more than its share. Leaves the
  // queue when `caller` stops waiting. Null if `passenger` got its output.
  absl::StatusOr<Slot> Acquire(const std::string& owner, const Caller& caller,
                               Passenger* passenger = nullptr);

  // Calls `run` with the passengers of the slot's owner that `fits`, if there
  // are any. Those that it leaves without an output wait for a slot of their
  // own, at the front.
  void Carry(const Slot& slot, absl::FunctionRef<bool(const Passenger&)> fits,
             absl::FunctionRef<void(std::span<Passenger* const>)> run);

  // Whether one slot is held, and nothing waits.
  bool HasOneUser() const;
  QueueStats stats() const;

 private:
  enum class State { kWaiting, kGranted, kCarried, kServed, kRefused };
  struct Waiter {
    Passenger* passenger;
    State state = State::kWaiting;
    std::condition_variable woken;
  };
  struct Line {
    std::string owner;
    std::list<Waiter*> waiters;
    int running = 0;
    Clock::duration held{};
  };

  void Release(Line& line, Clock::time_point since);
  // The rest need `mutex_`.
  Line& LineOf(const std::string& owner);
  void DropIfUnused(const Line& line);
  bool PushOutFor(const Line& line);
  void Dispatch();
  absl::Status Full() const;

  const std::string name_;
  const int slots_;
  const Limits limits_;

  mutable std::mutex mutex_;
  // Of the owners that hold a slot or wait for one.
  std::map<std::string, Line> lines_;
  int running_ = 0;
  int waiting_ = 0;
  Clock::time_point last_turn_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SLOT_QUEUE_H_
