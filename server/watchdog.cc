#include "server/watchdog.h"

#include <utility>

namespace assay {

Watchdog::Watch::Watch(Watchdog& watchdog, Clock::time_point deadline,
                       std::function<void()> interrupt)
    : watchdog_(watchdog) {
  const std::scoped_lock lock(watchdog_.mutex_);
  alarm_ = watchdog_.alarms_.insert(watchdog_.alarms_.end(),
                                    {deadline, std::move(interrupt)});
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(watchdog_.mutex_);
  watchdog_.alarms_.erase(alarm_);
}

void Watchdog::Patrol(const std::stop_token& stop) {
  // So late, a wait that is merely slow ends by itself, and can say why.
  constexpr std::chrono::seconds kRound(1);
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, kRound,
                           [&] { return stop.stop_requested(); })) {
    const Clock::time_point overdue = Clock::now() - kRound;
    for (Alarm& alarm : alarms_) {
      if (alarm.deadline > overdue) continue;
      alarm.interrupt();
      alarm.deadline = Clock::time_point::max();
    }
  }
}

}  // namespace assay
