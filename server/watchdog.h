#ifndef ASSAY_SERVER_WATCHDOG_H_
#define ASSAY_SERVER_WATCHDOG_H_

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "backends/pool/caller.h"

namespace assay {

// Interrupts waits that have no time limit of their own. Thread-safe.
class Watchdog {
  struct Alarm {
    Clock::time_point deadline;
    std::function<void()> interrupt;
  };

 public:
  // Unless it is destroyed first, has `interrupt` called on another thread a
  // moment after `deadline`.
  class Watch {
   public:
    Watch(Watchdog& watchdog, Clock::time_point deadline,
          std::function<void()> interrupt);
    Watch(const Watch&) = delete;
    ~Watch();

   private:
    Watchdog& watchdog_;
    std::list<Alarm>::iterator alarm_;
  };

  Watchdog() : thread_([this](const std::stop_token& stop) { Patrol(stop); }) {}

 private:
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::list<Alarm> alarms_;
  std::jthread thread_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_WATCHDOG_H_
