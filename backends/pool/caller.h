#ifndef ASSAY_BACKENDS_POOL_CALLER_H_
#define ASSAY_BACKENDS_POOL_CALLER_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"

namespace assay {

using Clock = std::chrono::steady_clock;

// Whoever waits for a piece of work, and for how long. By default, for ever.
struct Caller {
  Clock::time_point deadline = Clock::time_point::max();
  // Asked now and then on the waiting thread. May be empty.
  std::function<bool()> has_left;
  // Who it is, if the server authenticates its callers.
  std::string identity;
  // Asked on the waiting thread before that many bytes of results are held for
  // the caller. May be empty.
  std::function<absl::Status(int64_t bytes)> reserve;

  // OK while the caller still waits; then DEADLINE_EXCEEDED or CANCELLED.
  absl::Status Check() const;
  // When a waiting thread should next call Check().
  Clock::time_point NextCheck() const;
  // Only for waiting: as this caller does, but no later than `limit`.
  Caller Until(Clock::time_point limit) const;
};

// Takes any count without overflow.
Clock::time_point SecondsFromNow(int64_t seconds);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_CALLER_H_
