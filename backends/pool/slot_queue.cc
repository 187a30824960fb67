#include "backends/pool/slot_queue.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay {

SlotQueue::SlotQueue(std::string name, int slots, const Limits& limits)
    : name_(std::move(name)), slots_(slots), limits_(limits) {}

absl::StatusOr<SlotQueue::Slot> SlotQueue::Acquire(const std::string& owner,
                                                   const Caller& caller,
                                                   Passenger* passenger) {
  // Asking gRPC whether a caller has left costs as much as a small run.
  if (Clock::now() >= caller.deadline) return caller.Check();
  Waiter waiter = {passenger};
  std::unique_lock lock(mutex_);
  Line& line = LineOf(owner);
  const auto leave = [&](absl::Status why) {
    line.waiters.remove(&waiter);
    --waiting_;
    DropIfUnused(line);
    return why;
  };
  line.waiters.push_back(&waiter);
  ++waiting_;
  Dispatch();
  if (waiter.state == State::kWaiting &&
      waiting_ > limits_.max_queued_requests && !PushOutFor(line))
    return leave(Full());

  const auto has_answer = [&] {
    return waiter.state != State::kWaiting && waiter.state != State::kCarried;
  };
  absl::Status waits;
  while (!waiter.woken.wait_until(
      lock,
      std::min(waits.ok() ? caller.NextCheck() : Clock::time_point::max(),
               Clock::now() + kStall / 4),
      has_answer)) {
    waits = caller.Check();
    if (waits.ok()) {
      Dispatch();
    } else if (waiter.state == State::kCarried) {
      // Its request is in use, so it cannot go yet.
      passenger->has_left = true;
    } else {
      return leave(waits);
    }
  }
  if (waiter.state == State::kRefused) return Full();
  if (waiter.state == State::kServed) return Slot();
  return Slot(&line, {this, Clock::now()});
}

void SlotQueue::Carry(
    const Slot& slot, absl::FunctionRef<bool(const Passenger&)> fits,
    absl::FunctionRef<void(std::span<Passenger* const>)> run) {
  std::vector<Waiter*> carried;
  std::vector<Passenger*> passengers;
  std::unique_lock lock(mutex_);
  waiting_ -=
      static_cast<int>(std::erase_if(slot->waiters, [&](Waiter* waiter) {
        if (waiter->passenger == nullptr || !fits(*waiter->passenger))
          return false;
        waiter->state = State::kCarried;
        carried.push_back(waiter);
        passengers.push_back(waiter->passenger);
        return true;
      }));
  if (carried.empty()) return;
  lock.unlock();
  run(passengers);
  lock.lock();
  const auto front = slot->waiters.begin();
  for (Waiter* waiter : carried) {
    if (waiter->passenger->output) {
      waiter->state = State::kServed;
      waiter->woken.notify_one();
    } else {
      waiter->state = State::kWaiting;
      waiter->passenger = nullptr;
      slot->waiters.insert(front, waiter);
      ++waiting_;
    }
  }
  Dispatch();
}

bool SlotQueue::HasOneUser() const {
  const std::scoped_lock lock(mutex_);
  return running_ == 1 && waiting_ == 0;
}

QueueStats SlotQueue::stats() const {
  const std::scoped_lock lock(mutex_);
  QueueStats stats = {name_, running_, waiting_};
  for (const auto& [owner, line] : lines_)
    stats.waiting_by_owner[owner] = static_cast<int>(line.waiters.size());
  return stats;
}

void SlotQueue::Release(Line& line, Clock::time_point since) {
  const std::scoped_lock lock(mutex_);
  line.held += Clock::now() - since;
  --line.running;
  --running_;
  DropIfUnused(line);
  Dispatch();
}

SlotQueue::Line& SlotQueue::LineOf(const std::string& owner) {
  if (const auto found = lines_.find(owner); found != lines_.end())
    return found->second;
  // Level with the others, a newcomer neither waits for them nor starves them.
  Clock::duration least =
      lines_.empty() ? Clock::duration() : Clock::duration::max();
  for (const auto& [other, line] : lines_) least = std::min(least, line.held);
  return lines_[owner] = {.owner = owner, .held = least};
}

void SlotQueue::DropIfUnused(const Line& line) {
  if (line.running == 0 && line.waiters.empty())
    lines_.erase(lines_.find(line.owner));
}

bool SlotQueue::PushOutFor(const Line& line) {
  Line& longest = std::ranges::max_element(lines_, {}, [](const auto& entry) {
                    return entry.second.waiters.size();
                  })->second;
  if (longest.waiters.size() <= line.waiters.size()) return false;
  longest.waiters.back()->state = State::kRefused;
  longest.waiters.back()->woken.notify_one();
  longest.waiters.pop_back();
  --waiting_;
  return true;
}

void SlotQueue::Dispatch() {
  while (waiting_ > 0 && running_ < 2 * slots_) {
    Line& line =
        std::ranges::min_element(lines_, {}, [](const auto& entry) {
          const Line& line = entry.second;
          return std::tuple(line.waiters.empty(), line.running, line.held);
        })->second;
    if (running_ < slots_) {
      last_turn_ = Clock::now();
    } else if (line.running > 0 || Clock::now() < last_turn_ + kStall) {
      return;
    }
    line.waiters.front()->state = State::kGranted;
    line.waiters.front()->woken.notify_one();
    line.waiters.pop_front();
    --waiting_;
    ++line.running;
    ++running_;
  }
}

absl::Status SlotQueue::Full() const {
  return absl::ResourceExhaustedError(
      absl::StrFormat("the %s queue is full: it has reached %s", name_,
                      DescribeLimit(limits_, &Limits::max_queued_requests)));
}

}  // namespace assay
